package mcpserver

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/syncd/syncd/engine"
)

func searchTools() []tool {
	return []tool{
		define("search_notes", reads, `Search the notes. It looks for all the words, then for any, and says which. The query takes "a phrase", OR, -not, prefix*, typo~, /regex/, tag:, path:, [property:value] and links-to:.`, searchNotes),
	}
}

type searchArgs struct {
	Query           string   `json:"query,omitempty" jsonschema:"May be empty if there are filters"`
	SearchType      string   `json:"search_type,omitempty" jsonschema:"text (the default), title, permalink (with * for any text), file (attachments and bases), vector or hybrid"`
	NoteTypes       []string `json:"note_types,omitempty" jsonschema:"Values of the type property"`
	EntityTypes     []string `json:"entity_types,omitempty" jsonschema:"entity for notes (the default); observation or relation for notes that have one"`
	Categories      []string `json:"categories,omitempty" jsonschema:"Categories of observations"`
	Tags            []string `json:"tags,omitempty" jsonschema:"All must be there"`
	Status          string   `json:"status,omitempty" jsonschema:"The status property"`
	AfterDate       string   `json:"after_date,omitempty" jsonschema:"Changed since, such as 7d or 2026-01-31"`
	MetadataFilters object   `json:"metadata_filters,omitempty" jsonschema:"Properties and their values, or objects with $in, $gt, $gte, $lt, $lte or $between"`
	Rerank          bool     `json:"rerank,omitempty" jsonschema:"Reorder the best hits with the reranker, if one is set up"`
	AllLines        bool     `json:"all_lines,omitempty" jsonschema:"Every matching line, numbered"`
	paging
	inVault
}

type hit struct {
	noteName
	Type    string  `json:"type"`
	Score   float64 `json:"score"`
	Content string  `json:"content"`
	Line    int     `json:"line,omitempty"`
}

type found struct {
	Results []hit `json:"results"`
	paged
	Match      string `json:"match,omitempty"`
	SearchType string `json:"search_type"`
	Notice     string `json:"notice,omitempty"`
	Suggestion string `json:"suggestion,omitempty"`
	Waiting    int    `json:"waiting,omitempty"`
}

func searchNotes(c *call, args searchArgs) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	req := engine.SearchRequest{Page: args.of(10), Query: fromBoolean(args.Query), Match: "all", Rerank: args.Rerank}
	if args.AllLines {
		req.Snippets = "all"
	}
	if req.Filter, err = args.filter(); err != nil {
		return reply{}, err
	}
	query, kind := strings.TrimSpace(args.Query), cmp.Or(strings.ToLower(args.SearchType), "text")
	var data found
	switch {
	case kind == "permalink" || strings.HasPrefix(query, "memory://"):
		data, err = c.searchPermalinks(args.Project, req)
	case kind == "file":
		req.Query = query
		data, err = t.searchFiles(req)
	case query == "" || query == "*":
		req.Query, req.Filter, req.Sort = cmp.Or(req.Filter, "path:/./"), "", "modified"
		data, err = t.search(req)
	case kind == "title":
		req.Query = "title:(" + req.Query + ")"
		data, err = t.searchWords(req)
	case kind == "text" || kind == "fts":
		data, err = t.searchWords(req)
	case kind == "vector" || kind == "semantic":
		req.Mode = "vector"
		if data, err = t.search(req); codeOf(err) == engine.CodeCapabilityNotSupported || codeOf(err) == engine.CodeEmbedderUnavailable {
			err = withNext(err, `Call again with search_type="text".`)
		}
	case kind == "hybrid":
		req.Mode, req.Match = "hybrid", "any"
		if data, err = t.search(req); codeOf(err) == engine.CodeCapabilityNotSupported {
			req.Mode, req.Match, req.Rerank = "", "all", false
			data, err = t.searchWords(req)
			data.Notice = strings.TrimSpace("Search by meaning is not set up, so these are matches of words. " + data.Notice)
		}
	default:
		err = invalid("there is no search_type %.80q; use text, title, permalink, file, vector or hybrid", args.SearchType)
	}
	data.SearchType = cmp.Or(data.SearchType, kind)
	text := listing(data.paged, "Notes found", data.Results, func(h hit) string {
		return strings.TrimRight(fmt.Sprintf("%s (%s)\n  %s", h.Title, h.FilePath, strings.ReplaceAll(h.Content, "\n", "\n  ")), "\n ")
	})
	if data.Suggestion != "" {
		text += "Did you mean: " + data.Suggestion + "\n"
	}
	if data.Waiting > 0 {
		text += fmt.Sprintf("%d notes are not yet searchable by meaning.\n", data.Waiting)
	}
	return reply{data: data, text: strings.TrimLeft(data.Notice+"\n", "\n") + text}, err
}

// operators finds what a query that is more than plain words has in it.
var operators = regexp.MustCompile(`"|(^|\s)[\[(/]|\sOR\s`)

func (t target) searchWords(req engine.SearchRequest) (found, error) {
	all, err := t.search(req)
	if err != nil || all.Total > 0 || operators.MatchString(req.Query) {
		return all, err
	}
	req.Match = "any"
	some, err := t.search(req)
	if err != nil || some.Total == 0 {
		return all, err
	}
	some.Notice, some.Suggestion = "No note has all the words; these have some of them.", all.Suggestion
	return some, nil
}

func (t target) search(req engine.SearchRequest) (found, error) {
	result, err := t.Search(t.ctx, t.caller, req)
	data := found{paged: pagedBy(req.Page, result.Paged), Match: req.Match, Notice: result.Notice, Suggestion: result.Suggestion, Waiting: result.Waiting}
	if req.Mode != "" && result.Mode == "fts" {
		data.SearchType = "text"
	}
	data.Results = mapped(result.Hits, func(h engine.Hit) hit {
		out := hit{noteName: nameOf(h.Summary), Type: "entity", Score: h.Score}
		if len(h.Snippets) > 0 {
			out.Line = h.Snippets[0].Line
		}
		out.Content = strings.Join(mapped(h.Snippets, func(s engine.Snippet) string { return s.Text }), "\n")
		if req.Snippets == "all" {
			out.Content = numberedLines(h.Snippets)
		}
		return out
	})
	return data, err
}

// numberedLines lists a note's matching lines, as far as a model should be given them at once.
func numberedLines(snippets []engine.Snippet) string {
	const most = 200
	lines := mapped(snippets[:min(len(snippets), most)], func(s engine.Snippet) string { return fmt.Sprintf("%d: %s", s.Line, s.Text) })
	if len(snippets) > most {
		lines = append(lines, fmt.Sprintf("[%d more lines match; read the note from line %d]", len(snippets)-most, snippets[most].Line))
	}
	return strings.Join(lines, "\n")
}
