package index

import (
	"errors"
	"fmt"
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
// file before Bluge parses it. Bluge's own policy forgets every segment that no
// saved snapshot names, so crashes and quick updates would fill the disk.
type directory struct {
	bluge.Directory
	path string
	lock *flock.Flock // Bluge's own is written to, which fails on a full disk
	held int          // [heldPostings], but in tests

	mu      sync.Mutex
	loadErr error
	damage  error                          // that a merge has met
	loads   map[*segment.Data]*flatSegment // those that Bluge uses, by what Load gave it
	users   map[uint64]int                 // for each segment on disk, how many loads are still in use
	saved   map[uint64]bool                // the segments of the latest snapshot on disk
	epochs  []uint64                       // the snapshots on disk, oldest first
}

func newDirectory(path string) *directory {
	return &directory{Directory: bluge.NewFileSystemDirectory(path), path: path,
		lock: flock.New(filepath.Join(path, "LOCK")), held: heldPostings,
		loads: map[*segment.Data]*flatSegment{}, users: map[uint64]int{}}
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
		if _, err = d.readSnapshot(epoch); err == nil {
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

func (d *directory) readSnapshot(epoch uint64) ([]byte, error) {
	path := d.file(bluge.ItemKindSnapshot, epoch)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return data, checkSum(path, 0, data)
}

// Load reads a file. Bluge closes a segment when no snapshot has it any more.
func (d *directory) Load(kind string, id uint64) (_ *segment.Data, _ io.Closer, err error) {
	var snapshot []byte
	var s *flatSegment
	if kind == bluge.ItemKindSegment {
		s, err = openSegment(d.file(kind, id), d.held)
	} else {
		snapshot, err = d.readSnapshot(id)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil {
		d.loadErr = err
		return nil, nil, err
	}
	if s == nil {
		return segment.NewDataBytes(snapshot), nil, nil
	}
	data := segment.NewDataBytes(s.file)
	d.loads[data] = s
	d.users[id]++
	return data, segmentUse{d, id, data}, nil
}

// loaded returns the segment that Load opened. Bluge carries only bytes from the
// directory to the plugin.
func (d *directory) loaded(data *segment.Data) (segment.Segment, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.loads[data], nil
}

type segmentUse struct {
	d    *directory
	id   uint64
	data *segment.Data
}

func (u segmentUse) Close() error {
	u.d.mu.Lock()
	defer u.d.mu.Unlock()
	u.d.users[u.id]--
	if s := u.d.loads[u.data]; s != nil {
		s.onDisk.release()
		delete(u.d.loads, u.data)
	}
	return nil
}

// close lets go of the segments that Bluge, after a failure, has not closed.
func (d *directory) close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.loads {
		s.onDisk.release()
	}
	clear(d.loads)
}

// Persist writes a file.
func (d *directory) Persist(kind string, id uint64, w bluge.WriterTo, cancel chan struct{}) error {
	if err := d.Directory.Persist(kind, id, w, cancel); err != nil {
		if errors.Is(err, ErrDamaged) {
			d.mu.Lock()
			defer d.mu.Unlock()
			d.damage = err
		}
		return err
	}
	if kind == bluge.ItemKindSnapshot {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.epochs = append(d.epochs, id)
	}
	return nil
}

// damageFound reports damage that a merge has met. Bluge would only try again.
func (d *directory) damageFound() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.damage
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
// again next time, as on Windows while a Reader has it open. It must not run
// during a save, whose snapshot may name a segment that is no longer in use.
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
