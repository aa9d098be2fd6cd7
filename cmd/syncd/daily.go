package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

func newDailyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "daily [DAY]",
		Short: "Print or change a daily note",
		Long: `Print the daily note of today, or of a DAY such as yesterday, 2026-01-31 or "2 days ago".

With any of the changes that "syncd edit" takes, or with --create, a note that is missing is
first made from the vault's template.`,
		Example: `  syncd daily
  syncd daily --append "- Sowed kale."
  syncd daily yesterday --section Log --append "- Ground frost."
  vim "$(syncd daily --create --path)"`,
		Args:      arguments(0, 1),
		ValidArgs: []string{"today", "yesterday", "tomorrow"},
	}
	var p patch
	p.define(cmd)
	create := cmd.Flags().Bool("create", false, "make the note if it is missing")
	onlyPath := cmd.Flags().Bool("path", false, "print only the note's path")
	hash, dryRun := ifMatchFlag(cmd), a.writeFlags(cmd)
	onlyOnce(cmd.Flags(), "put it all in one", "ops")
	cmd.MarkFlagsMutuallyExclusive("path", "dry-run")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx, day := cmd.Context(), "today"
		if len(args) > 0 {
			day = args[0]
		}
		var ops []any
		changes := len(p.ops)+len(p.finds) > 0 || p.file != "" || p.all || p.regex || p.count != 1
		switch {
		case blank(day) || strings.Contains(day, "/"):
			return usagef("%q is not a day; give today, yesterday, or a date such as 2026-01-31", day)
		case changes:
			ops, err = p.finish(ctx, a)
		case *create && (p.section != "" || p.occurrence != 0):
			return usagef("--section and --occurrence go with a change, or with no --create to print that section")
		case !*create && (*dryRun || *hash != ""):
			return usagef("--dry-run and --if-match go with --create or a change, such as --append")
		}
		if err == nil {
			err = a.connect(ctx)
		}
		if err != nil {
			return err
		}
		req := client.Request{Path: "/v1/daily/" + day}
		if !changes && !*create {
			req.Query = map[string]string{"section": p.section, "occurrence": number(p.occurrence)}
			return a.printDaily(ctx, req, *onlyPath)
		}
		req.Method, req.Header, req.JSON = http.MethodPatch, ifMatch(*hash), patchBody{Ops: ops, DryRun: *dryRun}
		_, err = call(ctx, a, req, func(r engine.Result) {
			if *onlyPath {
				a.printPath(r.Path, false)
				a.printEffects(r)
			} else {
				a.printPatch(r)
			}
		})
		return err
	}
	return cmd
}

func (a *app) printDaily(ctx context.Context, req client.Request, onlyPath bool) (err error) {
	if a.flags.json || onlyPath {
		_, err = call(ctx, a, req, func(n engine.Note) { a.printPath(n.Path, false) })
	} else {
		req.Header = map[string]string{"Accept": "text/markdown"}
		err = a.printContent(ctx, req)
	}
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Problem.Code == engine.CodeNotFound && refusal.Problem.Path != "" {
		return fmt.Errorf("%w, as --create or --append does", err)
	}
	return err
}
