package engine

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/vault"
)

// The limits of a write.
const (
	MaxNoteSize = note.MaxSize // bytes
	MaxFileSize = 1 << 30      // bytes of an attachment
	MaxBatch    = 1000         // writes
)

// maxAttempts is how often a write starts again because an editor got in first.
const maxAttempts = 50

// maxWaits is how often a write waits for an editor to finish saving.
const maxWaits = 8

// Write is one of [Create], [Put], [Patch], [Delete], [Move], [Restore], [Undo],
// [PutFile], [DeleteFile], [PatchWhere] and [RenameTag].
type Write interface {
	// plan adds the write's steps to p. It changes nothing, and may run again.
	plan(p *plan) (Result, error)
}

// WriteOptions apply to a whole call.
type WriteOptions struct {
	DryRun bool // say what would happen, with a diff, and change nothing
	// IdempotencyKey makes a repeat of the call, for a day, get the first reply
	// and write nothing.
	IdempotencyKey string
}

// Write makes one write. When it returns nil the write is durable, and what it
// replaced is in history.
func (e *Engine) Write(ctx context.Context, c Caller, w Write, o WriteOptions) (Result, error) {
	batch, err := e.run(ctx, c, []Write{w}, o, false)
	if err != nil {
		return Result{}, e.failed(err)
	}
	return batch.Results[0], nil
}

// Batch makes all of the writes, in order, or none of them, even across a crash.
func (e *Engine) Batch(ctx context.Context, c Caller, writes []Write, o WriteOptions) (BatchResult, error) {
	if len(writes) > MaxBatch {
		return BatchResult{}, errorf(CodeTooLarge, "a batch holds at most %d writes, and this has %d; split it", MaxBatch, len(writes))
	}
	if len(writes) == 0 {
		return BatchResult{}, errorf(CodeInvalidRequest, "a batch needs at least one write")
	}
	batch, err := e.run(ctx, c, writes, o, true)
	return batch, e.failed(err)
}

// A call is what stays the same over the attempts at one write or batch.
type call struct {
	ctx     context.Context
	caller  Caller
	writes  []Write
	opts    WriteOptions
	batch   bool
	key     string       // the idempotency key, within the caller's own
	request history.Hash // what the key was given for
	settled bool         // the changes that were pending when it came are in
	alone   bool         // it holds the gate
	waits   int          // for an editor, so far

	wantsRoom int64 // the largest note that an attempt has met
}

// A plan stops with one of these when it needs more than it has.
var (
	errNeedsWhole = errors.New("the write needs the whole vault reconciled")
	errNeedsGate  = errors.New("the write needs the vault to itself")
)

// startsAgain reports whether an error is for run, and never for the caller.
func startsAgain(err error) bool {
	return errors.Is(err, errNeedsWhole) || errors.Is(err, errNeedsGate) || errors.Is(err, errNeedsRoom) || errors.Is(err, vault.ErrChanged)
}

