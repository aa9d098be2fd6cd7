package kv

import (
	"bytes"

	"github.com/dgraph-io/badger/v4"
)

// entryOverhead is at least what Badger adds to a key and value when it
// measures a transaction.
const entryOverhead = 24

// batch writes any amount in order, as a series of transactions. The first
// error sticks, and commit returns it. The database's lock is held throughout.
type batch struct {
	d       *database
	txn     *badger.Txn
	size    int
	count   int
	deleted bool
	arena   []byte // keys and values, which Badger refers to until the commit
	err     error
}

// together makes sure that the next few writes, of size bytes in all, share a
// transaction.
func (b *batch) together(size int) {
	const few = 8
	if b.size+size+few*(entryOverhead+16) > txnSize || b.count+few > txnCount {
		_ = b.commit()
	}
}

func (b *batch) begin(size int) bool {
	if b.err == nil && b.d.closed {
		b.err = errClosed
	}
	if b.err != nil {
		return false
	}
	if b.txn == nil {
		b.txn = b.d.db.NewTransaction(true)
	}
	b.size += size + entryOverhead
	b.count++
	return true
}

// set does not copy its arguments.
func (b *batch) set(key, value []byte) {
	if b.begin(len(key) + len(value)) {
		b.err = b.txn.Set(key, value)
	}
	if key[0] != kindRecord {
		b.d.others += int64(len(key) + len(value) + entryOverhead)
	}
}

// setSealed stores copies of key and value, with a checksum.
func (b *batch) setSealed(key, value []byte) {
	start := len(b.arena)
	b.arena = append(b.arena, key...)
	own := b.arena[start:]
	b.arena = seal(b.arena, own, value)
	b.set(own, b.arena[start+len(key):])
}

func (b *batch) delete(key []byte) {
	if b.begin(len(key)) {
		b.err, b.deleted = b.txn.Delete(bytes.Clone(key)), true
	}
}

// commit ends the current transaction, if there is one. Each replaces the key
// of the one before with its own, so that losing any but the latest ones (to a
// damaged log, say) leaves two such keys for checkStamps to find.
func (b *batch) commit() error {
	if b.txn == nil {
		return b.err
	}
	d := b.d
	deleted := b.deleted
	b.delete(txnKey(d.lastTxn))
	b.set(txnKey(d.lastTxn+1), nil)
	if b.err == nil {
		d.yieldToCompaction()
		b.err = d.needSpace(headroom + 2*int64(b.size))
	}
	if b.err == nil {
		b.err = b.txn.Commit()
	}
	b.txn.Discard()
	if b.err == nil {
		d.lastTxn++
		d.wrote(int64(b.size), deleted)
	}
	b.txn, b.size, b.count, b.deleted, b.arena = nil, 0, 0, false, b.arena[:0]
	return b.err
}
