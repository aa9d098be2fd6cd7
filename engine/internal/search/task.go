package search

import (
	"context"
	"slices"
	"sort"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
	"github.com/syncd/syncd/engine/internal/task"
)

// Tasks returns the notes with tasks that the query finds, by path. For each task
// of each it says whether the query's free text, task operators, dates and
// priorities hold of that task alone; picked is nil if there are none of those.
// The Search can answer nothing else afterwards.
func (s *Search) Tasks(ctx context.Context) (entries []*catalog.Entry, picked map[*catalog.Entry][]bool, err error) {
	ofTasks, filters := s.parsed.Split()
	ofNotes := slices.Clone(ofTasks)
	for _, f := range filters {
		hasField := f.Contains(query.TaskField)
		if hasField || f.Op == query.Task || f.Op == query.TaskTodo || f.Op == query.TaskDone {
			ofTasks = append(ofTasks, f)
		}
		// -priority:low leaves out such tasks, and not the others in their notes.
		if !hasField || !f.Contains(query.Not) {
			ofNotes = append(ofNotes, f)
		}
	}
	s.parsed = &query.Node{Op: query.And, Children: ofNotes}
	if entries, err = s.Matching(ctx); err != nil {
		return nil, nil, err
	}
	entries = slices.DeleteFunc(entries, func(e *catalog.Entry) bool { return !e.Is(catalog.HasTasks) })
	if len(ofTasks) > 0 {
		picked, err = s.pickTasks(ctx, entries, &query.Node{Op: query.And, Children: ofTasks})
	}
	return entries, picked, err
}

func (s *Search) pickTasks(ctx context.Context, entries []*catalog.Entry, asked *query.Node) (map[*catalog.Entry][]bool, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.maxTime, ErrTooCostly)
	defer cancel()
	top, err := s.compile(ctx, asked, false)
	if err != nil {
		return nil, err
	}
	holds := make([][]bool, len(entries))
	err = s.read(ctx, len(entries), func(i int) uint32 { return entries[i].Doc }, func(i int, r *reader) {
		r.slot = noSlot
		for _, t := range r.note().Tasks {
			holds[i] = append(holds[i], r.ctx.Err() == nil && r.holds(top, t.Span, nil))
		}
	})
	byNote := make(map[*catalog.Entry][]bool, len(entries))
	for i, e := range entries {
		byNote[e] = holds[i]
	}
	return byNote, err
}

// tasksIn returns the tasks that touch a stretch of the note.
func (r *reader) tasksIn(in note.Span) []note.Task {
	tasks := r.note().Tasks
	tasks = tasks[sort.Search(len(tasks), func(i int) bool { return tasks[i].Span.End >= in.Start }):]
	return tasks[:sort.Search(len(tasks), func(i int) bool { return tasks[i].Span.Start > in.End })]
}

func (r *reader) taskFieldHolds(n *node, in note.Span) bool {
	return slices.ContainsFunc(r.tasksIn(in), func(t note.Task) bool { return n.Test.Holds(task.Parse(t.Text)) })
}

// taskFieldTerm is in each note that has a task with the field.
func taskFieldTerm(key task.Key) string { return taskFieldKind + key.String() }

func (b *builder) addTaskFields(text string) {
	t := task.Parse(text)
	for _, key := range [...]task.Key{task.Due, task.Scheduled, task.Start, task.Done, task.Priority} {
		if t.Has(key) {
			b.addKey(taskFieldKind, key.String())
		}
	}
}
