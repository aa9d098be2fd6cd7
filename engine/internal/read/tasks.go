package read

import (
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
)

// TasksRequest asks for tasks.
//
//syncd:public
type TasksRequest struct {
	Page
	Status string // "todo", "done", or "" for both
	// Query is a search. Its words and task operators pick tasks, by their text
	// or their note's name; the rest of it picks notes.
	Query string
}

// TaskList is a page of tasks.
//
//syncd:public
type TaskList struct {
	Paged
	Tasks []Task `json:"tasks"`
}

// Tasks lists tasks by path and line.
func (vw *View) Tasks(ctx context.Context, req TasksRequest) (TaskList, error) {
	if req.Status != "" && req.Status != "todo" && req.Status != "done" {
		return TaskList{}, fault.Errorf(fault.CodeInvalidRequest, "status is %q; give todo or done, or none for both", req.Status)
	}
	r, err := vw.beginRead(ctx, req.Page, "tasks", req.Status, req.Query)
	if err != nil {
		return TaskList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	var entries []*catalog.Entry
	var picked map[*catalog.Entry][]bool
	if strings.TrimSpace(req.Query) == "" {
		entries = r.entriesWith(catalog.HasTasks)
	} else if entries, picked, err = r.matchingTasks(ctx, req.Query); err != nil {
		return TaskList{}, vw.q.searchFailed(err)
	}

	tasks, total := []Task{}, 0
	err = r.eachNote(ctx, entries, func(entry *catalog.Entry, n *note.Note) error {
		for i, task := range n.Tasks {
			if req.Status != "" && (task.Status == " ") != (req.Status == "todo") || picked != nil && !picked[entry][i] {
				continue
			}
			if total++; total > r.offset && len(tasks) < r.limit {
				tasks = append(tasks, Task{Path: entry.Path, Line: task.Line, Status: strings.Clone(task.Status), Text: strings.Clone(task.Text)})
			}
		}
		return nil
	})
	if err != nil {
		return TaskList{}, vw.q.committer.Failed(err)
	}
	return TaskList{Paged: r.paged(total), Tasks: tasks}, nil
}

// matchingTasks returns the notes with tasks that a query finds, and which of
// their tasks it picks; nil picks them all.
func (r *reading) matchingTasks(ctx context.Context, query string) ([]*catalog.Entry, map[*catalog.Entry][]bool, error) {
	s, err := search.New(r.View, r.searchRequest(search.Request{Query: query}))
	if err != nil {
		return nil, nil, err
	}
	entries, err := s.Matching(ctx)
	if err != nil {
		return nil, nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry *catalog.Entry) bool { return !entry.Is(catalog.HasTasks) })
	picked, err := s.Tasks(ctx, entries)
	return entries, picked, err
}
