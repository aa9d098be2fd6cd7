package write

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
)

// spareHeadingLinks keeps an undo from giving links a heading's or a block's old name,
// when the renaming itself cannot be taken back. It then adds their repairs to the
// changes that the call leaves alone, and fails with errPlanAgain.
func (u *undoing) spareHeadingLinks() error {
	standing := map[uint64]map[uint64]bool{} // by call, the ids of the files whose updates stand
	for _, c := range u.changes {
		if c.Kind == history.Updated && u.obstructed[c.Revision] {
			if standing[c.Call] == nil {
				standing[c.Call] = map[uint64]bool{}
			}
			standing[c.Call][c.ID] = true
		}
	}
	spared := len(u.spared)
	for _, c := range u.changes {
		if c.Marks&history.Repair != 0 && !u.obstructed[c.Revision] && standing[c.Call] != nil {
			if err := u.spareIfBroken(c, standing[c.Call]); err != nil {
				return err
			}
		}
	}
	if len(u.spared) > spared {
		return errPlanAgain
	}
	return nil
}

// spareIfBroken spares a repair if a link that it replaced names something that one of some files lacks.
func (u *undoing) spareIfBroken(repair history.Change, ids map[uint64]bool) error {
	from := u.cat.ByID(repair.ID)
	if from == nil {
		return nil
	}
	removed, written, err := u.linksChangedBy(repair)
	if err != nil {
		return err
	}
	// The name in a link may be from before or after a move that the undo also takes back.
	for _, link := range removed {
		to := u.cat.Resolve(from, link)
		if was := u.before.ByID(repair.ID); to == nil && was != nil {
			if to = u.before.Resolve(was, link); to != nil {
				to = u.cat.ByID(to.ID)
			}
		}
		if to == nil || !ids[to.ID] || !anchorReplaced(link, written) {
			continue
		}
		n, err := u.peekIn(u.view, to.Path)
		if err != nil {
			return u.redact(to.Path, err)
		}
		if n != nil && !n.Anchors().Has(link.Anchor) {
			u.spared[repair.Revision] = "its links lead to a heading or a block that cannot get its old name back"
		}
	}
	return nil
}

// anchorReplaced reports whether a link has an anchor that none of the links in its place kept.
func anchorReplaced(link note.Link, written []note.Link) bool {
	return link.Anchor != "" && !slices.ContainsFunc(written, func(l note.Link) bool { return l.Anchor == link.Anchor })
}
