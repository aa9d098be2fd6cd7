package edit

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

// This file holds the rule that every op keeps: the text around an edit is read
// as it was before, and new lines as they would be alone. It is checked by
// comparing the shapes of the lines, in a window of a few blocks around the edit.

// window returns the part of n whose reading can bear on an edit of span, or be
// changed by it. It runs from one top-level block to another.
func window(n *note.Note, span note.Span, newText string) note.Span {
	fenced := func(s string) bool { return strings.HasPrefix(s, "---") || strings.HasPrefix(s, "+++") }
	mayMoveFrontmatter := span.Start < n.Frontmatter.End ||
		n.Frontmatter.End == 0 && (fenced(n.Text) || span.Start == 0 && (fenced(newText) || fenced(n.Text[span.End:])))
	// "$$" and "%%" pair with marks at any distance.
	if mayMoveFrontmatter || strings.Contains(newText, "$$") || strings.Contains(n.Text[span.Start:span.End], "$$") || note.LongComments(newText).End > 0 {
		return note.Span{End: len(n.Text)}
	}
	if comments := note.LongComments(n.Text); comments.End > 0 && comments.Start < span.End+1 {
		span = note.Span{Start: min(span.Start, comments.Start), End: max(span.End, comments.End)}
	}
	from := func(offset int) int {
		return sort.Search(len(n.Blocks), func(i int) bool { return n.Blocks[i].Span.Start >= offset })
	}
	topLevel := func(b note.Block) bool { return !strings.ContainsRune(" \t>", rune(n.Text[b.Span.Start])) }
	w := note.Span{End: len(n.Text)}
	for _, b := range slices.Backward(n.Blocks[:from(span.Start)]) {
		if topLevel(b) {
			w.Start = b.Span.Start
			break
		}
	}
	// If one whole top-level block after the edit is read as before, so is the rest.
	first := -1
	for _, b := range n.Blocks[from(span.End+1):] {
		if !topLevel(b) {
			continue
		}
		if first < 0 {
			first = b.Span.End
		} else if b.Span.Start >= first {
			w.End = b.Span.Start
			break
		}
	}
	return w
}

func describe(l note.Line) string {
	switch {
	case l.Comment > 0:
		return "part of a comment"
	case l.Task:
		return "a task"
	case l.Callout:
		return "a callout"
	case l.Item:
		return "a list item"
	}
	return l.Kind.String()
}

// harm says what an edit would do to a line of n that it does not touch.
func harm(n *note.Note, was, now note.Line) string {
	line := note.LineAt(n.Text, int(was.Start))
	switch {
	case describe(was) != describe(now):
		return fmt.Sprintf("line %d, which is %s, would become %s", line, describe(was), describe(now))
	case was.Names != note.Nowhere:
		return fmt.Sprintf("the block id at line %d would no longer name its block", line)
	}
	return fmt.Sprintf("line %d would become part of another block", line)
}

func damages(why string) *Error {
	return invalid("the edit would damage the note: %s; close each fence and comment, or use the replace op with all the lines that are to change in find", why)
}

// A trial is a draft, put into the window of its note.
type trial struct {
	draft
	n        *note.Note
	text     string // the note with the draft
	old, new note.Shape
	grown    int32
}

// breach returns how the trial breaks the rule, or "".
func (t trial) breach() string {
	before, after := t.old.From(t.at.Start), len(t.old.Lines)-t.old.From(t.at.End)
	if len(t.new.Lines) < before+after || before > 0 && t.new.Lines[0].Start != t.old.Lines[0].Start {
		return "the text around it would become frontmatter"
	}
	added := t.new.Lines[before : len(t.new.Lines)-after]
	for i, was := range t.old.Lines[:before] {
		if !t.same(was, t.new.Lines[i], false) {
			return harm(t.n, was, t.new.Lines[i])
		}
	}
	for i, was := range t.old.Lines[len(t.old.Lines)-after:] {
		now := t.new.Lines[before+len(added)+i]
		// A paragraph may run on from new text, as it may into it.
		joins := i == 0 && len(added) > 0 && added[len(added)-1].Comment == 0 && !strings.HasPrefix(t.text[now.Text:], "%%")
		if now.Start != was.Start+t.grown || !t.same(was, now, joins) {
			return harm(t.n, was, now)
		}
	}
	for _, i := range []int{before, before + len(added)} {
		switch {
		case t.grown == 0 || i == 0 || i >= len(t.new.Lines):
		case t.mayBeRow(t.new.Lines[i-1], t.new.Lines[i]):
			return "a line right under a table would be taken for a row"
		case t.mayUnderline(t.new.Lines[i-1], t.new.Lines[i]):
			return "a rule right under math would be taken for a heading's underline"
		}
	}
	// What was a quote's last, empty line may be left to open one.
	return t.breachIn(slices.DeleteFunc(added, func(l note.Line) bool { return l.Start >= int32(t.at.End)+t.grown }))
}

