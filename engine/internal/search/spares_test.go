package search

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestAShelfKeepsABuilderWhileItIsUsedAndNoLonger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var s shelf
		for range 2 {
			first := s.take()
			s.put(first)
			for range 4 {
				runtime.GC()
				time.Sleep(shelfLife * 3 / 4)
				if s.take() != first {
					t.Fatal("a builder in steady use was lost")
				}
				s.put(first)
			}
			time.Sleep(3 * shelfLife)
			if s.take() == first {
				t.Fatal("an unused builder was kept")
			}
		}
	})
}
