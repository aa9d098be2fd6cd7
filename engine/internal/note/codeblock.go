package note

import (
	"iter"
	"regexp"
	"strings"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// codeBlocks yields the language and the lines, without their margins, of each code block that
// is not empty and whose first line matches opening. Its groups are the fence and the language.
func (n *Note) codeBlocks(opening *regexp.Regexp) iter.Seq2[string, []Span] {
	return func(yield func(string, []Span) bool) {
		lines := ShapeOf(n.Text, Span{0, len(n.Text)}).Lines
		for i, first := range lines {
			if first.Kind != CodeLine || !first.Starts {
				continue
			}
			fence := opening.FindStringSubmatch(n.Text[first.Text:first.End])
			if fence == nil {
				continue
			}
			var parts []Span
			for _, l := range lines[i+1:] {
				if l.Kind != CodeLine || l.Starts || strings.HasPrefix(n.Text[l.Text:l.End], fence[1]) {
					break
				}
				parts = append(parts, Span{int(min(l.Text, l.Start+first.Text-first.Start)), int(l.End)})
			}
			if parts != nil && !yield(fence[2], parts) {
				return
			}
		}
	}
}

// A QueryBlock is a code block that Obsidian's search, Tasks or Dataview runs.
type QueryBlock struct{ Language, Text string }

// QueryLanguages are those of a [QueryBlock], parted by "|".
const QueryLanguages = "query|tasks|dataview|dataviewjs"

var queryFence = lazy.Regexp("^(```+|~~~+)[ \t]*(" + QueryLanguages + `)(?:\s|$)`)

// QueryBlocks returns those of a note, in order.
func (n *Note) QueryBlocks() (found []QueryBlock) {
	for language, parts := range n.codeBlocks(queryFence()) {
		found = append(found, QueryBlock{Language: language, Text: Span{parts[0].Start, parts[len(parts)-1].End}.of(n.Text)})
	}
	return found
}
