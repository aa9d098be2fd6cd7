package reconcile

import (
	"sync"
	"time"
)

// A file that has vanished, or is newly empty, is often in the middle of a save
// or a move. It is looked at again after holdBack, or later if a scan that may
// find its new name is running, but no later than holdBackMost. That is what turns
// Vim's save into one update, and mv into a move.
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

func (r *Reconciler) hold(path string, h Hint) {
	r.held.mu.Lock()
	defer r.held.mu.Unlock()
	held := heldHint{hint: h, since: time.Now()}
	if earlier, ok := r.held.byPath[path]; ok {
		held = heldHint{hint: r.join(earlier.hint, h), since: earlier.since}
	}
	r.held.byPath[path] = held
	select {
	case r.held.added <- struct{}{}:
	default:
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
		for more := true; more; more = r.releaseDue() {
			select {
			case <-time.After(holdBack / 4):
			case <-r.env.Open.Done():
				return
			}
		}
	}
}

func (r *Reconciler) releaseDue() (more bool) {
	due := holdBack
	if r.Scanning() {
		due = holdBackMost
	}
	r.held.mu.Lock()
	defer r.held.mu.Unlock()
	for path, held := range r.held.byPath {
		if time.Since(held.since) >= due {
			held.hint.Final, held.hint.since = true, time.Time{}
			r.looks.Add(path, held.hint, false)
			delete(r.held.byPath, path)
		}
	}
	return len(r.held.byPath) > 0
}
