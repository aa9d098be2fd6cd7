package main

import (
	"context"
	"net/http"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newVerifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "verify",
		Short:   "Hash every file and compare it with the index; exit 1 if they differ",
		Example: "  syncd verify || syncd reindex",
		Args:    cobra.NoArgs,
		RunE: a.inVault(func(ctx context.Context, _ []string) error {
			verdict, err := postWithProgress(ctx, a, "Verifying", "/v1/verify", func(v engine.Verdict) {
				for _, d := range v.Differences {
					a.out.Printf("%s: %s: %s\n", a.file(d.Path), d.Store, d.Message)
				}
				if v.OK {
					a.out.Printf("%s: the files and the index agree at revision %d\n", terminal.Green.Of("ok"), v.Revision)
				} else {
					a.hint("`syncd reindex` rebuilds the index from the files.")
				}
			})
			if err == nil && !verdict.OK {
				return errFinding
			}
			return err
		}),
	}
}

func newReindexCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "reindex",
		Short:   "Rebuild the index from the files",
		Long:    "Rebuild the index from the files. Searches go on meanwhile, and history is kept.",
		Example: "  syncd reindex",
		Args:    cobra.NoArgs,
		RunE: a.inVault(func(ctx context.Context, _ []string) error {
			_, err := postWithProgress(ctx, a, "Reindexing", "/v1/reindex", func(s engine.Synced) {
				a.out.Printf("indexed %s at revision %d\n", count(s.Notes, "note"), s.Revision)
			})
			return err
		}),
	}
}

// postWithProgress is call for a POST that takes a while, with a sign of life meanwhile.
func postWithProgress[T any](ctx context.Context, a *app, label, path string, show func(T)) (T, error) {
	stop := a.progress.Watch(label, func() (done, total int) {
		var status engine.Status
		if _, err := a.api.Call(ctx, client.Request{Path: "/v1/status"}, &status); err != nil || status.Pending == 0 {
			return 0, 0
		}
		total = max(status.Notes+status.Attachments, status.Pending)
		return total - status.Pending, total
	})
	reply, present, err := fetch(ctx, a, client.Request{Method: http.MethodPost, Path: path}, show)
	stop()
	if err != nil {
		return reply, err
	}
	return reply, a.closeThen(present)
}
