// Package history is a vault's kept state: the change log, the versions that
// were replaced, former permalinks, the intents of unfinished writes and the
// receipts of finished ones.
//
// When an update returns nil it is durable. Every record carries a checksum and
// every version is checked against its hash, so damage is an error and never a
// wrong answer. A damaged store is set aside, what can be read is carried over,
// and the revision still does not go back.
//
// Versions are stored whole or as differences (see [chain]), and a store that was
// put back from a copy knows it (see [witness]).
package history

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/syncd/syncd/engine/internal/wire"
	"github.com/syncd/syncd/kv/boltfile"
)

// Format is the version of what this package stores in its own folder.
const Format = 2

// The ways in which the store fails.
var (
	ErrDamaged  = errors.New("history is damaged")
	ErrDiskFull = errors.New("the disk that holds syncd's state is full")
	ErrNewer    = errors.New("written by a newer syncd")
	ErrInUse    = errors.New("in use by another syncd")
	ErrGone     = errors.New("no longer kept")
)

// Hash is the SHA-256 of a file's bytes. The zero Hash means no file.
type Hash = [32]byte

// Store is one vault's kept state.
type Store struct {
	// Notice says what Open had to set aside, or is "".
	Notice string
	// FoundCopied is set if this Open found the store to be a copy; see [Store.CopyWarning].
	FoundCopied bool

	dir     string
	ceiling ceiling
	state   atomic.Pointer[state] // as of the last update
	damaged atomic.Bool
	rebases atomic.Uint64 // updates that freed a chain from its base
	revised atomic.Bool   // a revision has been made since Open
	copied  time.Time     // when the store was last found to be a copy

	swap   sync.RWMutex // held exclusively to replace db
	db     *bolt.DB
	opened os.FileInfo

	writing chan struct{} // has a token while someone writes
	mu      sync.Mutex
	waiting []*update
}

// Open opens or makes the store in stateDir.
func Open(stateDir string, now time.Time) (*Store, error) {
	s := &Store{dir: filepath.Join(stateDir, "history"), writing: make(chan struct{}, 1)}
	if err := s.ceiling.load(filepath.Join(stateDir, "revision")); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(s.versionsDir(), 0o700); err != nil {
		return nil, classify(err)
	}
	if err := s.mend(now); err != nil {
		return nil, err
	}
	if err := s.openFile(); err != nil {
		return nil, err
	}
	st, err := s.loadState(now)
	if err == nil {
		err = s.migrate(st)
	}
	if err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.state.Store(st)
	if err := s.checkWitness(now); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	s.sweepStaged()
	return s, nil
}

func (s *Store) file() string { return filepath.Join(s.dir, "history.db") }

func (s *Store) openFile() error {
	db, err := openBolt(s.file())
	if err != nil {
		return err
	}
	opened, err := os.Stat(s.file())
	if err != nil {
		return errors.Join(err, db.Close())
	}
	os.SameFile(opened, opened) // Windows reads a file's identity only when first asked
	s.db, s.opened = db, opened
	return nil
}

func openBolt(path string) (*bolt.DB, error) {
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: time.Second, FreelistType: bolt.FreelistMapType, NoStatistics: true})
	if errors.Is(err, bolterrors.ErrTimeout) {
		err = ErrInUse
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, classify(err))
	}
	db.AllocSize = 4 << 20
	return db, nil
}

// create makes a whole new file beside the real one, with whatever fill adds,
// so that a crash never leaves half of one in place.
func (s *Store) create(now time.Time, fill func(*bolt.DB, *state) error) (path string, err error) {
	path = s.file() + ".new"
	if err := os.RemoveAll(path); err != nil {
		return "", err
	}
	db, err := openBolt(path)
	if err != nil {
		return "", err
	}
	// Any revision up to the ceiling may have been handed out already.
	st := &state{Format: Format, Epoch: rand.Text()[:8], Revision: s.ceiling.value, Clock: now.UnixNano()}
	err = db.Update(makeBuckets)
	if err == nil && fill != nil {
		err = fill(db, st)
	}
	if err == nil {
		st.Floor = st.Revision
		err = db.Update(func(tx *bolt.Tx) error { return (&Tx{tx: tx, state: *st}).saveState() })
	}
	return path, classify(errors.Join(err, db.Close()))
}

func (s *Store) loadState(now time.Time) (*state, error) {
	var st state
	err := guard(func() error {
		return s.db.View(func(tx *bolt.Tx) error {
			t := &Tx{tx: tx}
			if !t.getJSON(metaBucket, stateKey, &st) && t.err == nil {
				return ErrDamaged
			}
			return t.err
		})
	})
	if err == nil && st.Format > Format {
		err = newer(s.file(), st.Format, Format)
	}
	if err != nil {
		return nil, err
	}
	st.Clock = min(st.Clock+int64(downtimeCredit), max(st.Clock, now.UnixNano()))
	return &st, s.ceiling.raise(st.Revision)
}

