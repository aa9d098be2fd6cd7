package history

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A witness is an empty file beside history.db, which records its inode and ctime.
// No program can give those to a copy. So a store whose witness differs was copied
// here, and the original may have gone on to hand out more revisions.
//
// A tool such as rsync leaves alone a file that seems the same. So a run that makes
// revisions replaces the witness, under a new name, with the first and at its end.
type witness struct {
	Name   string    `json:"name"`
	Marks  [2]int64  `json:"marks"`
	Copied time.Time `json:"copied,omitzero"` // when one last differed
}

const (
	witnessPrefix = "witness-"
	// copyWarningLife outlasts the run that noticed, which may be a single command.
	copyWarningLife = day
)

var witnessKey = []byte("witness")

// checkWitness moves the revision far ahead if the store is a copy.
func (s *Store) checkWitness(now time.Time) error {
	var w witness
	if err := s.View(func(t *Tx) error { t.getJSON(metaBucket, witnessKey, &w); return nil }); err != nil {
		return err
	}
	if s.copied = w.Copied; w.Name == "" {
		_ = s.renewWitness() // the first revision tries again
		return nil
	}
	marks, err := fileMarks(filepath.Join(s.dir, w.Name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) || marks == w.Marks {
		return err
	}
	s.copied, s.FoundCopied = now, true
	return s.Update(func(t *Tx) error {
		t.state.Revision = s.ceiling.value + ceilingStep
		return nil // and as with any first revision, the witness is replaced
	})
}

// CopyWarning says that the store was lately found to be a copy, or is "".
func (s *Store) CopyWarning(now time.Time) string {
	if s.copied.IsZero() || now.Sub(s.copied) > copyWarningLife {
		return ""
	}
	return fmt.Sprintf("on %s, history was found to be a copy, perhaps an older one that was put back. Revisions skipped ahead by %d or more, "+
		"but one may still be used twice: look at `syncd changes` before you undo a revision that you noted earlier",
		s.copied.Format("2006-01-02 15:04"), ceilingStep)
}

func (s *Store) renewWitness() error {
	return s.Update(func(t *Tx) error { t.renewWitness(); return nil })
}

// renewWitness records a new witness. The old one is removed only once that is
// durable, so a crash raises no alarm. If no file can be made, the old one stays.
func (t *Tx) renewWitness() {
	w := witness{Name: fmt.Sprintf("%s%016x", witnessPrefix, rand.Uint64()), Copied: t.store.copied}
	path := filepath.Join(t.store.dir, w.Name)
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = errors.Join(f.Sync(), f.Close(), syncDir(t.store.dir))
	}
	if err == nil {
		w.Marks, err = fileMarks(path)
	}
	if err == nil {
		t.putJSON(metaBucket, witnessKey, w)
		t.witness = w.Name
	}
}

func (s *Store) removeWitnessesBut(name string) {
	files, _ := os.ReadDir(s.dir)
	for _, f := range files {
		if strings.HasPrefix(f.Name(), witnessPrefix) && f.Name() != name {
			_ = os.Remove(filepath.Join(s.dir, f.Name())) // the next renewal tries again
		}
	}
}
