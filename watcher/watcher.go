// Package watcher turns changes below a folder into hints to look at paths. It
// guarantees that after any change, an event follows that names the changed path
// or, as a tree, a folder above it. Events may be doubled or needless; they say
// nothing of what happened.
//
// Where the system's notifications are not to be had, it polls: it emits a tree
// event on every tick and leaves the comparing to its caller. It follows no
// symlinks, and its memory is bounded by the number of folders.
package watcher

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// Options configures a Watcher. The zero value is usable.
type Options struct {
	// Poll asks for polling only.
	Poll bool
	// Skip names what is neither watched nor emitted.
	Skip func(path string, isDir bool) bool
	// ScratchDir is a folder outside the watched one where Flush keeps an empty
	// file. The default is a temporary folder.
	ScratchDir string
	// Log is told when polling starts.
	Log *slog.Logger

	quiet, pollEvery time.Duration // for tests; zero is the default
}

const (
	// defaultQuiet is how long a path must be left alone before it is emitted.
	defaultQuiet = 2 * time.Millisecond
	// maxWait is the longest that an event is held back, and the pace at which a
	// path that keeps changing is emitted after its first few times.
	maxWait = 250 * time.Millisecond
	// defaultPollEvery is the tick for polling, and for noticing that the root was
	// unmounted or has come back.
	defaultPollEvery = 5 * time.Second
)

// An Event says "look at this path". Path is relative, with "/", and the root is
// "". Tree adds "and at everything that is or was below it".
type Event struct {
	Path string
	Tree bool
}

var errClosed = errors.New("the watcher is closed")

// A Watcher watches one folder and all below it.
type Watcher struct {
	dir  string
	opts Options
	sys  system

	// These belong to the goroutine in run.
	source  *source // nil while everything is polled
	folders folderSet
	pending *debouncer
	cookie  cookie

	polled           map[string]string // folder to the reason why it is polled
	polledChanged    bool
	settledOnPolling bool // no watch will be tried again
	warned           time.Time

	flushes chan chan struct{}
	stop    chan struct{}
	stopped chan struct{}
	once    sync.Once

	published atomic.Pointer[polling]
	tripwire  tripwire
}

// system is where tests make the operating system run out of things.
type system struct {
	open        func() (*fsnotify.Watcher, error)
	add         func(*fsnotify.Watcher, string) error
	inspect     func(dir string) fileSystem
	descriptors int // how many files may be watched, if each takes a descriptor; else 0
}

// fileSystem is what the watcher needs to know of a folder's file system.
type fileSystem struct {
	silent      string // its name, if changes made elsewhere go unreported
	countsDirs  bool   // a folder's link count is two plus its subfolders
	pinsParents bool   // nothing above a watched folder can be renamed
}

// New watches dir, which need not exist yet, and returns once all watches are
// set. emit is called from one goroutine, owns its argument, and must not block.
func New(dir string, opts Options, emit func([]Event)) (*Watcher, error) {
	return start(dir, opts, emit, system{fsnotify.NewWatcher, (*fsnotify.Watcher).Add, inspect, descriptorBudget()})
}

func start(dir string, opts Options, emit func([]Event), sys system) (*Watcher, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	opts.quiet = cmp.Or(opts.quiet, defaultQuiet)
	opts.pollEvery = cmp.Or(opts.pollEvery, defaultPollEvery)
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	if opts.Skip == nil {
		opts.Skip = func(string, bool) bool { return false }
	}
	w := &Watcher{
		dir: dir, opts: opts, sys: sys,
		pending: newDebouncer(opts.quiet, max(maxWait, opts.quiet), emit),
		cookie:  newCookie(opts.ScratchDir),
		flushes: make(chan chan struct{}),
		stop:    make(chan struct{}),
		stopped: make(chan struct{}),
		polled:  map[string]string{}, polledChanged: true,
	}
	if opts.Poll {
		w.polled[""], w.settledOnPolling = "polling was asked for", true
	} else {
		w.watchRoot()
	}
	w.publishPolling()
	go w.run()
	return w, nil
}

func (w *Watcher) run() {
	defer close(w.stopped)
	tick := time.NewTicker(w.opts.pollEvery)
	defer tick.Stop()
	for {
		w.publishPolling()
		var events <-chan fsnotify.Event
		var lost <-chan struct{}
		if w.source != nil {
			events, lost = w.source.Events, w.source.lost
		}
		select {
		case ev := <-events:
			w.handle(ev)
		case <-lost:
			w.startOver()
		case <-w.pending.timer.C:
			w.pending.emitDue()
		case done := <-w.flushes:
			w.beginFlush(done)
		case <-w.cookie.overdue.C:
			w.startOver()
		case <-tick.C:
			w.tick()
		case <-w.stop:
			w.closeSource()
			w.cookie.remove()
			return
		}
	}
}

// Flush returns once every change made before the call has been passed to emit.
// Changes in polled folders are not covered, and only Linux promises the order
// of events that this rests on. Calls at the same time share their work.
func (w *Watcher) Flush(ctx context.Context) error {
	if w.Flushed() {
		return nil
	}
	done := make(chan struct{})
	for request := w.flushes; ; {
		select {
		case request <- done:
			request = nil
		case <-done:
			return nil
		case <-w.stopped:
			return errClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Flushed reports, without waiting, that Flush would have nothing to do. It may
// be false needlessly, and always is on systems other than Linux.
func (w *Watcher) Flushed() bool { return w.tripwire.untouched() && w.Pending() == 0 }

// Polling returns the folders that are polled, each with all below it, and why
// the first of them is.
func (w *Watcher) Polling() (dirs []string, reason string) {
	p := w.published.Load()
	return slices.Clone(p.dirs), p.reason
}

// Pending returns how many events are being held back.
func (w *Watcher) Pending() int { return int(w.pending.size.Load()) }

// Close stops the Watcher and drops what is pending. emit is not called after
// Close returns.
func (w *Watcher) Close() error {
	w.once.Do(func() { close(w.stop) })
	<-w.stopped
	return nil
}
