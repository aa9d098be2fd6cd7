//go:build linux

package torture

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

var soakFor = flag.Duration("soak", 20*time.Minute, "how long the long form of the soak runs")

// soakStep does one thing that leaves the vault about as large as it was.
func soakStep(d *daemon, r *rand.Rand, notes, n int) {
	path := fmt.Sprintf("notes/%d.md", r.IntN(notes))
	switch n % 12 {
	case 0:
		d.succeed("PUT /v1/notes/"+path, soakNote(r, notes))
	case 1:
		d.write(fmt.Sprintf("edited/%d.md", r.IntN(20)), soakNote(r, notes))
	case 2:
		d.succeed("PATCH /v1/notes/"+path, fmt.Sprintf(`{"ops":[{"op":"set_property","key":"seen","value":%d}]}`, n))
	case 3: // names, words and folders that never come again
		d.succeed("POST /v1/notes", fmt.Sprintf(`{"title":"passing %d","folder":"passing/%[1]d","content":"#once%[1]d once%[1]d"}`, n))
	case 4:
		d.succeed("POST /v1/move", fmt.Sprintf(`{"from":"passing/%d/passing %[1]d.md","to":"moved-%[1]d.md"}`, n-1))
	case 5:
		d.succeed(fmt.Sprintf("DELETE /v1/notes/moved-%d.md", n-2), nil)
		os.Remove(d.path(fmt.Sprint("passing/", n-2)))
	case 6: // a cursor that is followed
		page := as[engine.Paged](d.succeed("GET /v1/notes", nil))
		d.succeed("GET /v1/notes?cursor="+string(page.NextCursor), nil)
	case 7: // a client that walks away
		route, header, sent := "GET /v1/changes", "Accept: text/event-stream", 0
		if n%24 == 7 {
			route, header, sent = "PUT /v1/files/abandoned.bin", "Content-Length: 1000000", 200_000
		}
		conn := d.begin(route, header)
		_, _ = conn.Write(make([]byte, sent))
		conn.Close()
	case 8:
		d.succeed("GET /v1/notes/"+path, nil)
	case 9:
		d.succeed("GET /v1/links/"+path, nil)
	default: // and cursors that are not
		d.succeed(searching(fmt.Sprintf("w%d", r.IntN(10))), nil)
	}
}

func soakNote(r *rand.Rand, notes int) string {
	return fmt.Sprintf("# Note\n- [ ] see [[%d]] #t%d\n\n%s", r.IntN(notes), r.IntN(50), prose(r, 2000))
}

// descriptors counts what the daemon has open, and among that the vault's files
// that a write has just replaced or removed.
func (d *daemon) descriptors() (all, displaced int) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", d.pid()))
	if len(links) == 0 {
		d.t.Fatal("the daemon's descriptors cannot be listed")
	}
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			all++
			if strings.HasPrefix(target, d.vault+"/") && strings.HasSuffix(target, " (deleted)") {
				displaced++
			}
		}
	}
	return all, displaced
}

// A trend is one measure, sampled through a soak.
type trend struct {
	name         string
	share, slack float64 // by which the later peak may pass the earlier
	longOnly     bool    // it rises until the first cursors expire and the stores first compact
	read         func(gauges map[string]float64) float64
	samples      []float64
}

func TestSoakStaysFlat(t *testing.T) {
	notes, steps, pace := 100, 180, time.Millisecond
	if long {
		notes, pace = 2000, 25*time.Millisecond
		steps = int(*soakFor / pace)
	}
	r, d := seeded(t), newDaemon(t, nil)
	for i := range notes {
		d.write(fmt.Sprintf("notes/%d.md", i), soakNote(r, notes))
	}
	d.start()
	d.ready()
	stateOf := func(part string) float64 {
		dirs, _ := filepath.Glob(filepath.Join(d.state, "vaults", "*", part))
		if len(dirs) != 1 {
			t.Fatalf("no one %s folder in the state: %v", part, dirs)
		}
		_, bytes := diskUsage(dirs[0])
		return float64(bytes)
	}
	gauge := func(name string, unit float64) func(map[string]float64) float64 {
		return func(g map[string]float64) float64 {
			if g[name] == 0 {
				t.Fatalf("there is no metric %s", name)
			}
			return g[name] / unit
		}
	}
	trends := []*trend{
		{name: "goroutines", slack: 10, read: gauge("go_goroutines", 1)},
		{name: "descriptors", slack: 10, read: func(map[string]float64) float64 {
			all, displaced := d.descriptors()
			return float64(all - displaced) // those come and go with the pace of writes, and are checked below
		}},
		{name: "heap goal, MiB", share: 0.15, slack: 8, longOnly: true, read: gauge("go_memstats_next_gc_bytes", mib)},
		// History's file is mapped, and the pages of it that were read count as resident.
		{name: "resident less history, MiB", share: 0.15, slack: 16, longOnly: true, read: func(g map[string]float64) float64 {
			return gauge("process_resident_memory_bytes", mib)(g) - stateOf("history")/mib
		}},
		{name: "derived state, MiB", share: 0.25, slack: 8, longOnly: true, read: func(map[string]float64) float64 { return stateOf("derived") / mib }},
	}

	first, historyBefore := d.gauges(), stateOf("history")
	start, done := time.Now(), 0
	for ; done < steps && (!long || time.Since(start) < *soakFor); done++ {
		time.Sleep(time.Until(start.Add(time.Duration(done) * pace)))
		if soakStep(d, r, notes, done); done%60 == 59 {
			g := d.gauges()
			for _, tr := range trends {
				tr.samples = append(tr.samples, tr.read(g))
			}
		}
	}
	last := d.gauges()
	eventually(t, func() error {
		if _, displaced := d.descriptors(); displaced > 0 {
			return fmt.Errorf("%d displaced files are still open", displaced)
		}
		return nil
	})
	changes := last["revision"] - first["revision"]
	t.Logf("%d operations and %.0f changes in %v, on %v of CPU", done, changes, time.Since(start).Round(time.Second), d.cpu().Round(time.Second))

	// Collection and compaction make saw teeth, so peaks are compared. The first third is the warm-up.
	for _, tr := range trends {
		third := len(tr.samples) / 3
		earlier, later := slices.Max(tr.samples[third:2*third]), slices.Max(tr.samples[2*third:])
		t.Logf("%s: peaks by thirds %.0f, %.0f, %.0f", tr.name, slices.Max(tr.samples[:third]), earlier, later)
		if (long || !tr.longOnly) && later > earlier*(1+tr.share)+tr.slack {
			t.Errorf("%s grew from %.0f to %.0f", tr.name, earlier, later)
		}
	}
	// History grows by design, until retention drops it: by the versions that it
	// reports, in pages that are partly empty, and a record of each change.
	versions, grew := last["history_bytes"]-first["history_bytes"], stateOf("history")-historyBefore
	t.Logf("history grew by %.1f MiB, for %.1f MiB of versions", grew/mib, versions/mib)
	if grew > 3*versions+1024*changes+2*mib {
		t.Error("history grew by more than its versions and changes account for")
	}
	d.agree()
}