// mayBeRow reports whether some readers of Markdown would run a table on into l.
// They agree that a heading, a bullet, a quote or a fence ends it.
func (t trial) mayBeRow(above, l note.Line) bool {
	text := strings.TrimLeft(t.text[l.Start:l.End], " \t>")
	ends := l.Kind != note.RuleLine && (text == "" || strings.ContainsRune("#-*+`~", rune(text[0]))) || l.Quote == l.Start || strings.HasPrefix(text, "1.")
	return above.Kind == note.TableLine && above.End == l.Start && (l.Kind != note.TableLine || l.Starts) && !ends
}

// mayUnderline reports whether l would make a heading of the math above it, to a reader
// of Markdown that knows no math.
func (t trial) mayUnderline(above, l note.Line) bool {
	return above.End == l.Start && l.Starts && strings.HasSuffix(strings.TrimSpace(t.text[above.Start:above.End]), "$$") &&
		strings.Trim(t.text[l.Text:l.End], "-= \t\r\n") == ""
}

// same reports whether a line outside the edit is read as it was.
func (t trial) same(was, now note.Line, mayJoin bool) bool {
	// A quote's first line may change, if the new lines are meant to be in it.
	quote := t.corresponds(was.Quote, now.Quote) || t.within.quotes != 0 && min(was.Quote, now.Quote) >= int32(t.at.Start)
	return was.Kind == now.Kind && was.Level == now.Level && was.Task == now.Task && was.Item == now.Item && was.Callout == now.Callout &&
		was.Marks == now.Marks && (was.Comment > 0) == (now.Comment > 0) && was.Depth == now.Depth && was.Quotes == now.Quotes &&
		quote && t.corresponds(was.Parent, now.Parent) && (t.corresponds(was.Names, now.Names) || was.NamesList && now.NamesList) &&
		(was.Starts == now.Starts || now.Starts && was.Kind == note.ProseLine || mayJoin && (now.Kind == note.ProseLine || now.Kind == note.DefinitionLine) && !now.Lazy)
}

// corresponds reports whether an offset in the new text is what one in the old has become.
func (t trial) corresponds(was, now int32) bool {
	switch start, end := int32(t.at.Start), int32(t.at.End); {
	case was < start:
		return now == was
	case was >= end:
		return now == was+t.grown
	default:
		return start <= now && now < end+t.grown
	}
}

// breachIn returns how the new lines are misread, or "".
func (t trial) breachIn(added []note.Line) string {
	if len(added) > 0 && !t.within.holds(added[0]) {
		return "the new text would fall outside the list or quote that it is meant for"
	}
	if t.id != "" && !slices.ContainsFunc(added, func(l note.Line) bool {
		return l.Names >= int32(t.at.Start) && endsInID(t.text[l.Start:l.End], t.id)
	}) {
		return "the new text would lose the block's id"
	}
	why := t.differsFrom(t.content, added)
	// Lines that continue a list have its indent, which alone would make them code.
	if why != "" && len(added) > 0 && added[0].Kept > 0 && !opensCallout(t.content) && t.differsFrom(outdented(t.content), added) == "" {
		return ""
	}
	return why
}

func opensCallout(content string) bool {
	lines := shapeAlone(content)
	return len(lines) > 0 && lines[0].Callout
}

// differsFrom compares the new lines with those of content alone.
func (t trial) differsFrom(content string, added []note.Line) string {
	alone := shapeAlone(content)
	if len(alone) != len(added) && t.at.Start == 0 { // it may bring frontmatter
		alone = note.ShapeOf(content, note.Span{End: len(content)}).Lines
	}
	if len(alone) != len(added) {
		return "the new text would be read as part of the block before it"
	}
	for i, want := range alone {
		got := added[i]
		text := t.text[got.Start:got.End]
		isRow := want.Kind == note.ProseLine && got.Kind == note.TableLine && t.spellsRow(got)
		continues := i == 0 && (got.Kind == note.ProseLine || got.Kind == note.DefinitionLine || isRow || got.Kind == note.CodeLine && blank(text[:1]))
		if t.within.comment {
			want.Comment, want.Task = 1, false
		}
		if want.Kind != got.Kind && !isRow || want.Level != got.Level || want.Task != got.Task || want.Item != got.Item || want.Callout != got.Callout ||
			want.Marks != got.Marks || (want.Comment > 0) != (got.Comment > 0) || (want.Names == note.Nowhere) != (got.Names == note.Nowhere) ||
			got.Lazy && !want.Lazy || want.Starts != got.Starts && !continues {
			if describe(want) == describe(got) {
				return fmt.Sprintf("%.40q would be read as part of the block before it", strings.TrimSpace(text))
			}
			return fmt.Sprintf("%.40q, which is %s, would be read there as %s", strings.TrimSpace(text), describe(want), describe(got))
		}
	}
	return ""
}

