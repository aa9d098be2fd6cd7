package search

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
)

// maxMarks is how many matches of each word are looked at in one note.
const maxMarks = 128

// A mark is a place where a note matches. An empty one only points at its line.
type mark struct {
	note.Span
	leaf int // an index into the marker's leaves, or -1
}

// A marker finds where one note matches the query.
type marker struct {
	*reader
	root      *node
	limit     int // of marks for each node
	partLimit int // of lines or parts for each regex, line:() and the like
	leaves    []*node
	weights   []float64
	grammar   []*node // the function words of a question, which are not marked
	marks     []mark
	more      bool // the note may match where no snippet shows it
}

func (s *Search) newMarker(r *reader, limit int) *marker {
	r.slot = noSlot
	m := &marker{reader: r, root: s.root, limit: limit, partLimit: maxSnippets + 1}
	for _, n := range s.root.ranking(nil) {
		if len(n.lists) == 1 && s.isGrammar(n.lists[0]) {
			m.grammar = append(m.grammar, n)
		} else {
			m.leaves = append(m.leaves, n)
		}
	}
	if len(m.leaves) == 0 {
		m.leaves, m.grammar = m.grammar, nil
	}
	m.weights = make([]float64, len(m.leaves))
	for i, n := range m.leaves {
		for _, l := range n.lists {
			m.weights[i] += s.weight(l)
		}
	}
	return m
}

// run returns the marks of the words that rank, in the order of the text.
func (m *marker) run() []mark {
	for i, n := range m.leaves {
		m.markWords(n, i, m.whole())
	}
	return m.sorted()
}

func (m *marker) sorted() []mark {
	slices.SortFunc(m.marks, func(a, b mark) int { return a.Start - b.Start })
	return m.marks
}

func (m *marker) markWords(n *node, leaf int, in note.Span) {
	left := m.limit
	m.finder.Find(m.ctx, n.phrase, m.text()[in.Start:in.End], func(start, end int) bool {
		m.marks = append(m.marks, mark{note.Span{Start: in.Start + start, End: in.Start + end}, leaf})
		left--
		return left > 0
	})
	m.more = m.more || left == 0
}

// markAll marks everything that n finds in a stretch of the note.
func (m *marker) markAll(n *node, in note.Span) {
	switch {
	case n.Op == query.And || n.Op == query.Or:
		for _, c := range n.children {
			m.markAll(c, in)
		}
	case n.Op >= query.Line && n.Op <= query.TaskDone:
		m.markParts(n, in)
	case n.Op == query.InlineField:
		fields := m.fields(n, in)
		for _, f := range fields[:min(len(fields), m.limit)] {
			if len(n.children) == 0 || m.holds(n.children[0], in, []note.Value{f.Typed()}) {
				m.marks = append(m.marks, mark{f.Span, -1})
			}
		}
	case n.Field == query.Title:
	case n.phrase != nil:
		if leaf := slices.Index(m.leaves, n); leaf >= 0 {
			m.markWords(n, leaf, in)
		}
	case n.pattern != nil:
		m.markRegex(n, in)
	case n.nameTest != nil || n.linkTest != nil:
		left := m.limit
		for span := range m.facts(n, in) {
			m.marks = append(m.marks, mark{span, -1})
			if left--; left == 0 {
				m.more = true
				break
			}
		}
	}
}

func (m *marker) markParts(n *node, in note.Span) {
	left := m.partLimit
	for part := range m.parts(n.Op, in) {
		if !m.holds(n.children[0], part, nil) {
			continue
		}
		before := len(m.marks)
		if m.markAll(n.children[0], part); len(m.marks) == before {
			m.marks = append(m.marks, mark{note.Span{Start: part.Start, End: part.Start}, -1})
		}
		if left--; left == 0 {
			return
		}
	}
}

// markRegex asks the machine where a match ends, and package regexp, on that
// line alone, where it starts.
func (m *marker) markRegex(n *node, in note.Span) {
	text := m.textFor(n)[:in.End]
	for from, left := in.Start, m.partLimit; from < len(text) && left > 0; left-- {
		end := m.machine(n.pattern).firstEnd(m.ctx, text[from:])
		if end < 0 {
			return
		}
		end += from
		line := lineAround(text, max(from, end-1), 4*snippetSize)
		matches := n.Regexp.FindAllStringIndex(text[line.Start:line.End], 16)
		if len(matches) == 0 {
			matches = [][]int{{0, 0}}
		}
		for _, at := range matches {
			m.marks = append(m.marks, mark{note.Span{Start: line.Start + at[0], End: line.Start + at[1]}, -1})
		}
		next := strings.IndexByte(text[end:], '\n')
		if next < 0 {
			return
		}
		from = end + next + 1
	}
}
