package merge

import "strings"

// lines is a text cut after each LF, CRLF or CR. It costs four bytes a line.
type lines struct {
	text   string
	starts []uint32 // one for each line, then len(text)
}

func split(text string) lines {
	starts := make([]uint32, 1, strings.Count(text, "\n")+2)
	for i := 0; i < len(text); i++ {
		last := i+1 == len(text)
		if c := text[i]; last || c == '\n' || c == '\r' && text[i+1] != '\n' {
			starts = append(starts, uint32(i+1))
		}
	}
	return lines{text, starts}
}

func (l lines) count() int { return len(l.starts) - 1 }

// at returns line i, with its line end.
func (l lines) at(i int) string { return l.cut(i, i+1) }

func (l lines) cut(from, to int) string { return l.text[l.starts[from]:l.starts[to]] }

func (l lines) list(from, to int) []string {
	out := make([]string, to-from)
	for i := range out {
		out[i] = l.at(from + i)
	}
	return out
}

func endsLine(s string) bool { return strings.HasSuffix(s, "\n") || strings.HasSuffix(s, "\r") }
