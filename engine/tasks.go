package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// TasksRequest asks for tasks.
type TasksRequest struct {
	Page
	Status string // "todo", "done", or "" for both
	Query  string // a search; only the tasks of the notes that it finds are listed
}

// TaskList is a page of tasks.
type TaskList struct {
	Paged
	Tasks []Task `json:"tasks"`
}

// Tasks lists tasks by path and line.
func (e *Engine) Tasks(ctx context.Context, c Caller, req TasksRequest) (TaskList, error) {
	if req.Status != "" && req.Status != "todo" && req.Status != "done" {
		return TaskList{}, errorf(CodeInvalidRequest, "status is %q; give todo or done, or none for both", req.Status)
	}
	r, err := e.beginRead(ctx, c, req.Page, "tasks", req.Status, req.Query)
	if err != nil {
		return TaskList{}, e.failed(err)
	}
	defer r.Close()
	var entries []*catalog.Entry
	if strings.TrimSpace(req.Query) == "" {
		entries = r.entriesWith(catalog.HasTasks)
	} else if entries, err = e.matching(ctx, r, req.Query); err != nil {
		return TaskList{}, e.failed(err)
	}
	entries = slices.DeleteFunc(entries, func(entry *catalog.Entry) bool { return !entry.Is(catalog.HasTasks) })

	tasks, total := []Task{}, 0
	err = r.eachNote(ctx, entries, func(entry *catalog.Entry, n *note.Note) error {
		for _, task := range n.Tasks {
			if req.Status != "" && (task.Status == " ") != (req.Status == "todo") {
				continue
			}
			if total++; total > r.offset && len(tasks) < r.limit {
				tasks = append(tasks, Task{Path: entry.Path, Line: task.Line, Status: strings.Clone(task.Status), Text: strings.Clone(task.Text)})
			}
		}
		return nil
	})
	if err != nil {
		return TaskList{}, e.failed(err)
	}
	return TaskList{Paged: r.paged(total), Tasks: tasks}, nil
}
