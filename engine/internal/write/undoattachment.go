package write

import (
	"fmt"
	"path"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// spareOnlyCopies leaves alone a new attachment that may be what became of a lost one.
// A file that is renamed and edited outside syncd is logged as a deletion and a creation,
// and history seldom has an attachment's bytes. To take back only the creation would
// leave the vault with neither. Nothing tells which new file it is, so all of its type stay.
func (u *undoing) spareOnlyCopies(t *history.Tx) {
	made := map[uint64]history.Change{} // by id
	lost := map[string]string{}         // by extension, one of the paths
	extension := func(c history.Change) string { return name.Fold(path.Ext(c.Path)) }
	for _, c := range slices.Backward(u.changes) { // oldest first
		if c.Marks&history.Outside == 0 || sighting.KindOf(c.Path) != catalog.Attachment {
			continue
		}
		_, isNew := made[c.ID] // then the undo is not to bring it back
		switch now := u.cat.ByID(c.ID); {
		case c.Kind == history.Created:
			made[c.ID] = c
		case c.Kind == history.Deleted && !isNew && !t.Has(c.Old.Hash) && (now == nil || now.Hash != c.Old.Hash):
			lost[extension(c)] = c.Path
		}
	}
	for id, c := range made {
		if gone := lost[extension(c)]; gone != "" && u.cat.ByID(id) != nil {
			u.spared[c.Revision] = fmt.Sprintf("it may be all that is left of %q, which history cannot bring back; delete it if it is not", gone)
		}
	}
}
