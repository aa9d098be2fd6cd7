package reconcile

import (
	"context"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/queue"
)

const (
	// QueryWait is the longest that a query waits for outside changes. It leaves
	// room for a deletion, which is held back first.
	QueryWait = 500 * time.Millisecond
	// Once there has been news without a break for QueryWait, it is a flood. A query
	// then waits only floodWait, and not at all behind more than floodSize hints.
	floodWait = 25 * time.Millisecond
	floodSize = 256
)

// news counts the hints that stand for a change which is known to have happened,
// until queries can see it. Sweeps, polls and rebuilds are not news: they have no
// change to go by, and no query waits for them.
type news struct {
	tickets queue.Pending

	mu    sync.Mutex
	since time.Time // when there last began to be any
}

// mark makes news of a hint.
func (n *news) mark(h Hint) Hint {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.tickets.Len() == 0 {
		n.since = time.Now()
	}
	h.isNews, h.newsTicket = true, n.tickets.Start()
	return h
}

// patience returns how long a query that begins now should wait.
func (n *news) patience() time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	open := n.tickets.Len()
	switch left := QueryWait - time.Since(n.since); {
	case open == 0:
		return QueryWait
	case left <= 0 && open > floodSize:
		return 0
	default:
		return max(left, floodWait)
	}
}

// AwaitNews waits until queries can see every outside change that was complete
// before the call, and reports whether they can. It gives up after most, or sooner
// in a flood. Polled folders are not covered.
//
// In an idle vault it does not block, and makes one system call.
func (r *Reconciler) AwaitNews(ctx context.Context, most time.Duration) bool {
	select {
	case <-r.scanned:
	default:
		return false
	}
	// Each check comes after that of the stage which feeds it: watcher, news, shortage.
	w := r.presence.watching()
	flushed := w == nil || r.config.Poll || w.Flushed()
	if !flushed || r.news.tickets.Len() > 0 {
		patience := min(most, r.news.patience())
		if patience == 0 {
			return false
		}
		defer env.Waiting(ctx)()
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if !flushed && r.FlushEvents(ctx) != nil || r.env.Await(ctx, r.news.tickets.Done()) != nil {
			return false
		}
	}
	return r.Shortage() == nil
}
