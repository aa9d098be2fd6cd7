package merge

import (
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/note"
)

// layout is what belongs to a whole file and to none of its lines. It is merged
// apart from them, so that appending to a note with no last newline does not
// count as editing its last line, nor a new line end as editing every line.
type layout struct {
	bom     note.Encoding // what its byte order mark announces; UTF8 if it has none
	lineEnd string        // that of the first line
	open    bool          // the last line has no line end
}

// unwrap takes the layout off a file. What the file is too short to show is
// taken from like.
func unwrap(file string, like layout) (string, layout) {
	text, bom := note.CutBOM(file)
	l := layout{bom: bom, lineEnd: like.lineEnd, open: like.open}
	if i := strings.IndexAny(text, "\r\n"); i >= 0 {
		l.lineEnd = text[i : i+1]
		if strings.HasPrefix(text[i:], "\r\n") {
			l.lineEnd = "\r\n"
		}
	}
	if text != "" {
		l.open = !endsLine(text)
	}
	return text, l
}

// isUnicode reports whether an unwrapped text shows that its file is in UTF-8 or
// UTF-16. Plain ASCII does not: it is Windows-1252 just as well.
func (l layout) isUnicode(text string) bool {
	return utf8.ValidString(text) && (l.bom != note.UTF8 || utf8.RuneCountInString(text) < len(text))
}

// asUTF8 reads the lines that are not UTF-8 as Windows-1252. Going by lines keeps
// one stray byte in a UTF-8 file from garbling the rest of it.
func asUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	lines := split(text)
	for i := range lines.count() {
		line := lines.at(i)
		if !utf8.ValidString(line) {
			line = note.FromWindows1252(line)
		}
		b.WriteString(line)
	}
	return b.String()
}

// uniform reports whether every line end in text is l's.
func (l layout) uniform(text string) bool {
	return strings.Count(text, "\r")+strings.Count(text, "\n") == len(l.lineEnd)*strings.Count(text, l.lineEnd)
}

// wrap puts the layout on a text whose last line is ended.
func (l layout) wrap(text string) string {
	if l.open {
		// A last line that is blank would vanish with its line end.
		if cut := withoutLastLineEnd(text); cut != "" && !endsLine(cut) {
			text = cut
		}
	}
	return note.AddBOM(text, l.bom)
}

// changed returns the value that differs from base, ours if both do.
func changed[T comparable](base, ours, theirs T) T {
	if ours == base {
		return theirs
	}
	return ours
}
