package watcher

import (
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// maxPending is how many paths are held before they collapse into one tree.
	maxPending = 8192
	// burst is how often a path is emitted promptly before it is paced.
	burst = 8
)

// A debouncer holds each path back until it has been quiet, and never longer
// than maxWait. Its owner calls emitDue when timer fires; with nothing pending,
// timer is stopped.
type debouncer struct {
	quiet, maxWait time.Duration
	emit           func([]Event)

	held  map[string]hold
	size  atomic.Int64
	timer *time.Timer
	wake  time.Time // when timer fires; zero if it is stopped

	// debt paces busy paths: each emission adds maxWait to a time that the
	// clock has to catch up with.
	debt map[string]time.Time
}

type hold struct {
	tree          bool
	due, deadline time.Time
}

func newDebouncer(quiet, maxWait time.Duration, emit func([]Event)) *debouncer {
	d := &debouncer{quiet: quiet, maxWait: maxWait, emit: emit, held: map[string]hold{}, debt: map[string]time.Time{}}
	d.timer = time.NewTimer(maxWait)
	d.timer.Stop()
	return d
}

func (d *debouncer) add(ev Event) {
	now := time.Now()
	for dir := ev.Path; dir != ""; {
		if dir = parent(dir); d.held[dir].tree {
			ev = Event{dir, true}
		}
	}
	h, known := d.held[ev.Path]
	if !known {
		h.deadline = now.Add(d.maxWait)
		if len(d.held) >= maxPending {
			ev, h.deadline = d.collapse(ev.Path, h.deadline)
		}
	}
	h.tree = h.tree || ev.Tree
	paced := d.debt[ev.Path].Add(-(burst - 1) * d.maxWait)
	h.due = earlier(later(now.Add(d.quiet), paced), h.deadline)
	d.held[ev.Path] = h
	d.size.Store(int64(len(d.held)))
	d.wakeBy(h.due, now)
}

// collapse forgets all held paths, and returns the tree that covers them and
// path, with their first deadline.
func (d *debouncer) collapse(path string, deadline time.Time) (Event, time.Time) {
	for other, h := range d.held {
		for !within(other, path) {
			path = parent(path)
		}
		deadline = earlier(deadline, h.deadline)
	}
	clear(d.held)
	return Event{path, true}, deadline
}

func (d *debouncer) wakeBy(t, now time.Time) {
	if d.wake.IsZero() || t.Before(d.wake) {
		d.wake = t
		d.timer.Reset(t.Sub(now))
	}
}

func (d *debouncer) emitDue() { d.release(false) }

func (d *debouncer) emitAll() { d.release(true) }

func (d *debouncer) release(all bool) {
	now := time.Now()
	d.timer.Stop()
	d.wake = time.Time{}
	if len(d.debt) >= maxPending {
		clear(d.debt)
	}
	// Paths that are nearly due go along, so that a stream of changes comes in
	// batches and not with a wake-up each.
	horizon := now.Add(d.quiet / 4)
	var events []Event
	for path, h := range d.held {
		if !all && h.due.After(horizon) {
			d.wakeBy(h.due, now)
			continue
		}
		events = append(events, Event{path, h.tree})
		delete(d.held, path)
		if !all {
			d.debt[path] = later(d.debt[path], now).Add(d.maxWait)
		}
	}
	if len(events) > 0 {
		slices.SortFunc(events, func(a, b Event) int { return strings.Compare(a.Path, b.Path) })
		d.emit(events)
	}
	d.size.Store(int64(len(d.held))) // last, so that no event is neither pending nor emitted
}

// forgetIdle drops what is known of paths that have calmed down.
func (d *debouncer) forgetIdle() {
	now := time.Now()
	maps.DeleteFunc(d.debt, func(_ string, t time.Time) bool { return t.Before(now) })
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func parent(path string) string { return path[:max(0, strings.LastIndexByte(path, '/'))] }

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return dir == "" || ok && (rest == "" || rest[0] == '/')
}
