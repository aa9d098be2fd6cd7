package merge

import (
	"testing"
)

func TestWhatAProgramGoesOnWritingFindsItsPlace(t *testing.T) {
	for _, c := range []struct{ name, base, late, now, want string }{
		{"both appended", "a\n", "a\nb\n", "a\nx\n", "a\nb\nx\n"},
		{"the rest of a line", "a\nha", "a\nhalf\nb\n", "a\nha\nx\n", "a\nhalf\nb\nx\n"},
		{"part of the rest of a line", "a\r\nh", "a\r\nhal", "a\r\nh\r\nx\r\n", "a\r\nhal\r\nx\r\n"},
		{"an edit further up", "a\nb\n", "a\nb\nc\n", "x\nb\n", "x\nb\nc\n"},
		{"a new text", "a\n", "a\nb\n", "x\n", "x\nb\n"},
		{"the same line twice", "a\n", "a\ntick\n", "a\ntick\n", "a\ntick\ntick\n"},
		{"both went on with one line", "ha", "half", "hat", ""},
		{"a line that is gone", "ha", "half", "x\n", ""},
		{"no continuation", "a\n", "b\n", "a\nx\n", ""},
		{"UTF-16", "a\x00\n\x00", "a\x00\n\x00b\x00", "a\x00\n\x00x\x00", ""},
	} {
		if got, ok := Continued(c.base, c.late, c.now); got != c.want || ok != (c.want != "") {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, ok, c.want)
		}
	}
}
