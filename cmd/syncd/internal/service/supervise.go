package service

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
	"github.com/gofrs/flock"
)

// A folder holds all of a supervisor's files.
type folder string

const (
	definitionFile = "service.json"
	lockFile       = "lock"       // held by the supervisor
	pidFile        = "daemon.pid" // there while the daemon runs
	stopFile       = "stop"       // asks the supervisor to end
	logFile        = "syncd.log"

	definitionVersion = 1
	// maxLog is the size past which the log is set aside when the daemon starts.
	maxLog    = 8 << 20
	stopCheck = 500 * time.Millisecond
)

// SupervisedFlag is the flag by which `syncd serve` stops when its standard input
// ends. Windows has no signal for a program without a window.
const SupervisedFlag = "supervised"

// supervised is the content of definitionFile.
type supervised struct {
	Version int      `json:"version"`
	Command []string `json:"command"`
}

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) command() ([]string, error) {
	var s supervised
	text, err := os.ReadFile(f.path(definitionFile))
	if err == nil {
		err = json.Unmarshal(text, &s)
	}
	if err == nil && (s.Version != definitionVersion || len(s.Command) == 0) {
		err = fmt.Errorf("it has version %d, and a command of %d words", s.Version, len(s.Command))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w; run `syncd service install` again", f.path(definitionFile), err)
	}
	return s.Command, nil
}

// supervised asks for a shared lock, so that those who look do not take each other for a supervisor.
func (f folder) supervised() bool {
	lock := flock.New(f.path(lockFile))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Supervise runs the daemon that is defined in dir, and starts it again whenever it
// fails, until ctx ends or the service is stopped. It returns once the daemon has ended.
func Supervise(ctx context.Context, dir string) error {
	f := folder(dir)
	if _, err := os.Stat(f.path(definitionFile)); err != nil {
		return errNotInstalled
	}
	lock := flock.New(f.path(lockFile))
	defer lock.Close()
	brief, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if locked, err := lock.TryLockContext(brief, 20*time.Millisecond); !locked {
		return fmt.Errorf("the service is running already: %w", err)
	}
	if err := errors.Join(os.RemoveAll(f.path(stopFile)), os.RemoveAll(f.path(pidFile))); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		f.awaitStop(ctx)
		stop()
	}()
	defer func() { stop(); <-watched }()

	delay := backoff.NewExponentialBackOff(backoff.WithInitialInterval(time.Second), backoff.WithMaxElapsedTime(0))
	err := backoff.Retry(func() error {
		start := time.Now()
		err := f.runDaemon(ctx)
		if time.Since(start) > delay.MaxInterval {
			delay.Reset()
		}
		return err
	}, backoff.WithContext(delay, ctx))
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func (f folder) awaitStop(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(stopCheck):
		}
		if _, err := os.Stat(f.path(stopFile)); err == nil {
			return
		}
	}
}

// runDaemon runs the daemon once, and logs why if it fails.
func (f folder) runDaemon(ctx context.Context) (err error) {
	if info, err := os.Stat(f.path(logFile)); err == nil && info.Size() > maxLog {
		_ = os.Rename(f.path(logFile), f.path(logFile+".old")) // if it is open elsewhere, it grows until the next start
	}
	log, err := os.OpenFile(f.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	defer func() {
		if err != nil && ctx.Err() == nil {
			slog.New(slog.NewTextHandler(log, nil)).Error("the daemon failed, and will be started again", "error", err)
		}
	}()
	argv, err := f.command()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, argv[0], append(argv[1:], "--"+SupervisedFlag)...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, windowless()
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = stdin.Close
	if err := cmd.Start(); err != nil {
		return err
	}
	defer os.Remove(f.path(pidFile))
	_ = os.WriteFile(f.path(pidFile), []byte(strconv.Itoa(cmd.Process.Pid)), 0o600) // only `service status` reads it
	return cmd.Wait()
}

// withoutSettings drops the SYNCD_ variables of a shell, which the service will not have at the next login.
func withoutSettings(environment []string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool { return strings.HasPrefix(variable, "SYNCD_") })
}
