package watcher

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

func roomyKqueue() system { return new(kqueueTally).system(&descriptorPool{limit: 1 << 20}) }

func numbered(format string, n int) (paths []string) {
	for i := range n {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

func TestKqueueFoldersStayWatched(t *testing.T) { foldersStayWatched(t, roomyKqueue) }

func TestKqueueRandomChangesAreAllReported(t *testing.T) {
	randomChangesAreAllReported(t, roomyKqueue, 4)
}

func TestKqueueSeesPastEmacsLockFile(t *testing.T) {
	for _, lockedFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("locked before the start: ", lockedFirst), func(t *testing.T) {
			f := newFixture(t, "d/n.md")
			lock := func() { f.must(os.Symlink("me@host.42", f.at("d/.#n.md"))) }
			if lockedFirst {
				lock()
			}
			if f.start(Options{}, roomyKqueue()); !lockedFirst {
				lock()
			}
			f.write("d/unasked.md", "x")
			f.await(is(Event{Path: "d/unasked.md"}))
			f.mirror = f.scan("")
			for _, change := range []func(){
				func() { f.write("d/new.md", "x"); f.write("d/sub/new.md", "x") },
				func() { f.write("d/new.md", "second"); f.write("d/sub/new.md", "second") },
				func() { f.move("d/new.md", "d/moved.md") },
				func() { f.must(os.Remove(f.at("d/.#n.md"))); f.write("d/last.md", "x") },
				func() { f.write("d/last.md", "second"); f.write("d/moved.md", "third") },
			} {
				change()
				f.settle()
			}
			if dirs, reason := f.Polling(); len(dirs) > 0 {
				t.Errorf("polling %q because %q", dirs, reason)
			}
		})
	}
}

func TestKqueueWatchesANoteWhoseBackupIsKept(t *testing.T) {
	f := newFixture(t, "n.md").start(Options{}, roomyKqueue())
	f.behindItsBack(func() {
		f.write(".first", "x") // holds the fake up, so that it lists the folder once all is done
		f.move("n.md", "n.md~")
		f.write("n.md", "second")
	})
	f.settle()
	f.write("n.md", "third")
	f.settle()
}

func (f *fixture) kqueue() *fakeKqueue { return f.source.feed.notifier.(*fakeKqueue) }

// moveInDisturbed moves a folder d into the vault, and has change run once fsnotify has listed it.
func (f *fixture) moveInDisturbed(change func()) {
	f.write("../d/n.md", "first")
	f.write("../d/sub/n.md", "first")
	f.behindItsBack(func() {
		once := sync.OnceFunc(change)
		f.kqueue().afterListing = func(string) { once() }
		f.move("../d", "d")
	})
}

func TestKqueueReportsANameThatWentWhileItsWatchWasSet(t *testing.T) {
	for _, gone := range []string{"d/n.md", "d/sub", "d"} {
		t.Run(gone, func(t *testing.T) {
			f := newFixture(t).start(Options{pollEvery: time.Hour}, roomyKqueue())
			f.moveInDisturbed(func() { _ = os.RemoveAll(f.at(gone)) })
			f.settle()
			f.must(os.MkdirAll(f.at("d"), 0o777))
			f.settle()
			for _, text := range []string{"second", "third"} {
				f.kqueue().locked(func() { // so that it opens no file before the text is in it
					f.write("d/n.md", text)
					f.write("d/sub/n.md", text)
				})
				f.settle()
			}
		})
	}
}

func TestKqueueReportsANameThatFsnotifyOpenedInAFolderThatLeft(t *testing.T) {
	f := newFixture(t, "d/n.md").start(Options{pollEvery: time.Hour}, roomyKqueue())
	f.behindItsBack(func() {
		// The end of a listing that overtook the watcher, which hears of the folder's move first.
		f.write("../late.md", "x")
		k := f.kqueue()
		k.locked(func() {
			f.move("../late.md", "d/late.md")
			_, err := k.take(f.at("d/late.md"))
			k.seen[f.at("d/late.md")] = true
			f.must(errors.Join(err, os.Rename(f.at("d"), f.at("../d"))))
		})
	})
	f.settle()
	f.write("../in/n.md", "x")
	f.must(os.Chtimes(f.at("../in"), time.Time{}, time.Now().Add(-time.Hour))) // or it is doubted for being fresh
	f.move("../in", "d")
	f.settle()
	f.write("d/late.md", "another")
	f.settle()
}

func TestKqueueReportsANoteBehindALockThatReturns(t *testing.T) {
	f := newFixture(t, "d/n.md")
	lock := func() { f.must(os.Symlink("me@host.42", f.at("d/.#n.md"))) }
	lock()
	f.start(Options{pollEvery: time.Hour}, roomyKqueue())
	f.must(os.Remove(f.at("d/.#n.md")))
	f.settle()
	lock()
	f.settle()
	f.write("d/new.md", "x")
	f.settle()
}

// inDoubt returns a watcher that would not hear of a new d/n.md, and has no ticks but the test's.
func inDoubt(t *testing.T) *fixture {
	f := newFixture(t).start(Options{pollEvery: time.Hour}, roomyKqueue())
	f.moveInDisturbed(func() { _ = os.Remove(f.at("d/n.md")) })
	f.settle()
	return f
}

