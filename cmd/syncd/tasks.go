package main

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

// taskField finds each date or priority that a query asks for.
var taskField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s(])(due|scheduled|start|done|priority):\S`) })

func newTasksCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tasks [QUERY...]",
		Short: "List the tasks that are still to do",
		Long: `List tasks. By default those are the empty boxes, by path; "open" adds the ones in progress.

A QUERY is a search, which also takes due:, scheduled:, start:, done: and priority:. With one of
those the list is an agenda: the open tasks (all, for done:), sorted by the first that it names.
Complete a task with "syncd edit NOTE --done TASK".`,
		Example: `  syncd tasks
  syncd tasks 'due:<=+7d'
  syncd tasks --status open --sort priority
  syncd tasks tag:project --status all`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var status string
	choiceFlag(cmd, cmd.Flags(), &status, "status", "which tasks", "todo", "open", "done", "all")
	order := cmd.Flags().String("sort", "", "sort by `KEY`: path, priority, due, scheduled, start or done; add :asc or :desc")
	limit := limitFlag(cmd, 0)
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		query := strings.Join(args, " ")
		for _, field := range taskField().FindAllStringSubmatch(strings.ToLower(query), -1) {
			if *order == "" {
				*order = field[1]
			}
			if !cmd.Flags().Changed("status") && status != "all" {
				status = "open"
				if field[1] == "done" {
					status = "all"
				}
			}
		}
		if status == "all" {
			status = ""
		}
		req := client.Request{Path: "/v1/tasks", Query: map[string]string{"status": status, "q": query, "sort": *order}}
		total, err := list(ctx, a, req, *limit, func(page engine.TaskList) {
			for _, task := range page.Tasks {
				a.located(task.Path, task.Line, "["+task.Status+"] "+task.Text)
				if task.Problem != "" {
					a.warn("%s:%d: %s", a.file(task.Path), task.Line, task.Problem)
				}
			}
		})
		if err == nil {
			a.footer(total, *limit, "tasks")
		}
		return pointAt(query, err)
	})
	return cmd
}
