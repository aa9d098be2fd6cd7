package lock

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallsThatNeedManyNotesEndOneAfterAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls, notes, limit = 24, 10, 22 * time.Second
		var m MemoryLimit
		var running sync.WaitGroup
		served := make([]bool, calls)
		for i := range calls {
			running.Go(func() {
				began := time.Now()
				ctx, cancel := context.WithTimeout(t.Context(), limit)
				defer cancel()
				for range notes {
					release, err := m.TakeAnother(ctx, MemoryBytes/2, began)
					if err != nil {
						return
					}
					if held := m.Held(); held > MemoryBytes {
						t.Errorf("%d bytes are held", held)
					}
					time.Sleep(time.Second / 2)
					release()
				}
				served[i] = true
			})
			time.Sleep(time.Millisecond)
		}
		running.Wait()
		// There is time for 88 notes. Taken in turns, that is under four for each call.
		if slices.Contains(served[:6], false) || m.Held() != 0 {
			t.Errorf("served: %v, with %d bytes still held", served, m.Held())
		}
	})
}

func TestAWaiterThatLeavesLetsThoseBehindItIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m MemoryLimit
		take := func(ctx context.Context, size int64) <-chan error {
			done := make(chan error, 1)
			go func() {
				_, err := m.Take(ctx, size)
				done <- err
			}()
			synctest.Wait()
			return done
		}
		take(t.Context(), MemoryBytes/2)
		ctx, cancel := context.WithCancel(t.Context())
		whole, half := take(ctx, MemoryBytes), take(t.Context(), MemoryBytes/2)
		if len(whole)+len(half) > 0 {
			t.Fatal("a note was let in with no room, or ahead of its turn")
		}
		cancel()
		if left, let := <-whole, <-half; !errors.Is(left, context.Canceled) || let != nil || m.Held() != MemoryBytes {
			t.Errorf("got %v and %v, with %d bytes held", left, let, m.Held())
		}
	})
}
