package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func stateStyle(state string) terminal.Styled {
	switch state {
	case "ready":
		return terminal.Green.Of(state)
	case "scanning":
		return terminal.Yellow.Of(state)
	}
	return terminal.Red.Of(state)
}

func newStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "status",
		Short:   "Show how a vault is doing; exit 1 if it is degraded",
		Example: "  syncd status\n  syncd status --json | jq .revision",
		Args:    cobra.NoArgs,
		RunE: a.inVault(func(ctx context.Context, _ []string) error {
			status, err := call(ctx, a, client.Request{Path: "/v1/status"}, func(s engine.Status) {
				var rows []row
				add := func(name string, value terminal.Styled) { rows = append(rows, row{terminal.Dim.Of(name), value}) }
				add("vault", terminal.Bold.Of(s.Vault))
				add("folder", cell(s.Dir))
				add("state", stateStyle(s.State))
				if s.Scan != nil {
					add("scanned", cell(fmt.Sprintf("%d of %d", s.Scan.Done, s.Scan.Total)))
				}
				add("notes", cell(s.Notes))
				add("attachments", cell(s.Attachments))
				add("revision", cell(s.Revision))
				add("pending", cell(s.Pending))
				if s.Stale && s.State == "ready" {
					add("stale", cell("changes on disk are still being read"))
				}
				add("watching", cell(s.Watching))
				add("history", a.size(s.HistoryBytes))
				if s.ReadOnly {
					add("writes", cell("refused"))
				}
				for _, warning := range s.Warnings {
					add("warning", terminal.Yellow.Of(warning))
				}
				a.out.Table(nil, rows)
			})
			if status.State == "degraded" {
				return errFinding
			}
			return err
		}),
	}
}
