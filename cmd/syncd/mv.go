package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/engine"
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
		_, err = a.post(ctx, engine.Move{From: from, To: to, KeepLinks: *keepLinks, IfMatch: *hash}, *dryRun)
		return err
	})
	return cmd
}
