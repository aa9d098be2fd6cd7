package kv

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
)

func tableBytes(t *testing.T, dir string) (size int64) {
	for _, file := range filesIn(t, dir, "*.sst") {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	return size
}

// One large note, saved again and again, is what Badger's value log never collects.
func TestEndlessUpdatesTakeBoundedSpace(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	put := Put{Entry: []byte("e"), Record: filler(0, 1<<20)}
	must(t, s.Apply([]Put{put}, nil))
	pinned := s.Snapshot()
	for put.Doc = 1; put.Doc <= 100; put.Doc++ {
		must(t, s.Apply([]Put{put}, []uint32{put.Doc - 1}))
		if put.Doc == 25 {
			s.Maintain()
			must(t, model{0: {Entry: put.Entry, Record: put.Record}}.check(pinned))
			pinned.Close()
		}
	}
	s.d.mu.Lock()
	s.d.awaitCompaction()
	s.d.mu.Unlock()
	if size := tableBytes(t, dir); size > 50<<20 {
		t.Errorf("%d MiB of tables hold 1 MiB", size>>20)
	}
	must(t, model{100: put}.checkStore(s))
}

func TestAFirstLoadIsCompactedInStepsThatLeaveOlderRecordsAlone(t *testing.T) {
	dir, m := t.TempDir(), model{}
	s, record := mustOpen(t, dir), filler(0, 100<<10)
	add := func(tables int) {
		for range tables * memTableSize / len(record) {
			put := Put{Doc: uint32(len(m)), Entry: []byte("e"), Record: record}
			m[put.Doc] = put
			must(t, s.Apply([]Put{put}, nil))
		}
		s.d.mu.Lock()
		defer s.d.mu.Unlock()
		s.d.awaitCompaction()
	}
	add(12)
	if levels := s.d.db.Levels(); levels[1].NumTables == 0 {
		t.Fatalf("it was not compacted on the way: %+v", levels)
	}
	oldest := filesIn(t, dir, "*.sst")[:8]
	add(5)
	s.Maintain()
	if levels := s.d.db.Levels(); levels[0].NumTables >= 4 {
		t.Errorf("after Maintain: %+v", levels)
	}
	if now := filesIn(t, dir, "*.sst"); !slices.Equal(now[:8], oldest) {
		t.Errorf("the oldest tables were %v, and all are now %v", oldest, now)
	}
	must(t, m.checkStore(s))
}

func TestManyRestartsLeaveFewTables(t *testing.T) {
	dir, m := t.TempDir(), model{}
	for doc := range uint32(20) {
		s := mustOpen(t, dir)
		m[doc] = Put{Doc: doc, Entry: []byte{1}}
		must(t, s.Apply([]Put{m[doc]}, nil))
		must(t, m.checkStore(s))
		must(t, s.Close())
	}
	if tables := filesIn(t, dir, "*.sst"); len(tables) > 16 {
		t.Errorf("%d tables", len(tables))
	}
	mustOpen(t, dir).Maintain()
	if tables := filesIn(t, dir, "*.sst"); len(tables) != 1 {
		t.Errorf("%d tables after Maintain", len(tables))
	}
}

func TestNoCompactorTicksInAnIdleStore(t *testing.T) {
	mustOpen(t, t.TempDir())
	stacks := make([]byte, 1<<20)
	if stacks = stacks[:runtime.Stack(stacks, true)]; bytes.Contains(stacks, []byte("startCompact")) {
		t.Errorf("Badger's compactors run:\n%s", stacks)
	}
}

func TestASnapshotIsSharedWhileTheStoreChanges(t *testing.T) {
	dir, states := crashedStore(t)
	s := mustOpen(t, dir)
	snapshot := s.Snapshot()
	defer snapshot.Close()
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for range 100 {
				if err := states[len(states)-1].check(snapshot); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	for doc := range uint32(100) {
		must(t, s.Apply([]Put{{Doc: doc + 1, Entry: []byte("new")}}, []uint32{doc}))
	}
	wg.Wait()
}
