package kv

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
)

// These change with anything in this file that a [Store], or [Vectors], depends on.
// A new storeLayout needs a row in recordLayouts, so that an upgrade can read the old ones.
const (
	storeLayout   = 2
	vectorsLayout = 1
)

// Every key starts with its kind. Numbers are big-endian, so keys sort by them.
//
//	R doc              a record, or its first piece
//	V                  the layout's version and the caller's
//	T number           the last transaction; see [batch.commit]
//	e doc              an entry, or its first piece
//	m (e|R) doc        how many further pieces that value has
//	p (e|R) doc n      further piece n, from 0
//	x model passage    a vector, in a [Vectors] store
//
// Records, which are most of a store, sort first. So what a first scan writes overlaps
// none of the records before it, and a compaction leaves those alone.
//
// An entry, a record or a vector ends in a CRC-32C of its key and its whole value.
const (
	kindVersion = 'V'
	kindTxn     = 'T'
	kindEntry   = 'e'
	kindRecord  = 'R'
	kindPieces  = 'm'
	kindPiece   = 'p'
	kindVector  = 'x'
)

// docKey is the key of an entry or a record.
type docKey [5]byte

func keyOf(kind byte, doc uint32) docKey {
	k := docKey{kind}
	binary.BigEndian.PutUint32(k[1:], doc)
	return k
}

func (k docKey) doc() uint32 { return binary.BigEndian.Uint32(k[1:]) }

func (k docKey) piecesKey() []byte { return append([]byte{kindPieces}, k[:]...) }

func (k docKey) pieceKey(n int) []byte {
	return binary.BigEndian.AppendUint32(append([]byte{kindPiece}, k[:]...), uint32(n))
}

func (k VectorKey) bytes() []byte {
	return slices.Concat([]byte{kindVector}, k.Model[:], k.Passage[:])
}

func vectorKeyOf(key []byte) VectorKey { return VectorKey{[8]byte(key[1:]), [16]byte(key[9:])} }

func txnKey(n uint64) []byte { return binary.BigEndian.AppendUint64([]byte{kindTxn}, n) }

func versionValue(layout, version int) []byte { return fmt.Appendf(nil, "%d.%d", layout, version) }

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// seal appends value and its checksum to buf.
func seal(buf, key, value []byte) []byte {
	return binary.BigEndian.AppendUint32(append(buf, value...), checksum(key, value))
}

// unseal returns the value that seal was given.
func unseal(key, sealed []byte) ([]byte, error) {
	n := len(sealed) - crc32.Size
	if n < 0 || binary.BigEndian.Uint32(sealed[n:]) != checksum(key, sealed[:n]) {
		return nil, fmt.Errorf("%w: wrong checksum under key %q", ErrDamaged, key)
	}
	return sealed[:n:n], nil
}
