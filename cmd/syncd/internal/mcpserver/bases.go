package mcpserver

import (
	"fmt"
	"strings"

	"github.com/syncd/syncd/engine"
)

// maxTable bounds the bytes of one page of a table. Cells are never cut.
const maxTable = 4 * maxText

func baseTools() []tool {
	return []tool{define("query_base", reads, "Get the table of an Obsidian base. Without base, list the saved ones.", queryBase)}
}

type baseArgs struct {
	Base string `json:"base,omitempty" jsonschema:"A .base file, or YAML: {filters: rating > 5, views: [{order: [file.name, rating], sort: [rating]}]}"`
	View string `json:"view,omitempty"`
	This string `json:"this,omitempty" jsonschema:"The note that embeds it"`
	paging
	inVault
}

// isYAML tells a base's text from its name. A base with anything in it has a colon.
func isYAML(base string) bool {
	return strings.Contains(base, "\n") || strings.Contains(base, ":") && !strings.HasPrefix(base, "memory://") &&
		!strings.HasSuffix(strings.TrimSuffix(base, "]]"), ".base") && !strings.Contains(base, ".base#")
}

func queryBase(c *call, args baseArgs) (reply, error) {
	if strings.TrimSpace(args.Base) == "" {
		return listBases(c, args)
	}
	req := engine.TableRequest{Page: args.of(50), View: args.View}
	t, err := c.open(args.Project)
	if isYAML(args.Base) {
		req.Base = args.Base
	} else if err == nil {
		t, req.Path, err = c.address(args.Project, args.Base)
	}
	if args.This != "" && err == nil {
		t, req.This, err = c.address(t.name, args.This)
	}
	if err != nil {
		return reply{}, err
	}
	table, err := t.Table(t.ctx, t.caller, req)
	if err != nil {
		return reply{}, withNext(err, "Call query_base without base for the saved bases and their views.")
	}
	page := pagedBy(req.Page, table.Paged)
	data := struct {
		paged
		View      string               `json:"view"`
		Views     []string             `json:"views"`
		Columns   []engine.TableColumn `json:"columns"`
		GroupBy   *engine.TableColumn  `json:"group_by,omitempty"`
		Rows      []baseRow            `json:"rows"`
		Summaries map[string]any       `json:"summaries,omitempty"`
		Warnings  []string             `json:"warnings,omitempty"`
	}{
		paged: page, View: table.View, Views: table.Views, Columns: table.Columns, GroupBy: table.GroupBy, Summaries: table.Summaries, Warnings: table.Warnings,
		Rows: mapped(table.Rows, func(row engine.TableRow) baseRow { return baseRow{row.Path, row.Group, row.Values} }),
	}
	if size := len(marshal(data)); size > maxTable {
		return reply{}, &engine.Error{Code: engine.CodeTooLarge, Detail: fmt.Sprintf("these rows come to %d KiB, and a reply holds %d; ask for a smaller page_size, or for fewer columns", size>>10, maxTable>>10)}
	}
	text := fmt.Sprintf("view: %s\nviews: %s\nrows: %d\n\n%s", table.View, strings.Join(table.Views, ", "), table.Total, table.Markdown())
	if page.HasMore {
		text += "\n" + moreNotice(page.CurrentPage)
	}
	if page.Stale {
		text += "\n" + staleNotice
	}
	return reply{data: data, text: text}, nil
}

// A baseRow is a table's row, without what only a web page needs.
type baseRow struct {
	Path   string         `json:"path"`
	Group  any            `json:"group,omitempty"`
	Values map[string]any `json:"values"`
}

func listBases(c *call, args baseArgs) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	page := args.of(100)
	list, err := t.Bases(t.ctx, t.caller, page)
	if err != nil {
		return reply{}, err
	}
	return listReply("bases", pagedBy(page, list.Paged), "Bases", list.Bases, func(b engine.Base) string {
		return b.Path + ": " + strings.Join(b.Views, ", ") + b.Error
	}), nil
}
