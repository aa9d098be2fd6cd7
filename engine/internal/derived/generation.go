// Package derived keeps what is derived from the files, in Badger and Bluge, and
// hands out views of it.
//
// It guarantees that a view, once taken, stays whole and unchanged until it is
// released, even if the stores are replaced meanwhile. To that end the two stores
// come in generations. Each view holds its generation open, so a damaged one can
// go on answering while the next is filled beside it.
//
// Only the committer changes the stores and publishes. Anyone may take a view.
package derived

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

// version changes with any encoding in Badger or Bluge, which rebuilds both.
const version = catalog.Version*1_000_000 + note.RecordVersion*1_000 + search.Version

const generationPrefix = "index-"

// Stores is the newest generation of Badger and Bluge, and the views of every generation.
type Stores struct {
	views

	dir    string
	epoch  string // history's, so that a new log never meets stores of an old one
	log    *slog.Logger
	newest atomic.Pointer[generation]
	open   sync.WaitGroup // of generations
	serial uint64         // of the last view
}

// A generation is one Badger and one Bluge, in a folder named for the epoch and its number.
type generation struct {
	number  int
	dir     string
	kv      *kv.Store
	index   *index.Index
	holders atomic.Int64
	retired atomic.Bool // its folder goes when it closes
}

// New returns stores that live under dir. They are of no use before [Stores.Open].
func New(dir, epoch string, log *slog.Logger) *Stores {
	// A random first serial keeps a cursor of an earlier run from fitting.
	return &Stores{dir: dir, epoch: epoch, log: log, serial: uint64(rand.Uint32())}
}

// Open opens the newest generation and calls load. If either finds damage, it does
// both again with an empty generation. One that another release made is first
// replaced by what carry takes from it.
func (s *Stores) Open(carry Carry, load func() error) error {
	try := func(number int) error {
		g, err := s.openGeneration(number)
		if err != nil {
			return err
		}
		s.newest.Store(g)
		if err = load(); err != nil {
			s.release(g)
		}
		return err
	}
	number := s.dropOldGenerations()
	err := try(number)
	if old, ok := errors.AsType[OldStore](err); ok {
		if err = s.upgrade(number, old, carry); err == nil {
			number++
			err = try(number)
		}
	}
	if !fault.IsDerivedDamage(err) {
		return err
	}
	s.log.Warn("rebuilding the index from the files", "cause", err)
	// Badger keeps a file mapped if it fails to open, and Windows removes no such file. The next start does.
	_ = os.RemoveAll(s.generationDir(number))
	return try(number + 1)
}

// Rebuild moves to a new, empty generation. The current view stays on the old
// one, which is deleted when its last view is released.
func (s *Stores) Rebuild() error {
	old := s.newest.Load()
	g, err := s.openGeneration(old.number + 1)
	if err != nil {
		_ = os.RemoveAll(s.generationDir(old.number + 1))
		return err
	}
	s.newest.Store(g)
	old.retired.Store(true)
	s.release(old)
	return nil
}

// Rebuilding reports whether the current view still reads an older generation.
func (s *Stores) Rebuilding() bool { return !s.reads(s.newest.Load()) }

// Close returns once the last view is released.
func (s *Stores) Close() {
	s.replace(nil, nil)
	s.UnpinAll()
	s.release(s.newest.Load())
	s.open.Wait()
}

func (s *Stores) generationDir(number int) string {
	return filepath.Join(s.dir, fmt.Sprintf("%s%s-%d", generationPrefix, s.epoch, number))
}

// dropOldGenerations removes every generation but this epoch's last, and returns its number.
func (s *Stores) dropOldGenerations() (newest int) {
	dirs, _ := os.ReadDir(s.dir)
	for _, d := range dirs {
		if number, ok := strings.CutPrefix(d.Name(), generationPrefix+s.epoch+"-"); ok {
			n, _ := strconv.Atoi(number)
			newest = max(newest, n)
		}
	}
	for _, d := range dirs {
		if dir := filepath.Join(s.dir, d.Name()); strings.HasPrefix(d.Name(), generationPrefix) && dir != s.generationDir(newest) {
			_ = os.RemoveAll(dir) // the next start tries again
		}
	}
	return newest
}

func (s *Stores) openGeneration(number int) (*generation, error) {
	g := &generation{number: number, dir: s.generationDir(number)}
	if err := os.MkdirAll(g.dir, 0o700); err != nil {
		return nil, err
	}
	var kvErr, indexErr error
	var both sync.WaitGroup
	both.Go(func() { g.kv, kvErr = kv.Open(filepath.Join(g.dir, "badger"), version) })
	both.Go(func() { g.index, indexErr = index.Open(filepath.Join(g.dir, "bluge")) })
	both.Wait()
	err := cmp.Or(kvErr, indexErr) // Badger's first: Bluge takes another release's files for damage
	g.holders.Store(1)
	s.open.Add(1)
	if err != nil {
		s.release(g)
		return nil, err
	}
	return g, nil
}

// release closes a generation when its last holder lets go.
func (s *Stores) release(g *generation) {
	if g.holders.Add(-1) > 0 {
		return
	}
	defer s.open.Done()
	var both errgroup.Group
	if g.kv != nil {
		both.Go(g.kv.Close)
	}
	if g.index != nil {
		both.Go(g.index.Close)
	}
	// Whatever did not reach the disk is derived again at the next start.
	err := both.Wait()
	if g.retired.Load() {
		_ = os.RemoveAll(g.dir)
	} else if err != nil {
		s.log.Warn("the index did not close cleanly, and will be mended at the next start", "error", err)
	}
}

// Missing reports a store whose folder has been deleted, which no retry would mend.
func (s *Stores) Missing() error {
	for _, store := range [...]string{"badger", "bluge"} {
		if _, err := os.Stat(filepath.Join(s.newest.Load().dir, store)); errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%w: %w", kv.ErrDamaged, err)
		}
	}
	return nil
}
