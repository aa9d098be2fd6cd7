package write

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/slice"
)

// Accept merges a pending proposal into the files as they are now. The changes are
// logged as the proposer's, and one undo takes them back. A proposal is decided once,
// so the hunks that are left out are dropped.
//
//syncd:public
type Accept struct {
	Proposal uint64
	Hunks    []string // nil is all of them
}

// acceptRequest is the JSON form of [Accept].
type acceptRequest struct {
	Proposal uint64   `json:"proposal"`
	Hunks    []string `json:"hunks,omitzero" required:"false" doc:"The ids of the hunks to accept; all by default"`
}

func (r acceptRequest) write() (Write, error) { return Accept(r), nil }

func (w Accept) request() (acceptRequest, error) { return acceptRequest(w), nil }

// An acceptance is a proposal's record as it will be once a write of the plan is made.
type acceptance struct {
	history.Proposal
	write int
}

func (w Accept) plan(p *plan) (Result, error) {
	if err := mayDecide(p.caller); err != nil {
		return Result{}, err
	}
	if w.Hunks != nil && len(w.Hunks) == 0 {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "hunks is empty, and nothing was accepted; name some, leave it out for all of them, or reject the proposal")
	}
	if err := p.needSeveral(); err != nil { // the turn also keeps every other call from changing the proposal
		return Result{}, err
	}
	var record history.Proposal
	var content history.Proposed
	err := p.history.View(func(t *history.Tx) (err error) {
		record, err = pendingProposal(t, w.Proposal, p.scope)
		content = t.Proposed(record.ID)
		return err
	})
	if err != nil {
		return Result{}, err
	}
	if slices.ContainsFunc(p.accepted, func(a acceptance) bool { return a.ID == record.ID }) {
		return Result{}, fault.Errorf(fault.CodeAlreadyDecided, "this batch accepts proposal %d twice; accept it once", record.ID)
	}
	part, leftOut, unknown := review.Narrow(content, review.Choose(w.Hunks), p.scope.Has)
	if len(unknown) > 0 {
		return Result{}, fault.Errorf(fault.CodePlanChanged, "proposal %d has no hunk %.40q, and nothing was accepted; its proposer may have added to it, so read it again", record.ID, unknown[0])
	}
	record.Status, record.DecidedBy, record.LeftOut = history.Accepted, scope.Writer(p.caller), leftOut
	p.accepted = append(p.accepted, acceptance{record, p.write})
	first := len(p.steps)
	if err := p.applyProposal(record.ID, part, func() {}); err != nil {
		return Result{}, err
	}
	result := p.summary(p.steps[first:])
	result.Proposal, result.wantsDiff = record.ID, true
	return result, nil
}

func mayDecide(c scope.Caller) error {
	if c.Propose {
		return fault.Errorf(fault.CodeForbidden, "this token only proposes, and cannot accept or reject a proposal; ask the vault's owner")
	}
	return nil
}

func pendingProposal(t *history.Tx, id uint64, s *scope.Scope) (history.Proposal, error) {
	record, ok := t.Proposal(id)
	switch {
	case !ok || !review.Shown(record, "", s.Has):
		return record, fault.NoProposal(id)
	case record.Status != history.Pending:
		return record, fault.Errorf(fault.CodeAlreadyDecided, "proposal %d was %s by %s already, and nothing was changed", record.ID, record.Status, record.DecidedBy)
	}
	return record, nil
}

// authors returns the proposers that the plan's acceptances are logged as, by write.
func (p *plan) authors() (authors map[int]string) {
	for _, a := range p.accepted {
		if authors == nil {
			authors = map[int]string{}
		}
		authors[a.write] = a.By
	}
	return authors
}

// reservedForProposer reports whether the write being planned accepts a proposal whose
// proposer may write a path. So a proposer's own reservation is no obstacle.
func (p *plan) reservedForProposer(path string) bool {
	return slices.ContainsFunc(p.accepted, func(a acceptance) bool { return a.write == p.write && p.reserved(a.By, path) == nil })
}

// storeAccepted decides the plan's proposals, in the transaction that logs their changes.
func (p *plan) storeAccepted(t *history.Tx, reply BatchResult) {
	for _, a := range p.accepted {
		if a.Decided = p.env.Now(); reply.Results[a.write].Action != actionUnchanged {
			a.Revision = reply.Results[a.write].Revision
		}
		t.Decide(a.Proposal)
	}
}

// applyProposal plans a proposal on the files as they are. Text is changed before files
// move, so that the moves repair the links in it, and files are made last, where the
// moves may have made room. next is called before each part.
func (p *plan) applyProposal(id uint64, content history.Proposed, next func()) error {
	for _, e := range content.Edits {
		if next(); !e.Creates() {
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
		if next(); e.Creates() {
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
			return p.redact(f.path, clash(id, f, "has been changed in the same places", slice.Map(conflicts, func(c merge.Conflict) fault.Hunk {
				return fault.Hunk{Line: c.Line, Base: c.Base, Disk: c.Ours, Yours: c.Theirs}
			})))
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
	case f.exists():
		return clash(id, f, "exists now, with other text", slice.Map(merge.Compare(string(f.data), string(e.After)).Pieces, func(p merge.Piece) fault.Hunk {
			return fault.Hunk{Line: p.FromLine, Disk: p.Removed, Yours: p.Added}
		}))
	}
	_, err = p.store(f, newFile(f.path, e.After))
	return err
}
