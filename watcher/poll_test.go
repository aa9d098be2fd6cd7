//go:build linux

package watcher

import (
	"bytes"
	"log/slog"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

func TestPollingOnRequest(t *testing.T) {
	newFixture(t).start(Options{Poll: true, pollEvery: 5 * ms}, realSystem()).wantPolling("", "asked for")
}

func TestAFolderIsPolledUntilThereAreWatchesAgain(t *testing.T) {
	var raised atomic.Bool
	sys := altered(func(f *feed) {
		f.notifier = hooked{f.notifier, func(dir string) error {
			if strings.HasSuffix(dir, "/Archive/2019") && !raised.Load() {
				return syscall.ENOSPC
			}
			return nil
		}}
	})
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
	sys.open = func(root, scratch string) (feed, error) {
		if !raised.Load() {
			return feed{}, syscall.EMFILE
		}
		return openFsnotify(root, scratch)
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
