package kv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/dgraph-io/badger/v4"
)

// killedInFirstRelease returns a store as the first release left it at a kill, with
// every record still in its log.
func killedInFirstRelease(t *testing.T, records [][]byte) string {
	const memTable, piece = 4 << 20, 256 << 10
	dir := t.TempDir()
	db, err := badger.Open(badgerOptions(dir).WithMemTableSize(memTable).WithValueThreshold(560 << 10))
	must(t, err)
	defer db.Close()
	set := func(key, value []byte) {
		must(t, db.Update(func(txn *badger.Txn) error { return txn.Set(key, value) }))
	}
	set([]byte{kindVersion}, []byte("1.7"))
	set(txnKey(1), nil)
	for doc, record := range records {
		k := keyOf('r', uint32(doc))
		pieces := slices.Collect(slices.Chunk(seal(nil, k[:], record), piece))
		if len(pieces[len(pieces)-1]) == piece {
			pieces = append(pieces, nil)
		}
		set(k[:], pieces[0])
		for n, further := range pieces[1:] {
			set(k.piecesKey(), binary.BigEndian.AppendUint32(nil, uint32(n+1)))
			set(k.pieceKey(n), further)
		}
	}
	if tables := filesIn(t, dir, "*.sst"); len(tables) > 0 {
		t.Fatalf("the log has been written to %q", tables)
	}
	return crashImage(t, dir)
}

func TestEveryRecordOfTheFirstReleaseIsRead(t *testing.T) {
	const checksum = 4
	for name, sizes := range map[string][]int{
		"around either size of piece": {0, 10, pieceSize - checksum, pieceSize, 256<<10 - checksum, 270_000, 600_000},
		// Without replayOtherLog, this ends the process.
		"in a log too large for today's memtable": slices.Repeat([]int{20_000}, 207),
	} {
		t.Run(name, func(t *testing.T) {
			var want, got [][]byte
			for i, size := range sizes {
				want = append(want, filler(i, size))
			}
			_, err := Open(killedInFirstRelease(t, want), 1)
			old, ok := errors.AsType[otherVersionError](err)
			if !ok {
				t.Fatalf("got %v, want a store of another version", err)
			}
			must(t, old.Records(func(record []byte) error {
				got = append(got, bytes.Clone(record))
				return nil
			}))
			if !slices.EqualFunc(got, want, bytes.Equal) {
				t.Errorf("got %d records that are not the %d stored", len(got), len(want))
			}
		})
	}
}
