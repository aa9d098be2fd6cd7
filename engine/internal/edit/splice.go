package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// maxText is the length past which a text is too large for a note in any
// encoding. An edit that repeats its input stops there, before it builds the text.
const maxText = 3 * note.MaxSize

// A splice puts text in place of the bytes [start, end).
type splice struct {
	start, end int
	text       string
}

// spliced applies splices; those that start at one place keep their order. Of
// two that overlap the later is dropped, which reading the result back reveals.
func spliced(text string, splices ...splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Compare(a.start, b.start) })
	parts, at := make([]string, 0, 2*len(splices)+1), 0
	for _, s := range splices {
		if s.start >= at {
			parts, at = append(parts, text[at:s.start], s.text), s.end
		}
	}
	return strings.Join(append(parts, text[at:]), "")
}

// withLineEnd returns s with every line end made eol.
func withLineEnd(s, eol string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	return strings.ReplaceAll(s, "\n", eol)
}

func endsLine(s string) bool { return strings.HasSuffix(s, "\n") || strings.HasSuffix(s, "\r") }

func blank(s string) bool { return strings.Trim(s, " \t\r\n") == "" }

// lineStart returns where the line that holds offset starts.
func lineStart(text string, offset int) int { return strings.LastIndexAny(text[:offset], "\r\n") + 1 }

// lineStop returns where the line that holds offset stops, before its line end.
func lineStop(text string, offset int) int {
	if i := strings.IndexAny(text[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(text)
}

// nextLine returns where the line after the one that holds offset starts.
func nextLine(text string, offset int) int {
	stop := lineStop(text, offset)
	if strings.HasPrefix(text[stop:], "\r\n") {
		return stop + 2
	}
	return min(stop+1, len(text))
}
