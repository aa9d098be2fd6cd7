package write

import (
	"errors"
	"slices"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/overwrite"
	"github.com/syncd/syncd/engine/internal/scope"
)

// Reapply merges an earlier write into its note as that is now, wherever it has
// moved. It is the answer to an overwritten_edit problem. If the note has the write
// already, nothing changes.
//
//syncd:public
type Reapply struct {
	Revision uint64 // of the write
}

// reapplyRequest is the JSON form of [Reapply].
type reapplyRequest struct {
	Revision uint64 `json:"revision" doc:"The write's, as its overwritten_edit problem gives it"`
}

func (r reapplyRequest) write() (Write, error) { return Reapply(r), nil }

func (w Reapply) request() (reapplyRequest, error) { return reapplyRequest(w), nil }

func (w Reapply) plan(p *plan) (Result, error) {
	if w.Revision == 0 {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "give the revision of the write to reapply; the list of problems has it")
	}
	if err := p.needSettled(); err != nil { // the note may just have moved
		return Result{}, err
	}
	c, current, err := w.find(p)
	if err != nil {
		return Result{}, err
	}
	before := newFile(current.path, nil)
	written, err := p.version(current.path, c.Version)
	if err == nil && c.Kind == history.Updated {
		before, err = p.version(current.path, c.Old)
	}
	switch {
	case errors.Is(err, history.ErrGone):
		return Result{}, fault.At(current.path, fault.Errorf(fault.CodeNotFound, "history no longer has the text of revision %d; make the edit again", w.Revision))
	case err != nil:
		return Result{}, err
	case current.data == nil || before.data == nil || written.data == nil:
		return Result{}, fault.At(current.path, fault.Errorf(fault.CodeInvalidRequest, "%q is not text that can be merged; restore the version that you want", current.path))
	}

	base, disk, yours := string(before.data), string(current.data), string(written.data)
	mergeTexts := merge.Merge
	if name.IsCanvas(current.path) {
		mergeTexts = merge.Canvas
	} else if merge.NewTrace(merge.NewText(base), merge.NewText(yours)).AddedTo(merge.NewText(disk)) {
		// A merge would add the lines again if others now stand on both sides of them.
		return p.store(current, current)
	}
	merged, conflicts := mergeTexts(base, disk, yours)
	if len(conflicts) > 0 {
		refusal := fault.At(current.path, fault.Errorf(fault.CodeMergeConflict,
			"%q differs now in the places that revision %d changed, and nothing was written; reapply its earlier overwritten edits first, or read it and make the edit again", current.path, w.Revision))
		refusal.Hash = history.HashText(current.hash)
		refusal.Conflicts = conflictHunks(conflicts)
		return Result{}, refusal
	}
	next := newFile(current.path, []byte(merged))
	if merged != disk && outdatedRepair(p, c, current, next) {
		return Result{}, fault.At(current.path, fault.Errorf(fault.CodeMergeConflict,
			"revision %d repaired links in %q for a move or a renaming that no longer stands, and nothing was written; check the links, and dismiss the edit if it is still listed", w.Revision, current.path))
	}
	result, err := p.store(current, next)
	result.Merged, result.wantsDiff = result.Action == actionUpdated && current.hash != before.hash, true
	return result, err
}

// outdatedRepair reports whether c repaired links that it would now break.
func outdatedRepair(p *plan, c history.Change, current, next *file) bool {
	if c.Marks&history.Repair == 0 || current.note() == nil {
		return false
	}
	from := p.cat.ByID(c.ID)
	return overwrite.Needless(p.history, c) || slices.ContainsFunc(note.LinksNotIn(next.note().Links, current.note().Links), func(link note.Link) bool {
		to := p.cat.Resolve(from, link)
		return to == nil || !p.scope.Sees(to) // a hidden file must look like none
	})
}

// find returns the write, and its file as it is now. What a note held while it was
// hidden stays hidden, so a write from that time is only its own writer's to reapply.
func (w Reapply) find(p *plan) (c history.Change, current *file, err error) {
	var kept bool
	if err := p.history.View(func(t *history.Tx) error { c, kept = t.Change(w.Revision); return nil }); err != nil {
		return c, nil, err
	}
	entry := p.cat.ByID(c.ID)
	known := p.scope.Has(c.Path) || entry != nil && c.By == scope.Writer(p.caller)
	if !kept || !known || entry != nil && !p.scope.Sees(entry) {
		return c, nil, fault.Errorf(fault.CodeNotFound, "no change that is kept has the revision %d; list the problems to find it", w.Revision)
	}
	if c.Marks&history.Outside != 0 || c.Kind != history.Created && c.Kind != history.Updated {
		return c, nil, fault.Errorf(fault.CodeInvalidRequest, "revision %d is not a write of text through syncd; give the revision that the overwritten_edit problem names", w.Revision)
	}
	if entry != nil {
		if current, err = p.load(entry.Path); err != nil || current.exists() {
			return c, current, err
		}
	}
	return c, nil, fault.Errorf(fault.CodeNotFound, "the note that revision %d wrote has been deleted; restore it first", w.Revision)
}
