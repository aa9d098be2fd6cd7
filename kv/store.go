package kv

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
)

// pieceSize is the most that one key holds. The first pieces of an entry and
// of its record fit in one transaction.
const pieceSize = 192 << 10

// Store holds an entry and a record for each doc. It is safe for concurrent use.
type Store struct {
	d *database
	// pieces is what the "m" keys say, so that a write need not look. The
	// database's lock guards it.
	pieces map[docKey]int
}

// Put is what to store for a doc. A nil Record leaves the stored one as it is.
type Put struct {
	Doc           uint32
	Entry, Record []byte
}

// Open opens the store in dir, or makes it. The version is that of the caller's
// encodings: a store that was made with another is [ErrDamaged].
func Open(dir string, version int) (*Store, error) {
	return open(dir, version, freeSpace)
}

func open(dir string, version int, free func(string) (uint64, error)) (*Store, error) {
	d, err := openDatabase(dir, versionValue(storeLayout, version), free)
	if err != nil {
		return nil, err
	}
	s := &Store{d: d, pieces: map[docKey]int{}}
	if err := s.loadPieces(); err != nil {
		_ = d.close()
		return nil, err
	}
	return s, nil
}

// loadPieces also removes the pieces of values that a crash cut short.
func (s *Store) loadPieces() error {
	txn := s.d.db.NewTransaction(false)
	defer txn.Discard()
	b := batch{d: s.d}
	err := scan(txn, []byte{kindPieces}, func(key, value []byte) error {
		k := docKey(key[1:])
		s.pieces[k] = int(binary.BigEndian.Uint32(value))
		first, err := get(txn, k[:])
		if err == nil && len(first) != pieceSize {
			s.trimPieces(&b, k, 0)
		}
		return err
	})
	if commitErr := b.commit(); err == nil {
		err = commitErr
	}
	return err
}

// Apply stores the puts and then removes docs, which need not exist. A crash or
// an error may leave the work half done, but never an entry without its record,
// and it is safe to repeat.
func (s *Store) Apply(puts []Put, removes []uint32) error {
	s.d.mu.Lock()
	defer s.d.mu.Unlock()
	size := 0
	for _, p := range puts {
		size += len(p.Entry) + len(p.Record) + 2*(len(docKey{})+crc32.Size)
	}
	b := batch{d: s.d, arena: make([]byte, 0, min(size, txnSize))}
	for _, p := range puts {
		s.put(&b, p)
	}
	for _, doc := range removes {
		entry, record := keyOf(kindEntry, doc), keyOf(kindRecord, doc)
		b.together(0)
		b.delete(entry[:])
		b.delete(record[:])
		s.trimPieces(&b, entry, 0)
		s.trimPieces(&b, record, 0)
	}
	return b.commit()
}

// put writes a value's first piece last, which is what makes it visible.
func (s *Store) put(b *batch, p Put) {
	values := []struct {
		key         docKey
		data, first []byte
		further     int
	}{{key: keyOf(kindEntry, p.Doc), data: p.Entry}, {key: keyOf(kindRecord, p.Doc), data: p.Record}}
	if p.Record == nil {
		values = values[:1]
	}
	size := 0
	for i := range values {
		v := &values[i]
		if len(v.data)+crc32.Size >= pieceSize {
			v.first, v.further = s.putPieces(b, v.key, v.data)
		}
		size += min(len(v.data), pieceSize)
	}
	b.together(size)
	for _, v := range values {
		if v.first != nil {
			b.set(v.key[:], v.first)
		} else {
			b.setSealed(v.key[:], v.data)
		}
	}
	for _, v := range values {
		s.trimPieces(b, v.key, v.further)
	}
}

// putPieces writes all of a large value but its first piece, which it returns.
// Every piece is full but the last, which may be empty.
func (s *Store) putPieces(b *batch, k docKey, value []byte) (first []byte, further int) {
	// Only the end is copied, to take the checksum.
	split := len(value) / pieceSize * pieceSize
	end := binary.BigEndian.AppendUint32(bytes.Clone(value[split:]), checksum(k[:], value))
	piece := func(n int) []byte {
		from := end[max(0, n*pieceSize-split):]
		if n*pieceSize < split {
			from = value[n*pieceSize:]
		}
		return from[:min(len(from), pieceSize)]
	}
	further = (split + len(end)) / pieceSize
	s.pieces[k] = max(s.pieces[k], further)
	b.together(0)
	b.set(k.piecesKey(), binary.BigEndian.AppendUint32(nil, uint32(s.pieces[k])))
	for n := range further {
		b.together(len(piece(n + 1)))
		b.set(k.pieceKey(n), piece(n+1))
	}
	return piece(0), further
}

// trimPieces removes all but the first keep further pieces of a value.
func (s *Store) trimPieces(b *batch, k docKey, keep int) {
	had := s.pieces[k]
	if had <= keep {
		return
	}
	for n := keep; n < had; n++ {
		b.together(0)
		b.delete(k.pieceKey(n))
	}
	if keep == 0 {
		b.delete(k.piecesKey())
		if b.commit() == nil {
			delete(s.pieces, k)
		}
	}
}

// Maintain gives back the disk space of removed docs, if there may be much of
// it, and sorts many new tables into one run. It costs next to nothing otherwise. Writes go on meanwhile.
func (s *Store) Maintain() { s.d.maintain() }

// Close closes the store. Close its snapshots first.
func (s *Store) Close() error { return s.d.close() }
