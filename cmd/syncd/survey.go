package main

import (
	"context"
	"net/http"
	"strings"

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
		return a.writeMany(ctx, *dryRun, *yes, func(dryRun bool) client.Request {
			return client.Request{Method: http.MethodPost, Path: "/v1/tags/rename", JSON: struct {
				From   string `json:"from"`
				To     string `json:"to"`
				DryRun bool   `json:"dry_run"`
			}{args[0], args[1], dryRun}}
		})
	})
	cmd.AddCommand(rename)
	return cmd
}

func newTasksCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tasks [QUERY...]",
		Short: "List the tasks that are still to do",
		Example: `  syncd tasks
  syncd tasks tag:project --status all`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var status string
	choiceFlag(cmd, cmd.Flags(), &status, "status", "which tasks", "todo", "done", "all")
	limit := limitFlag(cmd, 0)
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		if status == "all" {
			status = ""
		}
		query := strings.Join(args, " ")
		req := client.Request{Path: "/v1/tasks", Query: map[string]string{"status": status, "q": query}}
		total, err := list(ctx, a, req, *limit, func(page engine.TaskList) {
			for _, task := range page.Tasks {
				a.located(task.Path, task.Line, "["+task.Status+"] "+task.Text)
			}
		})
		if err == nil {
			a.footer(total, *limit, "tasks")
		}
		return pointAt(query, err)
	})
	return cmd
}

func newCheckCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "List broken links and other problems; exit 1 if there are any",
		Long:  "List problems as path:line: message, and exit 1 if there are any. It first waits until every saved change is indexed.",
		Example: `  syncd check
  syncd check --kind broken_link
  syncd check --vault .    # in a Git pre-commit hook`,
		Args: cobra.NoArgs,
	}
	var kind string
	choiceFlag(cmd, cmd.Flags(), &kind, "kind", "only problems of this `KIND`, such as broken_link or frontmatter", "all",
		"frontmatter", "encoding", "too_large", "unreadable", "symlink", "duplicate_permalink", "broken_link", "sync_conflict", "reserved_edit")
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		if kind == "all" {
			kind = ""
		}
		if a.engine == nil {
			stop := a.progress.Watch("Scanning", nil)
			_, err := a.api.Call(ctx, client.Request{Method: http.MethodPost, Path: "/v1/sync"}, nil)
			if stop(); err != nil {
				return err
			}
		}
		req := client.Request{Path: "/v1/problems", Query: map[string]string{"kind": kind}}
		total, err := list(ctx, a, req, 0, func(page engine.ProblemList) {
			for _, problem := range page.Problems {
				a.located(problem.Path, problem.Line, " "+problem.Message)
			}
		})
		if err != nil {
			return err
		}
		if a.hint("%s.", count(total, "problem")); total > 0 {
			return errFinding
		}
		return nil
	})
	return cmd
}
