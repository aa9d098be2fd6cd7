package watcher

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"
)

// maxPolled is how many folders are polled one by one; beyond it the root is.
const maxPolled = 256

// warnEvery spaces out the log's warnings, since a failed watch is tried again
// on every tick and a used-up limit fails many.
const warnEvery = time.Hour

// watchRoot sets every watch, starting from none.
func (w *Watcher) watchRoot() {
	w.folders = folderSet{byPath: map[string]*folder{}, byID: map[folderID]string{}, blockers: map[string]bool{}}
	if w.source == nil {
		f, err := w.sys.open(w.dir, w.cookie.dir)
		if err != nil {
			cause, remedy := explainOpen(err)
			w.poll("", cause, remedy)
			return
		}
		w.source = newSource(f, w.opts.patience, w.stop)
		w.stopPolling("")
		_ = w.cookie.watch(w.source) // before watches can run out; Flush tries again
		w.tripwire.start()
	}
	w.watch("")
}

func (w *Watcher) closeSource() {
	if w.source != nil {
		// The kernel takes some milliseconds over each.
		var both sync.WaitGroup
		both.Go(func() { w.tripwire.stop() })
		w.source.close()
		both.Wait()
		w.source = nil
	}
	w.sys.descriptors.take(-w.folders.descriptors)
	w.folders, w.doubts = folderSet{}, doubts{}
}

// startOver answers lost events, among which may be folders' moves and cookies.
// A new source also drops the backlog, which the look at the root covers.
func (w *Watcher) startOver() {
	w.closeSource()
	if !w.settledOnPolling {
		clear(w.polled)
		w.polledChanged = true
		w.watchRoot()
	}
	w.pending.add(Event{Tree: true})
	w.endFlush(everyCookie)
}

// tick polls, tries again for the watches that were refused, and looks after the root.
func (w *Watcher) tick() {
	w.pending.forgetIdle()
	switch {
	case w.settledOnPolling:
		w.pending.add(Event{Tree: true})
	case w.health.stopped != "":
		w.pending.add(Event{Tree: true})
		w.retrySource()
	case w.source == nil || w.rootChanged() || w.doubts.timeToEnd():
		w.startOver()
	default:
		w.probe()
		w.lookAtDoubted()
		dirs := slices.Collect(maps.Keys(w.polled))
		for _, dir := range dirs {
			if w.source != nil {
				w.rewatch(dir)
			}
		}
		if len(dirs) > maxPolled {
			w.pending.add(Event{Tree: true})
		}
	}
}

// rootChanged notices what no event tells: fsnotify drops the watches of an
// unmounted volume in silence, and a folder above the root may have moved.
func (w *Watcher) rootChanged() bool {
	known := w.folders.byPath[""]
	info, err := os.Lstat(w.dir)
	if there := err == nil && info.IsDir(); !there || known == nil {
		return there != (known != nil)
	}
	return !os.SameFile(info, known.info) || info.Mode() != known.info.Mode() ||
		known.watched && !w.source.watches(w.dir)
}

func (w *Watcher) poll(rel, cause, remedy string) { w.polled[rel] = w.announce(rel, cause, remedy) }

// announce returns the words for why a folder is polled from now on, and logs them.
func (w *Watcher) announce(rel, cause, remedy string) string {
	what := "the vault"
	if rel != "" {
		what = fmt.Sprintf("%q", rel)
	}
	reason := fmt.Sprintf("cannot watch %s: %s; polling this folder every %v instead.", what, cause, w.opts.pollEvery)
	if remedy != "" {
		reason += " Raise it with: " + remedy
	}
	w.polledChanged = true
	if time.Since(w.warned) > warnEvery {
		w.warned = time.Now()
		w.opts.Log.Warn(reason)
	}
	return reason
}

func (w *Watcher) stopPolling(rel string) {
	if _, ok := w.polled[rel]; ok {
		delete(w.polled, rel)
		w.polledChanged = true
	}
}

// polling is what Polling answers.
type polling struct {
	dirs   []string
	reason string
}

// publishPolling runs between steps, so that a folder whose watch is being tried
// again never passes for watched.
func (w *Watcher) publishPolling() {
	if !w.polledChanged {
		return
	}
	w.polledChanged = false
	var p polling
	if w.health.stopped != "" {
		p = polling{[]string{""}, w.health.stopped}
	} else if p.dirs = slices.Sorted(maps.Keys(w.polled)); len(p.dirs) > 0 {
		p.reason = w.polled[p.dirs[0]]
	}
	w.published.Store(&p)
}

// pollForDescriptors gives back every descriptor, for good: the rest of the
// program needs them more.
func (w *Watcher) pollForDescriptors() {
	w.closeSource()
	clear(w.polled)
	w.settledOnPolling = true
	w.poll("", tooFewDescriptors, w.sys.descriptors.remedy())
	w.pending.add(Event{Tree: true})
	w.endFlush(everyCookie)
}
