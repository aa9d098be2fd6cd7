package search

import (
	"context"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/query"
)

// Tasks says, for each task of each note given, whether the query's free text
// and task operators hold of that task alone. It returns nil if there are none.
func (s *Search) Tasks(ctx context.Context, entries []*catalog.Entry) (map[*catalog.Entry][]bool, error) {
	asked, filters := s.parsed.Split()
	for _, f := range filters {
		if f.Op == query.Task || f.Op == query.TaskTodo || f.Op == query.TaskDone {
			asked = append(asked, f)
		}
	}
	if len(asked) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.maxTime, ErrTooCostly)
	defer cancel()
	top, err := s.compile(ctx, &query.Node{Op: query.And, Children: asked}, false)
	if err != nil {
		return nil, err
	}
	holds := make([][]bool, len(entries))
	err = s.read(ctx, len(entries), func(i int) uint32 { return entries[i].Doc }, func(i int, r *reader) {
		r.slot = noSlot
		for _, task := range r.note().Tasks {
			holds[i] = append(holds[i], r.ctx.Err() == nil && r.holds(top, task.Span, nil))
		}
	})
	byNote := make(map[*catalog.Entry][]bool, len(entries))
	for i, e := range entries {
		byNote[e] = holds[i]
	}
	return byNote, err
}
