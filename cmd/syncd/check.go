package main

import (
	"context"
	"net/http"
	"slices"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

func newCheckCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "List broken links and other problems; exit 1 if there are any",
		Long:  "List problems as path:line: message, and exit 1 if there are any. It first waits until every saved change is indexed.\nAn overwritten edit or a late save is listed, but is no reason to exit 1.",
		Example: `  syncd check
  syncd check --kind broken_link
  syncd check --vault .    # in a Git pre-commit hook`,
		Args: cobra.NoArgs,
	}
	var kind string
	choiceFlag(cmd, cmd.Flags(), &kind, "kind", "only problems of this `KIND`, such as broken_link or frontmatter", "all",
		"frontmatter", "encoding", "too_large", "unreadable", "symlink", "duplicate_permalink", "broken_link", "sync_conflict", "reserved_edit", "late_save", "overwritten_edit", "schema")
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		if kind == "all" {
			kind = ""
		}
		if a.inProcess == nil {
			stop := a.progress.Watch("Scanning", nil)
			_, err := a.api.Call(ctx, client.Request{Method: http.MethodPost, Path: "/v1/sync"}, nil)
			stop()
			if err != nil {
				return err
			}
		}
		req := client.Request{Path: "/v1/problems", Query: map[string]string{"kind": kind}}
		failed := false
		total, err := listAnd(ctx, a, req, 0, func(page engine.ProblemList) {
			for _, problem := range page.Problems {
				a.located(problem.Path, problem.Line, " "+problem.Message)
			}
		}, func(page engine.ProblemList) {
			failed = failed || slices.ContainsFunc(page.Problems, func(p engine.Problem) bool {
				return p.Kind != "overwritten_edit" && p.Kind != "late_save"
			})
		})
		if err != nil {
			return err
		}
		a.hint("%s.", count(total, "problem"))
		if failed {
			return errFinding
		}
		return nil
	})
	return cmd
}
