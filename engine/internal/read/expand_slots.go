package read

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// A source is a note, and the places in it that show something else.
type source struct {
	*note.Note
	entry *catalog.Entry
	shape note.Shape // empty if there can be no slots
	slots []slot     // in order
}

// A slot is an embed, or a code block that holds a base.
type slot struct {
	span        note.Span
	first, last int        // its lines, as positions in the shape
	embed       *note.Link // nil for a code block
	base        string     // the code block's YAML
}

func newSource(entry *catalog.Entry, n *note.Note) *source {
	s := &source{Note: n, entry: entry}
	shows := func(l note.Link) bool {
		return l.Embed && !l.Commented && l.Form != note.HTML && l.Span.Start >= n.Frontmatter.End
	}
	blocks := n.Bases()
	if len(blocks) == 0 && !slices.ContainsFunc(n.Links, shows) {
		return s
	}
	s.shape = note.ShapeOf(n.Text, note.Span{End: len(n.Text)})
	for i := range n.Links {
		l := &n.Links[i]
		if last := s.shape.From(l.Span.End - 1); shows(*l) && last < len(s.shape.Lines) {
			s.slots = append(s.slots, slot{span: l.Span, first: s.shape.From(l.Span.Start), last: last, embed: l})
		}
	}
	for _, b := range blocks {
		if block, ok := s.baseSlot(b); ok {
			s.slots = append(s.slots, block)
		}
	}
	slices.SortFunc(s.slots, func(a, b slot) int { return cmp.Compare(a.span.Start, b.span.Start) })
	// An image's description may hold another image.
	end := 0
	s.slots = slices.DeleteFunc(s.slots, func(slot slot) bool {
		inner := slot.span.Start < end
		end = max(end, slot.span.End)
		return inner
	})
	return s
}

// slotsIn returns the slots that lie wholly in a span.
func (s *source) slotsIn(span note.Span) []slot {
	slots := s.slots[sort.Search(len(s.slots), func(i int) bool { return s.slots[i].span.Start >= span.Start }):]
	return slots[:sort.Search(len(slots), func(i int) bool { return slots[i].span.End > span.End })]
}

// lineEnd returns where the text of a line of the shape ends.
func (s *source) lineEnd(i int) int {
	return len(strings.TrimRight(s.Text[:s.shape.Lines[i].End], "\r\n"))
}

// baseSlot finds the fences around a base. It reports false if they are in a comment
// or in indented code, where the base is not shown.
func (s *source) baseSlot(b note.BaseText) (block slot, ok bool) {
	lines := s.shape.Lines
	first := s.shape.From(b.Parts[0].Start) - 1
	opening := lines[first]
	margin := s.Text[opening.Start:opening.Text]
	if opening.Comment > 0 || opening.Depth == 0 && (len(margin) >= 4 || strings.Contains(margin, "\t")) {
		return slot{}, false
	}
	last := first
	for last+1 < len(lines) && lines[last+1].Kind == note.CodeLine && !lines[last+1].Starts {
		last++
	}
	var yaml strings.Builder // with its blank lines, so that an error names the right line
	at := int(opening.End)
	for _, part := range b.Parts {
		yaml.WriteString(strings.Repeat("\n", strings.Count(s.Text[at:part.Start], "\n")) + s.Text[part.Start:part.End])
		at = part.End
	}
	return slot{span: note.Span{Start: int(opening.Text), End: s.lineEnd(last)}, first: first, last: last, base: yaml.String()}, true
}
