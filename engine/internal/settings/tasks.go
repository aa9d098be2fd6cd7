package settings

import (
	"cmp"

	"github.com/syncd/syncd/engine/internal/task"
)

// states gives the state for each of the Tasks plugin's types of status that is
// not to do. NON_TASK is not open, and was never done.
var states = map[string]task.State{
	"IN_PROGRESS": task.StateInProgress,
	"DONE":        task.StateDone,
	"CANCELLED":   task.StateCancelled,
	"NON_TASK":    task.StateCancelled,
}

// Tasks returns the Tasks plugin's settings. With an error they are its defaults.
func (v Vault) Tasks() (task.Settings, error) {
	file := struct {
		SetDoneDate                     bool
		SetCreatedDate                  bool
		RecurrenceOnNextLine            bool
		RemoveScheduledDateOnRecurrence bool
		StatusSettings                  struct {
			CustomStatuses []struct{ Symbol, Type string }
		}
	}{SetDoneDate: true}
	if _, err := Read(v.Dir, "plugins/obsidian-tasks-plugin/data.json", &file); err != nil {
		return task.Settings{}, err
	}
	s := task.Settings{
		States: map[string]task.State{}, NoDoneDate: !file.SetDoneDate, CreatedDate: file.SetCreatedDate,
		NextBelow: file.RecurrenceOnNextLine, DropScheduled: file.RemoveScheduledDateOnRecurrence,
	}
	for _, status := range file.StatusSettings.CustomStatuses {
		// Of two with one mark the first counts, and an old release stored no type.
		if _, seen := s.States[status.Symbol]; !seen && status.Type != "" {
			s.States[status.Symbol] = cmp.Or(states[status.Type], task.StateTodo)
		}
	}
	return s, nil
}
