package kv

import "github.com/dgraph-io/badger/v4"

const (
	// nearby is how many docs a cursor steps over before a look-up is cheaper.
	nearby = 24
	// warmUp is how many nearby docs in a row make it worth seeking, which visits
	// every table where a look-up visits one.
	warmUp = 3
)

// Cursor reads the records of a snapshot, several times faster than
// [Snapshot.Record] where docs ascend and lie close together. It is for one
// goroutine, and must be closed before its snapshot.
type Cursor struct {
	snapshot *Snapshot
	it       *badger.Iterator
	last     uint32 // the doc last asked for
	run      int    // how many in a row have been nearby
}

// Cursor returns a new cursor.
func (s *Snapshot) Cursor() *Cursor { return &Cursor{snapshot: s} }

// Record is like [Snapshot.Record].
func (c *Cursor) Record(doc uint32, fn func(record []byte) error) error {
	if c.run++; doc <= c.last || doc-c.last > nearby {
		c.run = 0
	}
	if c.last = doc; c.run < warmUp || c.snapshot.txn == nil {
		return c.snapshot.Record(doc, fn)
	}
	var key, first []byte
	err := guard(func() error {
		if c.it == nil {
			c.it = c.snapshot.txn.NewIterator(badger.IteratorOptions{Prefix: []byte{kindRecord}})
		}
		if c.run == warmUp {
			k := keyOf(kindRecord, doc)
			c.it.Seek(k[:])
		}
		for ; c.it.Valid(); c.it.Next() {
			if item := c.it.Item(); docKey(item.Key()).doc() >= doc {
				key = item.Key()
				return item.Value(func(v []byte) error { first = v; return nil })
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if key == nil || docKey(key).doc() != doc {
		return errNoRecord(doc)
	}
	record, err := c.snapshot.whole(key, first, pieceSize)
	if err != nil {
		return err
	}
	return fn(record)
}

// Close releases the cursor.
func (c *Cursor) Close() {
	if c.it != nil {
		c.it.Close()
	}
}
