package engine

import (
	"context"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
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
