package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
)

func newRmCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rm NOTE...",
		Short: "Delete notes or attachments, keeping them in history",
		Example: `  syncd rm "Loose Ends"
  syncd rm -r Daily --dry-run`,
		Args:              arguments(1, -1),
		ValidArgsFunction: a.completeNotes,
	}
	dryRun, hash := a.writeFlags(cmd), ifMatchFlag(cmd)
	recursive := cmd.Flags().BoolP("recursive", "r", false, "delete a folder and the files in it")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) (err error) {
		// Arguments are read first: once a file is gone, its name could mean another note.
		requests := make([]client.Request, len(args))
		for i, arg := range args {
			id, err := a.place.note(arg)
			if err != nil {
				return err
			}
			folder := a.place.isFolder(id)
			if folder && !*recursive {
				return fmt.Errorf("%q is a folder; add -r to delete the files in it", arg)
			}
			requests[i] = client.Request{Method: http.MethodDelete, Path: a.routeOf(id), Header: ifMatch(*hash),
				Query: map[string]string{"folder": on(folder), "dry_run": on(*dryRun)}}
		}
		var results []func()
		for _, req := range requests {
			_, present, err := fetch(ctx, a, req, a.printResult)
			if err != nil {
				return errors.Join(err, a.closeThen(results...))
			}
			results = append(results, present)
		}
		return a.closeThen(results...)
	})
	return cmd
}
