package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v4"
	"golang.org/x/sync/semaphore"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
)

const (
	// backlogBytes bounds the memory of background sightings that await their commit.
	backlogBytes = 24 << 20
	// A scan's sightings wait up to linger for groupBytes of company, because
	// the stores are much cheaper to fill in large groups.
	groupBytes = backlogBytes / 3
	linger     = 100 * time.Millisecond
)

// A submission is sightings that are committed together, in order.
type submission struct {
	by        string
	outside   bool
	bulk      bool
	sightings []*sighting
	weight    int64

	// Only a write sets these.
	claims   []string
	versions []history.Packed
	intent   uint64
	// receipt, if set, runs inside the transaction that logs the write.
	receipt func(*history.Tx, outcome)

	// control, if set, runs on the committer after the group.
	control func(*committer) error
	outcome outcome
	done    func()
}

// An outcome is what became of a submission.
type outcome struct {
	catalog  *catalog.Catalog
	revision uint64
	indexed  bool
	err      error // it is not in the log, or its control failed
}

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

type authorship struct {
	hash history.Hash
	by   string
}

// submit queues a submission without waiting. The caller is in the lanes of
// its paths, which is what keeps each path's sightings in order.
func (c *committer) submit(sub *submission) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closing {
		return false
	}
	c.e.working.submitted(sub.sightings)
	c.inbox = append(c.inbox, sub)
	c.weight += sub.weight
	c.hurry = c.hurry || !sub.bulk || c.weight >= groupBytes
	if c.hurry || len(c.inbox) == 1 {
		c.nudge()
	}
	return true
}

func (c *committer) nudge() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// submitPaced first waits for room in the backlog, which writes never do.
func (c *committer) submitPaced(sub *submission, latest *catalog.Entry) {
	s := sub.sightings[0]
	sub.weight = int64(1024 + len(s.data) + len(s.record) + 32*len(s.terms.Terms))
	if latest != nil && latest.HasRecord() {
		sub.weight += latest.Stat.Size // its text may go to history
	}
	sub.weight = min(sub.weight, groupBytes)
	if c.backlog.Acquire(c.e.ctx, sub.weight) == nil {
		c.submit(sub)
	}
}

// do waits until all that was submitted before is committed, and then runs
// control, which may be nil, on the committer.
func (c *committer) do(ctx context.Context, control func(*committer) error) error {
	done := make(chan struct{})
	sub := &submission{control: control, done: func() { close(done) }}
	if !c.submit(sub) {
		return errClosed()
	}
	if err := c.e.await(ctx, done); err != nil || control == nil {
		return err
	}
	return sub.outcome.err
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

// stale reports whether the published view may be behind the files.
func (c *committer) stale() bool { return c.lag.Load() > 0 || c.failure.Load() != nil }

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

// account notes what the stores have missed, or have caught up on.
func (c *committer) account(l *ledger, group []*submission, logErr, failure error) {
	switch {
	case failure == nil && !l.empty():
		c.garbage = nil
	case logErr != nil:
		c.garbage = append(c.garbage, l.added...)
	default:
		c.garbage = append(c.garbage, l.removes...)
	}
	for path, derived := range l.touched {
		if failure != nil {
			c.behind[path] = true
		} else if derived {
			delete(c.behind, path)
		}
	}
	for _, sub := range group {
		for _, s := range sub.sightings {
			if logErr == nil {
				delete(c.unlogged, s.path)
				continue
			}
			c.behind[s.path] = true
			if !sub.outside && sub.intent == 0 {
				c.unlogged[s.path] = authorship{hashOf(s.entry), sub.by}
			}
			if s.from != "" {
				c.behind[s.from] = true
			}
		}
	}
	for _, path := range l.again {
		c.e.reconciler.lookAt(path, hint{force: true}, true)
	}
	// The lag falls only in publish, so that no query takes an old view for a current one.
	c.lag.Store(max(c.lag.Load(), int64(len(c.behind))))
}

func hashOf(e *catalog.Entry) history.Hash {
	if e == nil {
		return history.Hash{}
	}
	return e.Hash
}

// fail records how the last write of the stores went.
func (c *committer) fail(err error) {
	if err == nil {
		c.failure.Store(nil)
		return
	}
	if before := c.failure.Swap(&err); before == nil {
		c.e.log.Warn("the index is behind, and will catch up when it can; the files are safe", "error", err)
	}
	if derivedDamage(err) {
		c.reportDamage(err)
	}
}

// reportDamage asks for the derived stores to be built anew.
func (c *committer) reportDamage(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// While a rebuild runs, queries go on finding the damage in the last view.
	if c.e.views.from(c.stores.Load()) || c.failure.Load() != nil {
		c.damage = cmp.Or(c.damage, err)
		c.nudge()
	}
}

// retry asks for another look at every path that is behind, if the stores work again.
func (c *committer) retry() error {
	c.mu.Lock()
	damage := c.damage
	c.mu.Unlock()
	if damage != nil {
		c.e.log.Warn("rebuilding the index from the files", "cause", damage)
		if err := c.rebuild(); err != nil {
			c.fail(err)
		}
		return nil
	}
	if !c.stale() {
		return nil
	}
	c.retries.Add(1)
	if c.failure.Load() != nil {
		probe := newLedger(c)
		probe.probe = true
		_, failure := c.write(probe, nil)
		if c.fail(failure); failure != nil {
			return nil
		}
		c.garbage = nil
		c.publish()
	}
	c.lookBehind()
	return nil
}

func (c *committer) lookBehind() {
	for path := range c.behind {
		c.e.reconciler.lookAt(path, hint{force: true}, false)
	}
}

func (c *committer) endFirstScan() error {
	c.scanned = true
	c.publish()
	return nil
}
