package kv

import (
	"fmt"
	"slices"

	"github.com/dgraph-io/badger/v4"
)

// Snapshot is the store as it was between two calls of Apply. It is safe for
// concurrent use. The slices that it passes to a function are valid only inside
// it, and an error from the function ends the call and is returned.
type Snapshot struct {
	// Badger does not promise that a transaction can be shared, but a read-only
	// one changes only an atomic counter. A test under the race detector holds
	// it to that.
	txn *badger.Txn
	d   *database
}

// Snapshot returns the current state, which must be closed.
func (s *Store) Snapshot() *Snapshot {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	if s.d.closed {
		return &Snapshot{}
	}
	return &Snapshot{txn: s.d.db.NewTransaction(false), d: s.d}
}

// Entries calls fn for every entry, in the order of docs.
func (s *Snapshot) Entries(fn func(doc uint32, entry []byte) error) error {
	return s.each(kindEntry, pieceSize, fn)
}

// Record calls fn with a doc's record. If there is none it returns [ErrDamaged].
func (s *Snapshot) Record(doc uint32, fn func(record []byte) error) error {
	if s.txn == nil {
		return errClosed
	}
	k := keyOf(kindRecord, doc)
	first, err := get(s.txn, k[:])
	if err != nil {
		return err
	}
	if first == nil {
		return errNoRecord(doc)
	}
	record, err := s.whole(k[:], first, pieceSize)
	if err != nil {
		return err
	}
	return fn(record)
}

func errNoRecord(doc uint32) error { return fmt.Errorf("%w: doc %d has no record", ErrDamaged, doc) }

func (s *Snapshot) each(kind byte, fullPiece int, fn func(doc uint32, value []byte) error) error {
	if s.txn == nil {
		return errClosed
	}
	return scan(s.txn, []byte{kind}, func(key, first []byte) error {
		value, err := s.whole(key, first, fullPiece)
		if err != nil {
			return err
		}
		return fn(docKey(key).doc(), value)
	})
}

// whole joins a value's pieces, of which all but the last have fullPiece bytes, and checks it.
func (s *Snapshot) whole(key, first []byte, fullPiece int) ([]byte, error) {
	s.d.read(len(first))
	if len(first) != fullPiece {
		return unseal(key, first)
	}
	pieces := [][]byte{first}
	for n := 0; len(pieces[n]) == fullPiece; n++ {
		piece, err := get(s.txn, docKey(key).pieceKey(n))
		if err != nil {
			return nil, err
		}
		s.d.read(len(piece))
		pieces = append(pieces, piece)
	}
	return unseal(key, slices.Concat(pieces...))
}

// Close releases the snapshot, once nothing is reading from it.
func (s *Snapshot) Close() {
	if s.txn != nil {
		s.txn.Discard()
	}
}