func TestKqueueLooksAtADoubtedFolderOncePerFlush(t *testing.T) {
	f := inDoubt(t)
	f.settle()
	f.behindItsBack(func() {
		f.pending.emitAll()
		f.take()
		f.handle(fsnotify.Event{Name: f.cookie.path(), Op: fsnotify.Rename})
		if f.Pending() > 0 {
			t.Error("a cookie that nobody waits for asks for a look")
		}
	})
}

func TestKqueueLooksAtADoubtedFolderAtEachTick(t *testing.T) {
	f := inDoubt(t)
	f.behindItsBack(f.tick) // a busy one, for the gate's file
	f.await(is(Event{"d", true}))
}

func TestKqueueKeepsItsDoubtsWhenTheRootIsWatchedAgain(t *testing.T) {
	f := inDoubt(t)
	f.behindItsBack(func() {
		f.age()
		f.rewatch("")
	})
	f.settle()
	f.kqueue().locked(func() { f.write("d/n.md", "again") })
	f.settle()
}

func TestKqueueTrustsAFolderAgainUnderANewSource(t *testing.T) {
	f := inDoubt(t)
	f.write("d/n.md", "second")
	f.behindItsBack(func() {
		f.age()
		f.tick() // a busy one
		f.tick()
	})
	f.settle()
	f.write("d/n.md", "third")
	if got := slices.Compact(f.settle()); !slices.Equal(got, []Event{{Path: "d/n.md"}}) {
		t.Errorf("it emits %v, want the note alone", got)
	}
}

func TestDoubtEndsAtACalmTickOrALimit(t *testing.T) {
	for _, c := range []struct{ folders, busyTicks, endsAt int }{
		{1, 0, 1}, {1, 3, 4}, {1, 100, maxDoubtTicks}, {maxPolled + 1, 100, 1}, {0, 0, 0},
	} {
		var w Watcher
		for _, dir := range numbered("%d", c.folders) {
			w.doubt(dir)
		}
		endsAt := 0
		for tick := 1; endsAt == 0 && tick < 100; tick++ {
			if tick <= c.busyTicks {
				w.account("n.md", fsnotify.Event{Op: fsnotify.Write})
			}
			if w.doubts.timeToEnd() {
				endsAt = tick
			}
		}
		if endsAt != c.endsAt {
			t.Errorf("%+v: it ends at tick %d", c, endsAt)
		}
	}
}

func TestKqueueLeaksNoDescriptorsOfARenamedFolder(t *testing.T) {
	var tally kqueueTally
	pool := &descriptorPool{limit: 1000}
	notes := slices.Concat(numbered("y0/%d.md", 20), numbered("y0/may/%d.md", 20))
	f := newFixture(t, notes...).start(Options{}, tally.system(pool))
	for i := range 5 {
		f.move(fmt.Sprint("y", i), fmt.Sprint("y", i+1))
		f.settle()
	}
	const want = 40 + 3 + 2 // the notes, their folders, and the cookie in its own
	if got := tally.descriptors.Load(); got > want {
		t.Errorf("%d descriptors are open, want %d", got, want)
	}
	if f.Close(); tally.descriptors.Load() != 0 || pool.used.Load() != 0 {
		t.Errorf("after Close, %d are open and %d are counted", tally.descriptors.Load(), pool.used.Load())
	}
}

func TestKqueueVaultsShareOneBudget(t *testing.T) {
	var tally kqueueTally
	pool := &descriptorPool{limit: 30}
	first := newFixture(t, numbered("d/%d.md", 20)...).start(Options{}, tally.system(pool))
	second := newFixture(t, numbered("d/%d.md", 20)...).start(Options{pollEvery: 10 * ms}, tally.system(pool))
	second.wantPolling("d", "descriptor", "kern.maxfilesperproc")
	if got := tally.descriptors.Load(); got > 30 {
		t.Errorf("%d descriptors are open", got)
	}
	first.Close()
	second.wantRecovery("d/7.md")
}

func TestKqueueGivesUpAFolderThatOutgrowsTheBudget(t *testing.T) {
	var tally kqueueTally
	f := newFixture(t, "d/n.md", "e/n.md").start(Options{pollEvery: time.Hour}, tally.system(&descriptorPool{limit: 30}))
	f.behindItsBack(func() {
		for _, path := range numbered("d/%d.md", 100) {
			f.write(path, "x")
		}
	})
	f.settle()
	if dirs, _ := f.Polling(); len(dirs) != 1 || dirs[0] != "d" || tally.descriptors.Load() > 30 {
		t.Errorf("polling %q, with %d descriptors open", dirs, tally.descriptors.Load())
	}
	f.write("e/n.md", "still watched")
	f.settle()
}

func TestKqueueDoesNotListALargeFolderAtEachWrite(t *testing.T) {
	var tally kqueueTally
	f := newFixture(t, numbered("flat/%d.md", maxNames+1)...).start(Options{pollEvery: 50 * ms}, tally.system(&descriptorPool{limit: 1 << 20}))
	f.write("flat/new.md", "x")
	f.wantPolling("flat", "over 2000 files")
	if got := tally.namesListed.Load(); got > maxNames/2 {
		t.Errorf("%d names were listed", got)
	}
}
