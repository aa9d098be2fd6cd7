package write

import (
	"cmp"
	"errors"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// takeBackHunks plans the inverse of some hunks of a writer's review, all or none.
// It adds each file of the review to choice.
func (u *undoing) takeBackHunks(w Undo, choice *partChoice) error {
	if w.Revision != 0 || len(*w.Hunks) == 0 {
		return fault.Errorf(fault.CodeInvalidRequest, "hunks are some ids from a review, and go with its by and since; nothing was undone")
	}
	var work *review.Work
	err := u.history.View(func(t *history.Tx) error {
		work = review.Gather(t, review.Start{By: w.By, Revision: w.Since, Time: w.SinceTime}, ^uint64(0), u.scope.Has)
		if w.Since == 0 {
			return nil
		}
		return u.lookup.CheckSince(t, w.Since)
	})
	if err != nil {
		return err
	}
	chosen, known := review.Choose(*w.Hunks), review.Chosen{}
	var picked []review.Remains
	err = work.Each(u.ctx, plannedFiles{u.plan}, func(r review.Remains) error {
		for _, h := range r.Hunks {
			known[h.ID] = true
		}
		if slices.ContainsFunc(r.Hunks, chosen.Has) {
			picked = append(picked, r)
		}
		if !r.Edit.Binary {
			choice.add(r.Path, r.Edit.After, textWithout(r, chosen), r.Edit.Before)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if unknown := chosen.Beyond(known); len(unknown) > 0 {
		return fault.Errorf(fault.CodePlanChanged, "the review has no hunk %.40q, and nothing was undone; it may have been edited or taken back since, so read the review again", unknown[0])
	}
	// A deleted note comes back before the moves do, so that its links follow them, unless one has its path.
	var moved, blocked []review.Remains
	for _, r := range picked {
		if r.Move != nil && chosen.Has(r.Hunks[0]) {
			moved = append(moved, r)
		}
		if r.Deletion == nil && slices.ContainsFunc(r.Content.Hunks, chosen.Has) {
			if err := u.takeBackContent(r, chosen); err != nil {
				return err
			}
		}
	}
	for _, r := range picked {
		if r.Deletion != nil && r.Move == nil && u.cat.Find(r.Path) != nil {
			blocked = append(blocked, r)
		} else if r.Deletion != nil {
			err = cmp.Or(err, u.takeBackDeletion(r))
		}
	}
	if err == nil {
		err = u.takeBackMoves(moved)
	}
	for _, r := range blocked {
		if err == nil {
			err = u.takeBackDeletion(r)
		}
	}
	if errors.Is(err, history.ErrGone) {
		return fault.Errorf(fault.CodeNotFound, "history does not have the bytes from before one of the hunks, and nothing was undone; leave that file out")
	}
	return err
}

// textWithout returns a file's text once the chosen hunks are taken back.
func textWithout(r review.Remains, chosen review.Chosen) []byte {
	switch {
	case !slices.ContainsFunc(r.Content.Hunks, chosen.Has):
		return r.Edit.After
	case r.Content.Whole:
		return r.Edit.Before
	}
	return r.Content.With(func(h review.DiffHunk) bool { return !chosen.Has(h) })
}

// fileWithout returns the file as it was before a writer's work.
func (u *undoing) fileWithout(r review.Remains) (*file, error) {
	if r.Edit.Binary {
		return u.version(r.Path, r.Old)
	}
	return newFile(r.Path, r.Edit.Before), nil
}

func (u *undoing) takeBackContent(r review.Remains, chosen review.Chosen) error {
	f, err := u.load(r.Path)
	if err != nil {
		return err
	}
	delete(u.browsed, r.Path)
	if r.Edit.Creates() {
		s, err := u.remove(f, false)
		if err == nil {
			s.tidy = r.Made
			u.markUndone(r.Path, r.ContentRevisions...)
		}
		return err
	}
	var next *file
	if r.Content.Whole {
		next, err = u.fileWithout(r)
	} else {
		next = newFile(r.Path, textWithout(r, chosen))
	}
	if err == nil {
		next, err = u.asRestored(f, next)
	}
	if err == nil {
		_, err = u.replace(f, next)
	}
	if err != nil {
		return err
	}
	if len(r.ContentRevisions) == 0 || slices.ContainsFunc(r.Content.Hunks, func(h review.DiffHunk) bool { return !chosen.Has(h) }) {
		u.undos.cutInto = append(u.undos.cutInto, r.Revisions...)
	} else {
		u.markUndone(r.Path, r.ContentRevisions...)
	}
	return nil
}

func (u *undoing) takeBackDeletion(r review.Remains) error {
	reason, err := u.revive(*r.Deletion)
	if reason != "" {
		return fault.At(r.Path, fault.Errorf(fault.CodeMergeConflict, "%q cannot come back, and nothing was undone: %s", r.Path, reason))
	}
	if err != nil {
		return err
	}
	u.markUndone(r.Path, r.ContentRevisions...)
	if history.Hash(r.Edit.Old) == r.Deletion.Old.Hash {
		return nil
	}
	next, err := u.fileWithout(r) // the writer had edited it too
	if err == nil {
		_, err = u.replace(u.files[r.Path], next)
	}
	return err
}

func (u *undoing) takeBackMoves(moved []review.Remains) error {
	spellings, err := u.respellings(moved)
	if err != nil {
		return err
	}
	slices.SortFunc(moved, func(a, b review.Remains) int { return cmp.Compare(b.Move.Revision, a.Move.Revision) })
	for _, r := range moved {
		if err := u.takeBackMove(r); err != nil {
			return err
		}
	}
	return u.respell(spellings)
}

// takeBackMove moves a file back, and has every link follow it, whoever wrote the link.
func (u *undoing) takeBackMove(r review.Remains) error {
	if u.isFolder(r.From) && !u.vacated(r.From) {
		return fault.At(r.From, fault.Errorf(fault.CodeNoteExists, "%q is a folder now, and nothing was undone; move the file yourself", r.From))
	}
	if _, err := (Move{From: r.Path, To: r.From, FileFirst: true}).plan(u.plan); err != nil {
		return err
	}
	for _, s := range slices.Backward(u.steps) {
		if s.from == r.Path {
			s.tidy = r.Move.MadeDirs + r.Move.Carried
			u.markStep(s, s.path, r.MoveRevisions...)
			break
		}
	}
	return nil
}

// plannedFiles gives a review the files as a plan has them.
type plannedFiles struct{ p *plan }

func (v plannedFiles) Locate(id uint64) string {
	if e := v.p.cat.ByID(id); e != nil && e.IsFile() {
		return e.Path
	}
	return ""
}

func (v plannedFiles) Holds(path string, hash history.Hash) bool {
	return hashAt(v.p.cat, path) == hash
}

func (v plannedFiles) Read(path string) ([]byte, history.Hash, error) {
	f, err := v.p.browse(path)
	if err != nil {
		return nil, history.Hash{}, err
	}
	if sighting.KindOf(path) == catalog.Attachment {
		return nil, f.hash, nil
	}
	return f.data, f.hash, nil
}

func (v plannedFiles) Version(path string, version history.Version) ([]byte, error) {
	if sighting.KindOf(path) == catalog.Attachment || version.Size > MaxNoteSize {
		return nil, nil
	}
	if v.Holds(path, version.Hash) { // an outside save is in history only once it is replaced
		if data, hash, err := v.Read(path); err != nil || hash == version.Hash {
			return data, err
		}
	}
	return v.p.history.ReadVersion(version.Hash)
}
