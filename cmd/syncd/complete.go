package main

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

// A key press must not hang the shell.
const completionTime = 2 * time.Second

// complete offers those of the daemon's names that start as typed. It never
// opens a vault itself; with no daemon the shell offers files.
func (a *app) complete(cmd *cobra.Command, typed string, names func(context.Context) []string) ([]string, cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTime)
	defer cancel()
	a.flags.json = false
	if cfg, err := a.config(); err != nil || a.dial(cfg) != nil || a.chooseVault(ctx) != nil || explicit(typed) {
		return nil, cobra.ShellCompDirectiveDefault
	}
	offers := slices.DeleteFunc(names(ctx), func(name string) bool {
		return terminal.Line(name) != name || !strings.HasPrefix(strings.ToLower(name), strings.ToLower(typed))
	})
	slices.Sort(offers)
	offers = slices.Compact(offers)
	if len(offers) == 1 && strings.HasSuffix(offers[0], "/") {
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

// nodes lists what is in the folder that has been typed so far, spelled as typed.
func (a *app) nodes(ctx context.Context, typed string) (folders, notes []string) {
	dir, _ := path.Split(typed)
	folder, err := a.place.id(path.Clean(dir))
	if err != nil {
		folder = ""
	}
	_, _ = list(ctx, a, client.Request{Path: "/v1/folders", Query: map[string]string{"folder": folder}}, 0, func(page engine.FolderList) {
		for _, node := range page.Nodes {
			if node.Type == "directory" {
				folders = append(folders, dir+node.Name+"/")
			} else {
				notes = append(notes, dir+node.Name)
			}
		}
	})
	return folders, notes
}

// completeNotes offers paths a folder at a time, and the titles of notes anywhere.
func (a *app) completeNotes(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(cmd, typed, func(ctx context.Context) []string {
		folders, notes := a.nodes(ctx, typed)
		if words := strings.Fields(typed); len(words) > 0 && !strings.Contains(typed, "/") {
			req := client.Request{Path: "/v1/search", Query: map[string]string{"q": "file:" + engine.QuoteQuery(typed)}}
			_, _ = list(ctx, a, req, 200, func(page engine.SearchResult) {
				for _, hit := range page.Hits {
					if !slices.Contains(notes, hit.Title+".md") {
						notes = append(notes, hit.Title)
					}
				}
			})
		}
		return append(folders, notes...)
	})
}

func (a *app) completeFolders(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(cmd, typed, func(ctx context.Context) []string {
		folders, _ := a.nodes(ctx, typed)
		return folders
	})
}

func (a *app) completeTags(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(cmd, typed, func(ctx context.Context) (tags []string) {
		_, _ = list(ctx, a, client.Request{Path: "/v1/tags"}, 0, func(page engine.TagList) {
			for _, tag := range page.Tags {
				tags = append(tags, tag.Tag)
			}
		})
		return tags
	})
}

func (a *app) completeVaults(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	a.flags.vault = ""
	return a.complete(cmd, typed, func(ctx context.Context) (names []string) {
		served, _ := a.servedVaults(ctx)
		for _, v := range served {
			names = append(names, v.Name)
		}
		return names
	})
}
