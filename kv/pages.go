package kv

import (
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/table"
)

// Badger writes and reads its tables through memory maps, and every page that it
// has touched counts as the process's memory until the table is deleted. So the
// pages are released whenever releaseBytes more may have been touched. They stay
// in the system's cache, and a later read costs a minor fault.
const (
	releaseBytes = 32 << 20
	// releaseEvery paces that during a compaction, whose progress cannot be seen.
	releaseEvery = 50 * time.Millisecond
)

// touch counts bytes that were written or read. The database must stay open meanwhile.
func (d *database) touch(n int) {
	if d.touched.Add(int64(n)) >= releaseBytes && d.touched.Swap(0) >= releaseBytes {
		d.releasePages()
	}
}

// releasePages must name only tables that stay mapped until it returns, or their
// addresses could be another's by then. An iterator holds the tables that there
// were when it was made, and a table listed both before and after is one of them.
func (d *database) releasePages() {
	_ = guard(func() error { // a damaged table is for a read to report
		before := map[uint64]bool{}
		for _, t := range d.db.Tables() {
			before[t.ID] = true
		}
		txn := d.db.NewTransaction(false)
		defer txn.Discard()
		defer txn.NewIterator(badger.IteratorOptions{}).Close()
		held := map[string]bool{}
		for _, t := range d.db.Tables() {
			held[table.IDToFilename(t.ID)] = before[t.ID]
		}
		return releaseMapped(d.dir, held)
	})
}

// releasePagesUntil releases pages again and again, and once more when done is closed.
func (d *database) releasePagesUntil(done <-chan struct{}) {
	defer d.releasePages()
	for {
		select {
		case <-done:
			return
		case <-time.After(releaseEvery):
			d.releasePages()
		}
	}
}
