package write

import (
	"fmt"
	"slices"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/task"
)

func hasOp(ops []edit.Op, name string) bool {
	return slices.ContainsFunc(ops, func(op edit.Op) bool { return op.Op == name })
}

// circumstances returns what ops need beside their note.
func (p *plan) circumstances(ops []edit.Op) (c edit.Circumstances, err error) {
	if !hasOp(ops, edit.CompleteTask) {
		return c, nil
	}
	c.Now = p.env.Now()
	c.Tasks, err = p.env.Settings.Tasks()
	return c, fault.BadSettings(err)
}

// endedSeries warns of each recurring task that ops only ticked.
func endedSeries(ops []edit.Op, old, next *file) (warnings []string) {
	if !hasOp(ops, "set_task") || old.note() == nil || next.note() == nil {
		return nil
	}
	var usual task.Settings
	open := func(n *note.Note) map[string]int {
		count := map[string]int{}
		for _, t := range n.Tasks {
			if usual.StateOf(t.Status).IsOpen() {
				count[t.Text]++
			}
		}
		return count
	}
	before, after := open(old.note()), open(next.note())
	for _, t := range next.note().Tasks {
		if usual.StateOf(t.Status) == task.StateDone && after[t.Text] < before[t.Text] && task.Parse(t.Text).Has(task.Recurrence) {
			warnings = append(warnings, fmt.Sprintf("the task at line %d recurs, and set_task makes no next occurrence; to go on with the series, undo this and use complete_task", t.Line))
			after[t.Text]++
		}
	}
	return warnings
}
