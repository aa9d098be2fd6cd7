package watcher

import (
	"os"
	"time"
)

// On kqueue, fsnotify reports only the names that it has not seen, and cannot be made to forget
// one. A name that goes while its folder's watch is being set or taken off may stay seen for good,
// so that a file which takes it later is never reported. Such a folder is in doubt: each Flush and
// each tick asks for a look at it, until a new source, which has seen nothing, takes over.

// timeGrain is how coarse a folder's time of change may be; FAT's is the coarsest.
const timeGrain = 2 * time.Second

// doubt notes that changes in or below a folder may go unreported.
func (w *Watcher) doubt(rel string) {
	for dir := rel; !w.folders.doubted[dir]; dir = parent(dir) {
		if dir == "" {
			w.folders.doubted[rel] = true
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
	for dir := range w.folders.doubted {
		w.pending.add(Event{dir, true})
	}
}

// timeToEndDoubt is asked at each tick. It waits for one without changes, as a source
// that was set up amid them would be in doubt again.
func (w *Watcher) timeToEndDoubt() bool {
	calm := !w.folders.stirred
	w.folders.stirred = false
	return calm && len(w.folders.doubted) > 0 || len(w.folders.doubted) > maxPolled
}
