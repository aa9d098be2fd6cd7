package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newReadCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "read NOTE",
		Short: "Print a note, or part of one",
		Long:  "Print a note, part of one, or an attachment. Piped, a whole file is its exact bytes.",
		Example: `  syncd read "Garden Plan"
  syncd read Compost --section Recipe
  syncd read Compost --outline
  syncd read Compost --json | jq .properties`,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeNotes,
	}
	section := cmd.Flags().StringP("section", "s", "", "only the text under `HEADING`, Parent#Child or ^block")
	occurrence := cmd.Flags().Uint("occurrence", 0, "the `N`th section of that name")
	lines := cmd.Flags().String("lines", "", "only this `RANGE` of lines, such as 10-40")
	outline := cmd.Flags().Bool("outline", false, "only the headings")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		id, err := a.place.note(args[0])
		if err != nil {
			return err
		}
		req := client.Request{Path: a.routeOf(id), Query: map[string]string{"section": *section, "occurrence": number(*occurrence), "lines": *lines}}
		if !a.isAttachment(id) && (a.flags.json || *outline) {
			_, err := call(ctx, a, req, func(note engine.Note) {
				for _, h := range note.Headings {
					a.located(note.Path, h.Line, strings.Repeat("#", h.Level)+" "+h.Text)
				}
			})
			return err
		}
		req.Header = map[string]string{"Accept": "text/markdown"}
		return a.printContent(ctx, req)
	})
	return cmd
}

func (a *app) printContent(ctx context.Context, req client.Request) error {
	body, err := a.api.Open(ctx, req)
	if err != nil {
		return err
	}
	if a.engine == nil {
		defer body.Close()
		return a.out.Content(body)
	}
	data, err := io.ReadAll(body)
	if err := errors.Join(err, body.Close(), a.close()); err != nil {
		return err
	}
	return a.out.Content(bytes.NewReader(data))
}

var extension = regexp.MustCompile(`^\.[0-9]?[A-Za-z][A-Za-z0-9]*$`)

func hasExtension(name string) bool { return extension.MatchString(path.Ext(name)) }

func isNoteName(name string) bool {
	ext := strings.ToLower(path.Ext(name))
	return ext == ".md" || ext == ".markdown"
}

// isAttachment asks the disk, since "Node.js" may as well be a note's title.
func (a *app) isAttachment(id string) bool {
	return !isNoteName(id) && a.place.exists(id) && !a.place.isFolder(id)
}

func (a *app) routeOf(id string) string {
	if a.isAttachment(id) {
		return "/v1/files/" + id
	}
	return "/v1/notes/" + id
}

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

func newLinksCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "links NOTE",
		Short: "Show the links from and to a note",
		Example: `  syncd links Compost
  syncd links Soil --in`,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeNotes,
	}
	in := cmd.Flags().Bool("in", false, "only backlinks")
	out := cmd.Flags().Bool("out", false, "only the note's own links")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		id, err := a.place.note(args[0])
		if err != nil {
			return err
		}
		_, err = call(ctx, a, client.Request{Path: "/v1/links/" + id}, func(links engine.LinkList) {
			if *out || !*in {
				a.heading("%s from %s", count(len(links.Outgoing), "link"), links.Path)
				for _, link := range links.Outgoing {
					target := link.Target + " (leads nowhere)"
					if link.Resolved != nil {
						target = strings.TrimSuffix(a.file(*link.Resolved).Text+"#"+link.Anchor, "#")
					}
					a.located(links.Path, link.Line, link.Type+" "+target)
				}
			}
			if *in || !*out {
				a.heading("%s to %s", count(len(links.Incoming), "link"), links.Path)
				for _, link := range links.Incoming {
					a.located(link.Path, link.Line, link.Context)
				}
			}
		})
		return err
	})
	return cmd
}

func (a *app) heading(format string, args ...any) {
	if a.out.Terminal {
		a.out.Printf("%s\n", terminal.Bold.Of(fmt.Sprintf(format, args...)))
	}
}
