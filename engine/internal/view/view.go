// Package view holds one revision of a vault. Nothing in a view ever changes,
// so a query that reads only from one needs no lock and no retry.
package view

import (
	"fmt"
	"sync/atomic"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

// View is a catalog, a Badger snapshot and a Bluge reader that agree.
type View struct {
	Serial   uint64 // distinguishes views, which can share a revision
	Revision uint64
	Partial  bool // taken before the first scan ended
	Catalog  *catalog.Catalog
	Store    *kv.Snapshot
	Index    *index.Reader
	// Kept is what queries have worked out from the rest, and goes when the view does.
	Kept Kept
	// Closed, if set, runs after the last holder lets go.
	Closed func()

	extra atomic.Int64 // holders beyond the one that made it
}

// Hold adds a holder. Only a holder may call it.
func (v *View) Hold() *View {
	v.extra.Add(1)
	return v
}

// Release lets go of the view.
func (v *View) Release() {
	if v.extra.Add(-1) >= 0 {
		return
	}
	v.Store.Close()
	v.Index.Close()
	if v.Closed != nil {
		v.Closed()
	}
}

// Note returns what an entry's file said at this revision. An entry with no
// record gives an empty note.
func (v *View) Note(e *catalog.Entry) (*note.Note, error) { return Load(v.Store, e) }

// Load reads an entry's note from a snapshot.
func Load(store *kv.Snapshot, e *catalog.Entry) (n *note.Note, err error) {
	if !e.HasRecord() {
		return &note.Note{}, nil
	}
	err = store.Record(e.Doc, func(record []byte) error {
		if n, err = note.FromRecord(record); err != nil {
			return fmt.Errorf("%w: %w", kv.ErrDamaged, err)
		}
		return nil
	})
	return n, err
}
