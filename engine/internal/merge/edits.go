package merge

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/position"
)

// A splice puts text in the place of old[start:end].
type splice struct {
	start, end int
	text       string
}

// splices returns what turns one text into another, each no wider than its change.
func splices(from, to string) (list []splice) {
	a, b := split(from), split(to)
	add := func(h hunk) {
		s := splice{start: int(a.starts[h.a0]), end: int(a.starts[h.a1]), text: b.cut(h.b0, h.b1)}
		if s = s.narrowed(from); s.start < s.end || s.text != "" {
			list = append(list, s)
		}
	}
	for _, h := range align(a, b) {
		if growth(h) != 0 {
			add(h)
			continue
		}
		for i := range h.a1 - h.a0 {
			add(hunk{h.a0 + i, h.a0 + i + 1, h.b0 + i, h.b0 + i + 1})
		}
	}
	return list
}

// narrowed leaves out what the old and the new text start and end with alike.
func (s splice) narrowed(text string) splice {
	old := text[s.start:s.end]
	canCut := func(s string, at int) bool {
		return at == 0 || at == len(s) || utf8.RuneStart(s[at]) && s[at-1:at+1] != "\r\n"
	}
	head := 0
	for head < min(len(old), len(s.text)) && old[head] == s.text[head] {
		head++
	}
	for !canCut(old, head) || !canCut(s.text, head) {
		head--
	}
	old, s.text = old[head:], s.text[head:]
	tail := 0
	for tail < min(len(old), len(s.text)) && old[len(old)-1-tail] == s.text[len(s.text)-1-tail] {
		tail++
	}
	for !canCut(old, len(old)-tail) || !canCut(s.text, len(s.text)-tail) {
		tail--
	}
	return splice{start: s.start + head, end: s.end - tail, text: s.text[:len(s.text)-tail]}
}

// Edits returns what an editor must do to turn one text into another. They are
// small, so that its cursor and marks stay where they are.
func Edits(from, to string, unit position.Unit) []position.TextEdit {
	ruler, edits := position.NewRuler(from, unit), []position.TextEdit{}
	for _, s := range splices(from, to) {
		// Neovim has no place after the last line end, and adds an empty line if it is asked for one.
		if s.start == len(from) && endsLine(from) {
			s.start = len(withoutLastLineEnd(from))
			s.text = from[s.start:] + s.text
		}
		edits = append(edits, position.TextEdit{Extent: ruler.Extent(s.start, s.end), Text: s.text})
	}
	return edits
}

func withoutLastLineEnd(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

// Distance returns how many bytes must go and come to turn one text into another.
func Distance(from, to string) (bytes int) {
	for _, s := range splices(from, to) {
		bytes += s.end - s.start + len(s.text)
	}
	return bytes
}

// LinesIn returns a function that says where a line of one text, counted from 0, is in
// a later version.
func LinesIn(from, to string) func(line int) int {
	hunks := align(split(from), split(to))
	return func(line int) int {
		before := sort.Search(len(hunks), func(i int) bool { return line < hunks[i].a0 })
		if before == 0 {
			return line
		}
		h := hunks[before-1]
		if line < h.a1 {
			return h.b0
		}
		return line - h.a1 + h.b1
	}
}

// AsBuffer returns a file's decoded text as the editor that holds buffer would
// show it. Editors hide a byte order mark, make line ends alike and add a last
// one, and none of that is an edit.
func AsBuffer(text, buffer string) string {
	text, own := unwrap(text, layout{lineEnd: "\n"})
	rest, like := unwrap(buffer, own)
	if like.uniform(rest) {
		text = strings.NewReplacer("\r\n", like.lineEnd, "\r", like.lineEnd, "\n", like.lineEnd).Replace(text)
	}
	if !endsLine(text) && (text != "" || endsLine(rest)) {
		text += like.lineEnd
	}
	if like.bom != note.UTF8BOM {
		like.bom = note.UTF8
	}
	return like.wrap(text)
}
