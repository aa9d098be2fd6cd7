package reserve

import (
	"cmp"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/syncd/syncd/engine"
)

// tendEvery is how often activity is saved and failed commits are tried again.
const tendEvery = 15 * time.Second

// Options may all be left zero.
type Options struct {
	Now        func() time.Time // nil is time.Now
	StaleAfter time.Duration    // how long a holder must be idle for [Book.ForceRelease]; 0 is 30 minutes
	Log        *slog.Logger     // nil logs nothing
}

// Book holds the leases of every project. It is safe for concurrent use.
type Book struct {
	// Notice says what Open had to set aside, or is "".
	Notice string

	opts     Options
	archives string

	// changing is held from a change's first look at the state until it is
	// stored. Its holder may read projects and leases without mu.
	changing sync.Mutex
	store    *store
	counters counters

	// mu guards all that is in memory. Writes to vaults wait for it, so it is
	// never held across I/O.
	mu       sync.Mutex
	projects map[string]*project // by slug
	vaults   map[string]*project // by the name that they are served under
	obsolete []string            // keys to delete with the next change

	wake, stop, stopped chan struct{}
	closing             sync.Once
}

// Open opens or makes the book in stateDir.
func Open(stateDir string, opts Options) (*Book, error) {
	if opts.Now == nil {
		opts.Now = time.Now
	}
	opts.StaleAfter = cmp.Or(opts.StaleAfter, 30*time.Minute)
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	s, records, notice, err := openStore(filepath.Join(stateDir, "reservations.db"))
	if err != nil {
		return nil, err
	}
	b := &Book{
		Notice: notice, opts: opts, archives: filepath.Join(stateDir, "archives"), store: s,
		projects: map[string]*project{}, vaults: map[string]*project{},
		wake: make(chan struct{}, 1), stop: make(chan struct{}), stopped: make(chan struct{}),
	}
	if notice != "" {
		opts.Log.Warn(notice)
	}
	b.load(records)
	for _, p := range b.projects {
		b.catchUp(p)
	}
	go b.tend()
	return b, nil
}

// Close saves what is only in memory, and closes the store.
func (b *Book) Close() (err error) {
	b.closing.Do(func() {
		close(b.stop)
		<-b.stopped
		b.changing.Lock()
		defer b.changing.Unlock()
		err = cmp.Or(b.save(nil), b.store.close())
	})
	return err
}

func (b *Book) now() time.Time { return b.opts.Now().UTC() }

// tend does the I/O that the write path of a vault must not.
func (b *Book) tend() {
	defer close(b.stopped)
	ticker := time.NewTicker(tendEvery)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-b.stop:
			return
		case <-b.wake:
		case <-ticker.C:
			b.mu.Lock()
			projects := slices.Collect(maps.Values(b.projects))
			b.mu.Unlock()
			for _, p := range projects {
				b.catchUp(p)
			}
		}
		b.changing.Lock()
		err := b.save(nil)
		b.changing.Unlock()
		if err != nil && !failing {
			b.opts.Log.Warn("cannot save agents' notices and activity; trying again", "error", err)
		}
		failing = err != nil
	}
}

func refuse(code engine.Code, format string, args ...any) *engine.Error {
	return &engine.Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

func mayWrite(c engine.Caller) error {
	if c.ReadOnly {
		return refuse(engine.CodeReadOnly, "this token is read-only: it can list reservations, but not make or change them")
	}
	return nil
}
