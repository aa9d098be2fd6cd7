//go:build linux

package torture

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// A growth is work on an input of size n. The id keeps any two from being alike,
// or the small ones would be spared the learning of their words.
type growth struct {
	name  string
	usual int
	do    func(d *daemon, id string, n int)
}

func growths(r *rand.Rand) []growth {
	note := func(text func(id string, n int) string) func(*daemon, string, int) {
		return func(d *daemon, id string, n int) {
			d.succeed("PUT /v1/notes/"+id+".md", text(id, n)+"\n")
			d.succeed("PATCH /v1/notes/"+id+".md", `{"ops":[{"op":"set_property","key":"seen","value":true},{"op":"append","content":"end"}]}`)
			d.succeed("GET /v1/notes/"+id+".md", nil)
		}
	}
	lines := func(format string) func(id string, n int) string {
		return func(id string, n int) string { return numbered(strings.ReplaceAll(format, "%d", id+"x%d"), "\n", n) }
	}
	return []growth{
		{"bytes of prose", 20_000, note(func(_ string, n int) string { return prose(r, n) })},
		{"links", 200, note(lines("see [[%d]] and [x](absent%d.md)"))},
		{"headings", 200, note(lines("## Heading %d"))},
		{"tagged tasks", 200, note(lines("- [ ] task #tag%d"))},
		{"properties", 100, note(func(id string, n int) string { return "---\n" + lines("key%d: [a, %d]")(id, n) + "\n---" })},
		{"bytes of attachment", 200_000, func(d *daemon, id string, n int) {
			d.succeed("PUT /v1/files/"+id+".bin", id+strings.Repeat("x", n))
		}},
		{"words of a query", 100, func(d *daemon, _ string, n int) {
			d.succeed(searching("path:seed ("+numbered("w%d", " ", n)+")")+"&match=any", nil)
		}},
		{"levels of a query", 6, func(d *daemon, _ string, n int) {
			d.succeed(searching("path:seed "+numbered("(w%d OR w1 ", "", n)+strings.Repeat(")", n)), nil)
		}},
		{"writes of a batch", 10, func(d *daemon, id string, n int) { d.succeed("POST /v1/batch", batchOf(id, n)) }},
	}
}

// Each size gets a new daemon and the same amount of input in all, so that both
// pay their share of the stores' flushes and merges. The collector is off, so every
// byte that is allocated is memory, and one processor means one set of pooled buffers,
// as long as no pause lets them expire. CPU time is only reported.
func TestLoadLimitsAreApproachedLinearly(t *testing.T) {
	r := seeded(t)
	for _, g := range growths(r) {
		t.Run(g.name, func(t *testing.T) {
			measure := func(n, calls int) (time.Duration, float64) {
				d := newDaemon(t, nil)
				d.env = append(d.env, "GOGC=off", "GOMAXPROCS=1")
				for i := range 200 {
					d.write(fmt.Sprint("seed/", i, ".md"), prose(r, 1000))
				}
				d.start()
				d.ready()
				defer d.stop()
				for i := range calls / 4 {
					g.do(d, fmt.Sprintf("m%02d", i), n)
				}
				cpu, allocated := d.cost(func() {
					for i := range calls {
						g.do(d, fmt.Sprintf("n%02d", i), n)
					}
				})
				return cpu / time.Duration(calls), allocated / float64(calls)
			}
			grows := func(n int, most float64) {
				cpu, allocated := measure(n, 40)
				moreCPU, moreAllocated := measure(10*n, 4)
				t.Logf("%d to %d %s: CPU x%.1f (%v), memory x%.1f (%.1f MiB)", n, 10*n, g.name,
					float64(moreCPU)/float64(cpu), moreCPU.Round(100*time.Microsecond), moreAllocated/allocated, moreAllocated/mib)
				if moreAllocated > most*allocated {
					t.Errorf("from %d to %d, memory grows more than %v times", n, 10*n, most)
				}
			}
			grows(g.usual, 10)
			// By now a request's fixed cost is nothing, so linear work measures 10, give
			// or take the index's merges.
			if long && !strings.Contains(g.name, "query") { // a query would pass its limits
				grows(10*g.usual, 11)
			}
		})
	}
}
