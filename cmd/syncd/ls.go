package main

import (
	"context"
	"fmt"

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
  syncd ls --orphans`,
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeFolders,
	}
	flags, limit := cmd.Flags(), limitFlag(cmd, 0)
	long := flags.BoolP("long", "l", false, "with times and sizes")
	null := flags.BoolP("null", "0", false, "end each path with a NUL")
	order := flags.String("sort", "", "sort by `KEY`: path, title, modified or size; add :asc or :desc")
	files := flags.Bool("files", false, "list attachments instead")
	orphans := flags.Bool("orphans", false, "only notes with no link to or from them")
	cmd.MarkFlagsMutuallyExclusive("files", "orphans", "sort")
	cmd.MarkFlagsMutuallyExclusive("long", "null")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) (err error) {
		var folder string
		if len(args) > 0 {
			if *orphans {
				return usagef("--orphans takes no folder")
			}
			if folder, err = a.place.id(args[0]); err != nil {
				return err
			}
		}
		req, things := client.Request{Path: "/v1/notes", Query: map[string]string{"folder": folder, "sort": *order}}, "notes"
		if *files {
			req.Path, things = "/v1/files", "attachments"
		} else if *orphans {
			req.Path, things = "/v1/orphans", "orphans"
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
