package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newChangesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changes",
		Short: "Show who changed what",
		Long: `Show the latest changes, oldest first, or all of them after --since.
With --follow, show each new one as it happens, across restarts of the daemon.`,
		Example: `  syncd changes
  syncd changes --since 2h --by disk
  syncd changes --by librarian --diff
  syncd changes --follow --json`,
		Args: cobra.NoArgs,
	}
	var from since
	limit := limitFlag(cmd, 20)
	cmd.Flags().Var(&from, "since", "after this revision, time (2026-04-18) or time ago (2h, 7d)")
	by := cmd.Flags().String("by", "", "only this `WRITER`'s")
	follow := cmd.Flags().BoolP("follow", "f", false, "keep showing changes as they happen")
	diff := cmd.Flags().Bool("diff", false, "show what each change did to the text")
	cmd.MarkFlagsMutuallyExclusive("follow", "limit")
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		query := map[string]string{"by": *by, "since": number(from.revision), "newest": on(from.text == "")}
		if !from.time.IsZero() {
			query["since_time"] = from.time.Format(time.RFC3339Nano)
		}
		if *follow {
			return a.follow(ctx, from, *by, *diff)
		}
		if from.text != "" && !cmd.Flags().Changed("limit") {
			*limit = 0
		}
		if *diff {
			return a.listChangeDiffs(ctx, query, *limit)
		}
		var rows []row
		total, err := list(ctx, a, client.Request{Path: "/v1/changes", Query: query}, *limit, func(page engine.ChangeList) {
			for _, change := range page.Changes {
				rows = append(rows, a.changeRow(change))
			}
		})
		if err != nil {
			return err
		}
		if from.text == "" {
			slices.Reverse(rows)
		}
		a.out.Table([]string{"REVISION", "TIME", "BY", "CHANGE", "PATH"}, rows)
		a.footer(total, *limit, "changes")
		return nil
	})
	return cmd
}

func (a *app) changeRow(c engine.Change) row {
	cells := row{cell(c.Revision), a.when(c.Time), cell(c.By), actionStyle(c.Kind).Of(c.Kind), a.file(c.Path)}
	if c.From != "" {
		cells = append(cells, terminal.Dim.Of("from "+a.file(c.From).Text))
	}
	return cells
}

// follow prints the feed until it is interrupted, resuming where it broke off.
func (a *app) follow(ctx context.Context, from since, by string, diff bool) error {
	if a.inProcess != nil {
		return fmt.Errorf("--follow needs the daemon, and %w", errNoDaemon)
	}
	last, err := a.revisionAt(ctx, from)
	if err != nil {
		return err
	}
	cfg, err := a.config()
	if err != nil {
		return err
	}
	for vault := a.api.Vault; ; a.api.Vault = vault {
		err := a.readFeed(ctx, &last, by, diff)
		if ctx.Err() != nil {
			return nil
		}
		if code := client.Code(err); code != "" && code != engine.CodeVaultUnavailable && code != engine.CodeOverloaded || a.out.Flush() != nil {
			return err
		}
		a.hint("The feed broke off at revision %d; waiting for the daemon.", last)
		for err = errNoDaemon; errors.Is(err, errNoDaemon); err = a.dial(cfg) {
			if sleep(ctx, time.Second) != nil {
				return nil
			}
		}
		if err != nil {
			return err
		}
	}
}

// revisionAt returns the revision that a feed starts after: by default, the current one.
func (a *app) revisionAt(ctx context.Context, from since) (uint64, error) {
	if from.text != "" && from.time.IsZero() {
		return from.revision, nil
	}
	query := map[string]string{"limit": "1", "newest": "true"}
	if from.text != "" {
		query = map[string]string{"limit": "1", "since_time": from.time.Format(time.RFC3339Nano)}
	}
	var page engine.ChangeList
	_, err := a.api.Call(ctx, client.Request{Path: "/v1/changes", Query: query}, &page)
	if from.text != "" && len(page.Changes) > 0 {
		return page.Changes[0].Revision - 1, err
	}
	return page.Revision, err
}

func (a *app) readFeed(ctx context.Context, last *uint64, by string, diff bool) error {
	body, err := a.api.Open(ctx, client.Request{
		Path: "/v1/changes", Query: map[string]string{"since": fmt.Sprint(*last)}, Header: map[string]string{"Accept": "text/event-stream"},
	})
	if err != nil {
		return err
	}
	defer body.Close()
	lines, diffs := bufio.NewScanner(body), changeDiffs{app: a}
	for lines.Scan() {
		var change engine.Change
		data, ok := strings.CutPrefix(lines.Text(), "data:")
		// An error ends the feed, and asking again gets it as a refusal.
		if !ok || json.Unmarshal([]byte(data), &change) != nil || change.Kind == "" {
			continue
		}
		switch {
		case by != "" && change.By != by:
		case diff:
			shown, err := diffs.of(ctx, change)
			if err == nil {
				err = a.printChangeDiff(shown)
			}
			if err != nil {
				return err
			}
		case a.flags.json:
			a.printJSON([]byte(data))
		default:
			a.out.Table(nil, []row{a.changeRow(change)})
		}
		*last = change.Revision
		if err := a.out.Flush(); err != nil {
			return err
		}
	}
	return lines.Err()
}
