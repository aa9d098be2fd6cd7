package write

import (
	"context"
	"fmt"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/scope"
)

// maxReason is how many bytes the reason for a rejection may have.
const maxReason = 2000

// Rejection is a proposal as it is once rejected.
//
//syncd:public
type Rejection struct {
	review.Proposal
	DryRun bool   `json:"dry_run,omitempty"`
	Plan   string `json:"plan,omitempty" doc:"Of a dry run. With it, a proposal that has been added to since is not rejected"`
}

// Reject decides a proposal without changing a file, and tells its proposer why. It is
// no verb, since it has no steps.
func (wr *Writer) Reject(ctx context.Context, c scope.Caller, id uint64, reason string, o WriteOptions) (Rejection, error) {
	reply, err := wr.reject(ctx, c, id, reason, o)
	return reply, wr.committer.Failed(err)
}

func (wr *Writer) reject(ctx context.Context, c scope.Caller, id uint64, reason string, o WriteOptions) (reply Rejection, err error) {
	if err := mayDecide(c); err != nil {
		return reply, err
	}
	if err := wr.MayWrite(c); err != nil {
		return reply, err
	}
	if len(reason) > maxReason || !utf8.ValidString(reason) {
		return reply, fault.Errorf(fault.CodeInvalidRequest, "a reason is at most %d bytes of UTF-8 text, and nothing was rejected; shorten it", maxReason)
	}
	endTurn, err := wr.locks.TakeTurn(ctx, lock.Sweeping) // as a call that proposes or accepts does
	if err != nil {
		return reply, err
	}
	defer endTurn()
	if err := wr.committer.Flush(ctx); err != nil {
		return reply, err
	}
	s, transact, repeated := scope.Of(c), wr.history.Update, false
	if o.DryRun {
		transact = wr.history.View
	}
	key, request := "", review.HashOf(fmt.Appendf(nil, "reject %d %q", id, reason))
	if o.IdempotencyKey != "" && !o.DryRun {
		key = receiptKey(c, o.IdempotencyKey)
	}
	err = transact(func(t *history.Tx) error {
		record, err := pendingProposal(t, id, s)
		if receipt, found := t.Receipt(key); found && key != "" {
			repeated = true
			if receipt.Request != request {
				return errKeyReused()
			}
			if record.Status == history.Rejected {
				reply.Proposal, err = review.Describe(record, t.Proposed(record.ID), s.Has), nil
			}
			return err
		}
		if err != nil {
			return err
		}
		plan := fmt.Sprintf("%d-%d-%d", record.ID, record.Writes, record.Size)
		if o.Plan != "" && o.Plan != plan {
			return errPlanChanged("the proposal has been added to")
		}
		record.Status, record.Reason, record.DecidedBy, record.Decided = history.Rejected, reason, scope.Writer(c), wr.env.Now().UTC()
		reply.Proposal = review.Describe(record, t.Proposed(record.ID), s.Has)
		if o.DryRun {
			reply.DryRun, reply.Plan = true, plan
			return nil
		}
		t.Decide(record)
		if key != "" {
			t.SetReceipt(key, history.Receipt{Request: request, Time: wr.env.Now(), Reply: []byte("{}")})
		}
		return nil
	})
	if err == nil && !o.DryRun && !repeated && wr.rejected != nil {
		wr.rejected(reply.Proposal)
	}
	return reply, err
}
