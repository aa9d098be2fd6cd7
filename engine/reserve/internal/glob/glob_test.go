package glob

import (
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func mustParse(t testing.TB, pattern string) *Glob {
	t.Helper()
	g, err := Parse(pattern)
	if err != nil {
		t.Fatalf("Parse(%q): %v", pattern, err)
	}
	return g
}

func overlap(a, b *Glob) bool {
	budget := Budget(1 << 30)
	return Overlap(a, b, &budget)
}

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"a/*/x.md", "*/b/*.md", true},
		{"a/*.md", "a/*.txt", false},
		{"**/*.md", "**/*.txt", false},
		{"**/*.md", "img/a.png", false},
		{"**/b.md", "notes/a.md", false},
		{"**/*.md", "img", true},
		{"docs", "docs/deep/a.md", true},
		{"docs", "docs2/a.md", false},
		{"v1.2", "v1.2/a.md", true},
		{"Node.js/", "node.js/a.md", true},
		{"*.md", "docs/a.md", false},
		{"a/**/z.md", "a/z.md", true},
		{"*.{md,txt}", "a.txt", true},
		{"*.{md,txt}", "**/*.png", false},
		{"{a,b/{c,d}}/x.md", "b/d/*.md", true},
		{"[a-m]*.md", "[!a-m]*.md", false},
		{"[A-M]*.md", "kale.md", true},
		{"Cre\u0300me.md", "CRÈME.md", true},
		{"Stra?e.md", "strabe.md", true},
		{"Straße.md", "STRASSE.md", true},
		{"./a//b.md", "/a/b.md", true},
		{"[draft] plan.md", `\[draft\] plan.md`, true},
		{"[2026-01-05] log.md", `\[2026*`, true},
		{"{{date}}.md", `\{\{date\}\}.md`, true},
		{`\[ab\].md`, "a.md", false},
		{`a\*.md`, "ab.md", false},
		{"a[,]{b,c}.md", "a,c.md", true},
	} {
		a, b := mustParse(t, c.a), mustParse(t, c.b)
		if overlap(a, b) != c.want || overlap(b, a) != c.want {
			t.Errorf("%q and %q: got %v and %v, want %v", c.a, c.b, overlap(a, b), overlap(b, a), c.want)
		}
	}
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{
		"", "/", ".", "../a", `a/\../b`, "{a,..}/b", "a[", "a[]", "[z-a]", "a{b", `a\`, "a\nb", "a\xff",
		strings.Repeat("a", 1025), strings.Repeat("{a,b}", 100), strings.Repeat("{", 1000),
	} {
		if _, err := Parse(pattern); err == nil {
			t.Errorf("Parse(%.30q) succeeded", pattern)
		}
	}
}

func TestASpentBudgetStopsAndAssumesOverlap(t *testing.T) {
	a := mustParse(t, strings.Repeat("*a", 400)+".md")
	b := mustParse(t, strings.Repeat("*a", 400)+".txt")
	if overlap(a, b) {
		t.Fatal("they do not overlap")
	}
	budget := Budget(10_000)
	if !Overlap(a, b, &budget) || !budget.Spent() || budget < -10_000 {
		t.Fatalf("budget left: %d", budget)
	}
	if a.Match(Split(strings.Repeat("a", 399) + ".md")) {
		t.Fatal("matched a name that is too short")
	}
}

// The patterns are small enough that if two overlap, one of the paths tried
// shows it. doublestar is the second opinion on what a pattern matches.
func TestOverlapAgreesWithBruteForce(t *testing.T) {
	for _, universe := range []struct {
		name         string
		atoms, items []string
		join         string
		most, deep   int
	}{
		{"within a name", []string{"a", "b", "?", "*", "[ab]", "[!a]", "{a,bc}"}, []string{"a", "b", "c"}, "", 3, 6},
		{"across names", []string{"a", "b", "*", "**", "*.md", "a.md", "{a,b.md}"}, []string{"a", "b", "a.md", "b.md"}, "/", 3, 5},
	} {
		t.Run(universe.name, func(t *testing.T) {
			paths := universe.items
			for level, n := paths, 1; n < universe.deep; n++ {
				var longer []string
				for _, path := range level {
					for _, item := range universe.items {
						longer = append(longer, path+universe.join+item)
					}
				}
				level, paths = longer, append(paths, longer...)
			}
			split := make([]Path, len(paths))
			for i, path := range paths {
				split[i] = Split(path)
			}
			random := rand.New(rand.NewPCG(5, 8))
			var patterns []string
			var globs []*Glob
			var matched []*big.Int
			for len(patterns) < 90 {
				atoms := make([]string, 1+random.IntN(universe.most))
				for i := range atoms {
					atoms[i] = universe.atoms[random.IntN(len(universe.atoms))]
				}
				pattern := strings.Join(atoms, universe.join)
				if universe.join == "" && strings.Contains(pattern, "**") {
					continue
				}
				g, bits := mustParse(t, pattern), new(big.Int)
				g.spelled = nil // its brackets are outside the alphabet
				for i, path := range paths {
					want := covers(pattern, path)
					if g.Match(split[i]) != want {
						t.Fatalf("%q on %q: want %v", pattern, path, want)
					}
					if want {
						bits.SetBit(bits, i, 1)
					}
				}
				patterns, globs, matched = append(patterns, pattern), append(globs, g), append(matched, bits)
			}
			seen := map[bool]int{}
			for i := range globs {
				for j := range globs {
					want := new(big.Int).And(matched[i], matched[j]).Sign() != 0
					if seen[want]++; overlap(globs[i], globs[j]) != want {
						t.Fatalf("%q and %q: want %v", patterns[i], patterns[j], want)
					}
				}
			}
			if seen[true] < 500 || seen[false] < 500 {
				t.Fatalf("the cases are lopsided: %v", seen)
			}
		})
	}
}

func covers(pattern, path string) bool {
	if head, ok := strings.CutSuffix(pattern, "{a,b.md}"); ok {
		return covers(head+"a", path) || covers(head+"b.md", path)
	}
	for strings.HasSuffix(pattern, "/**") {
		if pattern = strings.TrimSuffix(pattern, "/**"); !strings.HasSuffix(pattern, "/**") {
			return inOrAt(pattern, path)
		}
	}
	if strings.HasSuffix(pattern, ".md") {
		return doublestar.MatchUnvalidated(pattern, path)
	}
	return inOrAt(pattern, path)
}

func inOrAt(pattern, path string) bool {
	for !doublestar.MatchUnvalidated(pattern, path) {
		i := strings.LastIndexByte(path, '/')
		if i < 0 {
			return false
		}
		path = path[:i]
	}
	return true
}

func FuzzAQuotedPathOverlapsWhatMatchesIt(f *testing.F) {
	f.Add("a/{b,[c-e]}*/**/?.md", "a/d1/x.md")
	f.Fuzz(func(t *testing.T, pattern, path string) {
		g, err := Parse(pattern)
		quoted, err2 := Parse(Quote(path))
		if err == nil && err2 == nil && quoted.Match(Split(path)) && g.Match(Split(path)) && !overlap(g, quoted) {
			t.Fatalf("%q matches %q but does not overlap it", pattern, path)
		}
	})
}
