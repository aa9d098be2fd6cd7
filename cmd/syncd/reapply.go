package main

import (
	"context"
	"net/http"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

func newReapplyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reapply REVISION",
		Short: "Bring back an edit that an editor's save overwrote",
		Long: `Merge an overwritten edit into its note as that is now. If the same lines have been
changed since, nothing is written. With --dismiss, only take it off the list.

"syncd check --kind overwritten_edit" lists the edits and their revisions.`,
		Example: `  syncd reapply 41 --dry-run
  syncd reapply 41 --dismiss`,
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var revision uint64
	dryRun := a.writeFlags(cmd)
	dismiss := cmd.Flags().Bool("dismiss", false, "the edit was meant to go: change no file, and stop listing it")
	cmd.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		if revision, err = strconv.ParseUint(args[0], 10, 64); err != nil || revision == 0 {
			return usagef("%q is not a revision; `syncd check --kind overwritten_edit` lists them", args[0])
		}
		return nil
	}
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		if !*dismiss {
			_, err := a.post(ctx, engine.Reapply{Revision: revision}, *dryRun)
			return err
		}
		req := client.Request{Method: http.MethodPost, Path: "/v1/dismiss", JSON: struct {
			Revision uint64 `json:"revision"`
			DryRun   bool   `json:"dry_run"`
		}{revision, *dryRun}}
		_, err := call(ctx, a, req, func(d engine.Dismissed) {
			verb := "dismissed"
			if d.DryRun {
				verb = "would dismiss"
			}
			a.out.Printf("%s %s, from revision %d of %s\n", verb, count(d.Writes, "overwritten edit"), revision, a.file(d.Path))
		})
		return err
	})
	return cmd
}
