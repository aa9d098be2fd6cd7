package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// crowdOf returns n notes that share a name and a permalink.
func crowdOf(n int) *Catalog {
	entries := []*Entry{entry("index.md"), entry("other.md=same-7")}
	for i := range n {
		entries = append(entries, entry(fmt.Sprintf("posts/d%06d/index.md=same", i)))
	}
	return New(entries)
}

func BenchmarkCrowd(b *testing.B) {
	for _, n := range []int{100, 10_000} {
		c := crowdOf(n)
		last := c.Get(fmt.Sprintf("posts/d%06d/index.md", n-1))
		run := func(what string, do func()) {
			b.Run(fmt.Sprint(what, "/", n), func(b *testing.B) {
				for b.Loop() {
					do()
				}
			})
		}
		for what, target := range map[string]string{"relative": "../../index.md", "by name": "index", "by ending": "d000006/index", "broken": "/gone/index"} {
			run(what, func() { c.Resolve(last, note.Link{Form: note.Markdown, Target: target}) })
		}
		run("Permalink", func() { c.Permalink(last) })
		permalink := c.Permalink(last)
		run("ByPermalink", func() { c.ByPermalink(permalink) })
	}
}

func TestAPermalinkCostsTheSameHoweverManyWantIt(t *testing.T) {
	cost := func(n int) float64 {
		c := crowdOf(n)
		last := c.Get(fmt.Sprintf("posts/d%06d/index.md", n-1))
		return testing.AllocsPerRun(3, func() {
			if c.ByPermalink(c.Permalink(last)) != last {
				t.Fatal("its permalink leads elsewhere")
			}
		})
	}
	if few, many := cost(20), cost(2000); many > 2*few {
		t.Errorf("%v allocations among 20 notes, and %v among 2,000", few, many)
	}
}

func TestEachClaimantGetsTheNextSuffixThatNobodyWants(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 200 {
		c := New(nil)
		for i := range r.IntN(60) {
			wanted := []string{"p", "P", "p-", "p-0", "p-02", "p-2x", "p-2-1", "p-99999999999999999999", fmt.Sprint("P-", r.IntN(25))}[max(0, r.IntN(14)-5)]
			c.Put(entry(fmt.Sprintf("%d.md=%s", i, wanted)))
			c.Put(entry(fmt.Sprintf("%s.md", suffixed("p", r.IntN(25)))))
		}
		holders := map[string]*Entry{}
		for e := range c.All() {
			n := 0
			for claimant, awarded := range c.Awards(e.Wanted) {
				for n > 0 && first(c.Claimants(suffixed(e.Wanted, n))) != nil {
					n++
				}
				if want := suffixed(claimant.Wanted, n); awarded != want || claimant == e && c.Permalink(e) != want {
					t.Fatalf("%s is awarded %q and has %q, want %q", claimant.Path, awarded, c.Permalink(claimant), want)
				}
				holders[name.Fold(awarded)] = claimant
				n++
			}
		}
		for n := range 100 {
			if got := c.ByPermalink(suffixed("P", n)); got != holders[suffixed("p", n)] {
				t.Fatalf("suffix %d leads to %+v", n, got)
			}
		}
	}
}

func TestALinkLeadsWhereTryingEveryFileWouldLead(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	dir := func() string {
		return pick("", "a/", "A/", "b/", "ba/") + pick("", "", "a/", "c/", "a-c/") + pick("", "a/", "d/")
	}
	base := func() string { return pick("x", "X") + pick("", ".md", ".md", ".MD", ".markdown", ".md.md") }
	for range 80 {
		c := New(nil)
		for range 1 + r.IntN(1+r.IntN(6*crowd)) {
			e := entry(dir() + base())
			if name.Dir(e.Path) == "" && r.IntN(4) > 0 {
				continue // one in the root ends the search for most links
			}
			if r.IntN(10) == 0 {
				e.Kind = Symlink
			}
			c.Put(e)
		}
		for range 50 {
			if r.IntN(10) == 0 { // what was remembered must not outlast a change
				c.Put(entry(dir() + base()))
			} else if gone := c.Resolve(entry("other.md"), note.Link{Target: "x"}); gone != nil && r.IntN(10) == 0 {
				c.Delete(gone.Path)
			}
			from, form := entry(dir()+pick("", "e/")+"other.md"), []note.LinkForm{note.Wiki, note.Markdown}[r.IntN(2)]
			target := pick("", "", "/", "./", "../", "../../") + dir() + base() + pick("", "", "", "", "/", "/.")
			s := newRoute(from, target, form)
			want, wantRule := s.best(slices.Collect(c.named(s.nameKey)))
			if got, rule := c.reached(s); got != want || rule != wantRule {
				t.Fatalf("%q in %q leads to %+v by rule %d, want %+v by rule %d", target, from.Path, got, rule, want, wantRule)
			}
		}
	}
}

func TestAPermalinkCostsTheSameHoweverManyOfItsSuffixesAreWanted(t *testing.T) {
	cost := func(n int) float64 {
		c := crowdOf(2)
		last := c.Get("posts/d000001/index.md")
		for i := 1; i <= n; i++ {
			c.Permalink(last) // what this remembers must not outlast a change
			c.Put(entry(fmt.Sprintf("n%d.md=same-%[1]d", i)))
		}
		want := fmt.Sprint("same-", n+1)
		allocations := testing.AllocsPerRun(3, func() {
			if got := c.Permalink(last); got != want || c.ByPermalink(got) != last {
				t.Fatalf("got %s, want %s and that it leads back", got, want)
			}
		})
		c.Delete("n1.md")
		if got := c.Permalink(last); got != "same-1" {
			t.Errorf("got %s once same-1 was free", got)
		}
		return allocations
	}
	if small, large := cost(100), cost(1000); large > small+2 {
		t.Errorf("%v allocations with 100 suffixes, and %v with 1,000", small, large)
	}
}
