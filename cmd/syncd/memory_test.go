package main

import (
	"slices"
	"testing"
)

func TestMemoryIsGivenBackOnlyInTheQuietAfterWork(t *testing.T) {
	var policy releasePolicy
	var allocated uint64
	releases := func(ticks int, each uint64) (at []int) {
		for tick := 1; tick <= ticks; tick++ {
			if allocated += each; policy.due(allocated) {
				at = append(at, tick)
			}
		}
		return at
	}
	for range 2 {
		if at := releases(100, 1<<20); at != nil {
			t.Errorf("released during work, at ticks %v", at)
		}
		allocated += busyBytes
		releases(1, 0)
		if at := releases(500, 1<<10); !slices.Equal(at, releaseTicks) {
			t.Errorf("released at quiet ticks %v, want %v", at, releaseTicks)
		}
	}
}

func TestAMiddlingHeapGetsLessRoomToGrow(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, 56 << 20: 100, 112 << 20: 50, 200 << 20: 28, 236 << 20: 69, 576 << 20: 100} {
		if got := growthPercent(live); got != want {
			t.Errorf("%d MiB may grow by %d%%, want %d%%", live>>20, got, want)
		}
	}
}
