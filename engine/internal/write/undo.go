package write

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/note"
)

// Undo takes back one call, or all that one writer did since a revision or a
// time. Later edits by others are merged around; a change that cannot be taken
// back without losing one is left alone, and listed in [Result.Skipped].
//
//syncd:public
type Undo struct {
	// Revision names a change. The others that the same call made, such as a
	// move's link repairs, go with it.
	Revision  uint64
	By        string
	Since     uint64 // changes after this revision
	SinceTime time.Time
}

// undoRequest is the JSON form of [Undo].
type undoRequest struct {
	Revision uint64          `json:"revision,omitempty"`
	By       string          `json:"by,omitempty"`
	Since    json.RawMessage `json:"since,omitempty" oneOf:"integer,string" doc:"A revision, or an RFC 3339 time"`
}

func (r undoRequest) write() (Write, error) {
	w := Undo{Revision: r.Revision, By: r.By}
	if r.Since == nil {
		if r.Revision == 0 {
			w.By = "" // so plan refuses it, and does not take back all that the writer ever did
		}
		return w, nil
	}
	text := string(r.Since)
	_ = json.Unmarshal(r.Since, &text) // a number stays as it is
	if revision, err := strconv.ParseUint(text, 10, 64); err == nil {
		w.Since = revision
	} else if w.SinceTime, err = time.Parse(time.RFC3339, text); err != nil {
		return nil, fault.Errorf(fault.CodeInvalidRequest, "since is a revision, or a time such as 2026-01-05T09:00:00Z")
	}
	return w, nil
}

func (w Undo) request() (r undoRequest, err error) {
	r = undoRequest{Revision: w.Revision, By: w.By}
	switch {
	case w.Since != 0 && !w.SinceTime.IsZero():
		err = fault.Errorf(fault.CodeInvalidRequest, "an undo that is stored starts at a revision or at a time; give only one")
	case !w.SinceTime.IsZero():
		r.Since, err = json.Marshal(w.SinceTime)
	case w.By != "" || w.Since != 0:
		r.Since, err = json.Marshal(w.Since)
	}
	return r, err
}

// An undoing is one Undo being planned.
type undoing struct {
	*plan
	changes []history.Change  // newest first
	others  map[uint64]uint64 // by id, the last revision that is not being undone
	before  *catalog.Catalog
	spelled map[uint64]*note.Note // by id, each rewritten note as it was
	moved   map[uint64]uint64     // by id, the earliest move that was taken back
	stuck   map[uint64]string     // by id, the old path that a file could not go back to
	skipped []Skipped
}

func (w Undo) plan(p *plan) (Result, error) {
	if (w.Revision == 0) == (w.By == "") {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "give either the revision of a change, or a writer (by) and where to start (since)")
	}
	if err := p.needExclusive(); err != nil {
		return Result{}, err
	}
	u := &undoing{plan: p, others: map[uint64]uint64{}, before: p.cat.Clone(), spelled: map[uint64]*note.Note{}, moved: map[uint64]uint64{}}
	u.stuck = map[uint64]string{}
	if err := p.history.View(func(t *history.Tx) error { return u.gather(t, w) }); err != nil {
		return Result{}, err
	}
	first := len(p.steps)
	for _, c := range u.changes {
		reason, err := u.takeBack(c)
		if errors.Is(err, history.ErrGone) {
			reason, err = "history does not have the bytes from before it", nil
		}
		if err != nil {
			return Result{}, p.redact(c.Path, err)
		}
		if c.Kind == history.Moved && reason != "" {
			u.stuck[c.ID] = c.From
		} else if c.Kind == history.Moved {
			delete(u.stuck, c.ID)
		}
		if reason != "" && p.scope.Has(c.Path) {
			u.skipped = append(u.skipped, Skipped{c.Path, c.Revision, reason})
		}
	}
	if err := u.repairRevertedLinks(); err != nil {
		return Result{}, err
	}
	if err := u.repairNewerLinks(); err != nil {
		return Result{}, err
	}
	result := u.summary(p.steps[first:])
	result.Skipped = u.skipped
	return result, nil
}

