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
	hasFence := strings.Contains(n.Text, "```") || strings.Contains(n.Text, "~~~")
	if !slices.ContainsFunc(n.Links, shows) && (!hasFence || !strings.Contains(n.Text, "base")) {
		return s
	}
	s.shape = note.ShapeOf(n.Text, note.Span{End: len(n.Text)})
	for i := range n.Links {
		l := &n.Links[i]
		if last := s.shape.From(l.Span.End - 1); shows(*l) && last < len(s.shape.Lines) {
			s.slots = append(s.slots, slot{span: l.Span, first: s.shape.From(l.Span.Start), last: last, embed: l})
		}
	}
	for i := range s.shape.Lines {
		if block, ok := s.baseBlock(i); ok {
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

// baseBlock reads the code block that starts on a line of the shape, if it holds a base.
func (s *source) baseBlock(first int) (block slot, ok bool) {
	lines := s.shape.Lines
	opening := lines[first]
	if opening.Kind != note.CodeLine || !opening.Starts || opening.Comment > 0 {
		return slot{}, false
	}
	text := s.Text[opening.Text:opening.End]
	info := strings.TrimLeft(text, "`~")
	fence, margin := text[:len(text)-len(info)], s.Text[opening.Start:opening.Text]
	if len(fence) < 3 || strings.TrimSpace(info) != "base" || s.isIndentedCode(first) {
		return slot{}, false
	}
	last := first
	for last+1 < len(lines) && lines[last+1].Kind == note.CodeLine && !lines[last+1].Starts {
		last++
	}
	end := lines[last].End
	if closing := strings.TrimSpace(s.Text[lines[last].Text:end]); last > first && strings.HasPrefix(closing, fence) && strings.Trim(closing, "`~") == "" {
		end = lines[last].Start
	}
	var yaml strings.Builder
	for line := range strings.Lines(s.Text[opening.End:end]) {
		yaml.WriteString(withoutMargin(line, margin))
	}
	return slot{span: note.Span{Start: int(opening.Text), End: s.lineEnd(last)}, first: first, last: last, base: yaml.String()}, true
}

// isIndentedCode tells a fence that is only shown, in an indented code block, from one that opens a block.
func (s *source) isIndentedCode(i int) bool {
	line := s.shape.Lines[i]
	margin := s.Text[line.Start:line.Text]
	return line.Depth == 0 && (len(margin) >= 4 || strings.Contains(margin, "\t"))
}

// withoutMargin takes from a line of a code block the quote marks and the indent that its fence has.
func withoutMargin(line, margin string) string {
	for range strings.Count(margin, ">") {
		line = strings.TrimPrefix(strings.TrimLeft(line, " \t"), ">")
	}
	for range len(margin) - strings.LastIndexByte(margin, '>') - 1 {
		if line != "" && (line[0] == ' ' || line[0] == '\t') {
			line = line[1:]
		}
	}
	return line
}
