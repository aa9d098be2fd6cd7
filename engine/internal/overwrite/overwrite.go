// Package overwrite notices the writes that an editor's old buffer has undone.
//
// It guarantees that once [Tracker.CatchUp] returns, every logged save has been
// judged against the writes since the save before it; and that a lost write stays
// listed, across restarts and moves, until its text is back, it is dismissed, or it
// is a week old; a repair of links also goes when its move is taken back. It never
// touches the vault.
//
// The tracker follows the change log, and reads the versions from history. So the
// committer does no work for it, and it does not matter how a save was found. Its
// records are stored together with how far it has read: after a crash it reads on
// from there. The judgement itself is [merge.Lost].
package overwrite

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
)

const (
	// lifetime is how long a lost write is listed.
	lifetime = 7 * 24 * time.Hour
	// maxRecords bounds the list; see trim.
	maxRecords = 5000
	// linger lets changes gather, while nobody is waiting for their judgement.
	linger = 25 * time.Millisecond
	// chunk is how many changes are read from the log at once.
	chunk = 1000
	// storeEvery is how far the tracker reads before it stores its place for no other reason.
	storeEvery = 20000
)

// Config is what a [Tracker] is given.
type Config struct {
	History *history.Store
	Now     func() time.Time
	Log     *slog.Logger
	// Tell, if set, is given each new entry, for its writer. It must not wait.
	Tell func(Entry)
}

// A Tracker keeps one vault's list of lost writes.
type Tracker struct {
	cfg     Config
	wake    chan struct{}
	stop    context.CancelFunc
	stopped chan struct{}

	// turn is held to follow the log or to change a record. It guards this block.
	turn           chan struct{}
	judged, stored uint64                  // how far the log is read, and how far history says it is
	unsaved        map[uint64]bool         // the records that history has otherwise
	traces         map[uint64]*merge.Trace // of listed writes, once they were needed
	files          map[uint64][]uint64     // the listed writes, by file
	causes         map[uint64][]*cause     // of the listed repairs
	causesLoaded   bool
	repairs        repairs
	burst          burst

	// mu is held as well to change records, so either is enough to read them.
	mu      sync.Mutex
	records map[uint64]history.Overwrite // by the write's revision
}

// Open loads the list. [Tracker.Start] must follow.
func Open(cfg Config) (*Tracker, error) {
	t := &Tracker{
		cfg: cfg, wake: make(chan struct{}, 1), stopped: make(chan struct{}), turn: make(chan struct{}, 1),
		unsaved: map[uint64]bool{}, traces: map[uint64]*merge.Trace{}, files: map[uint64][]uint64{}, records: map[uint64]history.Overwrite{},
		causes: map[uint64][]*cause{}, repairs: repairs{history: cfg.History},
	}
	err := cfg.History.View(func(tx *history.Tx) error {
		var records []history.Overwrite
		records, t.stored = tx.Overwrites()
		for _, o := range records {
			t.set(o)
		}
		return nil
	})
	clear(t.unsaved)
	t.judged = min(t.stored, cfg.History.Revision())
	return t, err
}

// Start follows the log in the background, until [Tracker.Stop].
func (t *Tracker) Start() {
	var ctx context.Context
	ctx, t.stop = context.WithCancel(context.Background())
	t.Wake()
	go func() {
		defer close(t.stopped)
		for {
			select {
			case <-ctx.Done():
				return
			case <-t.wake:
			}
			select {
			case <-ctx.Done():
			case <-time.After(linger):
				if err := t.CatchUp(ctx); err != nil && ctx.Err() == nil {
					t.cfg.Log.Warn("cannot look for overwritten edits; trying again at the next change", "error", err)
				}
			}
		}
	}()
}

// Wake says that the log has grown. It does not wait.
func (t *Tracker) Wake() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// Stop ends the goroutine. What it has not judged is judged after the next start.
func (t *Tracker) Stop() {
	t.stop()
	<-t.stopped
	t.turn <- struct{}{}
	defer func() { <-t.turn }()
	if t.judged >= t.stored+chunk {
		_ = t.store() // or the next start only reads those changes again
	}
}

// CatchUp judges every change that is in the log now.
func (t *Tracker) CatchUp(ctx context.Context) error {
	return t.update(ctx, func() {})
}

// update catches up, lets change alter the records, and stores them. If history
// refuses them they stay in memory, for the next update to store.
func (t *Tracker) update(ctx context.Context, change func()) error {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := t.follow(ctx); err != nil {
		if ctx.Err() != nil {
			t.Wake() // the goroutine goes on from here
		}
		return err
	}
	change()
	if len(t.unsaved) == 0 && t.judged < t.stored+storeEvery {
		return nil
	}
	return t.store()
}

// store saves the changed records, and how far the log has been judged.
func (t *Tracker) store() error {
	err := t.cfg.History.Update(func(tx *history.Tx) error {
		for _, revision := range slices.Sorted(maps.Keys(t.unsaved)) {
			if o, listed := t.records[revision]; listed {
				tx.SetOverwrite(o)
			} else {
				tx.DropOverwrite(revision)
			}
		}
		tx.SetJudged(t.judged)
		return nil
	})
	if err == nil {
		clear(t.unsaved)
		t.stored = t.judged
	}
	return err
}

func (t *Tracker) set(o history.Overwrite) {
	t.mu.Lock()
	defer t.mu.Unlock()
	old, listed := t.records[o.Revision]
	if !listed {
		t.files[o.ID] = append(t.files[o.ID], o.Revision)
	}
	if old != o {
		t.records[o.Revision], t.unsaved[o.Revision] = o, true
	}
}

func (t *Tracker) drop(revision uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	o, listed := t.records[revision]
	if !listed {
		return
	}
	t.files[o.ID] = slices.DeleteFunc(t.files[o.ID], func(r uint64) bool { return r == revision })
	if len(t.files[o.ID]) == 0 {
		delete(t.files, o.ID)
	}
	delete(t.records, revision)
	delete(t.traces, revision)
	delete(t.causes, revision)
	t.unsaved[revision] = true
}
