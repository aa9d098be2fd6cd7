package service

import (
	"bytes"
	"context"
	"debug/pe"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// On Windows the service is a value under the user's Run key, which needs no
// administrator, and a supervisor of syncd's own (supervise.go). Task Scheduler would
// restart a task only if it could not be launched, keeps no log, and lowers its priority.
//
// Windows opens a console for any console program that it starts. So the Run key names
// syncdw.exe, a copy of syncd.exe that is marked as a windowed program, and opens none.

const runKey = `HKCU\Software\Microsoft\Windows\CurrentVersion\Run`

type windowsLogin struct{ Host }

func (w windowsLogin) dir() folder { return folder(filepath.Join(w.LocalData, "syncd-service")) }

func (w windowsLogin) file() string { return w.dir().path(definitionFile) }

func (w windowsLogin) logs() string { return "notepad " + WindowsWord(w.dir().path(logFile)) }

func (w windowsLogin) launcher() string { return w.dir().path("syncdw.exe") }

func (windowsLogin) definition(argv []string) (string, error) {
	text, err := json.MarshalIndent(supervised{Version: definitionVersion, Command: argv}, "", "  ")
	return string(text) + "\n", err
}

func (w windowsLogin) enable(ctx context.Context) error {
	if err := w.stop(ctx); err != nil {
		return err
	}
	// The supervisor finds its folder from its own path, as a Run value may have only 260 characters.
	if _, err := w.Run(ctx, "reg", "add", runKey, "/v", label, "/t", "REG_SZ", "/d", `"`+w.launcher()+`" service run`, "/f"); err != nil {
		return err
	}
	return w.start(ctx)
}

func (w windowsLogin) disable(ctx context.Context) error {
	var unregistered error
	if _, err := w.Run(ctx, "reg", "query", runKey, "/v", label); err == nil {
		_, unregistered = w.Run(ctx, "reg", "delete", runKey, "/v", label, "/f")
	}
	return errors.Join(unregistered, w.stop(ctx), whileExiting(ctx, func() error { return os.RemoveAll(w.launcher()) }))
}

// start makes the launcher anew, so that it follows an upgrade.
func (w windowsLogin) start(ctx context.Context) error {
	if w.dir().supervised() {
		return nil
	}
	command, err := w.dir().command()
	if err != nil {
		return err
	}
	image, err := os.ReadFile(command[0])
	if err != nil {
		return err
	}
	if err := markWindowed(image); err != nil {
		return fmt.Errorf("%s is no Windows program: %w", command[0], err)
	}
	if err := whileExiting(ctx, func() error { return os.WriteFile(w.launcher(), image, 0o755) }); err != nil {
		return err
	}
	cmd := exec.Command(w.launcher(), "service", "run")
	cmd.Dir, cmd.Env = string(w.dir()), withoutSettings(os.Environ())
	if err := cmd.Start(); err != nil {
		return err
	}
	defer cmd.Process.Release() //nolint:errcheck // it only closes a handle
	return await(ctx, "the service has not started; see why with: "+w.logs(), func() bool { return w.dir().daemonPID() != 0 })
}

func (w windowsLogin) stop(ctx context.Context) error {
	if !w.dir().supervised() {
		return nil
	}
	if err := os.WriteFile(w.dir().path(stopFile), nil, 0o600); err != nil {
		return err
	}
	return await(ctx, "the service is still running", func() bool { return !w.dir().supervised() })
}

func (w windowsLogin) inspect(_ context.Context, status *Status) error {
	status.PID = w.dir().daemonPID()
	status.Running = status.PID != 0
	switch {
	case status.Running:
		status.State = "running"
	case w.dir().supervised():
		status.State = "failed, and about to be started again"
	default:
		status.State = "stopped"
	}
	return nil
}

// daemonPID returns 0 unless a supervisor has the daemon running.
func (f folder) daemonPID() int {
	if !f.supervised() {
		return 0
	}
	text, _ := os.ReadFile(f.path(pidFile))
	pid, _ := strconv.Atoi(string(text))
	return pid
}

// markWindowed sets the subsystem in the header of a Windows program.
func markWindowed(image []byte) error {
	if _, err := pe.NewFile(bytes.NewReader(image)); err != nil {
		return err
	}
	// The DOS header points at the signature, which the file header and the optional header follow.
	const pointerAt, signatureSize, subsystemAt = 0x3c, 4, 68
	at := int(binary.LittleEndian.Uint32(image[pointerAt:])) + signatureSize + binary.Size(pe.FileHeader{}) + subsystemAt
	binary.LittleEndian.PutUint16(image[at:], pe.IMAGE_SUBSYSTEM_WINDOWS_GUI)
	return nil
}

// whileExiting repeats a change to the launcher, which Windows holds for a moment after it has let go of its lock.
func whileExiting(ctx context.Context, change func() error) error {
	return backoff.Retry(change, backoff.WithContext(backoff.WithMaxRetries(backoff.NewConstantBackOff(50*time.Millisecond), 100), ctx))
}
