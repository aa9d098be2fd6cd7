package note

import (
	"slices"
	"strings"
)

// LineEnd returns the line end that text uses first, or "\n" if it has none.
func LineEnd(text string) string {
	switch i := strings.IndexAny(text, "\r\n"); {
	case i < 0 || text[i] == '\n':
		return "\n"
	case strings.HasPrefix(text[i:], "\r\n"):
		return "\r\n"
	}
	return "\r"
}

// LineAt returns the number of the line that holds the byte at offset.
func LineAt(text string, offset int) int {
	offset = max(0, min(offset, len(text)))
	before := text[:offset]
	line := 1 + strings.Count(before, "\n")
	if returns := strings.Count(before, "\r"); returns > 0 {
		line += returns - strings.Count(text[:min(offset+1, len(text))], "\r\n")
	}
	return line
}

// lineTable holds the offset at which each line starts, then the text's length.
type lineTable []int32

func appendLines(table lineTable, text string) lineTable {
	returns := strings.IndexByte(text, '\r') >= 0
	for at := 0; at < len(text); at++ {
		table = append(table, int32(at))
		if returns {
			for at < len(text) && !isLineEnd(text[at]) {
				at++
			}
			if strings.HasPrefix(text[at:], "\r\n") {
				at++
			}
		} else if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
			at += i
		} else {
			break
		}
	}
	return append(table, int32(len(text)))
}

func (t lineTable) count() int { return len(t) - 1 }

// at returns the number of the line that holds the byte at offset.
func (t lineTable) at(offset int) int {
	line, _ := slices.BinarySearch(t[:t.count()], int32(offset)+1)
	return max(line, 1)
}

// span returns lines first through last, with the last one's line end.
func (t lineTable) span(first, last int) Span { return Span{int(t[first-1]), int(t[last])} }

// content returns a line without its line end.
func (t lineTable) content(text string, line int) Span {
	s := t.span(line, line)
	for s.End > s.Start && isLineEnd(text[s.End-1]) {
		s.End--
	}
	return s
}

func (s Span) of(text string) string { return text[s.Start:s.End] }

func (s Span) empty() bool { return s.Start == s.End }

// trim returns s without the white space at its ends.
func (s Span) trim(text string) Span {
	for s.End > s.Start && isSpace(text[s.End-1]) {
		s.End--
	}
	for s.Start < s.End && isSpace(text[s.Start]) {
		s.Start++
	}
	return s
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }
func isBlank(c byte) bool   { return c == ' ' || c == '\t' }
func isSpace(c byte) bool   { return isBlank(c) || isLineEnd(c) }
func isDigit(c byte) bool   { return c >= '0' && c <= '9' }
func isLetter(c byte) bool  { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isPunctuation(c byte) bool { return c > ' ' && c < 0x7f && !isDigit(c) && !isLetter(c) }

// skipBlanks returns the first offset from at on that is no space or tab.
func skipBlanks(s string, at int) int {
	for at < len(s) && isBlank(s[at]) {
		at++
	}
	return at
}

// skipWhite is skipBlanks across line ends.
func skipWhite(s string, at int) int {
	for at < len(s) && isSpace(s[at]) {
		at++
	}
	return at
}

// run returns how many times c repeats at the start of s.
func run(s string, c byte) int {
	n := 0
	for n < len(s) && s[n] == c {
		n++
	}
	return n
}