// gather picks the changes to take back. Link repairs, seen or not, go with
// their call's moves, if the caller can see all of those.
func (u *undoing) gather(t *history.Tx, w Undo) error {
	since := w.Since
	chosen := func(c history.Change) bool { return c.By == w.By && !c.Time.Before(w.SinceTime) }
	if w.Revision != 0 {
		one, kept := t.Change(w.Revision)
		// A move's reply names its last revision, which may be a hidden note's repair.
		if !kept || !u.scope.HasChange(one) && (one.Marks&history.Repair == 0 || !u.seesCall(t, one.Call)) {
			return fault.Errorf(fault.CodeNotFound, "no change that is kept has the revision %d; list the changes to find it", w.Revision)
		}
		if one.Marks&history.Initial != 0 {
			return fault.Errorf(fault.CodeInvalidRequest, "revision %d is only the first sight of %q; delete the file if it should go", w.Revision, one.Path)
		}
		since, chosen = one.Call-1, func(c history.Change) bool { return c.Call == one.Call }
	} else if since > 0 {
		if err := u.lookup.CheckSince(t, since); err != nil {
			return err
		}
	}
	visible := func(c history.Change) bool { return u.scope.Has(c.Path) && (c.From == "" || u.scope.Has(c.From)) }
	seesMoves := map[uint64]bool{} // by call; in an undo's, the repairs come first
	for c := range t.Since(since) {
		if all, met := seesMoves[c.Call]; c.Kind == history.Moved && chosen(c) {
			seesMoves[c.Call] = (all || !met) && visible(c)
		}
	}
	for c := range t.Since(since) {
		mine, moves := seesMoves[c.Call]
		if !moves || c.Marks&history.Repair == 0 {
			mine = visible(c)
		}
		if mine && chosen(c) && c.Marks&history.Initial == 0 {
			u.changes = append(u.changes, c)
		} else if c.Kind != history.Moved {
			u.others[c.ID] = c.Revision
		}
	}
	slices.Reverse(u.changes)
	return nil
}

func (u *undoing) seesCall(t *history.Tx, call uint64) bool {
	for c := range t.Since(call - 1) {
		if c.Call != call || u.scope.HasChange(c) {
			return c.Call == call
		}
	}
	return false
}

// takeBack plans the inverse of a change, or says why it cannot.
func (u *undoing) takeBack(c history.Change) (reason string, err error) {
	if c.Kind == history.Deleted {
		return u.revive(c)
	}
	f := &file{}
	if entry := u.cat.ByID(c.ID); entry != nil {
		if !u.scope.Sees(entry) && c.Marks&history.Repair == 0 {
			return "the file is no longer there", nil
		}
		if f, err = u.load(entry.Path); err != nil {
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
	s, err := u.remove(f)
	if err == nil {
		s.tidy = true
	}
	return "", err
}

func (u *undoing) revive(c history.Change) (reason string, err error) {
	if u.vault.Skipped(c.Path, false) {
		return "its path is skipped now", nil
	}
	if back := u.cat.ByID(c.ID); back != nil && back.Hash == c.Old.Hash {
		return "", nil
	}
	old, err := u.load(c.Path)
	if err != nil {
		return "", err
	}
	// A twin in another case is no obstacle if it was there all along.
	if twin := u.cat.Find(c.Path); old.exists() || old.isDir || twin != nil && twin.ID > c.Revision {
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
	s.revives = &c
	u.track(next, &catalog.Entry{ID: c.ID})
	u.spelled[c.ID] = &note.Note{}
	return "", nil
}

func (u *undoing) revert(c history.Change, f *file) (reason string, err error) {
	if f.hash == c.Old.Hash {
		return "", nil
	}
	next, err := u.version(f.path, c.Old)
	if err != nil {
		return "", err
	}
	if f.hash != c.Hash {
		written, err := u.version(f.path, c.Version)
		if err != nil {
			return "", err
		}
		if f.data == nil || written.data == nil || next.data == nil {
			return "the file has been replaced since", nil
		}
		merged, conflicts := merge.Merge(string(written.data), string(f.data), string(next.data))
		if len(conflicts) > 0 {
			return "someone has changed the same lines since", nil
		}
		next = newFile(f.path, []byte(merged))
	}
	if next, err = u.asRestored(f, next); err != nil {
		return "", err
	}
	if u.spelled[c.ID] == nil {
		u.spelled[c.ID] = f.note()
	}
	s, err := u.replace(f, next)
	if err == nil && s.old == f {
		s.repair = c.Marks&history.Repair != 0
	}
	return "", err
}

func (u *undoing) moveBack(c history.Change, f *file) (reason string, err error) {
	switch {
	case f.path == c.From:
		return "", nil
	case f.path != c.Path:
		return "the file has been moved again since", nil
	case u.vault.Skipped(c.From, false):
		return "its old path is skipped now", nil
	}
	if taken, err := u.occupied(c.From, f.path); err != nil || taken {
		return "another file has its old path now", err
	}
	s, err := u.rename(f.path, c.From, []*file{f})
	if err == nil {
		s.tidy, u.moved[c.ID] = true, c.Revision
	}
	return "", err
}

// summary names the file that the steps were about, if there is just one.
func (u *undoing) summary(steps []*step) Result {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.idle() })
	main := slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.repair || !u.scope.Has(s.path) })
	switch {
	case len(steps) == 0:
		return Result{Action: actionUnchanged}
	case len(main) != 1:
		return Result{Action: actionUpdated}
	}
	switch s := main[0]; {
	case s.from != "":
		result := resultFor(actionMoved, u.files[s.path])
		result.From = s.from
		return result
	case !s.next.exists():
		return resultFor(actionDeleted, s.old)
	case !s.old.exists():
		return resultFor(actionCreated, s.next)
	default:
		return resultFor(actionUpdated, s.next)
	}
}
