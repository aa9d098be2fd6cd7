package kv

import (
	"maps"
	"slices"
	"time"

	"github.com/dgraph-io/badger/v4"
)

// Badger writes and reads its tables through memory maps, and every page that it
// has touched counts as the process's memory until the table is deleted. So the
// pages are released whenever releaseBytes more have been touched. A scattered read
// maps far more than it asks for, so they are also released some time after any
// use. They stay in the system's cache, and a later read costs a minor fault.
//
// Only a table that is sure to stay mapped may be released, or its addresses could
// be another's by then. A table is unmapped only after a compaction has taken it
// out of the manifest, and no iterator holds it.
const (
	releaseBytes = 32 << 20
	releaseAfter = 10 * time.Second
	// releaseEvery paces that during a compaction, whose progress cannot be seen.
	releaseEvery = 25 * time.Millisecond
)

// read counts bytes that were read. It never waits for a writer, who will see the count.
func (d *database) read(n int) {
	if d.touch(int64(n)) >= releaseBytes && d.mu.TryLock() {
		defer d.mu.Unlock()
		d.release(releaseBytes)
	}
}

// touch counts bytes, sees to their release, and returns the count.
func (d *database) touch(n int64) int64 {
	if !d.releaseDue.Load() && d.releaseDue.CompareAndSwap(false, true) {
		d.afterFunc(releaseAfter, func() {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.releaseDue.Store(false)
			d.release(memTableSize)
		})
	}
	return d.touched.Add(n)
}

// release releases all pages if the tables come to least bytes, so a small store is
// left alone however often it is read. The lock keeps a compaction from starting.
func (d *database) release(least int64) {
	if d.closed {
		return
	}
	d.touched.Store(0)
	if levels := d.db.Levels(); levels[0].Size+levels[1].Size >= least && !d.compacting() {
		releaseTables(d.dir, releasableTables(d.dir))
	}
}

// whileReleasing runs a compaction, and meanwhile releases the tables that it reads.
// Those that it writes can only be released at its end.
func (d *database) whileReleasing(compact func()) {
	inputs := releasableTables(d.dir)
	releaseTables(d.dir, inputs)
	if len(inputs) > 0 {
		// The newest may be in the manifest and not yet where an iterator finds it.
		delete(inputs, slices.Max(slices.Collect(maps.Keys(inputs))))
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		compact()
	}()
	for {
		select {
		case <-done:
			releaseTables(d.dir, releasableTables(d.dir))
			return
		case <-time.After(releaseEvery):
			d.releaseInputs(inputs)
		}
	}
}

// releaseInputs releases those of a compaction's inputs that the manifest still
// lists after an iterator was made, for the iterator holds them.
func (d *database) releaseInputs(inputs map[uint64]bool) {
	txn := d.db.NewTransaction(false)
	defer txn.Discard()
	it := txn.NewIterator(badger.IteratorOptions{})
	defer it.Close()
	listed := releasableTables(d.dir)
	maps.DeleteFunc(inputs, func(id uint64, _ bool) bool { return !listed[id] })
	releaseTables(d.dir, inputs)
}
