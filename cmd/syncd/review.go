package main

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newReviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review {WRITER | --by WRITER}",
		Short: "Show one net diff of a writer's work",
		Long: `Show what remains of all that one writer has done since a revision or a time, as one diff.
What others have written is left out, and link repairs are listed under their move.
Each hunk has an id, which "syncd undo --hunk" takes back.`,
		Example: `  syncd review librarian --since 2h
  syncd undo --by librarian --since 2h --hunk 9f2c41d07a3be655`,
		Args:              arguments(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var from since
	limit := limitFlag(cmd, 0)
	by := cmd.Flags().String("by", "", "the `WRITER` whose work to show")
	cmd.Flags().Var(&from, "since", "after this revision, time (2026-04-18) or time ago (2h, 7d); by default all that is kept")
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if (len(args) == 0) == (*by == "") {
			return usagef("name one writer; `syncd changes` lists them")
		} else if len(args) > 0 {
			*by = args[0]
		}
		return nil
	}
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		start := cmp.Or(number(from.revision), "0")
		if !from.time.IsZero() {
			start = from.time.Format(time.RFC3339Nano)
		}
		var skipped []engine.Unreviewed
		total, err := list(ctx, a, client.Request{Path: "/v1/review", Query: map[string]string{"by": *by, "since": start}}, *limit, func(page engine.Review) {
			a.printFiles(page.Files)
			skipped = page.Skipped
		})
		if err != nil {
			return err
		}
		for _, s := range skipped {
			a.warn("cannot show revision %d of %s: %s", s.Revision, a.file(s.Path), s.Reason)
		}
		a.footer(total, *limit, "files with that writer's work")
		if total > 0 {
			a.hint("Take a hunk back with: syncd undo --by %q --since %s --hunk ID", *by, start)
		}
		return nil
	})
	return cmd
}

// printFiles prints the files of a review or a proposal, each hunk under its id.
func (a *app) printFiles(files []engine.FileDiff) {
	for _, f := range files {
		if f.From != "" {
			a.out.Printf("%s %s -> %s\n", actionStyle(f.Kind).Of(f.Kind), a.file(f.From), a.file(f.Path))
		} else {
			a.out.Printf("%s %s\n", actionStyle(f.Kind).Of(f.Kind), a.file(f.Path))
		}
		for i, h := range f.Hunks {
			a.out.Printf("%s\n", terminal.Yellow.Of("hunk "+h.ID))
			if i == 0 {
				for _, repair := range f.Repairs {
					a.out.Printf("  with its links in %s\n", a.file(repair.Path))
				}
			}
			if h.Kind != "move" {
				a.out.Diff(h.Diff)
			}
		}
		a.out.Printf("\n")
	}
}
