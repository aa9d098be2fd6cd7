package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
)

// Ready waits for the first scan to end. It fails at once while the vault is away.
func (r *Reconciler) Ready(ctx context.Context) error {
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		if err := r.Err(); err != nil {
			return fault.From(err)
		}
		select {
		case <-r.scanned:
			return nil
		case <-tick.C:
		case <-ctx.Done():
			return ctx.Err()
		case <-r.env.Open.Done():
			return fault.Closed()
		}
	}
}

// CatchUp waits until the first scan, and every outside change made before the
// call that the system reports, is committed. Polled folders are not covered.
func (r *Reconciler) CatchUp(ctx context.Context) error {
	defer env.Waiting(ctx)()
	if err := r.Ready(ctx); err != nil {
		return err
	}
	if err := r.FlushEvents(ctx); err != nil {
		return err
	}
	return r.env.Await(ctx, r.Pending.Done())
}

// Settle is CatchUp for a write, which does not wait for ever. With rescan it
// covers the folders that are polled, too.
func (r *Reconciler) Settle(ctx context.Context, rescan bool) error {
	bounded, cancel := context.WithTimeout(ctx, env.LongWait)
	defer cancel()
	if rescan {
		r.scanPolled()
	}
	err := r.CatchUp(bounded)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fault.Errorf(fault.CodeOverloaded, "this needs the whole vault, and %d changes on disk are still being read; try again shortly", r.Pending.Len())
	}
	return err
}

// AwaitQuiet waits, however long it takes, until every change made before the
// call has been through the committer: polled folders', writes' and unread attachments too.
func (r *Reconciler) AwaitQuiet(ctx context.Context) error {
	r.scanPolled()
	if err := r.CatchUp(ctx); err != nil {
		return err
	}
	if err := r.AwaitAttachments(ctx); err != nil {
		return err
	}
	return r.committer.Flush(ctx)
}

func (r *Reconciler) scanPolled() {
	for _, dir := range r.Polled() {
		r.ScanTree(dir, Hint{})
	}
}

// Progress is how far reconciling has come.
type Progress struct {
	Scanned  bool          // the first scan is committed
	Walked   bool          // it has listed every file
	Found    int           // files that scans have come across
	ScanTook time.Duration // the last walk of the whole vault
	Retries  uint64
}

// Progress never waits.
func (r *Reconciler) Progress() Progress {
	p := Progress{Walked: r.walked.Load(), Found: int(r.found.Load()), ScanTook: time.Duration(r.scanTook.Load()), Retries: r.retries.Load()}
	select {
	case <-r.scanned:
		p.Scanned = true
	default:
	}
	return p
}
