package write

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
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
	if err := u.repairNewerLinks(); err != nil {
		return Result{}, err
	}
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

const reasonBlocked = "a file stands where its folder was"

// takeBack plans the inverse of a change, or says why it cannot.
func (u *undoing) takeBack(c history.Change) (reason string, err error) {
	if reason := u.spared[c.Revision]; reason != "" {
		return reason, nil
	}
	if c.Kind == history.Deleted {
		return u.revive(c)
	}
	f := &file{}
	if entry := u.cat.ByID(c.ID); entry != nil {
		if !u.scope.Sees(entry) && c.Marks&history.Repair == 0 {
			return "the file is no longer there", nil
		}
		if f, err = u.load(entry.Path); err == nil && c.Kind != history.Moved {
			err = u.vault.CanChange(cmp.Or(f.origin, f.path))
		}
		if err != nil {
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
	s, err := u.remove(f, false)
	if err != nil {
		return "", err
	}
	if f.path == c.Path {
		s.tidy = c.MadeDirs
	}
	u.markUndone(f.path, c.Revision)
	return "", nil
}

func (u *undoing) revive(c history.Change) (reason string, err error) {
	if u.vault.Skipped(c.Path, false) {
		return "its path is skipped now", nil
	}
	if back := u.cat.ByID(c.ID); back != nil && back.Hash == c.Old.Hash {
		return "", nil
	}
	if u.tree().blocked(c.Path) {
		return reasonBlocked, nil
	}
	old, err := u.load(c.Path)
	if err == nil {
		err = u.vault.CanChange(c.Path)
	}
	if err != nil {
		return "", err
	}
	// A twin in another case is no obstacle if it was there all along.
	if twin := u.cat.Find(c.Path); old.exists() || u.tree().find(c.Path) != nil || twin != nil && twin.ID > c.Revision {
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
	s.revives, s.modes = &c, c.Modes
	u.markUndone(c.Path, c.Revision)
	u.track(next, &catalog.Entry{ID: c.ID})
	u.spelled[c.ID] = &note.Note{}
	return "", nil
}

// errBuiltOn is a change whose lines someone has changed since.
var errBuiltOn = errors.New("someone has changed the same lines since")

// revert takes an update out of a file, and keeps what was written since.
func (u *undoing) revert(c history.Change, f *file) (reason string, err error) {
	if f.hash == c.Old.Hash {
		return "", nil
	}
	if f.hash != c.Hash && f.data == nil {
		return "the file has been replaced since", nil
	}
	without := func(f *file) (*file, error) {
		next, err := u.version(f.path, c.Old)
		if err == nil && f.hash != c.Hash && f.hash != c.Old.Hash {
			next, err = u.mergedOut(c, f, next)
		}
		if err != nil {
			return nil, err
		}
		return u.asRestored(f, next)
	}
	next, err := without(f)
	if errors.Is(err, errBuiltOn) {
		return err.Error(), nil
	} else if err != nil {
		return "", err
	}
	if u.spelled[c.ID] == nil {
		u.spelled[c.ID] = f.note()
	}
	s, err := u.addStep(f, next, without)
	if err == nil && s.old == f {
		s.repair = c.Marks&history.Repair != 0
	}
	if err == nil && next.hash != f.hash {
		u.markUndone(f.path, c.Revision)
	}
	return "", err
}

// mergedOut returns now without the change c, which was made to before.
func (u *undoing) mergedOut(c history.Change, now, before *file) (*file, error) {
	written, err := u.version(now.path, c.Version)
	if err != nil {
		return nil, err
	}
	if now.data == nil || written.data == nil || before.data == nil {
		return nil, errBuiltOn
	}
	merged, conflicts := merge.Merge(string(written.data), string(now.data), string(before.data))
	if len(conflicts) > 0 {
		return nil, errBuiltOn
	}
	return newFile(now.path, []byte(merged)), nil
}

func (u *undoing) moveBack(c history.Change, f *file) (reason string, err error) {
	switch {
	case f.path == c.From:
		return "", nil
	case f.path != c.Path:
		return "the file has been moved again since", nil
	case u.vault.Skipped(c.From, false):
		return "its old path is skipped now", nil
	case u.tree().blocked(c.From):
		return reasonBlocked, nil
	}
	if taken, err := u.occupied(c.From, f.path); err != nil || taken {
		return "another file has its old path now", err
	}
	s, err := u.rename(f.path, c.From, []*file{f})
	if err == nil {
		s.tidy, u.moved[c.ID] = madeBy(c), c.Revision
		u.markUndone(c.From, c.Revision)
	}
	return "", err
}

// summary names the file that the steps were about, if there is just one.
func (p *plan) summary(steps []*step) Result {
	steps = slices.DeleteFunc(slices.Clone(steps), func(s *step) bool { return s.idle() })
	main := slices.DeleteFunc(slices.Clone(steps), func(s *step) bool {
		return s.repair || !p.scope.Has(s.path) && !s.isFolder() || s.from != "" && len(s.carried) == 0
	})
	switch {
	case len(steps) == 0:
		return Result{Action: actionUnchanged}
	case len(main) != 1:
		return Result{Action: actionUpdated}
	}
	switch s := main[0]; {
	case s.isFolder():
		return Result{Action: actionMoved, Path: s.path, From: s.from}
	case s.from != "":
		result := resultFor(actionMoved, p.files[s.path])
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
