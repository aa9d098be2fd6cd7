// Package commit turns sightings into revisions.
//
// It guarantees that:
//
//   - every change gets the next revision, and is in the change log before any
//     query sees it;
//   - text that the derived stores drop is in history first;
//   - a view is published only when its catalog, Badger and Bluge agree. If a
//     store fails, the last whole view stays, [Committer.Stale] says so, and the
//     paths that it missed are looked at again.
//
// One goroutine does all of this. It takes whatever has been submitted as one
// group, has a ledger work out what the group means, writes the log and the
// stores once, and publishes. Writers therefore share their fsyncs.
package commit

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v4"
	"golang.org/x/sync/semaphore"

	"github.com/syncd/syncd/engine/internal/derived"
	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/vault"
)

const (
	// backlogBytes bounds the memory of background sightings that await their commit.
	backlogBytes = 16 << 20
	// A scan's sightings wait up to linger for groupBytes of company, because
	// the stores are much cheaper to fill in large groups.
	groupBytes = backlogBytes / 2
	linger     = 100 * time.Millisecond
)

// Config is what a [Committer] is given. Its functions must not wait.
type Config struct {
	Env     *env.Env
	Stores  *derived.Stores // not yet open
	History *history.Store
	Vault   *vault.Vault // only to see whether a file that may have moved is gone

	// LookAgain asks for a path to be read and derived anew.
	LookAgain func(path string, urgent bool)
	// Scanning reports whether a scan's sightings are still coming.
	Scanning func() bool
	// Looked returns a channel that closes once each look that is queued or under way has ended.
	Looked func() <-chan struct{}
	// Changed, if set, is told of each path that a logged change touched.
	Changed func(by, path string)
}

// The Committer is the one goroutine that gives changes their revisions, writes
// the stores and publishes views.
type Committer struct {
	Working // what is known of the vault, which can be ahead of the current view

	env       *env.Env
	stores    *derived.Stores
	history   *history.Store
	vault     *vault.Vault
	lookAgain func(path string, urgent bool)
	scanning  func() bool
	looked    func() <-chan struct{}
	changed   func(by, path string)

	backlog *semaphore.Weighted
	wake    chan struct{}
	stopped chan struct{}

	inboxMu sync.Mutex // guards this block
	inbox   []*Submission
	weight  int64 // of the inbox
	hurry   bool  // someone waits for the inbox, so do not linger
	closing bool
	damage  error // found by a query

	// Others may read these.
	failure    atomic.Pointer[error] // of the last commit
	logFailing atomic.Bool
	lag        atomic.Int64 // len(behind)
	retries    atomic.Uint64
	outside    atomic.Int64 // outside submissions that are not yet published

	// The rest belongs to the goroutine.
	lastDoc  uint32
	scanned  bool                  // this run's first scan has ended
	behind   map[string]bool       // paths that the stores may be wrong about; no view is published until it is empty
	garbage  []uint32              // docs that the stores may still have
	unlogged map[string]authorship // writes that the log failed to take
	putOff   putOff
	delay    *backoff.ExponentialBackOff
	retryAt  <-chan time.Time
}

// Start opens the stores, publishes what they hold as the first view, and starts
// the goroutine.
func Start(cfg Config) (*Committer, error) {
	c := &Committer{
		Working: Working{accesses: map[string]*access{}, claims: map[string]*claim{}, midCall: map[history.Hash]renamedMidCall{}},
		env:     cfg.Env, stores: cfg.Stores, history: cfg.History, vault: cfg.Vault,
		lookAgain: cfg.LookAgain, scanning: cfg.Scanning, looked: cfg.Looked, changed: cfg.Changed,
		backlog: semaphore.NewWeighted(backlogBytes), wake: make(chan struct{}, 1), stopped: make(chan struct{}),
		unlogged: map[string]authorship{}, delay: env.NewBackoff(),
	}
	if err := c.stores.Open(c.carryTexts, c.load); err != nil {
		return nil, err
	}
	go c.run()
	return c, nil
}

func (c *Committer) load() error {
	cat, found, err := c.stores.Catalog(c.history.Revision())
	if err != nil {
		return err
	}
	c.current, c.behind, c.garbage, c.lastDoc = cat, map[string]bool{}, found.Garbage, found.LastDoc
	if err := c.mendIndex(); err != nil {
		return err
	}
	return c.stores.Publish(cat, c.history.Revision(), true)
}

// Stop commits what has been submitted, and ends the goroutine.
func (c *Committer) Stop() {
	c.inboxMu.Lock()
	c.closing, c.hurry = true, true
	c.nudge()
	c.inboxMu.Unlock()
	<-c.stopped
}

