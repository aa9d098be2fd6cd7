package lock

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
)

const (
	// LargeNote is the size above which a note counts against a [MemoryLimit].
	LargeNote = 512 << 10
	// MemoryBytes is how many bytes of large notes a [MemoryLimit] lets in at once.
	MemoryBytes = note.MaxSize
)

// A MemoryLimit lets in few large notes at a time. Working on a note takes several
// times its size, and a request of a few bytes can name the largest.
//
// The call that began first goes first. If calls that each need many notes took turns,
// they would all run out of time together, and none would be answered.
// The zero value has all of its memory free.
type MemoryLimit struct {
	mu      sync.Mutex
	held    int64
	waiting []*memoryWaiter // by when their calls began
}

type memoryWaiter struct {
	began    time.Time
	size     int64
	admitted chan struct{}
}

// Take waits until a note of this size may be held in memory, for a call that needs only one.
func (m *MemoryLimit) Take(ctx context.Context, size int64) (release func(), err error) {
	return m.TakeAnother(ctx, size, time.Now())
}

// TakeAnother is Take for a call that may need many notes, one after another.
func (m *MemoryLimit) TakeAnother(ctx context.Context, size int64, began time.Time) (release func(), err error) {
	if size <= LargeNote {
		return func() {}, nil
	}
	defer env.Waiting(ctx)()
	bounded, cancel := context.WithTimeout(ctx, env.LongWait)
	defer cancel()
	w := &memoryWaiter{began, min(size, MemoryBytes), make(chan struct{})}
	m.join(w)
	select {
	case <-w.admitted:
	case <-bounded.Done():
	}
	if bounded.Err() == nil {
		return func() { m.leave(w) }, nil
	}
	m.leave(w)
	// A context with a cause of its own is a search's time limit, which would blame the query.
	if ctx.Err() != nil && errors.Is(context.Cause(ctx), ctx.Err()) {
		return nil, ctx.Err()
	}
	return nil, NoMemory()
}

// NoMemory is the refusal of a call that has waited too long for memory.
func NoMemory() error {
	return fault.Errorf(fault.CodeOverloaded, "other large notes are being read or written, and there is memory for few at once; try again shortly")
}

// Held returns how many bytes are taken.
func (m *MemoryLimit) Held() int64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.held
}

func (m *MemoryLimit) join(w *memoryWaiter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	at := len(m.waiting)
	for at > 0 && m.waiting[at-1].began.After(w.began) {
		at--
	}
	m.waiting = slices.Insert(m.waiting, at, w)
	m.admit()
}

// leave gives up w's place, or its memory if it was admitted.
func (m *MemoryLimit) leave(w *memoryWaiter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if at := slices.Index(m.waiting, w); at >= 0 {
		m.waiting = slices.Delete(m.waiting, at, at+1)
	} else {
		m.held -= w.size
	}
	m.admit()
}

// admit lets none pass the first in line, or the largest notes might never fit.
func (m *MemoryLimit) admit() {
	for len(m.waiting) > 0 && m.held+m.waiting[0].size <= MemoryBytes {
		m.held += m.waiting[0].size
		close(m.waiting[0].admitted)
		m.waiting = m.waiting[1:]
	}
}
