package write

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
)

// nextReach returns the end of the run of steps, from start on, that touch no
// path twice. Within such a run the disk alone tells which steps were made, so
// the intent needs updating only between runs.
func nextReach(steps []history.Step, start int) int {
	touched, holding := map[string]bool{}, map[string]bool{}
	for i := start; i < len(steps); i++ {
		var keys []string
		for _, path := range [...]string{steps[i].Path, steps[i].From} {
			if path != "" {
				keys = append(keys, name.Fold(path))
			}
		}
		for _, key := range keys {
			for dir := key; dir != ""; dir = name.Dir(dir) {
				if touched[dir] || holding[key] {
					return i
				}
			}
		}
		for _, key := range keys {
			touched[key] = true
			for dir := name.Dir(key); dir != ""; dir = name.Dir(dir) {
				holding[dir] = true
			}
		}
	}
	return len(steps)
}

func (wr *Writer) setReach(intent *history.Intent, reach int) error {
	intent.Reach = reach
	return wr.history.Update(func(t *history.Tx) error { t.SetReach(intent.ID, reach); return nil })
}

// rollBack takes back the first steps of an intent, last first, and drops it.
// It can be cut short and run again.
//
// A file that is not as its step left it has been edited since, and edited is asked to
// take the step out of it. The file is left alone if that fails with errEntangled, or if
// edited is nil, as it is after a crash. If the call moved text out of a file that is
// left alone, the file that took the text stays too.
func (wr *Writer) rollBack(intent *history.Intent, steps int, edited func(step int) error) error {
	leftAlone := map[string]bool{}
	var renamed []history.Step // those whose files were renamed or deleted since
	runStarts := map[int]bool{}
	for i := 0; i < steps; i = nextReach(intent.Steps, i) {
		runStarts[i] = true
	}
	for i := steps - 1; i >= 0; i-- {
		var err error
		s := intent.Steps[i]
		if !leftAlone[s.TakesFrom] {
			err = wr.takeBack(s, edited != nil)
		}
		left := errors.Is(err, vault.ErrChanged) && wr.hasLeft(s)
		if left {
			renamed = append(renamed, s)
		}
		if errors.Is(err, vault.ErrChanged) {
			if edited != nil {
				err = edited(i)
			} else if now, _ := wr.examiner.Hash(s.Path); now == history.Hash(s.Old) {
				err = nil // the step was not made
			}
		}
		if errors.Is(err, errEntangled) || edited == nil && errors.Is(err, vault.ErrChanged) {
			leftAlone[s.Path], err = true, nil
			if !left {
				wr.env.Log.Warn("a file was edited during a write that did not finish, and may still have that write's change", "path", s.Path)
			}
		}
		if err == nil && runStarts[i] && i > 0 && intent.ID != 0 {
			err = wr.setReach(intent, i)
		}
		if err != nil {
			return err
		}
	}
	if err := wr.takeBackRenamed(renamed); err != nil || intent.ID == 0 {
		return err
	}
	return wr.history.Update(func(t *history.Tx) error { t.DropIntent(intent.ID); return nil })
}

// takeBack reverses a step. surelyMade says that it took effect, which after a crash is not known.
func (wr *Writer) takeBack(s history.Step, surelyMade bool) error {
	err := wr.reverse(s)
	if s.From != "" && errors.Is(err, fs.ErrExist) {
		err = wr.yieldToOldName(s, surelyMade)
	}
	if errors.Is(err, fs.ErrExist) || fault.IsAbsent(err) || errors.Is(err, vault.ErrSymlink) || errors.Is(err, vault.ErrNotRegular) {
		return nil
	}
	if errors.Is(err, history.ErrGone) {
		wr.env.Log.Warn("cannot take back part of an unfinished write: history has lost the old version", "path", s.Path)
		return nil
	}
	if err == nil && (s.From != "" || s.Old == history.TextHash{}) {
		wr.vault.PruneDirsBelow(s.Above, name.Dir(s.Path))
	}
	return err
}

