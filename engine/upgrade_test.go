package engine

import (
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/derived"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/kv"
)

// scannedFiles is the vault of testdata/index1, which is the state that the first
// release left after it had scanned them and been stopped.
var scannedFiles = map[string]string{
	"plain.md":      "---\npermalink: own\n---\n# Plain\n\nSee [[twin]].\n",
	"twin.md":       "the same\n",
	"other twin.md": "the same\n",
	"empty.md":      "",
	"bom.md":        "\xef\xbb\xbfmarked\r\n",
	"utf16.md":      "\xff\xfeh\x00i\x00",
	"latin.md":      "caf\xe9\n",
	"stray.md":      "é é \x92\n",
	"large.md":      strings.Repeat("a long line\n", 17_000), // in several pieces
	"board.canvas":  `{"nodes":[{"id":"1","type":"text","text":"a card"}]}`,
	"secret.md":     password + "\n",
}

var scannedRevision = uint64(len(scannedFiles))

// stoppedInFirstRelease returns a closed vault of scannedFiles.
func stoppedInFirstRelease(t *testing.T) *testVault {
	v := layVault(t, scannedFiles)
	v.must(os.CopyFS(v.options.StateDir, os.DirFS("testdata/index1")))
	return v
}

// stoppedInThisRelease is the same with today's records, as the next release finds them.
func stoppedInThisRelease(t *testing.T) *testVault {
	v := newVault(t, scannedFiles)
	v.must(v.Close())
	const otherVersion = 1
	dir := filepath.Join(v.onlyGeneration(), "badger")
	_, err := kv.Open(dir, otherVersion)
	old, ok := errors.AsType[derived.OldStore](err)
	if !ok {
		t.Fatalf("got %v, want a store of another version", err)
	}
	var puts []kv.Put
	v.must(old.Records(func(record []byte) error {
		puts = append(puts, kv.Put{Doc: uint32(len(puts) + 1), Entry: []byte("unknown"), Record: slices.Clone(record)})
		return nil
	}))
	v.must(os.RemoveAll(dir))
	store, err := kv.Open(dir, otherVersion)
	v.must(err)
	v.must(errors.Join(store.Apply(puts, nil), store.Close()))
	return v
}

func (v *testVault) onlyGeneration() string {
	v.t.Helper()
	dirs, err := filepath.Glob(filepath.Join(v.options.StateDir, "derived", "index-*"))
	if err != nil || len(dirs) != 1 {
		v.t.Fatalf("generations: %q, %v", dirs, err)
	}
	return dirs[0]
}

func TestAnUpgradeKeepsTheTextOfNotesThatChangedWhileStopped(t *testing.T) {
	for release, stopped := range map[string]func(*testing.T) *testVault{"first": stoppedInFirstRelease, "this": stoppedInThisRelease} {
		t.Run("edited after the "+release+" release", func(t *testing.T) {
			v := stopped(t)
			for path := range scannedFiles {
				v.write(path, "{}")
			}
			v.open()
			for path, text := range scannedFiles {
				if got := v.versions(path); !slices.Equal(got, []string{"{}", text}) {
					t.Errorf("%s has the versions %.40q", path, got)
				}
			}
			v.agree()
		})
		t.Run("deleted after the "+release+" release", func(t *testing.T) {
			v := stopped(t)
			for path := range scannedFiles {
				v.remove(path)
			}
			v.write("new.md", "so that the vault is not taken for unmounted")
			v.open()
			for path := range scannedFiles {
				v.do(owner, Restore{Path: path})
			}
			if v.remove("new.md"); !maps.Equal(v.disk(), scannedFiles) {
				t.Errorf("restored %.40q", v.disk())
			}
		})
	}
}

func TestAnUpgradeFollowsNotesThatWereRenamedWhileStopped(t *testing.T) {
	v := stoppedInFirstRelease(t)
	v.rename("plain.md", "Sub/moved.md")
	v.rename("latin.md", "edited.md")
	v.write("edited.md", "tea\n")
	v.open()
	wantStrings(t, slices.Sorted(slices.Values(v.changesSince(scannedRevision))),
		"created edited.md disk", "deleted latin.md disk", "moved plain.md Sub/moved.md disk")
	wantStrings(t, v.versions("latin.md"), scannedFiles["latin.md"])
	v.agree()
}

func TestAnUpgradePutsNoUnchangedNoteInHistory(t *testing.T) {
	v := stoppedInFirstRelease(t)
	v.write("plain.md", "edited\n")
	v.open()
	wantStrings(t, v.changesSince(scannedRevision), "updated plain.md disk")
	v.must(v.history.View(func(tx *history.Tx) error {
		for path, head := range tx.Heads() {
			if tx.Has(head.Hash) != (path == "plain.md") {
				t.Errorf("%s is in history: %v", path, tx.Has(head.Hash))
			}
		}
		return nil
	}))
	v.onlyGeneration()
}

func TestAnUpgradeKeepsTheTextUntilAVaultThatIsAwayComesBack(t *testing.T) {
	for name, mountPoint := range map[string]bool{"missing": false, "unmounted": true} {
		t.Run(name, func(t *testing.T) {
			v := stoppedInFirstRelease(t)
			v.write("plain.md", "edited\n")
			away := filepath.Join(t.TempDir(), "away")
			v.must(os.Rename(v.dir, away))
			if mountPoint {
				v.must(os.Mkdir(v.dir, 0o755))
			}
			e, err := open(v.options, v.seams)
			v.must(err)
			v.Engine = e
			wantCode(t, v.Ready(t.Context()), CodeVaultUnavailable)

			v.reopen(func() { v.must(errors.Join(os.RemoveAll(v.dir), os.Rename(away, v.dir))) })
			wantStrings(t, v.changesSince(scannedRevision), "updated plain.md disk")
			wantStrings(t, v.versions("plain.md"), "edited\n", scannedFiles["plain.md"])
			v.agree()
		})
	}
}

func TestAnUpgradeOfADamagedIndexRebuildsItWithAWarning(t *testing.T) {
	v := stoppedInFirstRelease(t)
	var log strings.Builder
	v.options.Log = slog.New(slog.NewTextHandler(&log, nil))
	v.must(os.Truncate(filepath.Join(v.onlyGeneration(), "badger", "000001.sst"), 100))
	v.write("plain.md", "edited\n")
	v.open()
	wantStrings(t, v.versions("plain.md"), "edited\n")
	v.agree()
	v.must(v.Close())
	if !strings.Contains(log.String(), `WARN msg="rebuilding the index`) {
		t.Errorf("the log says %q", &log)
	}
}

func TestForgettingAfterAnUpgradeLeavesNoTraceOfTheOldIndex(t *testing.T) {
	v := stoppedInFirstRelease(t)
	v.write("secret.md", "gone\n")
	v.open()
	wantStrings(t, v.versions("secret.md"), "gone\n", password+"\n")
	v.forget("secret.md")
	wantStrings(t, v.stateHolding(password))
}
