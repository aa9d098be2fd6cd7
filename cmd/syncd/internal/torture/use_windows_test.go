package torture

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"github.com/syncd/syncd/engine"
)

func TestWindowsSeesSavesAfterBursts(t *testing.T) {
	files := 3000
	if testing.Short() {
		files = 300
	}
	m := newMachine(t)
	m.start()
	for round, folders := range []int{1, 30} {
		for i := range files {
			m.save(fmt.Sprintf("pull%d/%d/note %d.md", round, i%folders, i), "pulled\n")
		}
		word := fmt.Sprint("after", round)
		m.save("new/n.md", word)
		m.awaitBurst()
		m.wantFound(word, "new/n.md")
		if got := m.status().Notes; got != files+1 {
			t.Fatalf("%d notes are indexed, want %d", got, files+1)
		}
		m.eventually("the folder is deleted", func() bool { return os.RemoveAll(m.abs(fmt.Sprint("pull", round))) == nil })
		m.awaitBurst()
		m.wantFound("pulled")
	}
	m.call("POST", "/v1/notes", `{"title": "Made", "content": "created"}`, nil)
	m.save("new/n.md", "last")
	m.wantFound("last", "new/n.md")
	m.wantSound()
	m.stop()
}

// awaitBurst waits for as long as the revision keeps rising, which on a busy machine is minutes.
func (m *machine) awaitBurst() {
	m.t.Helper()
	for s := m.status(); s.Stale; {
		before := s.Revision
		m.eventually(fmt.Sprintf("the burst goes on from %+v", s), func() bool {
			time.Sleep(100 * time.Millisecond)
			s = m.status()
			return !s.Stale || s.Revision > before
		})
	}
}

func TestWindowsSeesDeepAndMovedFolders(t *testing.T) {
	m := newMachine(t)
	m.save("A/b/c/d/e/n.md", "first")
	m.save("B/other.md", "[[n]]")
	m.start()
	for i := range 50 {
		m.save("A/b/c/d/e/n.md", fmt.Sprint("save", i))
		m.wantFound(fmt.Sprint("save", i), "A/b/c/d/e/n.md")
	}
	for _, move := range [][2]string{{"A", "B/A"}, {"B/A", "C"}} {
		m.rename(move[0], move[1])
		path := move[1] + "/b/c/d/e/n.md"
		m.wantFound("file:n.md", path)
		var changes engine.ChangeList
		m.call("GET", "/v1/changes?limit=1000", "", &changes)
		if last := changes.Changes[len(changes.Changes)-1]; last.Kind != "moved" || last.Path != path {
			t.Errorf("the last change is %+v", last)
		}
		m.save(path, "edited in "+move[1][:1]+"land")
		m.wantFound(move[1][:1]+"land", path)
	}
	m.call("POST", "/v1/move", `{"from": "C", "to": "D"}`, nil)
	m.save("D/b/c/d/e/n.md", "last")
	m.wantFound("last", "D/b/c/d/e/n.md")
	m.wantSound()
	m.stop()
}

func TestWindowsLeavesAFileThatAnotherProgramHoldsAlone(t *testing.T) {
	m := newMachine(t)
	m.save("n.md", "old\n")
	m.start()
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	for i, share := range []uint32{shareAll, windows.FILE_SHARE_READ, 0} {
		before := m.read("n.md")
		m.wantFound("old", "n.md")
		handle, err := windows.CreateFile(windows.StringToUTF16Ptr(m.abs("n.md")), windows.GENERIC_WRITE, share, nil, windows.OPEN_EXISTING, 0, 0)
		m.must(err)
		editor := os.NewFile(uintptr(handle), "n.md")
		var refusal struct{ Code string }
		resp, err := m.send("PATCH", "/v1/notes/n.md", appending("refused"), &refusal)
		if m.must(err); resp.StatusCode != http.StatusServiceUnavailable || refusal.Code != "file_busy" || resp.Header.Get("Retry-After") == "" {
			t.Errorf("sharing %d: a PATCH got %s, %q", share, resp.Status, refusal.Code)
		}
		m.call("POST", "/v1/sync", "", nil)
		m.wantFound("old", "n.md") // it stays indexed, even while it cannot be read

		typed := fmt.Sprintln("typed", i)
		_, err = editor.WriteString(before + typed)
		m.must(err)
		m.must(editor.Close())
		m.call("PATCH", "/v1/notes/n.md", appending("patched"), nil)
		if got := m.read("n.md"); got != before+typed+"patched\n" {
			t.Errorf("sharing %d: the note is %q", share, got)
		}
	}
	m.stop()
}

