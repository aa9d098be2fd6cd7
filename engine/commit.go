package engine

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v4"
	"golang.org/x/sync/semaphore"
)

const (
	// backlogBytes bounds the memory of background sightings that await their commit.
	backlogBytes = 24 << 20
	// A scan's sightings wait up to linger for groupBytes of company, because
	// the stores are much cheaper to fill in large groups.
	groupBytes = backlogBytes / 3
	linger     = 100 * time.Millisecond
)

// The committer is the one goroutine that gives changes their revisions, writes
// the stores and publishes views.
type committer struct {
	e       *Engine
	backlog *semaphore.Weighted
	wake    chan struct{}
	stopped chan struct{}

	mu      sync.Mutex
	inbox   []*submission
	weight  int64
	hurry   bool
	closing bool
	damage  error // found by a query

	// Others may read these.
	stores     atomic.Pointer[stores]
	failure    atomic.Pointer[error] // of the last commit
	logFailing atomic.Bool
	lag        atomic.Int64 // len(behind)
	retries    atomic.Uint64

	// The rest belongs to the goroutine.
	nextDoc    uint32
	serial     uint64
	scanned    bool
	behind     map[string]bool       // paths that the stores may be wrong about; no view is published until it is empty
	garbage    []uint32              // docs that the stores may still have
	unlogged   map[string]authorship // writes that the log failed to take
	delay      *backoff.ExponentialBackOff
	retryAt    <-chan time.Time
	openStores sync.WaitGroup
}

func (c *committer) stop() {
	c.mu.Lock()
	c.closing, c.hurry = true, true
	c.nudge()
	c.mu.Unlock()
	<-c.stopped
}

func (c *committer) run() {
	defer close(c.stopped)
	for {
		select {
		case <-c.wake:
			c.gather()
		case <-c.retryAt:
			c.retryAt = nil
			if !c.e.reconciler.busy() {
				_ = c.retry()
			}
		}
		c.mu.Lock()
		group, closing, damage := c.inbox, c.closing, c.damage
		c.inbox, c.weight, c.hurry = nil, 0, false
		c.mu.Unlock()

		if len(group) > 0 {
			c.commit(group)
		}
		if closing {
			return
		}
		if damage != nil && c.retryAt == nil {
			_ = c.retry()
		}
		if !c.stale() {
			c.delay.Reset()
		} else if c.retryAt == nil {
			c.retryAt = time.After(c.delay.NextBackOff())
		}
	}
}

// gather lets a scan's sightings pile up while more are coming.
func (c *committer) gather() {
	for deadline := time.Now().Add(linger); c.e.reconciler.busy() && time.Now().Before(deadline); {
		c.mu.Lock()
		hurry := c.hurry
		c.mu.Unlock()
		if hurry {
			return
		}
		select {
		case <-c.wake:
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func (c *committer) commit(group []*submission) {
	l := newLedger(c)
	logErr := l.enterAll(group)
	failure := logErr
	if logErr == nil && !l.empty() {
		logErr, failure = c.write(l, group)
		c.fail(failure)
	} else if logErr != nil {
		c.fail(logErr)
	}

	c.account(l, group, logErr, failure)
	next := l.cat
	if logErr != nil {
		next = nil
	}
	c.e.working.advance(next, group)
	if !l.empty() || c.lag.Load() > 0 {
		c.publish()
	}
	if logErr == nil {
		c.e.announce(l.changes)
	}
	for _, sub := range group {
		sub.outcome = outcome{c.e.working.catalog(), c.e.history.Revision(), !c.stale(), logErr}
		if sub.control != nil {
			sub.outcome.err = sub.control(c)
		}
		c.backlog.Release(sub.weight)
		if sub.done != nil {
			sub.done()
		}
	}
}

// write updates the log, Badger and Bluge. Badger goes after the log, because
// it drops text that only the log's transaction puts in history.
func (c *committer) write(l *ledger, group []*submission) (logErr, failure error) {
	st, removes := c.stores.Load(), append(l.removes, c.garbage...)
	indexed := make(chan error, 1)
	go func() {
		err := c.e.pause("index")
		if err == nil {
			err = st.index.Apply(l.documents, removes)
		}
		indexed <- err
	}()
	var storeErr error
	if logErr = l.record(group); logErr == nil {
		if storeErr = c.e.pause("store"); storeErr == nil {
			storeErr = st.kv.Apply(l.puts, removes)
		}
	}
	c.logFailing.Store(logErr != nil)
	if failure = errors.Join(logErr, storeErr, <-indexed); failure != nil {
		failure = errors.Join(failure, st.missing())
	}
	return logErr, failure
}

func (c *committer) endFirstScan() error {
	c.scanned = true
	c.publish()
	return nil
}
