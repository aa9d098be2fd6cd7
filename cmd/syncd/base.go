package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"net/http"
	"path"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

func newBaseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "base [BASE]",
		Short: "Show a view of an Obsidian base, or list the bases",
		Long:  `Show a view of an Obsidian base. BASE is a .base file, or "-" for YAML on standard input. Without it, list the bases.`,
		Example: `  syncd base
  syncd base Books --view Shelf
  syncd base Books --view "On this topic" --this Pond --csv
  echo 'filters: rating > 5' | syncd base -`,
		Args:              arguments(0, 1),
		ValidArgsFunction: a.completeBases,
	}
	limit := limitFlag(cmd, 0)
	view := cmd.Flags().String("view", "", "the view's `NAME` or number (default: the first)")
	this := cmd.Flags().String("this", "", "the `NOTE` that \"this\" means (default: the base)")
	asCSV := cmd.Flags().Bool("csv", false, "print CSV, with a header")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var text string
		switch {
		case *asCSV && a.flags.json:
			return usagef("choose --csv or --json")
		case len(args) == 0 && (*asCSV || *view+*this != ""):
			return usagef("name a base; `syncd base` alone lists them")
		case len(args) == 0:
			return a.inVault(func(ctx context.Context, _ []string) error { return a.listBases(ctx, *limit) })(cmd, args)
		case args[0] == "-": // before the vault is opened, which the writer of the pipe may need
			if text, err = a.baseInput(cmd.Context()); err != nil {
				return err
			}
		}
		return a.inVault(func(ctx context.Context, args []string) error {
			req, err := a.tableRequest(args[0], text, *view, *this)
			if err != nil {
				return err
			}
			return a.showTable(ctx, req, *limit, *asCSV)
		})(cmd, args)
	}
	return cmd
}

func (a *app) baseInput(ctx context.Context) (string, error) {
	text, err := a.input(ctx)
	if errors.Is(err, errEmptyInput) {
		return "", errors.New("standard input is empty; give it a base as YAML, such as: filters: rating > 5")
	}
	return text, cmp.Or(err, checkText(text))
}

// tableRequest asks for the base that an argument names, or if there is text for that one.
func (a *app) tableRequest(arg, text, view, this string) (req client.Request, err error) {
	if this != "" {
		if this, err = a.place.note(this); err != nil {
			return req, err
		}
	}
	if text != "" {
		return client.Request{Method: http.MethodPost, Path: "/v1/query", JSON: map[string]string{"base": text, "view": view, "this": this}}, nil
	}
	if rel, inside := a.place.local(arg + ".base"); inside && a.place.exists(rel) {
		arg += ".base"
	}
	id, err := a.place.note(arg)
	return client.Request{Path: "/v1/bases/" + id, Query: map[string]string{"view": view, "this": this}}, err
}

func (a *app) listBases(ctx context.Context, limit uint) error {
	var rows []row
	total, err := list(ctx, a, client.Request{Path: "/v1/bases"}, limit, func(page engine.BaseList) {
		for _, base := range page.Bases {
			if base.Error != "" {
				a.warn("%s: %s", base.Path, base.Error)
			}
			rows = append(rows, row{a.file(base.Path), cell(strings.Join(base.Views, ", "))})
		}
	})
	if err == nil {
		a.out.Table([]string{"BASE", "VIEWS"}, rows)
		a.footer(total, limit, "bases")
	}
	return err
}

func (a *app) showTable(ctx context.Context, req client.Request, limit uint, asCSV bool) error {
	var table engine.Table
	total, err := list(ctx, a, req, limit, func(page engine.Table) {
		page.Rows = append(table.Rows, page.Rows...)
		table = page
	})
	if err != nil || a.flags.json {
		return err
	}
	labels, values := table.Grid()
	if asCSV {
		err = a.printCSV(labels, values)
	} else {
		rows := make([]row, len(values))
		for i := range values {
			for _, value := range values[i] {
				rows[i] = append(rows[i], cell(engine.CellText(value)))
			}
		}
		a.out.Table(labels, rows)
		for _, line := range table.SummaryLines() {
			a.hint("%s", line)
		}
	}
	for _, warning := range table.Warnings {
		a.warn("%s", warning)
	}
	a.footer(total, limit, "rows")
	return err
}

func (a *app) printCSV(labels []string, rows [][]any) error {
	records := make([][]string, 1+len(rows))
	for _, label := range labels {
		records[0] = append(records[0], csvCell(label))
	}
	for i, values := range rows {
		for _, value := range values {
			records[1+i] = append(records[1+i], csvCell(value))
		}
	}
	var out bytes.Buffer
	if err := csv.NewWriter(&out).WriteAll(records); err != nil {
		return err
	}
	return a.out.Content(&out)
}

// csvCell puts an apostrophe before text that a spreadsheet would take for a formula.
// A number is left as one. Some spreadsheets trim a cell first, or accept the full-width signs.
func csvCell(value any) string {
	text := engine.CellText(value)
	_, isNumber := value.(float64)
	trimmed := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if !isNumber && strings.IndexAny(trimmed, "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}

func (a *app) completeBases(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return a.complete(cmd, typed, func(ctx context.Context) (names []string) {
		_, _ = list(ctx, a, client.Request{Path: "/v1/bases"}, 0, func(page engine.BaseList) {
			for _, base := range page.Bases {
				names = append(names, base.Path, path.Base(base.Path))
			}
		})
		return names
	})
}
