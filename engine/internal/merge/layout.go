package merge

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// layout is what belongs to a whole file and to none of its lines. It is merged
// apart from them, so that appending to a note with no last newline does not
// count as editing its last line, nor a new line end as editing every line.
type layout struct {
	bom     string
	lineEnd string // that of the first line
	open    bool   // the last line has no line end
}

var byteOrders = map[string]encoding.Encoding{
	"\xef\xbb\xbf": encoding.Nop,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// unwrap takes the layout off a file. What the file is too short to show is
// taken from like.
func unwrap(file string, like layout) (string, layout) {
	l, text := layout{lineEnd: like.lineEnd, open: like.open}, file
	for bom, enc := range byteOrders {
		if rest, ok := strings.CutPrefix(file, bom); ok {
			decoded, _ := enc.NewDecoder().String(rest)
			if back, _ := enc.NewEncoder().String(decoded); back == rest {
				l.bom, text = bom, decoded
			}
		}
	}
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
	return utf8.ValidString(text) && (l.bom != "" || utf8.RuneCountInString(text) < len(text))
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
		if utf8.ValidString(line) {
			b.WriteString(line)
			continue
		}
		for _, c := range []byte(line) {
			r := charmap.Windows1252.DecodeByte(c)
			if r == utf8.RuneError {
				r = rune(c) // an unassigned byte stands for itself, as when a note is read
			}
			b.WriteRune(r)
		}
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
		if cut := strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"); cut != "" && !endsLine(cut) {
			text = cut
		}
	}
	if l.bom != "" {
		text, _ = byteOrders[l.bom].NewEncoder().String(text)
	}
	return l.bom + text
}

// changed returns the value that differs from base, ours if both do.
func changed[T comparable](base, ours, theirs T) T {
	if ours == base {
		return theirs
	}
	return ours
}
