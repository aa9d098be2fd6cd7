package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/doctor"
	"github.com/syncd/syncd/cmd/syncd/internal/service"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

const startTime = 10 * time.Second

func (a *app) service() (*service.Service, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	return service.New(service.Host{
		OS: runtime.GOOS, Home: home, ConfigHome: a.getenv("XDG_CONFIG_HOME"), LocalData: a.getenv("LOCALAPPDATA"), UID: os.Getuid(),
	})
}

func newServiceCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "service",
		Short:   "Run the daemon in the background, from login on",
		Long:    "Run the daemon as your own service, with a log, and restarted if it fails.",
		Example: "  syncd service install ~/Notes\n  syncd service install ~/Notes --print\n  syncd service status",
	}
	verb := func(name, short string, do func(*service.Service, context.Context) error) *cobra.Command {
		every := noVault("the one service serves every vault")
		return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, Annotations: every, RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.service()
			if err == nil && do != nil {
				err = do(s, cmd.Context())
			}
			if err != nil {
				return err
			}
			status, err := a.printService(cmd.Context(), s)
			if err == nil && do == nil && !status.Running {
				return errFinding
			}
			return err
		}}
	}
	cmd.AddCommand(newInstallCommand(a),
		verb("uninstall", "Stop the service and remove it; history stays", (*service.Service).Uninstall),
		verb("start", "Start the service", (*service.Service).Start),
		verb("stop", "Stop the service until the next login", (*service.Service).Stop),
		verb("status", "Show the service; exit 1 unless it is running", nil))
	if runtime.GOOS == "windows" {
		cmd.AddCommand(&cobra.Command{
			Use: "run", Short: "Be the service; Windows runs this at login", Hidden: true, Args: cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				return service.Supervise(cmd.Context(), filepath.Dir(program()))
			},
		})
	}
	return cmd
}

func newInstallCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install [VAULT...]",
		Short: "Install the service and start it",
		Long:  "Install the service and start it, in place of an earlier one. It takes the arguments of serve.",
		Args:  arguments(0, -1),
	}
	settings := daemonFlags(a, cmd)
	printOnly := cmd.Flags().Bool("print", false, "only print the service's definition")
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		ctx := cmd.Context()
		cfg, err := settings(dirs)
		if err != nil {
			return err
		}
		argv, err := serveLine(cmd, cfg, a.withVaultFlag(dirs))
		if err != nil {
			return err
		}
		s, err := a.service()
		if err != nil {
			return err
		}
		if *printOnly {
			text, err := s.Definition(argv)
			a.out.Lines(text)
			return err
		}
		for _, dir := range a.withVaultFlag(dirs) {
			if info, err := os.Stat(dir); err != nil || !info.IsDir() {
				return fmt.Errorf("%q is not a folder", dir)
			}
		}
		if info, running := daemon.Find(cfg.State); running {
			if status, _ := s.Status(ctx); status.PID != info.PID {
				return fmt.Errorf("a daemon is already running (process %d), so the service could not start; stop it first", info.PID)
			}
		}
		for _, variable := range os.Environ() {
			if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "SYNCD_") && name != "SYNCD_STATE" && name != "SYNCD_CONFIG" {
				a.warn("the service will not see $%s; it reads %s", name, config.DefaultFile(a.getenv))
			}
		}
		for _, v := range cfg.Vaults {
			if grant := doctor.PrivacyGrant(runtime.GOOS, engine.RealPath(v.Path)); grant != "" {
				a.warn("macOS opens %s to the service only once you allow syncd %s, and again after each upgrade; `syncd doctor` checks that", v.Path, grant)
			}
		}
		if err := s.Install(ctx, argv); err != nil {
			return err
		}
		started := a.awaitDaemon(ctx, cfg.State)
		status, err := a.printService(ctx, s)
		if err == nil && !started {
			err = errors.New("the service is installed, but the daemon has not come up; see why with: " + status.Logs)
		}
		return err
	}
	return cmd
}

// serveLine returns the service's command. A service has another folder and
// environment than this shell, so every path is spelled out.
func serveLine(cmd *cobra.Command, cfg config.Config, dirs []string) (argv []string, err error) {
	absolute := func(path string) string {
		path, failure := filepath.Abs(path)
		err = errors.Join(err, failure)
		return path
	}
	argv = []string{program(), "serve", "--state", absolute(cfg.State)}
	if cfg.File != "" {
		argv = append(argv, "--config", cfg.File)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "addr", "read-only", "poll", "allow-remote":
			argv = append(argv, "--"+flag.Name+"="+flag.Value.String())
		case "tls-cert", "tls-key":
			argv = append(argv, "--"+flag.Name, absolute(flag.Value.String()))
		}
	})
	for _, dir := range dirs {
		argv = append(argv, absolute(dir))
	}
	return argv, err
}

// program prefers the name that syncd was run by, since a package manager's
// symlink outlives the versioned file behind it.
func program() string {
	self, _ := os.Executable()
	if found, err := exec.LookPath(os.Args[0]); err == nil && (self == "" || engine.RealPath(found) == engine.RealPath(self)) {
		if found, err = filepath.Abs(found); err == nil {
			return found
		}
	}
	return self
}

func (a *app) awaitDaemon(ctx context.Context, state string) bool {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	defer a.progress.Watch("Starting", nil)()
	for {
		if _, running := daemon.Find(state); running || sleep(ctx, pollEvery) != nil {
			return running
		}
	}
}

func (a *app) printService(ctx context.Context, s *service.Service) (service.Status, error) {
	status, err := s.Status(ctx)
	switch {
	case err != nil:
	case a.flags.json:
		err = a.printValue(status)
	case !status.Installed:
		a.out.Printf("not installed\n")
	default:
		state := terminal.Red.Of(status.State)
		if status.Running {
			state = terminal.Green.Of(fmt.Sprintf("running as process %d", status.PID))
		}
		a.out.Table(nil, []row{{terminal.Dim.Of("state"), state}, {terminal.Dim.Of("file"), cell(status.File)}, {terminal.Dim.Of("logs"), cell(status.Logs)}})
	}
	return status, err
}
