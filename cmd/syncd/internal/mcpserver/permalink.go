package mcpserver

import (
	"context"
	"regexp"
	"strings"

	"github.com/syncd/syncd/engine"
)

func (c *call) searchPermalinks(project string, req engine.SearchRequest) (found, error) {
	t, pattern, err := c.address(project, req.Query)
	if err != nil {
		return found{}, err
	}
	view, err := t.View(t.ctx, t.caller)
	if err != nil {
		return found{}, err
	}
	defer view.Close()
	notes, err := matching(t.ctx, view, pattern, req.Filter)
	data := found{paged: pagedBy(req.Page, engine.Paged{Snapshot: view.Snapshot(), Total: len(notes)}), SearchType: "permalink"}
	data.Results = mapped(pageOf(notes, req.Page), func(s engine.Summary) hit { return hit{noteName: nameOf(s), Type: "entity", Score: 1} })
	return data, err
}

// matching returns the notes whose permalink or path fits a pattern in which *
// is any text.
func matching(ctx context.Context, view *engine.View, pattern, filter string) (notes []engine.Summary, err error) {
	re, err := regexp.Compile(`(?is)^` + strings.Join(mapped(strings.Split(pattern, "*"), regexp.QuoteMeta), ".*") + `$`)
	if err != nil || len(pattern) > 1024 {
		return nil, invalid("give a permalink of up to 1,024 bytes, with * for any text")
	}
	for page := (engine.Page{Limit: 1000}); ; {
		var list engine.NoteList
		if filter == "" {
			list, err = view.List(ctx, engine.ListRequest{Page: page})
		} else {
			var result engine.SearchResult
			result, err = view.Search(ctx, engine.SearchRequest{Page: page, Query: filter, Sort: "path"})
			list = engine.NoteList{Paged: result.Paged, Notes: mapped(result.Hits, func(h engine.Hit) engine.Summary { return h.Summary })}
		}
		for _, n := range list.Notes {
			if re.MatchString(n.Permalink) || re.MatchString(n.Path) {
				notes = append(notes, n)
			}
		}
		if page.Cursor = list.NextCursor; err != nil || page.Cursor == "" {
			return notes, err
		}
	}
}
