// Package lock holds the locks that the parts of an engine share, and is the one
// place where their order is written down. It guarantees that one path has one
// reader or writer at a time, and that large notes cannot exhaust memory.
//
// A goroutine takes locks in this order, and may skip any:
//
//  1. An idempotency key ([Locks.EnterKey]): one call at a time for each key.
//  2. Memory for the note that is being read or written ([Locks.NoteMemory]).
//  3. Memory for a record that a query loads ([Locks.QueryMemory]).
//  4. The vault: shared by everyone who is in a lane, or held by one call that
//     touches several files ([Locks.Exclusive]).
//  5. One path's lane ([Locks.EnterLane]).
//  6. The spelling of a new folder ([Locks.EnterFolder]).
//  7. In package reconcile, the check of the vault's presence.
//  8. History's write transaction.
//  9. The committer's inbox.
//  10. One of the mutexes that guard a few fields, under which nothing else is
//     taken: the working catalog, the views, the held hints, the queues.
//
// The committer's goroutine takes nothing before 8, so anyone may wait for it
// while holding 1 to 6. Nobody waits for the reconciler while holding 4 or 5,
// since its workers need those.
package lock

import (
	"sync"

	"github.com/syncd/syncd/engine/internal/env"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/queue"
)

// Locks are the shared locks of one vault.
type Locks struct {
	NoteMemory, QueryMemory MemoryLimit

	env     *env.Env
	vault   sync.RWMutex
	keys    queue.Lanes // by idempotency key
	paths   queue.Lanes // by folded path
	folders queue.Lanes // by folded top-level folder
}

// New returns locks that nobody holds.
func New(e *env.Env) *Locks {
	return &Locks{env: e, NoteMemory: NewMemoryLimit(), QueryMemory: NewMemoryLimit()}
}

// EnterKey waits until no other call has this idempotency key.
func (l *Locks) EnterKey(key string) (leave func()) { return l.keys.Enter(key) }

// Exclusive waits until nobody is in any lane, and keeps everyone out. Closing
// takes it too, so a holder that goes on to write must check that the vault is open.
func (l *Locks) Exclusive() (leave func()) {
	l.vault.Lock()
	return l.vault.Unlock
}

// EnterLane takes the lane of a folded path, unless the vault is closing.
func (l *Locks) EnterLane(key string) (leave func(), err error) {
	l.vault.RLock()
	if l.env.Closing() {
		l.vault.RUnlock()
		return nil, fault.Closed()
	}
	leaveLane := l.paths.Enter(key)
	return func() { leaveLane(); l.vault.RUnlock() }, nil
}

// EnterFolder keeps two writes from making one new folder, at or below a folded
// top-level one, in two spellings.
func (l *Locks) EnterFolder(top string) (leave func()) { return l.folders.Enter(top) }
