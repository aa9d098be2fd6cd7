package watcher

import (
	"sync"

	"golang.org/x/sys/unix"
)

// tripwireShare is the part of the user's inotify watches that a tripwire may take.
const tripwireShare = 8

// A tripwire tells, with one system call, that nothing has happened since the last
// flush. That spares a Flush of an idle folder its cookie: a write to the disk, and
// a round through two goroutines.
//
// It is a second inotify instance on the same folders, which is read only as a
// cookie is sent. The kernel queues an event on both before the change that caused
// it returns, so an empty queue here proves that the last cookie covered every
// change. fsnotify's own queue proves nothing, as its goroutine may hold events that
// it has read. A tripwire is given up whenever watches are short.
type tripwire struct {
	budget int // of watches

	mu      sync.RWMutex // the Watcher's goroutine writes the rest, and anyone reads it
	open    bool
	fd      int
	flushed bool // all that was read from fd has been emitted
}

func (t *tripwire) start() {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	t.budget = inotifyLimit("max_user_watches") / tripwireShare
	t.mu.Lock()
	defer t.mu.Unlock()
	t.open, t.fd, t.flushed = err == nil, fd, false
}

// stop gives the watches back, and reports whether there were any to give.
func (t *tripwire) stop() bool {
	t.mu.Lock()
	wasOpen := t.open
	t.open = false
	t.mu.Unlock()
	if wasOpen {
		unix.Close(t.fd)
	}
	return wasOpen
}

// add covers a folder until it is deleted. One that has only left the tree costs
// needless cookies, while removing the wrong watch would hide changes.
func (t *tripwire) add(dir string) {
	if !t.open {
		return
	}
	const changes = unix.IN_CREATE | unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_DELETE | unix.IN_DELETE_SELF | unix.IN_MOVE | unix.IN_MOVE_SELF
	serial, err := unix.InotifyAddWatch(t.fd, dir, changes)
	if err == unix.ENOENT || err == unix.EACCES { //nolint:errorlint // a bare errno
		return // its parent reports when that changes
	}
	if err != nil || serial > t.budget {
		t.stop()
	}
}

// reset forgets what has happened. A cookie must follow, and then setFlushed.
func (t *tripwire) reset() {
	t.mu.Lock()
	t.flushed = false
	t.mu.Unlock()
	if !t.open {
		return
	}
	var events [16 << 10]byte
	for range 64 { // a flood never ends; what is left only calls for another cookie
		if n, _ := unix.Read(t.fd, events[:]); n < len(events)/2 {
			return
		}
	}
}

func (t *tripwire) setFlushed() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.flushed = true
}

// untouched reports that every change so far has been emitted.
func (t *tripwire) untouched() bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if !t.open || !t.flushed {
		return false
	}
	queued, err := unix.IoctlGetUint32(t.fd, unix.TIOCINQ) // FIONREAD
	return err == nil && queued == 0
}
