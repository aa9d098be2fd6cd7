package commit

import (
	"context"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
)

// Each method here waits until all that was submitted before it is committed,
// and then does its work on the committer's goroutine, between two groups. Only a
// file that waits for a write under way is passed over; see [Writing].

// Flush only waits.
func (c *Committer) Flush(ctx context.Context) error {
	return c.between(ctx, func() error { return nil })
}

// EndFirstScan publishes the first view that is not partial.
func (c *Committer) EndFirstScan(ctx context.Context) error {
	return c.between(ctx, func() error {
		c.scanned = true
		c.publish()
		return nil
	})
}

// Retry tries at once what would otherwise wait for its backoff.
func (c *Committer) Retry(ctx context.Context) error {
	return c.between(ctx, func() error { c.retry(); return nil })
}

// MendIndex makes Bluge agree with the catalog.
func (c *Committer) MendIndex(ctx context.Context) error { return c.between(ctx, c.mendIndex) }

// Prune drops old versions. It runs here because a commit that has found its old
// bytes in history counts on their staying there.
func (c *Committer) Prune(ctx context.Context, r history.Retention, passed time.Duration) error {
	return c.between(ctx, func() error { return c.history.Prune(r, c.env.Now(), passed) })
}

// Forget purges the past of the path that find picks. It then rebuilds the stores,
// whose files can still hold the old text.
func (c *Committer) Forget(ctx context.Context, find func(*catalog.Catalog) (string, error)) (string, int, error) {
	var path string
	var versions int
	err := c.between(ctx, func() (err error) {
		if path, err = find(c.Catalog()); err != nil {
			return err
		}
		if versions, err = c.history.Forget(path); err != nil {
			return err
		}
		return c.rebuild()
	})
	if err != nil {
		return "", 0, err // the task may still be running
	}
	return path, versions, nil
}

func (c *Committer) between(ctx context.Context, task func() error) error {
	done := make(chan struct{})
	sub := &Submission{task: task, Done: func() { close(done) }}
	if !c.Submit(sub) {
		return fault.Closed()
	}
	if err := c.env.Await(ctx, done); err != nil {
		return err
	}
	return sub.Outcome.Err
}
