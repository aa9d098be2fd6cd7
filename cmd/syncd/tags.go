package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newTagsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tags",
		Short: "List tags, or rename one",
		Example: `  syncd tags
  syncd tags rename garden/pest garden/visitor`,
		Args: cobra.NoArgs,
	}
	limit := limitFlag(cmd, 0)
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		var rows []row
		total, err := list(ctx, a, client.Request{Path: "/v1/tags"}, *limit, func(page engine.TagList) {
			for _, tag := range page.Tags {
				rows = append(rows, row{terminal.Cyan.Of(tag.Tag), cell(tag.Count)})
			}
		})
		if err == nil {
			a.out.Table([]string{"TAG", "NOTES"}, rows)
			a.footer(total, *limit, "tags")
		}
		return err
	})

	rename := &cobra.Command{
		Use:               "rename OLD NEW",
		Short:             "Rename a tag, and those under it, in every note",
		Long:              "Rename a tag, and those under it, in bodies and frontmatter. The changes are shown first.",
		Example:           "  syncd tags rename garden/pest garden/visitor --yes",
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeTags,
	}
	dryRun, yes := a.writeFlags(rename), yesFlag(rename)
	rename.RunE = a.inVault(func(ctx context.Context, args []string) error {
		return a.writeMany(ctx, *dryRun, *yes, func(dryRun bool) (client.Request, error) {
			return client.Post(engine.RenameTag{From: args[0], To: args[1]}, dryRun)
		})
	})
	cmd.AddCommand(rename)
	return cmd
}
