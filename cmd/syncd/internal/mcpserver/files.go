package mcpserver

import (
	"path"

	"github.com/syncd/syncd/engine"
)

// searchFiles is search_notes for attachments and bases, which are found by their paths.
func (t target) searchFiles(req engine.SearchRequest) (found, error) {
	if req.Filter != "" {
		return found{}, invalid("search_type file takes no filter, such as folder, tags or after_date; give only query, which matches words of the path")
	}
	if req.Query == "*" {
		req.Query = ""
	}
	list, err := t.Files(t.ctx, t.caller, engine.FilesRequest{Page: req.Page, Query: req.Query})
	return found{paged: pagedBy(req.Page, list.Paged), Results: mapped(list.Files, func(f engine.File) hit {
		return hit{noteName: noteName{Title: path.Base(f.Path), FilePath: f.Path}, Type: "file"}
	})}, err
}