func newer(path string, format, known int) error {
	return fmt.Errorf("%s has format %d, %w (this one reads format %d); upgrade syncd", path, format, ErrNewer, known)
}

// Close closes the store.
func (s *Store) Close() error {
	if s.revised.Swap(false) && !s.damaged.Load() {
		_ = s.renewWitness() // the last one stays valid
	}
	s.swap.Lock()
	defer s.swap.Unlock()
	err := s.db.Close()
	if err == nil && !s.damaged.Load() {
		s.markSound()
	}
	return err
}

// Revision returns the revision of the last change.
func (s *Store) Revision() uint64 { return s.state.Load().Revision }

// Epoch changes when the store is made anew. State that was derived in another
// epoch does not agree with this one.
func (s *Store) Epoch() string { return s.state.Load().Epoch }

// Bytes returns the size of the stored versions, compressed.
func (s *Store) Bytes() int64 { return s.state.Load().Bytes }

// Root returns what was last recorded with SetRoot.
func (s *Store) Root() [2]uint64 { return s.state.Load().Root }

// Scanned reports whether a first scan ever finished in this epoch.
func (s *Store) Scanned() bool { return s.state.Load().Scanned }

// Damaged reports whether damage was found since Open. The next Open mends it.
func (s *Store) Damaged() bool { return s.damaged.Load() }

// View reads one state of the store.
func (s *Store) View(fn func(*Tx) error) error {
	s.swap.RLock()
	defer s.swap.RUnlock()
	rebases := s.rebases.Load()
	return s.noted(guard(func() error {
		return s.db.View(func(tx *bolt.Tx) error {
			t := &Tx{store: s, tx: tx, rebases: rebases}
			t.getJSON(metaBucket, stateKey, &t.state)
			return t.run(fn)
		})
	}))
}

type update struct {
	fn   func(*Tx) error
	err  error
	done chan struct{}
}

// Update changes the store durably. Updates that wait at the same time share a
// transaction and its fsyncs, and fail together.
func (s *Store) Update(fn func(*Tx) error) error {
	mine := &update{fn: fn, done: make(chan struct{})}
	s.mu.Lock()
	s.waiting = append(s.waiting, mine)
	s.mu.Unlock()

	select {
	case <-mine.done: // it does not wait for the transaction after its own
		return mine.err
	case s.writing <- struct{}{}:
		defer func() { <-s.writing }()
	}
	select {
	case <-mine.done:
		return mine.err
	default:
	}
	s.mu.Lock()
	group := s.waiting
	s.waiting = nil
	s.mu.Unlock()
	err := s.commit(group)
	for _, u := range group {
		u.err = err
		close(u.done)
	}
	return err
}

func (s *Store) commit(group []*update) error {
	s.swap.RLock()
	defer s.swap.RUnlock()
	t := &Tx{store: s, state: *s.state.Load(), rebases: s.rebases.Load()}
	before := t.state.Revision
	err := guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			t.tx = tx
			for _, u := range group {
				if err := t.run(u.fn); err != nil {
					return err
				}
			}
			if err := s.ceiling.raise(t.state.Revision); err != nil {
				return err
			}
			if t.state.Revision != before && !s.revised.Load() {
				t.renewWitness()
			}
			t.unlink = slices.DeleteFunc(t.unlink, t.needsFile)
			return t.saveState()
		})
	})
	if err != nil {
		return s.noted(classify(err))
	}
	st := t.state
	s.state.Store(&st)
	if t.rebased {
		s.rebases.Add(1)
	}
	for _, h := range t.unlink {
		_ = os.Remove(s.versionFile(h)) // the next sweep takes what this leaves
	}
	if st.Revision != before {
		s.revised.Store(true)
	}
	if t.witness != "" {
		s.removeWitnessesBut(t.witness)
	}
	return nil
}

func (s *Store) noted(err error) error {
	if errors.Is(err, ErrDamaged) {
		s.damaged.Store(true)
	}
	return err
}

// guard turns bbolt's panics and faults on a damaged page into ErrDamaged.
func guard(fn func() error) error { return boltfile.Guard(ErrDamaged, fn) }

// HashText returns a hash in hex, or "" for no file or an unread one.
func HashText(h Hash) string {
	if h == (Hash{}) || wire.IsStandIn(h) {
		return ""
	}
	return hex.EncodeToString(h[:])
}
