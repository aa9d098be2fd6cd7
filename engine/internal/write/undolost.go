package write

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
)

// spareOnlyCopies leaves alone a new file that may be what became of a lost one.
// A file that is renamed and edited outside syncd, or ignored for a while, is logged as a
// deletion and a creation. History seldom has an attachment's bytes, and can lack a note's.
// To take back only the creation would then leave the vault with neither. Nothing tells
// which new file it is, so all of its type stay.
func (u *undoing) spareOnlyCopies(t *history.Tx) {
	made := map[uint64]history.Change{} // by id
	unkept := map[uint64]string{}       // by id, the path of a deletion whose bytes history lacks
	lost := map[string]string{}         // by extension, one of those that has not come back
	extension := func(c history.Change) string { return name.Fold(path.Ext(c.Path)) }
	for _, c := range slices.Backward(u.changes) { // oldest first
		if c.Marks&history.Outside == 0 {
			continue
		}
		_, isNew := made[c.ID] // then the undo is not to bring it back
		switch {
		case c.Kind == history.Created:
			made[c.ID] = c
		case c.Kind == history.Deleted && !isNew && !t.Has(c.Old.Hash) && !u.isOnlySkipped(c.Path):
			unkept[c.ID] = c.Path
			if now := u.cat.ByID(c.ID); now == nil || now.Hash != c.Old.Hash {
				lost[extension(c)] = c.Path
			}
		}
	}
	for id, c := range made {
		if gone := cmp.Or(unkept[id], lost[extension(c)]); gone != "" && u.cat.ByID(id) != nil {
			u.spared[c.Revision] = fmt.Sprintf("it may be all that is left of %q, which history cannot bring back; delete it if it is not", gone)
		}
	}
}

// isOnlySkipped reports whether a file that the log takes for deleted is there, but ignored.
func (u *undoing) isOnlySkipped(path string) bool {
	return u.vault.Skipped(path, false) && u.tree().find(path) != nil
}
