package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// pollEvery is how often a command looks for a daemon, or for its turn at the state.
const pollEvery = 25 * time.Millisecond

var errNoDaemon = errors.New("no daemon is running; start one with `syncd serve DIR`")

// action is what a command does once it is connected.
type action func(ctx context.Context, args []string) error

// inVault runs an action against one vault: the daemon's, or with no daemon
// the one that --vault names.
func (a *app) inVault(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := a.connect(cmd.Context()); err != nil {
			return err
		}
		return do(cmd.Context(), args)
	}
}

// onState runs an action that is about no one vault, with or without a daemon.
func (a *app) onState(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cfg, err := a.config()
		if err == nil {
			err = a.reach(cmd.Context(), cfg, func() (string, error) { return "", nil })
		}
		if err != nil {
			return err
		}
		return do(cmd.Context(), args)
	}
}

// clientOf returns a client of a running daemon.
func clientOf(info daemon.Info, token string) (*client.Client, error) {
	return client.New(client.Options{URL: info.URL, Token: token, CertFile: info.Cert})
}

func (a *app) dial(cfg config.Config) (err error) {
	if err := a.refuseEmptyToken("SYNCD_TOKEN"); err != nil {
		return err
	}
	info, ok := daemon.Find(cfg.State)
	if !ok {
		return errNoDaemon
	}
	token := cfg.Token
	if token == "" {
		if token, err = auth.OwnerToken(cfg.State); err != nil {
			return err
		}
	}
	if a.api, err = clientOf(info, token); err == nil {
		a.api.Agent = a.flags.agent
	}
	return err
}

func (a *app) connect(ctx context.Context) error {
	cfg, err := a.config()
	if err == nil {
		err = a.reach(ctx, cfg, func() (string, error) { return a.folderToOpen(cfg) })
	}
	if err != nil || a.inProcess != nil {
		return err
	}
	return a.chooseVault(ctx)
}

func (a *app) folderToOpen(cfg config.Config) (string, error) {
	if a.flags.vault == "" {
		return "", fmt.Errorf("%w, or open a vault for this command alone with --vault DIR", errNoDaemon)
	}
	dir := configuredFolder(cfg, a.flags.vault)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%q is not a folder, and no daemon is running to know it by name", dir)
	}
	return dir, nil
}

// configuredFolder takes a vault's name in the config file, or else a folder.
func configuredFolder(cfg config.Config, vault string) string {
	if i := slices.IndexFunc(cfg.Vaults, func(v config.Vault) bool { return v.Name == vault }); i >= 0 {
		return cfg.Vaults[i].Path
	}
	return vault
}

// reach dials the daemon, or else opens the state and a folder itself. It waits
// its turn while another process has the state, which may prove to be a daemon.
func (a *app) reach(ctx context.Context, cfg config.Config, folder func() (string, error)) error {
	for {
		if err := a.dial(cfg); !errors.Is(err, errNoDaemon) {
			return err
		}
		dir, err := folder()
		if err == nil {
			err = a.openInProcess(ctx, cfg, dir)
		}
		if _, started := errors.AsType[*daemon.RunningError](err); !started && !errors.Is(err, daemon.ErrHeld) {
			return err
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}

func (a *app) openInProcess(ctx context.Context, cfg config.Config, dir string) error {
	stop := a.progress.Watch("Waiting for another syncd command", nil)
	handler, closer, err := daemon.Once(ctx, cfg, dir, daemon.Options{
		Version: currentVersion(),
		Log:     slog.New(slog.NewTextHandler(a.progress, &slog.HandlerOptions{Level: slog.LevelWarn})),
		Listening: func(_ string, set *vaults.Set) {
			stop()
			stop = a.progress.Watch("Scanning", scanned(set))
		},
	})
	stop()
	if err != nil {
		return err
	}
	a.inProcess, a.place = closer, newPlace(dir)
	if a.api, err = client.New(client.Options{Handler: handler, Token: cfg.Token}); err == nil {
		a.api.Agent = a.flags.agent
	}
	return err
}

// close ends this command's turn at a vault that it opened itself. It comes
// before long output, which a command that waits for its turn may be reading.
func (a *app) close() error {
	opened := a.inProcess
	if opened == nil {
		return nil
	}
	a.inProcess = nil
	return opened.Close()
}

type vaultList struct {
	Vaults []vaults.Info `json:"vaults"`
}

func (a *app) servedVaults(ctx context.Context) ([]vaults.Info, error) {
	var list vaultList
	_, err := a.api.Call(ctx, client.Request{Path: "/v1/vaults"}, &list)
	return list.Vaults, err
}

func (a *app) chooseVault(ctx context.Context) error {
	served, err := a.servedVaults(ctx)
	if err != nil {
		return err
	}
	vault, err := findVault(served, a.flags.vault)
	a.api.Vault, a.place = vault.Name, newPlace(vault.Path)
	if a.flags.vault == "" {
		a.place.warnOfNamesake = func(arg string) {
			a.warn("%q is looked for in the vault %s, not in this folder; --vault chooses the vault", arg, vault.Path)
		}
	}
	return err
}

// findVault returns the vault with that name or folder. Given neither, it is
// the one that holds the current folder, else the first.
func findVault(served []vaults.Info, wanted string) (vaults.Info, error) {
	dir := engine.RealPath(cmp.Or(wanted, "."))
	i := slices.IndexFunc(served, func(v vaults.Info) bool { return v.Name == wanted })
	if i < 0 {
		i = slices.IndexFunc(served, func(v vaults.Info) bool {
			rel, inside := within(engine.RealPath(v.Path), dir)
			return v.Path != "" && inside && (wanted == "" || rel == ".")
		})
	}
	switch {
	case i >= 0:
		return served[i], nil
	case len(served) == 0:
		return vaults.Info{}, errors.New("the daemon serves no vault; add one with `syncd vault add DIR`")
	case wanted == "":
		return served[0], nil
	}
	names := make([]string, len(served))
	for i, v := range served {
		names[i] = v.Name
	}
	return vaults.Info{}, fmt.Errorf("the daemon does not serve %q, only %s; add a folder with `syncd vault add DIR`", wanted, strings.Join(names, ", "))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
