package mcpserver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

// maxMerged is how deep a search goes in each vault if its hits are merged or sifted.
const maxMerged = 1000

// searchAcross is for a search whose page the engine cannot cut: one of every
// vault, or with a least similarity.
func (c *call) searchAcross(args searchArgs, req engine.SearchRequest) (found, error) {
	page, projects := req.Page, []string{args.Project}
	if page.Offset+page.Limit > maxMerged {
		return found{}, invalid("such a search reaches its first %d hits; narrow it", maxMerged)
	}
	if args.AllProjects {
		projects = mapped(c.targets(), func(t target) string { return t.name })
	}
	req.Page = engine.Page{Limit: page.Offset + page.Limit}
	if args.MinSimilarity > 0 {
		req.Limit = maxMerged
	}
	all := found{Results: []hit{}}
	for _, project := range projects {
		one, err := c.searchIn(project, args, req)
		if err == nil && args.MinSimilarity > 0 {
			err = c.keepSimilar(project, args, req, &one)
		}
		if err != nil {
			return found{}, err
		}
		for _, h := range one.Results {
			if args.AllProjects {
				h.Project = project
			}
			all.Results = append(all.Results, h)
		}
		all.Total, all.Waiting, all.Stale = all.Total+one.Total, all.Waiting+one.Waiting, all.Stale || one.Stale
		all.Revision, all.SearchType = max(all.Revision, one.Revision), one.SearchType
		if one.Total > 0 || len(projects) == 1 {
			all.Match, all.Notice = one.Match, cmp.Or(all.Notice, one.Notice)
		}
	}
	if req.Sort == "" || req.Sort == "score" { // in any other order, one vault follows another
		slices.SortStableFunc(all.Results, func(a, b hit) int { return cmp.Compare(b.Score, a.Score) })
	}
	all.Results, all.paged = pageOf(all.Results, page), pagedBy(page, engine.Paged{Snapshot: all.Snapshot, Total: all.Total})
	return all, nil
}

// keepSimilar drops the hits that were found by meaning alone, and are not near enough.
func (c *call) keepSimilar(project string, args searchArgs, req engine.SearchRequest, data *found) (err error) {
	if !slices.ContainsFunc(data.Results, func(h hit) bool { return slices.Contains(h.matchedBy, "vector") }) {
		if data.Total > 0 {
			data.Notice = strings.TrimSpace(data.Notice + " min_similarity is for matches by meaning, and these are not.")
		}
		return nil
	}
	cosines := *data // a hybrid score is no similarity
	if strings.EqualFold(args.SearchType, "hybrid") {
		args.SearchType, req.Rerank = "vector", false
		if cosines, err = c.searchIn(project, args, req); err != nil {
			return err
		}
	} else if req.Rerank {
		req.Rerank = false
		if cosines, err = c.searchIn(project, args, req); err != nil {
			return err
		}
	}
	near := map[string]bool{}
	for _, h := range cosines.Results {
		near[h.FilePath] = h.Score >= args.MinSimilarity
	}
	data.Results = slices.DeleteFunc(data.Results, func(h hit) bool { return !near[h.FilePath] && !slices.Contains(h.matchedBy, "fts") })
	data.Total = len(data.Results)
	return nil
}
