package merge

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestDiffIsUnified(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"", "a\n", "@@ -0,0 +1 @@\n+a\n"},
		{"a\nb\n", "", "@@ -1,2 +0,0 @@\n-a\n-b\n"},
		{"a", "a\n", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n"},
		{"a\r\nb\r\n", "a\r\nc\r\n", "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n"},
		{"a\rb\r", "a\rc\r", "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n"},
		{spell("abcdefghij"), spell("ANbcdefghi"), "@@ -1,4 +1,5 @@\n-a\n+A\n+N\n b\n c\n d\n@@ -7,4 +8,3 @@\n g\n h\n i\n-j\n"},
	} {
		if got := Diff("x", "y\n", c.from, c.to); got != "--- x\n+++ \"y\\n\"\n"+c.want {
			t.Errorf("%q to %q: got %q", c.from, c.to, got)
		}
	}
	if got := Diff("x", "y", "a", "a"); got != "" {
		t.Errorf("equal texts: got %q", got)
	}
}

func TestHunksRebuildTheNewText(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for i := range 2000 {
		size, kinds := 20, 2+r.IntN(30)
		if i%50 == 0 {
			size = 1000 // more differences than lcs will look for
		}
		random := func() lines {
			var b strings.Builder
			for range r.IntN(size) {
				fmt.Fprintln(&b, r.IntN(kinds))
			}
			return split(b.String())
		}
		a, b := random(), random()
		got, at := "", 0
		for _, h := range align(a, b) {
			got += a.cut(at, h.a0)
			if len(got) != int(b.starts[h.b0]) {
				t.Fatalf("%q to %q: hunk %v is misplaced", a.text, b.text, h)
			}
			got, at = got+b.cut(h.b0, h.b1), h.a1
		}
		if got += a.cut(at, a.count()); got != b.text {
			t.Fatalf("%q to %q: got %q", a.text, b.text, got)
		}
	}
}

func numbered(count, editEvery, kinds int) string {
	var b strings.Builder
	for i := range count {
		if editEvery > 0 && i%editEvery == 0 {
			b.WriteString("edited ")
		}
		fmt.Fprintf(&b, "line %07d of a long note, with a few more words after it\n", i%kinds)
	}
	return b.String()
}

func TestManyEditsStaySeparateHunks(t *testing.T) {
	if got := strings.Count(Diff("a", "b", numbered(5000, 0, 5000), numbered(5000, 10, 5000)), "\n-line"); got != 500 {
		t.Errorf("%d lines removed, want 500", got)
	}
}

func BenchmarkDiff30MB(b *testing.B) {
	const count = 500_000
	for _, c := range []struct{ name, from, to string }{
		{"append", numbered(count, 0, count), numbered(count+1, 0, count+1)},
		{"scattered", numbered(count, 0, count), numbered(count, 10, count)},
		{"repeats", numbered(count, 0, 7), numbered(count, 10, 7)},
		{"short lines", strings.Repeat("a\nb\n", 15*count), strings.Repeat("b\nb\na\n", 10*count)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Diff("a", "b", c.from, c.to)
			}
		})
	}
}
