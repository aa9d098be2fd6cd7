package read

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/slice"
	"github.com/syncd/syncd/engine/internal/task"
)

// Task is a list item with a checkbox.
//
//syncd:public
type Task struct {
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line"`
	Status string `json:"status" doc:"The character between the brackets"`
	Text   string `json:"text"`

	State      string    `json:"state" enum:"todo,in_progress,done,cancelled" doc:"What the status means"`
	Priority   string    `json:"priority" enum:"highest,high,medium,normal,low,lowest"`
	Due        TaskField `json:"due" nullable:"true" doc:"YYYY-MM-DD"`
	Scheduled  TaskField `json:"scheduled" nullable:"true" doc:"YYYY-MM-DD"`
	Start      TaskField `json:"start" nullable:"true" doc:"YYYY-MM-DD"`
	Done       TaskField `json:"done" nullable:"true" doc:"YYYY-MM-DD"`
	Recurrence TaskField `json:"recurrence" nullable:"true" doc:"As typed, such as: every week"`
	Problem    string    `json:"problem,omitempty" doc:"Why one of its fields cannot be read"`
}

// TaskField is a date or a rule of a task. "" is none.
//
//syncd:public
type TaskField string

// MarshalJSON writes none as null.
func (f TaskField) MarshalJSON() ([]byte, error) {
	if f == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(f))
}

// TasksRequest asks for tasks.
//
//syncd:public
type TasksRequest struct {
	Page
	// Status is "open" for to do or in progress, "todo" for an empty box, "done"
	// for any other box, or "" for all.
	Status string
	// Query is a search. Its words, task operators, dates and priorities pick
	// tasks, the words by their text or their note's name; the rest of it picks notes.
	Query string
	// Sort is "path" (the default), "priority" (highest first), or a date (earliest
	// first): "due", "scheduled", "start" or "done". "key:desc" and "-key" reverse it.
	Sort string
}

// TaskList is a page of tasks.
//
//syncd:public
type TaskList struct {
	Paged
	Tasks []Task `json:"tasks"`
}

