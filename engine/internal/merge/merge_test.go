package merge

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// spell makes a line of each character; "_" is a blank one.
func spell(s string) string {
	var b strings.Builder
	for _, c := range s {
		b.WriteString(strings.Trim(string(c), "_") + "\n")
	}
	return b.String()
}

func TestMergeKeepsBothSidesChanges(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"adjacent edits", "abcd", "aBcd", "abCd", "aBCd"},
		{"undo of an append under another", "xA", "xAB", "x", "xB"},
		{"undo of an insertion after another", "xAy", "xBAy", "xy", "xBy"},
		{"undo of a paragraph, written under", "p_A_q", "p_AB_q", "p_q", "pB_q"},
		{"undo of a paragraph, followed by another", "p_A_q", "p_A_B_q", "p_q", "p_B_q"},
		{"undo of a repeated line", "xx", "xxB", "x", "xB"},
		{"the same edit", "abc", "aBcd", "aBc", "aBcd"},
		{"the same edit within a larger one", "abcd", "aBCd", "aBcd", "aBCd"},
		{"the same edit and a line more", "abc", "aBNc", "aBc", "aBNc"},
		{"the same insertion after an edit", "abc", "aBNc", "abNc", "aBNc"},
		{"the same insertion before an edit", "abc", "aNBc", "aNbc", "aNBc"},
		{"the same deletion among repeats", "apxxxqb", "Apxxqb", "apxxqB", "ApxxqB"},
		{"overlapping deletions", "abcde", "ade", "abe", "ae"},
		{"one append within the other", "x", "xA", "xAB", "xAB"},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			text := func(s string) string { return strings.ReplaceAll(spell(s), "\n", end) }
			for _, sides := range [][2]string{{c.ours, c.theirs}, {c.theirs, c.ours}} {
				if got, conflicts := Merge(text(c.base), text(sides[0]), text(sides[1])); got != text(c.want) || conflicts != nil {
					t.Errorf("%s: got %q, %v; want %q", c.name, got, conflicts, text(c.want))
				}
			}
		}
	}
}

func TestMergeOfWholeFiles(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"both append", "x\n", "x\n\nA\n", "x\n\nB\n", "x\n\nA\n\nB\n"},
		{"both start", "", "A\n", "B\n", "A\nB\n"},
		{"no last newline", "x", "x\nA", "x\nB", "x\nA\nB"},
		{"undo with no last newline", "x\r\nA", "x\r\nA\r\nB", "x", "x\r\nB"},
		{"one ends the last line", "x\ny", "X\ny", "x\ny\n", "X\ny\n"},
		{"one converts line ends", "a\nb\n", "a\r\nb\r\n", "a\nB\n", "a\r\nB\r\n"},
		{"mixed line ends stay", "a\nb\r\nc\n", "A\nb\r\nc\n", "a\nb\r\nC\n", "A\nb\r\nC\n"},
		{"BOM", "\ufeffa\n", "\ufeffA\n", "\ufeffN\na\n", "\ufeffN\nA\n"},
		{"UTF-16", "\xff\xfea\x00", "\xff\xfea\x00\n\x00\n\x01", "\xff\xfeA\x00", "\xff\xfeA\x00\n\x00\n\x01"},
		{"Windows-1252", "\xef\nb\n", "\xef\nB\n", "\xe9\nb\n", "\xe9\nB\n"},
	} {
		if got, conflicts := Merge(c.base, c.ours, c.theirs); got != c.want || conflicts != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, conflicts, c.want)
		}
	}
}

