package edit

// This file edits a YAML list item by item, so that each item keeps its comment.

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/syncd/syncd/engine/internal/note"
)

// updateList makes a list hold items. origins says which old item each one is, and if it
// is nil their values do.
//
// Items that are still in order stay where they are. Between two of those, the others take
// the places of the old ones, and then what is left over is removed or inserted. One that
// only moves keeps its spelling.
func (y *yamlText) updateList(list *yaml.Node, old, items []note.Value, origins []int) (splices []splice) {
	if origins == nil {
		origins = originsByValue(old, items)
	}
	comments, typed, survives := make([]string, len(items)), make([]string, len(items)), make([]bool, len(old))
	for i, origin := range origins {
		if origin >= 0 {
			comments[i], survives[origin] = y.tailOf(list, origin).comment, true
		}
		if origin >= 0 && sameValue(old[origin], items[i]) {
			typed[i] = y.movableText(list, origin)
		}
	}
	keepsComments := strings.Join(comments, "") != ""
	place, next := 0, 0 // the first old item and the first new one that are still to do
	put := func() {
		t, comment := y.tailOf(list, place), comments[next]
		if !survives[place] && origins[next] < 0 { // an item that only replaces another takes over its comment
			comment = t.comment
		}
		splices = append(splices, y.putItem(list, place, old[place], items[next], typed[next], comment)...)
		place, next = place+1, next+1
	}
	fillUpTo := func(placeEnd, end int) {
		for place < placeEnd && next < end {
			put()
		}
		if place < placeEnd {
			splices = append(splices, y.removeItems(list, place, placeEnd, keepsComments)...)
		} else if next < end {
			comma, text := y.insertItems(list, place, items[next:end], typed[next:end], comments[next:end])
			splices = slices.Insert(append(splices, text), 0, comma...) // before a comment that was put there
		}
		place, next = placeEnd, end
	}
	for _, i := range unmoved(origins) {
		fillUpTo(origins[i], i)
		put()
	}
	fillUpTo(len(old), len(items))
	return splices
}

// movableText returns item i as it is typed, or "" if its lines would be indented wrongly in another's place.
func (y *yamlText) movableText(list *yaml.Node, i int) string {
	start := y.starts[list.Content[i]]
	text := y.text[start:max(start, y.end(list.Content[i]))]
	if strings.ContainsAny(text, "\r\n") && !isFlow(list) && !y.hasPlainDash(list, i) {
		return ""
	}
	return text
}

func (y *yamlText) hasPlainDash(list *yaml.Node, i int) bool {
	return y.starts[list.Content[i]] == y.dash(list, i)+len("- ")
}

// putItem gives item i, which is old, a value and a comment. typed spells the value, unless it is "".
func (y *yamlText) putItem(list *yaml.Node, i int, old, value note.Value, typed, comment string) (splices []splice) {
	n, t := list.Content[i], y.tailOf(list, i)
	if !sameValue(old, value) {
		s := y.overwrite(n, value, isFlow(list))
		if typed != "" && (isFlow(list) || y.hasPlainDash(list, i) || !strings.ContainsAny(typed, "\r\n")) {
			s.text = s.text[:len(s.text)-len(strings.TrimPrefix(s.text, " "))] + typed // after a bare dash, it starts with a space
		}
		if absent(n) && !isFlow(list) { // the places of the value and of the comment overlap
			return []splice{{s.start, max(s.start, s.end, t.end), s.text + comment}}
		}
		splices = append(splices, s)
	}
	if comment != t.comment {
		splices = append(splices, splice{t.start, t.end, comment + y.breakAfter(comment, t, list, i)})
	}
	return splices
}

// A tail is the place of an item's comment: after the item, and after a comma on its line.
type tail struct {
	start, end int
	comment    string // with the blanks before it
	hasComma   bool
	endsLine   bool
}

func (y *yamlText) tailOf(list *yaml.Node, i int) tail {
	t := tail{start: y.end(list.Content[i])}
	rest := strings.TrimLeft(y.text[t.start:], " \t")
	t.hasComma = isFlow(list) && strings.HasPrefix(rest, ",")
	if t.hasComma {
		t.start, rest = len(y.text)-len(rest)+1, strings.TrimLeft(rest[1:], " \t")
	}
	t.end, t.endsLine = t.start, rest == "" || strings.IndexByte("#\r\n", rest[0]) >= 0
	if strings.HasPrefix(rest, "#") {
		t.end = lineStop(y.text, t.start)
		t.comment = y.text[t.start:t.end]
	}
	return t
}

