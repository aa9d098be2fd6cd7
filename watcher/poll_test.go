//go:build linux

package watcher

import (
	"bytes"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/fsnotify/fsnotify"
)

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

func TestPollingOnRequest(t *testing.T) {
	newFixture(t).start(Options{Poll: true, pollEvery: 5 * ms}, realSystem()).wantPolling("", "asked for")
}

func TestAFolderIsPolledUntilThereAreWatchesAgain(t *testing.T) {
	var raised atomic.Bool
	sys := realSystem()
	sys.add = func(fs *fsnotify.Watcher, dir string) error {
		if strings.HasSuffix(dir, "/Archive/2019") && !raised.Load() {
			return syscall.ENOSPC
		}
		return fs.Add(dir)
	}
	var log bytes.Buffer
	f := newFixture(t, "Archive/2019/may/n.md").start(Options{pollEvery: 5 * ms, Log: slog.New(slog.NewTextHandler(&log, nil))}, sys)
	f.wantPolling("Archive/2019", `cannot watch "Archive/2019": the inotify limit`, "every 5ms", "sudo sysctl fs.inotify.max_user_watches=")
	raised.Store(true)
	f.wantRecovery("Archive/2019/may/n.md")
	f.Close()
	if n := strings.Count(log.String(), "\n"); n != 1 {
		t.Errorf("%d lines were logged", n)
	}
}

func TestEverythingIsPolledUntilThereIsAnInotifyInstance(t *testing.T) {
	var raised atomic.Bool
	sys := realSystem()
	sys.open = func() (*fsnotify.Watcher, error) {
		if !raised.Load() {
			return nil, syscall.EMFILE
		}
		return fsnotify.NewWatcher()
	}
	f := newFixture(t, "d/n.md").start(Options{pollEvery: 5 * ms}, sys)
	f.wantPolling("", "max_user_instances")
	raised.Store(true)
	f.wantRecovery("d/n.md")
}

func TestANetworkMountIsPolled(t *testing.T) {
	sys := realSystem()
	sys.inspect = func(dir string) fileSystem {
		if strings.HasSuffix(dir, "nas") {
			return fileSystem{silent: "NFS"}
		}
		return inspect(dir)
	}
	newFixture(t, "nas/d/n.md").start(Options{pollEvery: 5 * ms}, sys).wantPolling("nas", "NFS")
}

func TestEverythingIsPolledBeforeDescriptorsRunOut(t *testing.T) {
	sys := realSystem()
	sys.descriptors, sys.inspect = 3, func(string) fileSystem { return fileSystem{} }
	newFixture(t, "a/1.md", "a/2.md", "b/3.md", "c/4.md").start(Options{pollEvery: 5 * ms}, sys).wantPolling("", "descriptor", "ulimit")
}

func TestNestedFoldersArePolledWhereAWatchWouldPinTheirParents(t *testing.T) {
	sys := realSystem()
	sys.inspect = func(string) fileSystem { return fileSystem{pinsParents: true} }
	newFixture(t, "a/b/c/n.md").start(Options{pollEvery: 5 * ms}, sys).wantPolling("a/b", "renamed")
}
