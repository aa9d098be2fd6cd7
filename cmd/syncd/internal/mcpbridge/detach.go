package mcpbridge

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const maxLog = 4 << 20

// StartDaemon runs this program with args, detached so that it outlives its
// first client, and waits until found reports a daemon. If several are started
// at once, the state's lock leaves one, and all of their callers find it.
func StartDaemon(ctx context.Context, args, env []string, logFile string, found func() bool) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(logFile), 0o700); err != nil {
		return err
	}
	var start int64
	if info, err := os.Stat(logFile); err == nil {
		if start = info.Size(); start > maxLog && os.Rename(logFile, logFile+".old") == nil {
			start = 0
		}
	}
	log, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(self, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = env, log, log, detached()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start the daemon: %w", err)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	go func() {
		_ = cmd.Wait() // the log says why
		time.AfterFunc(time.Second, cancel)
	}()
	if Await(ctx, found) {
		return nil
	}
	said, _ := os.ReadFile(logFile)
	said = said[min(len(said), max(int(start), len(said)-2000)):]
	return fmt.Errorf("the daemon did not start; %s says:\n%s", logFile, bytes.TrimSpace(said))
}

// Await reports whether found became true before ctx ended.
func Await(ctx context.Context, found func() bool) bool {
	for !found() {
		select {
		case <-ctx.Done():
			return found()
		case <-time.After(25 * time.Millisecond):
		}
	}
	return true
}
