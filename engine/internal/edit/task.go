package edit

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/note"
)

func setTask(n *note.Note, op Op) (string, error) {
	status := op.Status
	switch status {
	case "todo":
		status = " "
	case "done":
		status = "x"
	}
	if r, size := utf8.DecodeRuneInString(status); size == 0 || size < len(status) || !unicode.IsPrint(r) || r == '[' || r == ']' {
		return "", invalid(`status is %.20q; give the one character to put between the brackets, such as "x" or " "`, op.Status)
	}
	t, err := findTask(n, op, nil)
	if err != nil {
		return "", err
	}
	return spliced(n.Text, splice{t.StatusSpan.Start, t.StatusSpan.End, status}), nil
}

// findTask returns the one task that an op names. Where several have its text,
// only those that prefer holds of count, if there are any.
func findTask(n *note.Note, op Op, prefer func(note.Task) bool) (note.Task, error) {
	text := strings.TrimSpace(op.Text)
	if op.Line == 0 && text == "" {
		return note.Task{}, invalid("give the task's line or its text")
	}
	var found, partial []note.Task
	for _, t := range n.Tasks {
		switch {
		case op.Line != 0 && t.Line != op.Line:
		case t.Text == text:
			found = append(found, t)
		case strings.Contains(t.Text, text):
			partial = append(partial, t)
		}
	}
	if found == nil {
		found = partial
	}
	if op.Occurrence == 0 && prefer != nil && slices.ContainsFunc(found, prefer) {
		found = slices.DeleteFunc(found, func(t note.Task) bool { return !prefer(t) })
	}
	if op.Occurrence >= 1 && op.Occurrence <= len(found) {
		found = found[op.Occurrence-1:][:1]
	} else if op.Occurrence != 0 {
		found = nil
	}
	spell := func(t note.Task) string { return fmt.Sprintf("%.100q at line %d", t.Text, t.Line) }
	switch {
	case len(n.Tasks) == 0:
		return note.Task{}, refuse("match_count", "the note has no tasks")
	case len(found) == 0:
		return note.Task{}, refuse("match_count", "no task matches; the note has %s", listed(n.Tasks, spell))
	case len(found) > 1:
		e := refuse("match_count", "%d tasks match; give the line of one: %s", len(found), listed(found, spell))
		e.Matches = len(found)
		return note.Task{}, e
	}
	return found[0], nil
}
