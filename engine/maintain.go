package engine

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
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

// keeper is the state of the engine's periodic chores.
type keeper struct {
	unfinished atomic.Bool           // an intent may be waiting to be rolled back
	stuck      atomic.Pointer[error] // why the last try at that failed

	once sync.Once
	soon chan time.Duration
}

func (k *keeper) alarm() chan time.Duration {
	k.once.Do(func() { k.soon = make(chan time.Duration, 1) })
	return k.soon
}

// after asks for the reconciler's retry to run after a delay.
func (k *keeper) after(delay time.Duration) {
	select {
	case k.alarm() <- delay:
	default:
	}
}

// maintain runs the chores until Close.
func (e *Engine) maintain() {
	tick := time.NewTicker(heartbeat)
	defer tick.Stop()
	retention := history.Retention{
		MaxAge:   cmp.Or(e.opts.Retention.MaxAge, 90*24*time.Hour),
		MaxBytes: cmp.Or(e.opts.Retention.MaxBytes, 1<<30),
	}
	swept, pruned := time.Now(), time.Now()
	pruneIn, pruneAbove := 5*time.Minute, retention.MaxBytes
	var retry <-chan time.Time
	var compacted time.Time
	scanned := e.reconciler.scanned
	for {
		select {
		case <-e.ctx.Done():
			return
		case delay := <-e.keeper.alarm():
			retry = time.After(delay)
			continue
		case <-retry:
			e.reconciler.retry()
			continue
		case <-scanned:
			scanned = nil
			continue
		case <-tick.C:
		}
		e.views.expire(e.now())
		if e.checkPresence() != nil {
			continue
		}
		e.finishIntents()
		if took := time.Duration(e.reconciler.scanTook.Load()); time.Since(swept) > min(max(sweepLeast, sweepShare*took), sweepMost) {
			swept = time.Now()
			if !e.opts.NoWatch {
				e.reconciler.scanTree("", hint{})
			}
		}
		// The first scan leaves many tables, and each makes a read a little slower. Later writes leave garbage.
		if scanned == nil && time.Since(compacted) > compactEvery {
			e.committer.maintain()
			compacted = time.Now()
		}
		if time.Since(pruned) > pruneIn || e.history.Bytes() > pruneAbove {
			e.prune(retention, time.Since(pruned))
			// What is over the limit now is promised, so only growth calls for another try.
			pruned, pruneIn, pruneAbove = time.Now(), pruneEvery, max(retention.MaxBytes, e.history.Bytes()+retention.MaxBytes/10)
		}
	}
}

func (e *Engine) prune(r history.Retention, passed time.Duration) {
	// A write or a commit that found its old bytes in history counts on their staying there.
	e.gate.Lock()
	defer e.gate.Unlock()
	err := e.committer.do(e.ctx, func(*committer) error { return e.history.Prune(r, e.now(), passed) })
	if err != nil && e.ctx.Err() == nil {
		e.log.Warn("cannot drop old versions from history", "error", err)
	}
}
