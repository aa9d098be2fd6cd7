package kv

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// crashImage copies an idle store's folder as kill -9 would leave it, but for
// the zeros at the ends of its sparse files.
func crashImage(t *testing.T, dir string) string {
	t.Helper()
	to := leakyDir(t)
	for _, file := range filesIn(t, dir, "*") {
		data, err := os.ReadFile(file)
		must(t, err)
		if ext := filepath.Ext(file); ext == ".mem" || ext == ".vlog" || filepath.Base(file) == "DISCARD" {
			if end := bytes.Index(data, make([]byte, 4096)); end >= 0 {
				data = data[:end+32]
			}
		}
		must(t, os.WriteFile(filepath.Join(to, filepath.Base(file)), data, 0o600))
	}
	return to
}

// leakyDir is t.TempDir for a store that may be left open, whose files Windows does not remove.
func leakyDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "kv")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func filesIn(t *testing.T, dir, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, pattern))
	must(t, err)
	return files
}

// crashedStore makes a folder with two tables and a log, and returns every state
// that the store has been in.
func crashedStore(t *testing.T) (string, []model) {
	dir, m := t.TempDir(), model{}
	states := []model{{}}
	s := mustOpen(t, dir)
	for step := range 12 {
		if step == 4 || step == 8 {
			must(t, s.Close())
			s = mustOpen(t, dir)
		}
		puts := []Put{{Doc: uint32(step + 3), Entry: filler(step, 40), Record: filler(-step, 1500)}}
		must(t, s.Apply(puts, []uint32{uint32(step)}))
		m.apply(puts, []uint32{uint32(step)})
		states = append(states, maps.Clone(m))
	}
	return crashImage(t, dir), states
}

// stateOf returns which of the states is in dir, or -1 if it is damaged.
func stateOf(t *testing.T, dir string, states []model) int {
	t.Helper()
	s, err := Open(dir, 1)
	if errors.Is(err, ErrDamaged) {
		return -1
	}
	must(t, err)
	defer s.Close()
	i := slices.IndexFunc(states, func(m model) bool { return m.checkStore(s) == nil })
	if i < 0 {
		t.Fatalf("it opens in a state that it was never in: %v", states[len(states)-1].checkStore(s))
	}
	return i
}

func TestDamageIsNoticedOrLeavesAnEarlierState(t *testing.T) {
	dir, states := crashedStore(t)
	if got := stateOf(t, crashImage(t, dir), states); got != len(states)-1 {
		t.Fatalf("a crash alone led to state %d", got)
	}
	for _, file := range filesIn(t, dir, "*") {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			must(t, err)
			try := func(damaged []byte) int {
				image := crashImage(t, dir)
				path := filepath.Join(image, filepath.Base(file))
				if must(t, os.Remove(path)); damaged != nil {
					must(t, os.WriteFile(path, damaged, 0o600))
				}
				return stateOf(t, image, states)
			}
			results := []int{try(nil), try([]byte{})}
			if ext := filepath.Ext(file); (ext == ".mem" || ext == ".vlog") && results[1] < 0 {
				t.Error("an empty log fails the open")
			}
			for _, at := range damagePoints(len(data)) {
				flipped := slices.Clone(data)
				flipped[at] ^= 0x90
				results = append(results, try(flipped), try(data[:at]))
			}
			if filepath.Ext(file) == ".sst" && slices.Max(results) >= 0 {
				t.Errorf("a damaged table was accepted: %v", results)
			}
		})
	}
}

// damagePoints returns a few offsets in a file, or all if SYNCD_TEST_LONG is set.
func damagePoints(size int) (points []int) {
	for at := range size {
		if os.Getenv("SYNCD_TEST_LONG") != "" || at == 5 || at == size/2 || at == size-2 {
			points = append(points, at)
		}
	}
	return points
}

func TestEveryByteOfATableIsChecked(t *testing.T) {
	dir, _ := crashedStore(t)
	data, err := os.ReadFile(filesIn(t, dir, "*.sst")[0])
	must(t, err)
	must(t, checkTable(data))
	for at := range data {
		data[at] ^= 1 << (at % 8)
		if guard(func() error { return checkTable(data) }) == nil {
			t.Fatalf("a flip at %d of %d passes", at, len(data))
		}
		data[at] ^= 1 << (at % 8)
	}
}

