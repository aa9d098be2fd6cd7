package search

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSnippetsOfOddNotesAreWellFormed(t *testing.T) {
	rnd, files := rand.New(rand.NewPCG(9, 10)), map[string]string{"empty.md": "", "front.md": "---\na: b\n---"}
	for i := range 30 {
		files[fmt.Sprint(i, ".md")] = randomOf(rnd, rnd.IntN(120), "a", "b", "aB", "é", "図", "書", "🌱", " ", " ", "\t", "\n", "\r", "\r\n", "\n\n",
			"\n# ", "\n- [ ] ", "\n- [k] ", " #t ", "[[1]]", "data:a/b,", "---\n", "C++", strings.Repeat("図", 90), strings.Repeat(" ", 300))
	}
	v, lineEnd, seen := viewOf(t, files), regexp.MustCompile("\r\n|\r|\n"), 0
	for i := range 600 {
		req := Request{Any: i%2 == 0, Query: randomOf(rnd, 1+rnd.IntN(4), "a ", "b* ", "e~ ", "図 ", "書図 ", "🌱 ", `"a b" `, "c++ ", "OR ", "-", "(",
			"line:", "block:", "section:", "task:", `task:"" `, "tag:t ", "category:k ", "links-to:1 ", "/^/ ", "/$/ ", `/\s+/ `, `/a\n/ `, "/.*/ ", `/\n\n./ `)}
		if _, err := New(v, req); err != nil {
			continue
		}
		details, _ := top(v, req, 5)
		for _, d := range details {
			lines := lineEnd.Split(files[d.Entry.Path], -1)
			for _, s := range d.Snippets {
				ok, last := utf8.ValidString(s.Text) && len(s.Text) <= 3*snippetSize && strings.Contains(lines[s.Line-1], s.Text), -1
				for _, m := range s.Matches {
					ok, last = ok && last < m[0] && m[0] < m[1] && m[1] <= len(s.Text) && utf8.ValidString(s.Text[m[0]:m[1]]), m[1]
				}
				if seen++; !ok {
					t.Fatalf("%+v gives %#v of %q", req, s, files[d.Entry.Path])
				}
			}
		}
	}
	if seen < 2000 {
		t.Errorf("only %d snippets were checked", seen)
	}
}
