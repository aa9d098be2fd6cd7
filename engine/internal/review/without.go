package review

import (
	"cmp"
	"errors"
	"slices"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
)

// content works out what a file would hold without the writer's changes. The repairs
// that are shown under a move count as nobody's.
func (w *Work) content(files Files, id uint64, folded func(history.Change) bool) (r Remains, err error) {
	changes := w.files[id]
	last := changes[len(changes)-1]
	path := files.Locate(id)
	var own, repairs []history.Change
	for _, c := range changes {
		switch {
		case folded(c):
			repairs = append(repairs, c)
		case c.Kind == history.Created || c.Kind == history.Updated:
			own = append(own, c)
		}
	}
	var now []byte
	var hash history.Hash
	switch {
	case path != "" && len(own) > 0:
		now, hash, err = files.Read(path)
		r.Edit.New = history.TextHash(hash)
	case path != "":
		return r, nil
	default:
		path, hash, r.Deletion = last.Path, last.Old.Hash, &last
		if now, err = files.Version(path, last.Old); errors.Is(err, history.ErrGone) {
			w.Lost = append(w.Lost, last)
			return Remains{}, nil
		}
	}
	if err != nil {
		return r, err
	}
	created := len(own) > 0 && own[0].Kind == history.Created
	if created {
		r.Made = own[0].MadeDirs
	}
	r.Edit.Path, r.Edit.ID, r.Edit.Binary = path, id, now == nil
	r.Repair = len(own) > 0 && r.Deletion == nil && !slices.ContainsFunc(own, func(c history.Change) bool { return c.Marks&history.Repair == 0 })
	if r.Edit.Binary {
		r.Old = history.Version{Hash: hash, Size: last.Old.Size}
		for _, c := range slices.Backward(own) {
			if c.Hash == r.Old.Hash {
				r.Old = c.Old
			}
		}
		r.Edit.Old = history.TextHash(r.Old.Hash)
		return r, nil
	}
	before, partly, err := w.without(files, string(now), own, repairs)
	r.partly = partly
	if r.Deletion == nil {
		r.Edit.After = now
	}
	if !created || before != "" || len(now) == 0 && own[len(own)-1].Hash != hash {
		r.Edit.Before, r.Edit.Old = []byte(before), HashOf([]byte(before))
	}
	if created && r.Deletion == nil {
		r.Kind = history.Created.String() // even if others have written in it, and their lines stay
	}
	return r, err
}

// without takes changes out of a text, newest first. The repairs go too, since they may
// have changed the writer's own lines, and are then made again. partly reports that
// some of the changes were no longer there whole, or that history has lost them.
func (w *Work) without(files Files, text string, own, repairs []history.Change) (_ string, partly bool, _ error) {
	all := slices.Concat(own, repairs)
	slices.SortFunc(all, func(a, b history.Change) int { return cmp.Compare(b.Revision, a.Revision) })
	for len(all) > 0 {
		run := all[0] // changes with nobody else's between them are as one
		for all = all[1:]; len(all) > 0 && all[0].Hash == run.Old.Hash; all = all[1:] {
			run.Old = all[0].Old
		}
		old, written, err := Versions(files, run)
		switch {
		case errors.Is(err, history.ErrGone):
			w.Lost, partly = append(w.Lost, run), true
		case err != nil:
			return "", false, err
		default:
			with := text
			text = merge.Without(old, written, text)
			if with != written {
				again, conflicts := merge.Merge(old, text, written)
				partly = partly || len(conflicts) > 0 || again != with
			}
		}
	}
	for _, c := range repairs {
		old, written, err := Versions(files, c)
		if err == nil {
			text = merge.Repeat(old, written, text)
		} else if !errors.Is(err, history.ErrGone) {
			return "", false, err
		}
	}
	return text, partly, nil
}
