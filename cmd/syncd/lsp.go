package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/lspserver"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpbridge"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// firstScanWait is how long an editor's first question waits for a vault that is still being read.
const firstScanWait = 3 * time.Second

func newLSPCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve the Language Server Protocol on stdio, for an editor",
		Long: `Serve the Language Server Protocol on stdio, as a client of the one daemon, which it starts if none runs.
The vault is the served one that holds the workspace, else --vault, else the workspace if it has .obsidian.`,
		Example: "  syncd lsp\n  syncd lsp --vault ~/Notes --no-merge",
		Args:    cobra.NoArgs,
	}
	noMerge := cmd.Flags().Bool("no-merge", false, "never bring a change on disk into an unsaved buffer; only warn of it")
	cmd.Flags().Bool("stdio", true, "accepted because VS Code adds it; there is no other transport")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		cfg, err := a.config()
		if err = cmp.Or(err, a.refuseEmptyToken("SYNCD_TOKEN")); err != nil {
			return err
		}
		link := &lspLink{mcpLink{app: a, cfg: cfg}}
		if auth.Named(cfg.State, cfg.Token) {
			link.token = cfg.Token
		}
		return lspserver.Run(cmd.Context(), a.stdin, a.stdout, lspserver.Options{Version: currentVersion(), NoMerge: *noMerge, Connect: link.connect})
	}
	return cmd
}

// An lspLink finds and starts the daemon as the MCP bridge does, and picks the vault for an editor.
type lspLink struct{ mcpLink }

func (l *lspLink) connect(ctx context.Context, search lspserver.Search) (*lspserver.Vault, error) {
	if _, running := daemon.Find(l.cfg.State); !running && (!search.Start || !l.mayHaveVault(search)) {
		return nil, lspserver.ErrNoVault
	}
	info, err := l.daemon(ctx)
	if err != nil {
		return nil, err
	}
	// Only the owner is told where the vaults are. All else is asked with the given token.
	owner := l.cfg.Token
	if owner == "" || l.token != "" {
		if owner, err = auth.OwnerToken(l.cfg.State); err != nil {
			return nil, err
		}
	}
	if l.app.api, err = clientOf(info, owner); err != nil {
		return nil, err
	}
	served, err := l.app.servedVaults(ctx)
	if err != nil {
		return nil, err
	}
	readOnly, err := l.isReadOnly(ctx, info)
	if err != nil {
		return nil, err
	}
	l.serveArgs = l.argsFor(served, readOnly)
	vault, err := l.choose(ctx, served, search)
	if err != nil {
		return nil, err
	}
	l.home = vault
	l.awaitScan(ctx, vault)
	api, err := clientOf(info, cmp.Or(l.token, owner))
	if err != nil {
		return nil, err
	}
	api.Vault = vault.Name
	at := newPlace(vault.Path)
	return &lspserver.Vault{API: api, Dir: at.root, Locate: at.local}, nil
}

// mayHaveVault reports whether a new daemon could serve anything. An editor may start
// the server for any Markdown file, and that alone is no reason for a daemon.
func (l *lspLink) mayHaveVault(search lspserver.Search) bool {
	_, err := os.Stat(filepath.Join(l.cfg.State, "vaults.json"))
	return !errors.Is(err, os.ErrNotExist) || len(l.cfg.Vaults)+len(l.serveArgs) > 0 || l.app.flags.vault != "" || slices.ContainsFunc(search.Folders, hasObsidian)
}

func hasObsidian(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, ".obsidian"))
	return err == nil && info.IsDir()
}

// choose returns the vault that it had before, or else the first of: the one that holds
// the workspace, --vault, a workspace with .obsidian, and the one that holds an open file.
func (l *lspLink) choose(ctx context.Context, served []vaults.Info, search lspserver.Search) (vaults.Info, error) {
	if l.home.Path != "" {
		search.Folders, search.Files = []string{l.home.Path}, nil
	}
	if vault, found := holding(served, search.Folders); found {
		return vault, nil
	}
	if i := slices.IndexFunc(search.Folders, hasObsidian); i >= 0 && l.app.flags.vault == "" {
		l.app.flags.vault = search.Folders[i]
	}
	if l.app.flags.vault != "" && (l.home.Path == "" || search.Start) {
		return l.findOrAdd(ctx, l.app.flags.vault)
	}
	if vault, found := holding(served, search.Files); found {
		return vault, nil
	}
	return vaults.Info{}, lspserver.ErrNoVault
}

// holding returns the vault that holds the first of the paths that any does.
func holding(served []vaults.Info, paths []string) (vaults.Info, bool) {
	for _, path := range paths {
		for _, v := range served {
			if _, inside := within(engine.RealPath(v.Path), engine.RealPath(path)); inside {
				return v, true
			}
		}
	}
	return vaults.Info{}, false
}

func (l *lspLink) awaitScan(ctx context.Context, vault vaults.Info) {
	scanning := func(v vaults.Info) bool {
		return v.Name == vault.Name && (v.State == "opening" || v.State == "scanning")
	}
	if !scanning(vault) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, firstScanWait)
	defer cancel()
	mcpbridge.Await(ctx, func() bool {
		served, err := l.app.servedVaults(ctx)
		return err != nil || !slices.ContainsFunc(served, scanning)
	})
}
