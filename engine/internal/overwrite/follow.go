package overwrite

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

const (
	// One save is judged against this many writes at most, the newest, and this much of their text.
	maxWrites = 2000
	maxBytes  = 512 << 20
	// slowSave is how long a file may be empty or absent in the midst of one save.
	slowSave = time.Minute
)

// A step is a change, and, if it is an outside save, the writes that came before it.
type step struct {
	history.Change
	writes []history.Change // newest first
	cut    bool             // there were more
}

// follow reads the log to its present end.
func (t *Tracker) follow(ctx context.Context) error {
	for end := t.cfg.History.Revision(); t.judged < end; {
		steps, err := t.read()
		if err != nil {
			return err
		}
		for _, s := range steps {
			if err := ctx.Err(); err != nil {
				return err
			}
			// A version that cannot be read now never will be, so the rest must not wait for it.
			if err := errors.Join(t.revisit(s.Change), t.judge(s)); err != nil && !errors.Is(err, history.ErrGone) {
				t.cfg.Log.Warn("cannot tell whether a save overwrote an edit", "path", s.Path, "revision", s.Revision, "error", err)
			}
			t.judged = s.Revision
		}
		if len(steps) == 0 {
			t.judged = end
		}
		t.dropNeedless()
		t.trim()
	}
	return nil
}

func (t *Tracker) read() (steps []step, err error) {
	oldest, gathered := t.cfg.Now().Add(-lifetime), 0
	err = t.cfg.History.View(func(tx *history.Tx) error {
		for c := range tx.Since(t.judged) {
			s := step{Change: c}
			if c.Marks&history.Outside != 0 && writesText(c) && c.Time.After(oldest) {
				s.writes, s.cut = writesBefore(tx, c)
			}
			steps = append(steps, s)
			gathered += 1 + len(s.writes)
			if gathered >= chunk {
				break
			}
		}
		return nil
	})
	return steps, err
}

// writesText reports whether a change gave a note or a canvas new content.
func writesText(c history.Change) bool {
	return (c.Kind == history.Created || c.Kind == history.Updated) && max(c.Size, c.Old.Size) <= note.MaxSize &&
		(name.IsNote(c.Path) || name.IsCanvas(c.Path))
}

// writesBefore returns the writes through syncd since the outside save before this one.
func writesBefore(tx *history.Tx, save history.Change) (writes []history.Change, cut bool) {
	var size int64
	for c, kept := tx.Change(save.Prev); kept; c, kept = tx.Change(c.Prev) {
		outside := c.Marks&history.Outside != 0
		switch {
		case c.Kind == history.Moved:
		case outside && len(writes) == 0 && (c.Kind == history.Deleted || c.Size == 0) && save.Time.Sub(c.Time) < slowSave:
			// This was the first half of the same save.
		case outside || !writesText(c):
			return writes, false
		case len(writes) == maxWrites || size > maxBytes:
			return writes, true
		default:
			writes, size = append(writes, c), size+c.Size
		}
	}
	return writes, false
}

// judge lists the writes that a save lost.
func (t *Tracker) judge(s step) error {
	if len(s.writes) == 0 {
		return nil
	}
	if s.cut {
		t.cfg.Log.Warn("a note was saved after very many writes; only the newest were checked for being overwritten", "path", s.Path, "checked", len(s.writes))
	}
	save, err := t.text(s.Path, s.Hash)
	if err != nil {
		return err
	}
	last, err := t.text(s.Path, s.writes[0].Hash)
	if err != nil {
		return err
	}
	var traces []*merge.Trace
	after := last
	for _, w := range s.writes {
		var before *merge.Text
		if before, err = t.text(s.Path, w.Old.Hash); err != nil {
			break // the newer ones can still be judged
		}
		traces, after = append(traces, merge.NewTrace(before, after)), before
	}
	writes := s.writes[:len(traces)]
	slices.Reverse(writes)
	slices.Reverse(traces)

	// The first half of a slow save has listed writes that the whole may hold.
	earlier := map[uint64]history.Overwrite{}
	for _, w := range writes {
		earlier[w.Revision] = t.records[w.Revision]
	}
	for _, loss := range merge.Lost(traces, last, save) {
		w := writes[loss.Write]
		causes := t.repairs.causesOf(w)
		if allTakenBack(t.cfg.History, causes) {
			continue
		}
		if causes != nil {
			t.causes[w.Revision] = causes
		}
		o := history.Overwrite{
			Revision: w.Revision, By: w.By, ID: s.ID, Path: s.Path, Line: traces[loss.Write].LineIn(save),
			Save: s.Revision, Time: s.Time, Told: earlier[w.Revision].Told,
		}
		if loss.Within >= 0 {
			o.Within = writes[loss.Within].Revision
		}
		o.Burst = t.burst.join(o)
		t.set(o)
		if earlier[w.Revision].Revision == 0 {
			t.tell(o)
		}
		delete(earlier, w.Revision)
	}
	for revision := range earlier {
		t.drop(revision)
	}
	return err
}

