package reconcile

import (
	"errors"
	"time"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/vault"
)

// retryLater arranges for another try at what could not be read: a scan of the
// vault, since that finds whatever was missed however much it is.
func (r *Reconciler) retryLater(err error) {
	if r.env.Closing() {
		return
	}
	if errors.Is(err, vault.ErrUnavailable) {
		if away := r.CheckPresence(); away != nil && !fault.IsExhausted(away) {
			return // its return starts a scan
		}
	}
	if delay, first := r.NoteShortage(err); first {
		r.env.Log.Warn("cannot read the vault; trying again", "error", err)
		select {
		case r.retryIn <- delay:
		default:
		}
	}
}

// NoteShortage records why something could not be read, unless an earlier reason
// still stands. It returns how long to wait before the next try.
func (r *Reconciler) NoteShortage(err error) (delay time.Duration, first bool) {
	r.shortageMu.Lock()
	defer r.shortageMu.Unlock()
	if r.shortage != nil {
		return 0, false
	}
	r.shortage = err
	r.retries.Add(1)
	return r.delay.NextBackOff(), true
}

// Shortage returns why part of the vault could not be read, until the next try begins.
func (r *Reconciler) Shortage() error {
	r.shortageMu.Lock()
	defer r.shortageMu.Unlock()
	return r.shortage
}

func (r *Reconciler) retryWhenDue() {
	var due <-chan time.Time
	for {
		select {
		case <-r.env.Open.Done():
			return
		case delay := <-r.retryIn:
			due = time.After(delay)
		case <-due:
			r.Retry()
		}
	}
}

// Retry starts the scan that a shortage calls for, if there is one.
func (r *Reconciler) Retry() {
	r.shortageMu.Lock()
	if r.shortage == nil {
		r.delay.Reset()
		r.shortageMu.Unlock()
		return
	}
	scan := r.news.mark(Hint{Thorough: true}) // what was missed keeps queries stale until it is read
	r.shortage = nil
	r.shortageMu.Unlock()
	r.ScanTree("", scan)
}
