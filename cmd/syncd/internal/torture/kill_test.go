//go:build linux

package torture

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// An actor works until the daemon dies, and checks its work once it is back.
type actor interface {
	act() (alive bool)
	check(last bool)
}

// A witness remembers what the daemon has told any actor.
type witness struct {
	d       *daemon
	dying   atomic.Bool
	replies atomic.Int64 // to writes

	mu      sync.Mutex
	highest uint64
	taken   map[uint64]bool // revisions of acknowledged writes

	kills, early, done, undone, repeated, versions, reservations int
}

// heard reports whether a request succeeded. Only a kill may make one fail.
func (w *witness) heard(r reply) bool {
	if !r.ok() && (r.err == nil || !w.dying.Load()) {
		w.d.t.Error(r)
	}
	return r.ok()
}

func (w *witness) wrote(r reply) bool {
	if !w.heard(r) {
		return false
	}
	w.replies.Add(1)
	revision, shared := as[engine.Result](r).Revision, strings.Contains(r.route, "batch") // a batch reports its commit's
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.taken[revision] && !shared {
		w.d.t.Errorf("two writes were given one revision: %v", r)
	}
	w.highest, w.taken[revision] = max(w.highest, revision), w.taken[revision] || !shared
	return true
}

// An editor changes files behind syncd's back, and searches. Verify is its check.
type editor struct {
	*witness
	r *rand.Rand
}

func (e *editor) act() bool {
	path := func() string { return e.d.path(fmt.Sprintf("outside/note%d.md", e.r.IntN(20))) }
	switch text := fmt.Sprintf("outside %d [[note%d]]\n", e.r.Uint32(), e.r.IntN(20)); e.r.IntN(5) {
	case 0:
		_ = os.Remove(path()) // it may not be there
	case 1:
		_ = os.Rename(path(), path())
	case 2:
		_ = save(path(), text)
	default:
		_ = os.WriteFile(path(), []byte(text), 0o644)
	}
	time.Sleep(5 * time.Millisecond)
	r := e.d.do("GET /v1/search?q=outside&limit=1000", nil)
	if !e.heard(r) {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.highest = max(e.highest, as[engine.SearchResult](r).Revision)
	return true
}

func (e *editor) check(bool) { e.d.agree() }

func TestKillLosesNothing(t *testing.T) {
	t.Parallel()
	for i := range sized(1, 4) {
		t.Run(fmt.Sprint("daemon ", i+1), func(t *testing.T) {
			t.Parallel()
			killOften(t, sized(12, 250))
		})
	}
}

func killOften(t *testing.T, kills int) {
	r, d := seeded(t), serve(t, map[string]string{"outside/note0.md": "outside\n"})
	d.do("POST /v1/reservations/agents", object{"name": "holder"}).want(http.StatusOK)
	w := &witness{d: d, taken: map[uint64]bool{}}
	actors := []actor{&holder{witness: w}}
	for i := range 3 {
		actors = append(actors, &writer{witness: w, name: fmt.Sprint("w", i), r: fork(r), files: folder{}, retired: folder{}, checked: map[string]bool{}})
	}
	for i := range 2 {
		actors = append(actors, &appender{witness: w, name: fmt.Sprint("a", i), lines: map[string][]string{}})
	}
	actors = append(actors, &editor{w, fork(r)})

	var most footprint
	startup := 50 * time.Millisecond
	for w.kills < kills && !t.Failed() {
		var acting sync.WaitGroup
		w.dying.Store(false)
		for _, a := range actors {
			acting.Go(func() {
				for a.act() {
				}
			})
		}
		// Counting replies keeps a slow machine's daemon from dying before it has done anything.
		for enough := w.replies.Load() + r.Int64N(40); w.replies.Load() < enough && !t.Failed(); {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(time.Duration(r.Int64N(int64(10 * time.Millisecond))))
		w.dying.Store(true)
		d.kill()
		acting.Wait()
		// Some kills fall in the recovery from the last.
		for w.kills++; w.kills < kills && r.IntN(4) == 0; w.kills++ {
			d.spawn()
			time.Sleep(time.Duration(r.Int64N(int64(startup))))
			d.kill()
			w.early++
		}

		began := time.Now()
		d.start()
		if first := d.status(); first.Revision < w.highest {
			t.Fatalf("the revision went back from %d to %d", w.highest, first.Revision)
		}
		d.ready()
		startup = time.Since(began)
		for _, a := range actors {
			a.check(w.kills == kills)
		}
		if log := d.log.String(); strings.Contains(log, "level=WARN") || strings.Contains(log, "level=ERROR") {
			t.Fatal("a kill is no damage, and calls for no warning")
		}
		most = most.max(d.footprint())
	}
	d.stop()
	d.checkArchives()

	end := d.footprint()
	t.Logf("%d kills, %d of them while starting; %d acknowledged writes, %d versions read back, %d reservations, revision %d",
		w.kills, w.early, w.replies.Load(), w.versions, w.reservations, w.highest)
	t.Logf("writes in doubt: %d were made whole, %d not at all, %d repeated by key", w.done, w.undone, w.repeated)
	t.Logf("state at most %+v, at the end %+v", most, end)
	if most.derivedFiles > 80 || most.derivedBytes > 32<<20 || most.looseFiles > 16 || end.keptBytes > 8<<20+2048*int64(w.highest) {
		t.Error("the state directory creeps")
	}
	for path := range filesUnder(t, d.vault) {
		if strings.HasPrefix(filepath.Base(path), ".") {
			t.Errorf("%s is left in the vault", path)
		}
	}
}

// A footprint is the size of a state directory. Only history and the archives
// may grow with use; loose files are those in neither, nor derived.
type footprint struct {
	derivedFiles, looseFiles int
	derivedBytes, keptBytes  int64
}

func (d *daemon) footprint() (f footprint) {
	f.looseFiles, f.keptBytes = diskUsage(d.state)
	f.derivedFiles, f.derivedBytes = diskUsage(filepath.Join(d.vaultState(), "derived"))
	versions, _ := filepath.Glob(filepath.Join(d.vaultState(), "history", "versions", "*.zst"))
	archived, _ := diskUsage(filepath.Join(d.state, "archives"))
	f.looseFiles -= f.derivedFiles + len(versions) + archived
	f.keptBytes -= f.derivedBytes
	return f
}

func (f footprint) max(g footprint) footprint {
	return footprint{max(f.derivedFiles, g.derivedFiles), max(f.looseFiles, g.looseFiles), max(f.derivedBytes, g.derivedBytes), max(f.keptBytes, g.keptBytes)}
}

// vaultState returns the vault's own folder in the state directory.
func (d *daemon) vaultState() string { return vaults.StateDir(d.state, d.vault) }

// checkArchives has Git judge the archives of reservations.
func (d *daemon) checkArchives() {
	d.t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		d.t.Log("git is not installed, so the archives are not checked")
		return
	}
	archives, _ := filepath.Glob(filepath.Join(d.state, "archives", "*", ".git"))
	if len(archives) == 0 {
		d.t.Error("there is no archive of reservations")
	}
	for _, dir := range archives {
		if out, err := exec.Command("git", "--git-dir", dir, "fsck", "--no-dangling").CombinedOutput(); err != nil {
			d.t.Errorf("git fsck: %v: %.1000s", err, out)
		}
	}
}
