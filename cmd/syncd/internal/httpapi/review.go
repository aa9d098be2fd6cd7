package httpapi

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/syncd/syncd/engine"
)

type proposalsInput struct {
	InVault
	Paging
	Status string `query:"status" doc:"pending, accepted or rejected; all by default"`
}

// OfProposal names a proposal.
type OfProposal struct {
	ID uint64 `path:"id"`
}

type proposalInput struct {
	InVault
	OfProposal
}

type acceptInput struct {
	Writing
	OfProposal
	Body *members
}

type rejectRequest struct {
	Reason string `json:"reason,omitempty" doc:"What the proposer is told"`
	DryRun bool   `json:"dry_run,omitempty" doc:"Say what would be rejected, and change nothing"`
}

type rejectInput struct {
	Writing
	OfProposal
	Body *rejectRequest
}

type reviewInput struct {
	InVault
	Paging
	By    string `query:"by" doc:"The writer"`
	Since string `query:"since" doc:"A revision, or a time such as 2h, yesterday or 2026-01-05T09:00:00Z; all that is kept by default"`
}

func (s *Server) reviewRoutes() {
	answer(s, query("GET /v1/proposals", "listProposals", "List proposals, newest first"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *proposalsInput) (engine.ProposalList, error) {
			return e.Proposals(ctx, c, engine.ProposalsRequest{Page: in.page(), Status: in.Status})
		})
	answer(s, query("GET /v1/proposals/{id}", "readProposal", "Read a proposal"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *proposalInput) (engine.Proposal, error) {
			return e.Proposal(ctx, c, in.ID)
		})

	accept := verbOperation("POST /v1/proposals/{id}/accept", "accept")
	accept.RequestBody = s.formBody(verbNamed("accept"), "proposal")
	accept.RequestBody.Required = false
	change(s, accept, func(in *acceptInput) (engine.Write, bool, error) {
		form := FormBody{Body: members{}}
		if in.Body != nil && *in.Body != nil {
			form.Body = *in.Body
		}
		form.Body["proposal"] = json.RawMessage(strconv.FormatUint(in.ID, 10))
		return form.write("accept", "")
	})

	answer(s, Operation("POST /v1/proposals/{id}/reject", "rejectProposal", "Reject a proposal, and tell its proposer why", http.StatusConflict, http.StatusPreconditionFailed),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *rejectInput) (engine.Rejection, error) {
			var body rejectRequest
			if in.Body != nil {
				body = *in.Body
			}
			return e.Reject(ctx, c, in.ID, body.Reason, in.options(body.DryRun))
		})

	answer(s, query("GET /v1/review", "review", "One net diff of what remains of a writer's work"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *reviewInput) (engine.Review, error) {
			return e.Review(ctx, c, engine.ReviewRequest{Page: in.page(), By: in.By, Since: in.Since})
		})
}
