package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"
)

const (
	// ballastSize is counted by the collector as live, and is never touched, so it
	// takes no memory. It spaces out the collections of a small heap.
	ballastSize = 12 << 20

	memoryTick = 2 * time.Second
	// A tick is quiet if it allocates less than quietBytes. After busyBytes, there
	// is something to give back.
	quietBytes = 256 << 10
	busyBytes  = 8 << 20
)

// releaseTicks are the quiet ticks at which memory is given back: at once, when
// Badger has let go of its buffers, and when cursors have let go of their views.
var releaseTicks = []int{1, 4, 48}

// tendMemory gives memory back to the system whenever work is followed by quiet,
// until ctx ends. Left alone, the runtime keeps twice what is in use.
func tendMemory(ctx context.Context) {
	ballast := make([]byte, ballastSize)
	defer runtime.KeepAlive(ballast)
	tick := time.NewTicker(memoryTick)
	defer tick.Stop()
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var policy releasePolicy
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if metrics.Read(allocated); policy.due(allocated[0].Value.Uint64()) {
			debug.FreeOSMemory()
		}
	}
}

type releasePolicy struct {
	atTick, atBusy uint64 // bytes ever allocated
	quiet          int    // ticks since the process was busy
}

// due takes the bytes allocated so far, once a tick.
func (p *releasePolicy) due(allocated uint64) bool {
	if allocated-p.atBusy >= busyBytes {
		p.atBusy, p.quiet = allocated, 0
	}
	working := allocated-p.atTick >= quietBytes
	if p.atTick = allocated; working {
		return false
	}
	p.quiet++
	return slices.Contains(releaseTicks, p.quiet)
}
