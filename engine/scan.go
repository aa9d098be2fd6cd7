package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Synced is the state of a vault once everything is reconciled.
type Synced struct {
	Snapshot
	Notes int `json:"notes"`
}

// Sync rescans the vault and waits until everything is reconciled.
func (e *Engine) Sync(ctx context.Context, c Caller) (Synced, error) {
	return e.rescan(ctx, c, hint{thorough: true})
}

// Reindex reads every file again and derives everything from it anew. Queries
// and writes go on meanwhile.
func (e *Engine) Reindex(ctx context.Context, c Caller) (Synced, error) {
	if err := c.mayManage("reindex"); err != nil {
		return Synced{}, err
	}
	// Outside changes go first: the text that they replaced is only in Badger.
	if _, err := e.Sync(ctx, c); err != nil {
		return Synced{}, err
	}
	if err := e.committer.do(ctx, (*committer).dropStrays); err != nil {
		return Synced{}, e.failed(err)
	}
	return e.rescan(ctx, c, hint{thorough: true, force: true})
}

func (e *Engine) rescan(ctx context.Context, c Caller, h hint) (Synced, error) {
	if err := e.checkPresence(); err != nil {
		return Synced{}, e.failed(err)
	}
	e.reconciler.scanTree("", h)
	err := e.reconciler.catchUp(ctx)
	if err == nil && e.reconciler.trouble() != nil { // it may be from before this call, and be over
		e.reconciler.retry()
		err = e.reconciler.catchUp(ctx)
	}
	if err == nil {
		err = e.committer.do(ctx, (*committer).retry)
	}
	if err == nil {
		err = e.await(ctx, e.reconciler.pending.Done())
	}
	if err == nil {
		trouble := e.reconciler.trouble()
		if trouble != nil && c.Scoped() { // it can name any path
			trouble = errorf(CodeOverloaded, "part of the vault could not be read; try again shortly, or ask the vault's owner")
		}
		err = errors.Join(e.presence.err(), trouble)
	}
	if err != nil {
		return Synced{}, e.failed(err)
	}
	r, err := e.beginRead(ctx, c, Page{}, "sync")
	if err != nil {
		return Synced{}, err
	}
	defer r.Close()
	notes, _ := r.counts()
	return Synced{r.snapshot(), notes}, nil
}

// scan compares a folder's tree with the catalog, and asks for a look at every
// path that may differ.
func (r *reconciler) scan(dir string, h hint, _ bool) {
	e := r.e
	defer r.finish(h)
	if err := e.checkPresence(); err != nil {
		if exhausted(err) {
			r.learnedNothing(err)
		}
		return
	}
	if dir == "" {
		if changed, err := e.vault.ReloadIgnore(e.hesitate); err != nil {
			r.learnedNothing(err)
			return
		} else if changed {
			e.presence.unwatch()
		}
		e.watch()
	}
	start, misses := time.Now(), r.misses.Load()
	if err := r.compare(dir, h); err != nil {
		r.learnedNothing(err)
		return
	}
	if dir == "" {
		r.scanTook.Store(int64(time.Since(start)))
		if r.ending.CompareAndSwap(false, true) {
			done := r.pending.Done()
			e.running.Go(func() { r.endFirstScan(done, misses) })
		}
	}
}

func (r *reconciler) compare(dir string, h hint) error {
	e := r.e
	cat, unsure := e.working.snapshot()
	look := func(path string, child hint) {
		child.ticket, child.force = r.pending.Fork(h.ticket), child.force || h.force
		r.looks.Add(path, child, false)
	}

	within := func(path string) bool { return path == dir || name.Under(path, dir) }
	listed := listTree(cat, dir)
	var mu sync.Mutex
	var shortage error
	err := e.vault.Walk(e.ctx, dir, func(path string, info vault.Info, err error) {
		if vault.IsTemp(path) {
			e.recoverTemp(path)
			return
		}
		known := listed.visit(path)
		switch {
		case exhausted(err):
			mu.Lock()
			shortage = err
			mu.Unlock()
		case known == nil && info.Kind == vault.Other && !unsure[path]:
		case err != nil:
			look(path, hint{unlistable: info.Kind == vault.Dir})
		case known == nil || h.force || unsure[path] || !vouches(known, info):
			look(path, hint{})
		}
		r.found.Add(1)
	})
	if err = errors.Join(err, shortage); err != nil {
		return err
	}

	for i, known := range listed.entries {
		if !listed.visited[i].Load() && within(known.Path) {
			look(known.Path, hint{})
		}
	}
	for path := range unsure {
		if within(path) {
			look(path, hint{})
		}
	}
	if !h.thorough || dir != "" || !e.history.Scanned() {
		return nil
	}
	// A file that went while the catalog was lost is known only to the log.
	var orphans []string
	err = e.history.View(func(t *history.Tx) error {
		for path, head := range t.Heads() {
			if _, known := listed.index[path]; !known && !head.Deleted {
				orphans = append(orphans, path)
			}
		}
		return nil
	})
	for _, path := range orphans {
		look(path, hint{thorough: true})
	}
	return err
}

// A listing is the catalog's entries at and below a folder, for a walk to tick
// off. Making one costs less than searching the catalog for each file.
type listing struct {
	entries []*catalog.Entry
	visited []atomic.Bool
	index   map[string]int // by path
}

func listTree(cat *catalog.Catalog, dir string) listing {
	entries := slices.Collect(cat.Under(dir))
	if self := cat.Get(dir); self != nil {
		entries = append(entries, self)
	}
	l := listing{entries, make([]atomic.Bool, len(entries)), make(map[string]int, len(entries))}
	for i, e := range entries {
		l.index[e.Path] = i
	}
	return l
}

// visit returns the entry at a path, or nil. It is safe for concurrent use.
func (l listing) visit(path string) *catalog.Entry {
	i, known := l.index[path]
	if !known {
		return nil
	}
	l.visited[i].Store(true)
	return l.entries[i]
}

// endFirstScan leaves the ending to a later scan if this one missed files. They
// would be logged as new when they were found, and an undo would delete them.
func (r *reconciler) endFirstScan(done <-chan struct{}, misses uint64) {
	e := r.e
	if e.await(e.ctx, done) != nil {
		return
	}
	if r.misses.Load() != misses {
		if r.ending.Store(false); r.trouble() == nil { // else a retry is coming
			r.scanTree("", hint{thorough: true})
		}
	} else if e.committer.do(e.ctx, (*committer).endFirstScan) == nil {
		close(r.scanned)
	}
}
