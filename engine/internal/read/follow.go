package read

import (
	"context"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/scope"
)

// Follow calls fn for every change after a revision, as queries come to see it,
// until fn fails, ctx ends or the engine closes. It reads the log, so a slow fn
// holds nothing up; if it falls behind what is kept, Follow fails.
func (q *Queries) Follow(ctx context.Context, c scope.Caller, since uint64, fn func(Change) error) error {
	const batch = 256
	within := scope.Of(c)
	for {
		next := q.stores.Next()
		v := q.stores.Take()
		if v == nil {
			return fault.Closed()
		}
		through := v.Revision
		v.Release()

		var changes []history.Change
		err := q.history.View(func(t *history.Tx) error {
			for logged := range t.Since(since) {
				if logged.Revision > through || len(changes) == batch {
					break
				}
				changes = append(changes, logged)
			}
			return q.lookup.CheckSince(t, since)
		})
		if err != nil {
			return q.committer.Failed(err)
		}
		for _, logged := range changes {
			since = logged.Revision
			if within.HasChange(logged) {
				if err := fn(changeIn(within, logged)); err != nil {
					return err
				}
			}
		}
		if err = ctx.Err(); err == nil && len(changes) < batch {
			err = q.env.Await(ctx, next)
		}
		if err != nil {
			return err
		}
	}
}
