package note

import (
	"strings"
	"testing"
)

func TestTheBlockEndsAtTheFirstTrueFence(t *testing.T) {
	for _, c := range []struct{ name, block, body string }{
		{"LF", "---\na: 1\n---\n", "text\n---\n"},
		{"CRLF", "---\r\na: 1\r\n---\r\n", "text"},
		{"CR", "---\ra: 1\r---\r", "text"},
		{"CR before a later fence with LF", "---\na: 1\r---\r", "text\n---\n"},
		{"CR after the opening fence", "---\r\r\na: 1\n---\n", ""},
		{"TOML", "+++\na = 1\n+++\n", "text"},
		{"empty", "---\n---\n", "text"},
		{"blanks after the fences, and no last line end", "--- \na: 1\n---\t", ""},
		{"a fence inside a value", "---\na: |\n  ---\n  b\n---\n", "text"},
		{"a no-break space after a fence", "---\n---\u00a0\n---\n", "text"},
		{"longer than the library is given", "---\na: " + strings.Repeat("x", MaxFrontmatter) + "\n---\n", "text"},
		{"never closed", "", "---\na: 1\n"},
		{"closed only by an indented fence", "", "---\na: 1\n ---\n"},
		{"after a blank line", "", "\n---\na: 1\n---\n"},
	} {
		if got := Parse([]byte(c.block + c.body)).Frontmatter; got != (Span{End: len(c.block)}) {
			t.Errorf("%s: the frontmatter is %v, and should end at %d", c.name, got, len(c.block))
		}
	}
}
