package engine

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/syncd/syncd/engine/internal/catalog"
)

const (
	// largeNote is the size above which a note needs room.
	largeNote = 512 << 10
	roomBytes = MaxNoteSize
	// maxHeld is how much text a batch or a bulk edit may read and write in all.
	// It holds every version that it makes until the last is on disk.
	maxHeld = 4 * MaxNoteSize
)

// A room is memory for roomBytes of large notes. Working on a note takes several
// times its size, and a request of a few bytes can name the largest.
type room struct{ *semaphore.Weighted }

func newRoom() room { return room{semaphore.NewWeighted(roomBytes)} }

// errNeedsRoom stops a plan, which has set its call's wantsRoom.
var errNeedsRoom = errors.New("the write needs room for a large note")

func errCrowded() error {
	return errorf(CodeOverloaded, "other large notes are being read or written, and there is memory for few at once; try again shortly")
}

// take waits until a note of this size may be held in memory.
func (r room) take(ctx context.Context, size int64) (leave func(), err error) {
	if size <= largeNote {
		return func() {}, nil
	}
	defer waiting(ctx)()
	bounded, cancel := context.WithTimeout(ctx, settleMost)
	defer cancel()
	size = min(size, roomBytes)
	if r.Acquire(bounded, size) == nil {
		return func() { r.Release(size) }, nil
	}
	// A search's own time limit would blame the query.
	if ctx.Err() != nil && errors.Is(context.Cause(ctx), ctx.Err()) {
		return nil, ctx.Err()
	}
	return nil, errCrowded()
}

// glance runs look once there is room for a query to load an entry's record.
// look must not wait, nor glance at another.
func (r *reading) glance(ctx context.Context, entry *catalog.Entry, look func() error) error {
	if entry.HasRecord() && !r.alone {
		leave, err := r.e.queryRoom.take(ctx, entry.Stat.Size)
		if err != nil {
			return err
		}
		defer leave()
	}
	return look()
}

// needRoom is asked before a note is parsed. A call that is alone needs none.
func (p *plan) needRoom(size int64) error {
	if p.alone || size <= max(largeNote, p.wantsRoom) {
		return nil
	}
	p.wantsRoom = size
	return errNeedsRoom
}

// unlimited reports a call that cannot be asked for in parts, such as a move, an undo
// or a tag's renaming, or else one that is about a single note.
func (p *plan) unlimited() bool {
	_, bulk := p.writes[0].(PatchWhere)
	return !bulk && len(p.writes) == 1
}

// hold counts a file's text against maxHeld.
func (p *plan) hold(f *file) error {
	if p.held += len(f.data); p.held <= maxHeld || p.unlimited() {
		return nil
	}
	return errorf(CodeTooLarge, "a batch or a bulk edit may read and write %d MiB of notes in all; split it, or narrow its query", maxHeld>>20)
}
