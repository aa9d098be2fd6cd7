package write

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

// A folder's move is logged as a move of each file that syncd indexes. The folder
// took more than those with it: hidden and ignored files, and empty folders. So the
// changes say how much of their path lay within it, and it goes back as a folder.

// foldersOf returns the folder whose move a change was part of, before and after, or "".
func foldersOf(c history.Change) (from, to string) {
	if c.Kind != history.Moved || c.Carried == 0 {
		return "", ""
	}
	return above(c.From, c.Carried), above(c.Path, c.Carried)
}

// madeBy returns how many of the folders over a moved file go with it, if they are
// left empty. A folder that moved goes only once its other contents have too.
func madeBy(c history.Change) int {
	if c.Carried > 0 {
		return 0
	}
	return c.MadeDirs
}

// movedTogether returns the first change, with those after it that one move of a folder made.
func movedTogether(changes []history.Change) []history.Change {
	from, to := foldersOf(changes[0])
	n := 1
	for ; from != "" && n < len(changes) && changes[n].Call == changes[0].Call; n++ {
		if otherFrom, otherTo := foldersOf(changes[n]); otherFrom != from || otherTo != to {
			break
		}
	}
	return changes[:n]
}

// takeBackAll plans the inverse of what movedTogether returned.
func (u *undoing) takeBackAll(changes []history.Change) error {
	home, away := foldersOf(changes[0])
	if n := u.tree().find(away); home == "" || n == nil || !n.isDir || u.tree().blocked(home) || u.vault.Skipped(home, true) {
		return u.takeBackEach(changes)
	}
	// Hidden files must not come out from under the rules that hide them.
	if err := u.checkStillIgnored(away, home); err != nil {
		u.skip(history.Change{Path: away, Revision: changes[0].Revision}, "what is ignored in this folder would not be at its old path, so it stays")
		return u.takeBackEach(changes)
	}
	if whole, err := u.moveFolderBack(changes, home, away); whole || err != nil {
		return err
	}
	start, missing := len(u.steps), 0
	for dir := home; dir != "" && u.tree().find(dir) == nil; dir = name.Dir(dir) {
		missing++
	}
	if err := u.takeBackEach(changes); err != nil {
		return err
	}
	first := len(u.steps)
	u.moveRestBack(changes[0], home, away)
	if missing > 0 {
		// All that home will hold comes from away, so undoing this undo can move it as a folder.
		for _, s := range u.steps[start:first] {
			u.undos.withFolder[s] = folderMove{carried: strings.Count(s.path[len(home):], "/"), madeDirs: missing - 1}
		}
	} else if len(u.steps) > first {
		u.warnings = append(u.warnings, fmt.Sprintf("hidden files and empty folders go from %q into %q, which was there already; undoing this undo will leave them there", away, home))
	}
	// The last step to leave each folder removes it, if that leaves it empty.
	for _, s := range u.steps[start:] {
		if name.Under(s.from, away) {
			s.tidy = strings.Count(s.from[len(away):], "/") + changes[0].MadeDirs
		}
	}
	u.folders = plannedTree{} // it was made without that tidying
	return nil
}

// moveFolderBack plans one rename, if the old path is free and the folder holds no
// file that has come since.
func (u *undoing) moveFolderBack(changes []history.Change, home, away string) (whole bool, err error) {
	if u.tree().find(home) != nil || u.hasFilesUnder(home) && name.Fold(home) != name.Fold(away) {
		return false, nil
	}
	byPath := map[string]history.Change{}
	for _, c := range changes {
		byPath[c.Path] = c
	}
	var files []*file
	for _, e := range slices.Collect(u.cat.Under(away)) {
		if !name.Under(e.Path, away) || !e.IsFile() {
			continue
		}
		if byPath[e.Path].ID != e.ID {
			return false, nil
		}
		f, err := u.load(e.Path)
		if err != nil || !f.exists() {
			return false, nil // file by file, it is skipped or refused with its reason
		}
		files = append(files, f)
	}
	if len(files) < len(changes) {
		return false, nil
	}
	s, err := u.rename(away, home, files)
	if err != nil {
		return false, err
	}
	s.tidy = changes[0].MadeDirs
	for _, c := range changes {
		u.moved[c.ID] = c.Revision
		u.markUndone(c.From, c.Revision)
		delete(u.stuck, c.ID)
	}
	return true, nil
}

// moveRestBack plans a rename for all that is left in a folder and is not indexed.
func (u *undoing) moveRestBack(c history.Change, home, away string) {
	for _, base := range u.tree().names(away) {
		from, to := name.Join(away, base), name.Join(home, base)
		n, taken := u.tree().find(from), u.tree().find(to)
		switch {
		case u.cat.Get(from) != nil || vault.IsTemp(from) || !u.scope.Has(from) || !u.scope.Has(to):
		case n.isDir && (u.hasFilesUnder(from) || taken != nil && taken.isDir):
			u.moveRestBack(c, to, from)
		case taken != nil || u.tree().blocked(to):
			u.skip(history.Change{Path: from, Revision: c.Revision}, "something else has its old path now")
		default:
			u.steps = append(u.steps, &step{path: to, from: from, write: u.write})
		}
	}
}

// dropUnlogged takes away the undo's steps, from first on, if all are moveRestBack's.
// No change would be logged, so nothing would show those renames or could undo them.
func (u *undoing) dropUnlogged(first int) {
	steps := u.steps[first:]
	if len(steps) == 0 || slices.ContainsFunc(steps, func(s *step) bool { return s.from == "" || len(s.carried) > 0 }) {
		return
	}
	u.steps, u.folders, u.warnings = u.steps[:first], plannedTree{}, nil
	if u.scope == nil { // anyone else must not learn of what they cannot see
		u.warnings = []string{"no change goes back, so hidden files and empty folders stay where they are too"}
	}
}
