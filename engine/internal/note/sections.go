package note

import (
	"slices"
	"strings"
)

// Section is a heading with all under it.
type Section struct {
	Span
	OwnEnd int // where its first subsection starts, or else its end
}

// Sections returns each heading with all under it, up to the next heading of its
// level or higher. A heading in a comment, a quote, a list item or a footnote
// ends no section outside that, and its own section ends there at the latest.
func (n *Note) Sections() []Section {
	sections := make([]Section, len(n.Headings))
	type openSection struct {
		heading int
		line    Line
	}
	var open []openSection
	closeIf := func(at int, ends func(openSection) bool) {
		open = slices.DeleteFunc(open, func(o openSection) bool {
			if !ends(o) {
				return false
			}
			sections[o.heading].End = at
			return true
		})
	}
	next, lastEnd := 0, 0
	for _, l := range n.outlineLines() {
		closeIf(lastEnd, func(o openSection) bool { return o.line.Depth > l.Kept })
		closeIf(int(l.Start), func(o openSection) bool { return o.line.Comment > 0 && o.line.Comment <= l.End })
		if lastEnd = int(l.End); next == len(sections) || n.Headings[next].Span.End != lastEnd {
			continue
		}
		h := n.Headings[next]
		beside := func(o openSection) bool { return o.line.Depth == l.Depth && o.line.Comment == l.Comment }
		closeIf(h.Span.Start, func(o openSection) bool { return beside(o) && o.line.Level >= l.Level })
		for _, o := range open {
			if beside(o) {
				sections[o.heading].OwnEnd = min(sections[o.heading].OwnEnd, h.Span.Start)
			}
		}
		sections[next] = Section{Span{h.Span.Start, len(n.Text)}, len(n.Text)}
		open, next = append(open, openSection{next, l}), next+1
	}
	closeIf(lastEnd, func(o openSection) bool { return o.line.Depth > 0 })
	n.clipLanes(sections)
	for i, s := range sections {
		sections[i].OwnEnd = min(s.OwnEnd, s.End)
	}
	return sections
}

// outlineLines returns the note's lines, or where no heading can be inside
// anything, as in most notes, only its headings.
func (n *Note) outlineLines() []Line {
	mayBeInside := func(h Heading) bool { c := n.Text[h.Span.Start]; return c != '#' && !isLetter(c) }
	if len(n.Headings) > 0 && (slices.ContainsFunc(n.Headings, mayBeInside) || !LongComments(n.Text).empty()) {
		return ShapeOf(n.Text, Span{0, len(n.Text)}).Lines
	}
	lines := make([]Line, len(n.Headings))
	for i, h := range n.Headings {
		lines[i] = Line{Start: int32(h.Span.Start), End: int32(h.Span.End), Level: uint8(h.Level)}
	}
	return lines
}

// LongComments returns the stretch of text that may hold comments of several
// lines, without parsing it: from the first line with an unpaired "%%" to the
// last mark. It is empty if there is no such line.
func LongComments(text string) Span {
	for at := 0; ; {
		i := strings.Index(text[at:], "%%")
		if i < 0 {
			return Span{}
		}
		line := text[at+i:]
		if end := strings.IndexAny(line, "\r\n"); end >= 0 {
			line = line[:end]
		}
		if strings.Count(line, "%%")%2 == 1 {
			return Span{at + i, strings.LastIndex(text, "%%") + 2}
		}
		at += i + len(line)
	}
}

// BodyEnd returns where the note's own text ends: above the settings that the
// Kanban plugin keeps last in a board, and else at the end.
func (n *Note) BodyEnd() int {
	if text, closed := strings.CutSuffix(strings.TrimRight(n.Text, " \t\r\n"), "%%"); closed {
		i := strings.LastIndex(text, "%%")
		if i > n.Frontmatter.End && isLineEnd(text[i-1]) && strings.HasPrefix(text[i:], "%% kanban:settings") {
			return i
		}
	}
	return len(n.Text)
}

// clipLanes keeps a board's settings, and the rule above its archive, out of its lanes.
func (n *Note) clipLanes(sections []Section) {
	_, isBoard := n.Properties.Get("kanban-plugin")
	end := n.BodyEnd()
	for i := range sections {
		s := &sections[i]
		if n.Headings[i].Span.End <= end {
			s.End = min(s.End, end)
		}
		if isBoard && s.End < end {
			if lane, ruled := strings.CutSuffix(strings.TrimRight(s.of(n.Text), "\r\n"), "***"); ruled && isLineEnd(lane[len(lane)-1]) {
				s.End = s.Start + len(lane)
			}
		}
	}
}
