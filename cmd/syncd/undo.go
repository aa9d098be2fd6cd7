package main

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/engine"
)

func newUndoCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo {REVISION | --by WRITER --since WHEN}",
		Short: "Take back one change, or all of one writer's",
		Long: `Take back one change, or all that one writer has done since a revision or a time.
What others have written since is kept. A change that cannot be taken back without
losing theirs is left alone and named, and the exit status is 1.

"syncd changes" lists revisions and writers. The writer "disk" is every editor.`,
		Example: `  syncd undo 41
  syncd undo --by librarian --since 2h --dry-run`,
		Args:              arguments(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var undo engine.Undo
	var from since
	dryRun := a.writeFlags(cmd)
	cmd.Flags().StringVar(&undo.By, "by", "", "take back this `WRITER`'s changes")
	cmd.Flags().Var(&from, "since", "after this revision, time (2026-04-18) or time ago (2h, 7d)")
	hunks := cmd.Flags().StringArray("hunk", nil, "take back only the hunk with this `ID`, from \"syncd review\"")
	cmd.MarkFlagsRequiredTogether("by", "since")
	cmd.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		if len(*hunks) > 0 {
			undo.Hunks = hunks
		}
		switch {
		case undo.Hunks != nil && undo.By == "":
			return usagef("--hunk needs --by and --since, as the review had them")
		case (len(args) == 0) == (undo.By == ""):
			return usagef("give either a REVISION or --by and --since; `syncd changes` lists them")
		case len(args) > 0:
			if undo.Revision, err = strconv.ParseUint(args[0], 10, 64); err != nil || undo.Revision == 0 {
				return usagef("%q is not a revision; `syncd changes` lists them", args[0])
			}
		case from.time.IsZero():
			undo.Since, undo.FromStart = from.revision, from.revision == 0
		default:
			undo.SinceTime = from.time
		}
		return nil
	}
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		result, err := a.post(ctx, undo, *dryRun)
		if err == nil && len(result.Skipped) > 0 {
			return errFinding
		}
		return err
	})
	return cmd
}
