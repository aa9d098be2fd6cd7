package index

import (
	"errors"
	"io"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	bluge "github.com/blugelabs/bluge/index"
)

func copyOf(t *testing.T, dir string) string {
	t.Helper()
	to := t.TempDir()
	must(t, os.CopyFS(to, os.DirFS(dir)))
	return to
}

func filesIn(t *testing.T, dir, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	return files
}

// savedIndex makes a closed index of two segments, one with a deletion.
func savedIndex(t *testing.T) (string, model) {
	rng := rand.New(rand.NewPCG(3, 4))
	dir, m := t.TempDir(), model{}
	for round := range uint32(2) {
		var add []Document
		for doc := range uint32(40) {
			add = append(add, randomDocument(rng, 100*round+doc))
		}
		x := mustOpen(t, dir)
		must(t, x.Apply(add, []uint32{round}))
		m.apply(add, []uint32{round})
		must(t, x.Close())
	}
	return dir, m
}

func TestEveryDamagedFileIsNoticed(t *testing.T) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard) // Bluge logs a segment that it cannot load
	dir, _ := savedIndex(t)
	files := filesIn(t, dir, "*.s*")
	if len(files) != 3 {
		t.Fatalf("want two segments and a snapshot, got %v", files)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		for at := 0; at < len(data); at += 1 + len(data)/25 {
			flipped := slices.Clone(data)
			flipped[at] ^= 0x90
			for _, damaged := range [][]byte{flipped, data[:at]} {
				must(t, os.WriteFile(file, damaged, 0o600))
				for _, opener := range []func(string) (*Index, error){Open, openOnDisk} {
					if _, err := opener(dir); !errors.Is(err, ErrDamaged) {
						t.Fatalf("%s, damaged at %d: got %v", file, at, err)
					}
				}
			}
		}
		must(t, os.WriteFile(file, data, 0o600))

		without := copyOf(t, dir)
		must(t, os.Remove(filepath.Join(without, filepath.Base(file))))
		if filepath.Ext(file) == bluge.ItemKindSnapshot {
			mustHold(t, mustRead(t, mustOpen(t, without)), model{})
			if left := filesIn(t, without, "*.seg"); len(left) > 0 {
				t.Errorf("segments without a snapshot stay: %v", left)
			}
		} else if _, err := Open(without); !errors.Is(err, ErrDamaged) {
			t.Errorf("without %s: got %v", file, err)
		}
	}
}

func TestWhatACrashLeavesIsSweptUp(t *testing.T) {
	dir, m := savedIndex(t)
	before := filesIn(t, dir, "*")
	for _, name := range []string{"0000000000f0.seg", "0000000000f1.snp"} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("cut short"), 0o600))
	}
	x := mustOpen(t, dir)
	mustHold(t, mustRead(t, x), m)
	must(t, x.Close())
	if after := filesIn(t, dir, "*"); !slices.Equal(after, before) {
		t.Errorf("files are %v, want %v", after, before)
	}
}

func TestAnOpenIndexIsNotTakenForDamaged(t *testing.T) {
	dir := t.TempDir()
	mustOpen(t, dir)
	if _, err := Open(dir); err == nil || errors.Is(err, ErrDamaged) {
		t.Fatalf("got %v", err)
	}
}

// watchedDisk calls before ahead of each write, which fails if that does.
type watchedDisk struct {
	bluge.Directory
	before func(kind string) error
}

func (d watchedDisk) Persist(kind string, id uint64, w bluge.WriterTo, cancel chan struct{}) error {
	if err := d.before(kind); err != nil {
		return err
	}
	return d.Directory.Persist(kind, id, w, cancel)
}

func openWatched(t *testing.T, path string, before func(kind string) error) *Index {
	dir := newDirectory(path)
	dir.Directory = watchedDisk{dir.Directory, before}
	x, err := open(dir)
	must(t, err)
	t.Cleanup(func() { _ = x.Close() })
	return x
}

func TestAFullDiskIsReportedWithoutSpinningAndThenForgotten(t *testing.T) {
	for _, failing := range []string{bluge.ItemKindSegment, bluge.ItemKindSnapshot} {
		synctest.Test(t, func(t *testing.T) {
			var full atomic.Bool
			var attempts atomic.Int32
			dir := t.TempDir()
			x := openWatched(t, dir, func(kind string) error {
				if kind == failing && full.Load() {
					attempts.Add(1)
					return syscall.ENOSPC
				}
				return nil
			})
			first, second := Document{Doc: 1, Terms: []Term{{"w1", 1}}}, Document{Doc: 2, Length: 5}
			full.Store(true)
			must(t, x.Apply([]Document{first}, nil))
			time.Sleep(time.Hour)
			if n := attempts.Load(); n < 1000 || n > 1400 {
				t.Errorf("%d attempts in an hour, want one every 3 s", n)
			}
			if x.Apply([]Document{second}, nil) == nil {
				t.Error("Apply hides that nothing is being saved")
			}
			mustHold(t, mustRead(t, x), model{1: first})

			full.Store(false)
			time.Sleep(5 * time.Second)
			must(t, x.Apply([]Document{second}, nil))
			time.Sleep(time.Second)

			full.Store(true)
			must(t, x.Apply([]Document{{Doc: 3}}, nil))
			if x.Close() == nil {
				t.Error("Close hides that a batch was lost")
			}
			mustHold(t, mustRead(t, mustOpen(t, dir)), model{1: first, 2: second})
		})
	}
}

func TestCloseSavesWithoutWaitingOutThePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, start := t.TempDir(), time.Now()
		x := mustOpen(t, dir)
		for doc := range uint32(2) {
			must(t, x.Apply([]Document{{Doc: doc}}, nil))
			synctest.Wait()
		}
		must(t, x.Close())
		if waited := time.Since(start); waited > 0 {
			t.Errorf("Close waited %v", waited)
		}
		mustHold(t, mustRead(t, mustOpen(t, dir)), model{0: {}, 1: {Doc: 1}})
	})
}

// Each round's copy of the folder is what kill -9 would leave at that moment.
func TestEndlessUpdatesKeepTheFolderSmallAndWhole(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 6))
		dir := t.TempDir()
		x, err := Open(dir) // so that no reader has a file open, which Windows would keep
		must(t, err)
		defer x.Close()
		m := model{}
		pinned := mustRead(t, x)
		states := []model{{}}
		for doc := uint32(10); doc < 400; doc++ {
			add, remove := []Document{randomDocument(rng, doc)}, []uint32{doc - 1 - rng.Uint32N(2), doc - 10}
			must(t, x.Apply(add, remove))
			m.apply(add, remove)
			states = append(states, maps.Clone(m))
			time.Sleep(rest / 5)
			if doc%40 != 0 {
				continue
			}
			synctest.Wait()
			if files := filesIn(t, dir, "*"); len(files) > 10 {
				t.Fatalf("%d files for %d docs", len(files), len(m))
			}
			pinned = mustRead(t, x)
			r := mustRead(t, mustOpen(t, copyOf(t, dir)))
			if !slices.ContainsFunc(states[len(states)-7:], func(s model) bool { return s.difference(r) == "" }) {
				t.Fatalf("at doc %d the folder holds no recent state", doc)
			}
		}
		must(t, x.Close())
		mustHold(t, pinned, states[360-9])
	})
}