func TestWindowsLosesNothingToAKill(t *testing.T) {
	m := newMachine(t)
	m.save("log.md", "start\n")
	m.start()
	var acknowledged []string
	for round := range 5 {
		if testing.Short() && round > 0 {
			break
		}
		going, ended := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(ended)
			for i := 0; ; i++ {
				if i == 10 {
					close(going)
				}
				line := fmt.Sprintf("line %d of round %d.", i, round)
				resp, err := m.send("PATCH", "/v1/notes/log.md", appending(line), nil)
				if err != nil {
					return
				} else if resp.StatusCode == http.StatusOK {
					acknowledged = append(acknowledged, line)
				}
			}
		}()
		<-going
		time.Sleep(time.Duration(round) * 3 * time.Millisecond) // to fall in another part of a write each time
		m.kill()
		<-ended
		m.save("meanwhile.md", fmt.Sprint("down", round))
		m.start()
		m.wantFound(fmt.Sprint("down", round), "meanwhile.md")
		text := m.read("log.md")
		if i := slices.IndexFunc(acknowledged, func(line string) bool { return strings.Count(text, line) != 1 }); i >= 0 || len(acknowledged) < 10 {
			t.Fatalf("of %d acknowledged lines, number %d is not there once", len(acknowledged), i)
		}
		if left, _ := os.ReadDir(m.vault); len(left) != 2 {
			t.Errorf("the vault holds %v", left)
		}
	}
	m.wantSound()
	m.stop()
}

func TestWindowsCommandsSpeakWindows(t *testing.T) {
	m := newMachine(t)
	if got := m.run("mcp", "config", "claude-code", "--vault", m.vault); !strings.Contains(got, `--vault "`+m.vault+`"`) {
		t.Errorf("mcp config printed %s", got)
	}
	m.start()
	if got := m.run("doctor"); !strings.Contains(got, "a deletion in") {
		t.Errorf("doctor printed %s", got)
	}
	if left, _ := os.ReadDir(m.vault); len(left) > 0 {
		t.Errorf("doctor left %v", left)
	}
	m.stop()
}

// BenchmarkWindowsDeepSave times a save five folders deep, from before the file is opened
// until a search over HTTP finds it, in a copy of SYNCD_TEST_VAULT.
func BenchmarkWindowsDeepSave(b *testing.B) {
	m := newMachine(b)
	if source := os.Getenv("SYNCD_TEST_VAULT"); source != "" {
		m.must(os.CopyFS(m.vault, os.DirFS(source)))
	}
	const path = "one/two/three/four/five/note.md"
	m.save(path, "first")
	m.start()
	var took []time.Duration
	for b.Loop() {
		word, start := fmt.Sprint("zq", len(took), "x"), time.Now()
		m.save(path, "A paragraph, and then the word "+word+".\n")
		m.eventually("the save is found", func() bool { paths, _ := m.search(word); return len(paths) == 1 })
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	b.ReportMetric(took[len(took)/2].Seconds()*1000, "ms-median")
	b.ReportMetric(took[len(took)*99/100].Seconds()*1000, "ms-p99")
	b.ReportMetric(float64(m.status().Notes), "notes")
}
