package write

import (
	"errors"
	"maps"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/review"
)

// reverted reports whether a link is spelled as the undo has just made it.
func (u *undoing) reverted(from *catalog.Entry, link note.Link) bool {
	was := u.spelled[from.ID]
	return was != nil && !slices.ContainsFunc(was.Links, func(l note.Link) bool { return l.Target == link.Target })
}

// repairRevertedLinks makes the links that went back to a file's old name follow
// it again, if the file itself could not go back. It plans as if it had, and
// were moving once more.
func (u *undoing) repairRevertedLinks() error {
	shift := catalog.Shift{Before: u.cat.Clone(), After: u.cat, Moved: map[string]string{}}
	var homes []*catalog.Entry
	for _, id := range slices.Sorted(maps.Keys(u.stuck)) {
		now, home := u.cat.ByID(id), u.stuck[id]
		if now == nil || now.Path == home || !u.scope.Sees(now) {
			continue
		}
		e := *now
		e.Path = home
		if e.Kind == catalog.Note && !e.Declared {
			e.Wanted = note.Slug(home)
		}
		homes, shift.Moved[home] = append(homes, e.Seal()), now.Path
		shift.Before.Delete(now.Path)
	}
	if len(homes) == 0 || len(u.spelled) == 0 {
		return nil
	}
	for _, e := range homes {
		shift.Before.Put(e)
	}
	if err := u.needIndex(); err != nil {
		return err
	}
	return u.repairLinks(shift, nil, u.reverted)
}

// repairNewerLinks makes the links that others wrote to a moved file's new name
// follow it back. The links that the move repaired have been reverted already.
// steps are the undo's so far.
func (u *undoing) repairNewerLinks(steps []*step) error {
	shift := catalog.Shift{Before: u.before, After: u.cat, Moved: map[string]string{}}
	earliest := ^uint64(0)
	for id, revision := range u.moved {
		if was, now := u.before.ByID(id), u.cat.ByID(id); was != nil && now != nil && was.Path != now.Path {
			shift.Moved[was.Path], earliest = now.Path, min(earliest, revision)
		}
	}
	if len(shift.Moved) == 0 {
		return nil
	}
	if err := u.needIndex(); err != nil {
		return err
	}
	unmended := u.cat.Clone()
	err := u.repairLinks(shift, steps, func(from *catalog.Entry, link note.Link) bool {
		return (u.saved[from.Path] || u.rewrittenSince(from, earliest)) && !u.reverted(from, link)
	})
	if err != nil {
		return err
	}
	return u.unskipMended(unmended)
}

// unskipMended counts a skipped repair as taken back, if its file has been mended since the
// catalog unmended and now has none of the links that the repair wrote.
func (u *undoing) unskipMended(unmended *catalog.Catalog) error {
	mended := map[uint64]bool{}
	for _, c := range u.changes {
		if c.Marks&history.Repair == 0 || !u.obstructed[c.Revision] || u.spared[c.Revision] != "" {
			continue
		}
		was, now := unmended.ByID(c.ID), u.cat.ByID(c.ID)
		if was == nil || now == nil || was.Hash == now.Hash {
			continue
		}
		removed, written, err := u.linksChangedBy(c)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(removed, func(l note.Link) bool { return anchorReplaced(l, written) }) {
			continue // mending gives a link its target back, and not its anchor
		}
		if links := u.files[now.Path].note().Links; len(written) > 0 && len(note.LinksNotIn(written, links)) == len(written) {
			mended[c.Revision] = true
			u.markUndone(now.Path, c.Revision)
		}
	}
	u.skipped = slices.DeleteFunc(u.skipped, func(s Skipped) bool { return mended[s.Revision] })
	return nil
}

// linksChangedBy returns the links that an update took out and those that it put in.
// There are none if history has lost its text.
func (u *undoing) linksChangedBy(c history.Change) (removed, written []note.Link, err error) {
	oldText, newText, err := review.Versions(plannedFiles{u.plan}, c)
	if errors.Is(err, history.ErrGone) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, u.redact(c.Path, err)
	}
	before, after := newFile(c.Path, []byte(oldText)).note(), newFile(c.Path, []byte(newText)).note()
	if before == nil || after == nil {
		return nil, nil, nil
	}
	return note.LinksNotIn(before.Links, after.Links), note.LinksNotIn(after.Links, before.Links), nil
}

// rewrittenSince reports whether others have left a note otherwise than it was at a revision.
func (u *undoing) rewrittenSince(e *catalog.Entry, revision uint64) bool {
	others := u.others[e.ID]
	for _, c := range others {
		if c.Revision > revision {
			return c.Old.Hash != e.Hash && c.Old.Hash != others[len(others)-1].Hash
		}
	}
	return false
}
