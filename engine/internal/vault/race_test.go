//go:build linux || darwin || windows

package vault_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/vault/crashtest"
)

// The editor in these tests saves inside Intercept, so the write stands still in
// exactly the gap that the test chose.

func (f *fixture) saveByRename(text string) {
	must(f.t, os.WriteFile(f.abs(".editor"), []byte(text), 0o666))
	must(f.t, os.Rename(f.abs(".editor"), f.abs("n.md")))
}

func (f *fixture) saveInPlace(text string) {
	must(f.t, os.WriteFile(f.abs("n.md"), []byte(text), 0o666))
}

var racedWrites = map[string]func(*fixture) error{
	"replace": func(f *fixture) error { return f.replace("n.md", "old", "ours") },
	"remove":  func(f *fixture) error { return f.remove("n.md", "old") },
}

// gapSets returns each of the first ten gaps, alone and with one or two soon after.
func gapSets() (sets [][]int) {
	for a := 1; a <= 10; a++ {
		sets = append(sets, []int{a})
		for b := a + 1; b <= min(a+3, 10); b++ {
			if !testing.Short() {
				sets = append(sets, []int{a, b}, []int{a, b, b + 1})
			}
		}
	}
	return sets
}

func TestASaveInAnyGapSurvives(t *testing.T) {
	for writeName, write := range racedWrites {
		for saveName, save := range map[string]func(*fixture, string){"by rename": (*fixture).saveByRename, "in place": (*fixture).saveInPlace} {
			t.Run(writeName+" against saves "+saveName, func(t *testing.T) {
				t.Parallel()
				for _, gaps := range gapSets() {
					f := newFixture(t, files{"n.md": "old"})
					var unreplaced []string // saves that the editor did not itself save over
					op := 0
					f.intercept = func(vault.Op) error {
						if op++; slices.Contains(gaps, op) {
							under, _ := os.ReadFile(f.abs("n.md"))
							unreplaced = slices.DeleteFunc(unreplaced, func(s string) bool { return s == string(under) })
							unreplaced = append(unreplaced, fmt.Sprint("save ", op))
							save(f, fmt.Sprint("save ", op))
						}
						return nil
					}
					if err := write(f); err != nil && !errors.Is(err, vault.ErrChanged) {
						t.Fatalf("gaps %v: %v", gaps, err)
					}
					for i, text := range unreplaced {
						if i == len(unreplaced)-1 {
							f.wantFiles(files{"n.md": text})
						} else if !slices.Contains(f.kept, "n.md: "+text) {
							t.Errorf("gaps %v: %q is lost; history has %q", gaps, text, f.kept)
						}
					}
					if slices.Contains(f.kept, "n.md: ours") {
						t.Errorf("gaps %v: history was given our own bytes", gaps)
					}
				}
			})
		}
	}
}

// displaces reports whether op is the one that takes n.md from its place.
func displaces(op vault.Op) bool { return op.Kind == vault.OpExchange || op.Path == "n.md" }

func TestADisplacedSaveSurvivesEveryFault(t *testing.T) {
	skipOnWindows(t, "the simulated power cut goes by fsyncs of folders, and Windows writes its renames through instead")
	for writeName, write := range racedWrites {
		for at := 1; at <= 6; at++ {
			for _, crash := range []bool{false, true} {
				for _, loss := range crashtest.Losses {
					f := newFixture(t, files{"n.md": "old"})
					disk := crashtest.New(t, f.dir)
					f.intercept = func(op vault.Op) error {
						if !displaces(op) {
							return nil
						}
						f.saveByRename("typed")
						disk.Arm(crashtest.Fault{At: at, Crash: crash})
						f.intercept = disk.Intercept
						return disk.Intercept(op)
					}
					err := write(f)
					if !crash && !errors.Is(err, vault.ErrUnsynced) {
						f.wantFiles(files{"n.md": "typed"})
					}
					disk.Reboot(loss)
					f.recoverTemps()
					got := crashtest.ReadFiles(t, f.dir)
					if err == nil || len(got) > 1 || got["n.md"] != "typed" && !slices.Contains(f.kept, "n.md: typed") {
						t.Errorf("%s, operation %d, crash %v, %v: error %v, files %q, history %q", writeName, at, crash, loss, err, got, f.kept)
					}
				}
			}
		}
	}
}

