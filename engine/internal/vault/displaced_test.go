//go:build linux

package vault_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/syncd/syncd/engine/internal/vault"
)

// blindFixture is a vault on a system that cannot tell who has a file open.
func blindFixture(t *testing.T, initial files) (*fixture, *vault.Displaced) {
	f := newFixture(t, initial)
	var err error
	f.Vault, err = vault.Open(f.dir, vault.Options{HideWriters: true})
	must(t, err)
	displaced := f.KeepDisplaced()
	t.Cleanup(func() { displaced.Close(f.keepLate) })
	return f, displaced
}

func (f *fixture) keepLate(late vault.LateWrite) (vault.Hash, bool) {
	data, err := io.ReadAll(late.Content)
	must(f.t, err)
	f.kept = append(f.kept, late.Path+": "+string(data))
	return sha256.Sum256(data), true
}

func (f *fixture) descriptors() (count int) {
	open, err := filepath.Glob("/proc/self/fd/*")
	must(f.t, err)
	for _, fd := range open {
		if target, _ := os.Readlink(fd); strings.HasPrefix(target, f.Dir()) {
			count++
		}
	}
	return count
}

func TestDisplacedFilesAreBoundedInNumberAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, displaced := blindFixture(t, files{"log.md": "old", "n.md": "0"})
		program, err := os.OpenFile(f.abs("log.md"), os.O_WRONLY, 0)
		must(t, err)
		must(t, f.replace("log.md", "old", "ours"))
		_, err = program.WriteString("new")
		must(t, err)
		must(t, program.Close())
		for i := range 140 {
			must(t, f.replace("n.md", fmt.Sprint(i), fmt.Sprint(i+1)))
		}
		if n := f.descriptors(); n > 128 {
			t.Errorf("%d files are open", n)
		}
		for _, step := range []struct {
			wait time.Duration
			open int
		}{{6 * time.Minute, 1}, {25 * time.Hour, 0}} {
			time.Sleep(step.wait)
			if more := displaced.Look(f.keepLate); f.descriptors() != step.open || more != (step.open > 0) {
				t.Errorf("after %v, %d files are open; want %d", step.wait, f.descriptors(), step.open)
			}
		}
		if got := fmt.Sprint(f.kept); got != "[log.md: new]" {
			t.Errorf("the late writes were %s", got)
		}
	})
}

func TestASaveOnTopOfAWriteThatIsBeingPutBackLetsItStand(t *testing.T) {
	f := newFixture(t, files{"n.md": "old"})
	displaced := f.KeepDisplaced()
	saves := []string{"old, typed", "ours, typed"}
	f.intercept = func(op vault.Op) error {
		if op.Kind == vault.OpExchange && len(saves) > 0 {
			f.saveInPlace(saves[0])
			saves = saves[1:]
		}
		return nil
	}
	must(t, f.replace("n.md", "old", "ours")) // a second try would make the change twice
	f.wantFiles(files{"n.md": "ours, typed"})
	f.kept = nil
	displaced.Close(f.keepLate)
	if len(f.kept) != 1 || f.kept[0] != "n.md: old, typed" {
		t.Errorf("the late writes were %q", f.kept)
	}
}
