package reconcile

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Scan compares a folder's tree with the catalog, and asks for a look at every
// path that may differ.
func (r *Reconciler) Scan(dir string, h Hint) {
	defer r.finish(h)
	defer r.wakeHot()
	r.unread.forgetLookalikes()
	if err := r.CheckPresence(); err != nil {
		if fault.IsExhausted(err) {
			r.retryLater(err)
		}
		return
	}
	if dir == "" {
		if changed, err := r.vault.ReloadIgnore(r.awaitRulesGrace); err != nil {
			r.retryLater(err)
			return
		} else if changed {
			r.presence.unwatch()
		}
		r.watch()
	}
	start, misses := time.Now(), r.misses.Load()
	if err := r.compare(dir, h); err != nil {
		r.retryLater(err)
		return
	}
	if dir == "" {
		r.scanTook.Store(int64(time.Since(start)))
		if r.walked.CompareAndSwap(false, true) {
			done := r.Pending.Done()
			r.running.Go(func() { r.endFirstScan(done, misses) })
		}
	}
}

func (r *Reconciler) compare(dir string, h Hint) error {
	cat, unsure := r.committer.CatalogAndUnsure()
	look := func(path string, child Hint) {
		child.Force = child.Force || h.Force
		r.looks.Add(path, r.fork(h, child), false)
	}

	within := func(path string) bool { return path == dir || name.Under(path, dir) }
	listed := listTree(cat, dir)
	var mu sync.Mutex
	var shortage error
	err := r.vault.Walk(r.env.Open, dir, func(path string, info vault.Info, err error) {
		if vault.IsTemp(path) {
			r.recoverTemp(path)
			return
		}
		known := listed.visit(path)
		switch {
		case fault.IsExhausted(err):
			mu.Lock()
			shortage = err
			mu.Unlock()
		case known == nil && info.Kind == vault.Other && !unsure[path]:
		case err != nil:
			look(path, Hint{unlistable: info.Kind == vault.Dir})
		case known == nil || h.Force || unsure[path] || !sighting.Vouches(known, info):
			look(path, Hint{})
		case known.Unread() && !info.Evicted:
			r.readLater(path)
		}
		r.found.Add(1)
	})
	if err = errors.Join(err, shortage); err != nil {
		return err
	}

	for i, known := range listed.entries {
		if !listed.visited[i].Load() && within(known.Path) {
			look(known.Path, Hint{})
		}
	}
	for path := range unsure {
		if within(path) {
			look(path, Hint{})
		}
	}
	if !h.Thorough || dir != "" || !r.history.Scanned() {
		return nil
	}
	// A file that went while the catalog was lost is known only to the log.
	var orphans []string
	err = r.history.View(func(t *history.Tx) error {
		for path, head := range t.Heads() {
			if _, known := listed.index[path]; !known && !head.Deleted {
				orphans = append(orphans, path)
			}
		}
		return nil
	})
	for _, path := range orphans {
		look(path, Hint{Thorough: true})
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
func (r *Reconciler) endFirstScan(done <-chan struct{}, misses uint64) {
	if r.env.Await(r.env.Open, done) != nil {
		return
	}
	if r.misses.Load() != misses {
		r.walked.Store(false)
		if r.Shortage() == nil { // else a retry is coming
			r.ScanTree("", Hint{Thorough: true})
		}
	} else if r.committer.EndFirstScan(r.env.Open) == nil {
		close(r.scanned)
	}
}

// recoverTemp clears away a temp file that a crash left, keeping its bytes if they were a note's.
func (r *Reconciler) recoverTemp(path string) {
	if r.config.ReadOnly {
		return
	}
	if err := r.vault.RecoverTemp(path, r.committer.Rescue); err != nil {
		r.env.Log.Warn("cannot clear away a temp file that a crash left; it stays until the next scan", "path", path, "error", err)
	}
}
