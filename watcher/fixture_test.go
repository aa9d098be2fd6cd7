package watcher

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A fixture is a watched folder, with a mirror that looks only where events say.
type fixture struct {
	*Watcher
	t   *testing.T
	dir string

	mu      sync.Mutex
	events  []Event
	arrived chan struct{}
	gate    chan struct{} // if not nil, Skip("gate") stands still on it
	mirror  map[string]string
}

func newFixture(t *testing.T, initial ...string) *fixture {
	f := &fixture{t: t, dir: filepath.Join(t.TempDir(), "vault"), arrived: make(chan struct{}, 1)}
	f.must(os.Mkdir(f.dir, 0o777))
	for _, path := range initial {
		f.write(path, "first")
	}
	return f
}

func skipped(p string) bool { return strings.HasPrefix(path.Base(p), ".") || strings.HasSuffix(p, "~") }

func (f *fixture) start(opts Options, sys system) *fixture {
	if opts.ScratchDir == "" {
		opts.ScratchDir = f.t.TempDir()
	}
	opts.Skip = func(path string, _ bool) bool {
		f.mu.Lock()
		gate := f.gate
		if path == ".gate" {
			f.gate = nil
		}
		f.mu.Unlock()
		if path == ".gate" && gate != nil {
			gate <- struct{}{}
			<-gate
		}
		return skipped(path)
	}
	if sys.descriptors != nil {
		f.age()
	}
	var err error
	f.Watcher, err = start(f.dir, opts, func(events []Event) {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.events = append(f.events, events...); len(f.arrived) == 0 {
			f.arrived <- struct{}{}
		}
	}, sys)
	f.must(err)
	f.t.Cleanup(func() { f.Close() })
	f.mirror = f.scan("")
	return f
}

// age dates every folder back. kqueue's watcher doubts a fresh one, and a look at all of it would hide any fault.
func (f *fixture) age() {
	f.must(filepath.WalkDir(f.dir, func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			return os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
		}
		return err
	}))
}

// endDoubt has the watcher start over on folders that it can trust, as it does after a calm tick.
func (f *fixture) endDoubt() {
	f.behindItsBack(func() {
		f.age()
		f.source.lost <- struct{}{}
	})
	f.await(is(Event{Tree: true}))
	f.settle()
}

// behindItsBack runs fn while the watcher stands still, so that events queue up.
func (f *fixture) behindItsBack(fn func()) {
	gate := make(chan struct{})
	f.mu.Lock()
	f.gate = gate
	f.mu.Unlock()
	f.write(".gate", "x")
	<-gate
	defer close(gate)
	fn()
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) at(path string) string { return filepath.Join(f.dir, path) }

func (f *fixture) write(path, text string) {
	f.must(os.MkdirAll(filepath.Dir(f.at(path)), 0o777))
	f.must(os.WriteFile(f.at(path), []byte(text), 0o666))
}

func (f *fixture) move(from, to string) { f.must(os.Rename(f.at(from), f.at(to))) }

func (f *fixture) scan(dir string) map[string]string {
	found := map[string]string{}
	_ = fs.WalkDir(os.DirFS(f.dir), path.Clean(dir), func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Type().IsRegular() && !skipped(path) {
			data, _ := os.ReadFile(f.at(path))
			found[path] = string(data)
		}
		return nil
	})
	return found
}

func (f *fixture) take() []Event {
	f.mu.Lock()
	defer f.mu.Unlock()
	events := f.events
	f.events = nil
	return events
}

// settle flushes, applies the events to the mirror, and wants it to equal the disk.
func (f *fixture) settle() []Event {
	f.t.Helper()
	f.must(f.Flush(f.t.Context()))
	events := f.take()
	for _, ev := range events {
		covered := func(path, _ string) bool { return path == ev.Path || ev.Tree && within(path, ev.Path) }
		maps.DeleteFunc(f.mirror, covered)
		for path, text := range f.scan(ev.Path) {
			if covered(path, text) {
				f.mirror[path] = text
			}
		}
	}
	if disk := f.scan(""); !maps.Equal(f.mirror, disk) {
		f.t.Fatalf("after %v\nthe mirror is %q\nbut the disk  %q", events, f.mirror, disk)
	}
	return events
}

// await returns once an event that satisfies done has come, with no Flush.
func (f *fixture) await(done func(Event) bool) {
	f.t.Helper()
	for timeout := time.After(30 * time.Second); !slices.ContainsFunc(f.take(), done); {
		select {
		case <-f.arrived:
		case <-timeout:
			f.t.Fatal("the event never came")
		}
	}
}

func is(want Event) func(Event) bool { return func(ev Event) bool { return ev == want } }

func (f *fixture) wantPolling(dir string, words ...string) {
	f.t.Helper()
	dirs, reason := f.Polling()
	if !slices.Equal(dirs, []string{dir}) || slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(reason, w) }) {
		f.t.Errorf("polling %q because %q", dirs, reason)
	}
	for range 2 {
		f.await(is(Event{dir, true}))
	}
	f.must(f.Flush(f.t.Context()))
}

func (f *fixture) wantRecovery(path string) {
	f.t.Helper()
	f.await(func(Event) bool {
		f.must(f.Flush(f.t.Context()))
		dirs, _ := f.Polling()
		return len(dirs) == 0
	})
	f.take()
	f.write(path, "later")
	if got := f.settle(); !slices.Contains(got, Event{Path: path}) {
		f.t.Errorf("emitted %v", got)
	}
}

// hooked is a notifier whose Add first asks a test.
type hooked struct {
	notifier
	before func(path string) error
}

func (h hooked) Add(path string) error {
	if err := h.before(path); err != nil {
		return err
	}
	return h.notifier.Add(path)
}

// altered returns the real system, with a say in each feed that it opens.
func altered(alter func(*feed)) system {
	sys := realSystem()
	sys.open = func(root, scratch string) (feed, error) {
		f, err := realSystem().open(root, scratch)
		if err == nil {
			alter(&f)
		}
		return f, err
	}
	return sys
}

func skipUnderWine(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("SYNCD_TEST_WINE") != "" {
		t.Skip("under Wine: " + reason)
	}
}
