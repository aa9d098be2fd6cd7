package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

func newTemplatesCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "templates",
		Short:   "List the templates",
		Long:    `List the notes in the vault's folder of templates, by the names that "syncd write --template" takes.`,
		Example: `  syncd templates`,
		Args:    arguments(0, 0),
	}
	cmd.RunE = a.inVault(func(ctx context.Context, _ []string) error {
		total, err := a.eachTemplate(ctx, func(name string) { a.out.Printf("%s\n", name) })
		if err == nil {
			a.footer(total, 0, "templates")
		}
		return err
	})
	return cmd
}

func (a *app) eachTemplate(ctx context.Context, visit func(name string)) (int, error) {
	return list(ctx, a, client.Request{Path: "/v1/templates"}, 0, func(page engine.TemplateList) {
		for _, t := range page.Templates {
			visit(t.Name)
		}
	})
}

func (a *app) completeTemplates(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(cmd, typed, func(ctx context.Context) (names []string) {
		_, _ = a.eachTemplate(ctx, func(name string) { names = append(names, name) })
		return names
	})
}
