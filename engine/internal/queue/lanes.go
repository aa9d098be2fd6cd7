package queue

import (
	"maps"
	"slices"
	"sync"
)

// Lanes is a lock for every key. The zero value is ready to use.
type Lanes struct {
	mu    sync.Mutex
	lanes map[string]*lane
}

type lane struct {
	sync.Mutex
	users int
}

// Enter waits until nobody else is in the key's lane, and returns the way out.
func (l *Lanes) Enter(key string) (leave func()) {
	l.mu.Lock()
	if l.lanes == nil {
		l.lanes = map[string]*lane{}
	}
	ln := l.lanes[key]
	if ln == nil {
		ln = &lane{}
		l.lanes[key] = ln
	}
	ln.users++
	l.mu.Unlock()

	ln.Lock()
	return func() {
		ln.Unlock()
		l.mu.Lock()
		defer l.mu.Unlock()
		if ln.users--; ln.users == 0 {
			delete(l.lanes, key)
		}
	}
}

// Keys returns the keys whose lanes someone is in, or waits for.
func (l *Lanes) Keys() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.lanes))
}
