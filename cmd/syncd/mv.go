package main

import (
	"context"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
)

func newMvCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mv FROM TO",
		Short: "Move a note, attachment or folder, and repair the links",
		Long:  "Move a note, attachment or folder, never over another, and rewrite the links to and from it.\nIf TO is a folder, or ends in /, FROM goes into it.",
		Example: `  syncd mv Slugs "Reference/Slugs and Snails.md" --dry-run
  syncd mv "Bee Hotel" Archive/`,
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeNotes,
	}
	dryRun, hash := a.writeFlags(cmd), ifMatchFlag(cmd)
	keepLinks := cmd.Flags().Bool("keep-links", false, "rewrite no link")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		from, err := a.place.note(args[0])
		if err != nil {
			return err
		}
		to, err := a.place.path(args[1])
		if err != nil {
			return err
		}
		if strings.HasSuffix(args[1], "/") || a.place.isFolder(to) && !strings.EqualFold(from, to) {
			to += "/"
		}
		return a.write(ctx, client.Request{Method: http.MethodPost, Path: "/v1/move", Header: ifMatch(*hash), JSON: struct {
			From        string `json:"from"`
			To          string `json:"to"`
			UpdateLinks bool   `json:"update_links"`
			DryRun      bool   `json:"dry_run"`
		}{from, to, !*keepLinks, *dryRun}})
	})
	return cmd
}
