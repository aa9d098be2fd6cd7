package engine

import (
	"context"
	"errors"
)

// Working on a note takes ten times its size or more, and a request of a few
// bytes can name the largest. So calls on notes over largeNote share room for
// roomBytes of them. Room is waited for outside every lane and the gate.
const (
	largeNote = 512 << 10
	roomBytes = MaxNoteSize
)

// errNeedsRoom stops a plan, which has set its call's wantsRoom.
var errNeedsRoom = errors.New("the write needs room for a large note")

// takeRoom waits until a note of this size may be held in memory.
func (e *Engine) takeRoom(ctx context.Context, size int64) (leave func(), err error) {
	if size <= largeNote {
		return func() {}, nil
	}
	defer waiting(ctx)()
	bounded, cancel := context.WithTimeout(ctx, settleMost)
	defer cancel()
	size = min(size, roomBytes)
	if e.room.Acquire(bounded, size) == nil {
		return func() { e.room.Release(size) }, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, errorf(CodeOverloaded, "other large notes are being read or written, and there is memory for few at once; try again shortly")
}

// needRoom is asked before a note is parsed. A call that is alone needs none.
func (p *plan) needRoom(size int64) error {
	if p.alone || size <= max(largeNote, p.wantsRoom) {
		return nil
	}
	p.wantsRoom = size
	return errNeedsRoom
}
