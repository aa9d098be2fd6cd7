package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/derived"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/overwrite"
	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/settings"
	"github.com/syncd/syncd/engine/internal/upkeep"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/write"
)

// Engine is one open vault.
type Engine struct {
	// It only makes its parts, hands each the ones before it, and delegates to them.
	// None of them knows of it. They are listed in the order that they are made.
	name       string
	env        *env.Env
	locks      *lock.Locks
	vault      *vault.Vault
	history    *history.Store
	stores     *derived.Stores
	overwrites *overwrite.Tracker
	committer  *commit.Committer
	reconciler *reconcile.Reconciler
	queries    *read.Queries
	writer     *write.Writer
	upkeep     *upkeep.Upkeep

	close func() error
}

// seams are what only this package's tests replace.
type seams struct {
	vault vault.Options
	now   func() time.Time
}

// Open opens a vault and starts to scan it. Queries are answered at once, and
// marked stale until the scan ends; see [Engine.Ready].
func Open(opts Options) (*Engine, error) { return open(opts, seams{}) }

func open(opts Options, s seams) (*Engine, error) {
	models, err := read.NewModels(opts.Embedding)
	if err != nil {
		return nil, err
	}
	e := &Engine{name: opts.Name}
	if e.vault, err = openVault(opts, s.vault); err != nil {
		return nil, err
	}
	if e.name == "" {
		dir, _ := filepath.Abs(opts.Dir)
		e.name = filepath.Base(dir)
	}
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler)).With("vault", e.name)
	if s.now == nil {
		s.now = time.Now
	}
	if e.history, err = history.Open(opts.StateDir, s.now()); err != nil {
		return nil, stateError(err)
	}
	if e.history.Notice != "" {
		log.Warn(e.history.Notice)
	}
	lifetime, beginClosing := context.WithCancel(context.Background())
	e.env = &env.Env{Open: lifetime, Log: log, Now: s.now, OnIntercept: opts.Intercept, OnObserve: opts.Observe}
	e.env.Settings = settings.Vault{Dir: e.vault.Dir(), DefaultDaily: opts.Daily, DefaultTemplates: opts.Templates}
	if err := e.start(opts, models); err != nil {
		beginClosing()
		return nil, stateError(errors.Join(err, e.history.Close()))
	}
	e.close = sync.OnceValue(func() error {
		beginClosing()
		return e.stop()
	})
	return e, nil
}

// start makes the parts and starts their goroutines.
func (e *Engine) start(opts Options, models *read.Models) (err error) {
	var changed func(by, path string)
	var reserved func(agent, path string) error
	var reservedEdits func() []Problem
	if r := opts.Reservations; r != nil {
		changed, reserved, reservedEdits = r.Changed, r.Check, r.Problems
	}
	if err := e.openOverwrites(opts.Reservations); err != nil {
		return err
	}
	derivedDir := filepath.Join(opts.StateDir, "derived")
	hints := reconcile.NewHints()
	e.locks = lock.New(e.env)
	e.stores = derived.New(derivedDir, e.history.Epoch(), e.env.Log)
	e.committer, err = commit.Start(commit.Config{
		Env: e.env, Stores: e.stores, History: e.history, Vault: e.vault,
		LookAgain: hints.LookAgain, Scanning: hints.Scanning, Looked: hints.Looked, Changed: func(by, path string) {
			e.overwrites.Wake()
			if changed != nil {
				changed(by, path)
			}
		},
	})
	if err != nil {
		return err
	}
	e.reconciler = reconcile.New(reconcile.Config{
		Env: e.env, Hints: hints, Committer: e.committer, Vault: e.vault, History: e.history, Locks: e.locks,
		Returned: e.stores.Wake, ScratchDir: filepath.Join(opts.StateDir, "scratch"),
		Poll: opts.Poll, NoWatch: opts.NoWatch, ReadOnly: opts.ReadOnly,
	})
	e.queries = read.New(read.Config{
		Env: e.env, Stores: e.stores, Committer: e.committer, Reconciler: e.reconciler, Vault: e.vault,
		History: e.history, Locks: e.locks, Models: models, ReservedEdits: reservedEdits, Overwrites: e.overwrites,
	})
	e.writer = write.New(write.Config{
		Env: e.env, Stores: e.stores, Committer: e.committer, Reconciler: e.reconciler, Vault: e.vault,
		History: e.history, Locks: e.locks, ReadOnly: opts.ReadOnly, Match: e.queries.Matching, Reserved: reserved,
		Rejected: rejectionListener(opts.Reservations),
	})
	e.writer.Recover() // before the first scan, which would log a half-made write
	e.reconciler.Start()
	e.overwrites.Start()
	e.queries.StartEmbedding(filepath.Join(derivedDir, "vectors"))
	e.upkeep = upkeep.Start(upkeep.Config{
		Env: e.env, Stores: e.stores, Committer: e.committer, Reconciler: e.reconciler, Queries: e.queries,
		Writer: e.writer, Vault: e.vault, History: e.history, Locks: e.locks, Overwrites: e.overwrites,
		Name: e.name, Poll: opts.Poll, NoWatch: opts.NoWatch, ReadOnly: opts.ReadOnly,
		Retention: history.Retention{
			MaxAge:   cmp.Or(opts.Retention.MaxAge, 90*24*time.Hour),
			MaxBytes: cmp.Or(opts.Retention.MaxBytes, 1<<30),
		},
	})
	return nil
}