// Tasks lists tasks, by path and line unless another order is asked for.
func (vw *View) Tasks(ctx context.Context, req TasksRequest) (TaskList, error) {
	if !slices.Contains([]string{"", "open", "todo", "done"}, req.Status) {
		return TaskList{}, fault.Errorf(fault.CodeInvalidRequest, "status is %q; give open, todo or done, or none for all", req.Status)
	}
	order, err := taskOrder(req.Sort)
	if err != nil {
		return TaskList{}, err
	}
	r, err := vw.beginRead(ctx, req.Page, "tasks", req)
	if err != nil {
		return TaskList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	reader := r.taskReader()
	found, err := keptList(r, func() ([]item, error) { return r.findTasks(ctx, req, reader, order) })
	if err != nil {
		return TaskList{}, vw.q.searchFailed(err)
	}
	tasks, err := readItems(ctx, r, pageOf(r, found), func(e *catalog.Entry, n *note.Note, i int) (Task, error) {
		t := reader.readCopy(n.Tasks[i])
		t.Path = e.Path
		return t, nil
	})
	if err != nil {
		return TaskList{}, vw.q.committer.Failed(err)
	}
	return TaskList{Paged: r.paged(len(found)), Tasks: tasks}, nil
}

// findTasks returns all the tasks that a request asks for, in order.
func (r *reading) findTasks(ctx context.Context, req TasksRequest, reader taskReader, order func(a, b Task) int) ([]item, error) {
	entries, picked, err := r.notesWithTasks(ctx, req.Query)
	if err != nil {
		return nil, err
	}
	type sortable struct {
		item
		fields *Task
	}
	var found []sortable
	err = r.eachNote(ctx, entries, func(entry *catalog.Entry, n *note.Note) error {
		for i, t := range n.Tasks {
			if !reader.hasStatus(t, req.Status) || picked != nil && !picked[entry][i] {
				continue
			}
			s := sortable{item: item{entry, i}}
			if order != nil {
				s.fields = new(reader.readCopy(t))
			}
			found = append(found, s)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if order != nil {
		slices.SortStableFunc(found, func(a, b sortable) int { return order(*a.fields, *b.fields) })
	}
	var basis checksum // the Tasks plugin's settings say what a status means
	for _, s := range found {
		basis.add(s.entry, s.index)
	}
	return slice.Map(found, func(s sortable) item { return s.item }), r.restsOn(basis)
}

// notesWithTasks returns the notes with tasks that a query finds, and which of
// their tasks it picks; nil picks them all.
func (r *reading) notesWithTasks(ctx context.Context, query string) ([]*catalog.Entry, map[*catalog.Entry][]bool, error) {
	if strings.TrimSpace(query) == "" {
		return r.entriesWith(catalog.HasTasks), nil, nil
	}
	s, err := search.New(r.View, r.searchRequest(search.Request{Query: query}))
	if err != nil {
		return nil, nil, err
	}
	return s.Tasks(ctx)
}

// taskOrder returns how a sort compares two tasks, or nil for the order of paths.
// Tasks without the date come last in either direction.
func taskOrder(sort string) (func(a, b Task) int, error) {
	key, reversed := search.SortKey(sort)
	if key == "priority" { // it runs from the highest, as sizes do
		reversed = strings.HasSuffix(sort, ":asc")
	}
	sign := 1
	if reversed {
		sign = -1
	}
	byPriority := func(a, b Task) int { return task.Rank(b.Priority) - task.Rank(a.Priority) }
	byDate := func(a, b TaskField, sign int) int {
		if a == "" || b == "" {
			return len(b) - len(a)
		}
		return sign * cmp.Compare(a, b)
	}
	date := map[string]func(Task) TaskField{
		"due": func(t Task) TaskField { return t.Due }, "scheduled": func(t Task) TaskField { return t.Scheduled },
		"start": func(t Task) TaskField { return t.Start }, "done": func(t Task) TaskField { return t.Done },
	}[key]
	switch {
	case (key == "" || key == "path") && !reversed:
		return nil, nil
	case key == "priority":
		return func(a, b Task) int { return cmp.Or(sign*byPriority(a, b), byDate(a.Due, b.Due, 1)) }, nil
	case date != nil:
		return func(a, b Task) int { return cmp.Or(byDate(date(a), date(b), sign), byPriority(a, b)) }, nil
	}
	return nil, fault.Errorf(fault.CodeInvalidRequest, "cannot sort tasks by %q; use path, priority, due, scheduled, start or done, and for a direction add :asc or :desc to any but path", sort)
}

// A taskReader gives tasks their fields. It reads the vault's settings at most
// once, and only for a mark whose meaning they can change.
type taskReader struct{ settings func() (task.Settings, error) }

func (q *Queries) taskReader() taskReader { return taskReader{sync.OnceValues(q.env.Settings.Tasks)} }

// state returns the usual meaning of a mark along with an error.
func (r taskReader) state(mark string) (_ task.State, err error) {
	var settings task.Settings
	if !task.IsCore(mark) {
		settings, err = r.settings()
	}
	return settings.StateOf(mark), err
}

func (r taskReader) hasStatus(t note.Task, status string) bool {
	if status == "open" {
		state, _ := r.state(t.Status) // read reports the error
		return state.IsOpen()
	}
	return status == "" || (t.Status == " ") == (status == "todo")
}

// readCopy is read for a task that outlives its note.
func (r taskReader) readCopy(t note.Task) Task {
	t.Status, t.Text = strings.Clone(t.Status), strings.Clone(t.Text)
	return r.read(t)
}

func (r taskReader) read(t note.Task) Task {
	fields := task.Parse(t.Text)
	state, err := r.state(t.Status)
	out := Task{
		Line: t.Line, Status: t.Status, Text: t.Text, State: string(state), Priority: fields.Priority(),
		Due: TaskField(fields.Date(task.Due)), Scheduled: TaskField(fields.Date(task.Scheduled)),
		Start: TaskField(fields.Date(task.Start)), Done: TaskField(fields.Date(task.Done)),
		Recurrence: TaskField(fields.Recurrence()),
	}
	if err = cmp.Or(fields.Problem(), err); err != nil {
		out.Problem = err.Error()
	}
	return out
}
