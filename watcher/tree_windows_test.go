package watcher

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/windows"
)

func TestAnyDepthIsWatchedAndAnyFolderCanBeRenamed(t *testing.T) {
	f := newFixture(t, "a/b/c/d/e/n.md").start(Options{}, realSystem())
	f.write("a/b/c/d/e/n.md", "second")
	if got := f.settle(); !slices.Contains(got, Event{Path: "a/b/c/d/e/n.md"}) {
		t.Errorf("emitted %v", got)
	}
	f.move("a", "z")
	f.settle()
	f.write("z/b/c/d/e/n.md", "third")
	f.settle()
	if dirs, reason := f.Polling(); len(dirs) > 0 {
		t.Errorf("polling %q because %q", dirs, reason)
	}
}

func TestSkippedFoldersAreSilent(t *testing.T) {
	f := newFixture(t, ".git/objects/x", "d/n.md").start(Options{}, realSystem())
	f.write(".git/objects/x", "second")
	f.write(".git/objects/new/x", "x")
	f.write("d/.hidden/x", "x")
	f.write("d/seen", "x")
	f.must(f.Flush(t.Context()))
	if got := slices.Compact(f.take()); !slices.Equal(got, []Event{{Path: "d/seen"}}) {
		t.Errorf("emitted %v", got)
	}
}

func TestAFullBufferAsksForALookAtEverything(t *testing.T) {
	f := newFixture(t, "y1/may/a.md").start(Options{}, realSystem())
	f.behindItsBack(func() {
		const length = 200
		for i := range 3 * changeBuffer / (2 * length) {
			f.write(fmt.Sprintf("%0*d", length, i), "x")
		}
		f.move("y1", "y2")
	})
	if got := f.settle(); !slices.Contains(got, Event{Tree: true}) {
		t.Errorf("%d events, and none for the root", len(got))
	}
	f.write("y2/may/b.md", "x")
	f.settle()
}

func TestAPathUnderAnotherNameIsCovered(t *testing.T) {
	reported := make(chan fsnotify.Event)
	f := newFixture(t, "d/Sub/My long name.md").start(Options{}, altered(func(f *feed) { f.events = reported }))
	for _, path := range []string{`d\SUB\My long name.md`, `d\Sub\MYLONG~1.MD`} {
		reported <- eventOf(filepath.Join(f.Watcher.dir, path), windows.FILE_ACTION_MODIFIED)
		f.await(func(ev Event) bool { return ev.Tree && strings.HasPrefix("d/Sub", ev.Path) })
	}
}
