package merge

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const contextLines = 3

// Diff returns the unified diff of two texts, or "" if they are equal. A line
// that ends in a lone CR is printed with an LF after it.
func Diff(fromName, toName, from, to string) string {
	if from == to {
		return ""
	}
	a, b := split(from), split(to)
	var out strings.Builder
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", Label(fromName), Label(toName))
	for hunks := align(a, b); len(hunks) > 0; {
		n := 1
		for n < len(hunks) && hunks[n].a0-hunks[n-1].a1 <= 2*contextLines {
			n++
		}
		first, last := hunks[0], hunks[n-1]
		above, below := min(contextLines, first.a0), min(contextLines, a.count()-last.a1)
		fmt.Fprintf(&out, "@@ -%s +%s @@\n", lineRange(first.a0-above, last.a1+below), lineRange(first.b0-above, last.b1+below))
		at := first.a0 - above
		for _, h := range hunks[:n] {
			printLines(&out, ' ', a, at, h.a0)
			printLines(&out, '-', a, h.a0, h.a1)
			printLines(&out, '+', b, h.b0, h.b1)
			at = h.a1
		}
		printLines(&out, ' ', a, at, at+below)
		hunks = hunks[n:]
	}
	return out.String()
}

// Label returns a path as a diff names it: quoted, if it could pass for lines of the diff.
func Label(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

func lineRange(from, to int) string {
	switch to - from {
	case 0:
		return strconv.Itoa(from) + ",0"
	case 1:
		return strconv.Itoa(to)
	}
	return strconv.Itoa(from+1) + "," + strconv.Itoa(to-from)
}

func printLines(out *strings.Builder, mark byte, l lines, from, to int) {
	for i := from; i < to; i++ {
		line := l.at(i)
		out.WriteByte(mark)
		out.WriteString(line)
		switch line[len(line)-1] {
		case '\n':
		case '\r':
			out.WriteByte('\n')
		default:
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
