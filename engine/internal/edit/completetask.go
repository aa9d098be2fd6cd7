package edit

import (
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/task"
)

// Circumstances are what an op may depend on, beside its note. Only complete_task does.
type Circumstances struct {
	Now   time.Time
	Tasks task.Settings
}

// CompleteTask is the name of the op that needs [Circumstances].
const CompleteTask = "complete_task"

// completeTask ticks a task, dates it, and adds its next occurrence. A task that
// is done already stays as it is, so that a repeated call starts no second series.
func completeTask(n *note.Note, op Op, c Circumstances) (string, error) {
	mark := op.Status
	if mark == "" || mark == "done" {
		mark = "x"
	}
	if c.Tasks.StateOf(mark) != task.StateDone {
		return "", invalid("status is %.20q, which does not mean done; leave it out, or use set_task for another mark", op.Status)
	}
	// A task that recurs leaves done ones with the same words.
	t, err := findTask(n, op, func(t note.Task) bool { return c.Tasks.StateOf(t.Status).IsOpen() })
	if err != nil {
		return "", err
	}
	if c.Tasks.StateOf(t.Status) == task.StateDone {
		return n.Text, nil
	}
	hardBreak := hardBreakOf(n, t)
	completion, err := task.Parse(strings.TrimSuffix(t.Text, hardBreak)).Complete(c.Now, c.Tasks)
	if err != nil {
		return "", invalid("the task at line %d recurs, and was not completed: %v. To end the series instead, tick it with set_task", t.Line, err)
	}

	// Each item is a line from its mark on.
	start, stop := lineStart(n.Text, t.StatusSpan.Start), lineStop(n.Text, t.Span.End)
	gap := n.Text[t.StatusSpan.End:t.Span.Start]
	var items []string
	if !completion.Delete {
		items = append(items, mark+gap+completion.Done+n.Text[t.Span.End:stop])
	}
	if next := " " + gap + completion.Next; completion.Next != "" && c.Tasks.NextBelow {
		items = append(items, next)
	} else if completion.Next != "" {
		items = append([]string{next}, items...)
	}
	opening := n.Text[start:t.StatusSpan.Start]
	if len(items) == 0 {
		return deleteTask(n, t, start)
	}
	items[len(items)-1] += hardBreak
	if len(items) == 1 {
		return spliced(n.Text, splice{start, stop, opening + items[0]}), nil
	}
	bullet := lastBullet().FindStringIndex(opening)
	if bullet == nil {
		return "", invalid("the task at line %d recurs, but its box is not on the line of its bullet; join the two lines", t.Line)
	}
	// The line may open outer lists too, as in "- - [ ]", which the second must not do again.
	second := marginOf(opening[:bullet[0]]).rest + opening[bullet[0]:]
	return spliced(n.Text, splice{start, stop, opening + items[0] + note.LineEnd(n.Text) + second + items[1]}), nil
}

// hardBreakOf returns the backslash, with the blanks before it, that breaks a task's
// line. One that no line of the paragraph follows is only text.
func hardBreakOf(n *note.Note, t note.Task) string {
	if (len(t.Text)-len(strings.TrimRight(t.Text, `\`)))%2 == 0 || lineStop(n.Text, t.Span.End) > t.Span.End {
		return ""
	}
	shape := note.ShapeOf(n.Text, note.Span{End: len(n.Text)})
	if i := shape.From(nextLine(n.Text, t.Span.End)); i == len(shape.Lines) || shape.Lines[i].Starts || shape.Lines[i].Kind != note.ProseLine {
		return ""
	}
	return t.Text[len(strings.TrimRight(t.Text[:len(t.Text)-1], " \t")):]
}

var lastBullet = lazy.Regexp(`(?:[-*+]|\d+[.)])[ \t]+\[$`)

// deleteTask removes a task's line, unless others belong to it and would be left
// to the item above.
func deleteTask(n *note.Note, t note.Task, start int) (string, error) {
	indent := func(line string) int {
		margin := line[:len(line)-len(strings.TrimLeft(line, " \t>"))]
		return len(margin) + 3*strings.Count(margin, "\t")
	}
	end := nextLine(n.Text, t.Span.End)
	for at := end; at < len(n.Text); at = nextLine(n.Text, at) {
		line := n.Text[at:lineStop(n.Text, at)]
		if strings.Trim(line, " \t>") == "" {
			continue
		}
		// A line is within an item if it is indented past the bullet and its space.
		if indent(line) >= indent(n.Text[start:t.StatusSpan.Start])+len("- ") && (line[0] != '>' || n.Text[start] == '>') {
			return "", invalid("the task at line %d asks to be deleted when it is done, but has lines under it; move them first, or tick it with set_task", t.Line)
		}
		break
	}
	return spliced(n.Text, splice{start, end, ""}), nil
}
