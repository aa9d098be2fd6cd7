package overwrite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
)

const (
	// Saves that lose writes are one burst while no more than burstGap lies between them.
	burstGap = time.Second
	// A burst over more than manyNotes is no person's work, and is listed as one entry.
	manyNotes = 10
)

// An Entry is one item of the list: a lost write, or the first of a large burst.
type Entry struct {
	Path, By, Message string
	Line              int
	Revision          uint64 // of the write

	writes []uint64 // the revisions of all that it stands for
}

// Locate says where a record's file is for some caller, or "" if it is not to be listed.
type Locate func(history.Overwrite) (path string)

// A burst is the latest run of saves that lost writes, as a checkout makes.
type burst struct {
	first uint64 // its first save
	last  time.Time
	notes map[uint64]bool
	told  map[string]bool // the writers who know that it is large
}

// join returns the burst that a new record is of. A write that was made since the
// burst began, and is lost already, shows an editor at work, and begins another.
func (b *burst) join(o history.Overwrite) uint64 {
	if o.Time.Sub(b.last) > burstGap || o.Revision > b.first {
		*b = burst{first: o.Save, notes: map[uint64]bool{}, told: map[string]bool{}}
	}
	b.last, b.notes[o.ID] = o.Time, true
	return b.first
}

// tell passes a new record on. Of a large burst, each writer hears once more and no further.
func (t *Tracker) tell(o history.Overwrite) {
	if t.cfg.Tell == nil || t.burst.told[o.By] {
		return
	}
	e := entryOf(o)
	if len(t.burst.notes) > manyNotes {
		t.burst.told[o.By] = true
		e.Message += " Many notes were replaced at once, as by a checkout, and no more of them are reported here."
	}
	t.cfg.Tell(e)
}

func entryOf(o history.Overwrite) Entry {
	return Entry{
		Path: o.Path, By: o.By, Line: o.Line, Revision: o.Revision, writes: []uint64{o.Revision},
		Message: fmt.Sprintf("a save outside syncd overwrote what %s wrote in revision %d; reapply that revision, or dismiss it if this was meant.", o.By, o.Revision),
	}
}

// List returns the entries by path and revision, as far as the log has been judged.
func (t *Tracker) List(locate Locate) []Entry {
	bursts, oldest := map[uint64][]history.Overwrite{}, t.cfg.Now().Add(-lifetime)
	t.mu.Lock()
	for _, o := range t.records {
		o.Path = locate(o)
		if o.Path != "" && o.Time.After(oldest) {
			bursts[o.Burst] = append(bursts[o.Burst], o)
		}
	}
	t.mu.Unlock()
	var entries []Entry
	for _, records := range bursts {
		entries = append(entries, entriesOf(records)...)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Revision, b.Revision)) })
	return entries
}

// entriesOf lists one burst.
func entriesOf(records []history.Overwrite) (entries []Entry) {
	slices.SortFunc(records, func(a, b history.Overwrite) int {
		return cmp.Or(cmp.Compare(a.Save, b.Save), cmp.Compare(a.Revision, b.Revision))
	})
	notes, all := map[uint64]bool{}, make([]uint64, len(records))
	for i, o := range records {
		notes[o.ID], all[i] = true, o.Revision
	}
	if len(notes) <= manyNotes {
		for _, o := range records {
			entries = append(entries, entryOf(o))
		}
		return entries
	}
	e := entryOf(records[0])
	e.writes = all
	e.Message = fmt.Sprintf("%d notes were replaced at once outside syncd, as by a checkout, which overwrote %d writes, the first by %s in revision %d; "+
		"dismiss that revision if this was meant, or undo the changes by disk since revision %d.", len(notes), len(records), e.By, e.Revision, records[0].Save-1)
	return []Entry{e}
}

// Dismiss takes a write off the list, with all that its entry stands for. It returns
// the write's path and how many went, which is 0 if the caller has no such entry.
func (t *Tracker) Dismiss(ctx context.Context, revision uint64, locate Locate, dryRun bool) (path string, count int, err error) {
	err = t.update(ctx, func() {
		for _, e := range t.List(locate) {
			if !slices.Contains(e.writes, revision) {
				continue
			}
			if e.Revision != revision {
				e.writes = []uint64{revision}
			}
			path, count = locate(t.records[revision]), len(e.writes)
			for _, r := range e.writes {
				if !dryRun {
					t.drop(r)
				}
			}
		}
	})
	return path, count, err
}

// Untold returns the entries of a writer that it has not been given here before.
func (t *Tracker) Untold(ctx context.Context, by string, locate Locate) (entries []Entry, err error) {
	err = t.update(ctx, func() {
		entries = t.List(func(o history.Overwrite) string {
			if o.By != by || o.Told {
				return ""
			}
			return locate(o)
		})
		for _, e := range entries {
			for _, revision := range e.writes {
				o := t.records[revision]
				o.Told = true
				t.set(o)
			}
		}
	})
	return entries, err
}

// Forget drops the records of the file that is, or last was, at path.
func (t *Tracker) Forget(ctx context.Context, path string) error {
	return t.update(ctx, func() {
		for _, o := range t.records {
			if o.Path == path {
				t.drop(o.Revision)
			}
		}
	})
}
