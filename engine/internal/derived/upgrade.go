package derived

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/syncd/syncd/kv"

	"github.com/syncd/syncd/engine/internal/durable"
)

// An OldStore is a sound Badger that another release made. [kv.Open] returns it as its error.
type OldStore interface {
	error
	Records(fn func(record []byte) error) error
}

// Carry fills an empty store with what must outlive an old one.
type Carry func(from OldStore, to *kv.Store) error

// upgrade replaces a generation of another release with the next, which has what carry
// gave its Badger, and no Bluge yet.
//
// The next one gets its name only when it is whole and on disk. So after a kill or a
// failure, the newest generation is either that or still the old one, and
// [Stores.dropOldGenerations] clears away the rest.
func (s *Stores) upgrade(number int, old OldStore, carry Carry) error {
	s.log.Info("rebuilding the index, and keeping the text that it holds", "cause", old)
	draft := filepath.Join(s.dir, generationPrefix+"draft")
	defer os.RemoveAll(draft)
	store, err := kv.Open(filepath.Join(draft, "badger"), version)
	if err != nil {
		return err
	}
	if err := errors.Join(carry(old, store), store.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, s.generationDir(number+1)); err != nil {
		return err
	}
	_ = durable.SyncDir(s.dir)                // not every file system can
	_ = os.RemoveAll(s.generationDir(number)) // the next start tries again
	return nil
}