// spellsRow reports whether a line in a table is written as a row, and is not a sentence
// that happens to have a bar, as in [[Pond|the pond]].
func (t trial) spellsRow(l note.Line) bool {
	barred := func(l note.Line) bool { return strings.HasPrefix(t.text[l.Text:], "|") }
	top := t.new.From(int(l.Start))
	for !barred(l) && top > 0 && !t.new.Lines[top].Starts {
		top--
	}
	return barred(l) || !barred(t.new.Lines[top]) && strings.Contains(wikilink().ReplaceAllString(t.text[l.Text:l.End], ""), "|")
}

var wikilink = lazy.Regexp(`\[\[.*?\]\]`)

// shapeAlone returns the lines of content as a note's body. Their offsets are one too high.
func shapeAlone(content string) []note.Line {
	return note.ShapeOf("\n"+content, note.Span{End: 1 + len(content)}).Lines
}

// keeps refuses a revision that takes a heading, task, block id or table from a
// line that it does not touch, or hides one. The lines that it does touch are
// the caller's to spell, so it may nest, reveal and mend as it likes.
func (r revision) keeps(n *note.Note) error {
	if len(r.changes) == 0 {
		return nil
	}
	first, last := r.changes[0], r.changes[len(r.changes)-1]
	span := note.Span{Start: lineStart(n.Text, first.old.Start), End: lineStop(n.Text, last.old.End)}
	if r.keepsWithin(n, window(n, span, r.text[span.Start:lineStop(r.text, last.new.End)])) == nil {
		return nil
	}
	// Only the whole note shows whether the edit closes what was left open.
	return r.keepsWithin(n, note.Span{End: len(n.Text)})
}

func (r revision) keepsWithin(n *note.Note, w note.Span) error {
	old := note.ShapeOf(n.Text, w)
	new := note.ShapeOf(r.text, note.Span{Start: w.Start, End: w.End + len(r.text) - len(n.Text)})
	if old.Open && !new.Open && w.End == len(n.Text) {
		return nil // what followed the missing mark was misread before
	}
	changes, grown, touchedTo := r.changes, 0, 0
	for i, was := range old.Lines {
		start, end := int(was.Start), int(was.End)
		for len(changes) > 0 && changes[0].old.End <= start && changes[0].old.Start < start {
			grown, changes = changes[0].new.End-changes[0].old.End, changes[1:]
		}
		if start < touchedTo {
			continue
		}
		for k := i + 1; was.Kind == note.HeadingLine && was.Starts && k < len(old.Lines) && old.Lines[k].Kind == was.Kind && !old.Lines[k].Starts; k++ {
			end = int(old.Lines[k].End) // its underline
		}
		if len(changes) > 0 && (changes[0].old.Start < end || !endsLine(n.Text[:end])) {
			touchedTo = end
			continue
		}
		if k := new.From(start + grown); k < len(new.Lines) && int(new.Lines[k].Start) <= start+grown && loses(was, new.Lines[k], n.Text[start:end]) {
			return damages(harm(n, was, new.Lines[k]))
		}
	}
	return nil
}

// loses reports whether a line that showed is hidden, or has lost what it was.
func loses(was, now note.Line, text string) bool {
	switch {
	case was.Comment > 0 || was.Kind == note.CodeLine || was.Kind == note.MarkerLine:
		return false
	case now.Comment > 0, now.Kind == note.CodeLine, was.Task && !now.Task, was.Names != note.Nowhere && now.Names == note.Nowhere:
		return true
	case was.Kind == now.Kind || was.Kind == note.HTMLLine:
		return false
	}
	return was.Kind == note.HeadingLine || was.Kind == note.TableLine || now.Kind == note.HeadingLine || now.Kind == note.TableLine && !strings.Contains(text, "|")
}

// revised returns text as a revision of n, with one change from the first byte
// that differs to the last.
func revised(n *note.Note, text string) revision {
	if strings.HasSuffix(text, n.Text[n.Frontmatter.End:]) {
		return revision{text: text} // the body is as it was
	}
	start, tail, most := 0, 0, min(len(text), len(n.Text))
	for start < most && text[start] == n.Text[start] {
		start++
	}
	for tail < most-start && text[len(text)-1-tail] == n.Text[len(n.Text)-1-tail] {
		tail++
	}
	return revision{text, []change{{note.Span{Start: start, End: len(n.Text) - tail}, note.Span{Start: start, End: len(text) - tail}}}}
}
