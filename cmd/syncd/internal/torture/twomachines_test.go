//go:build linux

package torture

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/syncd/syncd/engine"
)

// machines are two daemons, with a Syncthing beside each.
type machines struct {
	t           *testing.T
	daemons     [2]*daemon
	replicators [2]*replicator
}

// apart runs do while the machines cannot reach each other.
func (m machines) apart(do func()) {
	// Only one side hangs up. If both dial at once, Syncthing can lose what it was to send.
	peer := "?device=" + m.replicators[1].id
	m.replicators[0].call("POST /rest/system/pause" + peer)
	for _, s := range m.replicators {
		eventually(m.t, func() error {
			if links := s.call("GET /rest/system/connections"); strings.Contains(links, `"connected": true`) {
				return fmt.Errorf("still connected: %s", links)
			}
			return nil
		})
	}
	do()
	for _, s := range m.replicators {
		s.call("POST /rest/db/scan?folder=vault")
	}
	m.replicators[0].call("POST /rest/system/resume" + peer)
}

// What belongs to one daemon. Times are left out too, as a conflict's winner may keep its own.
var ownFields = regexp.MustCompile(`"(revision|next_cursor|modified)":("[^"]*"|\d+|null)`)

// converge waits until the files are the same, and then each daemon's answers,
// which nothing but its watcher prompts.
func (m machines) converge() {
	m.t.Helper()
	a, b := m.daemons[0], m.daemons[1]
	eventually(m.t, func() error {
		var files [2]map[string]string
		for i, s := range m.replicators {
			s.call("POST /rest/db/scan?folder=vault")
			files[i] = filesUnder(m.t, m.daemons[i].vault)
			// Syncthing keeps the temp file of a pull that failed, for a day.
			maps.DeleteFunc(files[i], func(path, _ string) bool {
				return strings.HasPrefix(path, ".stfolder") || strings.Contains(path, ".syncthing.") && !strings.Contains(path, ".syncthing.syncd-")
			})
		}
		for i := range files {
			for path, content := range files[i] {
				if other, ok := files[1-i][path]; !ok || other != content {
					return m.differing(path)
				}
			}
		}
		for _, route := range []string{"notes?", "files?", "tags?", "links/Plan.md?", "search?q=w1&", "search?q=w2+w3+w4&match=any&", "search?q=plan&"} {
			route = "GET /v1/" + route + "limit=1000"
			ours, theirs := a.do(route, nil).want(200), b.do(route, nil).want(200)
			if ownFields.ReplaceAllString(ours.body, "") != ownFields.ReplaceAllString(theirs.body, "") {
				return fmt.Errorf("the answers differ:\n%v\n%v", ours, theirs)
			}
		}
		if ours, theirs := problemsOfFiles(a), problemsOfFiles(b); ours != theirs {
			return fmt.Errorf("the problems differ:\n%s\n%s", ours, theirs)
		}
		if a.status().Pending+b.status().Pending > 0 {
			return errors.New("changes are pending")
		}
		return nil
	})
	a.agree()
	b.agree()
}

// problemsOfFiles leaves out overwritten edits, which only the daemon that made the edit knows of.
func problemsOfFiles(d *daemon) string {
	all := as[engine.ProblemList](d.do("GET /v1/problems?limit=1000", nil).want(200)).Problems
	text, err := json.Marshal(slices.DeleteFunc(all, func(p engine.Problem) bool { return p.Kind == "overwritten_edit" }))
	must(d.t, err)
	return string(text)
}

// differing tells what each Syncthing knows of a file that is not alike on both sides.
func (m machines) differing(path string) error {
	var known []string
	for _, s := range m.replicators {
		_, body, _ := s.try("GET /rest/db/file?folder=vault&file=" + url.QueryEscape(path))
		known = append(known, strings.Join(strings.Fields(body), " "))
	}
	return fmt.Errorf("%s differs:\n%s", path, strings.Join(known, "\n"))
}

// scribble makes random writes on both sides, to the same few names.
func (m machines) scribble(r *rand.Rand, writes int, pause time.Duration) (made int) {
	for range writes {
		d, name := m.daemons[r.IntN(2)], fmt.Sprint("Note ", r.IntN(25))
		path, text := "shared/"+name+".md", fmt.Sprintf("[[Plan]] [[Note %d]] #t%d %s", r.IntN(25), r.IntN(5), prose(r, 200))
		var got reply
		switch r.IntN(8) {
		case 0:
			got = d.do("POST /v1/notes", object{"title": strings.Replace(name, " ", []string{" ", "-", "_"}[r.IntN(3)], 1), "folder": "shared", "content": text})
		case 1:
			got = d.do("PUT /v1/notes/"+path, text)
		case 2:
			got = d.do("DELETE /v1/notes/"+path, nil)
		case 3:
			got = d.do("POST /v1/move", object{"from": path, "to": fmt.Sprintf("shared/Note %d.md", r.IntN(25))})
		case 4:
			d.write(path, text)
			continue
		default:
			got = d.do("PATCH /v1/notes/"+path, appendOp(text))
		}
		if got.ok() {
			made++
		} else if got.status != 404 && got.status != 409 {
			m.t.Fatal(got)
		}
		time.Sleep(pause)
	}
	return made
}

