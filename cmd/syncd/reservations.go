package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
)

type reservationList struct {
	Reservations []struct {
		ID        int64     `json:"id"`
		Agent     string    `json:"agent"`
		Pattern   string    `json:"path_pattern"`
		Exclusive bool      `json:"exclusive"`
		Reason    string    `json:"reason"`
		Expires   time.Time `json:"expires_ts"`
	} `json:"file_reservations"`
}

func newReservationsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "reservations",
		Short:   "List the paths that agents have reserved",
		Example: "  syncd reservations\n  syncd reservations --project /home/me/code/website",
		Args:    cobra.NoArgs,
	}
	project := cmd.Flags().String("project", "", "list those of the project with this `KEY`, not the vault's")
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		req := client.Request{Path: "/v1/reservations", Query: map[string]string{"project_key": *project}}
		_, err := call(ctx, a, req, func(list reservationList) {
			var rows []row
			for _, r := range list.Reservations {
				kind := "shared"
				if r.Exclusive {
					kind = "exclusive"
				}
				rows = append(rows, row{cell(r.ID), terminal.Bold.Of(r.Agent), terminal.Magenta.Of(r.Pattern), cell(kind), a.when(r.Expires), cell(r.Reason)})
			}
			a.out.Table([]string{"ID", "AGENT", "PATTERN", "KIND", "EXPIRES", "REASON"}, rows)
			a.footer(len(rows), 0, "reservations")
		})
		return err
	})
	return cmd
}