func (e *Engine) openOverwrites(r Reservations) (err error) {
	cfg := overwrite.Config{History: e.history, Now: e.env.Now, Log: e.env.Log}
	if listener, ok := r.(OverwriteListener); ok {
		cfg.Tell = func(entry overwrite.Entry) { listener.Overwritten(read.OverwrittenProblem(entry)) }
	}
	e.overwrites, err = overwrite.Open(cfg)
	return err
}

// stop stops the parts, each before those that it uses.
func (e *Engine) stop() error {
	e.reconciler.Stop()
	e.upkeep.Stop()
	e.queries.StopEmbedding()
	defer e.locks.Exclusive()() // waits for the writes that have begun
	e.upkeep.CloseDisplaced()
	e.committer.Stop()
	e.overwrites.Stop()
	e.stores.Close()
	return e.history.Close()
}

func openVault(opts Options, faults vault.Options) (*vault.Vault, error) {
	if opts.Dir == "" || opts.StateDir == "" {
		return nil, fault.Errorf(CodeInvalidRequest, "name both the vault (Dir) and a folder outside it for its state (StateDir)")
	}
	v, err := vault.Open(opts.Dir, faults)
	if err != nil {
		return nil, fault.From(err)
	}
	// A vault that has been opened before may be away for now. Any other is a mistyped path.
	if _, err := v.Check(); err != nil {
		if _, neverOpened := os.Stat(filepath.Join(opts.StateDir, "history")); neverOpened != nil {
			return nil, fault.Errorf(CodeVaultUnavailable, "%v; give the path of a folder that exists and can be read", err)
		}
	}
	if rel, err := filepath.Rel(v.Dir(), RealPath(opts.StateDir)); err == nil && filepath.IsLocal(rel) {
		return nil, fault.Errorf(CodeInvalidRequest, "the state directory %q is inside the vault; choose one outside it", opts.StateDir)
	}
	return v, nil
}

func stateError(err error) error {
	code := CodeVaultUnavailable
	if cause, ok := errors.AsType[*Error](fault.From(err)); ok && cause.Code == CodeDiskFull {
		code = CodeDiskFull // worth trying again
	}
	return fault.Wrap(err, code, "cannot open the vault's state: %v", err)
}

// Name returns the vault's name.
func (e *Engine) Name() string { return e.name }

// Dir returns the vault's absolute path, with symlinks resolved.
func (e *Engine) Dir() string { return e.vault.Dir() }

// Ready waits for the first scan to end.
func (e *Engine) Ready(ctx context.Context) error { return e.reconciler.Ready(ctx) }

// Close finishes the writes that have begun, and closes the vault.
func (e *Engine) Close() error { return e.close() }

// OnWait returns a context that tells a server when a call has been waiting for
// a while, on changes from disk or on memory, so that it can let another request
// run. notify is called on another goroutine, perhaps more than once, and
// perhaps after the call has returned. A nil one is never called.
func OnWait(ctx context.Context, notify func()) context.Context { return env.OnWait(ctx, notify) }
