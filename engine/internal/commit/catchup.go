package commit

import (
	"cmp"
	"errors"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
)

// Stale reports whether the current view may be behind the change log or the files.
func (c *Committer) Stale() bool { return c.lag.Load() > 0 || c.failure.Load() != nil }

// Health is how the committer is doing.
type Health struct {
	Failure    error // of the last commit
	LogFailing bool  // that failure was the change log's
	Behind     int   // paths that the stores have missed
	Queued     int   // submissions that wait for the next group
	Retries    uint64
}

// Health never waits for a commit.
func (c *Committer) Health() Health {
	h := Health{LogFailing: c.logFailing.Load(), Behind: int(c.lag.Load()), Retries: c.retries.Load()}
	if failure := c.failure.Load(); failure != nil {
		h.Failure = *failure
	}
	c.inboxMu.Lock()
	defer c.inboxMu.Unlock()
	h.Queued = len(c.inbox)
	return h
}

// authorship remembers who wrote some bytes that the log failed to take, so that
// the later look that finds them does not credit them to the disk.
type authorship struct {
	hash history.Hash
	by   string
}

// trackBehind notes what the stores have missed of a group, or have caught up on.
func (c *Committer) trackBehind(l *ledger, group []*Submission, logErr, failure error) {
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
		for _, s := range sub.Sightings {
			if logErr == nil {
				delete(c.unlogged, s.Path)
				continue
			}
			c.behind[s.Path] = true
			if !sub.Outside && sub.Intent == 0 {
				c.unlogged[s.Path] = authorship{hash: s.Hash(), by: sub.By}
			}
			if s.From != "" {
				c.behind[s.From] = true
			}
		}
	}
	for _, path := range l.again {
		c.lookAgain(path, true)
	}
	// The lag falls only in publish, so that no query takes an old view for a current one.
	c.lag.Store(max(c.lag.Load(), int64(len(c.behind))))
}

// setFailure records how the last write of the stores went.
func (c *Committer) setFailure(err error) {
	if err == nil {
		c.failure.Store(nil)
		return
	}
	if before := c.failure.Swap(&err); before == nil {
		c.env.Log.Warn("the index is behind, and will catch up when it can; the files are safe", "error", err)
	}
	if fault.IsDerivedDamage(err) {
		c.ReportDamage(err)
	}
}

// Failed is what every error passes through on its way out of the engine. It
// starts a rebuild if err shows damage, and gives err its code and advice.
func (c *Committer) Failed(err error) error {
	if fault.IsDerivedDamage(err) {
		c.ReportDamage(err)
	}
	return fault.From(err)
}

// ReportDamage asks for the derived stores to be built anew.
func (c *Committer) ReportDamage(err error) {
	c.inboxMu.Lock()
	defer c.inboxMu.Unlock()
	// While a rebuild runs, queries go on finding the damage in the last view.
	if !c.stores.Rebuilding() || c.failure.Load() != nil {
		c.damage = cmp.Or(c.damage, err)
		c.nudge()
	}
}

// retry asks for another look at every path that is behind, if the stores work again.
func (c *Committer) retry() {
	c.inboxMu.Lock()
	damage := c.damage
	c.inboxMu.Unlock()
	if damage != nil {
		c.env.Log.Warn("rebuilding the index from the files", "cause", damage)
		if err := c.rebuild(); err != nil {
			c.setFailure(err)
		}
		return
	}
	if !c.Stale() {
		return
	}
	c.retries.Add(1)
	if c.failure.Load() != nil {
		probe := newLedger(c)
		probe.probe = true
		_, failure := c.write(probe, nil)
		c.setFailure(failure)
		if failure != nil {
			return
		}
		c.garbage = nil
		c.publish()
	}
	c.lookAtBehind()
}

func (c *Committer) lookAtBehind() {
	for path := range c.behind {
		c.lookAgain(path, false)
	}
}

// mendIndex makes Bluge agree with the catalog: it drops what belongs to no file,
// and has what is missing read again.
func (c *Committer) mendIndex() error {
	found, err := c.stores.CompareIndex(c.Catalog())
	if err != nil {
		return err
	}
	c.lastDoc, c.garbage = max(c.lastDoc, found.LastDoc), append(c.garbage, found.Garbage...)
	for _, path := range found.Unindexed {
		c.behind[path] = true
	}
	c.lag.Store(int64(len(c.behind)))
	if len(c.garbage) > 0 {
		if err := errors.Join(c.stores.ApplyIndex(nil, c.garbage), c.stores.ApplyRecords(nil, c.garbage)); err != nil {
			return err
		}
		c.garbage = nil
	}
	c.lookAtBehind()
	return nil
}

// rebuild starts again with empty stores. Queries keep the last view of the old
// ones until every file has been read into the new.
func (c *Committer) rebuild() error {
	if err := c.stores.Rebuild(); err != nil {
		return err
	}
	c.garbage = nil
	for e := range c.Catalog().All() {
		c.behind[e.Path] = true
	}
	c.lag.Store(int64(len(c.behind)))
	c.inboxMu.Lock()
	c.failure.Store(nil)
	c.damage = nil
	c.inboxMu.Unlock()
	c.lookAtBehind()
	c.publish()
	return nil
}
