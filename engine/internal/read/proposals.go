package read

import (
	"context"
	"slices"
	"strconv"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/scope"
)

// ProposalsRequest asks for a page of proposals.
//
//syncd:public
type ProposalsRequest struct {
	Page
	Status string // "pending", "accepted" or "rejected"; "" is all
}

// ProposalList is a page of proposals, newest first.
//
//syncd:public
type ProposalList struct {
	Paged
	Proposals []review.Proposal `json:"proposals"`
}

// maxListed is how many bytes of files the proposals on one page may hold, before the last of them.
const maxListed = 32 << 20

// Proposals lists those that the caller may know of. Proposals are not part of a
// revision, so a cursor goes on from the last one that was listed, as they are by then.
func (vw *View) Proposals(ctx context.Context, req ProposalsRequest) (ProposalList, error) {
	if !slices.Contains([]string{"", history.Pending, history.Accepted, history.Rejected}, req.Status) {
		return ProposalList{}, fault.Errorf(fault.CodeInvalidRequest, "status is pending, accepted or rejected, and not %.40q", req.Status)
	}
	page, below, err := cutPlace(req.Page)
	if err != nil {
		return ProposalList{}, err
	}
	r, err := vw.beginRead(ctx, page, "proposals", req)
	if err != nil {
		return ProposalList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	list := ProposalList{Proposals: []review.Proposal{}}
	err = r.history.View(func(t *history.Tx) error {
		records := slices.DeleteFunc(t.Proposals(), func(p history.Proposal) bool {
			return req.Status != "" && p.Status != req.Status || !review.Shown(p, scope.Proposer(vw.caller), r.scope.Has)
		})
		if slices.Reverse(records); below > 0 {
			for r.offset = 0; r.offset < len(records) && records[r.offset].ID >= below; {
				r.offset++
			}
		}
		size := 0
		for i, p := range pageOf(r, records) {
			if size > maxListed {
				r.limit = i
				break
			}
			list.Proposals, size = append(list.Proposals, review.Describe(p, t.Proposed(p.ID), r.scope.Has)), size+p.Size
		}
		if list.Paged = r.paged(len(records)); list.NextCursor != "" {
			list.NextCursor += Cursor("." + strconv.FormatUint(records[r.offset+r.limit-1].ID, 10))
		}
		return nil
	})
	return list, vw.q.committer.Failed(err)
}

// Proposal returns the proposal with an id, or the one that it became part of.
func (q *Queries) Proposal(c scope.Caller, id uint64) (found review.Proposal, err error) {
	sees := scope.Of(c).Has
	err = q.history.View(func(t *history.Tx) error {
		p, ok := t.Proposal(id)
		if !ok || !review.Shown(p, scope.Proposer(c), sees) {
			return fault.NoProposal(id)
		}
		found = review.Describe(p, t.Proposed(p.ID), sees)
		return nil
	})
	return found, q.committer.Failed(err)
}
