package kv

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/gofrs/flock"
)

const (
	// Badger builds each table in one of eight buffers of 4 MiB, which it keeps, and triples
	// one that overflows. A memtable of this size fits, in blocks that records fill well.
	memTableSize = 3 << 20
	blockSize    = 32 << 10
	// txnSize and txnCount keep a transaction under Badger's limit, which is
	// 15% of a memtable.
	txnSize  = 420 << 10
	txnCount = 3000
	// headroom is what Badger may write behind our back after a write has
	// returned: a table for each of three memtables, and a log.
	headroom = 4 * memTableSize
)

// database is one Badger instance, with the checks that make it safe to use.
type database struct {
	dir  string
	db   *badger.DB
	lock *flock.Flock
	free func(dir string) (uint64, error)

	touched    atomic.Int64 // bytes written or read since pages were last released
	releaseDue atomic.Bool  // a timer will release them
	afterFunc  func(time.Duration, func()) *time.Timer

	mu         sync.Mutex // held while writing; guards what follows
	closed     bool
	lastTxn    uint64
	written    int64 // bytes since opening, counting a replayed log
	looked     int64 // written, when compaction was last considered
	others     int64 // a bound on the bytes that are not records
	wasteful   bool  // the tables may hold garbage
	compaction *compaction
}

func badgerOptions(dir string) badger.Options {
	o := badger.DefaultOptions(dir)
	o.Logger = nil
	o.MetricsEnabled = false
	o.DetectConflicts = false
	o.BypassLockGuard = true // ours is taken earlier, and can be released without closing
	o.MemTableSize = memTableSize
	o.NumMemtables = 1
	o.Compression = options.None
	o.BlockCacheSize = 0
	o.BlockSize = blockSize
	o.BloomFalsePositive = 0.0005 // a look-up asks every table that is not yet compacted
	o.ValueThreshold = txnSize
	o.ValueLogFileSize = 1 << 20
	o.NumCompactors = 0
	o.MaxLevels = 2
	o.NumLevelZeroTables = 1
	o.NumLevelZeroTablesStall = 1 << 20
	return o
}

func openDatabase(dir string, version []byte, free func(string) (uint64, error)) (_ *database, err error) {
	d := &database{dir: dir, free: free, afterFunc: time.AfterFunc, lock: flock.New(filepath.Join(dir, "LOCK"))}
	d.looked = -memTableSize // the first write looks, for each short run leaves a table
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, classify(err)
	}
	if ok, err := d.lock.TryLock(); err != nil {
		return nil, classify(err)
	} else if !ok {
		return nil, fmt.Errorf("%s is already open; stop the other process that uses it", dir)
	}
	defer func() {
		if err != nil {
			_ = d.close()
		}
	}()
	if d.written, err = prepareFiles(dir); err != nil {
		return nil, classify(err)
	}
	if hasOtherLog(dir) {
		if err := d.replayOtherLog(); err != nil {
			return nil, err
		}
	}
	if err := d.needSpace(headroom); err != nil {
		return nil, err
	}
	err = guard(func() (err error) {
		db, err := badger.Open(badgerOptions(dir))
		if err == nil {
			d.db = db
		}
		return err
	})
	if err != nil {
		return nil, classify(err)
	}
	for _, level := range d.db.Levels() {
		d.others += level.Size
	}
	if err := d.checkStamps(version); err != nil {
		return nil, err
	}
	return d, nil
}

// classify tells a fault of the machine, which a rebuild would not mend, from
// damage. Badger flattens most errors to text, so the text is all there is.
func classify(err error) error {
	is := func(errno syscall.Errno) bool {
		return errors.Is(err, errno) || strings.Contains(err.Error(), errno.Error())
	}
	switch {
	case errors.Is(err, ErrDamaged):
		return err
	case slices.ContainsFunc(diskFullErrors, is):
		return fmt.Errorf("%w: %w", ErrDiskFull, err)
	case slices.ContainsFunc(machineErrors, is), errors.Is(err, fs.ErrPermission):
		return err
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

// checkStamps stamps a new database, and checks the version of an old one and
// that none of its transactions is missing.
func (d *database) checkStamps(want []byte) error {
	txn := d.db.NewTransaction(false)
	defer txn.Discard()
	txns := 0
	err := scan(txn, []byte{kindTxn}, func(key, _ []byte) error {
		txns++
		d.wasteful = true // for all that is known of an earlier run
		d.lastTxn = binary.BigEndian.Uint64(key[1:])
		return nil
	})
	if err != nil {
		return err
	}
	got, err := get(txn, []byte{kindVersion})
	switch {
	case err != nil:
		return err
	case got == nil && txns == 0:
		b := batch{d: d}
		b.set([]byte{kindVersion}, want)
		return b.commit()
	case got == nil || txns != 1:
		return fmt.Errorf("%w: some writes are missing from %s", ErrDamaged, d.dir)
	case !bytes.Equal(got, want):
		return otherVersionError{dir: d.dir, got: string(got), want: string(want)}
	}
	return nil
}

// needSpace fails unless n bytes are free. Badger writes through sparse memory
// maps, where a full disk is a fatal signal and not an error.
func (d *database) needSpace(n int64) error {
	free, err := d.free(d.dir)
	if err != nil {
		return fmt.Errorf("checking the free space in %s: %w", d.dir, err)
	}
	if free < uint64(n) {
		return fmt.Errorf("%w: %s has %d MiB free and needs %d; make room there", ErrDiskFull, d.dir, free>>20, n>>20+1)
	}
	return nil
}

func (d *database) close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil
	}
	d.closed = true
	d.awaitCompaction()
	var err error
	// Closing turns the log into a table. With no room for that, Badger is left
	// as a crash would leave it: it is idle, and the next open replays the log.
	if d.db != nil && (d.written == 0 || d.needSpace(min(2*d.written+1<<20, headroom)) == nil) {
		err = d.db.Close()
	}
	return errors.Join(err, d.lock.Unlock())
}