// A log that is lost while a later one is kept would bring removed docs back.
func TestAGapBetweenWritesIsDamage(t *testing.T) {
	dir := t.TempDir()
	var early string
	for step := range uint32(2) {
		s := mustOpen(t, dir)
		must(t, s.Apply([]Put{{Doc: step + 1}}, []uint32{step}))
		must(t, s.Close())
		if step == 0 {
			early = crashImage(t, dir)
		}
	}
	must(t, mustOpen(t, dir).Apply([]Put{{Doc: 9}}, nil))
	log, err := os.ReadFile(filesIn(t, dir, "*.mem")[0])
	must(t, err)
	must(t, os.WriteFile(filepath.Join(early, "00001.mem"), log, 0o600))
	if _, err := Open(early, 1); !errors.Is(err, ErrDamaged) {
		t.Fatalf("got %v", err)
	}
}

func TestDamageWhileOpenIsNeverServed(t *testing.T) {
	dir := t.TempDir()
	m := model{1: {Doc: 1, Entry: []byte("entry"), Record: filler(1, 20_000)}}
	s := mustOpen(t, dir)
	must(t, s.Apply([]Put{m[1]}, nil))
	must(t, s.Close())
	s = mustOpen(t, dir)
	table, err := os.OpenFile(filesIn(t, dir, "*.sst")[0], os.O_WRONLY, 0)
	must(t, err)
	defer table.Close()
	_, err = table.WriteAt([]byte("!"), 10_000)
	must(t, err)
	if err := m.checkStore(s); !errors.Is(err, ErrDamaged) {
		t.Errorf("after a flip: got %v", err)
	}
	if table.Truncate(0) == nil { // Windows does not allow it
		if err := m.checkStore(s); !errors.Is(err, ErrDamaged) {
			t.Errorf("after truncation: got %v", err)
		}
	}
}

func TestOpenRefusesAnotherVersionOrASecondUser(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	if _, err := Open(dir, 1); err == nil || errors.Is(err, ErrDamaged) {
		t.Errorf("while open: got %v", err)
	}
	must(t, s.Close())
	if _, err := Open(dir, 2); !errors.Is(err, ErrDamaged) || !strings.HasPrefix(err.Error(), "another release") {
		t.Errorf("with another version: got %v", err)
	}
}

func TestAFullDiskIsRefusedAndLosesNothing(t *testing.T) {
	var checksLeft atomic.Int64 // until the disk is full
	free := func(string) (uint64, error) {
		if checksLeft.Add(-1) < 0 {
			return 0, nil
		}
		return 1 << 30, nil
	}
	dir := leakyDir(t)
	if _, err := open(dir, 1, free); !errors.Is(err, ErrDiskFull) {
		t.Fatalf("open: got %v", err)
	}
	checksLeft.Store(100)
	s, err := open(dir, 1, free)
	must(t, err)
	m := model{1: {Doc: 1, Entry: []byte("kept"), Record: []byte("too")}}
	must(t, s.Apply([]Put{m[1]}, nil))

	large := Put{Doc: 2, Entry: []byte("large"), Record: filler(2, 8*pieceSize)}
	checksLeft.Store(2)
	if err := s.Apply([]Put{large}, nil); !errors.Is(err, ErrDiskFull) {
		t.Fatalf("Apply: got %v", err)
	}
	must(t, m.checkStore(s))
	must(t, s.Close())
	if tables := filesIn(t, dir, "*.sst"); len(tables) > 0 {
		t.Fatalf("Close wrote %v to a full disk", tables)
	}

	s = mustOpen(t, crashImage(t, dir))
	must(t, m.checkStore(s))
	snapshot := s.Snapshot()
	defer snapshot.Close()
	must(t, scan(snapshot.txn, []byte{kindPiece}, func([]byte, []byte) error {
		return errors.New("a piece of the unfinished record is still there")
	}))
	must(t, s.Apply([]Put{large}, nil))
	m[2] = large
	must(t, m.checkStore(s))
}
