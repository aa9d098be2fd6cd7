package engine

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/queue"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/watcher"
)

const (
	// A file that has vanished, or is newly empty, is often in the middle of a save
	// or a move. It is looked at again after holdBack, or later if a scan that may
	// find its new name is running, but no later than holdBackMost.
	holdBack     = 120 * time.Millisecond
	holdBackMost = 20 * time.Second
	// settleMost is how long a write waits for the rest of the vault.
	settleMost = 30 * time.Second
)

// A hint says that a path, or a folder's whole tree, is worth a look.
type hint struct {
	ticket     queue.Ticket
	since      time.Time // of the outside event behind it, if there was one
	force      bool      // derive it again even if it is unchanged
	final      bool      // it has been held back already
	unlistable bool      // a scan found a folder here that it could not read
	thorough   bool      // of a scan: compare with the change log too
	waiters    []chan struct{}
}

// The reconciler turns hints into sightings.
type reconciler struct {
	e            *Engine
	pending      queue.Pending
	looks, scans *queue.Queue[hint]
	scanned      chan struct{} // closed when the first scan is in
	ending       atomic.Bool   // the first scan is waiting for its looks
	misses       atomic.Uint64 // looks that learned nothing
	found        atomic.Int64  // files that scans have come across
	scanTook     atomic.Int64  // the last walk of the whole vault
	retries      atomic.Uint64

	mu       sync.Mutex
	held     map[string]heldHint
	holding  chan struct{}
	shortage error // why the last look or scan learned nothing
	delay    *backoff.ExponentialBackOff
}

type heldHint struct {
	hint
	since time.Time
}

func newReconciler(e *Engine) *reconciler {
	r := &reconciler{e: e, scanned: make(chan struct{}), held: map[string]heldHint{}, holding: make(chan struct{}, 1), delay: newBackoff()}
	r.looks, r.scans = queue.New(r.join), queue.New(r.join)
	return r
}

func newBackoff() *backoff.ExponentialBackOff {
	return backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(50*time.Millisecond), backoff.WithMaxInterval(3*time.Second),
		backoff.WithMaxElapsedTime(0)) // the default gives up after 15 minutes
}

func (r *reconciler) start() {
	// A worker can be stuck behind a write, so there are more of them than cores.
	for range runtime.GOMAXPROCS(0) + 1 {
		r.e.running.Go(func() { r.looks.Work(r.look) })
	}
	r.e.running.Go(func() { r.scans.Work(r.scan) })
	r.e.running.Go(r.releaseHeld)
	_ = r.e.presence.lose(errNotYetSeen)
	_ = r.e.checkPresence() // finds the vault, which starts the first scan
}

func (r *reconciler) stop() {
	r.e.presence.stopWatching()
	r.looks.Close()
	r.scans.Close()
}

func (r *reconciler) join(a, b hint) hint {
	if a.since.IsZero() {
		a.since = b.since
	}
	return hint{
		ticket: r.pending.Join(a.ticket, b.ticket), since: a.since, waiters: append(a.waiters, b.waiters...),
		force: a.force || b.force, final: a.final && b.final, unlistable: b.unlistable, thorough: a.thorough || b.thorough,
	}
}

// burst is the number of events at once that marks the work of a program such
// as Git, which can wait behind a person's save.
const burst = 64

func (r *reconciler) notice(events []watcher.Event) {
	now := time.Now()
	for _, ev := range events {
		switch {
		case ev.Path == vault.IgnoreFile:
			r.scanTree("", hint{})
		case ev.Tree:
			r.scanTree(ev.Path, hint{})
		default:
			r.lookAt(ev.Path, hint{since: now}, len(events) < burst)
		}
	}
}

// lookAt asks for a look at a path, ahead of any scan's work if it is urgent.
func (r *reconciler) lookAt(path string, h hint, urgent bool) {
	h.ticket = r.pending.Start()
	r.looks.Add(path, h, urgent)
}

// scanTree asks for a comparison of a folder's tree with the catalog.
func (r *reconciler) scanTree(dir string, h hint) {
	h.ticket = r.pending.Start()
	r.scans.Add(dir, h, false)
}

func (r *reconciler) finish(h hint) {
	r.pending.Finish(h.ticket)
	for _, w := range h.waiters {
		close(w)
	}
}

