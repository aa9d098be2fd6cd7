// Package wire reads and writes the varint fields that catalog entries and the
// change log are stored in. A short or malformed record is an error, never a panic.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrMalformed reports a record that ends early.
var ErrMalformed = errors.New("malformed record")

// Writer appends fields to itself.
type Writer []byte

// Uint appends an unsigned number.
func (w *Writer) Uint(n uint64) { *w = binary.AppendUvarint(*w, n) }

// Int appends a signed number.
func (w *Writer) Int(n int64) { *w = binary.AppendVarint(*w, n) }

// Text appends a string and its length.
func (w *Writer) Text(s string) { w.Uint(uint64(len(s))); *w = append(*w, s...) }

// Hash appends a hash; the zero hash takes one byte.
func (w *Writer) Hash(h [32]byte) {
	if h == [32]byte{} {
		w.Uint(0)
		return
	}
	*w = append(append(*w, 32), h[:]...)
}

// Reader takes fields from a record. After a failure every field is zero.
type Reader struct {
	rest []byte
	err  error
}

// NewReader reads the fields of record.
func NewReader(record []byte) Reader { return Reader{rest: record} }

// Err reports whether any field was missing.
func (r *Reader) Err() error { return r.err }

// Uint reads an unsigned number.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.err = nil, ErrMalformed
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// Int reads a signed number.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Text reads a string.
func (r *Reader) Text() string { return string(r.bytes()) }

// Hash reads a hash.
func (r *Reader) Hash() (h [32]byte) {
	copy(h[:], r.bytes())
	return h
}

func (r *Reader) bytes() []byte {
	n := r.Uint()
	if n > uint64(len(r.rest)) {
		r.rest, r.err = nil, ErrMalformed
		return nil
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

// Rest returns what has not been read, without copying it.
func (r *Reader) Rest() []byte { return r.rest }
