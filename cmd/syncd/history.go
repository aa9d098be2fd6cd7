package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

const shortHash = 10

// pastPath returns the path of a note that has a history. It may be deleted, so
// the disk cannot say whether it was typed from the current folder.
func (a *app) pastPath(ctx context.Context, arg string) (string, error) {
	id, err := a.place.note(arg)
	if err != nil {
		return "", err
	}
	ids := []string{id}
	if local, inside := a.place.local(arg); inside && local != id {
		ids = []string{local, id}
	}
	var past engine.VersionList
	for _, id := range ids {
		if _, err = a.api.Call(ctx, client.Request{Path: "/v1/history/" + id}, &past); client.Code(err) != engine.CodeNotFound {
			break
		}
	}
	return past.Path, err
}

func newHistoryCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history NOTE [HASH]",
		Short: "List, show, compare or forget a note's versions",
		Long:  "List the versions of a note, deleted or not, newest first. With a HASH, print that version.",
		Example: `  syncd history "Garden Plan"
  syncd history "Garden Plan" 3f9a1c2 --diff
  syncd history "Garden Plan" --forget`,
		Args:              arguments(1, 2),
		ValidArgsFunction: a.completeNotes,
	}
	limit, yes := limitFlag(cmd, 20), yesFlag(cmd)
	diff := cmd.Flags().Bool("diff", false, "show what changed since HASH, or since the version before this one")
	to := cmd.Flags().String("to", "", "with --diff: compare with this `HASH`, not with the note as it is")
	forget := cmd.Flags().Bool("forget", false, "erase the note's past versions for good")
	cmd.MarkFlagsMutuallyExclusive("diff", "forget")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		var hash string
		if len(args) == 2 {
			hash = args[1]
		}
		if *forget && hash != "" {
			return usagef("--forget erases every past version, so it takes no HASH")
		}
		if *to != "" && !*diff {
			return usagef("--to needs --diff")
		}
		path, err := a.pastPath(ctx, args[0])
		if err != nil {
			return err
		}
		req := client.Request{Path: "/v1/history/" + path}
		switch {
		case *forget:
			if !*yes {
				if err := a.confirm(ctx, "Erase every past version of "+path+"? This cannot be undone."); err != nil {
					return err
				}
			}
			req.Method = http.MethodDelete
			_, err = call(ctx, a, req, func(f engine.Forgotten) {
				a.out.Printf("forgot %s of %s\n", count(f.Versions, "version"), a.file(f.Path))
			})
			return err
		case *diff:
			return a.printDiff(ctx, req, hash, *to)
		case hash != "":
			req.Query = map[string]string{"hash": hash}
			return a.printContent(ctx, req)
		}
		var rows []row
		total, err := list(ctx, a, req, *limit, func(page engine.VersionList) {
			for _, v := range page.Versions {
				rows = append(rows, row{terminal.Yellow.Of(v.Hash[:min(len(v.Hash), shortHash)]), cell(v.Revision), a.when(v.Time), cell(v.By), a.size(v.Size), a.file(v.Path)})
			}
		})
		if err == nil {
			a.out.Table([]string{"HASH", "REVISION", "TIME", "BY", "SIZE", "PATH"}, rows)
			a.footer(total, *limit, "versions")
		}
		return err
	})
	return cmd
}

func (a *app) printDiff(ctx context.Context, req client.Request, from, to string) error {
	if from == "" {
		var past engine.VersionList
		if _, err := a.api.Call(ctx, req, &past); err != nil {
			return err
		}
		for _, v := range past.Versions {
			if from == "" && (past.Deleted || v.Hash != past.Versions[0].Hash) {
				from = v.Hash
			}
		}
		if from == "" {
			return fmt.Errorf("%q has no earlier version to compare with", past.Path)
		}
	}
	req.Query = map[string]string{"from": from, "to": to}
	body, err := a.api.Open(ctx, req)
	if err != nil {
		return err
	}
	diff, err := io.ReadAll(body)
	if err := errors.Join(err, body.Close()); err != nil {
		return err
	}
	return a.closeThen(func() { a.out.Diff(string(diff)) })
}

func newRestoreCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore NOTE [HASH]",
		Short: "Bring back a deleted note, or a past version",
		Example: `  syncd restore "Inbox/Loose Ends.md"
  syncd restore "Garden Plan" 3f9a1c2`,
		Args:              arguments(1, 2),
		ValidArgsFunction: a.completeNotes,
	}
	dryRun := a.writeFlags(cmd)
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		path, err := a.pastPath(ctx, args[0])
		if err != nil {
			return err
		}
		_, err = a.post(ctx, engine.Restore{Path: path, Hash: strings.Join(args[1:], "")}, *dryRun)
		return err
	})
	return cmd
}