// look is a lane's work: it reports what is at a path now.
func (r *reconciler) look(path string, h hint, bulk bool) {
	e := r.e
	leave, err := e.enter(name.Fold(path))
	if err != nil {
		return
	}
	defer leave()
	latest := e.working.takeOff(path, false)
	defer e.working.land([]string{path}, nil)

	s, err := e.examine(path, latest, h.force)
	if err == nil && s.entry == nil && h.final {
		err = e.checkPresence() // an unmounted vault looks like many deletions
	}
	if err != nil {
		r.misses.Add(1)
		r.learnedNothing(err)
		r.finish(h)
		return
	}
	stillUnlistable := h.force && latest != nil && latest.Kind == catalog.Unreadable && errors.Is(s.cause, vault.ErrNotRegular)
	if s.entry == nil && (h.unlistable || stillUnlistable) {
		s.entry, s.cause = faulty(path, catalog.Unreadable, vault.Info{}), fs.ErrPermission
	}
	if s.entry != nil && s.entry.Kind == catalog.Unreadable && !errors.Is(s.cause, fs.ErrPermission) && s.news(latest) {
		r.learnedNothing(s.cause) // the fault may pass
	}
	justMade := latest == nil && s.entry != nil && s.entry.IsFile() && s.entry.Stat.Size == 0 && e.history.Scanned()
	switch {
	case !h.final && (s.midSave(latest) || justMade || s.entry == nil && h.force):
		r.hold(path, h)
	case !s.news(latest) && !h.thorough:
		r.finish(h)
	default:
		sub := &submission{by: ByDisk, outside: true, bulk: bulk, sightings: []*sighting{s}}
		sub.done = func() {
			if r.finish(h); !h.since.IsZero() {
				e.observe("save", h.since)
			}
		}
		e.committer.submitPaced(sub, latest)
	}
}

func (r *reconciler) hold(path string, h hint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := heldHint{h, time.Now()}
	if earlier, ok := r.held[path]; ok {
		held = heldHint{r.join(earlier.hint, h), earlier.since}
	}
	r.held[path] = held
	select {
	case r.holding <- struct{}{}:
	default:
	}
}

func (r *reconciler) releaseHeld() {
	for {
		select {
		case <-r.holding:
		case <-r.e.ctx.Done():
			return
		}
		for more := true; more; more = r.releaseDue() {
			select {
			case <-time.After(holdBack / 4):
			case <-r.e.ctx.Done():
				return
			}
		}
	}
}

func (r *reconciler) releaseDue() (more bool) {
	due := holdBack
	if r.busy() {
		due = holdBackMost
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for path, held := range r.held {
		if time.Since(held.since) >= due {
			held.final, held.hint.since = true, time.Time{}
			r.looks.Add(path, held.hint, false)
			delete(r.held, path)
		}
	}
	return len(r.held) > 0
}

// busy reports whether a scan, or the work that one made, is under way.
func (r *reconciler) busy() bool { return r.scans.Bulk()+r.looks.Bulk() > 0 }

// learnedNothing arranges for another try at what could not be read: a scan of
// the vault, since it finds whatever was missed however much that is.
func (r *reconciler) learnedNothing(err error) {
	if r.e.ctx.Err() != nil {
		return
	}
	if errors.Is(err, vault.ErrUnavailable) {
		if away := r.e.checkPresence(); away != nil && !exhausted(away) {
			return // its return starts a scan
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.shortage != nil {
		return
	}
	r.shortage = err
	r.retries.Add(1)
	r.e.log.Warn("cannot read the vault; trying again", "error", err)
	delay := r.delay.NextBackOff()
	r.e.keeper.after(delay)
}

// retry starts the scan that learnedNothing asked for, if it did.
func (r *reconciler) retry() {
	r.mu.Lock()
	wanted := r.shortage != nil
	if r.shortage = nil; !wanted {
		r.delay.Reset()
	}
	r.mu.Unlock()
	if wanted {
		r.scanTree("", hint{thorough: true})
	}
}

func (r *reconciler) trouble() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.shortage
}

// catchUp waits until the first scan, and every outside change made before the
// call that the system reports, is committed.
func (r *reconciler) catchUp(ctx context.Context) error {
	defer waiting(ctx)()
	if err := r.e.Ready(ctx); err != nil {
		return err
	}
	if err := r.e.presence.flush(ctx); err != nil {
		return err
	}
	return r.e.await(ctx, r.pending.Done())
}

// settle is catchUp for a write, which does not wait for ever. With rescan it
// covers the folders that are polled, too.
func (r *reconciler) settle(ctx context.Context, rescan bool) error {
	bounded, cancel := context.WithTimeout(ctx, settleMost)
	defer cancel()
	if rescan {
		for _, dir := range r.e.presence.polled() {
			r.scanTree(dir, hint{})
		}
	}
	err := r.catchUp(bounded)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return errorf(CodeOverloaded, "this needs the whole vault, and %d changes on disk are still being read; try again shortly", r.pending.Len())
	}
	return err
}
