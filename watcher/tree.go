package watcher

import (
	"os"

	"github.com/fsnotify/fsnotify"
)

// movedHere is a recursive watch's event for the new name of something that was moved.
const movedHere = fsnotify.Create | fsnotify.Rename

// handleInTree deals with what only a recursive watch reports, and returns false for
// any other event.
//
// Such a watch names a path as it knows it, which need not be as the disk does: by a
// folder's short name (PROJEC~1), in the case that a program typed, or under Wine by
// the name that a folder had before it was moved. Only a new watch forgets that last one,
// so one is set whenever a folder has moved or gone, which is seldom.
func (w *Watcher) handleInTree(rel string, ev fsnotify.Event) bool {
	left := ev.Has(fsnotify.Remove) && w.folders.byPath[rel] != nil
	if left || ev.Op == movedHere && !w.opts.Skip(rel, true) && isFolder(ev.Name) {
		w.startOver()
		return true
	}
	unknown := rel // the uppermost folder on the way that is not known
	for unknown != "" && w.folders.byPath[parent(unknown)] == nil {
		unknown = parent(unknown)
	}
	switch above := w.folders.byPath[parent(unknown)]; {
	case unknown == rel:
		return false
	case above == nil || !above.watched || w.opts.Skip(unknown, true):
	case !isFolder(w.abs(unknown)):
		w.startOver()
	case ev.Has(fsnotify.Create) && isFolder(ev.Name):
		w.rewatch(parent(unknown))
	default:
		w.pending.add(Event{parent(unknown), true})
	}
	return true
}

func isFolder(abs string) bool {
	info, err := os.Lstat(abs)
	return err == nil && info.IsDir()
}