// revisit keeps a file's records true after a change to it: their path, their line,
// and whether the text is still missing.
func (t *Tracker) revisit(c history.Change) error {
	listed := slices.Sorted(slices.Values(t.files[c.ID]))
	for _, revision := range listed {
		o := t.records[revision]
		o.Path = c.Path
		t.set(o)
	}
	if len(listed) == 0 || !writesText(c) {
		return nil
	}
	from, err := t.text(c.Path, c.Old.Hash)
	if err != nil {
		return err
	}
	to, err := t.text(c.Path, c.Hash)
	if err != nil {
		return err
	}
	back := map[uint64]bool{}
	for _, revision := range slices.Backward(listed) {
		o := t.records[revision]
		trace, traceErr := t.trace(revision)
		switch {
		case traceErr != nil:
			err = traceErr
		case back[o.Within] || c.Size > 0 && trace.Returns(from, to):
			back[revision] = true
			t.drop(revision)
		default:
			o.Line = trace.LineIn(to)
			t.set(o)
		}
	}
	return err
}

func (t *Tracker) trace(revision uint64) (*merge.Trace, error) {
	if trace := t.traces[revision]; trace != nil {
		return trace, nil
	}
	w, err := t.change(revision)
	before, beforeErr := t.text(w.Path, w.Old.Hash)
	after, afterErr := t.text(w.Path, w.Hash)
	if err := cmp.Or(err, beforeErr, afterErr); err != nil {
		return nil, err
	}
	t.traces[revision] = merge.NewTrace(before, after)
	return t.traces[revision], nil
}

func (t *Tracker) change(revision uint64) (c history.Change, err error) {
	err = t.cfg.History.View(func(tx *history.Tx) error {
		var kept bool
		if c, kept = tx.Change(revision); !kept {
			return history.ErrGone
		}
		return nil
	})
	return c, err
}

// text reads a version of the file at path. No file is an empty text.
func (t *Tracker) text(path string, h history.Hash) (*merge.Text, error) {
	read := merge.NewText
	if name.IsCanvas(path) {
		read = merge.NewCanvas
	}
	if h == (history.Hash{}) {
		return read(""), nil
	}
	data, err := t.cfg.History.ReadVersion(h)
	return read(string(data)), err
}

// trim drops what has expired, and then keeps to maxRecords. The largest bursts
// give way first, so that a checkout cannot push out an editor's save.
func (t *Tracker) trim() {
	sizes, oldest := map[uint64]int{}, t.cfg.Now().Add(-lifetime)
	for _, o := range t.records {
		sizes[o.Burst]++
		if !o.Time.After(oldest) {
			t.drop(o.Revision)
		}
	}
	if len(t.records) <= maxRecords {
		return
	}
	t.cfg.Log.Warn("too many overwritten edits to list; the rest are still in history", "listed", maxRecords, "dropped", len(t.records)-maxRecords)
	spare := slices.SortedFunc(maps.Values(t.records), func(a, b history.Overwrite) int {
		return cmp.Or(sizes[b.Burst]-sizes[a.Burst], cmp.Compare(a.Burst, b.Burst), cmp.Compare(b.Save, a.Save))
	})
	for _, o := range spare[:len(spare)-maxRecords] {
		t.drop(o.Revision)
	}
}
