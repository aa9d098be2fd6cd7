package write

import (
	"encoding/json"
	"errors"
	"io/fs"
	"strconv"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/review"
	"github.com/syncd/syncd/engine/internal/vault"
)

// Undo takes back one call, or all that one writer did since a revision or a
// time. Later edits by others are merged around; a change that cannot be taken
// back without losing one is left alone, and listed in [Result.Skipped].
//
// It takes back whole calls: if the start falls inside one, all of that call goes.
// It passes over what an earlier undo took back, unless that undo has itself been undone.
//
//syncd:public
type Undo struct {
	// Revision names a change. The others that the same call made, such as a
	// move's link repairs, go with it.
	Revision  uint64
	By        string
	Since     uint64 // changes after this revision
	SinceTime time.Time
	// FromStart says that a Since of 0 is meant: all that the writer ever did.
	FromStart bool `json:"-"`
	// SinceText is a start such as "2h" or "yesterday". It is read when the undo is planned,
	// so a retry with the same idempotency key is the same request.
	SinceText string `json:",omitzero"`
	// Hunks, if set, are the ids of the only hunks to take back, from the [Review] of the
	// same writer and start. They go all or none. It is a pointer so that an Undo stays comparable.
	Hunks *[]string `json:",omitzero"`
}

// undoRequest is the JSON form of [Undo].
type undoRequest struct {
	Revision uint64          `json:"revision,omitempty"`
	By       string          `json:"by,omitempty"`
	Since    json.RawMessage `json:"since,omitempty" oneOf:"integer,string" doc:"A revision, or a time such as 2h, yesterday or 2026-01-05T09:00:00Z"`
	Hunks    []string        `json:"hunks,omitzero" required:"false" doc:"Only these hunks of the review with the same by and since"`
}

func (r undoRequest) write() (Write, error) {
	w := Undo{Revision: r.Revision, By: r.By}
	if r.Hunks != nil {
		w.Hunks = &r.Hunks
	}
	if r.Since == nil {
		return w, nil
	}
	text := string(r.Since)
	_ = json.Unmarshal(r.Since, &text) // a number stays as it is
	if revision, err := strconv.ParseUint(text, 10, 64); err == nil {
		w.Since, w.FromStart = revision, revision == 0
	} else if w.SinceTime, err = time.Parse(time.RFC3339, text); err != nil {
		w.SinceText = text
		_, err = w.resolved(time.Now())
		return w, err
	}
	return w, nil
}

func (w Undo) request() (r undoRequest, err error) {
	r = undoRequest{Revision: w.Revision, By: w.By}
	if w.Hunks != nil {
		r.Hunks = append([]string{}, *w.Hunks...)
	}
	switch {
	case w.SinceText != "":
		if _, err = w.resolved(time.Now()); err == nil {
			r.Since, err = json.Marshal(w.SinceText)
		}
	case w.Since != 0 && !w.SinceTime.IsZero():
		err = fault.Errorf(fault.CodeInvalidRequest, "an undo that is stored starts at a revision or at a time; give only one")
	case !w.SinceTime.IsZero():
		r.Since, err = json.Marshal(w.SinceTime)
	case w.FromStart || w.Since != 0:
		r.Since, err = json.Marshal(w.Since)
	}
	return r, err
}

// resolved returns the undo with its SinceText read.
func (w Undo) resolved(now time.Time) (_ Undo, err error) {
	if w.SinceText == "" {
		return w, nil
	}
	if w.Since != 0 || !w.SinceTime.IsZero() {
		return w, fault.Errorf(fault.CodeInvalidRequest, "an undo has one start; give only one of Since, SinceTime and SinceText")
	}
	var ok bool
	if w.Since, w.SinceTime, ok = review.ParseSince(w.SinceText, now); !ok {
		return w, fault.Errorf(fault.CodeInvalidRequest, "%s, and not %.80q", review.SinceGrammar, w.SinceText)
	}
	w.FromStart = true
	return w, nil
}