// newLine returns the line end and the indent for a line that follows item i of a [list].
func (y *yamlText) newLine(list *yaml.Node, i int) string {
	at := y.starts[list.Content[i]]
	if lineStart(y.text, at) <= y.starts[list] {
		return y.eol + y.margin(at) + "  "
	}
	return y.eol + y.margin(at)
}

// breakAfter returns what keeps a comment that is put at t from hiding the rest of its line.
func (y *yamlText) breakAfter(comment string, t tail, list *yaml.Node, i int) string {
	if comment == "" || t.endsLine {
		return ""
	}
	return y.newLine(list, i)
}

// removeItems removes items [from, to), each with the comment after it.
func (y *yamlText) removeItems(list *yaml.Node, from, to int, othersHaveComments bool) (splices []splice) {
	if isFlow(list) && (to-from == len(list.Content) || !othersHaveComments && !y.hasComment(list, max(from-1, 0), to)) {
		return []splice{y.removeFromFlow(list, from, to)}
	}
	for i := from; i < to; i++ {
		item := list.Content[i]
		if !isFlow(list) {
			splices = append(splices, splice{lineStart(y.text, y.dash(list, i)), nextLine(y.text, y.end(item)), ""})
			continue
		}
		for i < to-1 && !y.tailOf(list, i).endsLine { // those on one line go together
			i++
		}
		t := y.tailOf(list, i)
		s := splice{y.starts[item], t.end, ""}
		if before := strings.TrimRight(y.text[:s.start], " \t"); t.endsLine && endsLine(before) {
			s.start, s.end = len(before), nextLine(y.text, t.end)
		} else if t.endsLine {
			s.start = len(before)
		} else {
			s.end = y.past(t.end, " \t")
		}
		splices = append(splices, s)
		if comma := y.past(t.end, " \t\r\n"); !t.hasComma && strings.HasPrefix(y.text[comma:], ",") {
			splices = append(splices, splice{comma, comma + 1, ""})
		}
	}
	return splices
}

// hasComment reports whether a comment follows any of the items [from, to) of a [list].
func (y *yamlText) hasComment(list *yaml.Node, from, to int) bool {
	return slices.ContainsFunc(list.Content[from:to], func(item *yaml.Node) bool {
		return strings.HasPrefix(strings.TrimLeft(y.text[y.end(item):], " \t\r\n,"), "#")
	})
}

// dash returns where the dash of a block list's item is.
func (y *yamlText) dash(list *yaml.Node, i int) int {
	if i == 0 {
		return y.bare(list)
	}
	at := y.past(y.end(list.Content[i-1]), " \t\r\n")
	for y.placeholders[at] > 0 { // on a line of its own, between two items
		at = y.past(y.placeholders[at], " \t\r\n")
	}
	return at
}

// insertItems adds items with their comments before item i, as typed, or else quoted and
// indented like their neighbour. comma is for a last item that needs one ahead of its comment.
func (y *yamlText) insertItems(list *yaml.Node, i int, items []note.Value, typed, comments []string) (comma []splice, _ splice) {
	var style yaml.Style
	if len(list.Content) > 0 {
		style = list.Content[max(i-1, 0)].Style
	}
	texts := make([]string, len(items))
	for k, item := range items {
		texts[k] = cmp.Or(typed[k], yamlInline(item, style, isFlow(list)))
	}
	var b strings.Builder
	isLast := i > 0 && i == len(list.Content)
	switch {
	case !isFlow(list):
		dash, at := y.margin(y.dash(list, 0))+"- ", lineStart(y.text, y.dash(list, 0))
		if i > 0 {
			at = nextLine(y.text, y.end(list.Content[i-1]))
		}
		for k, text := range texts {
			b.WriteString(dash + text + comments[k] + y.eol)
		}
		return nil, splice{at, at, b.String()}
	case strings.Join(comments, "") == "" && (!isLast || !y.hasComment(list, 0, i)):
		return nil, y.insertInFlow(list, i, texts)
	case !isLast:
		at, newLine := y.starts[list.Content[i]], y.newLine(list, i)
		for k, text := range texts {
			b.WriteString(text + "," + comments[k] + newLine)
		}
		return nil, splice{at, at, b.String()}
	}
	t, newLine := y.tailOf(list, i-1), y.newLine(list, i-1)
	if !t.hasComma {
		comma = []splice{{t.start, t.start, ","}}
	}
	for k, text := range texts {
		if t.hasComma || k < len(texts)-1 {
			text += ","
		}
		b.WriteString(newLine + text + comments[k])
	}
	return comma, splice{t.end, t.end, b.String() + y.breakAfter(comments[len(texts)-1], t, list, i-1)}
}
