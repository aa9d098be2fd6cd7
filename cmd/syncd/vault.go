package main

import (
	"context"
	"net/http"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
)

func newVaultCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:         "vault",
		Short:       "Add, list and remove the daemon's vaults",
		Example:     "  syncd vault add ~/Work --name work\n  syncd search budget --vault work\n  syncd vault remove work",
		Annotations: noVault("add and remove take the vault as an argument, and list shows them all"),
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
