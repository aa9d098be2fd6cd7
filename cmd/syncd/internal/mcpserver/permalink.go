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
	notes, err := matching(t.ctx, view, t.name, pattern, req.Filter)
	data := found{paged: pagedBy(req.Page, engine.Paged{Snapshot: view.Snapshot(), Total: len(notes)}), SearchType: "permalink"}
	data.Results = mapped(pageOf(notes, req.Page), func(s engine.Summary) hit {
		return hit{noteName: nameOf(s), Type: "entity", Score: 1, Updated: s.Modified}
	})
	return data, err
}

// A pattern is a permalink or a path in which * is any text.
type pattern struct {
	re      *regexp.Regexp
	project string // what a permalink may start with, and the pattern leave out
}

func newPattern(text, project string) (pattern, error) {
	re, err := regexp.Compile(`(?is)^` + strings.Join(mapped(strings.Split(text, "*"), regexp.QuoteMeta), ".*") + `$`)
	if err != nil || len(text) > 1024 {
		return pattern{}, invalid("give a permalink of up to 1,024 bytes, with * for any text")
	}
	return pattern{re, engine.Slug(project) + "/"}, nil
}

func (p pattern) fits(n engine.Summary) bool {
	return p.re.MatchString(n.Permalink) || p.re.MatchString(n.Path) ||
		p.re.MatchString(strings.TrimPrefix(n.Permalink, p.project)) || p.re.MatchString(engine.Slug(n.Path))
}

// matching returns the notes that fit a pattern, and a query if there is one.
func matching(ctx context.Context, view *engine.View, project, text, filter string) (notes []engine.Summary, err error) {
	p, err := newPattern(text, project)
	if err != nil {
		return nil, err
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
			if p.fits(n) {
				notes = append(notes, n)
			}
		}
		page.Cursor = list.NextCursor
		if err != nil || page.Cursor == "" {
			return notes, err
		}
	}
}
