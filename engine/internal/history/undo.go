package history

import (
	"encoding/binary"
	"encoding/json"
	"slices"
)

// undosBucket maps the revision of each change that an undo made to the revisions that
// it took back whole, as JSON. There are none if it only mended links, or took back only
// some hunks. The log alone cannot tell an undo from an edit with the same outcome.
const undosBucket bucket = "undos"

// SetUndo records that an undo made a revision, and what that took back whole.
func (t *Tx) SetUndo(revision uint64, undid []uint64) {
	t.putJSON(undosBucket, numberKey(revision), undid)
}

// MakePartial is for a revision of which some hunks have been taken back. If an undo made it,
// a part of what that took back is there again, so none of it counts as taken back whole.
func (t *Tx) MakePartial(revision uint64) {
	if t.get(undosBucket, numberKey(revision)) != nil {
		t.SetUndo(revision, nil)
	}
}

// Undos is what the undos within a stretch of the log took back.
type Undos struct {
	undid    map[uint64][]uint64 // by the revision that an undo made
	undoneBy map[uint64][]uint64 // the reverse
}

// Undos reads the records after one revision and up to another.
func (t *Tx) Undos(since, through uint64) Undos {
	u := Undos{undid: map[uint64][]uint64{}, undoneBy: map[uint64][]uint64{}}
	for key, value := range t.from(undosBucket, numberKey(since+1)) {
		revision := binary.BigEndian.Uint64(key)
		var undid []uint64
		if revision > through || t.malformed(undosBucket, json.Unmarshal(value, &undid)) {
			break
		}
		u.undid[revision] = undid
		for _, earlier := range undid {
			u.undoneBy[earlier] = append(u.undoneBy[earlier], revision)
		}
	}
	return u
}

// Partial reports whether a change is an undo's that took back only a part of earlier ones.
func (u Undos) Partial(c Change) bool {
	undid, isUndo := u.undid[c.Revision]
	return isUndo && len(undid) == 0 && c.Marks&Repair == 0
}

// Standing takes some changes, oldest first, and returns the revisions of those that must be
// taken back for all of them to be gone. It leaves out two kinds:
//
//   - a change that an undo took back, unless that undo has been or is to be taken back;
//   - an undo of nothing but others of these changes, since together they come to nothing.
func (u Undos) Standing(changes []Change) map[uint64]bool {
	gone := map[uint64]bool{} // by revision, once it is known: it has been or is to be taken back
	var isGone func(revision uint64) bool
	isGone = func(revision uint64) bool {
		if _, known := gone[revision]; !known {
			gone[revision] = slices.ContainsFunc(u.undoneBy[revision], func(undo uint64) bool { return !isGone(undo) })
		}
		return gone[revision]
	}
	standing, reaching := map[uint64]bool{}, u.reachingBeyond(changes)
	for _, c := range slices.Backward(changes) { // a change's fate depends only on later ones
		if _, isUndo := u.undid[c.Revision]; !isGone(c.Revision) && (!isUndo || reaching[c.Call]) {
			standing[c.Revision], gone[c.Revision] = true, true
		}
	}
	return standing
}

// reachingBeyond returns the calls among some changes whose undos did more than take back others of them.
func (u Undos) reachingBeyond(changes []Change) map[uint64]bool {
	among, calls := map[uint64]*Change{}, map[uint64]bool{}
	for i, c := range changes {
		among[c.Revision] = &changes[i]
		undid, isUndo := u.undid[c.Revision]
		if !isUndo {
			continue
		}
		others := slices.ContainsFunc(undid, func(revision uint64) bool { return among[revision] == nil })
		if others || u.Partial(c) || c.Marks&Repair != 0 && u.isInTheWay(c, among, calls) {
			calls[c.Call] = true
		}
	}
	return calls
}

// isInTheWay reports whether an undo mended links in the text of one of some changes, which would
// keep that from going back. A change that had been taken back by then does not count, nor does
// its undo, unless that is of a call in reaching, which must go back itself.
func (u Undos) isInTheWay(repair Change, among map[uint64]*Change, reaching map[uint64]bool) bool {
	takenBack := map[uint64]bool{}
	for c := among[repair.Prev]; c != nil && !slices.Contains(u.undid[repair.Revision], c.Revision); c = among[c.Prev] {
		if takenBack[c.Revision] {
			continue
		}
		if len(u.undid[c.Revision]) == 0 || reaching[c.Call] {
			return true
		}
		for _, revision := range u.undid[c.Revision] {
			takenBack[revision] = true
		}
	}
	return false
}
