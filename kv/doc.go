// Package kv keeps a vault's derived records in Badger. It guarantees that what
// it returns is what was stored: after a crash it holds the result of some
// earlier sequence of writes, with no gaps, and any other damage is
// [ErrDamaged], never a panic or wrong bytes. It refuses to write to a disk that
// is nearly full, where Badger would end the process. Nothing is synced: all of
// it can be made again from the vault.
//
// Badger's value log and its compactor goroutines are not used. The first is
// only collected after compactions that large values never bring about, and the
// second wake forty times a second and write without looking at free space.
// Large values are cut into pieces, and compaction runs when writes call for it.
package kv

import "errors"

var (
	// ErrDamaged means that the folder cannot be trusted, or is of another
	// version. Remove it and open it again.
	ErrDamaged = errors.New("the store is damaged")
	// ErrDiskFull means that there is too little free space to write safely.
	// The store is sound, and works again when there is room.
	ErrDiskFull = errors.New("too little free disk space")

	errClosed = errors.New("the store is closed")
)
