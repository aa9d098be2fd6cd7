package lock

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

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
type MemoryLimit struct{ *semaphore.Weighted }

// NewMemoryLimit returns a limit with all of its memory free.
func NewMemoryLimit() MemoryLimit { return MemoryLimit{semaphore.NewWeighted(MemoryBytes)} }

// Take waits until a note of this size may be held in memory.
func (m MemoryLimit) Take(ctx context.Context, size int64) (release func(), err error) {
	if size <= LargeNote {
		return func() {}, nil
	}
	defer env.Waiting(ctx)()
	bounded, cancel := context.WithTimeout(ctx, env.LongWait)
	defer cancel()
	size = min(size, MemoryBytes)
	if m.Acquire(bounded, size) == nil {
		return func() { m.Release(size) }, nil
	}
	// A context with a cause of its own is a search's time limit, which would blame the query.
	if ctx.Err() != nil && errors.Is(context.Cause(ctx), ctx.Err()) {
		return nil, ctx.Err()
	}
	return nil, fault.Errorf(fault.CodeOverloaded, "other large notes are being read or written, and there is memory for few at once; try again shortly")
}
