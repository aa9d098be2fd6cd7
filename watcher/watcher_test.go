// kqueue promises no order across folders, which these tests lean on.

//go:build linux || windows

package watcher

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestEveryWayOfSavingNamesOnlyTheNote(t *testing.T) {
	// With a long quiet period, only Flush emits.
	f := newFixture(t, "d/n.md").start(Options{quiet: time.Hour}, realSystem())
	for way, save := range map[string]func(string){
		"in place": func(text string) { f.write("d/n.md", text) },
		"by rename": func(text string) {
			f.write("d/.n.md.tmp", text)
			f.move("d/.n.md.tmp", "d/n.md")
		},
		"as Vim does": func(text string) {
			f.move("d/n.md", "d/n.md~")
			f.write("d/n.md", text)
			f.must(os.Remove(f.at("d/n.md~")))
		},
	} {
		f.behindItsBack(func() { save(way) })
		if got := f.settle(); !slices.Equal(got, []Event{{Path: "d/n.md"}}) {
			t.Errorf("%s: %v", way, got)
		}
	}
}

func TestFoldersStayWatched(t *testing.T) {
	foldersStayWatched(t, realSystem)
}

func foldersStayWatched(t *testing.T, sys func() system) {
	for what, change := range map[string]func(*fixture){
		"made at once":        func(f *fixture) { f.write("a/b/c/n.md", "x") },
		"renamed":             func(f *fixture) { f.move("y1", "y2"); f.write("y2/may/b.md", "x") },
		"renamed and back":    func(f *fixture) { f.move("y1", "y2"); f.move("y2", "y1") },
		"renamed, made again": func(f *fixture) { f.move("y1", "y2"); f.write("y1/may/b.md", "x") },
		"deleted, made again": func(f *fixture) { f.must(os.RemoveAll(f.at("y1"))); f.write("y1/may/b.md", "x") },
		"moved into a new one": func(f *fixture) {
			f.write("new/n.md", "x")
			f.move("y1", "new/y1")
		},
		"moved twice": func(f *fixture) {
			f.write("new/n.md", "x")
			f.move("y1", "new/y1")
			f.move("new/y1", "y3")
		},
		"moved out, another in": func(f *fixture) {
			f.move("y1", "../out")
			f.write("../in/sub/n.md", "x")
			f.move("../in", "in")
		},
	} {
		t.Run(what, func(t *testing.T) {
			f := newFixture(t, "y1/may/a.md").start(Options{}, sys())
			f.behindItsBack(func() { change(f) })
			f.settle()
			for path := range f.scan("") {
				f.write(path, "later")
			}
			f.settle()
		})
	}
}

func TestRandomChangesAreAllReported(t *testing.T) {
	randomChangesAreAllReported(t, realSystem, 8)
}

func randomChangesAreAllReported(t *testing.T, sys func() system, seeds uint64) {
	for seed := range seeds {
		if seed > 0 && testing.Short() {
			break
		}
		f := newFixture(t).start(Options{}, sys())
		r := rand.New(rand.NewPCG(seed, 0))
		folder := func() (p string) {
			for range 1 + r.IntN(3) {
				p = path.Join(p, string(rune('a'+r.IntN(3))))
			}
			return p
		}
		changes := func() {
			for range 8 {
				switch r.IntN(8) { // many fail, for a folder that is missing or taken
				case 0:
					_ = os.RemoveAll(f.at(folder()))
				case 1, 2, 3, 4:
					_ = os.Rename(f.at(folder()), f.at(folder()))
				default:
					f.write(folder()+"/n.md", fmt.Sprint(r.Int()))
				}
			}
		}
		for round := range 20 {
			if round%2 == 0 {
				f.behindItsBack(changes)
			} else {
				changes()
			}
			f.settle()
			for path := range f.mirror {
				f.write(path, fmt.Sprint("seed ", seed, " round ", round))
			}
			f.settle()
			if f.sys.descriptors != nil && r.IntN(3) > 0 {
				f.endDoubt() // or soon every folder is looked at, whatever is reported
			}
		}
		f.Close() // Wine forgets a tree's folders only when no watch at all is left
	}
}

func TestOverflowAsksForALookAtEverything(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it fills inotify's queue; see TestAFullBufferAsksForALookAtEverything")
	}
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_queued_events")
	queue, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || queue > 1<<17 {
		t.Skip("the inotify queue is too long to fill")
	}
	f := newFixture(t, "a.md", "b.md", "y1/may/a.md").start(Options{}, realSystem())
	f.behindItsBack(func() {
		for i := range queue + 5000 { // fsnotify holds a buffer's worth itself
			f.must(os.Chmod(f.at([]string{"a.md", "b.md"}[i%2]), 0o644))
		}
		f.move("y1", "y2")
	})
	f.await(is(Event{Tree: true}))
	f.mirror = f.scan("")
	f.settle()
	f.write("y2/may/b.md", "x")
	f.settle()
}

