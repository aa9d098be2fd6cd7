package main

import (
	"context"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
)

func newVaultCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "vault",
		Short:   "Add, list and remove the daemon's vaults",
		Example: "  syncd vault add ~/Work --name work\n  syncd search budget --vault work\n  syncd vault remove work",
	}
	var name string
	add := &cobra.Command{
		Use:               "add DIR",
		Short:             "Serve a folder, now and after restarts",
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: a.onState(func(ctx context.Context, args []string) error {
			dir, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			req := client.Request{Method: http.MethodPost, Path: "/v1/vaults", JSON: struct {
				Name string `json:"name,omitempty"`
				Path string `json:"path"`
			}{name, dir}}
			_, err = call(ctx, a, req, func(v vaults.Info) { a.out.Printf("added %s as %s\n", v.Path, terminal.Bold.Of(v.Name)) })
			return err
		}),
	}
	add.Flags().StringVar(&name, "name", "", "the vault's `NAME` (default: the folder's)")
	cmd.AddCommand(add, &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the vaults, the default first",
		Args:    cobra.NoArgs,
		RunE: a.onState(func(ctx context.Context, _ []string) error {
			_, err := call(ctx, a, client.Request{Path: "/v1/vaults"}, func(list vaultList) {
				var rows []row
				for _, v := range list.Vaults {
					rows = append(rows, row{terminal.Bold.Of(v.Name), stateStyle(v.State), cell(v.Notes), cell(v.Path), terminal.Red.Of(v.Error)})
				}
				a.out.Table([]string{"NAME", "STATE", "NOTES", "FOLDER"}, rows)
				a.footer(len(rows), 0, "vaults")
			})
			return err
		}),
	}, &cobra.Command{
		Use:               "remove {NAME | DIR}",
		Aliases:           []string{"rm"},
		Short:             "Stop serving a vault; its files and history stay",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeVaults,
		RunE: a.onState(func(ctx context.Context, args []string) error {
			served, err := a.servedVaults(ctx)
			if err != nil {
				return err
			}
			vault, err := findVault(served, args[0])
			if err != nil {
				return err
			}
			_, err = call(ctx, a, client.Request{Method: http.MethodDelete, Path: "/v1/vaults/" + vault.Name}, func(v vaults.Info) {
				a.out.Printf("removed %s\n", v.Name)
				if v.Configured {
					a.warn("the config file or the daemon's command line names it, so it is back at the next start")
				}
			})
			return err
		}),
	})
	return cmd
}

func newOpenCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "open",
		Short:   "Open the web page, signed in",
		Long:    "Open the web page in $BROWSER or the default browser, with a sign-in link that works once.",
		Example: "  syncd open\n  syncd open --print",
		Args:    cobra.NoArgs,
	}
	printOnly := cmd.Flags().Bool("print", false, "only print the link")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		ctx := cmd.Context()
		cfg, err := a.config()
		if err == nil {
			err = a.dial(cfg)
		}
		if err != nil {
			return err
		}
		_, err = call(ctx, a, client.Request{Method: http.MethodPost, Path: "/v1/signin-links"}, func(link struct{ URL string }) {
			a.out.Printf("%s\n", link.URL)
			if parsed, err := url.Parse(link.URL); *printOnly || err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
				return
			}
			if err := a.browser(link.URL).Start(); err != nil {
				a.warn("cannot start a browser (%v); open the link yourself", err)
			}
		})
		return err
	}
	return cmd
}

func (a *app) browser(link string) *exec.Cmd {
	switch {
	case a.getenv("BROWSER") != "":
		return exec.Command(a.getenv("BROWSER"), link)
	case runtime.GOOS == "darwin":
		return exec.Command("open", link)
	case runtime.GOOS == "windows":
		return exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	return exec.Command("xdg-open", link)
}
