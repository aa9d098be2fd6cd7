package history

import (
	"cmp"
	"encoding/binary"
	"io/fs"
	"iter"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/wire"
)

// Kind is what a change did. The numbers are stored.
type Kind uint8

// The kinds of change.
const (
	Created Kind = iota
	Updated
	Moved
	Deleted
)

func (k Kind) String() string { return [...]string{"created", "updated", "moved", "deleted"}[k&3] }

// Marks say how a change came about. The bits are stored.
type Marks uint8

// The marks of a change.
const (
	Outside Marks = 1 << iota // made on disk, not through syncd
	Initial                   // found by the vault's first scan
	Repair                    // a move's rewriting of links
)

// Version is one content of a file, and who gave it that content.
type Version struct {
	Hash Hash
	Size int64
	By   string
	Time time.Time
}

// Change is one entry of the log.
type Change struct {
	Revision   uint64
	Kind       Kind
	Marks      Marks
	ID         uint64 // of the file: the revision that created it
	Path, From string
	Version            // after the change; a deletion has no Hash
	Old        Version // before an update or a deletion
	Prev       uint64  // the file's change before this one
	Shadow     uint64  // the deletion of another file that this one's path once held
	Call       uint64  // the first revision that the same call made

	// These let an undo put folders back. Format 1 did not have them, so there they are 0.
	MadeDirs int // how many folders the call made to hold the file, or the folder that carried it
	Carried  int // of a move with a whole folder: how many last parts of Path lie within that folder
	// Modes are the permissions that a deleted file had, and then those of the folders that went with it.
	Modes []fs.FileMode
}

// Head is what the log last said about a path.
type Head struct {
	ID, Revision uint64
	Deleted      bool
	Version      // the last that it had
}

func (v Version) write(w *wire.Writer) {
	w.Hash(v.Hash)
	w.Int(v.Size)
	w.Text(v.By)
	if v.Time.IsZero() {
		w.Int(0)
	} else {
		w.Int(v.Time.UnixMicro())
	}
}

func readVersion(r *wire.Reader) Version {
	return Version{Hash: r.Hash(), Size: r.Int(), By: r.Text(), Time: time.UnixMicro(r.Int()).UTC()}
}

// Append logs a change, whose Revision must be the next.
func (t *Tx) Append(c Change) {
	c.Time = t.stamp(c.Time)
	w := make(wire.Writer, 0, 96+len(c.Path))
	for _, n := range [...]uint64{uint64(c.Kind), uint64(c.Marks), c.ID, c.Prev, c.Shadow, c.Call} {
		w.Uint(n)
	}
	w.Text(c.Path)
	w.Text(c.From)
	c.write(&w)
	c.Old.write(&w)
	if c.MadeDirs+c.Carried+len(c.Modes) > 0 {
		w.Uint(uint64(c.MadeDirs))
		w.Uint(uint64(c.Carried))
	}
	for _, mode := range c.Modes {
		w.Uint(uint64(mode))
	}
	t.put(changesBucket, numberKey(c.Revision), w)
	t.state.Revision = c.Revision
	if c.Kind == Updated {
		t.Succeed(c.Old, c.Version)
	}
}

func (t *Tx) decodeChange(key, value []byte) (Change, bool) {
	r := wire.NewReader(value)
	c := Change{
		Revision: binary.BigEndian.Uint64(key), Kind: Kind(r.Uint()), Marks: Marks(r.Uint()),
		ID: r.Uint(), Prev: r.Uint(), Shadow: r.Uint(), Call: r.Uint(), Path: r.Text(), From: r.Text(),
		Version: readVersion(&r), Old: readVersion(&r),
	}
	if len(r.Rest()) > 0 {
		c.MadeDirs, c.Carried = int(r.Uint()), int(r.Uint())
	}
	for len(r.Rest()) > 0 && r.Err() == nil {
		c.Modes = append(c.Modes, fs.FileMode(r.Uint()))
	}
	return c, !t.malformed(changesBucket, r.Err())
}

