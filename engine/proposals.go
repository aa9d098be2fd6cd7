package engine

import "context"

// RejectionListener is what [Options.Reservations] may implement as well, to hear of
// each proposal that is rejected. The method must be quick, and not call the engine.
type RejectionListener interface {
	Rejected(Proposal)
}

// Proposals lists the proposals that the caller may know of, newest first. They are
// made by the writes of a [Caller] with Propose, and an [Accept] applies one.
func (e *Engine) Proposals(ctx context.Context, c Caller, req ProposalsRequest) (ProposalList, error) {
	return e.queries.Latest(c).Proposals(ctx, req)
}

// Proposal returns the proposal with an id, or the one that it became part of.
func (e *Engine) Proposal(_ context.Context, c Caller, id uint64) (Proposal, error) {
	return e.queries.Proposal(c, id)
}

// Reject decides a pending proposal without changing a file, and tells its proposer why.
func (e *Engine) Reject(ctx context.Context, c Caller, id uint64, reason string, o WriteOptions) (Rejection, error) {
	return e.writer.Reject(ctx, c, id, reason, o)
}

// Review gives one net diff of what remains of a writer's work. An [Undo] takes back
// some of its hunks.
func (e *Engine) Review(ctx context.Context, c Caller, req ReviewRequest) (Review, error) {
	return e.queries.Latest(c).Review(ctx, req)
}

func rejectionListener(r Reservations) func(Proposal) {
	if listener, ok := r.(RejectionListener); ok {
		return listener.Rejected
	}
	return nil
}