func TestOverlapsAreConflicts(t *testing.T) {
	for _, c := range []struct {
		name, base, ours, theirs string
		want                     Conflict
	}{
		{"two edits of a line", "abc", "aXc", "aYc", Conflict{2, "b\n", "X\n", "Y\n"}},
		{"an edit of a deleted line", "abc", "ac", "aYc", Conflict{2, "b\n", "", "Y\n"}},
		{"an insertion amid deleted lines", "abcd", "abNcd", "ad", Conflict{2, "b\nc\n", "b\nN\nc\n", ""}},
		{"a shared edit, then an edit of a deleted line", "abcd", "aBd", "aBCd", Conflict{2, "b\nc\n", "B\n", "B\nC\n"}},
	} {
		got, conflicts := Merge(spell(c.base), spell(c.ours), spell(c.theirs))
		if got != spell(c.ours) || !reflect.DeepEqual(conflicts, []Conflict{c.want}) {
			t.Errorf("%s: got %q, %+v", c.name, got, conflicts)
		}
	}
}

// Each line is given to one side to edit, delete or insert before, so the right
// result is known.
func TestEditsOfDifferentLinesAlwaysMerge(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		var base, want string
		var sides [2]string
		for i := range r.IntN(14) {
			line := fmt.Sprintf("line %d\n", i)
			edited := []string{line, line, "", "edited " + line, "before " + line + line}[r.IntN(5)]
			s := r.IntN(2)
			base, want, sides[s], sides[1-s] = base+line, want+edited, sides[s]+edited, sides[1-s]+line
		}
		if got, conflicts := Merge(base, sides[0], sides[1]); got != want || conflicts != nil {
			t.Fatalf("base %q\nours %q\ntheirs %q\ngot %q, %v\nwant %q", base, sides[0], sides[1], got, conflicts, want)
		}
	}
}

func TestCleanMergeAmongRepeatsLosesAndRevivesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	clean := 0
	for range 5000 {
		var base []string
		for i := range r.IntN(16) {
			base = append(base, []string{"\n", "- x\n", fmt.Sprintf("u%d\n", i)}[r.IntN(3)])
		}
		sides := [2][]string{slices.Clone(base), slices.Clone(base)}
		for s := range sides {
			for k := range r.IntN(4) {
				if at := r.IntN(len(sides[s]) + 1); at < len(sides[s]) && r.IntN(2) == 0 {
					sides[s] = slices.Delete(sides[s], at, at+1)
				} else {
					sides[s] = slices.Insert(sides[s], at, []string{"\n", fmt.Sprintf("u%d.%d\n", s, k)}[r.IntN(2)])
				}
			}
		}
		got, conflicts := Merge(strings.Join(base, ""), strings.Join(sides[0], ""), strings.Join(sides[1], ""))
		if conflicts != nil {
			continue
		}
		clean++
		for _, line := range slices.Concat(base, sides[0], sides[1]) {
			want := 1
			if slices.Contains(base, line) && (!slices.Contains(sides[0], line) || !slices.Contains(sides[1], line)) {
				want = 0
			}
			if line[0] == 'u' && strings.Count(got, line) != want {
				t.Fatalf("want %q %d times in %q\nbase %q\nsides %q", line, want, got, base, sides)
			}
		}
	}
	if clean < 4000 {
		t.Errorf("only %d of 5000 merged", clean)
	}
}

func TestMergeNeverBreaksFrontmatter(t *testing.T) {
	block := func(yaml string) string { return "---\n" + yaml + "---\nx\n" }
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"two keys", block("a: 1\n"), block("a: 1\nb: 1\n"), block("a: 1\nc: 1\n"), block("a: 1\nb: 1\nc: 1\n")},
		{"one key twice", block("a: 1\n"), block("a: 1\nb: 1\n"), block("a: 1\nb: 2\n"), ""},
		{"two new blocks", "x\n", block("a: 1\n"), block("b: 1\n"), ""},
		{"text above a new block", "x\n", "w\nx\n", block("b: 1\n"), ""},
	} {
		if got, conflicts := Merge(c.base, c.ours, c.theirs); (conflicts != nil) != (c.want == "") || conflicts == nil && got != c.want {
			t.Errorf("%s: got %q, %v", c.name, got, conflicts)
		}
	}
}
