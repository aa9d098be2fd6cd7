package merge

import "testing"

func TestAMergeHasOneEncoding(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"one converts to UTF-8", "\xe9\nb\n", "\xe9\nb\n\xfc\x80\x81\n", "é\nB\n", "é\nB\nü€\u0081\n"},
		{"one converts a line that the other edits", "\xe9\nb\n", "\xe9\xe9\nb\n", "é\nB\n", "éé\nB\n"},
		{"both convert", "\xe9\nb\n", "éé\nb\n", "é\nB\n", "éé\nB\n"},
		{"one converts from UTF-8", "é\nb\n", "\xe9\nb\n\xfc\n", "é\n図\n", "é\n図\nü\n"},
		{"each brings its own", "a\nb\n", "\xe9\nb\n", "a\nü\n", "é\nü\n"},
		{"one adds a BOM", "a\nb\n", "\xe9\nb\n", "\ufeffa\nB\n", "\ufeffé\nB\n"},
		{"one converts to UTF-16", "a\n", "a\n\xe9\n", "\xff\xfeA\x00\n\x00", "\xff\xfeA\x00\n\x00\xe9\x00\n\x00"},
		{"one has only ASCII left", "\xe9\nb\n", "\xe9\n\xfc\n", "e\nb\n", "e\n\xfc\n"},
		{"one mends a stray byte in UTF-8", "é\n\xff\n", "ü\né\n\xff\n", "é\ny\n", "ü\né\ny\n"},
		{"both keep a stray byte in UTF-8", "é\n\xff\n", "ü\né\n\xff\n", "é\n\xff\ny\n", "ü\né\n\xff\ny\n"},
	} {
		for _, sides := range [][2]string{{c.ours, c.theirs}, {c.theirs, c.ours}} {
			if got, conflicts := Merge(c.base, sides[0], sides[1]); got != c.want || conflicts != nil {
				t.Errorf("%s: got %q, %v; want %q", c.name, got, conflicts, c.want)
			}
		}
	}
}