func (e *Engine) run(ctx context.Context, c Caller, writes []Write, o WriteOptions, batch bool) (BatchResult, error) {
	defer e.observe("write", time.Now())
	if err := e.mayWrite(c); err != nil {
		return BatchResult{}, err
	}
	cl := &call{ctx: ctx, caller: c, opts: o, batch: batch, alone: len(writes) > 1}
	for _, w := range writes {
		var err error
		if v := reflect.ValueOf(w); v.Kind() == reflect.Pointer { // a pointer to a Write is one too
			if w = nil; !v.IsNil() {
				w = v.Elem().Interface().(Write)
			}
		}
		if upload, ok := w.(PutFile); ok {
			w, err = upload.stage(e, c)
		} else if w == nil {
			err = errorf(CodeInvalidRequest, "a write is missing")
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
		cl.key = fmt.Sprintf("%q %q %q %q", c.writer(), c.Allow, c.Deny, o.IdempotencyKey)
		defer e.keys.Enter(cl.key)()
		if reply, found, err := e.replay(cl); found || err != nil {
			return reply, err
		}
	}
	for attempt := 1; ; attempt++ {
		reply, err := e.attempt(cl)
		switch {
		case errors.Is(err, errNeedsRoom):
		case errors.Is(err, errNeedsGate):
			cl.alone, cl.settled, cl.wantsRoom = true, false, 0
		case errors.Is(err, errNeedsWhole):
			if err := e.reconciler.settle(ctx, false); err != nil {
				return BatchResult{}, err
			}
			cl.settled = true
		case !errors.Is(err, vault.ErrChanged) && !errors.Is(err, fs.ErrExist):
			if err != nil || o.DryRun {
				e.awaitEarlier(ctx)
			}
			return reply, err
		case attempt >= maxAttempts:
			return BatchResult{}, errorf(CodeOverloaded, "another program keeps changing the file (%v), and nothing was written; try again", err)
		}
	}
}

// awaitEarlier lets queries catch up with what a refusal or a dry run has seen on
// disk, which may be a write that has left its lane and is not yet committed.
func (e *Engine) awaitEarlier(ctx context.Context) {
	bounded, cancel := context.WithTimeout(ctx, freshenMost)
	defer cancel()
	_ = e.committer.do(bounded, nil) // the reply stands either way
}

func (e *Engine) mayWrite(c Caller) error {
	switch {
	case e.opts.ReadOnly:
		return errorf(CodeReadOnly, "the vault is served read-only; start syncd without --read-only to write")
	case c.ReadOnly:
		return errorf(CodeReadOnly, "this token may only read; ask the vault's owner for one that may write")
	case c.Name == ByDisk:
		return errorf(CodeInvalidRequest, "%q stands for changes made outside syncd; write under another name", ByDisk)
	}
	return e.checkPresence()
}

// attempt plans the call against the disk as it is now, and carries it out.
func (e *Engine) attempt(cl *call) (BatchResult, error) {
	leave, err := e.noteRoom.take(cl.ctx, cl.wantsRoom)
	if err != nil {
		return BatchResult{}, err
	}
	defer leave()
	p, err := e.newPlan(cl)
	if err != nil {
		return BatchResult{}, err
	}
	defer p.close()
	for i, w := range cl.writes {
		if err := cl.ctx.Err(); err != nil {
			return BatchResult{}, err
		}
		p.write = i
		result, err := w.plan(p)
		if err != nil {
			return BatchResult{}, cl.blame(i, err)
		}
		p.results = append(p.results, p.describe(result))
	}
	if cl.opts.DryRun {
		return p.reply(nil, outcome{catalog: p.cat, revision: e.history.Revision()}), nil
	}
	return p.execute()
}

// blame says which write of a batch an error is about.
func (cl *call) blame(i int, err error) error {
	var refusal *Error
	if !cl.batch || startsAgain(err) || !errors.As(fromCause(err), &refusal) {
		return err
	}
	refusal.Write, refusal.Detail = &i, fmt.Sprintf("writes[%d]: %s (nothing was written)", i, refusal.Detail)
	return refusal
}

// replay returns the reply that the call's key already got, if it got one.
func (e *Engine) replay(cl *call) (reply BatchResult, found bool, err error) {
	sum := sha256.New()
	for _, w := range cl.writes {
		fmt.Fprintf(sum, "%T", w)
		if err := json.NewEncoder(sum).Encode(w); err != nil {
			return reply, false, errorf(CodeInvalidRequest, "a value in the write is not JSON: %v", err)
		}
	}
	sum.Sum(cl.request[:0])
	// The first call may have stopped waiting for its commit.
	if err := e.committer.do(cl.ctx, nil); err != nil {
		return reply, false, err
	}
	var receipt history.Receipt
	err = e.history.View(func(t *history.Tx) error {
		receipt, found = t.Receipt(cl.key)
		return nil
	})
	if err != nil || !found {
		return reply, false, err
	}
	if receipt.Request != cl.request {
		return reply, false, errorf(CodeInvalidRequest, "this idempotency key was used for a different request, so nothing was written; use a new key for each write")
	}
	err = json.Unmarshal(receipt.Reply, &reply)
	return reply, true, err
}
