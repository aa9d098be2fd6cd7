package kv

// This file opens what another release left.

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dgraph-io/badger/v4"
)

// largestMemTable is the largest memTableSize that any release has had.
const largestMemTable = 4 << 20

// recordLayouts has, for each storeLayout so far, the kind of a record's key and the pieceSize.
var recordLayouts = [storeLayout]struct {
	kind      byte
	pieceSize int
}{{'r', 256 << 10}, {kindRecord, pieceSize}}

// hasOtherLog reports whether dir has a log that may be of a larger memtable than ours.
// Badger makes a log twice the size of its memtable, and cuts it short once it has replayed it.
func hasOtherLog(dir string) bool {
	files, _ := os.ReadDir(dir) // prepareFiles has reported any failure
	return slices.ContainsFunc(files, func(f os.DirEntry) bool {
		info, err := f.Info()
		return err == nil && filepath.Ext(f.Name()) == ".mem" && info.Size() != 2*memTableSize
	})
}

// replayOtherLog turns the logs into tables, with room for those of any release.
// Badger ends the process if a log does not fit its memtable.
func (d *database) replayOtherLog() error {
	if err := d.needSpace(headroom / memTableSize * largestMemTable); err != nil {
		return err
	}
	err := guard(func() error {
		db, err := badger.Open(badgerOptions(d.dir).WithMemTableSize(largestMemTable))
		if err != nil {
			return err
		}
		return db.Close()
	})
	if err == nil {
		d.written, err = prepareFiles(d.dir)
	}
	if err != nil {
		return classify(err)
	}
	return nil
}

// otherVersionError is mended as [ErrDamaged] is, by starting again. It does not speak
// of damage, since a user sees it after an ordinary upgrade.
type otherVersionError struct{ dir, got, want string }

func (e otherVersionError) Is(target error) bool { return target == ErrDamaged }

func (e otherVersionError) Error() string {
	return fmt.Sprintf("another release made the store: %s has version %s, not %s", e.dir, e.got, e.want)
}

// Records opens the store as it is, and calls fn for every record. The engine looks
// for this method at an upgrade, since a record can be the only copy of a text.
func (e otherVersionError) Records(fn func(record []byte) error) error {
	d, err := openDatabase(e.dir, []byte(e.got), freeSpace)
	if err != nil {
		return err
	}
	defer d.close() //nolint:errcheck // nothing was stored
	snapshot := (&Store{d: d}).Snapshot()
	defer snapshot.Close()
	for _, layout := range recordLayouts {
		if err := snapshot.each(layout.kind, layout.pieceSize, func(_ uint32, record []byte) error { return fn(record) }); err != nil {
			return err
		}
	}
	return nil
}
