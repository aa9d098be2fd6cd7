package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

func newLsCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ls [FOLDER]",
		Short: "List notes or attachments",
		Long:  "List the notes in the vault, or in a folder and all below it.",
		Example: `  syncd ls Plants
  syncd ls -l --sort modified -n 10
  syncd ls --orphans
  syncd ls --orphans=attachments`,
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeFolders,
	}
	flags, limit := cmd.Flags(), limitFlag(cmd, 0)
	long := flags.BoolP("long", "l", false, "with times and sizes")
	null := flags.BoolP("null", "0", false, "end each path with a NUL")
	order := flags.String("sort", "", "sort by `KEY`: path, title, modified or size; add :asc or :desc")
	files := flags.Bool("files", false, "list attachments instead")
	orphans := new(orphanKind)
	flags.VarPF(orphans, "orphans", "", "only notes with no link to or from them; =unlinked for notes that nothing links to, =attachments for unused ones").NoOptDefVal = "true"
	cmd.MarkFlagsMutuallyExclusive("files", "sort")
	cmd.MarkFlagsMutuallyExclusive("orphans", "sort")
	cmd.MarkFlagsMutuallyExclusive("long", "null")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) (err error) {
		var folder string
		if len(args) > 0 {
			if orphans.on && (args[0] == "unlinked" || args[0] == "attachments") {
				return usagef("--orphans takes no folder; for that kind of orphan, type --orphans=%s", args[0])
			} else if orphans.on {
				return usagef("--orphans takes no folder")
			}
			if folder, err = a.place.id(args[0]); err != nil {
				return err
			}
		}
		req, things := client.Request{Path: "/v1/notes", Query: map[string]string{"folder": folder, "sort": *order}}, "notes"
		switch {
		case orphans.on && *files && orphans.kind == "unlinked":
			return usagef("--orphans=unlinked lists notes; leave out --files")
		case orphans.on && *files:
			req.Path, req.Query["kind"], things = "/v1/orphans", "attachments", "orphans"
		case orphans.on:
			req.Path, req.Query["kind"], things = "/v1/orphans", orphans.kind, "orphans"
		case *files:
			req.Path, things = "/v1/files", "attachments"
		}
		var rows []row
		total, err := list(ctx, a, req, *limit, func(page struct{ Notes, Files []engine.Summary }) {
			for _, file := range append(page.Notes, page.Files...) {
				if *long {
					rows = append(rows, row{a.when(file.Modified), a.size(file.Size), a.file(file.Path)})
				} else {
					a.printPath(file.Path, *null)
				}
			}
		})
		if err == nil && total == 0 && folder != "" && !a.place.isFolder(folder) {
			return fmt.Errorf("the vault has no folder %q", folder)
		}
		if err == nil {
			a.out.Table([]string{"MODIFIED", "SIZE", "PATH"}, rows)
			a.footer(total, *limit, things)
		}
		return err
	})
	return cmd
}

// orphanKind is the value of --orphans: a switch that may also name a kind.
type orphanKind struct {
	on   bool
	kind string
}

func (o *orphanKind) String() string { return strconv.FormatBool(o.on) }
func (o *orphanKind) Type() string   { return "bool" }

func (o *orphanKind) Set(value string) error {
	if value == "unlinked" || value == "attachments" {
		*o = orphanKind{on: true, kind: value}
		return nil
	}
	on, err := strconv.ParseBool(value)
	if err != nil {
		return errors.New("give unlinked or attachments, or no value")
	}
	*o = orphanKind{on: on}
	return nil
}
