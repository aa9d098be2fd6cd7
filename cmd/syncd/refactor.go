package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

func newRenameCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rename",
		Short: "Rename a heading, a block id or a property, wherever it is named",
		Long:  "Rename a heading, a block id or a property. For a note use `syncd mv`, and for a tag `syncd tags rename`.",
		Example: `  syncd rename heading Compost Recipe "How to build a heap"
  syncd rename property rating score`,
	}
	cmd.AddCommand(newRenameHeadingCommand(a), newRenamePropertyCommand(a))
	return cmd
}

func occurrenceFlag(cmd *cobra.Command) *int {
	return cmd.Flags().Int("occurrence", 0, "pick the `N`th of repeated sections")
}

func newRenameHeadingCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "heading NOTE SECTION NEW",
		Short: "Rename a heading or a ^block-id, and every link to it",
		Example: `  syncd rename heading Compost Recipe "How to build a heap" --dry-run
  syncd rename heading Compost ^ratio mix`,
		Args:              arguments(3, 3),
		ValidArgsFunction: a.completeNotes,
	}
	dryRun, hash, occurrence := a.writeFlags(cmd), ifMatchFlag(cmd), occurrenceFlag(cmd)
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		id, err := a.place.note(args[0])
		if err == nil {
			_, err = a.post(ctx, engine.RenameHeading{ID: id, Section: args[1], Occurrence: *occurrence, To: args[2], IfMatch: *hash}, *dryRun)
		}
		return err
	})
	return cmd
}

func newRenamePropertyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "property OLD NEW",
		Short: "Rename a property in every note, template and base",
		Long:  "Rename a frontmatter key. A note that has both keys is left alone. The changes are shown first.",
		Example: `  syncd rename property rating score --yes
  syncd rename property date finished --where '[type:book]'`,
		Args:              arguments(2, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	dryRun, yes := a.writeFlags(cmd), yesFlag(cmd)
	query := cmd.Flags().String("where", "", "only in the notes that match `QUERY`, and in no base")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		return a.writeMany(ctx, *dryRun, *yes, func(dryRun bool) (client.Request, error) {
			return client.Post(engine.RenameProperty{From: args[0], To: args[1], Query: *query}, dryRun)
		})
	})
	return cmd
}

func newMergeCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "merge FROM INTO",
		Short:             "Merge one note into another, and point its links there",
		Long:              "Append FROM's body to INTO, add its properties, delete it, and point its links at INTO.\nLists are joined, and INTO wins any other clash.",
		Example:           `  syncd merge Slugs Pond --dry-run`,
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeNotes,
	}
	dryRun, hash := a.writeFlags(cmd), ifMatchFlag(cmd)
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		from, err := a.place.note(args[0])
		if err != nil {
			return err
		}
		into, err := a.place.note(args[1])
		if err == nil {
			_, err = a.post(ctx, engine.Merge{From: from, Into: into, IfMatch: *hash}, *dryRun)
		}
		return err
	})
	return cmd
}

func newExtractCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:               "extract NOTE SECTION TO",
		Short:             "Move a section to a new note, and point its links there",
		Long:              "Move a section, with its heading and the footnotes that it uses, to the new note TO.",
		Example:           `  syncd extract Compost Recipe Reference/Heaps --leave embed`,
		Args:              arguments(3, 3),
		ValidArgsFunction: a.completeNotes,
	}
	dryRun, hash, occurrence := a.writeFlags(cmd), ifMatchFlag(cmd), occurrenceFlag(cmd)
	var leave string
	choiceFlag(cmd, cmd.Flags(), &leave, "leave", "what takes the section's place", "link", "embed", "none")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		id, err := a.place.note(args[0])
		if err != nil {
			return err
		}
		to, err := a.place.path(args[2])
		if err != nil {
			return err
		}
		if strings.HasSuffix(args[2], "/") {
			to += "/" // for the engine to refuse
		}
		_, err = a.post(ctx, engine.Extract{ID: id, Section: args[1], Occurrence: *occurrence, To: to, Leave: leave, IfMatch: *hash}, *dryRun)
		return err
	})
	return cmd
}
