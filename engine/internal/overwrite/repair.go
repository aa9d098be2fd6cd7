package overwrite

import (
	"maps"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A cause is a change for which links were repaired: a move, a deletion by a merge, or
// the edit that renamed a heading. Once every cause of a repair is taken back, the old
// links are right again, and a save that has them has lost nothing.
type cause struct {
	history.Change
	path string // where the file was before

	// The last answer of takenBack, and the revision of the path's head at that time.
	back    bool
	checked uint64
}

// A repairCall is the changes of one call that are not repairs.
type repairCall struct {
	first  uint64
	all    []*cause
	byLink map[string][]*cause // by the key of links to its path
	byFile map[uint64][]*cause
}

func readCall(h *history.Store, first uint64) (*repairCall, error) {
	call := &repairCall{first: first, byLink: map[string][]*cause{}, byFile: map[uint64][]*cause{}}
	err := h.View(func(tx *history.Tx) error {
		for c, kept := tx.Change(first); kept && c.Call == first; c, kept = tx.Change(c.Revision + 1) {
			if c.Marks&history.Repair != 0 || c.Kind == history.Created {
				continue
			}
			one := &cause{Change: c, path: c.Path}
			if c.Kind == history.Moved {
				one.path = c.From
				call.byFile[c.ID] = append(call.byFile[c.ID], one)
			}
			key := catalog.LinkKey(one.path)
			call.all, call.byLink[key] = append(call.all, one), append(call.byLink[key], one)
		}
		return nil
	})
	return call, err
}

// causesOf returns the changes to the files that a repair's old links name, and the
// move of its own file. If there are none, as for a link by title, all of them count.
func (call *repairCall) causesOf(h *history.Store, repair history.Change) ([]*cause, error) {
	before, err := h.ReadVersion(repair.Old.Hash)
	if err != nil {
		return nil, err
	}
	after, err := h.ReadVersion(repair.Hash)
	if err != nil {
		return nil, err
	}
	parse := note.Parse
	if name.IsCanvas(repair.Path) {
		parse = note.ParseCanvas
	}
	causes := slices.Clone(call.byFile[repair.ID])
	for _, link := range note.LinksNotIn(parse(before).Links, parse(after).Links) {
		causes = append(causes, call.byLink[catalog.LinkKey(link.Target)]...)
	}
	if len(causes) == 0 {
		return call.all, nil
	}
	return causes, nil
}

// takenBack reports whether the file is now where it was before the change, and, if
// that was an edit, has the lines again that it replaced.
func (c *cause) takenBack(h *history.Store) bool {
	var head history.Head
	var found bool
	err := h.View(func(tx *history.Tx) error { head, found = tx.Head(c.path); return nil })
	switch {
	case err != nil || !found || head.Deleted:
		return false
	case c.Kind == history.Deleted:
		return head.ID == c.ID || head.Hash == c.Old.Hash
	case c.Kind == history.Moved || head.ID != c.ID:
		return head.ID == c.ID
	case head.Revision == c.checked:
		return c.back
	}
	var texts [3]*merge.Text
	for i, hash := range [...]history.Hash{c.Hash, c.Old.Hash, head.Hash} {
		data, err := h.ReadVersion(hash)
		if err != nil {
			return false
		}
		texts[i] = merge.NewText(string(data))
	}
	c.back, c.checked = merge.NewTrace(texts[0], texts[1]).AddedTo(texts[2]), head.Revision
	return c.back
}

func allTakenBack(h *history.Store, causes []*cause) bool {
	return len(causes) > 0 && !slices.ContainsFunc(causes, func(c *cause) bool { return !c.takenBack(h) })
}

// Needless reports whether a write is a repair of links whose causes have all been
// taken back. If history cannot tell, it is not.
func Needless(h *history.Store, w history.Change) bool {
	return allTakenBack(h, (&repairs{history: h}).causesOf(w))
}

// repairs finds the causes of repairs. It keeps the last call that it read, since one
// move may have thousands.
type repairs struct {
	history *history.Store
	call    *repairCall
}

// causesOf returns nil for a write that is no repair, or whose past cannot be read.
func (r *repairs) causesOf(w history.Change) []*cause {
	if w.Marks&history.Repair == 0 {
		return nil
	}
	if r.call == nil || r.call.first != w.Call {
		call, err := readCall(r.history, w.Call)
		if err != nil {
			return nil
		}
		r.call = call
	}
	causes, _ := r.call.causesOf(r.history, w)
	return causes
}

// dropNeedless takes the repairs off the list whose old links are right again.
func (t *Tracker) dropNeedless() {
	if !t.causesLoaded { // of what was listed before this start
		for _, revision := range slices.Sorted(maps.Keys(t.records)) {
			w, _ := t.change(revision) // one that is gone is no repair
			if causes := t.repairs.causesOf(w); causes != nil {
				t.causes[revision] = causes
			}
		}
		t.causesLoaded = true
	}
	for revision, causes := range t.causes {
		if allTakenBack(t.cfg.History, causes) {
			t.drop(revision)
		}
	}
}