// An undoing is one Undo being planned.
type undoing struct {
	*plan
	changes []history.Change            // newest first
	others  map[uint64][]history.Change // by id, the changes of content that are not being undone
	before  *catalog.Catalog
	spelled map[uint64]*note.Note // by id, each rewritten note as it was
	moved   map[uint64]uint64     // by id, the earliest move that was taken back
	stuck   map[uint64]string     // by id, the old path that a file could not go back to
	skipped []Skipped

	warnings   []string
	obstructed map[uint64]bool // the revisions that could not be taken back
}

func (w Undo) plan(p *plan) (Result, error) {
	w, err := w.resolved(p.env.Now())
	if err != nil {
		return Result{}, err
	}
	if (w.Revision == 0) == (w.By == "") || w.By != "" && w.Since == 0 && w.SinceTime.IsZero() && !w.FromStart {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "give either the revision of a change, or a writer (by) and where to start (since)")
	}
	if err := p.needSeveral(); err != nil {
		return Result{}, err
	}
	u := &undoing{plan: p, others: map[uint64][]history.Change{}, before: p.cat.Clone(), spelled: map[uint64]*note.Note{}, moved: map[uint64]uint64{}}
	u.stuck, u.obstructed = map[uint64]string{}, map[uint64]bool{}
	if p.undos == nil {
		p.undos = &undoRecord{undid: map[stepFile][]uint64{}, withFolder: map[*step]folderMove{}}
	}
	first := len(p.steps)
	if w.Hunks != nil {
		var choice partChoice
		if err := u.takeBackHunks(w, &choice); err != nil {
			return Result{}, err
		}
		result := u.summary(p.steps[first:])
		result.Warnings, result.wantsDiff = choice.warnings(), true
		return result, nil
	}
	if err := p.history.View(func(t *history.Tx) error { return u.gather(t, w) }); err != nil {
		return Result{}, err
	}
	for rest := u.changes; len(rest) > 0; {
		together := cycleOfMoves(rest)
		if together != nil {
			err = u.takeBackCycle(together)
		} else {
			together = movedTogether(rest)
			err = u.takeBackAll(together)
		}
		if err != nil {
			return Result{}, err
		}
		rest = rest[len(together):]
	}
	if err := u.spareMovedText(); err != nil {
		return Result{}, err
	}
	if err := u.spareHeadingLinks(); err != nil {
		return Result{}, err
	}
	if err := u.repairRevertedLinks(); err != nil {
		return Result{}, err
	}
	if err := u.repairNewerLinks(p.steps[first:]); err != nil {
		return Result{}, err
	}
	u.dropUnlogged(first)
	result := u.summary(p.steps[first:])
	result.Skipped, result.Warnings = u.skipped, u.warnings
	return result, nil
}

// takeBackEach plans the inverse of each change. An obstacle skips its own path; see also spareMovedText.
func (u *undoing) takeBackEach(changes []history.Change) error {
	for _, c := range changes {
		reason, err := u.takeBack(c)
		switch {
		case errors.Is(err, history.ErrGone):
			reason = "history does not have the bytes from before it"
		case errors.Is(err, vault.ErrSymlink):
			reason = "a symlink stands in its path now"
		case errors.Is(err, vault.ErrReadOnly), errors.Is(err, fs.ErrPermission):
			reason = "the permissions of the file or its folder do not allow it"
		case err != nil:
			return u.redact(c.Path, err)
		}
		if c.Kind == history.Moved && reason != "" {
			u.stuck[c.ID] = c.From
		} else if c.Kind == history.Moved {
			delete(u.stuck, c.ID)
		}
		if reason != "" {
			u.obstructed[c.Revision] = true
			u.skip(c, reason)
		}
	}
	return nil
}

func (u *undoing) skip(c history.Change, reason string) {
	if u.scope.Has(c.Path) {
		u.skipped = append(u.skipped, Skipped{Path: c.Path, Revision: c.Revision, Reason: reason})
	}
}
