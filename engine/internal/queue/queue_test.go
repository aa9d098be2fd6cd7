package queue

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
)

func TestAKeyIsNeverInTwoHandsAndItsWorkCoalesces(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New(func(a, b int) int { return a + b })
		defer q.Close()
		started, proceed := make(chan string, 10), make(chan struct{})
		for range 3 {
			go q.Work(func(key string, value int, _ bool) { started <- fmt.Sprint(key, value); <-proceed })
		}
		q.Add("a", 1, false)
		synctest.Wait()
		q.Add("a", 2, false)
		q.Add("a", 3, true)
		q.Add("b", 1, false)
		synctest.Wait()
		if got := []string{<-started, <-started}; !slices.Equal(got, []string{"a1", "b1"}) || len(started) > 0 {
			t.Fatalf("started %q and %d more", got, len(started))
		}
		close(proceed)
		synctest.Wait()
		if got := <-started; got != "a5" || len(started) > 0 || q.Bulk() != 0 {
			t.Fatalf("then %q and %d more, with %d bulk", got, len(started), q.Bulk())
		}
	})
}

func TestDoneWaitsForEarlierWorkAndNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := New(func(a, _ int) int { return a })
		defer q.Close()
		proceed := make(chan struct{})
		defer close(proceed)
		go q.Work(func(string, int, bool) { <-proceed })
		q.Add("in hand", 0, false)
		q.Add("waiting", 0, false)
		done := q.Done()
		q.Add("waiting", 0, false)
		q.Add("later", 0, false)
		for left := 2; left >= 0; left-- {
			synctest.Wait()
			select {
			case <-done:
				if left > 0 {
					t.Fatalf("done with %d left", left)
				}
			default:
				if left == 0 {
					t.Fatal("it waits for later work")
				}
				proceed <- struct{}{}
			}
		}
	})
}

func TestUrgentWorkGoesFirst(t *testing.T) {
	q := New(func(a, _ int) int { return a })
	for _, key := range []string{"a", "b", "c"} {
		q.Add(key, 0, false)
	}
	q.Add("d", 0, true)
	q.Add("c", 0, true)
	var order string
	q.Work(func(key string, _ int, _ bool) {
		if order += key; len(order) == 4 {
			q.Close()
		}
	})
	if order != "dcab" {
		t.Fatal(order)
	}
}

func TestDoneWaitsForOlderWorkAndWhatItCaused(t *testing.T) {
	var p Pending
	closed := func(done <-chan struct{}) bool {
		select {
		case <-done:
			return true
		default:
			return false
		}
	}
	scan := p.Start()
	done := p.Done()
	later, child := p.Start(), p.Fork(scan)
	child = p.Join(p.Start(), child)
	if p.Finish(scan); closed(done) {
		t.Fatal("done before the work that the scan caused")
	}
	if p.Finish(child); !closed(done) {
		t.Fatal("waits for work that came later")
	}
	if p.Finish(later); p.Len() != 0 || !closed(p.Done()) {
		t.Fatal("tickets are left")
	}
}

func TestALaneHoldsOneAtATimeAndIsThenForgotten(t *testing.T) {
	var lanes Lanes
	leave := lanes.Enter("a")
	lanes.Enter("b")()
	if lanes.lanes["a"].TryLock() {
		t.Fatal("a second could enter")
	}
	if leave(); len(lanes.lanes) != 0 {
		t.Fatal(lanes.lanes)
	}
}
