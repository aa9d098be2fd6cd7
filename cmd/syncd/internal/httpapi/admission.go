package httpapi

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/syncd/syncd/engine"
)

// Limits bound what clients can make the daemon hold. Zero is the default.
type Limits struct {
	Running int           // requests being worked on, of each class
	Queued  int           // and waiting their turn, of each class
	Streams int           // open feeds; uploads get a quarter as many
	Bytes   int64         // of large request bodies in memory, and again of large replies
	Wait    time.Duration // for a turn
	Stall   time.Duration // for a client to send or take the next 32 KiB
	Beat    time.Duration // between heartbeats on a quiet feed
}

// A class of requests has its own gate, so a flood of one leaves the others alone.
type class uint8

const (
	free      class = iota // costs nothing
	reading                // queries
	writing                // changes
	calling                // a mounted protocol's calls
	waiting                // waits on the whole vault
	uploading              // streams a body to disk
	streaming              // stays open
	classes
)

var errOverloaded = refuse(engine.CodeOverloaded, "syncd is busy with other requests; try again in a second")

type admission struct {
	Limits
	gates [classes]gate
	// These count bytes. No semaphore here is ever waited for, so requests that
	// each hold part of one cannot deadlock.
	bodies, replies *semaphore.Weighted
	buffered        atomic.Int64 // what is held of those two, which a semaphore does not tell
}

func newAdmission(l Limits) *admission {
	a := &admission{Limits: Limits{
		Queued:  cmp.Or(l.Queued, 512),
		Streams: cmp.Or(l.Streams, 1024),
		Bytes:   cmp.Or(l.Bytes, 128<<20),
		Wait:    cmp.Or(l.Wait, 10*time.Second),
		Stall:   cmp.Or(l.Stall, 20*time.Second),
		Beat:    cmp.Or(l.Beat, 15*time.Second),
	}}
	// Queries want a core each, and more of them would only keep writes from one.
	// Writes mostly wait on the disk, and share its syncs.
	queries := max(16, 2*runtime.GOMAXPROCS(0))
	for c, running := range map[class]int{reading: queries, writing: 64, calling: 64, waiting: 16} {
		a.gates[c].init(cmp.Or(l.Running, running), a.Queued)
	}
	a.gates[streaming].init(a.Streams, 0)
	a.gates[uploading].init(max(1, a.Streams/4), 0)
	a.bodies, a.replies = semaphore.NewWeighted(a.Bytes), semaphore.NewWeighted(a.Bytes)
	return a
}

// charge takes n bytes of a.bodies or a.replies, if they are free now.
func (a *admission) charge(budget *semaphore.Weighted, n int64) bool {
	if !budget.TryAcquire(n) {
		return false
	}
	a.buffered.Add(n)
	return true
}

// refund gives back what was charged.
func (a *admission) refund(budget *semaphore.Weighted, n int64) {
	if n > 0 { // most requests are small, and need not take the semaphore's lock
		a.buffered.Add(-n)
		budget.Release(n)
	}
}

// A gate lets a few requests run, and a bounded number wait in order.
type gate struct {
	turns   chan struct{}
	queue   *semaphore.Weighted // requests that wait for a turn
	parking *semaphore.Weighted // requests that gave their turn back, to wait on the vault
	parked  atomic.Int64        // how many of those there are
}

func (g *gate) init(running, queued int) {
	g.turns = make(chan struct{}, running)
	g.queue, g.parking = semaphore.NewWeighted(int64(queued)), semaphore.NewWeighted(int64(queued))
}

func (g *gate) enter(ctx context.Context, wait time.Duration) error {
	select {
	case g.turns <- struct{}{}:
		return nil
	default:
	}
	if !g.queue.TryAcquire(1) {
		return errOverloaded
	}
	defer g.queue.Release(1)
	select {
	case g.turns <- struct{}{}:
		return nil
	case <-time.After(wait):
		return errOverloaded
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) leave() { <-g.turns }
