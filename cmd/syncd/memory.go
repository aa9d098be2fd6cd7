package main

import (
	"context"
	"os"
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

	// The heap may grow by its own size between collections, but past this many
	// bytes by only half of it.
	fullHeadroom = 64 << 20

	memoryTick = 2 * time.Second
	// A tick is quiet if it allocates less than quietBytes. After busyBytes, there
	// is something to give back.
	quietBytes = 256 << 10
	busyBytes  = 8 << 20
)

// releaseTicks are the quiet ticks at which memory is given back: at once, when
// Badger has let go of a few buffers and of all, and when cursors have let go of their views.
var releaseTicks = []int{1, 4, 9, 48}

// tendMemory gives memory back to the system whenever work is followed by quiet,
// until ctx ends. Left alone, the runtime keeps twice what is in use. Unless GOGC is
// set, it also has a large heap collected sooner.
func tendMemory(ctx context.Context) {
	ballast := make([]byte, ballastSize)
	defer runtime.KeepAlive(ballast)
	tick := time.NewTicker(memoryTick)
	defer tick.Stop()
	heap := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	percent, chosen := 100, os.Getenv("GOGC") != ""
	var policy releasePolicy
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		metrics.Read(heap)
		if next := growthPercent(heap[1].Value.Uint64()); next != percent && !chosen {
			percent = next
			debug.SetGCPercent(percent)
		}
		if policy.due(heap[0].Value.Uint64()) {
			debug.FreeOSMemory()
		}
	}
}

// growthPercent returns the GOGC for a heap with this many live bytes.
func growthPercent(live uint64) int {
	return int(max(50, 100*fullHeadroom/max(live, fullHeadroom)))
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
