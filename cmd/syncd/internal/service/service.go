// Package service runs the daemon in the background for one user, under systemd,
// launchd or, on Windows, a supervisor of its own. Every argument reaches the daemon as it was given, whatever
// characters it holds, and the daemon is started again if it fails.
package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v4"
)

var errNotInstalled = errors.New("the service is not installed; install it with: syncd service install VAULT")

// Host is the machine and the user that the service is for.
type Host struct {
	OS         string // as in runtime.GOOS
	Home       string
	ConfigHome string // $XDG_CONFIG_HOME, if set
	LocalData  string // %LOCALAPPDATA%
	UID        int
	// Run runs the system's service tool and returns its output; nil is os/exec.
	Run func(ctx context.Context, argv ...string) (string, error)
}

// Status is what the system says of the service.
type Status struct {
	Installed bool   `json:"installed"`
	Running   bool   `json:"running"`
	State     string `json:"state,omitempty"` // in the system's words
	PID       int    `json:"pid,omitempty"`
	File      string `json:"file"`
	Logs      string `json:"logs"` // the command that shows them
}

// A supervisor is systemd, launchd or syncd's own.
type supervisor interface {
	file() string
	logs() string
	definition(argv []string) (string, error)
	enable(ctx context.Context) error // at login, and (re)start now
	disable(ctx context.Context) error
	start(ctx context.Context) error
	stop(ctx context.Context) error
	inspect(ctx context.Context, status *Status) error
}

// Service is syncd's service on one host.
type Service struct{ supervisor supervisor }

// New returns the host's service.
func New(host Host) (*Service, error) {
	if host.Run == nil {
		host.Run = run
	}
	switch host.OS {
	case "linux":
		return &Service{systemd{host}}, nil
	case "darwin":
		return &Service{launchd{host}}, nil
	case "windows":
		host.LocalData = cmp.Or(host.LocalData, filepath.Join(host.Home, "AppData", "Local"))
		return &Service{windowsLogin{host}}, nil
	}
	return nil, fmt.Errorf("there is no service for %s; have the system run `syncd serve` at login", host.OS)
}

// Definition returns the unit, property list or JSON that would run argv.
func (s *Service) Definition(argv []string) (string, error) { return s.supervisor.definition(argv) }

// Install runs argv now and at every login, in place of an earlier install.
func (s *Service) Install(ctx context.Context, argv []string) error {
	text, err := s.Definition(argv)
	if err != nil {
		return err
	}
	file := s.supervisor.file()
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		return err
	}
	if err := s.supervisor.enable(ctx); err != nil {
		return fmt.Errorf("wrote %s, but could not start it: %w", file, err)
	}
	return nil
}

// Uninstall stops the service and removes its definition. The definition goes
// even if the supervisor cannot be reached, so a failed install can be undone.
func (s *Service) Uninstall(ctx context.Context) error {
	if !s.installed() {
		return errNotInstalled
	}
	stopErr := s.supervisor.disable(ctx)
	if err := os.Remove(s.supervisor.file()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if stopErr != nil {
		return fmt.Errorf("removed %s, but could not stop it: %w", s.supervisor.file(), stopErr)
	}
	return nil
}

// Start starts the service, unless it is running.
func (s *Service) Start(ctx context.Context) error {
	if !s.installed() {
		return errNotInstalled
	}
	return s.supervisor.start(ctx)
}

// Stop stops the service until the next login or Start.
func (s *Service) Stop(ctx context.Context) error {
	if !s.installed() {
		return errNotInstalled
	}
	return s.supervisor.stop(ctx)
}

// Status asks the system about the service.
func (s *Service) Status(ctx context.Context) (Status, error) {
	status := Status{Installed: s.installed(), File: s.supervisor.file(), Logs: s.supervisor.logs()}
	if !status.Installed {
		return status, nil
	}
	err := s.supervisor.inspect(ctx, &status)
	return status, err
}

func (s *Service) installed() bool {
	_, err := os.Stat(s.supervisor.file())
	return err == nil
}

func run(ctx context.Context, argv ...string) (string, error) {
	out, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput()
	if err != nil && len(out) > 0 {
		err = errors.New(strings.TrimSpace(string(out)))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	return string(out), nil
}

// field returns the value on the first line of a tool's output that reads "key = value".
func field(output, key string) string {
	for line := range strings.Lines(output) {
		if k, value, ok := strings.Cut(line, "="); ok && strings.TrimSpace(k) == key {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// await gives the system some 45 seconds to bring something about.
func await(ctx context.Context, otherwise string, done func() bool) error {
	return backoff.Retry(func() error {
		if !done() {
			return errors.New(otherwise)
		}
		return nil
	}, backoff.WithContext(backoff.WithMaxRetries(backoff.NewConstantBackOff(50*time.Millisecond), 900), ctx))
}
