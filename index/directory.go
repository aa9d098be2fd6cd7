package index

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	bluge "github.com/blugelabs/bluge/index"
	segment "github.com/blugelabs/bluge_segment_api"
	"github.com/gofrs/flock"
)

// directory is Bluge's folder, and its policy for deleting files. It checks each
// file before Bluge parses it, and reads it into memory, where later damage
// cannot reach it. Bluge's own policy forgets every segment that no saved
// snapshot names, so crashes and quick updates would fill the disk.
type directory struct {
	bluge.Directory
	path string
	lock *flock.Flock // Bluge's own is written to, which fails on a full disk

	mu      sync.Mutex
	loadErr error
	users   map[uint64]int  // for each segment on disk, how many loads are still in use
	saved   map[uint64]bool // the segments of the latest snapshot on disk
	epochs  []uint64        // the snapshots on disk, oldest first
}

func newDirectory(path string) *directory {
	return &directory{Directory: bluge.NewFileSystemDirectory(path), path: path,
		lock: flock.New(filepath.Join(path, "LOCK")), users: map[uint64]int{}}
}

// prepare makes and locks the folder, and leaves only the latest whole snapshot
// in it: one that a crash cut short is no damage while its predecessor is there.
func (d *directory) prepare() (err error) {
	if err := d.Setup(false); err != nil {
		return err
	}
	if ok, err := d.lock.TryLock(); err != nil {
		return err
	} else if !ok {
		return fmt.Errorf("%s is already open; stop the other process that uses it", d.path)
	}
	defer func() {
		if err != nil {
			_ = d.Unlock()
		}
	}()
	epochs, err := d.List(bluge.ItemKindSnapshot)
	if err != nil {
		return d.explain(err)
	}
	segments, err := d.List(bluge.ItemKindSegment)
	if err != nil {
		return d.explain(err)
	}
	for _, id := range segments {
		d.users[id] = 0
	}
	for _, epoch := range epochs {
		if _, err = d.read(bluge.ItemKindSnapshot, epoch); err == nil {
			d.epochs = []uint64{epoch}
			break
		} else if !errors.Is(err, ErrDamaged) {
			return err
		}
	}
	if err != nil {
		return err
	}
	for _, epoch := range epochs {
		if epoch != d.epochs[0] {
			if err := os.Remove(d.file(bluge.ItemKindSnapshot, epoch)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Lock has nothing to do after prepare.
func (d *directory) Lock() error { return nil }

func (d *directory) Unlock() error { return d.lock.Unlock() }

// explain tells a fault of the machine, which a rebuild would not mend, from
// damage. Bluge does not pass on why a file could not be loaded.
func (d *directory) explain(err error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.loadErr != nil {
		err = d.loadErr
	}
	var system *fs.PathError
	if errors.Is(err, ErrDamaged) || errors.As(err, &system) && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}

func (d *directory) file(kind string, id uint64) string {
	return filepath.Join(d.path, fmt.Sprintf("%012x%s", id, kind))
}

// read returns a file of either kind, whose last bytes are a CRC-32 of the rest.
func (d *directory) read(kind string, id uint64) ([]byte, error) {
	path := d.file(kind, id)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	n := len(data) - crc32.Size
	if n <= 0 || crc32.ChecksumIEEE(data[:n]) != binary.BigEndian.Uint32(data[n:]) {
		return nil, fmt.Errorf("%w: wrong checksum in %s", ErrDamaged, path)
	}
	return data, nil
}

// Load reads a file. Bluge closes a segment when no snapshot has it any more.
func (d *directory) Load(kind string, id uint64) (*segment.Data, io.Closer, error) {
	data, err := d.read(kind, id)
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		d.loadErr = err
		return nil, nil, err
	}
	if kind != bluge.ItemKindSegment {
		return segment.NewDataBytes(data), nil, nil
	}
	d.users[id]++
	return segment.NewDataBytes(data), segmentUse{d, id}, nil
}

type segmentUse struct {
	d  *directory
	id uint64
}

func (u segmentUse) Close() error {
	u.d.mu.Lock()
	defer u.d.mu.Unlock()
	u.d.users[u.id]--
	return nil
}

// Persist writes a file.
func (d *directory) Persist(kind string, id uint64, w bluge.WriterTo, cancel chan struct{}) error {
	if err := d.Directory.Persist(kind, id, w, cancel); err != nil {
		return err
	}
	if kind == bluge.ItemKindSnapshot {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.epochs = append(d.epochs, id)
	}
	return nil
}

// Commit is told of each snapshot that is loaded or saved.
func (d *directory) Commit(snapshot *bluge.Snapshot) {
	saved := map[uint64]bool{}
	for _, s := range snapshot.Segments() {
		saved[s.ID()] = true
	}
	d.mu.Lock()
	d.saved = saved
	d.mu.Unlock()
	d.sweep()
}

// Cleanup is called at the start, and when Bluge has nothing left to save.
func (d *directory) Cleanup(bluge.Directory) error {
	d.sweep()
	return nil
}

// sweep removes the files that nothing needs; one that will not go is tried
// again next time. It must not run during a save, whose snapshot may name a
// segment that is no longer in use.
func (d *directory) sweep() {
	d.mu.Lock()
	defer d.mu.Unlock()
	gone := func(kind string, id uint64) bool {
		err := os.Remove(d.file(kind, id))
		return err == nil || errors.Is(err, fs.ErrNotExist)
	}
	for len(d.epochs) > 1 && gone(bluge.ItemKindSnapshot, d.epochs[0]) {
		d.epochs = d.epochs[1:]
	}
	for id, users := range d.users {
		if users == 0 && !d.saved[id] && gone(bluge.ItemKindSegment, id) {
			delete(d.users, id)
		}
	}
}
