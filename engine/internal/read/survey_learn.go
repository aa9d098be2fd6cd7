package read

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/kv"
)

// filesPerWorker is the fewest files that are worth a goroutine of their own.
const filesPerWorker = 256

type (
	// A learner works out the facts of one file, whose record it may load.
	learner[Facts any] func(*catalog.Entry, recordLoader) (Facts, error)
	// A recordLoader runs use on a record, which is valid until use returns.
	recordLoader func(use func(record []byte) error) error
)

// eachUnknown learns the facts that are missing of the files in scope. Many files
// are shared among goroutines, each with a learner and a reading of its own.
func (s *survey[Facts]) eachUnknown(ctx context.Context, r *reading, newLearner func(*reading) learner[Facts]) error {
	type unknown struct{ doc, row uint32 }
	var todo []unknown
	for row := range s.rows {
		if f := &s.rows[row]; f.seen && !f.known {
			todo = append(todo, unknown{f.entry.Doc, uint32(row)})
		}
	}
	slices.SortFunc(todo, func(a, b unknown) int { return cmp.Compare(a.doc, b.doc) }) // as Badger has them
	work := func(r *reading, share []unknown) error {
		records, learn := r.Store.Cursor(), newLearner(r)
		defer records.Close()
		for _, u := range share {
			f := &s.rows[u.row]
			facts, err := learn(f.entry, func(use func([]byte) error) error {
				return r.withMemory(ctx, f.entry, func() error { return records.Record(u.doc, use) })
			})
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			f.facts, f.known = facts, true
		}
		return nil
	}
	if len(todo) <= filesPerWorker {
		return work(r, todo)
	}
	var workers errgroup.Group
	for share := range slices.Chunk(todo, max(filesPerWorker, 1+len(todo)/min(runtime.GOMAXPROCS(0), 4))) {
		own := *r
		own.declared, own.disk = nil, nil
		workers.Go(func() error { return work(&own, share) })
	}
	return workers.Wait()
}

// damaged marks the error of a record that cannot be decoded, so that the stores are rebuilt.
func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", kv.ErrDamaged, err)
}
