package watcher

import "github.com/fsnotify/fsnotify"

// A source is an fsnotify watcher whose errors are always being read. fsnotify
// can send one while it holds the lock that Add and Remove need, so the
// goroutine that calls those must not be the one that reads them.
type source struct {
	*fsnotify.Watcher
	lost    chan struct{} // holds a value once events may have been lost
	ping    chan struct{}
	drained chan struct{}
}

func newSource(fs *fsnotify.Watcher) *source {
	s := &source{fs, make(chan struct{}, 1), make(chan struct{}), make(chan struct{})}
	go s.drainErrors()
	return s
}

func (s *source) drainErrors() {
	defer close(s.drained)
	for {
		select {
		case <-s.ping:
		case err, open := <-s.Errors:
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
	s.ping <- struct{}{}
	return len(s.lost) > 0
}

func (s *source) close() {
	s.Close()
	<-s.drained
}
