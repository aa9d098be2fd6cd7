package reconcile

import (
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
)

// leaveToHolder deals with a hint for a path that a long write holds, and reports
// false if the look may go ahead all the same.
//
// Most such hints are the events of the write's own changes, which its commit will
// cover. Those are dropped, so that no query waits for them. Anything else is a
// save on top of a change that is not logged yet, and must be logged after it.
func (r *Reconciler) leaveToHolder(held *lock.Hold, path string, h Hint, bulk bool) bool {
	expected, known := held.Expected(path)
	if expected.Untouched {
		return false
	}
	if known && !h.Force {
		hash, err := r.examiner.Hash(path)
		if err == nil && hash == expected.Hash || fault.IsAbsent(err) && expected.Hash == (history.Hash{}) {
			r.finish(h)
			return true
		}
	}
	held.Park(func() { r.looks.Add(path, h, !bulk) })
	return true
}
