package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/queue"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Engine is one open vault.
type Engine struct {
	opts    Options
	log     *slog.Logger
	now     func() time.Time
	vault   *vault.Vault
	history *history.Store

	// gate is shared by whoever is in a lane, and held alone by a write that
	// touches several files. It is taken before a lane.
	gate  sync.RWMutex
	lanes queue.Lanes // by folded path
	keys  queue.Lanes // by idempotency key

	// noteRoom is for reading or writing one note, and queryRoom for the records that
	// queries load. Both are waited for outside every lane and the gate, in that order.
	noteRoom, queryRoom room

	working    working
	views      views
	committer  *committer
	reconciler *reconciler
	presence   presence
	keeper     keeper
	unwritable atomic.Pointer[error] // why the disk refused a write, until it takes one
	models     models

	ctx     context.Context // ends at Close
	stop    context.CancelFunc
	running sync.WaitGroup
	close   func() error
}

// seams are what only this package's tests replace.
type seams struct {
	vault vault.Options
	now   func() time.Time
}

// Open opens a vault and starts to scan it. Queries are answered at once, and
// marked stale until the scan ends; see [Engine.Ready].
func Open(opts Options) (*Engine, error) { return open(opts, seams{}) }

func open(opts Options, s seams) (e *Engine, err error) {
	e = &Engine{opts: opts, log: opts.Log, now: s.now, noteRoom: newRoom(), queryRoom: newRoom()}
	if e.now == nil {
		e.now = time.Now
	}
	if e.models, err = newModels(opts.Embedding); err != nil {
		return nil, err
	}
	if err := e.openFolders(s.vault); err != nil {
		return nil, err
	}
	if e.log == nil {
		e.log = slog.New(slog.DiscardHandler)
	}
	e.log = e.log.With("vault", e.Name())
	if e.history, err = history.Open(opts.StateDir, e.now()); err != nil {
		return nil, openError(err)
	}
	if e.history.Notice != "" {
		e.log.Warn(e.history.Notice)
	}
	e.ctx, e.stop = context.WithCancel(context.Background())
	e.close = sync.OnceValue(e.shutDown)
	e.reconciler = newReconciler(e)
	if _, err = newCommitter(e); err != nil {
		e.stop()
		return nil, openError(errors.Join(err, e.history.Close()))
	}
	go e.committer.run()
	e.keeper.unfinished.Store(true)
	e.finishIntents()
	e.reconciler.start()
	e.running.Go(e.maintain)
	e.startEmbedding()
	return e, nil
}

func (e *Engine) openFolders(opts vault.Options) (err error) {
	if e.opts.Dir == "" || e.opts.StateDir == "" {
		return errorf(CodeInvalidRequest, "name both the vault (Dir) and a folder outside it for its state (StateDir)")
	}
	if e.vault, err = vault.Open(e.opts.Dir, opts); err != nil {
		return fromCause(err)
	}
	if _, err := e.vault.Check(); err != nil {
		if _, known := os.Stat(filepath.Join(e.opts.StateDir, "history")); known != nil {
			return errorf(CodeVaultUnavailable, "%v; give the path of a folder that exists and can be read", err)
		}
	}
	if rel, err := filepath.Rel(e.vault.Dir(), resolved(e.opts.StateDir)); err == nil && filepath.IsLocal(rel) {
		return errorf(CodeInvalidRequest, "the state directory %q is inside the vault; choose one outside it", e.opts.StateDir)
	}
	if e.opts.Name == "" {
		dir, _ := filepath.Abs(e.opts.Dir)
		e.opts.Name = filepath.Base(dir)
	}
	return nil
}

// resolved follows the symlinks in as much of a path as exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return path
}

func openError(err error) error {
	failure := &Error{Code: CodeVaultUnavailable, Detail: fmt.Sprintf("cannot open the vault's state: %v", err), cause: err}
	if known, ok := errors.AsType[*Error](fromCause(err)); ok && known.Code == CodeDiskFull {
		failure.Code = CodeDiskFull // worth trying again
	}
	return failure
}

// Name returns the vault's name.
func (e *Engine) Name() string { return e.opts.Name }

// Dir returns the vault's absolute path, with symlinks resolved.
func (e *Engine) Dir() string { return e.vault.Dir() }

// Ready waits for the first scan to end.
func (e *Engine) Ready(ctx context.Context) error {
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		if err := e.presence.err(); err != nil {
			return fromCause(err)
		}
		select {
		case <-e.reconciler.scanned:
			return nil
		case <-tick.C:
		case <-ctx.Done():
			return ctx.Err()
		case <-e.ctx.Done():
			return errClosed()
		}
	}
}

// Close finishes the writes that have begun, and closes the vault.
func (e *Engine) Close() error { return e.close() }

func (e *Engine) shutDown() error {
	e.stop()
	e.reconciler.stop()
	e.running.Wait()
	e.stopEmbedding()
	e.gate.Lock() // a write checks e.ctx once it has the gate
	defer e.gate.Unlock()
	e.committer.stop()
	e.views.close()
	e.committer.closeStores()
	return e.history.Close()
}

// enter takes a path's lane, unless the engine is closed.
func (e *Engine) enter(key string) (leave func(), err error) {
	e.gate.RLock()
	if e.ctx.Err() != nil {
		e.gate.RUnlock()
		return nil, errClosed()
	}
	leaveLane := e.lanes.Enter(key)
	return func() { leaveLane(); e.gate.RUnlock() }, nil
}

// await waits for a channel to close, the caller to give up, or Close.
func (e *Engine) await(ctx context.Context, done <-chan struct{}) error {
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-e.ctx.Done():
		return errClosed()
	}
}

func (e *Engine) pause(point string) error {
	if e.opts.Intercept == nil {
		return nil
	}
	return e.opts.Intercept(point)
}

func (e *Engine) observe(what string, start time.Time) {
	if e.opts.Observe != nil {
		e.opts.Observe(what, time.Since(start))
	}
}
