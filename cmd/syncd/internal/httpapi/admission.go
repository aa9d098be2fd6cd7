package httpapi

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"
	"time"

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
	gates           [classes]gate
	bodies, replies budget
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
		a.gates[c].turns = make(chan struct{}, cmp.Or(l.Running, running))
		a.gates[c].queue.free.Store(int64(a.Queued))
		a.gates[c].parked.free.Store(int64(a.Queued))
	}
	a.gates[streaming].turns = make(chan struct{}, a.Streams)
	a.gates[uploading].turns = make(chan struct{}, max(1, a.Streams/4))
	a.bodies.free.Store(a.Bytes)
	a.replies.free.Store(a.Bytes)
	return a
}

// A gate lets a few requests run, and a bounded number wait in order.
type gate struct {
	turns  chan struct{}
	queue  budget
	parked budget // requests that gave their turn back, to wait on the vault
}

func (g *gate) enter(ctx context.Context, wait time.Duration) error {
	select {
	case g.turns <- struct{}{}:
		return nil
	default:
	}
	if !g.queue.take(1) {
		return errOverloaded
	}
	defer g.queue.give(1)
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

// A budget is never waited for, so holders of part of it cannot deadlock.
type budget struct{ free atomic.Int64 }

func (b *budget) take(n int64) bool {
	for {
		free := b.free.Load()
		if free < n {
			return false
		}
		if b.free.CompareAndSwap(free, free-n) {
			return true
		}
	}
}

func (b *budget) give(n int64) { b.free.Add(n) }
