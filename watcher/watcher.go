// Package watcher turns changes below a folder into hints to look at paths. It
// guarantees that after any change, an event follows that names the changed path
// or, as a tree, a folder above it. Events may be doubled or needless; they say
// nothing of what happened.
//
// Where the system's notifications are not to be had, or have stopped, it polls: it
// emits a tree event on every tick and leaves the comparing to its caller. It follows
// no symlinks, and its memory is bounded by the number of watches.
//
// Events come from fsnotify, but on Windows from one recursive watch (tree_windows.go).
// What macOS and the BSDs need besides is in kqueue.go and doubt.go, which build on every system.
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

	quiet, pollEvery, patience time.Duration // for tests; zero is the default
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
	// defaultPatience is how long a cookie, or a call to the source, may take.
	defaultPatience = 5 * time.Second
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
	doubts  doubts
	pending *debouncer
	cookie  cookie
	health  health
	relist  <-chan time.Time // fires while there are blockers; see kqueue.go

	polled           map[string]string // folder to the reason why it is polled
	polledChanged    bool
	settledOnPolling bool // no watch will be tried again
	warned           time.Time

	flushes chan chan struct{}
	stop    chan struct{}
	stopped chan struct{}
	once    sync.Once

	emitMu sync.Mutex // held through emit; guards the next
	closed bool

	published atomic.Pointer[polling]
	tripwire  tripwire
}

// system is where tests make the operating system run out of things.
type system struct {
	open        func(root, scratch string) (feed, error)
	inspect     func(dir string) fileSystem
	recursive   bool            // events come from folders that were never added, too
	descriptors *descriptorPool // nil unless each watched file takes a descriptor
}

// fileSystem is what the watcher needs to know of a folder's file system.
type fileSystem struct {
	silent     string // its name, if changes made elsewhere go unreported
	countsDirs bool   // a folder's link count is two plus its subfolders
}

// New watches dir, which need not exist yet, and returns once all watches are
// set. emit is called from one goroutine, owns its argument, and must not block.
func New(dir string, opts Options, emit func([]Event)) (*Watcher, error) {
	return start(dir, opts, emit, realSystem())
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
	opts.patience = cmp.Or(opts.patience, defaultPatience)
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	if opts.Skip == nil {
		opts.Skip = func(string, bool) bool { return false }
	}
	w := &Watcher{
		dir: dir, opts: opts, sys: sys,
		cookie:  newCookie(opts.ScratchDir),
		flushes: make(chan chan struct{}),
		stop:    make(chan struct{}),
		stopped: make(chan struct{}),
		polled:  map[string]string{}, polledChanged: true,
	}
	w.pending = newDebouncer(opts.quiet, max(maxWait, opts.quiet), func(events []Event) {
		w.emitMu.Lock()
		defer w.emitMu.Unlock()
		if !w.closed {
			emit(events)
		}
	})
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
		if w.source != nil && w.source.stuck && !w.closing() {
			w.sourceStopped(errStuck.Error())
		}
		if w.relist == nil && len(w.folders.blockers) > 0 {
			w.relist = time.After(relistEvery)
		}
		w.publishPolling()
		var events <-chan fsnotify.Event
		var lost <-chan struct{}
		if w.source != nil {
			events, lost = w.source.feed.events, w.source.lost
		}
		select {
		case ev, open := <-events:
			if open {
				w.health.heard = true
				w.handle(ev)
			} else {
				w.sourceStopped("the system's watcher has ended")
			}
		case <-lost:
			w.startOver()
		case <-w.pending.timer.C:
			w.pending.emitDue()
		case done := <-w.flushes:
			w.beginFlush(done)
		case <-w.cookie.overdue.C:
			w.cookieOverdue()
		case <-w.relist:
			w.relist = nil
			w.relistBlocked()
		case <-tick.C:
			w.tick()
		case <-w.stop:
			w.closeSource()
			w.cookie.remove()
			return
		}
	}
}

func (w *Watcher) closing() bool {
	select {
	case <-w.stop:
		return true
	default:
		return false
	}
}

// Flush returns once every change made before the call has been passed to emit.
// Changes in polled folders are not covered, and kqueue does not promise the order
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
		case <-w.stop:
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
// Close returns. It waits a few seconds at most, even if the file system hangs.
func (w *Watcher) Close() error {
	w.once.Do(func() { close(w.stop) })
	select {
	case <-w.stopped:
	case <-time.After(min(w.opts.patience, 2*closePatience)):
	}
	w.emitMu.Lock()
	defer w.emitMu.Unlock()
	w.closed = true
	return nil
}
