package write

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/scope"
)

// Accept merges a pending proposal into the files as they are now. The changes are
// logged as the proposer's, and one undo takes them back. A proposal is decided once,
// so the hunks that are left out are dropped.
//
//syncd:public
type Accept struct {
	Proposal uint64
	Hunks    []string // nil is all of them
}

// acceptRequest is the JSON form of [Accept].
type acceptRequest struct {
	Proposal uint64   `json:"proposal"`
	Hunks    []string `json:"hunks,omitzero" required:"false" doc:"The ids of the hunks to accept; all by default"`
}

func (r acceptRequest) write() (Write, error) { return Accept(r), nil }

func (w Accept) request() (acceptRequest, error) { return acceptRequest(w), nil }

// An acceptance is a proposal's record as it will be once a write of the plan is made.
type acceptance struct {
	history.Proposal
	write int
}

func (w Accept) plan(p *plan) (Result, error) {
	if err := mayDecide(p.caller); err != nil {
		return Result{}, err
	}
	if w.Hunks != nil && len(w.Hunks) == 0 {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "hunks is empty, and nothing was accepted; name some, leave it out for all of them, or reject the proposal")
	}
	if err := p.needSeveral(); err != nil { // the turn also keeps every other call from changing the proposal
		return Result{}, err
	}
	var record history.Proposal
	var content history.Proposed
	err := p.history.View(func(t *history.Tx) (err error) {
		record, err = pendingProposal(t, w.Proposal, p.scope)
		content = t.Proposed(record.ID)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	if slices.ContainsFunc(p.accepted, func(a acceptance) bool { return a.ID == record.ID }) {
		return Result{}, fault.Errorf(fault.CodeAlreadyDecided, "this batch accepts proposal %d twice; accept it once", record.ID)
	}
	part, leftOut, unknown := review.Narrow(content, review.Choose(w.Hunks), p.scope.Has)
	if len(unknown) > 0 {
		return Result{}, fault.Errorf(fault.CodePlanChanged, "proposal %d has no hunk %.40q, and nothing was accepted; its proposer may have added to it, so read it again", record.ID, unknown[0])
	}
	record.Status, record.DecidedBy, record.LeftOut = history.Accepted, scope.Writer(p.caller), leftOut
	p.accepted = append(p.accepted, acceptance{record, p.write})
	first := len(p.steps)
	if err := p.applyProposal(record.ID, part, func() {}); err != nil {
		return Result{}, err
	}
	if err := p.checkRepairs(record.ID, part); err != nil {
		return Result{}, err
	}
	result := p.summary(p.steps[first:])
	result.Proposal, result.wantsDiff = record.ID, true
	if leftOut != nil {
		result.Warnings = p.choiceOf(content, part).warnings()
	}
	return result, nil
}

// choiceOf compares the accepted part of a proposal with the whole.
func (p *plan) choiceOf(whole, part history.Proposed) *partChoice {
	type key struct {
		id   uint64
		path string
	}
	accepted := map[key][]byte{}
	for _, e := range part.Edits {
		accepted[key{e.ID, e.Path}] = e.After
	}
	choice := &partChoice{}
	for _, e := range whole.Edits {
		text, some := accepted[key{e.ID, e.Path}]
		if !some {
			text = e.Before
		}
		if !e.Binary && p.scope.Has(e.Path) {
			choice.add(e.Path, e.Before, text, e.After)
		}
	}
	return choice
}

func mayDecide(c scope.Caller) error {
	if c.Propose {
		return fault.Errorf(fault.CodeForbidden, "this token only proposes, and cannot accept or reject a proposal; ask the vault's owner")
	}
	return nil
}

func pendingProposal(t *history.Tx, id uint64, s *scope.Scope) (history.Proposal, error) {
	record, ok := t.Proposal(id)
	switch {
	case !ok || !review.Shown(record, "", s.Has):
		return record, fault.NoProposal(id)
	case record.Status != history.Pending:
		return record, fault.Errorf(fault.CodeAlreadyDecided, "proposal %d was %s by %s already, and nothing was changed", record.ID, record.Status, record.DecidedBy)
	}
	return record, nil
}

// authors returns the proposers that the plan's acceptances are logged as, by write.
func (p *plan) authors() (authors map[int]string) {
	for _, a := range p.accepted {
		if authors == nil {
			authors = map[int]string{}
		}
		authors[a.write] = a.By
	}
	return authors
}

// reservedForProposer reports whether the write being planned accepts a proposal whose
// proposer may write a path. So a proposer's own reservation is no obstacle.
func (p *plan) reservedForProposer(path string) bool {
	return slices.ContainsFunc(p.accepted, func(a acceptance) bool { return a.write == p.write && p.reserved(a.By, path) == nil })
}

// storeAccepted decides the plan's proposals, in the transaction that logs their changes.
func (p *plan) storeAccepted(t *history.Tx, reply BatchResult) {
	for _, a := range p.accepted {
		a.Decided = p.env.Now()
		if reply.Results[a.write].Action != actionUnchanged {
			a.Revision = reply.Results[a.write].Revision
		}
		t.Decide(a.Proposal)
	}
}
