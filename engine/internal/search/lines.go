package search

import (
	"errors"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// The bounds on a search that shows every matching line.
const (
	maxAllMarks = 1 << 20  // in one note
	maxAllLines = 64 << 20 // bytes in one page of hits
)

// ErrTooManyLines ends a search whose matching lines would pass those bounds.
var ErrTooManyLines = errors.New("too many lines match to show them all; ask for fewer hits a page, or narrow the query")

// everyLine returns a snippet for each line that matches, in the note's order, and
// about how many bytes they take. A note that matches by no line of its own, as by
// its path, gets its usual snippet.
func (m *marker) everyLine(within note.Span) (snippets []Snippet, size int) {
	m.limit, m.partLimit = maxAllMarks, maxAllMarks
	if m.markAll(m.root, m.whole()); len(m.marks) >= maxAllMarks {
		return nil, maxAllLines + 1
	}
	if len(m.marks) == 0 {
		return m.snippets(within), 0
	}
	headings, body := m.outline()
	line, counted, heading := 1, 0, ""
	for _, p := range m.passages(m.sorted(), body) {
		first := p.marks[0].Start
		further := note.LineAt(m.raw[counted:], first-counted) - 1
		if line, counted = line+further, first; further == 0 && snippets != nil {
			continue // more of a long line
		}
		for ; len(headings) > 0 && headings[0].Span.Start <= first; headings = headings[1:] {
			heading = strings.Clone(headings[0].Text)
		}
		// cut counts lines from the start of what it is given.
		near := max(0, first-2*snippetSize)
		for i := range p.marks {
			p.marks[i].Start, p.marks[i].End = p.marks[i].Start-near, p.marks[i].End-near
		}
		snippet := cut(m.raw[near:], p.marks)
		snippet.Line, snippet.Heading = line, heading
		snippets = append(snippets, snippet)
		if size += 64 + len(snippet.Text) + len(heading) + 16*len(snippet.Matches); size > maxAllLines {
			break
		}
	}
	return snippets, size
}
