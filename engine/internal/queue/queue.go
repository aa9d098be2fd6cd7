// Package queue orders work by key. A key is never handed to two workers at
// once, and work added for a key that is already waiting joins it, so a queue
// holds at most one item per key however often the key is added.
package queue

import "sync"

// Queue is a work queue with an urgent line and a bulk one.
type Queue[V any] struct {
	join    func(waiting, added V) V
	pending Pending // a ticket for each item

	mu           sync.Mutex
	ready        sync.Cond
	waiting      map[string]*item[V] // a map keeps its size, but pointers free a scan's items one by one
	busy         map[string]bool     // whether the work in hand is bulk
	urgent, bulk []string            // may name keys that are busy or no longer wait
	bulkCount    int
	closed       bool
}

type item[V any] struct {
	value  V
	ticket Ticket
	bulk   bool
}

// New returns a queue that calls join to make two items for one key into one.
func New[V any](join func(waiting, added V) V) *Queue[V] {
	q := &Queue[V]{join: join, waiting: map[string]*item[V]{}, busy: map[string]bool{}}
	q.ready.L = &q.mu
	return q
}

// Add queues work for key. Urgent work is handed out before any bulk work.
func (q *Queue[V]) Add(key string, value V, urgent bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	it := &item[V]{value: value, bulk: !urgent}
	old, joined := q.waiting[key]
	if joined {
		*it = item[V]{value: q.join(old.value, value), ticket: old.ticket, bulk: old.bulk && !urgent}
		q.count(old.bulk, -1)
	} else {
		it.ticket = q.pending.Start()
	}
	q.count(it.bulk, 1)
	q.waiting[key] = it
	if !joined || old.bulk != it.bulk {
		q.line(key, it.bulk)
	}
}

func (q *Queue[V]) count(bulk bool, n int) {
	if bulk {
		q.bulkCount += n
	}
}

func (q *Queue[V]) line(key string, bulk bool) {
	if bulk {
		q.bulk = append(q.bulk, key)
	} else {
		q.urgent = append(q.urgent, key)
	}
	q.ready.Signal()
}

// Work calls do for one item after another, until the queue is closed.
func (q *Queue[V]) Work(do func(key string, value V, bulk bool)) {
	for {
		key, it, ok := q.take()
		if !ok {
			return
		}
		do(key, it.value, it.bulk)
		q.done(key)
		q.pending.Finish(it.ticket)
	}
}

func (q *Queue[V]) take() (string, item[V], bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed {
		line := &q.urgent
		if len(q.urgent) == 0 {
			line = &q.bulk
		}
		if len(*line) == 0 {
			q.shrink()
			q.ready.Wait()
			continue
		}
		key := (*line)[0]
		*line = (*line)[1:]
		it, waits := q.waiting[key]
		if _, busy := q.busy[key]; waits && !busy {
			delete(q.waiting, key)
			q.busy[key] = it.bulk
			return key, *it, true
		}
	}
	return "", item[V]{}, false
}

// shrink gives back the memory that a burst left in the map and the lines.
func (q *Queue[V]) shrink() {
	if len(q.waiting) == 0 && q.bulk != nil {
		q.waiting, q.urgent, q.bulk = map[string]*item[V]{}, nil, nil
	}
}

func (q *Queue[V]) done(key string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.count(q.busy[key], -1)
	delete(q.busy, key)
	if it, waits := q.waiting[key]; waits {
		q.line(key, it.bulk)
	}
}

// Bulk returns how many bulk items wait or are being worked on.
func (q *Queue[V]) Bulk() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.bulkCount
}

// Done returns a channel that closes once all that now waits or is being worked on is
// done, whatever is added later. It may never close if the queue does.
func (q *Queue[V]) Done() <-chan struct{} { return q.pending.Done() }

// Close makes every Work return after the item in hand. The rest are dropped.
func (q *Queue[V]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.ready.Broadcast()
}