func TestASaveThatHistoryRefusesWaitsInATempFile(t *testing.T) {
	skipOnWindows(t, "it needs an exchange of two names")
	f := newFixture(t, files{"n.md": "old"})
	saves := []string{"first", "second"}
	f.intercept = func(op vault.Op) error {
		if op.Kind == vault.OpExchange && len(saves) > 0 {
			f.saveByRename(saves[0])
			saves = saves[1:]
		}
		return nil
	}
	full := errors.New("history is full")
	_, err := f.Replace("n.md", strings.NewReader("ours"), hashOf("old"), func(string, io.Reader) error { return full })
	wantError(t, err, full)
	f.recoverTemps()
	f.wantFiles(files{"n.md": "second"})
	if !slices.Equal(f.kept, []string{"n.md: first"}) {
		t.Errorf("history has %q", f.kept)
	}
}

func TestWithNoExchangeASaveBeforeTheLastCheckSurvives(t *testing.T) {
	f := newFixture(t, files{"n.md": "old"})
	f.intercept = func(op vault.Op) error {
		if op.Kind != vault.OpExchange {
			return nil
		}
		f.saveByRename("typed")
		return errors.ErrUnsupported
	}
	wantError(t, f.replace("n.md", "old", "ours"), vault.ErrChanged)
	f.wantFiles(files{"n.md": "typed"})
}

func TestACreateLosesToAFileThatAppearsInTheGap(t *testing.T) {
	f := newFixture(t, nil)
	f.intercept = func(op vault.Op) error {
		if op.Kind == vault.OpRename {
			f.saveInPlace("typed")
		}
		return nil
	}
	wantError(t, f.create("n.md", "ours"), fs.ErrExist)
	f.wantFiles(files{"n.md": "typed"})
}

func TestASymlinkThatAppearsInTheGapIsPutBack(t *testing.T) {
	skipOnWindows(t, "making a symlink takes a privilege, and Wine makes none")
	for writeName, write := range racedWrites {
		f := newFixture(t, files{"n.md": "old"})
		f.intercept = func(op vault.Op) error {
			if displaces(op) {
				f.intercept = nil
				must(t, os.Remove(f.abs("n.md")))
				must(t, os.Symlink("elsewhere", f.abs("n.md")))
			}
			return nil
		}
		wantError(t, write(f), vault.ErrChanged)
		if to, err := os.Readlink(f.abs("n.md")); to != "elsewhere" {
			t.Errorf("%s: the symlink is gone: %v", writeName, err)
		}
		f.wantFiles(files{})
	}
}

func TestAFolderPrunedInTheGapIsMadeAgain(t *testing.T) {
	f := newFixture(t, files{"n.md": "text"})
	pruneBefore := func(kind vault.OpKind, dir string) {
		f.intercept = func(op vault.Op) error {
			if op.Kind == kind {
				f.intercept = nil
				f.PruneDirsBelow("", dir)
			}
			return nil
		}
	}
	pruneBefore(vault.OpCreate, "a/b")
	must(t, f.create("a/b/m.md", "new"))
	pruneBefore(vault.OpRename, "c/d")
	must(t, f.Rename("n.md", "c/d/n.md"))
	f.wantFiles(files{"a/b/m.md": "new", "c/d/n.md": "text"})
}

func TestRecoveryLeavesAWriteUnderWayAlone(t *testing.T) {
	f := newFixture(t, files{"n.md": "old"})
	temps := 0
	f.intercept = func(vault.Op) error {
		for path := range maps.Keys(crashtest.ReadFiles(t, f.dir)) {
			if vault.IsTemp(path) {
				temps++
				must(t, f.RecoverTemp(path, f.keep))
			}
		}
		if seen := f.walk(""); len(seen) != 1 {
			t.Errorf("the walk saw %v", seen)
		}
		return nil
	}
	must(t, f.replace("n.md", "old", "new"))
	f.wantFiles(files{"n.md": "new"})
	if temps == 0 || len(f.kept) > 0 {
		t.Errorf("saw %d temp files; history has %q", temps, f.kept)
	}
}
