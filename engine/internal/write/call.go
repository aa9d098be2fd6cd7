package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"time"

	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A call is what stays the same over the attempts at one write or batch.
type call struct {
	ctx     context.Context
	caller  scope.Caller
	writes  []Write
	opts    WriteOptions
	batch   bool
	key     string       // the idempotency key, within the caller's own
	request history.Hash // what the key was given for

	// An attempt starts with the least, and stops to ask for these.
	settled     bool      // the changes that were pending when it came are in
	several     bool      // it may change several files
	turn        lock.Turn // and waits its turn as this kind of call
	largestNote int64     // it has memory for a note of this size
	waits       int       // for an editor, so far

	clashing map[uint64]bool   // the caller's pending proposals that no longer apply
	spared   map[uint64]string // by revision, why an undo leaves a change alone that it could take back

	// These outlast an attempt that found its files changed, so that the next cannot
	// be overtaken by other writes in the same way.
	endTurn func()
	hold    *lock.Hold
}

// A plan stops with one of these when it needs more than it has.
var (
	errNeedsSettled = errors.New("the write needs the whole vault reconciled")
	errNeedsMemory  = errors.New("the write needs memory for a large note")
	errNeedsTurn    = errors.New("the write needs a turn at the whole vault")
)

// errPlanAgain stops a plan that has gone too far with something that the call must
// leave out, and has added that to [call.clashing] or [call.spared].
var errPlanAgain = errors.New("the write must be planned without one of its parts")

// startsAgain reports whether an error is for run, and never for the caller.
func startsAgain(err error) bool {
	return errors.Is(err, errNeedsSettled) || errors.Is(err, errNeedsTurn) || errors.Is(err, errNeedsMemory) ||
		errors.Is(err, errPlanAgain) || errors.Is(err, vault.ErrChanged)
}

// run makes attempts at a call until one ends in a reply or a refusal. Between two
// it gets what the last one stopped for, holding no lane while it waits.
func (wr *Writer) run(ctx context.Context, c scope.Caller, writes []Write, o WriteOptions, batch bool) (BatchResult, error) {
	defer wr.env.Observe("write", time.Now())
	if err := wr.mayPlan(c); err != nil {
		return BatchResult{}, err
	}
	cl := &call{ctx: ctx, caller: c, opts: o, batch: batch, several: len(writes) > 1, clashing: map[uint64]bool{}, spared: map[uint64]string{}}
	defer cl.releaseLocks()
	for _, w := range writes {
		var err error
		if v := reflect.ValueOf(w); v.Kind() == reflect.Pointer { // a pointer to a Write is one too
			w = nil
			if !v.IsNil() {
				w = v.Elem().Interface().(Write)
			}
		}
		if upload, ok := w.(PutFile); ok {
			w, err = upload.stage(wr, c)
		} else if w == nil {
			err = fault.Errorf(fault.CodeInvalidRequest, "a write is missing")
		}
		if err != nil {
			return BatchResult{}, err
		}
		if staged, ok := w.(stagedFile); ok {
			defer staged.packed.Discard()
		}
		cl.writes = append(cl.writes, w)
	}
	if o.IdempotencyKey != "" && !o.DryRun {
		cl.key = receiptKey(c, o.IdempotencyKey)
		defer wr.locks.EnterKey(cl.key)()
		if reply, found, err := wr.replay(cl); found || err != nil {
			return reply, err
		}
	}
	for attempt := 1; ; attempt++ {
		reply, err := wr.attempt(cl)
		switch {
		case errors.Is(err, errNeedsMemory), errors.Is(err, errPlanAgain):
		case errors.Is(err, errNeedsTurn):
			cl.releaseLocks()
			cl.several, cl.turn, cl.settled, cl.largestNote = true, lock.Sweeping, false, 0
		case errors.Is(err, errNeedsSettled):
			cl.releaseLocks()
			if err := wr.reconciler.Settle(ctx, false); err != nil {
				return BatchResult{}, err
			}
			cl.settled = true
		case !errors.Is(err, vault.ErrChanged) && !errors.Is(err, fs.ErrExist):
			cl.releaseLocks()
			if err != nil || o.DryRun {
				wr.awaitEarlier(ctx)
			}
			return reply, err
		case attempt >= maxAttempts:
			return BatchResult{}, fault.Errorf(fault.CodeOverloaded, "another program keeps changing the file (%v), and nothing was written; try again", err)
		}
	}
}

// releaseLocks gives up the call's paths and its turn.
func (cl *call) releaseLocks() {
	cl.releasePaths()
	if cl.endTurn != nil {
		cl.endTurn()
		cl.endTurn = nil
	}
}

func (cl *call) releasePaths() {
	cl.hold.Release()
	cl.hold = nil
}

// awaitEarlier lets queries catch up with what a refusal or a dry run has seen on
// disk, which may be a write that has left its lane and is not yet committed.
func (wr *Writer) awaitEarlier(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, env.ShortWait)
	defer cancel()
	_ = wr.committer.Flush(bounded) // the reply stands either way
}

// attempt plans the call against the disk as it is now, and carries it out.
func (wr *Writer) attempt(cl *call) (BatchResult, error) {
	leave, err := wr.locks.NoteMemory.Take(cl.ctx, cl.largestNote)
	if err != nil {
		return BatchResult{}, err
	}
	defer leave()
	p, err := wr.newPlan(cl)
	if err != nil {
		return BatchResult{}, err
	}
	defer p.close()
	if cl.caller.Propose {
		if err := p.replayPending(); err != nil {
			return BatchResult{}, err
		}
	}
	for i, w := range cl.writes {
		if err := cl.ctx.Err(); err != nil {
			return BatchResult{}, err
		}
		p.write = i
		result, err := w.plan(p)
		if err != nil {
			return BatchResult{}, cl.blame(i, cl.unlikePlan(err))
		}
		p.planned = append(p.planned, result)
		p.results = append(p.results, p.describe(i))
	}
	if err := p.checkPlan(); err != nil {
		return BatchResult{}, err
	}
	p.reportEffects()
	if cl.opts.DryRun {
		return p.reply(nil, commit.Outcome{Catalog: p.cat, Revision: wr.history.Revision()}), nil
	}
	if cl.caller.Propose {
		return p.propose()
	}
	if cl.several {
		if err := p.getReady(); err != nil {
			return BatchResult{}, err
		}
	}
	return p.execute()
}

// blame says which write of a batch an error is about.
func (cl *call) blame(i int, err error) error {
	var refusal *fault.Error
	if !cl.batch || startsAgain(err) || !errors.As(fault.From(err), &refusal) {
		return err
	}
	refusal.Write, refusal.Detail = &i, fmt.Sprintf("writes[%d]: %s (nothing was written)", i, refusal.Detail)
	return refusal
}

// maxAttempts is how often a write starts again because an editor got in first.
const maxAttempts = 50

// maxWaits is how often a write waits for an editor to finish saving.
const maxWaits = 8
