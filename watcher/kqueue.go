package watcher

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// On macOS and the BSDs, fsnotify imitates a folder's events with kqueue. It keeps
// every file open, and lists the folder again whenever a name in it changes. So:
//
//   - Descriptors come from one pool for all watchers. A folder that does not fit is polled.
//   - A large folder is polled too, or each write in it would cost a look at every name.
//   - fsnotify's listing ends, in silence, at the first name that it cannot open, such as
//     Emacs' lock file, a dangling symlink. A folder with such a blocker is listed here instead.
//   - fsnotify can take a new file for one that it has seen before; see doubt.go.

const (
	// maxNames is the size of the largest folder that kqueue is given.
	maxNames = 2000
	// relistEvery is how often a folder with a blocker is listed, besides at each Flush.
	relistEvery = 250 * time.Millisecond

	tooFewDescriptors = "this system takes a descriptor for each watched file, and the limit on them is too low"
)

// withSlack is how far what was admitted under a limit may grow. Without it, each
// temp file in a folder at the limit would have every watch set anew.
func withSlack(limit int) int { return limit + limit/4 }

// A descriptorPool counts the files that watchers keep open.
type descriptorPool struct {
	limit int
	used  atomic.Int64
}

// take takes n descriptors, or gives back -n, and returns how many are then in use.
func (p *descriptorPool) take(n int) int {
	if p == nil {
		return 0
	}
	return int(p.used.Add(int64(n)))
}

// remedy names the kernel's limit, since Go has raised the process's own as far as that.
func (p *descriptorPool) remedy() string {
	return fmt.Sprintf("sudo sysctl kern.maxfiles=%d kern.maxfilesperproc=%d, and restart", 16*p.limit, 8*p.limit)
}

// charge makes n the number of descriptors that a folder has from the pool.
func (w *Watcher) charge(f *folder, n int) (used int) {
	more := n - f.descriptors
	f.descriptors, w.folders.descriptors = n, w.folders.descriptors+more
	return w.sys.descriptors.take(more)
}

// admit reports whether a folder may be watched, and has it polled if not. It counts
// before fsnotify opens anything, so the rest of the program never finds none left.
func (w *Watcher) admit(rel string, f *folder) bool {
	entries, _ := readDir(w.abs(rel)) // the watch itself says what is wrong
	switch {
	case len(entries) > maxNames:
		w.poll(rel, fmt.Sprintf("it holds over %d files, and this system would read all their names at each change (subfolders avoid that)", maxNames), "")
	case w.charge(f, len(entries)+1) > w.sys.descriptors.limit:
		w.charge(f, 0)
		w.poll(rel, tooFewDescriptors, w.sys.descriptors.remedy())
	default:
		return true
	}
	return false
}

// noteNames records what a folder held just after its watch was set.
func (w *Watcher) noteNames(rel string, f *folder, entries []fs.DirEntry) {
	f.names = make(map[string]bool, len(entries))
	for _, entry := range entries {
		f.names[entry.Name()] = true
		w.noteIfBlocker(path.Join(rel, entry.Name()), true)
	}
	w.charge(f, len(f.names)+1)
}

// noteIfBlocker is told whether the name was there when its folder's watch was set.
// fsnotify then counts it as seen for good, since nothing tells it that a blocker has gone.
func (w *Watcher) noteIfBlocker(rel string, seen bool) {
	if !canOpen(w.abs(rel)) { // also if it has just gone, which ends a listing as well
		w.folders.blockers[rel] = seen || w.folders.blockers[rel]
	}
}

// account follows the names of a watched folder through one event. It reports false
// if the folder has outgrown a limit, and every watch has been set anew.
func (w *Watcher) account(rel string, ev fsnotify.Event) bool {
	w.doubts.stirred = true
	f := w.folders.byPath[parent(rel)]
	if rel == "" || f == nil || f.names == nil {
		return true
	}
	switch name := path.Base(rel); {
	case ev.Has(fsnotify.Create):
		f.names[name] = true
		w.noteIfBlocker(rel, false)
	case ev.Has(fsnotify.Remove):
		delete(f.names, name)
	case ev.Has(fsnotify.Rename):
		// If another file has the name already, fsnotify may have taken it for the old one.
		if !w.adopt(rel) {
			delete(f.names, name)
		}
	}
	grew := len(f.names)+1 > f.descriptors
	if used := w.charge(f, len(f.names)+1); grew && (used > withSlack(w.sys.descriptors.limit) || len(f.names) > withSlack(maxNames)) {
		w.startOver() // only closing it stops fsnotify from opening the rest of a flood
		return false
	}
	return true
}

// adopt watches a file that fsnotify has passed over, and reports whether anything has the name.
func (w *Watcher) adopt(rel string) bool {
	info, err := os.Lstat(w.abs(rel))
	if err == nil && info.Mode().IsRegular() {
		_ = w.source.add(w.abs(rel)) // one that cannot be opened is a blocker, and is tried again
	}
	return err == nil
}

// relistBlocked makes up the events that fsnotify owes for the folders with a blocker.
func (w *Watcher) relistBlocked() {
	dirs := map[string]bool{}
	for blocker, seen := range w.folders.blockers {
		f := w.folders.byPath[parent(blocker)]
		dirs[parent(blocker)] = true
		if _, err := os.Lstat(w.abs(blocker)); err != nil || f == nil {
			delete(w.folders.blockers, blocker)
			if seen {
				w.doubt(parent(blocker))
			}
		} else if canOpen(w.abs(blocker)) {
			delete(w.folders.blockers, blocker)
			delete(f.names, path.Base(blocker)) // so that it counts as new
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		w.relistFolder(dir)
	}
}

func (w *Watcher) relistFolder(dir string) {
	f := w.folders.byPath[dir]
	if f == nil || f.names == nil {
		return
	}
	entries, err := readDir(w.abs(dir))
	if err != nil {
		return // it has gone, and raises an event of its own
	}
	changes := map[string]fsnotify.Op{}
	for name := range f.names {
		changes[name] = fsnotify.Remove
	}
	for _, entry := range entries {
		if name := entry.Name(); f.names[name] {
			delete(changes, name)
		} else {
			changes[name] = fsnotify.Create
		}
	}
	for name, op := range changes {
		if w.folders.byPath[dir] != f { // an earlier one had the watches set anew
			return
		}
		rel := path.Join(dir, name)
		if op == fsnotify.Create {
			w.adopt(rel)
		}
		w.handle(fsnotify.Event{Name: w.abs(rel), Op: op})
	}
}
