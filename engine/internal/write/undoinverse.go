package write

import (
	"cmp"
	"errors"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/note"
)

// This file plans the inverse of one change: of a creation, a deletion, an update or a move.

const reasonBlocked = "a file stands where its folder was"

// takeBack plans the inverse of a change, or says why it cannot.
func (u *undoing) takeBack(c history.Change) (reason string, err error) {
	if reason := u.spared[c.Revision]; reason != "" {
		return reason, nil
	}
	if c.Kind == history.Deleted {
		return u.revive(c)
	}
	f := &file{}
	if entry := u.cat.ByID(c.ID); entry != nil {
		if !u.scope.Sees(entry) && c.Marks&history.Repair == 0 {
			return "the file is no longer there", nil
		}
		if f, err = u.load(entry.Path); err == nil && c.Kind != history.Moved {
			err = u.vault.CanChange(cmp.Or(f.origin, f.path))
		}
		if err != nil {
			return "", err
		}
	}
	switch {
	case !f.exists() && c.Kind == history.Created:
		return "", nil
	case !f.exists():
		return "the file is no longer there", nil
	case c.Kind == history.Updated:
		return u.revert(c, f)
	case c.Kind == history.Moved:
		return u.moveBack(c, f)
	case f.hash != c.Hash:
		return "someone has written in the file since it was made", nil
	}
	s, err := u.remove(f, false)
	if err != nil {
		return "", err
	}
	if f.path == c.Path {
		s.tidy = c.MadeDirs
	}
	u.markUndone(f.path, c.Revision)
	return "", nil
}

func (u *undoing) revive(c history.Change) (reason string, err error) {
	if u.vault.Skipped(c.Path, false) {
		return "its path is skipped now", nil
	}
	if back := u.cat.ByID(c.ID); back != nil && back.Hash == c.Old.Hash {
		return "", nil
	}
	if u.tree().blocked(c.Path) {
		return reasonBlocked, nil
	}
	old, err := u.load(c.Path)
	if err == nil {
		err = u.vault.CanChange(c.Path)
	}
	if err != nil {
		return "", err
	}
	// A twin in another case is no obstacle if it was there all along.
	if twin := u.cat.Find(c.Path); old.exists() || u.tree().find(c.Path) != nil || twin != nil && twin.ID > c.Revision {
		return "another file has its path now; restore it from history if you want it", nil
	}
	next, err := u.version(c.Path, c.Old)
	if err == nil {
		next, err = u.asRestored(old, next)
	}
	if err != nil {
		return "", err
	}
	s, err := u.replace(old, next)
	if err != nil {
		return "", err
	}
	s.revives, s.modes = &c, c.Modes
	u.markUndone(c.Path, c.Revision)
	u.track(next, &catalog.Entry{ID: c.ID})
	u.spelled[c.ID] = &note.Note{}
	return "", nil
}

// errBuiltOn is a change whose lines someone has changed since.
var errBuiltOn = errors.New("someone has changed the same lines since")

// revert takes an update out of a file, and keeps what was written since.
func (u *undoing) revert(c history.Change, f *file) (reason string, err error) {
	if f.hash == c.Old.Hash {
		return "", nil
	}
	if f.hash != c.Hash && f.data == nil {
		return "the file has been replaced since", nil
	}
	without := func(f *file) (*file, error) {
		next, err := u.version(f.path, c.Old)
		if err == nil && f.hash != c.Hash && f.hash != c.Old.Hash {
			next, err = u.mergedOut(c, f, next)
		}
		if err != nil {
			return nil, err
		}
		return u.asRestored(f, next)
	}
	next, err := without(f)
	if errors.Is(err, errBuiltOn) {
		return err.Error(), nil
	} else if err != nil {
		return "", err
	}
	if u.spelled[c.ID] == nil {
		u.spelled[c.ID] = f.note()
	}
	s, err := u.addStep(f, next, without)
	if err == nil && s.old == f {
		s.repair = c.Marks&history.Repair != 0
	}
	if err == nil && next.hash != f.hash {
		u.markUndone(f.path, c.Revision)
	}
	return "", err
}

// mergedOut returns now without the change c, which was made to before.
func (u *undoing) mergedOut(c history.Change, now, before *file) (*file, error) {
	written, err := u.version(now.path, c.Version)
	if err != nil {
		return nil, err
	}
	if now.data == nil || written.data == nil || before.data == nil {
		return nil, errBuiltOn
	}
	merged, conflicts := merge.Merge(string(written.data), string(now.data), string(before.data))
	if len(conflicts) > 0 {
		return nil, errBuiltOn
	}
	return newFile(now.path, []byte(merged)), nil
}

func (u *undoing) moveBack(c history.Change, f *file) (reason string, err error) {
	switch {
	case f.path == c.From:
		return "", nil
	case f.path != c.Path:
		return "the file has been moved again since", nil
	case u.vault.Skipped(c.From, false):
		return "its old path is skipped now", nil
	case u.tree().blocked(c.From):
		return reasonBlocked, nil
	}
	if taken, err := u.occupied(c.From, f.path); err != nil || taken {
		return "another file has its old path now", err
	}
	s, err := u.rename(f.path, c.From, []*file{f})
	if err == nil {
		s.tidy, u.moved[c.ID] = madeBy(c), c.Revision
		u.markUndone(c.From, c.Revision)
	}
	return "", err
}
