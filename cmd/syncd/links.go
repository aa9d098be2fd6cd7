package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/terminal"
	"github.com/syncd/syncd/engine"
)

func newLinksCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "links NOTE",
		Short: "Show the links from and to a note",
		Example: `  syncd links Compost
  syncd links Soil --in
  syncd links Soil --unlinked`,
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeNotes,
	}
	in := cmd.Flags().Bool("in", false, "only backlinks")
	out := cmd.Flags().Bool("out", false, "only the note's own links")
	unlinked := cmd.Flags().Bool("unlinked", false, "list instead the lines that name the note without linking to it")
	cmd.MarkFlagsMutuallyExclusive("unlinked", "out")
	cmd.RunE = a.inVault(func(ctx context.Context, args []string) error {
		id, err := a.place.note(args[0])
		if err != nil {
			return err
		}
		if *unlinked {
			return a.printMentions(ctx, id)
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

func (a *app) printMentions(ctx context.Context, id string) error {
	total, err := list(ctx, a, client.Request{Path: "/v1/mentions/" + id}, 0, func(page engine.MentionList) {
		for _, mention := range page.Mentions {
			a.located(mention.Path, mention.Line, mention.Text)
		}
	})
	if err == nil {
		a.footer(total, 0, "unlinked mentions")
	}
	return err
}

func (a *app) heading(format string, args ...any) {
	if a.out.Terminal {
		a.out.Printf("%s\n", terminal.Bold.Of(fmt.Sprintf(format, args...)))
	}
}
