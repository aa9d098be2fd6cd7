package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
)

const (
	lockFile    = "lock"
	infoFile    = "daemon.json"
	infoVersion = 1

	// lockWait is for a holder that is no daemon: a command, or a daemon that is
	// starting or stopping.
	lockWait = 30 * time.Second
)

// ErrHeld says that a holder that is no daemon did not let go in time.
var ErrHeld = errors.New("another syncd has held the state directory")

// Info says where a running daemon is.
type Info struct {
	URL  string `json:"url"`
	PID  int    `json:"pid"`
	Cert string `json:"cert,omitempty"` // the file of its TLS certificate
}

// RunningError says that a daemon has the state directory.
type RunningError struct {
	Info
	State string
}

func (e *RunningError) Error() string {
	return fmt.Sprintf("syncd is already running on %s (pid %d) with the state directory %s; stop it, or use another --state", e.URL, e.PID, e.State)
}

// Find returns the state directory's daemon, if one is running.
func Find(stateDir string) (Info, bool) {
	var info Info
	if statefile.Read(filepath.Join(stateDir, infoFile), infoVersion, &info) != nil {
		return Info{}, false
	}
	// A killed daemon leaves its file but not its lock. A shared lock is asked
	// for, so that those who look do not take each other for a daemon.
	lock := flock.New(filepath.Join(stateDir, lockFile))
	defer lock.Close()
	if free, err := lock.TryRLock(); free || err != nil {
		return Info{}, false
	}
	return info, true
}

func lockState(ctx context.Context, stateDir string) (*flock.Flock, error) {
	if err := os.MkdirAll(stateDir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the state directory: %w", err)
	}
	lock := flock.New(filepath.Join(stateDir, lockFile))
	for start, seen := time.Now(), 0; ; {
		locked, err := lock.TryLock()
		if err != nil {
			return nil, fmt.Errorf("cannot lock the state directory: %w", err)
		}
		if locked {
			withdraw(stateDir) // a killed daemon's address
			return lock, nil
		}
		// A new holder takes a moment to remove a dead one's address.
		if info, ok := Find(stateDir); !ok {
			seen = 0
		} else if seen++; seen == 5 {
			return nil, &RunningError{info, stateDir}
		}
		if time.Since(start) > lockWait {
			return nil, fmt.Errorf("%w %s for %v; wait for it, or use another --state", ErrHeld, stateDir, lockWait)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// announce writes the daemon's address, and again whenever that has failed or
// the file has been harmed, until stop is called.
func announce(stateDir string, info Info, log *slog.Logger) (stop func()) {
	path := filepath.Join(stateDir, infoFile)
	if err := statefile.Save(path, infoVersion, info); err != nil {
		log.Warn("commands cannot find this daemon until its state directory can be written", "error", err)
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			select {
			case <-quit:
				return
			case <-time.After(5 * time.Second):
			}
			var found Info
			if statefile.Read(path, infoVersion, &found) != nil {
				_ = statefile.Save(path, infoVersion, info)
			}
		}
	}()
	return func() {
		close(quit)
		<-done
		withdraw(stateDir)
	}
}

// withdraw may fail: without the lock, the file misleads no one.
func withdraw(stateDir string) { _ = os.Remove(filepath.Join(stateDir, infoFile)) }
