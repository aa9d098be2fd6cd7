package query

import (
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/task"
	"github.com/syncd/syncd/engine/internal/when"
)

var taskKeys = map[string]task.Key{"due": task.Due, "scheduled": task.Scheduled, "start": task.Start, "done": task.Done, "priority": task.Priority}

// TaskTest is what a TaskField node asks of one task.
type TaskTest struct {
	Key   task.Key
	Holds func(task.Task) bool
	// Present says that it holds only of a task that has the field.
	Present bool
}

// taskOperator reads what follows "due:" or the like. All of a group is asked of one task.
func (p *parser) taskOperator(name string, s setting) (*Node, error) {
	start := p.pos
	s.field, s.taskKey = OfTask, taskKeys[name]
	n, err := p.term(s)
	if n == nil && err == nil {
		err = p.errorAt(start, "%s: needs a value, as in due:today or priority:high", name)
	}
	return &Node{Op: Task, Children: []*Node{n}}, err
}

// taskValue reads a date or a priority, and the relation before it.
func (p *parser) taskValue(key task.Key) (*Node, error) {
	n := &Node{Op: TaskField, Field: OfTask, Start: p.pos, Test: TaskTest{Key: key}}
	relation := p.relation()
	text, ok := p.quoted()
	if !ok {
		text = p.bare()
	}
	n.End = p.pos
	switch word := strings.ToLower(text); {
	case key == task.Priority:
		rank := task.Rank(text)
		if rank < 0 {
			return nil, p.errorAt(n.Start, "priority: cannot read %q; give highest, high, medium, normal, low or lowest", text)
		}
		n.Test.Holds = func(t task.Task) bool { return stands(task.Rank(t.Priority()), relation, rank, rank) }
		n.Test.Present = !n.Test.Holds(task.Task{})
	case relation == "" && (word == "any" || word == "none" || word == "null"):
		wanted := word == "any"
		n.Test.Holds, n.Test.Present = func(t task.Task) bool { return (t.Date(key) != "") == wanted }, wanted
	default:
		from, to, ok := when.Days(text, p.now)
		if !ok {
			return nil, p.errorAt(n.Start, "%s: cannot read %q; give a date, as in %[1]s:<today, %[1]s:2026-12 or %[1]s:<=+7d, or any or none", key, text)
		}
		first, last := from.Format(time.DateOnly), to.Format(time.DateOnly)
		n.Test.Present = true
		n.Test.Holds = func(t task.Task) bool {
			date := t.Date(key)
			return date != "" && stands(date, relation, first, last)
		}
	}
	return n, nil
}

// stands reports whether a value has a relation to the range from first to last.
func stands[T int | string](value T, relation string, first, last T) bool {
	switch relation {
	case "<":
		return value < first
	case "<=":
		return value <= last
	case ">":
		return value > last
	case ">=":
		return value >= first
	}
	return first <= value && value <= last
}

// Contains reports whether n or a node below it has an op.
func (n *Node) Contains(op Op) bool {
	for _, c := range n.Children {
		if c.Contains(op) {
			return true
		}
	}
	return n.Op == op
}