func (wr *Writer) reverse(s history.Step) error {
	if s.From != "" {
		return wr.vault.Rename(s.Path, s.From)
	}
	var now history.Hash
	f, _, err := wr.vault.OpenFile(s.Path)
	if err == nil {
		now, err = sighting.HashStream(f)
		f.Close()
	}
	if err != nil && !fault.IsAbsent(err) {
		return err
	}
	if now != s.New {
		return vault.ErrChanged
	}
	var content io.Reader
	if s.Old != (history.TextHash{}) {
		old, err := wr.history.OpenVersion(s.Old)
		if err != nil {
			return err
		}
		defer old.Close()
		content = old
	}
	_, err = wr.swap(s.Path, s.New, content, s.Modes)
	return err
}

// yieldToOldName takes back a rename whose old name is in use again, because an editor
// that had the note open has saved it there. That save is the note now. The copy under
// the new name goes to history, unless it too has been edited.
func (wr *Writer) yieldToOldName(s history.Step, surelyMade bool) error {
	info, err := wr.vault.Lstat(s.Path)
	if err != nil {
		return err
	}
	if info.Kind != vault.Dir {
		return wr.dropCopy(s.Path, s.From, s.Old)
	}
	if !surelyMade {
		return fs.ErrExist // someone else may have made the new folder
	}
	names, err := wr.vault.List(s.Path)
	for _, base := range names {
		inner := history.Step{Path: name.Join(s.Path, base), From: name.Join(s.From, base), Above: s.Path}
		inner.Old = hashAt(wr.committer.Catalog(), inner.From)
		err = errors.Join(err, wr.takeBack(inner, true))
	}
	wr.vault.PruneDirsBelow(name.Dir(s.Path), s.Path)
	return err
}

// dropCopy removes the file at path if it has these bytes, and keeps them as a version of home.
func (wr *Writer) dropCopy(path, home string, hash history.Hash) error {
	if now, err := wr.examiner.Hash(path); err != nil || now != hash {
		return cmp.Or(err, fs.ErrExist)
	}
	content, _, err := wr.vault.OpenFile(path)
	if err != nil {
		return err
	}
	if err := errors.Join(wr.committer.Rescue(home, content), content.Close()); err != nil {
		return err
	}
	if _, err = wr.swap(path, hash, nil, nil); errors.Is(err, vault.ErrChanged) {
		return fs.ErrExist
	}
	return err
}

// errEntangled is an editor's change to the very lines that a step changed.
var errEntangled = errors.New("an editor has built on the step")

// mergeBack takes a step out of a note that an editor has saved on top of it,
// and keeps what the editor did.
func (wr *Writer) mergeBack(s *step) error {
	if s.from != "" || s.old.data == nil || s.next.data == nil {
		return errEntangled
	}
	for range maxAttempts {
		now, _, err := wr.vault.Read(s.path, MaxNoteSize)
		if fault.IsAbsent(err) {
			return nil
		} else if err != nil {
			return err
		}
		merged, conflicts := merge.Merge(string(s.next.data), string(now), string(s.old.data))
		if len(conflicts) > 0 {
			break
		}
		if merged == string(now) {
			return nil
		}
		if err := wr.committer.Rescue(s.path, bytes.NewReader(now)); err != nil {
			return err
		}
		if _, err := wr.swap(s.path, sha256.Sum256(now), strings.NewReader(merged), nil); !errors.Is(err, vault.ErrChanged) {
			return err
		}
	}
	return errEntangled
}

// Recover takes back the writes that a crash or a failure left half made.
func (wr *Writer) Recover() {
	if wr.readOnly || !wr.unfinished.Load() {
		return
	}
	defer wr.locks.Exclusive()()
	var intents []*history.Intent
	err := wr.history.View(func(t *history.Tx) error { intents = t.Intents(); return nil })
	if err == nil && len(intents) > 0 {
		if _, err = wr.vault.Check(); err == nil {
			err = wr.reconciler.CheckRoot()
		}
	}
	for i := len(intents) - 1; i >= 0 && err == nil; i-- {
		if err = wr.rollBack(intents[i], intents[i].Reach, nil); err == nil {
			wr.env.Log.Info("took back a write that had not finished", "steps", len(intents[i].Steps))
			wr.reconciler.ScanTree("", reconcile.Hint{})
		}
	}
	wr.unfinished.Store(err != nil)
	if err == nil {
		wr.stuck.Store(nil)
	} else if wr.stuck.Swap(&err) == nil {
		wr.env.Log.Warn("a write is half made and cannot be taken back yet; trying again", "error", err)
	}
}
