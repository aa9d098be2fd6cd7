package watcher

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// folderSet is the tree of known folders.
type folderSet struct {
	byPath  map[string]*folder
	byID    map[folderID]string
	entries int // names in all watched folders, where those were counted
}

type folder struct {
	info     fs.FileInfo
	watched  bool
	entries  int
	children map[string]struct{}
}

// folderID is a device and an inode; zero where the system has none.
type folderID struct{ dev, inode uint64 }

func (w *Watcher) abs(path string) string { return filepath.Join(w.dir, filepath.FromSlash(path)) }

// handle turns one of fsnotify's events into ours, and keeps the watches in step.
func (w *Watcher) handle(ev fsnotify.Event) {
	if serial, ok := w.cookie.serialOf(ev.Name); ok {
		if w.source.hasLost() {
			w.startOver()
		}
		w.endFlush(serial)
		return
	}
	rel, ok := strings.CutPrefix(ev.Name, strings.TrimSuffix(w.dir, string(filepath.Separator)))
	if !ok || rel != "" && !os.IsPathSeparator(rel[0]) {
		return
	}
	rel = strings.TrimPrefix(filepath.ToSlash(rel), "/")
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
	if system.pinsParents && parent(rel) != "" {
		w.poll(rel, "on this system a watch keeps the folders above it from being renamed", "")
		return
	}
	if err := w.addWatch(abs); err != nil {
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
	f.entries = len(entries)
	if w.folders.entries += f.entries; w.sys.descriptors > 0 && w.folders.entries > w.sys.descriptors {
		w.pollForDescriptors()
		return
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
	err := w.sys.add(w.source.Watcher, abs)
	if errors.Is(err, syscall.ENOSPC) && w.tripwire.stop() {
		err = w.sys.add(w.source.Watcher, abs)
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
	for child := range f.children {
		w.unwatch(child)
	}
	if f.watched {
		_ = w.source.Remove(w.abs(rel)) // fails if the watch went with its folder
	}
	if above := w.folders.byPath[parent(rel)]; above != nil {
		delete(above.children, rel)
	}
	if id := idOf(f.info); w.folders.byID[id] == rel {
		delete(w.folders.byID, id)
	}
	delete(w.folders.byPath, rel)
	w.folders.entries -= f.entries
	w.stopPolling(rel)
}

func (w *Watcher) cannotWatch(rel string, err error) {
	switch {
	case errors.Is(err, fs.ErrNotExist) && w.sys.descriptors == 0:
		// Its parent reports where it went.
	case errors.Is(err, fs.ErrPermission) && !canList(w.abs(rel)):
		// There is nothing to see until its parent reports a change of mode.
	case w.sys.descriptors > 0 && isOutOfDescriptors(err):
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
