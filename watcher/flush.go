package watcher

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	cookiePrefix = "flush-cookie-"
	// everyCookie ends all flushes, once a look at the root stands in for their events.
	everyCookie = math.MaxUint64
)

// A cookie is an empty file that is renamed for each Flush. Its event goes
// through the same queue as all others, so when it arrives they have. A rename
// works on a full disk. Windows has a queue for each watch, and a treeNotifier
// puts them in that order.
type cookie struct {
	dir     string
	ownDir  bool
	prefix  string
	serial  uint64
	waiting []waiter // by serial
	overdue *time.Timer
}

type waiter struct {
	serial uint64
	done   chan struct{}
}

func newCookie(dir string) cookie {
	id := rand.Uint64()
	c := cookie{prefix: fmt.Sprintf("%s%x-", cookiePrefix, id), overdue: time.NewTimer(time.Hour)}
	c.overdue.Stop()
	if c.ownDir = dir == ""; c.ownDir {
		dir = filepath.Join(os.TempDir(), fmt.Sprintf("syncd-watcher-%x", id))
	}
	c.dir, _ = filepath.Abs(dir)
	stale, _ := os.ReadDir(c.dir) // what a killed process left
	for _, entry := range stale {
		if strings.HasPrefix(entry.Name(), cookiePrefix) {
			os.Remove(filepath.Join(c.dir, entry.Name()))
		}
	}
	return c
}

func (c *cookie) path() string {
	return filepath.Join(c.dir, c.prefix+strconv.FormatUint(c.serial, 10))
}

// watch makes and watches the cookie's folder.
func (c *cookie) watch(s *source) error {
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	return s.add(c.dir)
}

func (c *cookie) send(s *source) error {
	if err := s.add(c.dir); err != nil { // again, in case the folder was replaced
		if err := c.watch(s); err != nil {
			return err
		}
	}
	old := c.path()
	c.serial++
	if os.Rename(old, c.path()) == nil {
		return nil
	}
	return os.WriteFile(c.path(), nil, 0o600)
}

// serialOf returns the serial of the cookie at path, if it is one.
func (c *cookie) serialOf(path string) (uint64, bool) {
	digits, ok := strings.CutPrefix(filepath.Base(path), c.prefix)
	if !ok {
		return 0, false
	}
	serial, err := strconv.ParseUint(digits, 10, 64)
	return serial, err == nil
}

// endsFlush reports whether anyone waits for the cookie of this serial.
func (c *cookie) endsFlush(serial uint64) bool {
	return len(c.waiting) > 0 && c.waiting[0].serial <= serial
}

func (c *cookie) remove() {
	os.Remove(c.path())
	if c.ownDir {
		os.Remove(c.dir)
	}
}

// beginFlush has done closed by the next cookie. One that is already on its way
// may be ahead of the caller's changes, so all who come meanwhile share another.
func (w *Watcher) beginFlush(done chan struct{}) {
	if w.health.stopped != "" { // everything is polled, so there is nothing to wait for
		close(done)
		return
	}
	w.awaitCookie(done)
}

func (w *Watcher) awaitCookie(done chan struct{}) {
	c := &w.cookie
	c.waiting = append(c.waiting, waiter{c.serial + 1, done})
	if len(c.waiting) == 1 {
		w.sendCookie()
	}
}

func (w *Watcher) sendCookie() {
	w.tripwire.reset()
	w.cookie.overdue.Reset(w.opts.patience)
	w.health.heard = false
	if w.source != nil && w.cookie.send(w.source) == nil {
		return
	}
	if w.source != nil {
		w.pending.add(Event{Tree: true}) // covers whatever is still queued
	}
	w.endFlush(everyCookie)
}

// endFlush emits all that is pending and releases the waiters up to serial.
func (w *Watcher) endFlush(serial uint64) {
	c := &w.cookie
	if !c.endsFlush(serial) {
		return
	}
	w.publishPolling()
	w.pending.emitAll()
	w.tripwire.setFlushed()
	for c.endsFlush(serial) {
		close(c.waiting[0].done)
		c.waiting = c.waiting[1:]
	}
	if len(c.waiting) == 0 {
		c.overdue.Stop()
	} else {
		w.sendCookie()
	}
}
