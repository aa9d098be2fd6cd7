package main

import (
	"context"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

// searchFiles is "syncd search --files".
func (a *app) searchFiles(ctx context.Context, words string, limit uint, null, quiet bool) error {
	req := client.Request{Path: "/v1/files", Query: map[string]string{"q": words}}
	if quiet {
		var found engine.FileList
		_, err := a.api.Call(ctx, req, &found)
		if err == nil && found.Total == 0 {
			return errFinding
		}
		return err
	}
	total, err := list(ctx, a, req, limit, func(page engine.FileList) {
		for _, file := range page.Files {
			a.printPath(file.Path, null)
		}
	})
	if err == nil {
		a.footer(total, limit, "matching files")
	}
	return err
}
