package write

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/syncd/syncd/engine/internal/history"
)

// spareMovedText keeps an undo from taking text out of the file that it was moved to,
// when it cannot go back to the one that it came from. It then adds the change to those
// that the call leaves alone, and fails with errPlanAgain.
func (u *undoing) spareMovedText() error {
	if len(u.obstructed) == 0 {
		return nil
	}
	calls, spared := map[uint64][]history.Change{}, len(u.spared)
	for _, c := range u.changes {
		calls[c.Call] = append(calls[c.Call], c)
	}
	for _, changes := range calls {
		if len(changes) > 1 && slices.ContainsFunc(changes, func(c history.Change) bool { return u.obstructed[c.Revision] }) {
			if err := u.spareInCall(changes); err != nil {
				return err
			}
		}
	}
	if len(u.spared) > spared {
		return errPlanAgain
	}
	return nil
}

func (u *undoing) spareInCall(changes []history.Change) error {
	files := make([]turnover, len(changes))
	for i, c := range changes {
		if c.Kind != history.Moved && c.Marks&history.Repair == 0 {
			var err error
			if files[i], err = u.atStake(c); err != nil && !errors.Is(err, history.ErrGone) {
				return err
			}
		}
	}
	// The links that followed the text stay with it, unless some are a moved file's, which goes back.
	withLinks := !slices.ContainsFunc(changes, func(c history.Change) bool { return c.Kind == history.Moved })
	movedText(files, func(from, to int) {
		u.spared[changes[to].Revision] = fmt.Sprintf("it has text from %q, where that cannot be put back", changes[from].Path)
		for _, c := range changes {
			if withLinks && c.Marks&history.Repair != 0 {
				u.spared[c.Revision] = fmt.Sprintf("its links lead to text that stays in %q", changes[to].Path)
			}
		}
	})
	return nil
}

// atStake returns what a change lost, if it stands and its file still lacks that;
// or what it gained, if the undo takes that away.
func (u *undoing) atStake(c history.Change) (t turnover, err error) {
	sides := [2]*file{{path: c.Path}, {path: c.Path}}
	for i, v := range [...]history.Version{c.Old, c.Version} {
		if v.Hash == (history.Hash{}) {
			continue
		}
		data, err := plannedFiles{u.plan}.Version(c.Path, v)
		if err != nil {
			return t, err
		}
		sides[i] = newFile(c.Path, data)
	}
	t = turnoverOf(sides[0], sides[1])
	if !u.obstructed[c.Revision] {
		if u.before.ByID(c.ID) == nil {
			return turnover{}, nil
		}
		return turnover{gained: t.gained}, nil
	}
	path := c.Path
	if e := u.cat.ByID(c.ID); e != nil && u.scope.Sees(e) {
		path = e.Path
	}
	now := u.files[path]
	if now == nil { // it is gone, or could not be read
		now = &file{path: path}
	}
	lacks := passageOnlyIn(sides[0], now)
	maps.DeleteFunc(t.lost, func(line string, _ bool) bool { return !lacks[line] })
	return turnover{lost: t.lost}, nil
}
