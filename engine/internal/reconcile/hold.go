package reconcile

import (
	"cmp"
	"context"
	"sync"
	"time"
)

// A file that has vanished, or is newly empty, is often in the middle of a save
// or a move. It is looked at again after holdBack, or later if a scan or a look that
// may find its new name is running, but no later than holdBackMost. That is what turns
// Vim's save into one update, and mv into a move. The hold ends as soon as the
// save or the move is seen, so only a real deletion or emptying sits it out.
const (
	holdBack     = 120 * time.Millisecond
	holdBackMost = 20 * time.Second
)

// heldHints are the hints that wait for their second look.
type heldHints struct {
	mu     sync.Mutex
	byPath map[string]heldHint
	added  chan struct{}
}

type heldHint struct {
	hint  Hint
	since time.Time
}

// hold reports whether the path was not held already.
func (r *Reconciler) hold(path string, h Hint) (first bool) {
	r.held.mu.Lock()
	defer r.held.mu.Unlock()
	held := heldHint{hint: h, since: time.Now()}
	earlier, again := r.held.byPath[path]
	if again {
		held = heldHint{hint: r.join(earlier.hint, h), since: earlier.since}
	}
	r.held.byPath[path] = held
	select {
	case r.held.added <- struct{}{}:
	default:
	}
	return !again
}

// endHold lets a path's held hint go at once, since the save that it waited for
// has ended. It gets an ordinary look, as it may ask for more than the last did.
func (r *Reconciler) endHold(path string, urgent bool) {
	r.held.mu.Lock()
	defer r.held.mu.Unlock()
	if held, ok := r.held.byPath[path]; ok {
		delete(r.held.byPath, path)
		r.looks.Add(path, held.hint, urgent)
	}
}

// releaseHeld runs until the vault closes, and sleeps while nothing is held.
func (r *Reconciler) releaseHeld() {
	for {
		select {
		case <-r.held.added:
		case <-r.env.Open.Done():
			return
		}
		for next := holdBack / 4; next > 0; next = r.releaseDue() {
			select {
			case <-time.After(next):
			case <-r.env.Open.Done():
				return
			}
		}
	}
}

// oldest returns when the oldest hold began, or now if there is none.
func (h *heldHints) oldest(now time.Time) time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, held := range h.byPath {
		if held.since.Before(now) {
			now = held.since
		}
	}
	return now
}

// awaitNewNames waits for the looks at all that has been renamed so far. Reading a
// large file takes longer than holdBack.
func (r *Reconciler) awaitNewNames(deadline time.Time) {
	ctx, cancel := context.WithDeadline(r.env.Open, deadline)
	defer cancel()
	_ = r.FlushEvents(ctx) // either failure only makes a move a deletion and a creation
	_ = r.env.Await(ctx, r.Looked())
}

// releaseDue returns how soon to call it again, or 0 if nothing is held.
func (r *Reconciler) releaseDue() (next time.Duration) {
	now := time.Now()
	if oldest := r.held.oldest(now); now.Sub(oldest) >= holdBack && !r.Scanning() {
		r.awaitNewNames(oldest.Add(holdBackMost))
	}
	due := holdBack
	if r.Scanning() {
		due = holdBackMost
	}
	r.held.mu.Lock()
	defer r.held.mu.Unlock()
	for path, held := range r.held.byPath {
		if left := due - now.Sub(held.since); left > 0 {
			next = min(cmp.Or(next, holdBack/4), max(left, holdBack/24))
		} else {
			held.hint.Final, held.hint.since = true, time.Time{}
			r.looks.Add(path, held.hint, false)
			delete(r.held.byPath, path)
		}
	}
	return next
}
