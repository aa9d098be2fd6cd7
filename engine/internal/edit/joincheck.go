package edit

// This file finds what two notes say otherwise once they are joined.

import (
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// checkJoined refuses joined unless it is read as the texts into and from were.
// into's own text ends at bodyEnd.
func checkJoined(into string, bodyEnd int, from, joined string) error {
	if contentsOf(into).plus(contentsOf(from)).equal(contentsOf(joined)) && maps.Equal(lineKinds(into, from), lineKinds(joined)) &&
		len(note.Labels(into))+len(note.Labels(from)) == len(note.Labels(joined)) {
		return nil
	}
	const stays, goes = "the note that stays", "the note that goes"
	if note.ShapeOf(into, note.Span{End: bodyEnd}).Open {
		return invalid("%s leaves a code block or a comment open, which would take in the other's text; close it first", stays)
	}
	now := readLines(joined)
	for _, part := range []struct{ name, text string }{{stays, into[:bodyEnd]}, {goes, from}} {
		lines := readLines(part.text)
		for i, was := range lines[:min(len(lines), len(now))] {
			if was.kind != now[i].kind {
				return invalid("line %d of %s, which is %s, would become %s once the texts are joined; put a heading or a paragraph between them first",
					note.LineAt(part.text, was.start), part.name, was.kind, now[i].kind)
			}
			if j := slices.IndexFunc(now[i].labels, func(key string) bool { return !slices.Contains(was.labels, key) }); j >= 0 {
				return invalid("[%s] at line %d of %s is plain text, and the other note's definition would make it a link; put a backslash before it, or rename the definition",
					now[i].labels[j], note.LineAt(part.text, was.start), part.name)
			}
		}
		now = now[min(len(lines), len(now)):]
	}
	if note.ShapeOf(from, note.Span{End: len(from)}).Open {
		return invalid("%s leaves a code block or a comment open, which would take in the board's settings; close it first", goes)
	}
	return invalid("the two notes' texts would be read otherwise once they are joined; put a heading or a paragraph between them first")
}

// A lineReading is how one line is read.
type lineReading struct {
	start  int
	kind   string
	labels []string // the keys of those in it
}

// readLines reads the lines of a note's body that are not blank.
func readLines(text string) (lines []lineReading) {
	labels := note.Labels(text)
	for _, l := range note.ShapeOf(text, note.Span{End: len(text)}).Lines {
		line := lineReading{start: int(l.Start), kind: describe(l)}
		for ; len(labels) > 0 && labels[0].Span.Start <= int(l.End); labels = labels[1:] {
			if labels[0].Span.Start == int(l.End) && int(l.End) < len(text) {
				break // it starts the next line
			}
			line.labels = append(line.labels, labels[0].Key)
		}
		if !blank(text[l.Start:l.End]) {
			lines = append(lines, line)
		}
	}
	return lines
}

// GrownBlocks returns the IDs of the blocks that have more lines in joined than in the
// notes that it was made of, as when one ends with a list and the other starts with one.
func GrownBlocks(joined *note.Note, parts ...*note.Note) (ids []string) {
	length := func(n *note.Note, b note.Block) int {
		text := strings.TrimSpace(n.Text[b.Span.Start:b.Span.End])
		return note.LineAt(text, len(text))
	}
	was := map[string]int{}
	for _, n := range parts {
		for _, b := range n.Blocks {
			if b.ID != "" {
				was[b.ID] = max(was[b.ID], length(n, b))
			}
		}
	}
	for _, b := range joined.Blocks {
		if b.ID != "" && length(joined, b) > was[b.ID] {
			ids = append(ids, b.ID)
		}
	}
	return ids
}
