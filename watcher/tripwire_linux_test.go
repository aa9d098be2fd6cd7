package watcher

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
)

func TestFlushedOnlyUntilAnythingChanges(t *testing.T) {
	f := newFixture(t, "a.md", "d/e/b.md").start(Options{}, realSystem())
	for _, change := range []func(){
		func() { f.write("d/e/b.md", "second") },
		func() { f.write("new/deep/c.md", "c") },
		func() { f.write("new/deep/c.md", "in a folder that came later") },
		func() { f.move("d", "moved") },
		func() { f.write("moved/e/b.md", "in a folder that has moved") },
		func() { f.must(os.Chmod(f.at("a.md"), 0o600)) },
		func() { f.must(os.Remove(f.at("a.md"))) },
	} {
		if f.settle(); !f.Flushed() {
			t.Fatal("an idle folder still needs a cookie")
		}
		if change(); f.Flushed() {
			t.Fatal("a change went unnoticed")
		}
	}
	f.settle()
}

func TestFlushesAtOnceEachCoverTheirOwnChange(t *testing.T) {
	f := newFixture(t).start(Options{}, realSystem())
	var all sync.WaitGroup
	for writer := range 8 {
		all.Go(func() {
			for i := range 100 {
				path := fmt.Sprint(writer, "-", i)
				if err := os.WriteFile(f.at(path), nil, 0o666); err != nil {
					t.Error(err)
				}
				err := f.Flush(t.Context())
				f.mu.Lock()
				if err != nil || !slices.Contains(f.events, Event{Path: path}) {
					t.Errorf("no event for %s after its Flush: %v", path, err)
				}
				f.mu.Unlock()
			}
		})
	}
	all.Wait()
}

func BenchmarkIdleFlush(b *testing.B) {
	for _, way := range []string{"tripwire", "cookie"} {
		b.Run(way, func(b *testing.B) {
			w, err := New(b.TempDir(), Options{ScratchDir: b.TempDir()}, func([]Event) {})
			if err != nil {
				b.Fatal(err)
			}
			defer w.Close()
			if way == "cookie" {
				w.tripwire.stop()
			}
			for b.Loop() {
				if err := w.Flush(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
