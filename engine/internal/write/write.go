// Package write changes files.
//
// It guarantees that a call is all or none, even across a crash; that the bytes it
// replaces are durable in history first; and that a save by an editor in the same
// instant is never overwritten.
//
// A call goes through four stages:
//
//  1. Plan (plan.go). Each verb, in a file of its own, reads the disk and adds the
//     steps that it wants. Nothing is changed, so a dry run stops here.
//  2. Safeguard (safeguard.go). The old bytes go to history.
//  3. Carry out (execute.go). Each step replaces a file only if it is still what
//     was read. If one is not, that step is planned again (replan.go). If it cannot
//     be, the steps so far are rolled back (rollback.go), and the call starts again at 1.
//  4. Commit. The committer gives the steps their revisions.
//
// The call of a caller that only proposes stops after 1, and is stored (propose.go).
//
// A call that changes one file does all of this in that file's lane. One that
// changes several stops nobody else while it plans and writes its new files, and
// then holds only its own paths, for the short rest (several.go).
package write

import (
	"context"
	"sync/atomic"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/derived"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/view"
)

// The limits of a write.
//
//syncd:public
const (
	MaxNoteSize = note.MaxSize // bytes
	MaxFileSize = 1 << 30      // bytes of an attachment
	MaxBatch    = 1000         // writes
)

// Write is one change to ask for, such as a [Put], a [Patch] or a [Move].
// [Verbs] lists every kind.
//
//syncd:public
type Write interface {
	// plan adds the write's steps to p. It changes nothing, and may run again.
	plan(p *plan) (Result, error)
}

// WriteOptions apply to a whole call.
//
//syncd:public
type WriteOptions struct {
	DryRun bool // say what would happen, with a diff, and change nothing
	// IdempotencyKey makes a repeat of the call, for a day, get the first reply
	// and write nothing.
	IdempotencyKey string
	// Plan is from a dry run's reply. The call then does exactly what that showed, or
	// fails with CodePlanChanged and does nothing.
	Plan string
	// Itemize has the reply list what happens to each file, in [Result.Items].
	Itemize bool
}

// Config is what a [Writer] is given.
type Config struct {
	Env        *env.Env
	Stores     *derived.Stores
	Committer  *commit.Committer
	Reconciler *reconcile.Reconciler
	Vault      *vault.Vault
	History    *history.Store
	Locks      *lock.Locks
	ReadOnly   bool

	// Match returns the files in a view that a query finds.
	Match func(context.Context, *view.View, *scope.Scope, string) ([]*catalog.Entry, error)
	// Reserved, if set, refuses a path that another agent has reserved.
	Reserved func(agent, path string) error
	// Rejected, if set, hears of each proposal that is rejected.
	Rejected func(review.Proposal)
}

// A Writer makes the writes of one vault.
type Writer struct {
	env        *env.Env
	stores     *derived.Stores
	committer  *commit.Committer
	reconciler *reconcile.Reconciler
	vault      *vault.Vault
	history    *history.Store
	locks      *lock.Locks
	readOnly   bool
	match      func(context.Context, *view.View, *scope.Scope, string) ([]*catalog.Entry, error)
	reserved   func(agent, path string) error
	rejected   func(review.Proposal)
	lookup     lookup.Lookup
	examiner   sighting.Examiner

	unfinished atomic.Bool           // an intent may be waiting to be rolled back
	stuck      atomic.Pointer[error] // why the last try at that failed
	unwritable atomic.Pointer[error] // why the disk refused a write, until it takes one
}

// New returns a writer whose [Writer.Recover] must run before its first write.
func New(cfg Config) *Writer {
	wr := &Writer{
		env: cfg.Env, stores: cfg.Stores, committer: cfg.Committer, reconciler: cfg.Reconciler, vault: cfg.Vault,
		history: cfg.History, locks: cfg.Locks, readOnly: cfg.ReadOnly, match: cfg.Match, reserved: cfg.Reserved, rejected: cfg.Rejected,
		lookup: lookup.New(cfg.Vault, cfg.History), examiner: sighting.Examiner{Env: cfg.Env, Vault: cfg.Vault},
	}
	wr.unfinished.Store(true)
	return wr
}

// Troubles returns why a half-made write cannot be taken back yet, and why the
// vault's disk refused the last write. Either may be nil.
func (wr *Writer) Troubles() (stuck, unwritable error) {
	if err := wr.stuck.Load(); err != nil {
		stuck = *err
	}
	if err := wr.unwritable.Load(); err != nil {
		unwritable = *err
	}
	return stuck, unwritable
}

// ExchangesNames tries an exchange in the vault, unless that is read-only.
func (wr *Writer) ExchangesNames() bool { return !wr.readOnly && wr.vault.Exchanges() }

// Write makes one write. When it returns nil the write is durable, and what it
// replaced is in history.
func (wr *Writer) Write(ctx context.Context, c scope.Caller, w Write, o WriteOptions) (Result, error) {
	batch, err := wr.run(ctx, c, []Write{w}, o, false)
	if err != nil {
		return Result{}, wr.committer.Failed(err)
	}
	return batch.Results[0], nil
}

// Batch makes all of the writes, in order, or none of them, even across a crash.
func (wr *Writer) Batch(ctx context.Context, c scope.Caller, writes []Write, o WriteOptions) (BatchResult, error) {
	if len(writes) > MaxBatch {
		return BatchResult{}, fault.Errorf(fault.CodeTooLarge, "a batch holds at most %d writes, and this has %d; split it", MaxBatch, len(writes))
	}
	if len(writes) == 0 {
		return BatchResult{}, fault.Errorf(fault.CodeInvalidRequest, "a batch needs at least one write")
	}
	batch, err := wr.run(ctx, c, writes, o, true)
	return batch, wr.committer.Failed(err)
}

// MayWrite refuses a caller, or a vault, that cannot change anything by itself.
func (wr *Writer) MayWrite(c scope.Caller) error {
	if c.Propose {
		return fault.Errorf(fault.CodeForbidden, "this token only proposes changes to files, and this cannot be proposed; ask the vault's owner")
	}
	return wr.mayPlan(c)
}

// mayPlan refuses a caller, or a vault, that can neither write nor propose.
func (wr *Writer) mayPlan(c scope.Caller) error {
	switch {
	case wr.readOnly:
		return fault.Errorf(fault.CodeReadOnly, "the vault is served read-only; start syncd without --read-only to write")
	case c.ReadOnly:
		return fault.Errorf(fault.CodeReadOnly, "this token may only read; ask the vault's owner for one that may write")
	case c.Name == scope.ByDisk:
		return fault.Errorf(fault.CodeInvalidRequest, "%q stands for changes made outside syncd; write under another name", scope.ByDisk)
	}
	return wr.reconciler.CheckPresence()
}
