package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/syncd/syncd/engine"
)

// connectorTools are the pair that ChatGPT's connectors call.
func connectorTools() []tool {
	return []tool{
		define("search", reads, "Search the default project, and give the ten best notes. fetch reads one.", connectorSearch),
		define("fetch", reads, "Read a note by the id that search gave.", connectorFetch),
	}
}

var (
	// queryTerm finds a phrase, a property, a regex, or anything else up to a space.
	queryTerm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S*?"[^"]*"|-?\[[^\]]*\]+|/[^/]+/|\S+`) })
	plainWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\(*)([\pL\pN]+)([?,.!]?\)*)$`) })
)

// withPrefixes lets each plain word of a query also match as the start of a word.
func withPrefixes(query, match string) string {
	return queryTerm().ReplaceAllStringFunc(query, func(term string) string {
		m := plainWord().FindStringSubmatch(term)
		switch {
		case m == nil || m[2] == "OR":
			return term
		case match == "all":
			return fmt.Sprintf("%s(%s OR %[2]s*)%s", m[1], m[2], m[3])
		case utf8.RuneCountInString(m[2]) > 3: // "the*" would be a rare word, and rank
			return fmt.Sprintf("%s%s %[2]s*%s", m[1], m[2], m[3])
		}
		return term
	})
}

func basicSearch(c *call, args searchArgs) (reply, error) {
	args.widen = withPrefixes
	kinds := words([]string{strings.ToLower(strings.Join(args.EntityTypes, ","))})
	if len(kinds) == 0 && len(words(args.Categories)) > 0 {
		kinds = []string{"observation"}
	}
	byWords := slices.Contains([]string{"", "text", "fts", "hybrid"}, strings.ToLower(args.SearchType)) && !strings.HasPrefix(args.Query, "memory://")
	if !byWords || !slices.Contains(kinds, "observation") && !slices.Contains(kinds, "relation") {
		return searchNotes(c, args)
	}
	s := itemSearch{kinds: kinds, categories: words(args.Categories)}
	args.EntityTypes, args.Categories = nil, nil
	req, err := args.request()
	if err != nil {
		return reply{}, err
	}
	targets := c.targets()
	if !args.AllProjects {
		t, err := c.open(args.Project)
		if err != nil {
			return reply{}, err
		}
		targets = []target{t}
	}
	for _, t := range targets {
		if args.AllProjects {
			s.project = t.name
		}
		if err := s.in(t, req); err != nil {
			return reply{}, err
		}
	}
	at := pagedBy(req.Page, engine.Paged{Snapshot: s.snapshot, Total: len(s.items)})
	return listReply("results", at, "Matches", pageOf(s.items, req.Page), func(i item) string {
		return fmt.Sprintf("%s %s:%d: %s", i.Type, i.FilePath, i.Line, strings.TrimSpace(i.Category+" "+i.Content))
	}), nil
}

// An item is a match that is an observation or a relation. Its permalink is its note's.
type item struct {
	hit
	Entity   string `json:"entity"`
	Category string `json:"category,omitempty"`
	Relation string `json:"relation_type,omitempty"`
	From     string `json:"from_entity,omitempty"`
	To       string `json:"to_entity,omitempty"`
}

// An itemSearch has the engine find the lines that match, and keeps the items on them.
type itemSearch struct {
	kinds, categories []string
	project           string

	items    []item
	snapshot engine.Snapshot
}

func (s *itemSearch) in(t target, req engine.SearchRequest) error {
	view, err := t.View(t.ctx, t.caller)
	if err != nil {
		return err
	}
	defer view.Close()
	s.snapshot = engine.Snapshot{Revision: view.Snapshot().Revision, Stale: s.snapshot.Stale || view.Snapshot().Stale}
	query := strings.TrimSpace(req.Query)
	everyLine := query == "" || query == "*"
	if everyLine {
		query = ""
	}
	req.Rerank, req.Match, req.Query = false, cmp.Or(req.Match, "all"), ""
	if !everyLine {
		req.Query = withPrefixes(query, req.Match)
	}
	if slices.Contains(s.kinds, "entity") {
		err := eachHit(t.ctx, view, req, func(h engine.Hit) error {
			found := s.itemOf(h, "entity")
			found.Content = strings.Join(mapped(h.Snippets, func(s engine.Snippet) string { return s.Text }), "\n")
			s.items = append(s.items, found)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if !everyLine && req.Match == "all" {
		req.Query = "line:(" + req.Query + ")"
	}
	req.Snippets = "all"
	return eachHit(t.ctx, view, req, func(h engine.Hit) error {
		lines := map[int]bool{}
		for _, snippet := range h.Snippets {
			lines[snippet.Line] = true
		}
		return s.addItems(t.ctx, view, h, func(line int) bool { return everyLine || lines[line] })
	})
}

func eachHit(ctx context.Context, view *engine.View, req engine.SearchRequest, visit func(engine.Hit) error) error {
	for req.Page = (engine.Page{Limit: 200}); ; {
		result, err := view.Search(ctx, req)
		if err != nil {
			return err
		}
		for _, h := range result.Hits {
			if err := visit(h); err != nil {
				return err
			}
		}
		req.Cursor = result.NextCursor
		if req.Cursor == "" {
			return nil
		}
	}
}

func (s *itemSearch) itemOf(h engine.Hit, kind string) item {
	return item{Entity: h.Permalink, hit: hit{noteName: nameOf(h.Summary), Type: kind, Score: h.Score, Updated: h.Modified, Fields: h.Fields, Project: s.project}}
}

func (s *itemSearch) addItems(ctx context.Context, view *engine.View, h engine.Hit, matches func(line int) bool) error {
	if !engine.IsNote(h.Path) {
		return nil
	}
	n, err := view.Read(ctx, engine.ReadRequest{ID: h.Path})
	if codeOf(err) == engine.CodeTooLarge {
		return nil // it is found by its name only
	} else if err != nil {
		return err
	}
	for _, o := range basicObservations(n) {
		wanted := len(s.categories) == 0 || slices.ContainsFunc(s.categories, func(c string) bool { return strings.EqualFold(c, o.Category) })
		if wanted && slices.Contains(s.kinds, "observation") && matches(o.Line) {
			found := s.itemOf(h, "observation")
			found.Category, found.Content, found.Line = strings.Clone(o.Category), fmt.Sprintf("%.500s", o.Text), o.Line
			s.items = append(s.items, found)
		}
	}
	for _, link := range n.Links {
		if slices.Contains(s.kinds, "relation") && link.Target != "" && matches(link.Line) {
			found := s.itemOf(h, "relation")
			found.Relation, found.From, found.To = strings.Clone(link.Type), h.Permalink, strings.Clone(link.Target)
			found.Content, found.Line = link.Type+" [["+link.Target+"]]", link.Line
			if link.Resolved != nil {
				if graph, err := view.Graph(ctx, engine.GraphRequest{ID: *link.Resolved, Limit: 1}); err == nil {
					found.To = cmp.Or(graph.Nodes[0].Permalink, graph.Nodes[0].Path)
				}
			}
			s.items = append(s.items, found)
		}
	}
	return nil
}

func connectorSearch(c *call, args struct {
	Query string `json:"query"`
}) (reply, error) {
	c.awaitScan("")
	search := searchArgs{Query: args.Query, widen: withPrefixes}
	req, err := search.request()
	if err != nil {
		return reply{}, err
	}
	hits, err := c.searchIn("", search, req)
	type result struct {
		ID    string `json:"id"`
		Title string `json:"title"`
		URL   string `json:"url"`
	}
	return reply{data: struct {
		Results []result `json:"results"`
		Count   int      `json:"total_count"`
		Query   string   `json:"query"`
		Stale   bool     `json:"stale,omitempty"`
	}{mapped(hits.Results, func(h hit) result {
		id := cmp.Or(h.Permalink, h.FilePath) // a canvas has none
		return result{id, h.Title, id}
	}), len(hits.Results), args.Query, hits.Stale}, notice: hits.Notice}, err
}

func connectorFetch(c *call, args struct {
	ID string `json:"id"`
}) (reply, error) {
	c.awaitScan("")
	r, err := readNote(c, readArgs{Identifier: args.ID, IncludeFrontmatter: true})
	n := membersOf(r.data)
	type metadata struct {
		Format   string `json:"format"`
		FilePath string `json:"file_path"`
		Checksum string `json:"checksum"`
	}
	id := cmp.Or(n.text("permalink"), n.text("file_path"))
	r = reply{data: struct {
		ID       string   `json:"id"`
		Title    string   `json:"title"`
		Text     string   `json:"text"`
		URL      string   `json:"url"`
		Metadata metadata `json:"metadata"`
	}{id, cmp.Or(n.text("title"), id), n.text("content"), id, metadata{"markdown", n.text("file_path"), n.text("checksum")}}}
	if n.is("truncated", "true") {
		r.notice = strings.Replace(n.text("next"), "call again", "call read_note", 1)
	}
	return r, err
}
