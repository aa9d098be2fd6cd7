//go:build linux

package torture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// A command's time goes mostly on what packages allocate as they load. This needs
// the real binary, as the race detector changes what is allocated.
func TestACommandLoadsLittleAndNeverCollects(t *testing.T) {
	t.Parallel()
	const mostInAll, mostOfOurs = 3300 << 10, 100 << 10 // bytes
	d := serve(t, map[string]string{"Soil.md": "Compost."})
	d.env = []string{"GODEBUG=inittrace=1,gctrace=1"}
	out, err := d.cli("search", "compost")
	if err != nil || !strings.Contains(out, "Soil.md:1:Compost.") {
		t.Fatalf("%v: %s", err, out)
	}
	type load struct {
		path  string
		bytes int
	}
	var loads []load
	all, ours := 0, 0
	for line := range strings.Lines(out) {
		if strings.HasPrefix(line, "gc ") {
			t.Errorf("the command collected garbage: %s", line)
		}
		var l load
		var at, took float64
		if _, err := fmt.Sscanf(line, "init %s @%f ms, %f ms clock, %d bytes", &l.path, &at, &took, &l.bytes); err != nil {
			continue
		}
		loads, all = append(loads, l), all+l.bytes
		if l.path == "main" || strings.Contains(l.path, "/syncd/") {
			ours += l.bytes
		}
	}
	if all > mostInAll || ours > mostOfOurs || ours == 0 {
		slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(b.bytes, a.bytes) })
		t.Errorf("packages allocate %d bytes as they load, and syncd's own %d; the limits are %d and %d. Use lazy.Regexp or sync.OnceValue.\n%v",
			all, ours, mostInAll, mostOfOurs, loads)
	}
}
