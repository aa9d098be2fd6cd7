// Package reconcile keeps the committer told of what is on disk.
//
// It guarantees that, once [Reconciler.CatchUp] returns, every outside change that
// the system had reported before the call is committed, and that a vault which is
// missing is never taken for one that was emptied. [Reconciler.AwaitNews] is the
// short wait by which a query gets the same.
//
// An event is only a hint. A worker takes the path's lane, reads what is there now,
// and submits that sighting. Lost, doubled and reordered events are therefore
// harmless, and the first scan, an overflow, polling and the periodic sweep are
// one piece of code.
package reconcile

import (
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/commit"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/queue"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/watcher"
)

// Config is what a [Reconciler] is given.
type Config struct {
	Env       *env.Env
	Hints     *Hints
	Committer *commit.Committer
	Vault     *vault.Vault
	History   *history.Store
	Locks     *lock.Locks
	Returned  func() // called when the vault is back

	Poll, NoWatch, ReadOnly bool   // as in engine.Options
	ScratchDir              string // the watcher's, outside the vault
}

// The Reconciler turns hints into sightings.
type Reconciler struct {
	*Hints
	env       *env.Env
	committer *commit.Committer
	vault     *vault.Vault
	history   *history.Store
	locks     *lock.Locks
	examiner  sighting.Examiner
	config    Config

	presence presence
	held     heldHints
	unread   unread
	running  sync.WaitGroup

	pollingBegan chan struct{} // wakes pollHot

	scanned  chan struct{} // closed when the first scan is in
	walked   atomic.Bool   // the first scan has listed every file, and waits for its looks
	misses   atomic.Uint64 // looks that learned nothing
	found    atomic.Int64  // files that scans have come across
	scanTook atomic.Int64  // the last walk of the whole vault

	shortageMu sync.Mutex // guards the next two
	shortage   error      // why the last look or scan learned nothing
	delay      *backoff.ExponentialBackOff
	retryIn    chan time.Duration
	retries    atomic.Uint64
}

// New returns a reconciler that does nothing before [Reconciler.Start].
func New(cfg Config) *Reconciler {
	r := &Reconciler{
		Hints: cfg.Hints, env: cfg.Env, committer: cfg.Committer, vault: cfg.Vault, history: cfg.History, locks: cfg.Locks,
		examiner: sighting.Examiner{Env: cfg.Env, Vault: cfg.Vault}, config: cfg,
		held:    heldHints{byPath: map[string]heldHint{}, added: make(chan struct{}, 1)},
		scanned: make(chan struct{}), delay: env.NewBackoff(), retryIn: make(chan time.Duration, 1),
		pollingBegan: make(chan struct{}, 1),
	}
	r.unread.paths = queue.New(func(waiting, _ struct{}) struct{} { return waiting })
	return r
}

// Start starts the workers and the first scan.
func (r *Reconciler) Start() {
	// A worker can be stuck behind a write, so there are more of them than cores.
	for range runtime.GOMAXPROCS(0) + 1 {
		r.running.Go(func() { r.looks.Work(r.Look) })
	}
	r.running.Go(func() { r.scans.Work(func(dir string, h Hint, _ bool) { r.Scan(dir, h) }) })
	r.running.Go(r.releaseHeld)
	r.running.Go(r.retryWhenDue)
	r.running.Go(r.readUnread)
	r.running.Go(r.pollHot)
	_ = r.presence.set(errNotYetSeen)
	_ = r.CheckPresence() // finds the vault, which starts the first scan
}

// Stop returns once every worker has. The vault must be closing.
func (r *Reconciler) Stop() {
	r.presence.stopWatching()
	r.looks.Close()
	r.scans.Close()
	r.unread.paths.Close()
	r.running.Wait()
}

// burst is the number of events at once that marks the work of a program such
// as Git, which can wait behind a person's save.
const burst = 64

