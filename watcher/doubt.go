package watcher

import (
	"os"
	"time"
)

// On kqueue, fsnotify reports only the names that it has not seen, and cannot be made to forget
// one. A name that goes while its folder's watch is being set or taken off may stay seen for good,
// so that a file which takes it later is never reported. Such a folder is in doubt: each Flush and
// each tick asks for a look at it, until a new source, which has seen nothing, takes over.

const (
	// timeGrain is how coarse a folder's time of change may be; FAT's is the coarsest.
	timeGrain = 2 * time.Second
	// maxDoubtTicks is how long doubt may last in a vault that is never calm.
	maxDoubtTicks = 12
)

// doubts are those of one source, and end with it.
type doubts struct {
	folders map[string]bool
	stirred bool // an event has come since the last tick
	ticks   int  // since the first doubt
}

// doubt notes that changes in or below a folder may go unreported.
func (w *Watcher) doubt(rel string) {
	if w.doubts.folders == nil {
		w.doubts.folders = map[string]bool{}
	}
	for dir := rel; !w.doubts.folders[dir]; dir = parent(dir) {
		if dir == "" {
			w.doubts.folders[rel] = true
			return
		}
	}
}

// doubtIfChanged doubts a folder that may have changed since the setting of its watch began.
func (w *Watcher) doubtIfChanged(rel string, f *folder, began time.Time) {
	info, err := os.Lstat(w.abs(rel))
	if err != nil || !os.SameFile(info, f.info) ||
		info.ModTime().After(began.Add(-timeGrain)) && time.Until(info.ModTime()) < timeGrain {
		w.doubt(rel)
	}
}

func (w *Watcher) lookAtDoubted() {
	for dir := range w.doubts.folders {
		w.pending.add(Event{dir, true})
	}
}

// timeToEnd is asked at each tick. It waits for one without changes, as a source that was set up
// amid them may be in doubt again, unless the looks have gone on too long or are too many.
func (d *doubts) timeToEnd() bool {
	calm := !d.stirred
	d.stirred = false
	if len(d.folders) == 0 {
		return false
	}
	d.ticks++
	return calm || d.ticks >= maxDoubtTicks || len(d.folders) > maxPolled
}
