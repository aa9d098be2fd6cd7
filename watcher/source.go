package watcher

import (
	"errors"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

// closePatience is how long a part that has been told to stop is waited for.
const closePatience = 2 * time.Second

var errStuck = errors.New("the system's watcher does not answer")

// A notifier is told which paths to report on. It is an fsnotify watcher, but on Windows.
type notifier interface {
	Add(path string) error
	Remove(path string) error
	WatchList() []string
	Close() error
}

// A feed is a notifier and what it sends. It closes both channels when it ends.
type feed struct {
	notifier
	events <-chan fsnotify.Event
	errors <-chan error
}

// A source is a feed that cannot hang its user. Its errors are always being read,
// since fsnotify can send one while it holds the lock that Add and Remove need, and
// a call that does not return is given up.
type source struct {
	feed     feed
	patience time.Duration
	stop     <-chan struct{}
	stuck    bool // a call was given up, so no more are made

	lost    chan struct{} // holds a value once events may have been lost
	ping    chan struct{}
	drained chan struct{}
}

func newSource(f feed, patience time.Duration, stop <-chan struct{}) *source {
	s := &source{
		feed: f, patience: patience, stop: stop,
		lost: make(chan struct{}, 1), ping: make(chan struct{}), drained: make(chan struct{}),
	}
	go s.drainErrors()
	return s
}

func (s *source) drainErrors() {
	defer close(s.drained)
	for {
		select {
		case <-s.ping:
		case err, open := <-s.feed.errors:
			if !open {
				return
			}
			if !isHarmless(err) && len(s.lost) == 0 {
				s.lost <- struct{}{}
			}
		}
	}
}

// hasLost reports whether events were lost before the last one received.
func (s *source) hasLost() bool {
	select {
	case s.ping <- struct{}{}:
	case <-s.drained:
	}
	return len(s.lost) > 0
}

func (s *source) call(do func() error) error {
	if s.stuck {
		return errStuck
	}
	done := make(chan error, 1)
	go func() { done <- do() }()
	select {
	case err := <-done:
		return err
	case <-time.After(s.patience):
	case <-s.stop:
	}
	s.stuck = true
	return errStuck
}

func (s *source) add(path string) error { return s.call(func() error { return s.feed.Add(path) }) }

// remove passes over a watch that has gone with its file.
func (s *source) remove(paths ...string) {
	_ = s.call(func() error {
		for _, path := range paths {
			_ = s.feed.Remove(path)
		}
		return nil
	})
}

// watches reports whether a path that was added is still watched.
func (s *source) watches(path string) bool {
	return s.call(func() error {
		if slices.Contains(s.feed.WatchList(), path) {
			return nil
		}
		return fsnotify.ErrNonExistentWatch
	}) == nil
}

// close leaves a feed that will not end to itself.
func (s *source) close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		s.feed.Close()
		<-s.drained
	}()
	select {
	case <-closed:
	case <-time.After(min(s.patience, closePatience)):
	}
}
