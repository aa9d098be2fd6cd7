package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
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
  syncd read Home --expand
  syncd read Compost --json | jq .properties`,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeNotes,
	}
	section := cmd.Flags().StringP("section", "s", "", "only the text under `HEADING`, Parent#Child or ^block")
	occurrence := cmd.Flags().Uint("occurrence", 0, "the `N`th section of that name")
	lines := cmd.Flags().String("lines", "", "only this `RANGE` of lines, such as 10-40")
	outline := cmd.Flags().Bool("outline", false, "only the headings")
	expand := cmd.Flags().Bool("expand", false, "fill in embedded notes and bases")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		id, err := a.place.note(args[0])
		if err != nil {
			return err
		}
		if *expand && a.isAttachment(id) {
			return usagef("--expand is for notes; `syncd base` shows a base's table")
		}
		if a.isAttachment(id) && (*section+*lines != "" || *occurrence > 0 || *outline) {
			return usagef("%q is not a note, so it has no sections, lines or outline to choose; read it whole", id)
		}
		if *outline && *section+*lines != "" {
			a.warn("an outline is of the whole note")
		}
		req := client.Request{Path: a.routeOf(id), Query: map[string]string{"section": *section, "occurrence": number(*occurrence), "lines": *lines, "expand": on(*expand)}}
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
	if a.inProcess == nil {
		defer body.Close()
		return a.out.Content(body)
	}
	data, err := io.ReadAll(body)
	if err := errors.Join(err, body.Close(), a.close()); err != nil {
		return err
	}
	return a.out.Content(bytes.NewReader(data))
}

// isAttachment asks the disk, since "Node.js" may as well be a note's title.
func (a *app) isAttachment(id string) bool {
	return !engine.IsNote(id) && a.place.exists(id) && !a.place.isFolder(id)
}

func (a *app) routeOf(id string) string {
	if a.isAttachment(id) {
		return "/v1/files/" + id
	}
	return "/v1/notes/" + id
}
