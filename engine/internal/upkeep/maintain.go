package upkeep

import (
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/reconcile"
)

const (
	heartbeat  = 3 * time.Second
	sweepLeast = time.Minute
	// sweepShare keeps the sweeps of a large vault to a sliver of one core.
	sweepShare = 4000
	sweepMost  = 30 * time.Minute
	// compactEvery is how often the store is asked whether a compaction is due.
	compactEvery = time.Minute
	pruneEvery   = time.Hour
)

// maintain runs the chores until the vault closes.
func (k *Upkeep) maintain() {
	if k.history.FoundCopied {
		k.env.Log.Warn(k.history.CopyWarning(k.env.Now()))
	}
	tick := time.NewTicker(heartbeat)
	defer tick.Stop()
	retention := k.config.Retention
	swept, pruned := time.Now(), time.Now()
	pruneIn, pruneAbove := 5*time.Minute, retention.MaxBytes
	var compacted time.Time
	for {
		select {
		case <-k.env.Open.Done():
			return
		case <-tick.C:
		}
		k.stores.Expire(k.env.Now())
		k.history.ReleasePages()
		if k.reconciler.CheckPresence() != nil {
			continue
		}
		k.writer.Recover()
		progress := k.reconciler.Progress()
		if time.Since(swept) > min(max(sweepLeast, sweepShare*progress.ScanTook), sweepMost) {
			swept = time.Now()
			if !k.config.NoWatch {
				k.reconciler.ScanTree("", reconcile.Hint{})
			}
		}
		// The first scan leaves many tables, and each makes a read a little slower. Later writes leave garbage.
		if progress.Scanned && time.Since(compacted) > compactEvery {
			k.stores.Compact()
			compacted = time.Now()
		}
		if time.Since(pruned) > pruneIn || k.history.Bytes() > pruneAbove {
			k.Prune(retention, time.Since(pruned))
			// What is over the limit now is promised, so only growth calls for another try.
			pruned, pruneIn, pruneAbove = time.Now(), pruneEvery, max(retention.MaxBytes, k.history.Bytes()+retention.MaxBytes/10)
		}
	}
}

// Prune drops the versions that r no longer keeps. passed is the time since the last pruning.
func (k *Upkeep) Prune(r history.Retention, passed time.Duration) {
	// A write that found its old bytes in history counts on their staying there.
	defer k.locks.Exclusive()()
	if err := k.committer.Prune(k.env.Open, r, passed); err != nil && !k.env.Closing() {
		k.env.Log.Warn("cannot drop old versions from history", "error", err)
	}
}