// Change returns the change that made a revision, if it is still kept.
func (t *Tx) Change(revision uint64) (Change, bool) {
	key := numberKey(revision)
	if value := t.get(changesBucket, key); value != nil {
		return t.decodeChange(key, value)
	}
	return Change{}, false
}

// Floor returns the oldest revision that every later change is still kept for.
func (t *Tx) Floor() uint64 { return t.state.Floor }

// Since yields the kept changes after a revision, oldest first.
func (t *Tx) Since(revision uint64) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for key, value := range t.from(changesBucket, numberKey(revision+1)) {
			if c, ok := t.decodeChange(key, value); !ok || !yield(c) {
				return
			}
		}
	}
}

// Lineage returns the change at a revision and those before it to the same
// file, or to a deleted one whose path it took, newest first.
func (t *Tx) Lineage(revision uint64) (changes []Change) {
	seen := map[uint64]bool{0: true}
	for todo := []uint64{revision}; len(todo) > 0; todo = todo[1:] {
		if seen[todo[0]] {
			continue
		}
		seen[todo[0]] = true
		if c, ok := t.Change(todo[0]); ok {
			changes = append(changes, c)
			todo = append(todo, c.Prev, c.Shadow)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(b.Revision, a.Revision) })
	return changes
}

// SplitLineage returns a [Tx.Lineage] in two parts, each newest first: the file's own
// changes, and those of the deleted files whose paths it took.
func (t *Tx) SplitLineage(revision uint64) (own, shadowed []Change) {
	for _, c := range t.Lineage(revision) {
		if c.Revision == revision {
			own, revision = append(own, c), c.Prev
		} else {
			shadowed = append(shadowed, c)
		}
	}
	return own, shadowed
}

// Head returns what the log last said about a path.
func (t *Tx) Head(path string) (Head, bool) {
	if value := t.get(headsBucket, []byte(path)); value != nil {
		return t.decodeHead(value)
	}
	return Head{}, false
}

// HeadAt returns the head that a path had at a revision. It reports false if a file
// has since moved to or from the path, so that today's head leads elsewhere.
func (t *Tx) HeadAt(path string, revision uint64) (head Head, ok bool) {
	head, _ = t.Head(path)
	rewound := false
	for c := range t.Since(revision) {
		switch {
		case c.Path != path && c.From != path:
		case c.Kind == Moved:
			return Head{}, false
		case rewound:
		case c.Kind == Created:
			head, rewound = Head{}, true
			if gone, _ := t.Change(cmp.Or(c.Shadow, c.Prev)); gone.Path == path {
				head = Head{ID: gone.ID, Revision: gone.Revision, Deleted: true, Version: gone.Old}
			}
		default:
			head, rewound = Head{ID: c.ID, Revision: c.Prev, Version: c.Old}, true
		}
	}
	return head, true
}

func (t *Tx) decodeHead(value []byte) (Head, bool) {
	r := wire.NewReader(value)
	h := Head{ID: r.Uint(), Revision: r.Uint(), Deleted: r.Uint() == 1, Version: readVersion(&r)}
	return h, !t.malformed(headsBucket, r.Err())
}

// Heads yields every path that the log knows, deleted ones too.
func (t *Tx) Heads() iter.Seq2[string, Head] {
	return func(yield func(string, Head) bool) {
		for key, value := range t.from(headsBucket, nil) {
			if h, ok := t.decodeHead(value); !ok || !yield(string(key), h) {
				return
			}
		}
	}
}

// SetHead records a path's head. The zero Head forgets the path.
func (t *Tx) SetHead(path string, h Head) {
	if h.ID == 0 {
		t.delete(headsBucket, []byte(path))
		return
	}
	deleted := uint64(0)
	if h.Deleted {
		deleted = 1
	}
	w := make(wire.Writer, 0, 72)
	w.Uint(h.ID)
	w.Uint(h.Revision)
	w.Uint(deleted)
	h.write(&w)
	t.put(headsBucket, []byte(path), w)
}
