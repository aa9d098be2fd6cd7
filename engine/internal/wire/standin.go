package wire

import "encoding/binary"

// standInMark starts a stand-in, and no SHA-256 that anyone can find. It is stored.
const standInMark = "syncd: unread 1\x00"

// StandIn returns what is stored in place of the hash of a file that has not been
// read. It tells one version of the file from another as well as size and mtime can.
func StandIn(size, mtime int64) (h [32]byte) {
	n := copy(h[:], standInMark)
	binary.BigEndian.PutUint64(h[n:], uint64(size))
	binary.BigEndian.PutUint64(h[n+8:], uint64(mtime))
	return h
}

// IsStandIn reports whether h comes from [StandIn].
func IsStandIn(h [32]byte) bool { return string(h[:len(standInMark)]) == standInMark }