func TestTwoMachinesEndAlike(t *testing.T) {
	r := seeded(t)
	laptop := serve(t, map[string]string{"Plan.md": "# Plan\n", "Index.md": "[[Plan]] [[Old]]\n", "Old.md": "old\n", "Doomed.md": "doomed\n"})
	server := serve(t, nil)
	m := machines{t: t, daemons: [2]*daemon{laptop, server}}
	m.replicators = replicate(t, m.daemons)
	m.converge()

	// An upload's temp file lasts long enough for Syncthing to scan beside it.
	sawTemp := false
	for try := 0; !sawTemp && try < 20; try++ {
		done := make(chan reply, 1)
		go func() { done <- laptop.do("PUT /v1/files/uploads/large.bin", strings.Repeat("x", 4*mib)) }()
		for len(done) == 0 && !sawTemp {
			if temps, _ := fs.Glob(os.DirFS(laptop.vault), "uploads/*.tmp"); len(temps) > 0 {
				sawTemp = m.scanWhileFrozen(temps[0])
			}
		}
		(<-done).want(201)
		laptop.do("DELETE /v1/files/uploads/large.bin", nil).want(200)
	}
	if !sawTemp {
		t.Fatal("no temp file was caught in the vault")
	}

	m.apart(func() {
		for i, d := range m.daemons {
			d.do("PATCH /v1/notes/Plan.md", appendOp(fmt.Sprint("side", i))).want(200)
			d.do("POST /v1/notes", object{"title": []string{"Rain gauge", "rain_gauge"}[i]}).want(201)
			d.do("PUT /v1/notes/"+[]string{"tide table.md", "tide-table.md"}[i], "tide\n").want(201)
		}
		laptop.do("POST /v1/move", object{"from": "Old.md", "to": "archive/New.md"}).want(200)
		laptop.do("DELETE /v1/notes/Doomed.md", nil).want(200)
	})
	m.converge()
	for _, d := range m.daemons {
		problems := func(kind string) []engine.Problem {
			return as[engine.ProblemList](d.do("GET /v1/problems?kind="+kind, nil).want(200)).Problems
		}
		copies := problems("sync_conflict")
		if len(copies) != 1 || len(problems("duplicate_permalink")) == 0 || len(problems("broken_link")) > 0 {
			t.Fatalf("want a conflict copy, a duplicate permalink and no broken link: %v", problems(""))
		}
		if both := d.read("Plan.md") + d.read(copies[0].Path); !strings.Contains(both, "side0") || !strings.Contains(both, "side1") {
			t.Errorf("a side's edit is lost: %q", both)
		}
		for id, want := range map[string]string{"plan": "Plan.md", "rain-gauge": "Rain gauge.md", "rain-gauge-1": "rain_gauge.md", "tide-table-1": "tide-table.md"} {
			if got := as[engine.Note](d.do("GET /v1/notes/"+id, nil).want(200)).Path; got != want {
				t.Errorf("the permalink %s leads to %s; want %s", id, got, want)
			}
		}
		d.do("PATCH /v1/notes/rain-gauge", appendOp("which?")).refused(409, engine.CodeAmbiguous)
	}
	// The machine that did not delete it has it in its own history.
	server.do("POST /v1/restore", object{"path": "Doomed.md"}).want(201)

	rounds, made := sized(0, 6), m.scribble(r, 30, 0)
	for range rounds {
		made += m.scribble(r, 150, 40*time.Millisecond)
		m.apart(func() { made += m.scribble(r, 60, 0) })
		m.converge()
	}
	m.converge()
	if got := laptop.read("Doomed.md"); got != "doomed\n" {
		t.Errorf("the restored note came back as %q", got)
	}

	// Syncthing has a little to say after the files are alike, but not for ever.
	progress := func() (state string) {
		for i, s := range m.replicators {
			s.call("POST /rest/db/scan?folder=vault")
			var folder struct{ Sequence int }
			must(t, json.Unmarshal([]byte(s.call("GET /rest/db/status?folder=vault")), &folder))
			state += fmt.Sprintf("sequence %d, revision %d; ", folder.Sequence, as[engine.Synced](m.daemons[i].do("POST /v1/sync", nil).want(200)).Revision)
		}
		return state
	}
	for tries := 1; ; tries++ {
		before := progress()
		time.Sleep(sized(1500*time.Millisecond, 15*time.Second))
		if after := progress(); after == before {
			break
		} else if tries == 3 {
			t.Fatalf("changes go back and forth: %s then %s", before, after)
		}
	}
	s := laptop.status()
	t.Logf("%d random writes and %d partings; both end with %d notes, %d of them conflict copies", made, rounds+1, s.Notes,
		as[engine.ProblemList](laptop.do("GET /v1/problems?kind=sync_conflict", nil)).Total)
}

// scanWhileFrozen stops the first daemon, has Syncthing scan, and checks that
// it did not take up the temp file. It reports whether that was still there.
func (m machines) scanWhileFrozen(temp string) bool {
	d, s := m.daemons[0], m.replicators[0]
	must(m.t, d.cmd.Process.Signal(syscall.SIGSTOP))
	defer func() { _ = d.cmd.Process.Signal(syscall.SIGCONT) }()
	s.call("POST /rest/db/scan?folder=vault")
	offered := s.call("GET /rest/db/browse?folder=vault")
	if !strings.Contains(offered, "Plan.md") || strings.Contains(offered, ".tmp") {
		m.t.Fatalf("Syncthing should offer the notes and no temp file: %s", offered)
	}
	_, err := os.Stat(d.path(temp))
	return err == nil
}
