package upkeep

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"time"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/write"
)

const (
	// lookEvery is how often displaced files are looked at, while there are any.
	lookEvery = 250 * time.Millisecond
	// putBackPatience is how long a late save waits for its note to take a write.
	putBackPatience = 10 * time.Second
	// saveGap is how long an editor's save may leave a note's name with no file.
	saveGap = 200 * time.Millisecond
	// lateWriter is the name under which a late save is put back.
	lateWriter = "syncd"
)

var (
	errNotYet    = errors.New("the save is not finished")
	errNoMerging = errors.New("the save cannot be merged")
)

// followDisplaced looks at the files that writes have displaced, until the vault closes.
func (k *Upkeep) followDisplaced() {
	for {
		select {
		case <-k.env.Open.Done():
			return
		case <-k.displaced.Added():
		}
		for more := true; more; more = k.displaced.Look(k.secure) {
			select {
			case <-k.env.Open.Done():
				return
			case <-time.After(lookEvery):
			}
		}
	}
}

// CloseDisplaced takes a last look at the displaced files, once no write can add one.
func (k *Upkeep) CloseDisplaced() { k.displaced.Close(k.secure) }

// secure guarantees that what a program wrote to a displaced file ends in the note,
// or else in history and the list of problems. It reports false if that is still to do.
func (k *Upkeep) secure(late vault.LateWrite) (history.Hash, bool) {
	hash, dropped, err := k.putBack(late)
	merged := err == nil
	switch {
	case merged && !dropped && !late.Open:
		return hash, true
	case late.Last:
	case errors.Is(err, errNotYet), isPassing(err) && time.Since(late.Noticed) < putBackPatience:
		return hash, false
	}
	kept, err := k.report(late, merged)
	if err != nil {
		k.env.Log.Error("cannot keep what a program wrote to a file that had been replaced", "path", late.Path, "error", err)
	}
	if merged {
		return hash, true
	}
	return kept, err == nil
}

// isPassing reports a refusal that another try may not meet.
func isPassing(err error) bool {
	refusal, ok := errors.AsType[*fault.Error](err)
	return err != nil && !errors.Is(err, errNoMerging) && (!ok || refusal.Code != fault.CodeReserved)
}

// putBack merges a late save into the note, by an ordinary write. It returns the
// save's hash, and whether the note lost lines: a save made from an old buffer takes
// out what was written since, and this is the only place where that can be seen.
func (k *Upkeep) putBack(late vault.LateWrite) (hash history.Hash, dropped bool, err error) {
	if !name.IsNote(late.Path) || late.Content.Size() > write.MaxNoteSize {
		if !late.Finished {
			return hash, false, errNotYet
		}
		return hash, false, errNoMerging
	}
	text, err := io.ReadAll(io.NewSectionReader(late.Content, 0, late.Content.Size()))
	if err != nil {
		return hash, false, err
	}
	if hash = sha256.Sum256(text); hash == late.Base {
		return hash, false, nil
	}
	if k.env.Closing() {
		return hash, false, fault.Closed()
	}
	now, _, err := k.vault.Read(late.Path, write.MaxNoteSize)
	if fault.IsAbsent(err) && time.Since(late.Noticed) > saveGap {
		return hash, false, errNoMerging
	} else if err != nil {
		return hash, false, err
	}
	merged, err := k.mergeLate(late, text, string(now))
	if err != nil {
		return hash, false, err
	}
	ctx, cancel := context.WithTimeout(k.env.Open, putBackPatience)
	defer cancel()
	put := write.Put{Path: late.Path, Content: []byte(merged), IfMatch: history.HashText(sha256.Sum256(now))}
	if _, err := k.writer.Write(ctx, scope.Caller{Name: lateWriter}, put, write.WriteOptions{}); err != nil {
		return hash, false, err
	}
	k.env.Log.Info("put back what a program wrote to a file that had been replaced", "path", late.Path)
	return hash, !continues(late, text) && merge.DropsLines(string(now), merged), nil
}

// continues reports whether the program only added to the end of the file.
func continues(late vault.LateWrite, text []byte) bool {
	return int64(len(text)) >= late.BaseSize && sha256.Sum256(text[:late.BaseSize]) == late.Base
}

// mergeLate returns the note with the late text in it. Whole lines that were
// appended go in at once, and anything else when the save is finished.
func (k *Upkeep) mergeLate(late vault.LateWrite, text []byte, now string) (string, error) {
	appended := continues(late, text)
	if !late.Finished && (!appended || !bytes.HasSuffix(text, []byte("\n"))) {
		return "", errNotYet
	}
	var base []byte
	if appended {
		base = text[:late.BaseSize]
		if merged, ok := merge.Continued(string(base), string(text), now); ok {
			return merged, nil
		}
	} else {
		var err error
		// A text that is only the start of the old one is a save that broke off, or stalls.
		if base, err = k.history.ReadVersion(late.Base); err != nil || bytes.HasPrefix(base, text) {
			return "", errNoMerging
		}
		// The program's next save may need this one as its base.
		k.rescuing.Lock()
		err = k.committer.Rescue(late.Path, bytes.NewReader(text))
		k.rescuing.Unlock()
		if err != nil {
			return "", err
		}
	}
	merged, conflicts := merge.Merge(string(base), string(text), now)
	if len(conflicts) > 0 {
		return "", errNoMerging
	}
	return merged, nil
}

// report puts a late save in history, and lists it as a problem.
func (k *Upkeep) report(late vault.LateWrite, merged bool) (history.Hash, error) {
	k.rescuing.Lock()
	defer k.rescuing.Unlock()
	packed, err := k.history.PackFrom(io.NewSectionReader(late.Content, 0, late.Content.Size()))
	if err != nil {
		return history.Hash{}, err
	}
	now := k.env.Now()
	err = k.history.Update(func(t *history.Tx) error {
		t.Rescue(late.Path, packed, scope.ByDisk, now)
		t.SetLateSave(history.LateSave{Displaced: late.Displaced, Time: now, Path: late.Path, Hash: packed.Hash, Merged: merged, Open: late.Open})
		return nil
	})
	if err == nil {
		k.env.Log.Warn("a program wrote to a file that had been replaced; its text is in history, and `syncd check` says what to do",
			"path", late.Path, "version", history.HashText(packed.Hash)[:12], "merged", merged, "still_open", late.Open)
	}
	return packed.Hash, err
}
