package write

import (
	"fmt"
	"slices"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
)

// gather picks the changes to take back, in whole calls. A call is the caller's to
// take back if it can see all that the call set out to change; the link repairs
// then go with it, seen or not. What has been taken back already is passed over.
func (u *undoing) gather(t *history.Tx, w Undo) error {
	since, chosen, err := u.start(t, w)
	if err != nil {
		return err
	}
	type verdict struct{ hasMain, hidesMain, hidesRepair bool }
	calls := map[uint64]verdict{}
	var asked []history.Change
	for c := range t.Since(since) {
		if v := calls[c.Call]; chosen(c) {
			hidden := !u.scope.Has(c.Path) || c.From != "" && !u.scope.Has(c.From)
			if c.Marks&history.Repair == 0 {
				v.hasMain, v.hidesMain = true, v.hidesMain || hidden
			} else {
				v.hidesRepair = v.hidesRepair || hidden
			}
			calls[c.Call], asked = v, append(asked, c)
		}
	}
	standing := t.Undos(since, ^uint64(0)).Standing(asked)
	if w.Revision != 0 && len(standing) == 0 {
		u.warnings = append(u.warnings, fmt.Sprintf("revision %d was taken back already; to bring it back, undo that undo", w.Revision))
	}
	for c := range t.Since(since) {
		v, wanted := calls[c.Call], standing[c.Revision] && c.Marks&history.Initial == 0
		if wanted && !v.hidesMain && (v.hasMain || !v.hidesRepair) {
			u.changes = append(u.changes, c)
			if u.spared[c.Revision] == "" { // else it stays, and its links must follow the moves that go back
				continue
			}
		} else if wanted {
			u.skip(c, "this token cannot take back all of the call that made it; ask the vault's owner")
		}
		if c.Kind != history.Moved {
			u.others[c.ID] = append(u.others[c.ID], c)
		}
	}
	slices.Reverse(u.changes)
	u.spareOnlyCopies(t)
	return nil
}

// start returns the revision after which the changes to take back lie, and which of them those are.
func (u *undoing) start(t *history.Tx, w Undo) (since uint64, chosen func(history.Change) bool, err error) {
	if w.Revision == 0 {
		if since = w.Since; since > 0 {
			if err := u.lookup.CheckSince(t, since); err != nil {
				return 0, nil, err
			}
			if next, found := t.Change(since + 1); found && next.By == w.By {
				since = next.Call - 1
			}
		}
		return since, func(c history.Change) bool { return c.By == w.By && !c.Time.Before(w.SinceTime) }, nil
	}
	one, kept := t.Change(w.Revision)
	// A move's reply names its last revision, which may be a hidden note's repair.
	if !kept || !u.scope.HasChange(one) && (one.Marks&history.Repair == 0 || !u.seesCall(t, one.Call)) {
		return 0, nil, fault.Errorf(fault.CodeNotFound, "no change that is kept has the revision %d; list the changes to find it", w.Revision)
	}
	if one.Marks&history.Initial != 0 {
		return 0, nil, fault.Errorf(fault.CodeInvalidRequest, "revision %d is only the first sight of %q; delete the file if it should go", w.Revision, one.Path)
	}
	if _, whole := t.Change(one.Call); !whole {
		return 0, nil, fault.Errorf(fault.CodeRevisionConflict, "the first changes of the call that made revision %d are no longer kept; restore its files from their histories", w.Revision)
	}
	return one.Call - 1, func(c history.Change) bool { return c.Call == one.Call }, nil
}

func (u *undoing) seesCall(t *history.Tx, call uint64) bool {
	for c := range t.Since(call - 1) {
		if c.Call != call || u.scope.HasChange(c) {
			return c.Call == call
		}
	}
	return false
}
