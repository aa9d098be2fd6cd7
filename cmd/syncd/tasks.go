package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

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
