package commit

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
)

// A Writing is the files that one call is changing, from its first change until the
// ledger enters the call or the call gives up.
//
// Meanwhile a file that is missing from one of those paths proves nothing: the call
// may have removed it, or a person may have renamed it. So no move is logged from
// such a path, and a new file that may have come from one waits for the call.
type Writing struct {
	working *Working

	// The working catalog's mutex guards these.
	paths  map[string]bool
	byHash map[history.Hash][]string // where the call found these bytes, or put them
}

// BeginWriting starts a Writing, which must be ended or submitted.
func (w *Working) BeginWriting() *Writing {
	writing := &Writing{working: w, paths: map[string]bool{}, byHash: map[history.Hash][]string{}}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writings = append(w.writings, writing)
	return writing
}

// Touch says, before a path is changed, what it holds and what it is to hold. The
// zero hash is no file.
func (wr *Writing) Touch(path string, old, next history.Hash) {
	wr.working.mu.Lock()
	defer wr.working.mu.Unlock()
	wr.paths[path] = true
	for _, hash := range [...]history.Hash{old, next} {
		if hash != (history.Hash{}) {
			wr.byHash[hash] = append(wr.byHash[hash], path)
		}
	}
}

// End may be called more than once, and does nothing to a nil Writing.
func (wr *Writing) End() {
	if wr == nil {
		return
	}
	w := wr.working
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writings = slices.DeleteFunc(w.writings, func(other *Writing) bool { return other == wr })
}

func (wr *Writing) goesOn() bool {
	wr.working.mu.Lock()
	defer wr.working.mu.Unlock()
	return slices.Contains(wr.working.writings, wr)
}

// beingWritten must be asked after the path was seen to be vacated, since a call may begin at any time.
func (w *Working) beingWritten(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.writings, func(wr *Writing) bool { return wr.paths[path] })
}

// A touch is a path of a Writing.
type touch struct {
	by   *Writing
	path string
}

// touchesOf returns a few of the paths at which calls have found these bytes, or put them.
func (w *Working) touchesOf(hash history.Hash) (touches []touch) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, wr := range w.writings {
		paths := wr.byHash[hash]
		for _, path := range paths[:min(len(paths), twinsTried)] {
			touches = append(touches, touch{by: wr, path: path})
		}
	}
	return touches
}

// takenFromWrite returns the path, in a call that is not logged yet, from which a
// look's file may have been renamed. Empty files are too alike to be kept waiting.
func (l *ledger) takenFromWrite(sub *Submission) (from touch, found bool) {
	if sub.size == 0 {
		return touch{}, false
	}
	s := sub.Sightings[0]
	if s.Entry == nil || !s.Entry.IsFile() || s.Entry.Stat.Size == 0 || s.SameBytes {
		return touch{}, false
	}
	for _, t := range l.c.touchesOf(s.Entry.Hash) {
		if _, err := l.c.vault.Lstat(t.path); fault.IsAbsent(err) && t.path != s.Path {
			return t, true
		}
	}
	return touch{}, false
}
