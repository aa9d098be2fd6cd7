//go:build linux || windows

package watcher

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

func TestASourceThatStopsIsPolledForUntilANewOneWorks(t *testing.T) {
	for how, spoil := range map[string]func(t *testing.T, f *feed){
		"stopped reporting": func(_ *testing.T, f *feed) { f.events = nil },
		"has ended": func(_ *testing.T, f *feed) {
			ended := make(chan fsnotify.Event)
			close(ended)
			f.events = ended
		},
		"does not answer": func(t *testing.T, f *feed) {
			f.notifier = hooked{f.notifier, func(string) error { <-t.Context().Done(); return errClosed }}
		},
	} {
		t.Run(how, func(t *testing.T) {
			var mended atomic.Bool
			sys := altered(func(f *feed) {
				if !mended.Load() {
					spoil(t, f)
				}
			})
			f := newFixture(t, "d/n.md").start(Options{pollEvery: 10 * ms, patience: 500 * ms}, sys)
			f.await(is(Event{Tree: true})) // though nobody has called Flush
			f.wantPolling("", how)
			mended.Store(true)
			f.wantRecovery("d/n.md")
		})
	}
}

func TestCloseDoesNotWaitForASourceThatHangs(t *testing.T) {
	var hang atomic.Bool
	hanging := make(chan struct{})
	f := newFixture(t).start(Options{patience: time.Hour}, altered(func(f *feed) {
		f.notifier = hooked{f.notifier, func(string) error {
			if hang.CompareAndSwap(true, false) {
				close(hanging)
				<-t.Context().Done()
			}
			return nil
		}}
	}))
	hang.Store(true)
	f.write("new/n.md", "x")
	<-hanging
	f.must(f.Close())
	<-f.stopped
}

func TestCloseDoesNotWaitForAFileSystemThatHangs(t *testing.T) {
	f := newFixture(t).start(Options{quiet: time.Nanosecond, patience: 500 * ms}, realSystem())
	f.behindItsBack(func() {
		f.write("n.md", "x")
		f.must(f.Close())
	})
	<-f.stopped
	if events := f.take(); len(events) > 0 {
		t.Errorf("emitted %v after Close", events)
	}
}