func (c *Committer) run() {
	defer close(c.stopped)
	for {
		var recheck <-chan time.Time
		if len(c.putOff.subs) > 0 {
			recheck = time.After(renameWait / 4)
		}
		select {
		case <-c.wake:
			c.gather()
		case <-recheck:
		case <-c.retryAt:
			c.retryAt = nil
			if !c.scanning() {
				c.retry()
			}
		}
		wait := c.patienceLeft() // asked first: a scan or a look that has ended has submitted all
		c.inboxMu.Lock()
		group, closing, damage := c.inbox, c.closing, c.damage
		c.inbox, c.weight, c.hurry = nil, 0, false
		c.inboxMu.Unlock()

		if closing {
			wait = forNothing
		}
		if len(group) > 0 || len(c.putOff.subs) > 0 && wait != forChainsAndWrites {
			c.commit(group, wait)
		}
		if closing {
			return
		}
		if damage != nil && c.retryAt == nil {
			c.retry()
		}
		if !c.Stale() {
			c.delay.Reset()
		} else if c.retryAt == nil {
			c.retryAt = time.After(c.delay.NextBackOff())
		}
	}
}

// gather lets a scan's sightings pile up while more are coming.
func (c *Committer) gather() {
	for deadline := time.Now().Add(linger); c.scanning() && time.Now().Before(deadline); {
		c.inboxMu.Lock()
		hurry := c.hurry
		c.inboxMu.Unlock()
		if hurry {
			return
		}
		select {
		case <-c.wake:
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// commit takes one group through the log and the stores, and tells each
// submission what became of it. A rename may be put off until a later group, as far
// as wait allows.
//
// Two failures are told apart. If the log fails (logErr), the group has not
// happened: the catalog stays, and its paths are looked at again. If only a store
// fails (failure), the group has happened, and queries are stale until the store
// has caught up.
func (c *Committer) commit(group []*Submission, wait patience) {
	l := newLedger(c)
	group, logErr := l.enterAll(group, wait)
	for _, sub := range c.putOff.subs { // the looks that they wait for need the room
		c.backlog.Release(sub.weight)
		sub.weight = 0
	}
	failure := logErr
	if logErr == nil && !l.empty() {
		logErr, failure = c.write(l, group)
		c.setFailure(failure)
	} else if logErr != nil {
		c.setFailure(logErr)
	}

	if logErr != nil {
		failWritings(group)
	}
	c.trackBehind(l, group, logErr, failure)
	next := l.cat
	if logErr != nil {
		next = nil
	}
	c.advance(next, group)
	if !l.empty() || c.lag.Load() > 0 {
		c.publish()
	}
	if logErr == nil {
		c.announce(l.changes)
	}
	for _, sub := range group {
		if sub.Outside {
			c.outside.Add(-1)
		}
		sub.Outcome = Outcome{Catalog: c.Catalog(), Revision: c.history.Revision(), Indexed: !c.Stale(), Err: logErr}
		if sub.task != nil {
			sub.Outcome.Err = sub.task()
		}
		c.backlog.Release(sub.weight)
		if sub.Done != nil {
			sub.Done()
		}
	}
}

// write updates the log, Badger and Bluge. Badger goes after the log, because
// it drops text that only the log's transaction puts in history.
func (c *Committer) write(l *ledger, group []*Submission) (logErr, failure error) {
	removes := append(l.removes, c.garbage...)
	indexed := make(chan error, 1)
	go func() {
		err := c.env.Intercept("index")
		if err == nil {
			err = c.stores.ApplyIndex(l.documents, removes)
		}
		indexed <- err
	}()
	var storeErr error
	if logErr = l.record(group); logErr == nil {
		if storeErr = c.env.Intercept("store"); storeErr == nil {
			storeErr = c.stores.ApplyRecords(l.puts, removes)
		}
	}
	c.logFailing.Store(logErr != nil)
	if failure = errors.Join(logErr, storeErr, <-indexed); failure != nil {
		failure = errors.Join(failure, c.stores.Missing())
	}
	return logErr, failure
}

// publish makes the working catalog the current view, if the stores agree with it.
func (c *Committer) publish() {
	if len(c.behind) > 0 || c.failure.Load() != nil {
		c.lag.Store(int64(len(c.behind)))
		return
	}
	if c.scanned && !c.history.Scanned() {
		_ = c.history.Update(func(t *history.Tx) error { t.SetScanned(); return nil }) // the next commit tries again
	}
	if err := c.stores.Publish(c.Catalog(), c.history.Revision(), !c.scanned); err != nil {
		c.setFailure(err)
	}
	c.lag.Store(0)
}

// announce passes on the changes that were logged, but for the first sight of a file.
func (c *Committer) announce(changes []history.Change) {
	if c.changed == nil {
		return
	}
	for _, change := range changes {
		if change.Marks&history.Initial != 0 {
			continue
		}
		c.changed(change.By, change.Path)
		if change.From != "" {
			c.changed(change.By, change.From)
		}
	}
}

// AnchorHistory puts history's file back if it was deleted while in use. It comes
// before anything that counts on history's being durable.
func (c *Committer) AnchorHistory() error {
	restored, err := c.history.Anchor()
	if restored && err == nil {
		c.env.Log.Warn("history's file was deleted while it was in use, and has been put back; stop syncd before removing its state")
	}
	return err
}

// Rescue makes bytes that were displaced from a path durable in history, at once
// and without a revision.
func (c *Committer) Rescue(path string, content io.Reader) error {
	packed, err := c.history.PackFrom(content)
	if err != nil {
		return err
	}
	return c.history.Update(func(t *history.Tx) error {
		t.Rescue(path, packed, scope.ByDisk, c.env.Now())
		return nil
	})
}
