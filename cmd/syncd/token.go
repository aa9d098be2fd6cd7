package main

import (
	"context"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
)

func newTokenCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Print the owner's token, or manage named ones",
		Example: `  curl -H "Authorization: Bearer $(syncd token)" http://127.0.0.1:7437/v1/status
  syncd token create librarian --allow Reading`,
		Args:        cobra.NoArgs,
		Annotations: noVault("a token covers every vault"),
		RunE: func(*cobra.Command, []string) error {
			cfg, err := a.config()
			if err == nil && cfg.Token == "" {
				cfg.Token, err = auth.OwnerToken(cfg.State)
			}
			if err != nil {
				return err
			}
			if a.flags.json {
				return a.printValue(map[string]string{"token": cfg.Token})
			}
			a.out.Printf("%s\n", cfg.Token)
			return nil
		},
	}
	cmd.AddCommand(newTokenCreateCommand(a), &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List the named tokens",
		Args:    cobra.NoArgs,
		RunE: a.onState(func(ctx context.Context, _ []string) error {
			_, err := call(ctx, a, client.Request{Path: "/v1/tokens"}, func(list struct{ Tokens []auth.Token }) {
				var rows []row
				for _, t := range list.Tokens {
					access := "read-write"
					if t.ReadOnly {
						access = "read-only"
					} else if t.Propose {
						access = "propose"
					}
					rows = append(rows, row{terminal.Bold.Of(t.Name), cell(access), a.when(t.Created), cell(strings.Join(t.Allow, ", ")), cell(strings.Join(t.Deny, ", "))})
				}
				a.out.Table([]string{"NAME", "ACCESS", "CREATED", "ALLOW", "DENY"}, rows)
				a.footer(len(rows), 0, "named tokens")
			})
			return err
		}),
	}, &cobra.Command{
		Use:               "revoke NAME",
		Short:             "Revoke a named token, at once, and end its reservations",
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.onState(func(ctx context.Context, args []string) error {
			req := client.Request{Method: http.MethodDelete, Path: "/v1/tokens/" + args[0]}
			_, err := call(ctx, a, req, func(t auth.Token) { a.out.Printf("revoked %s\n", t.Name) })
			return err
		}),
	})
	return cmd
}

func newTokenCreateCommand(a *app) *cobra.Command {
	var body struct {
		Name     string   `json:"name"`
		ReadOnly bool     `json:"read_only"`
		Propose  bool     `json:"propose,omitempty"`
		Allow    []string `json:"allow,omitempty"`
		Deny     []string `json:"deny,omitempty"`
	}
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token that writes as NAME, and print it once",
		Long:  "Make a token that writes as NAME, and print it once. It works in every vault.\nGlobs start at each vault's root, and a folder covers what is in it.",
		Example: `  syncd token create librarian --allow Reading
  syncd token create intern --propose
  syncd token create visitor --read-only --deny Daily --deny '**/*.canvas'`,
		Args:              arguments(1, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.onState(func(ctx context.Context, args []string) error {
			body.Name = args[0]
			served, err := a.servedVaults(ctx)
			if err != nil {
				return err
			}
			_, err = call(ctx, a, client.Request{Method: http.MethodPost, Path: "/v1/tokens", JSON: body}, func(made struct{ Token string }) {
				a.out.Printf("%s\n", made.Token)
				a.hint("Copy it now: only its hash is kept.")
			})
			if err == nil {
				a.warnOfIdleGlobs(served, body.Allow, body.Deny)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&body.ReadOnly, "read-only", false, "refuse its writes")
	cmd.Flags().BoolVar(&body.Propose, "propose", false, "store its writes as proposals, for you to accept or reject")
	cmd.Flags().StringArrayVar(&body.Allow, "allow", nil, "let it see only paths that match a `GLOB`")
	cmd.Flags().StringArrayVar(&body.Deny, "deny", nil, "hide paths that match a `GLOB`")
	return cmd
}
