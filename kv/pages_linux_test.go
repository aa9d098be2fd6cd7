package kv

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

// residentTables returns how many bytes of the tables in dir count as this process's memory.
func residentTables(t *testing.T, dir string) (size int) {
	maps, err := os.ReadFile("/proc/self/smaps")
	must(t, err)
	isTable := false
	for line := range strings.Lines(string(maps)) {
		var kilobytes int
		if first, _, _ := strings.Cut(line, " "); !strings.HasSuffix(first, ":") {
			isTable = strings.Contains(line, dir) && strings.HasSuffix(line, ".sst\n")
		} else if _, err := fmt.Sscanf(line, "Rss: %d", &kilobytes); err == nil && isTable {
			size += kilobytes << 10
		}
	}
	return size
}

func TestTablesDoNotStayResidentAfterWritesOrReads(t *testing.T) {
	dir, m := t.TempDir(), model{}
	s := mustOpen(t, dir)
	record := filler(0, 1<<20)
	for doc := range uint32(2*releaseBytes>>20 + 4) {
		m[doc] = Put{Doc: doc, Entry: []byte("e"), Record: record}
		must(t, s.Apply([]Put{m[doc]}, nil))
	}
	s.Maintain()
	const most = releaseBytes * 3 / 2 // the kernel also maps the neighbours of a page that is read
	if size := residentTables(t, dir); size > most {
		t.Errorf("after writing, %d MiB are resident", size>>20)
	}
	snapshot, highest := s.Snapshot(), 0
	defer snapshot.Close()
	for doc := range uint32(len(m)) {
		must(t, snapshot.Record(doc, func([]byte) error { return nil }))
		highest = max(highest, residentTables(t, dir))
	}
	if highest < releaseBytes/2 || highest > most {
		t.Errorf("while reading, up to %d MiB are resident", highest>>20)
	}
}

func TestTheFewBytesOfScatteredReadsAreReleasedLater(t *testing.T) {
	dir := t.TempDir()
	s := mustOpen(t, dir)
	const docs, step = 16_000, 40
	puts := make([]Put, docs)
	for doc := range puts {
		puts[doc] = Put{Doc: uint32(doc), Entry: []byte("e"), Record: filler(0, 1<<10)}
	}
	must(t, s.Apply(puts, nil))
	must(t, s.Close()) // so that no table is still being written
	s = mustOpen(t, dir)
	var later []func()
	s.d.afterFunc = func(_ time.Duration, f func()) *time.Timer { later = append(later, f); return nil }

	snapshot := s.Snapshot()
	defer snapshot.Close()
	for round := range 2 {
		for doc := uint32(0); doc < docs; doc += step {
			must(t, snapshot.Record(doc, func([]byte) error { return nil }))
		}
		if len(later) != round+1 {
			t.Fatalf("%d releases were set in %d rounds", len(later), round+1)
		}
		if size := residentTables(t, dir); size < docs/step<<12 {
			t.Fatalf("only %d KiB became resident", size>>10)
		}
		later[round]()
		if size := residentTables(t, dir); size > 0 {
			t.Errorf("%d KiB are still resident", size>>10)
		}
	}
}
