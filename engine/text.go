package engine

import "github.com/syncd/syncd/engine/internal/note"

// DecodeText returns a file's text as the engine reads it, with no byte order
// mark. isUnicode is false if data is neither UTF-8 nor UTF-16 with a mark, and
// so was read as Windows-1252.
func DecodeText(data []byte) (text string, isUnicode bool) {
	text, enc := note.Decode(data)
	return text, enc.IsUnicode()
}
