package merge

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/position"
)

func TestEditsTurnOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(18, 0))
	parts := []string{"a", "b", "é", "è", "😀", "😁", "\n", "\n", "\r\n", "\r"}
	text := func() string {
		var b strings.Builder
		for range random.IntN(12) {
			b.WriteString(parts[random.IntN(len(parts))])
		}
		return b.String()
	}
	for i := range 20_000 {
		from, to, unit := text(), text(), []position.Unit{"utf-8", "utf-16", "utf-32"}[i%3]
		got, ruler, next := from, position.NewRuler(from, unit), len(from)
		for _, e := range slices.Backward(Edits(from, to, unit)) {
			start, end := ruler.Offset(e.Extent.Start), ruler.Offset(e.Extent.End)
			if start > end || end > next {
				t.Fatalf("the edits from %q to %q overlap", from, to)
			}
			got, next = got[:start]+e.Text+got[end:], start
		}
		if got != to {
			t.Fatalf("in %s, the edits from %q to %q give %q", unit, from, to, got)
		}
	}
}

func TestAsBufferChangesOnlyWhatEditorsHide(t *testing.T) {
	for _, c := range []struct{ file, buffer, want string }{
		{"a\r\nb\r\n", "x\n", "a\nb\n"},
		{"a\nb", "x\r\n", "a\r\nb\r\n"},
		{"a\nb\n", "\ufeffx\ny", "\ufeffa\nb"},
		{"a\r\nb\n", "x\r\ny\n", "a\r\nb\n"},
		{"", "\n", "\n"},
		{"a\r\nb", "", "a\r\nb"},
	} {
		if got := AsBuffer(c.file, c.buffer); got != c.want {
			t.Errorf("%q beside %q is %q, want %q", c.file, c.buffer, got, c.want)
		}
	}
}
