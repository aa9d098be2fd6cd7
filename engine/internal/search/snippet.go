package search

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
)

const (
	maxSnippets = 3
	snippetSize = 240 // bytes, roughly
)

// Snippet is a line of a note as it was typed, or part of a long one.
type Snippet struct {
	Line    int
	Text    string
	Heading string
	Matches [][2]int // byte offsets into Text
}

// Detail is what a reply shows of a hit.
type Detail struct {
	Entry    *catalog.Entry
	Snippets []Snippet // the best first
	More     bool      // the note may match elsewhere too
	Fields   note.Properties
}

// Details returns the snippets of each hit, and its properties that fields names.
func (s *Search) Details(ctx context.Context, hits []Hit, fields []string) (details []Detail, err error) {
	if s.root == nil { // the hits came from elsewhere
		if s.root, err = s.compile(ctx, anyWord(s.parsed), false); err != nil {
			return nil, err
		}
	}
	limit := maxMarks
	if s.root.Op != query.And && s.root.Op != query.Or {
		limit = 8 // with one word, no later line is much better than the first few
	}
	details = make([]Detail, len(hits))
	var shown atomic.Int64 // bytes of matching lines
	err = s.read(ctx, len(hits), func(i int) uint32 { return hits[i].Doc }, func(i int, r *reader) {
		d := &details[i]
		d.Entry = r.entry
		if !s.req.AllLines {
			m := s.newMarker(r, limit)
			d.Snippets = m.snippets(hits[i].Passage)
			d.More = m.more
		} else if shown.Load() <= maxAllLines {
			lines, size := s.newMarker(r, limit).everyLine(hits[i].Passage)
			d.Snippets = lines
			shown.Add(int64(size))
		}
		if len(fields) == 0 {
			return
		}
		properties := r.properties()
		for _, key := range fields {
			switch values := lookUp(properties, key); len(values) {
			case 0:
			case 1:
				d.Fields = append(d.Fields, note.Property{Key: key, Value: values[0]})
			default:
				d.Fields = append(d.Fields, note.Property{Key: key, Value: note.Value{Kind: note.List, Items: values}})
			}
		}
	})
	if err == nil && shown.Load() > maxAllLines {
		err = ErrTooManyLines
	}
	return details, err
}

// A passage is the marks that fit in one snippet.
type passage struct {
	marks []mark
	score float64
}

func (m *marker) snippets(within note.Span) (snippets []Snippet) {
	headings, body := m.outline()
	opening := max(body, within.Start)
	if within.End <= within.Start || within.End > len(m.raw) {
		within, opening = m.whole(), body
	}
	m.markAll(m.root, within)
	passages := m.passages(m.sorted(), body)
	if len(passages) == 0 {
		at := len(m.raw) - len(strings.TrimLeft(m.raw[min(opening, len(m.raw)):], " \t\r\n"))
		if at == len(m.raw) {
			return nil
		}
		passages = []passage{{marks: []mark{{Span: note.Span{Start: at, End: at}}}}}
	}
	m.more = m.more || len(passages) > maxSnippets
	slices.SortStableFunc(passages, func(a, b passage) int { return cmp.Compare(b.score, a.score) })
	for _, p := range passages[:min(len(passages), maxSnippets)] {
		snippet := cut(m.raw, p.marks)
		for _, h := range headings {
			if h.Span.Start > p.marks[0].Start {
				break
			}
			snippet.Heading = h.Text
		}
		snippet.Heading = strings.Clone(snippet.Heading)
		snippets = append(snippets, snippet)
	}
	return snippets
}

func (m *marker) passages(marks []mark, body int) (passages []passage) {
	for len(marks) > 0 {
		first, n := marks[0], 0
		window := m.raw[first.Start:min(len(m.raw), first.Start+snippetSize*3/4)]
		end, p := first.Start+lineSize(window), passage{}
		for ; n < len(marks) && (n == 0 || marks[n].Start < end); n++ {
			leaf := marks[n].leaf
			if slices.ContainsFunc(marks[:n], func(o mark) bool { return o.leaf == leaf }) {
				continue
			}
			if p.score++; leaf >= 0 {
				p.score += m.weights[leaf]
			}
		}
		if first.Start < body {
			p.score /= 2 // the frontmatter mostly repeats the title
		}
		p.marks, marks = marks[:n], marks[n:]
		passages = append(passages, p)
	}
	return passages
}

func lineSize(text string) int {
	for _, end := range []byte("\n\r") {
		if i := strings.IndexByte(text, end); i >= 0 {
			text = text[:i]
		}
	}
	return len(text)
}

// lineAround returns the line that holds an offset, to at most reach bytes on
// either side of it.
func lineAround(text string, at, reach int) note.Span {
	start := at
	for start > max(0, at-reach) && text[start-1] != '\n' && text[start-1] != '\r' {
		start--
	}
	return note.Span{Start: start, End: at + lineSize(text[at:min(len(text), at+reach)])}
}

// cut returns the snippet around marks, which start on one line.
func cut(text string, marks []mark) Snippet {
	first, last := marks[0].Start, marks[len(marks)-1].End
	line := lineAround(text, first, 2*snippetSize)
	start, end := line.Start, line.End
	last = min(last, end)
	if end-start > snippetSize {
		start = max(start, min(first-snippetSize/4, end-snippetSize))
		end = min(end, max(last, start+snippetSize))
		// Cut between words where there are any, and never within a character.
		if i := strings.IndexByte(text[start:first], ' '); i >= 0 && start > line.Start {
			start += i
		}
		if i := strings.LastIndexByte(text[last:end], ' '); i >= 0 && end < line.End {
			end = last + i
		}
	}
	for start < first && (!utf8.RuneStart(text[start]) || text[start] == ' ' || text[start] == '\t') {
		start++
	}
	for end > start && end < len(text) && !utf8.RuneStart(text[end]) {
		end--
	}
	for end > last && text[end-1] == ' ' {
		end--
	}
	s := Snippet{Line: note.LineAt(text, first), Text: strings.Clone(text[start:end]), Matches: make([][2]int, 0, len(marks))}
	for _, m := range marks {
		from, to := m.Start-start, min(m.End, end)-start
		if n := len(s.Matches) - 1; n >= 0 && from <= s.Matches[n][1] {
			s.Matches[n][1] = max(s.Matches[n][1], to)
		} else if from < to {
			s.Matches = append(s.Matches, [2]int{from, to})
		}
	}
	return s
}
