package task

// State is what the mark between a task's brackets means.
type State string

// The states of a task.
const (
	StateTodo       State = "todo"
	StateInProgress State = "in_progress"
	StateDone       State = "done"
	StateCancelled  State = "cancelled"
)

// IsOpen reports whether there is still something to do.
func (s State) IsOpen() bool { return s == StateTodo || s == StateInProgress }

// Settings are those of the Tasks plugin that bear on reading and completing a
// task. The zero value is the plugin's defaults.
type Settings struct {
	States        map[string]State // by mark, beside the usual ones
	NoDoneDate    bool             // a completed task gets no date
	CreatedDate   bool             // a next occurrence gets the date that it was made on
	NextBelow     bool             // and goes below the completed task, not above it
	DropScheduled bool             // and has no scheduled date, if it has another
}

// IsCore reports whether a mark means the same whatever the settings say.
func IsCore(mark string) bool { return mark == " " || mark == "x" }

// StateOf returns what a mark means. One that is not known is to do.
func (s Settings) StateOf(mark string) State {
	if state, ok := s.States[mark]; ok && !IsCore(mark) {
		return state
	}
	switch mark {
	case "x", "X":
		return StateDone
	case "/":
		return StateInProgress
	case "-":
		return StateCancelled
	}
	return StateTodo
}
