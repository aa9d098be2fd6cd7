package catalog

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

// crowdOf returns n notes that share a name and a permalink.
func crowdOf(n int) *Catalog {
	entries := []*Entry{entry("index.md"), entry("other.md=same-7")}
	for i := range n {
		entries = append(entries, entry(fmt.Sprintf("d%06d/index.md=same", i)))
	}
	return New(entries)
}

func BenchmarkCrowd(b *testing.B) {
	for _, n := range []int{100, 10_000} {
		c := crowdOf(n)
		last := c.Get(fmt.Sprintf("d%06d/index.md", n-1))
		run := func(what string, do func()) {
			b.Run(fmt.Sprint(what, "/", n), func(b *testing.B) {
				for b.Loop() {
					do()
				}
			})
		}
		for what, target := range map[string]string{"relative": "../index.md", "by name": "index", "broken": "/gone/index"} {
			run(what, func() { c.Resolve(last, note.Link{Form: note.Markdown, Target: target}) })
		}
		run("Permalink", func() { c.Permalink(last) })
		permalink := c.Permalink(last)
		run("ByPermalink", func() { c.ByPermalink(permalink) })
	}
}

func TestALinkLeadsWhereTryingEveryFileWouldLead(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	dir := func() string { return pick("", "a/", "A/", "b/") + pick("", "", "a/", "c/") }
	base := func() string { return pick("x", "X") + pick("", ".md", ".md", ".MD", ".markdown", ".md.md") }
	for range 200 {
		c := New(nil)
		for range 1 + r.IntN(50) {
			e := entry(dir() + base())
			if r.IntN(10) == 0 {
				e.Kind = Symlink
			}
			c.Put(e)
		}
		all := slices.Collect(c.All())
		for range 100 {
			from, form := all[r.IntN(len(all))], []note.LinkForm{note.Wiki, note.Markdown}[r.IntN(2)]
			target := pick("", "", "/", "./", "../", "../../") + dir() + base() + pick("", "", "", "", "/", "/.")
			s := newRoute(from, target, form)
			want, wantRule := s.best(slices.Collect(c.named(s.nameKey)))
			if got, rule := c.reached(s); got != want || rule != wantRule {
				t.Fatalf("%q in %q leads to %+v by rule %d, want %+v by rule %d", target, from.Path, got, rule, want, wantRule)
			}
		}
	}
}
