package write

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/slice"
)

// This file turns a proposal back into steps: to accept it, or for its proposer to build on it.

// applyProposal plans a proposal on the files as they are. Text is changed before files
// move, so that the moves repair the links in it, and files are made last, where the
// moves may have made room. next is called before each part.
func (p *plan) applyProposal(id uint64, content history.Proposed, next func()) error {
	for _, e := range content.Edits {
		next()
		if !e.Creates() {
			if err := p.applyEdit(id, e); err != nil {
				return p.redact(e.Path, err)
			}
		}
	}
	for _, m := range content.Moves {
		next()
		if err := p.applyMove(id, m); err != nil {
			return err
		}
	}
	for _, e := range content.Edits {
		next()
		if e.Creates() {
			if err := p.applyCreation(id, e); err != nil {
				return err
			}
		}
	}
	return nil
}

// clash refuses a proposal that no longer applies.
func clash(id uint64, f *file, what string, conflicts []fault.Hunk) error {
	if len(conflicts) > 0 {
		lines := slice.Map(conflicts[:min(len(conflicts), 10)], func(h fault.Hunk) string { return strconv.Itoa(h.Line) })
		what += " (at line " + strings.Join(lines, ", ") + ")"
	}
	refusal := fault.At(f.path, fault.Errorf(fault.CodeMergeConflict,
		"proposal %d no longer applies, and nothing was changed: %q %s; accept its other hunks, or reject it", id, f.path, what))
	refusal.Hash, refusal.Conflicts = history.HashText(f.hash), conflicts
	return refusal
}

// applyEdit changes or deletes a file, wherever it has been moved since.
func (p *plan) applyEdit(id uint64, e history.Edit) error {
	path := e.Path
	if entry := p.cat.ByID(e.ID); e.ID != 0 && entry != nil && (e.Repair || p.scope.Sees(entry)) {
		path = entry.Path
	}
	f, err := p.load(path)
	switch {
	case err != nil || f.hash == history.Hash(e.New):
		return err
	case !f.exists() && e.Repair:
		return nil
	case !f.exists():
		return clash(id, f, "has been deleted since", nil)
	case f.hash != history.Hash(e.Old) && (e.Binary || f.data == nil):
		return clash(id, f, "has been replaced since", nil)
	case f.hash != history.Hash(e.Old) && e.Deletes():
		return clash(id, f, "has been edited since, and the proposal deletes it", slice.Map(merge.Compare(string(e.Before), string(f.data)).Pieces, func(p merge.Piece) fault.Hunk {
			return fault.Hunk{Line: p.FromLine, Base: p.Removed, Disk: p.Added}
		}))
	case e.Deletes():
		s, err := p.remove(f, false)
		if err == nil {
			s.tidy = e.Tidy
		}
		return err
	}
	next := e.After
	if f.hash != history.Hash(e.Old) {
		merged, conflicts := merge.Merge(string(e.Before), string(f.data), string(e.After))
		if len(conflicts) > 0 {
			return p.redact(f.path, clash(id, f, "has been changed in the same places", conflictHunks(conflicts)))
		}
		next = []byte(merged)
	}
	if _, err = p.store(f, newFile(f.path, next)); err == nil && e.Repair {
		if s := p.lastStep[f.path]; s != nil && s.old == f {
			s.repair = true
		}
	}
	return err
}

func (p *plan) applyMove(id uint64, m history.ProposedMove) error {
	from := &file{path: m.From}
	if m.Folder && !p.hasFilesUnder(m.From) {
		return clash(id, from, "is no longer a folder with files", nil)
	}
	if !m.Folder {
		var entry *catalog.Entry
		if m.ID != 0 { // which files that are only planned have
			entry = p.cat.ByID(m.ID)
		}
		switch {
		case entry != nil && entry.Path == m.To:
			return nil
		case entry != nil && entry.Path != m.From, entry == nil && p.cat.Get(m.From) == nil:
			return clash(id, from, "has been moved or deleted since", nil)
		case p.isFolder(m.To) && !p.vacated(m.To):
			return clash(id, &file{path: m.To}, "is a folder now", nil)
		}
	}
	_, err := Move{From: m.From, To: m.To, KeepLinks: m.KeepLinks, FileFirst: !m.Folder}.plan(p)
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Code == fault.CodeNoteExists {
		return clash(id, &file{path: m.To}, "exists, and a move never replaces anything", nil)
	}
	return err
}

func (p *plan) applyCreation(id uint64, e history.Edit) error {
	f, err := p.open(e.Path)
	switch {
	case err != nil || f.hash == history.Hash(e.New):
		return err
	case f.exists() && (e.Binary || f.data == nil):
		return clash(id, f, "exists now", nil)
	case f.exists() && e.Blank != nil: // as when the person has opened today's note since
		e.Before, e.Old = *e.Blank, review.HashOf(*e.Blank)
		return p.applyEdit(id, e)
	case f.exists():
		return clash(id, f, "exists now, with other text", slice.Map(merge.Compare(string(f.data), string(e.After)).Pieces, func(p merge.Piece) fault.Hunk {
			return fault.Hunk{Line: p.FromLine, Disk: p.Removed, Yours: p.Added}
		}))
	}
	if _, err = p.store(f, newFile(f.path, e.After)); err == nil && e.Blank != nil {
		p.lastStep[f.path].blank = newFile(f.path, *e.Blank)
	}
	return err
}

// checkRepairs refuses a planned proposal whose repairs would point a link at nothing,
// as when the note that it merges into has moved since.
func (p *plan) checkRepairs(id uint64, content history.Proposed) error {
	for _, e := range content.Edits {
		from := p.cat.ByID(e.ID)
		if !e.Repair || e.Binary || e.ID == 0 || from == nil || p.files[from.Path] == nil {
			continue
		}
		repaired := map[string]bool{}
		for _, link := range newFile(e.Path, e.After).note().Links {
			repaired[link.Target] = true
		}
		for _, link := range newFile(e.Path, e.Before).note().Links {
			delete(repaired, link.Target)
		}
		f := p.files[from.Path]
		for _, link := range cmp.Or(f.note(), &note.Note{}).Links {
			if repaired[link.Target] && p.cat.Resolve(from, link) == nil {
				return p.redact(f.path, clash(id, f, fmt.Sprintf("would get a link to %q, and there would be no such file", link.Target), nil))
			}
		}
	}
	return nil
}
