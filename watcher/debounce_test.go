package watcher

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

const ms = time.Millisecond

// A timeline drives a debouncer on synctest's clock and notes what it emits.
type timeline struct {
	*debouncer
	start time.Time
	log   []string
}

func onTimeline(t *testing.T, test func(*testing.T, *timeline)) {
	synctest.Test(t, func(t *testing.T) {
		l := &timeline{start: time.Now()}
		l.debouncer = newDebouncer(4*ms, 100*ms, func(events []Event) {
			l.log = append(l.log, fmt.Sprint(time.Since(l.start), " ", events))
		})
		test(t, l)
	})
}

func (l *timeline) pass(d time.Duration) {
	for end := time.After(d); ; {
		select {
		case <-l.timer.C:
			l.emitDue()
		case <-end:
			select {
			case <-l.timer.C:
				l.emitDue()
			default:
			}
			return
		}
	}
}

func (l *timeline) want(t *testing.T, log ...string) {
	t.Helper()
	if l.pass(time.Minute); !slices.Equal(l.log, log) {
		t.Errorf("emitted %q, want %q", l.log, log)
	}
	if l.size.Load() != 0 || l.timer.Stop() {
		t.Error("the debouncer is not idle")
	}
}

func TestASaveIsEmittedOnceAfterTheQuietPeriod(t *testing.T) {
	onTimeline(t, func(t *testing.T, l *timeline) {
		for range 3 {
			l.add(Event{Path: "n.md"})
			l.pass(ms)
		}
		l.want(t, "6ms [{n.md false}]")
	})
}

func TestABusyPathWaitsNoLongerThanTheMaximumAndDelaysNoOther(t *testing.T) {
	onTimeline(t, func(t *testing.T, l *timeline) {
		l.add(Event{Path: "calm.md"})
		for range 60 {
			l.add(Event{Path: "busy.md"})
			l.pass(2 * ms)
		}
		l.want(t, "4ms [{calm.md false}]", "100ms [{busy.md false}]", "122ms [{busy.md false}]")
	})
}

func TestAPathThatKeepsChangingIsPacedAndThenForgiven(t *testing.T) {
	onTimeline(t, func(t *testing.T, l *timeline) {
		for range 200 {
			l.add(Event{Path: "log.md"})
			l.pass(10 * ms)
		}
		if n := len(l.log); n < 20 || n > 20+burst {
			t.Errorf("200 changes in 2s were emitted %d times", n)
		}
		l.pass(time.Second)
		if l.forgetIdle(); len(l.debt) > 0 {
			t.Error("the path is still remembered")
		}
		l.log = nil
		l.add(Event{Path: "log.md"})
		l.want(t, "3.004s [{log.md false}]")
	})
}

func TestATreeTakesInWhatLiesBelowIt(t *testing.T) {
	onTimeline(t, func(t *testing.T, l *timeline) {
		for _, ev := range []Event{{"a", true}, {"a/b/n.md", false}, {"a", false}, {"ab.md", false}} {
			l.add(ev)
		}
		l.want(t, "4ms [{a true} {ab.md false}]")
	})
}

func TestTooManyPathsCollapseIntoTheirFolder(t *testing.T) {
	onTimeline(t, func(t *testing.T, l *timeline) {
		for i := range 3 * maxPending {
			if l.add(Event{Path: fmt.Sprintf("import/%d/%d.md", i%7, i)}); l.size.Load() > maxPending {
				t.Fatal("pending paths are not bounded")
			}
		}
		l.want(t, "4ms [{import true}]")
	})
}
