package embed

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/note"
)

const (
	// MaxPassage is the most bytes of a note in one passage: some 300 tokens of
	// English, where small models take 512.
	MaxPassage = 1200
	// maxPassages bounds the work and memory that one note can ask for.
	maxPassages = 10_000
	maxContext  = 160 // bytes of a title, and of a heading
	maxWord     = 200 // a longer run of ASCII is data, such as an inlined image
)

// Passage is a part of a note that gets one vector. It is one block, or a part
// of a long one, so that an edit leaves the passages of other blocks as they were.
type Passage struct {
	Span    note.Span // in the note's SearchText; empty if there is only a heading or a title
	Heading string    // the nearest above
}

// Cut returns a note's passages, in order. There is always at least one.
func Cut(n *note.Note) []Passage {
	text := n.SearchText()
	var passages []Passage
	headings, heading, bare := n.Headings, note.Heading{}, false
	endSection := func() {
		if bare {
			passages = append(passages, Passage{note.Span{Start: heading.Span.Start, End: heading.Span.Start}, heading.Text})
		}
	}
	edges := blockEdges(n, text)
	for i := 1; i < len(edges) && len(passages) < maxPassages; i++ {
		start, end := edges[i-1], edges[i]
		if len(headings) > 0 && headings[0].Span.Start <= start {
			endSection()
			heading, headings, bare = headings[0], headings[1:], true
		}
		for start = max(start, heading.Span.End); start < end && len(passages) < maxPassages; {
			cut := start + breakBefore(text[start:end], MaxPassage)
			if span := trim(text, start, cut); hasWords(text[span.Start:span.End]) {
				passages, bare = append(passages, Passage{span, heading.Text}), false
			}
			start = cut
		}
	}
	endSection()
	if len(passages) == 0 {
		return []Passage{{Span: note.Span{Start: n.Frontmatter.End, End: n.Frontmatter.End}}}
	}
	return passages
}

// blockEdges returns where the body's blocks and headings start and end. What
// lies between two blocks is text too.
func blockEdges(n *note.Note, text string) []int {
	edges := []int{n.Frontmatter.End, len(text)}
	for _, b := range n.Blocks {
		edges = append(edges, b.Span.Start, b.Span.End)
	}
	for _, h := range n.Headings {
		edges = append(edges, h.Span.Start, h.Span.End)
	}
	for i := 0; n.Canvas && i < len(text); i++ { // a card to a line
		if text[i] == '\n' {
			edges = append(edges, i)
		}
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

// breakBefore returns where to cut text so that the first part has at most limit
// bytes: after a line, a sentence or a word, if one ends late enough.
func breakBefore(text string, limit int) int {
	if len(text) <= limit {
		return len(text)
	}
	for _, mark := range []string{"\n", "\r", ". ", "。", " "} {
		if at := strings.LastIndex(text[:limit], mark); at >= limit/2 {
			return at + len(mark)
		}
	}
	for cut := limit; cut > max(0, limit-utf8.UTFMax); cut-- {
		if utf8.RuneStart(text[cut]) {
			return cut
		}
	}
	return limit
}

// Clip returns the start of text, in at most limit bytes.
func Clip(text string, limit int) string { return text[:breakBefore(text, limit)] }

func trim(text string, start, end int) note.Span {
	rest := strings.TrimLeftFunc(text[start:end], unicode.IsSpace)
	start = end - len(rest)
	return note.Span{Start: start, End: start + len(strings.TrimRightFunc(rest, unicode.IsSpace))}
}

func isData(word string) bool {
	return len(word) > maxWord && utf8.RuneCountInString(word) == len(word)
}

func hasWords(text string) bool {
	for word := range strings.FieldsSeq(text) {
		if !isData(word) && strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
			return true
		}
	}
	return false
}

// AppendText appends what is sent for the passage, given its note's title and
// SearchText: the title, the heading and the words, a line each.
func (p Passage) AppendText(buf []byte, title, text string) []byte {
	buf = append(buf, Clip(title, maxContext)...)
	if p.Heading != "" && p.Heading != title {
		buf = append(append(buf, '\n'), Clip(p.Heading, maxContext)...)
	}
	gap := byte('\n')
	for word := range strings.FieldsSeq(text[p.Span.Start:p.Span.End]) {
		if !isData(word) {
			buf, gap = append(append(buf, gap), word...), ' '
		}
	}
	return buf
}

// Earlier returns what the passage would have been before whole lines were added
// at its end, or at its start, longest first in each case. It leaves out none of
// the ways to have added up to 16 lines.
func (p Passage) Earlier(text string) []Passage {
	const lines = 16
	var earlier []Passage
	for span := p.Span; len(earlier) < lines; {
		at := strings.LastIndexAny(text[span.Start:span.End], "\r\n")
		if at < 0 {
			break
		}
		span = trim(text, span.Start, span.Start+at)
		earlier = append(earlier, Passage{span, p.Heading})
	}
	for span, n := p.Span, len(earlier); n > 0; n-- {
		at := strings.IndexAny(text[span.Start:span.End], "\r\n")
		span = trim(text, span.Start+at+1, span.End)
		earlier = append(earlier, Passage{span, p.Heading})
	}
	return earlier
}
