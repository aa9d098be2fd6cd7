package engine

import (
	"cmp"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
)

// stale reports whether the published view may be behind the files.
func (c *committer) stale() bool { return c.lag.Load() > 0 || c.failure.Load() != nil }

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

type authorship struct {
	hash history.Hash
	by   string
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
