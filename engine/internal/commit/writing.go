package commit

import (
	"maps"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
)

// A Writing is the files that one call is changing. It lasts until the ledger enters
// the call, or the call has been taken back.
//
// Meanwhile a file that is missing from one of those paths proves nothing: the call
// may have removed it, or a person may have renamed it. So no move is logged from
// such a path, and a new file that may have come from one is put off for the call.
// If it cannot wait so long, it is logged as new, and its past stays with the old path.
type Writing struct {
	working *Working

	// The working catalog's mutex guards these.
	paths  map[string]bool
	byHash map[history.Hash][]string // where the call found these bytes, or put them
}

// BeginWriting starts a Writing, which must be ended or submitted.
func (w *Working) BeginWriting() *Writing {
	writing := &Writing{working: w, paths: map[string]bool{}, byHash: map[history.Hash][]string{}}
	writing.begin()
	return writing
}

func (wr *Writing) begin() {
	w := wr.working
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writings = append(w.writings, wr)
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

// failWritings deals with a group that the log did not take. A call with an intent now
// takes its changes back, so its Writing goes on until the call ends it.
func failWritings(group []*Submission) {
	for _, sub := range group {
		if sub.Writing.End(); sub.Intent != 0 {
			sub.Writing.begin()
		}
	}
}

// beingWritten must be asked after the path was seen to be vacated, since a call may begin at any time.
func (w *Working) beingWritten(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.writings, func(wr *Writing) bool { return wr.paths[path] })
}

// touchedWith returns a few of the paths at which calls have found these bytes, or put them.
func (w *Working) touchedWith(hash history.Hash) (paths []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, wr := range w.writings {
		all := wr.byHash[hash]
		paths = append(paths, all[:min(len(all), twinsTried)]...)
	}
	return paths
}

// takenFromWrite returns the path, in a call that is not logged yet, from which a
// look's file may have been renamed. Empty files are too alike to be kept waiting.
func (l *ledger) takenFromWrite(sub *Submission) (from string, found bool) {
	if sub.size == 0 {
		return "", false
	}
	s := sub.Sightings[0]
	if s.Entry == nil || !s.Entry.IsFile() || s.Entry.Stat.Size == 0 || s.SameBytes {
		return "", false
	}
	for _, path := range l.c.touchedWith(s.Entry.Hash) {
		if _, err := l.c.vault.Lstat(path); fault.IsAbsent(err) && path != s.Path {
			return path, true
		}
	}
	return "", false
}

// A renamedMidCall is a file that a call changed, and that left its path before the call was taken
// back. A look may have found it with the call's bytes, which the log never had.
type renamedMidCall struct {
	path  string
	since time.Time
}

// NoteRenamedMidCall says that a file with these bytes has left path, and may turn up elsewhere.
func (w *Working) NoteRenamedMidCall(path string, hash history.Hash) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.midCall, func(_ history.Hash, s renamedMidCall) bool { return time.Since(s.since) > renameWaitMost })
	w.midCall[hash] = renamedMidCall{path: path, since: time.Now()}
}

// movedMidCallFrom is movedFrom for such a file.
func (l *ledger) movedMidCallFrom(e *catalog.Entry) string {
	l.c.mu.Lock()
	path := l.c.midCall[e.Hash].path
	l.c.mu.Unlock()
	if path != "" && l.live(path) && l.hasLeft(path) && !l.c.beingWritten(path) {
		return path
	}
	return ""
}
