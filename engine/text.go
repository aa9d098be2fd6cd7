package engine

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/slice"
)

// DecodeText returns a file's text as the engine reads it, with no byte order
// mark. isUnicode is false if data is neither UTF-8 nor UTF-16 with a mark, and
// so was read as Windows-1252.
func DecodeText(data []byte) (text string, isUnicode bool) {
	text, enc := note.Decode(data)
	return text, enc.IsUnicode()
}

// Markup is where some of a note's syntax stands in its text. Offsets count bytes
// of the text as it was given, with any byte order mark.
type Markup struct {
	Keys []string // of the top-level properties, in order
	Tags []int    // where the name of each tag in the body starts, in order
}

// MarkupOf reads text as the engine would read a note. It is UTF-8; see [DecodeText].
func MarkupOf(text string) Markup {
	n, _ := note.ParseMarkup(strings.TrimPrefix(text, "\ufeff"))
	mark := len(text) - len(n.Text)
	return Markup{
		Keys: slice.Map(n.Properties, func(p note.Property) string { return p.Key }),
		Tags: slice.Map(n.BodyTags, func(t note.Tag) int { return mark + t.Span.Start }),
	}
}
