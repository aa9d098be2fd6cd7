// Package lock holds the locks that the parts of an engine share, and is the one
// place where their order is written down. It guarantees that one path has one
// reader or writer at a time, and that large notes cannot exhaust memory.
//
// A goroutine takes locks in this order, and may skip any:
//
//  1. An idempotency key ([Locks.EnterKey]): one call at a time for each key.
//  2. Memory for the note that is being read or written ([Locks.NoteMemory]).
//  3. Memory for a record that a query loads ([Locks.QueryMemory]).
//  4. A turn at changing several files ([Locks.TakeTurn]).
//  5. The paths that such a call changes, all at once ([Locks.Hold]).
//  6. One path's lane ([Locks.EnterLane]). Whoever finds there that another call
//     holds the path leaves the lane before waiting for it, and holds no paths meanwhile.
//  7. The spelling of a new folder ([Locks.EnterFolder]).
//  8. In package reconcile, the check of the vault's presence; in package upkeep,
//     the rescue of a late save.
//  9. History's write transaction.
//  10. The committer's inbox.
//  11. One of the mutexes that guard a few fields, under which nothing else is
//     taken: the working catalog, the views, the holds, the held hints, the queues.
//     The vault's displaced files have one too, and under it the lock on closing them.
//
// [Locks.Exclusive] stands for every turn and every lane.
//
// The committer's goroutine takes nothing before 9, so anyone may wait for it
// while holding 1 to 7. Nobody waits for the reconciler while holding 5 or 6,
// since its workers need those.
package lock

import (
	"context"
	"sync"

	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/queue"
)

// Locks are the shared locks of one vault.
type Locks struct {
	NoteMemory, QueryMemory MemoryLimit

	env     *env.Env
	keys    queue.Lanes // by idempotency key
	paths   queue.Lanes // by folded path
	folders queue.Lanes // by folded top-level folder
	turns   [2]chan struct{}

	// Everyone with a turn shares the first, and everyone in a lane the second, so
	// that Exclusive can wait for them all. It takes them in this order, since a call
	// with a turn goes on entering lanes.
	anyTurn, anyLane sync.RWMutex

	holdsMu sync.Mutex
	holds   []*Hold
}

// New returns locks that nobody holds.
func New(e *env.Env) *Locks {
	return &Locks{
		env:   e,
		turns: [...]chan struct{}{make(chan struct{}, 1), make(chan struct{}, 1)},
	}
}

// A Turn is a kind of call that changes several files. One call of each kind runs
// at a time, which bounds their memory.
type Turn int

const (
	// Named is for a batch whose writes each name their one file.
	Named Turn = iota
	// Sweeping is for a call that finds its files in the vault as a whole, such as a
	// move. Two at once could each miss the links that the other is writing.
	Sweeping
)

// TakeTurn waits until no other call of this kind is running.
func (l *Locks) TakeTurn(ctx context.Context, kind Turn) (leave func(), err error) {
	defer env.Waiting(ctx)()
	select {
	case l.turns[kind] <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	l.anyTurn.RLock()
	leave = func() { l.anyTurn.RUnlock(); <-l.turns[kind] }
	if l.env.Closing() {
		leave()
		return nil, fault.Closed()
	}
	return leave, nil
}

// Exclusive waits until nobody has a turn or is in a lane, and keeps everyone out.
func (l *Locks) Exclusive() (leave func()) {
	l.anyTurn.Lock()
	l.anyLane.Lock()
	return func() { l.anyLane.Unlock(); l.anyTurn.Unlock() }
}

// EnterLane takes the lane of a folded path, unless the vault is closing. If a call
// holds the path, that is returned too, and the file is that call's to change.
func (l *Locks) EnterLane(key string) (leave func(), held *Hold, err error) {
	l.anyLane.RLock()
	if l.env.Closing() {
		l.anyLane.RUnlock()
		return nil, nil, fault.Closed()
	}
	leaveLane := l.paths.Enter(key)
	return func() { leaveLane(); l.anyLane.RUnlock() }, l.holdOn(key), nil
}

// EnterKey waits until no other call has this idempotency key.
func (l *Locks) EnterKey(key string) (leave func()) { return l.keys.Enter(key) }

// EnterFolder keeps two writes from making one new folder, at or below a folded
// top-level one, in two spellings.
func (l *Locks) EnterFolder(top string) (leave func()) { return l.folders.Enter(top) }