func TestOnlyWhatMattersIsEmitted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs symlinks and Unix modes; see TestSkippedFoldersAreSilent")
	}
	f := newFixture(t, ".git/x", "d/n.md", "../outside/n.md").start(Options{quiet: time.Hour}, realSystem())
	f.must(os.Symlink("../outside", f.at("link")))
	f.must(f.Flush(t.Context()))
	f.write("../outside/n.md", "x")
	f.write(".git/x", "x")
	f.write(".obsidian/x", "x")
	f.must(os.Chtimes(f.at("d"), time.Now(), time.Now()))
	f.write(".hidden", "x")
	f.write("seen", "x")
	f.must(f.Flush(t.Context()))
	f.must(os.Chmod(f.at("d"), 0o700))
	f.must(f.Flush(t.Context()))
	if got, want := f.take(), []Event{{"link", false}, {"seen", false}, {"d", true}}; !slices.Equal(got, want) {
		t.Errorf("emitted %v, want %v", got, want)
	}
}

func TestTheRootMayLeaveAndComeBack(t *testing.T) {
	for what, moved := range map[string]string{"the root": ".", "a folder above it": ".."} {
		t.Run(what, func(t *testing.T) {
			f := newFixture(t, "d/n.md").start(Options{pollEvery: 10 * ms}, realSystem())
			dir := f.at(moved)
			f.must(os.Rename(dir, dir+".away"))
			f.await(is(Event{Tree: true}))
			f.must(f.Flush(t.Context()))
			f.take()
			f.must(os.Rename(dir+".away", dir))
			f.await(is(Event{Tree: true}))
			f.write("d/n.md", "later")
			f.settle()
		})
	}
}

func TestARootWhoseWatchIsDroppedInSilenceIsWatchedAgain(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows reports a watch that ends")
	}
	f := newFixture(t, "n.md").start(Options{pollEvery: 10 * ms}, realSystem())
	f.behindItsBack(func() { f.source.remove(f.Watcher.dir) }) // what fsnotify does on an unmount
	f.await(is(Event{Tree: true}))
	f.write("n.md", "later")
	f.settle()
}

func TestConcurrentFlushesEachCoverTheirOwnChange(t *testing.T) {
	f := newFixture(t).start(Options{quiet: time.Hour}, realSystem())
	var wg sync.WaitGroup
	for i := range 50 {
		wg.Go(func() {
			path := fmt.Sprint(i, ".md")
			err := errors.Join(os.WriteFile(f.at(path), nil, 0o666), f.Flush(t.Context()))
			f.mu.Lock()
			defer f.mu.Unlock()
			if err != nil || !slices.Contains(f.events, Event{Path: path}) {
				t.Errorf("%s was not emitted: %v", path, err)
			}
		})
	}
	wg.Wait()
	f.Close()
	if left, _ := os.ReadDir(f.opts.ScratchDir); len(left) > 0 || f.Flush(t.Context()) == nil {
		t.Errorf("after Close, Flush works or %v is left", left)
	}
}

func TestFlushOutlivesItsScratchFolder(t *testing.T) {
	f := newFixture(t).start(Options{quiet: time.Hour}, realSystem())
	f.must(os.RemoveAll(f.opts.ScratchDir))
	f.write("a.md", "x")
	f.settle()
	skipUnderWine(t, "a deleted folder keeps its name for as long as it is watched")

	f.must(os.RemoveAll(f.opts.ScratchDir))
	f.must(os.WriteFile(f.opts.ScratchDir, nil, 0o666)) // now no cookie can be made
	f.write("b.md", "x")
	f.settle()
}

func BenchmarkNew(b *testing.B) {
	dir := os.Getenv("SYNCD_TEST_VAULT")
	if dir == "" {
		b.Skip("SYNCD_TEST_VAULT is not set")
	}
	for b.Loop() {
		w, err := New(dir, Options{}, func([]Event) {})
		if err != nil {
			b.Fatal(err)
		}
		b.StopTimer()
		w.Close()
		b.StartTimer()
	}
}

func BenchmarkFlush(b *testing.B) {
	w, err := New(b.TempDir(), Options{}, func([]Event) {})
	if err != nil {
		b.Fatal(err)
	}
	defer w.Close()
	for b.Loop() {
		if err := w.Flush(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
}
