package main

import (
	"cmp"
	"context"
	"io"
	"log/slog"
	"sync"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/service"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// daemonFlags defines the flags that serve and service install share. The
// function it returns applies those that were given, and the vaults.
func daemonFlags(a *app, cmd *cobra.Command) func(dirs []string) (config.Config, error) {
	flags := cmd.Flags()
	addr := flags.String("addr", "", "listen on `HOST:PORT`; port 0 picks a free one (default "+config.DefaultAddr+")")
	readOnly := flags.Bool("read-only", false, "refuse every write")
	poll := flags.Bool("poll", false, "look for changes on a timer, for file systems that report none")
	remote := flags.Bool("allow-remote", false, "listen beyond loopback without TLS")
	cert := flags.String("tls-cert", "", "serve HTTPS with the certificate in `FILE`")
	key := flags.String("tls-key", "", "the certificate's key `FILE`")
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

	return func(dirs []string) (config.Config, error) {
		cfg, err := a.config()
		if err != nil {
			return cfg, err
		}
		if flags.Changed("addr") {
			if err := config.CheckAddr(*addr); err != nil {
				return cfg, usagef("--addr: %w", err)
			}
			cfg.Addr = *addr
		}
		if flags.Changed("read-only") {
			cfg.ReadOnly = *readOnly
		}
		if flags.Changed("poll") {
			cfg.Poll = *poll
		}
		if flags.Changed("allow-remote") {
			cfg.AllowRemote = *remote
		}
		cfg.TLSCert, cfg.TLSKey = cmp.Or(*cert, cfg.TLSCert), cmp.Or(*key, cfg.TLSKey)
		var named []config.Vault
		for _, dir := range a.withVaultFlag(dirs) {
			named = append(named, config.Vault{Path: dir})
		}
		cfg.Vaults = append(named, cfg.Vaults...)
		return cfg, nil
	}
}

func (a *app) withVaultFlag(dirs []string) []string {
	if a.flags.vault == "" {
		return dirs
	}
	return append([]string{a.flags.vault}, dirs...)
}

func newServeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [VAULT...]",
		Short: "Run the daemon",
		Long: `Run the daemon until it is interrupted. It serves the folders given here, those in the
config file and those added with "syncd vault add". Nothing of syncd's is kept in a vault.`,
		Example: `  syncd serve ~/Notes
  syncd serve ~/Notes ~/Work --read-only
  syncd serve /mnt/nas/notes --poll`,
		Args: arguments(0, -1),
	}
	settings := daemonFlags(a, cmd)
	verbose := cmd.Flags().BoolP("verbose", "v", false, "log more")
	supervised := cmd.Flags().Bool(service.SupervisedFlag, false, "stop when standard input ends")
	_ = cmd.Flags().MarkHidden(service.SupervisedFlag) // fails only for a flag that is not defined
	cmd.RunE = func(cmd *cobra.Command, dirs []string) error {
		cfg, err := settings(dirs)
		if err != nil {
			return err
		}
		level := slog.LevelInfo
		if *verbose {
			level = slog.LevelDebug
		}
		ctx, cancel := context.WithCancel(cmd.Context())
		var background sync.WaitGroup
		defer background.Wait()
		defer cancel()
		if *supervised {
			go func() { // nothing can interrupt the read, so nothing waits for it
				_, _ = io.Copy(io.Discard, a.stdin)
				cancel()
			}()
		}
		background.Go(func() { tendMemory(ctx) })
		return daemon.Run(ctx, cfg, daemon.Options{
			Version: currentVersion(),
			Log:     slog.New(slog.NewTextHandler(a.progress, &slog.HandlerOptions{Level: level})),
			Listening: func(url string, set *vaults.Set) {
				a.out.Printf("listening on %s\n", url)
				_ = a.out.Flush()
				if a.err.Terminal {
					background.Go(func() { a.announce(ctx, set) })
				}
			},
		})
	}
	return cmd
}

// announce shows a person the first scan, and then what to try.
func (a *app) announce(ctx context.Context, set *vaults.Set) {
	stop := a.progress.Watch("Scanning", scanned(set))
	for _, e := range set.All() {
		_ = e.Ready(ctx) // the vault's state, below, tells of a failure
	}
	stop()
	if ctx.Err() != nil {
		return
	}
	served := set.List(engine.Caller{})
	for _, v := range served {
		a.hint("%s: %s, %s", v.Name, cmp.Or(v.Error, v.State), count(v.Notes, "note"))
	}
	if len(served) == 0 {
		a.hint("No vault yet. In another terminal: syncd vault add DIR")
	} else {
		a.hint("In another terminal, try `syncd search WORD`, or `syncd open` for the web page.")
	}
}

// scanned measures the first scans that are running.
func scanned(set *vaults.Set) func() (done, total int) {
	return func() (done, total int) {
		for _, e := range set.All() {
			if scan := e.Status(engine.Caller{}).Scan; scan != nil {
				done, total = done+scan.Done, total+scan.Total
			}
		}
		return done, total
	}
}
