package main

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newProposalsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "proposals",
		Short: "List, show, accept or reject what agents propose",
		Long: `List the pending proposals, newest first. The writes of a token that was made with
--propose change no file; they wait here.`,
		Example: `  syncd proposals --diff
  syncd proposals accept 7
  syncd proposals reject 8 --reason "Keep the old title"`,
		Args: cobra.NoArgs,
	}
	var status string
	limit := limitFlag(cmd, 20)
	choiceFlag(cmd, cmd.Flags(), &status, "status", "which to list", "pending", "accepted", "rejected", "all")
	diff := cmd.Flags().Bool("diff", false, "show each one's hunks")
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		req := client.Request{Path: "/v1/proposals", Query: map[string]string{"status": strings.TrimSuffix(status, "all")}}
		var rows []row
		total, err := list(ctx, a, req, *limit, func(page engine.ProposalList) {
			for _, p := range page.Proposals {
				if *diff {
					a.printProposal(p)
				} else {
					rows = append(rows, row{cell(p.ID), a.when(p.Time), cell(p.By), cell(p.Status), a.somePaths(p.Paths)})
				}
			}
		})
		if err == nil {
			a.out.Table([]string{"ID", "TIME", "BY", "STATUS", "PATHS"}, rows)
			a.footer(total, *limit, strings.TrimPrefix(status+" proposals", "all "))
		}
		return err
	})
	cmd.AddCommand(newProposalShowCommand(a), newAcceptCommand(a), newRejectCommand(a))
	return cmd
}

func (a *app) somePaths(paths []string) terminal.Styled {
	const most = 3
	var names []string
	for _, path := range paths[:min(len(paths), most)] {
		names = append(names, a.file(path).Text)
	}
	if len(paths) > most {
		names = append(names, fmt.Sprintf("and %d more", len(paths)-most))
	}
	return cell(strings.Join(names, ", "))
}

func (a *app) printProposal(p engine.Proposal) {
	a.out.Printf("%s by %s, %s, %s\n", terminal.Bold.Of(fmt.Sprint("proposal ", p.ID)), p.By, a.when(p.Time), p.Status)
	if p.Reason != "" {
		a.out.Printf("reason: %s\n", p.Reason)
	}
	if len(p.LeftOut) > 0 {
		a.out.Printf("left out: %s\n", strings.Join(p.LeftOut, " "))
	}
	a.out.Printf("\n")
	a.printFiles(p.Files)
}

// onProposal makes a command whose one argument is a proposal's id. do gets its route.
func (a *app) onProposal(cmd *cobra.Command, do func(ctx context.Context, route string) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = arguments(1, 1), cobra.NoFileCompletions
	cmd.PreRunE = func(_ *cobra.Command, args []string) error {
		if _, err := strconv.ParseUint(args[0], 10, 64); err != nil {
			return usagef("%q is not a proposal's id; `syncd proposals` lists them", args[0])
		}
		return nil
	}
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error { return do(ctx, "/v1/proposals/"+args[0]) })
	return cmd
}

func newProposalShowCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show a proposal's hunks, with their ids"}
	return a.onProposal(cmd, func(ctx context.Context, route string) error {
		_, err := call(ctx, a, client.Request{Path: route}, a.printProposal)
		return err
	})
}

func newAcceptCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept ID",
		Short: "Merge a proposal, or some of its hunks, into the files",
		Long: `Merge a proposal into the files as they are now, and log it as its proposer's. If the same
lines have been changed since, nothing is written. With --hunk, the other hunks are dropped.

Its proposer can add to it until then. To accept only what you have read, use --dry-run,
and give its plan to --plan.`,
		Example: `  syncd proposals accept 7
  syncd proposals accept 7 --hunk 9f2c41d07a3be655`,
	}
	var body struct {
		Hunks []string `json:"hunks,omitempty"`
	}
	dryRun := a.writeFlags(cmd)
	cmd.Flags().StringArrayVar(&body.Hunks, "hunk", nil, "accept only the hunk with this `ID`; may be repeated")
	plan := cmd.Flags().String("plan", "", "do exactly what the dry run with this `PLAN` showed, or nothing")
	return a.onProposal(cmd, func(ctx context.Context, route string) error {
		req := client.Request{Method: http.MethodPost, Path: route + "/accept", Query: map[string]string{"dry_run": on(*dryRun), "plan": *plan}, JSON: body}
		_, err := call(ctx, a, req, func(r engine.Result) {
			a.printResult(r)
			if r.DryRun {
				a.out.Printf("plan %s\n", r.Plan)
			}
		})
		return err
	})
}

func newRejectCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "reject ID", Short: "Reject a proposal, and tell its proposer why"}
	var body struct {
		Reason string `json:"reason,omitempty"`
	}
	dryRun := a.writeFlags(cmd)
	cmd.Flags().StringVar(&body.Reason, "reason", "", "the `TEXT` that its proposer is told")
	return a.onProposal(cmd, func(ctx context.Context, route string) error {
		if err := checkText(body.Reason); err != nil {
			return err
		}
		req := client.Request{Method: http.MethodPost, Path: route + "/reject", Query: map[string]string{"dry_run": on(*dryRun)}, JSON: body}
		_, err := call(ctx, a, req, func(r engine.Rejection) {
			verb := "rejected"
			if r.DryRun {
				verb = "would reject"
			}
			a.out.Printf("%s proposal %d by %s\n", verb, r.ID, r.By)
		})
		return err
	})
}

// printProposed says that a write was stored, and has changed nothing.
func (a *app) printProposed(r engine.Result) {
	a.out.Diff(r.Diff)
	a.out.Printf("%s as proposal %d; no file has changed\n", terminal.Cyan.Of("proposed"), r.Proposal)
	a.printEffects(r)
	a.hint("The vault's owner can apply it with: syncd proposals accept %d", r.Proposal)
}