// notice turns the watcher's events into hints.
func (r *Reconciler) notice(events []watcher.Event) {
	now := time.Now()
	for _, ev := range events {
		if stubbed, isStub := vault.StubOf(ev.Path); isStub {
			ev = watcher.Event{Path: stubbed}
		}
		switch {
		case ev.Path == vault.IgnoreFile:
			r.ScanTree("", r.news.mark(Hint{}))
		case ev.Tree && r.isPolled(ev.Path): // only the clock has ticked
			r.ScanTree(ev.Path, Hint{})
		case ev.Tree:
			r.ScanTree(ev.Path, r.news.mark(Hint{}))
		default:
			r.LookAt(ev.Path, r.news.mark(Hint{since: now}), len(events) < burst)
			if twin := r.otherSpelling(ev.Path); twin != "" {
				r.LookAt(twin, r.news.mark(Hint{since: now}), len(events) < burst)
			}
		}
	}
}

// otherSpelling returns the known path that an event may mean, where case is ignored:
// Windows can name a file as the program that saved it did.
func (r *Reconciler) otherSpelling(path string) string {
	if r.vault.Folds() {
		if e := r.committer.Catalog().Find(path); e != nil && e.Path != path {
			return e.Path
		}
	}
	return ""
}

// Look is a worker's job for one hint: in the path's lane, it reads what is there
// and submits that, unless it is no news or may be the middle of a save. The
// hint's ticket is finished once the sighting is committed.
func (r *Reconciler) Look(path string, h Hint, bulk bool) {
	leave, held, err := r.locks.EnterLane(name.Fold(path))
	if err != nil {
		return
	}
	defer leave()
	if held != nil && r.leaveToHolder(held, path, h, bulk) {
		return
	}
	latest := r.committer.BeginAccess(path)
	defer r.committer.EndAccess([]string{path}, nil)

	s, err := r.survey(path, latest, h)
	if err == nil && s.Entry == nil && h.Final {
		err = r.CheckPresence() // an unmounted vault looks like many deletions
	}
	if err != nil {
		r.misses.Add(1)
		r.retryLater(err)
		r.finish(h)
		return
	}
	if r.outOfReach(s, latest) {
		r.dismiss(h, bulk)
		return
	}
	stillUnlistable := h.Force && latest != nil && latest.Kind == catalog.Unreadable && errors.Is(s.Cause, vault.ErrNotRegular)
	if s.Entry == nil && (h.unlistable || stillUnlistable) {
		s.Entry, s.Cause = sighting.Faulty(path, catalog.Unreadable, vault.Info{}), fs.ErrPermission
	}
	lasts := errors.Is(s.Cause, fs.ErrPermission) || errors.Is(s.Cause, vault.ErrEvicted)
	if s.Entry != nil && s.Entry.Kind == catalog.Unreadable && !lasts && s.Differs(latest) {
		r.retryLater(s.Cause) // the fault may pass
	}
	justMade := latest == nil && s.Entry != nil && s.Entry.IsFile() && s.Entry.Stat.Size == 0 && r.history.Scanned()
	if !h.Final && (s.MidSave(latest) || justMade || s.Entry == nil && h.Force) {
		// Where no event would bring a file's new name, only a scan can tell a deletion from a move.
		if r.hold(path, h) && s.Entry == nil && !bulk && r.isPolled(name.Dir(path)) {
			r.scanPolled()
		}
		return
	}
	r.endHold(path, !bulk)
	if s.Differs(latest) || h.Thorough {
		r.submit(s, latest, h, bulk)
	} else {
		r.dismiss(h, bulk)
	}
}

// submit finishes a hint once its sighting is committed.
func (r *Reconciler) submit(s *sighting.Sighting, latest *catalog.Entry, h Hint, bulk bool) {
	sub := &commit.Submission{By: scope.ByDisk, Outside: true, Bulk: bulk, Sightings: []*sighting.Sighting{s}}
	sub.Done = func() {
		for _, path := range sub.Revisit {
			r.looks.Add(path, r.fork(h, Hint{}), !bulk)
		}
		r.finish(h)
		if !h.since.IsZero() {
			r.env.Observe("save", h.since)
		}
	}
	r.committer.SubmitPaced(sub, latest)
}

// dismiss finishes a hint whose look found what was known already. That may be
// known only from a sighting that is still on its way, which queries must wait for.
func (r *Reconciler) dismiss(h Hint, bulk bool) {
	if !h.isNews || !r.committer.AfterOutside(bulk, func() { r.finish(h) }) {
		r.finish(h)
	}
}
