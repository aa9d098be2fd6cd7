package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// Anchor makes sure that the open file is still the one that the next Open will
// find: bbolt would go on syncing a deleted one without complaint. A deleted
// file is put back, and one that was replaced is an error.
func (s *Store) Anchor() (restored bool, err error) {
	s.swap.RLock()
	found, err := os.Stat(s.file())
	same := err == nil && os.SameFile(found, s.opened)
	s.swap.RUnlock()
	switch {
	case same:
		return false, nil
	case err == nil:
		return false, fmt.Errorf("%w: %s was replaced while it was in use", ErrDamaged, s.file())
	case !errors.Is(err, fs.ErrNotExist):
		return false, err
	}
	if err := os.MkdirAll(s.versionsDir(), 0o700); err != nil {
		return false, classify(err)
	}
	if err := s.rewrite(); err != nil {
		return true, err
	}
	return true, s.renewWitness() // it may have gone with the file
}
