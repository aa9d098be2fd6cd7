package watcher

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// folderSet is the tree of known folders.
type folderSet struct {
	byPath map[string]*folder
	byID   map[folderID]string

	// These are for kqueue.
	descriptors int             // taken from the pool
	blockers    map[string]bool // the paths that fsnotify cannot open, to whether it counts them as seen
}

type folder struct {
	info     fs.FileInfo
	watched  bool
	children map[string]struct{}

	// These are for kqueue.
	names       map[string]bool // all that is in it, skipped or not
	descriptors int             // taken from the pool
}

// folderID is a device and an inode; zero where the system has none.
type folderID struct{ dev, inode uint64 }

func (w *Watcher) abs(path string) string { return filepath.Join(w.dir, filepath.FromSlash(path)) }

// handle turns one of fsnotify's events into ours, and keeps the watches in step.
func (w *Watcher) handle(ev fsnotify.Event) {
	if serial, ok := w.cookie.serialOf(ev.Name); ok {
		w.sourceWorks()
		if w.source.hasLost() {
			w.startOver()
		}
		w.relistBlocked()
		if w.cookie.endsFlush(serial) { // its old name has an event too
			w.lookAtDoubted()
		}
		w.endFlush(serial)
		return
	}
	rel, ok := strings.CutPrefix(ev.Name, strings.TrimSuffix(w.dir, string(filepath.Separator)))
	if !ok || rel != "" && !os.IsPathSeparator(rel[0]) {
		return
	}
	rel = strings.TrimPrefix(filepath.ToSlash(rel), "/")
	if w.sys.descriptors != nil && !w.account(rel, ev) {
		return
	}
	if w.sys.recursive && w.handleInTree(rel, ev) {
		return
	}
	if known := w.folders.byPath[rel]; known != nil {
		if ev.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename) || ev.Has(fsnotify.Chmod) && w.accessChanged(rel, known) {
			w.rewatch(rel)
		}
		return
	}
	skipFile := w.opts.Skip(rel, false)
	if ev.Has(fsnotify.Create) && !w.opts.Skip(rel, true) {
		// What is gone already may have been a folder, with files that were seen.
		if info, err := os.Lstat(ev.Name); err == nil && info.IsDir() || err != nil && !skipFile {
			w.rewatch(rel)
			return
		}
	}
	if !skipFile {
		w.pending.add(Event{Path: rel})
	}
}

// accessChanged tells a change of permissions from a mere touch.
func (w *Watcher) accessChanged(rel string, known *folder) bool {
	info, err := os.Lstat(w.abs(rel))
	return err != nil || !known.watched || info.Mode() != known.info.Mode()
}

// rewatch makes the watches at and below rel match the disk, and then asks for a
// look at whatever happened there unseen. The old watches go first: fsnotify
// knows a moved folder by its old path, and would not watch it under the new.
func (w *Watcher) rewatch(rel string) {
	w.unwatch(rel)
	if rel == "" {
		w.watchRoot()
	} else {
		w.watch(rel)
	}
	w.pending.add(Event{rel, true})
}

// watch watches a folder and then lists it, so that no subfolder is missed.
func (w *Watcher) watch(rel string) {
	abs := w.abs(rel)
	info, err := os.Lstat(abs)
	if w.source == nil || err != nil || !info.IsDir() {
		return
	}
	f := w.remember(rel, info)
	system := w.sys.inspect(abs)
	if system.silent != "" {
		w.poll(rel, "its file system ("+system.silent+") does not report changes made elsewhere", "")
		return
	}
	if w.sys.descriptors != nil && !w.admit(rel, f) {
		return
	}
	began := time.Now()
	if err := w.addWatch(abs); err != nil {
		if w.sys.descriptors != nil {
			w.doubtIfChanged(rel, f, began)
			w.source.remove(abs) // kqueue keeps a half-made watch, and would never finish it
			w.charge(f, 0)
		}
		w.cannotWatch(rel, err)
		return
	}
	f.watched = true
	if system.countsDirs {
		if info, err := os.Lstat(abs); err == nil && linkCount(info) == 2 {
			return // no subfolders, so no need to read thousands of names
		}
	}
	entries, err := readDir(abs)
	if err != nil {
		w.cannotWatch(rel, err)
		return
	}
	if w.sys.descriptors != nil {
		w.noteNames(rel, f, entries)
		w.doubtIfChanged(rel, f, began)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if child := path.Join(rel, entry.Name()); !w.opts.Skip(child, true) {
			w.watch(child)
		}
	}
}

// addWatch gives the tripwire's watches up before it does without one of its own.
func (w *Watcher) addWatch(abs string) error {
	w.tripwire.add(abs)
	err := w.source.add(abs)
	if errors.Is(err, syscall.ENOSPC) && w.tripwire.stop() {
		err = w.source.add(abs)
	}
	return err
}

func readDir(abs string) ([]fs.DirEntry, error) {
	f, err := os.OpenFile(abs, os.O_RDONLY|openDirectory, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(-1)
}

func (w *Watcher) remember(rel string, info fs.FileInfo) *folder {
	if id := idOf(info); id != (folderID{}) {
		// The folder may have moved here from a path whose event is still queued.
		// Both would share one watch, which that event would then remove.
		if old, ok := w.folders.byID[id]; ok && !within(rel, old) {
			w.unwatch(old)
			w.pending.add(Event{old, true})
		}
		w.folders.byID[id] = rel
	}
	if rel == "" {
		os.SameFile(info, info) // Windows reads a folder's identity only when first asked
	}
	f := &folder{info: info}
	w.folders.byPath[rel] = f
	if above := w.folders.byPath[parent(rel)]; rel != "" && above != nil {
		if above.children == nil {
			above.children = map[string]struct{}{}
		}
		above.children[rel] = struct{}{}
	}
	return f
}

// unwatch forgets a folder and all below it.
func (w *Watcher) unwatch(rel string) {
	f := w.folders.byPath[rel]
	if f == nil {
		return
	}
	if f.watched && w.sys.descriptors != nil {
		w.doubt(rel)
	}
	for child := range f.children {
		w.unwatch(child)
	}
	if f.watched {
		// When a folder is renamed, kqueue lets go of it but not of its files. They would
		// leak, and pass for the watches of any files that later take their paths.
		paths := []string{w.abs(rel)}
		for name := range f.names {
			paths = append(paths, filepath.Join(paths[0], name))
		}
		w.source.remove(paths...)
	}
	if above := w.folders.byPath[parent(rel)]; above != nil {
		delete(above.children, rel)
	}
	if id := idOf(f.info); w.folders.byID[id] == rel {
		delete(w.folders.byID, id)
	}
	delete(w.folders.byPath, rel)
	w.charge(f, 0)
	w.stopPolling(rel)
}

func (w *Watcher) cannotWatch(rel string, err error) {
	switch {
	case errors.Is(err, errStuck):
		// The whole source is about to be given up.
	case errors.Is(err, fs.ErrNotExist) && w.sys.descriptors == nil:
		// Its parent reports where it went.
	case errors.Is(err, fs.ErrPermission) && !canList(w.abs(rel)):
		// There is nothing to see until its parent reports a change of mode.
	case w.sys.descriptors != nil && isOutOfDescriptors(err):
		w.pollForDescriptors()
	default:
		cause, remedy := explainWatch(err)
		w.poll(rel, cause, remedy)
	}
}

func canList(abs string) bool {
	_, err := readDir(abs)
	return err == nil
}
