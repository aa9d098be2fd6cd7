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

	// Between collections the heap may grow by its own size, but from leanFrom to leanTo
	// only by leanFrom. In that range a scan's buffers are most of the heap, and
	// collecting is cheap. Past it the catalog is, and marking that often would be slow,
	// so the growth catches up, by catchUp bytes for each byte more.
	leanFrom, leanTo = 56 << 20, 200 << 20
	catchUp          = 3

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
// until ctx ends. Left alone, the runtime keeps twice what is in use.
func tendMemory(ctx context.Context) {
	ballast := make([]byte, ballastSize)
	defer runtime.KeepAlive(ballast)
	tick := time.NewTicker(memoryTick)
	defer tick.Stop()
	if os.Getenv("GOGC") == "" {
		paceCollector(ctx)
	}
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var policy releasePolicy
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		metrics.Read(allocated)
		if policy.due(allocated[0].Value.Uint64()) {
			debug.FreeOSMemory()
		}
	}
}

// paceCollector sets the heap's room to grow, now and after every collection until ctx ends.
func paceCollector(ctx context.Context) {
	if ctx.Err() != nil {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*int), paceCollector, ctx) // garbage at once, so the next collection calls back
}

// growthPercent returns the GOGC for a heap with this many live bytes.
func growthPercent(live uint64) int {
	if live <= leanFrom {
		return 100
	}
	growth := leanFrom + catchUp*(max(live, leanTo)-leanTo)
	return int(100 * min(growth, live) / live)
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
	p.atTick = allocated
	if working {
		return false
	}
	p.quiet++
	return slices.Contains(releaseTicks, p.quiet)
}
