package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/syncd/syncd/engine"
)

func searchTools() []tool {
	return []tool{
		define("search_notes", reads, `Search the notes by keywords or a question. The query takes "a phrase", OR, -not, prefix*, typo~, /regex/, tag:, path:, [property:value] and links-to:.`, searchNotes),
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
	Folder          string   `json:"folder,omitempty"`
	Sort            string   `json:"sort,omitempty" jsonschema:"score, modified, title, path, size or [property]; add :asc or :desc"`
	Fields          []string `json:"fields,omitempty" jsonschema:"Properties to return"`
	Match           string   `json:"match,omitempty" jsonschema:"all or any of the words"`
	AllProjects     bool     `json:"search_all_projects,omitempty"`
	MinSimilarity   float64  `json:"min_similarity,omitempty"`
	paging
	inVault

	widen func(query, match string) string // rewrites the words to look for, if it is set
}

type hit struct {
	noteName
	Type    string          `json:"type"`
	Score   float64         `json:"score"`
	Content string          `json:"content"`
	Line    int             `json:"line,omitempty"`
	Updated time.Time       `json:"updated_at,omitzero"`
	Fields  json.RawMessage `json:"fields,omitempty"`
	Project string          `json:"project,omitempty"`

	matchedBy []string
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
	req, err := args.request()
	if err != nil {
		return reply{}, err
	}
	var data found
	if args.AllProjects || args.MinSimilarity > 0 {
		data, err = c.searchAcross(args, req)
	} else {
		data, err = c.searchIn(args.Project, args, req)
	}
	text := listing(data.paged, "Notes found", data.Results, hit.String)
	if data.Suggestion != "" {
		text += "Did you mean: " + data.Suggestion + "\n"
	}
	r := reply{data: data, text: strings.TrimLeft(data.Notice+"\n", "\n") + text}
	if data.Waiting > 0 {
		r.notice = fmt.Sprintf("%d notes are not yet searchable by meaning.", data.Waiting)
	}
	return r, err
}

func (h hit) String() string {
	place := h.FilePath
	if h.Project != "" {
		place += ", project " + h.Project
	}
	head := strings.TrimSpace(fmt.Sprintf("%s (%s) %s", h.Title, place, h.Fields))
	return strings.TrimRight(head+"\n  "+strings.ReplaceAll(h.Content, "\n", "\n  "), "\n ")
}

func (args searchArgs) request() (req engine.SearchRequest, err error) {
	if args.MinSimilarity < 0 || args.MinSimilarity > 1 {
		return req, invalid("min_similarity is %v; give one from 0 to 1", args.MinSimilarity)
	}
	req = engine.SearchRequest{
		Page: args.of(10), Query: fromBoolean(args.Query), Rerank: args.Rerank,
		Match: strings.ToLower(args.Match), Sort: strings.TrimSpace(args.Sort), Fields: words(args.Fields),
	}
	if args.AllLines {
		req.Snippets = "all"
	}
	req.Filter, err = args.filter()
	return req, err
}

func (c *call) searchIn(project string, args searchArgs, req engine.SearchRequest) (data found, err error) {
	t, err := c.open(project)
	if err != nil {
		return data, err
	}
	query, kind := strings.TrimSpace(args.Query), cmp.Or(strings.ToLower(args.SearchType), "text")
	switch {
	case kind == "permalink" || strings.HasPrefix(query, "memory://"):
		data, err = c.searchPermalinks(project, req)
		if req.Sort != "" || len(req.Fields) > 0 {
			data.Notice = "A search of permalinks is in the order of paths, and gives no fields."
		}
	case kind == "file":
		req.Query = query
		data, err = t.searchFiles(req)
	case query == "" || query == "*":
		req.Query, req.Filter, req.Sort = cmp.Or(req.Filter, "path:/./"), "", cmp.Or(req.Sort, "modified")
		data, err = t.search(req)
	case kind == "title":
		// The engine's match is for words outside a field.
		req.Match = cmp.Or(req.Match, "all")
		if req.Match == "any" && !operators().MatchString(query) && !strings.Contains(" "+query, " -") {
			req.Query = strings.Join(strings.Fields(query), " OR ")
		}
		data, err = t.searchWords(req, args.widen, "title:(%s)")
	case kind == "text" || kind == "fts":
		data, err = t.searchWords(req, args.widen, "%s")
	case kind == "vector" || kind == "semantic":
		req.Mode = "vector"
		if data, err = t.search(req); codeOf(err) == engine.CodeCapabilityNotSupported || codeOf(err) == engine.CodeEmbedderUnavailable {
			err = withNext(err, `Call again with search_type="text".`)
		}
	case kind == "hybrid":
		both := req
		both.Mode, both.Match = "hybrid", cmp.Or(req.Match, "any")
		if data, err = t.search(both); codeOf(err) == engine.CodeCapabilityNotSupported {
			req.Rerank = false
			data, err = t.searchWords(req, args.widen, "%s")
			data.Notice = strings.TrimSpace("Search by meaning is not set up, so these are matches of words. " + data.Notice)
		}
	default:
		err = invalid("there is no search_type %.80q; use text, title, permalink, file, vector or hybrid", args.SearchType)
	}
	data.SearchType = cmp.Or(data.SearchType, kind)
	return data, err
}

var (
	// operators finds what a query that is more than plain words has in it.
	operators = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"|(^|\s)[\[(/]|\sOR\s`) })
	// question finds a query that asks something, or has five words or more.
	question = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\S\s+\S.*[?？]\s*$|^\s*(who|what|when|where|why|which|how)\s+\S+\s+\S|(\S+\s+){4}\S`)
	})
)

// searchWords looks for all the words, and for any if no note has all. A question
// is ranked by any of them at once: the few notes that happen to hold its every
// word are seldom the answer. form puts the words into the query.
func (t target) searchWords(req engine.SearchRequest, widen func(query, match string) string, form string) (found, error) {
	typed := req.Query
	search := func(match string) (found, error) {
		words := typed
		if widen != nil {
			words = widen(typed, match)
		}
		req.Query, req.Match = fmt.Sprintf(form, words), match
		data, err := t.search(req)
		if words != typed {
			data.Suggestion = "" // it would be of the rewritten query
		}
		return data, err
	}
	switch {
	case req.Match != "" || operators().MatchString(typed):
		return search(cmp.Or(req.Match, "all"))
	case question().MatchString(typed) && (req.Sort == "" || req.Sort == "score"):
		some, err := search("any")
		some.Notice = strings.TrimSpace(`These have any of the words, the best first; match="all" needs every word. ` + some.Notice)
		return some, err
	}
	all, err := search("all")
	if err != nil || all.Total > 0 {
		return all, err
	}
	some, err := search("any")
	if err != nil || some.Total == 0 {
		return all, err
	}
	some.Notice, some.Suggestion = "No note has all the words; these have some of them.", all.Suggestion
	return some, nil
}

func (t target) search(req engine.SearchRequest) (found, error) {
	result, err := t.Search(t.ctx, t.caller, req)
	data := found{paged: pagedBy(req.Page, result.Paged), Match: cmp.Or(req.Match, "all"), Notice: result.Notice, Suggestion: result.Suggestion, Waiting: result.Waiting}
	if req.Mode != "" && result.Mode == "fts" {
		data.SearchType = "text"
	}
	data.Results = mapped(result.Hits, func(h engine.Hit) hit {
		out := hit{noteName: nameOf(h.Summary), Type: "entity", Score: h.Score, Updated: h.Modified, Fields: h.Fields, matchedBy: h.MatchedBy}
		if len(h.Snippets) > 0 {
			out.Line = h.Snippets[0].Line
		}
		out.Content = strings.Join(mapped(h.Snippets, func(s engine.Snippet) string { return s.Text }), "\n")
		if req.Snippets == "all" {
			out.Content = numberedLines(h.Snippets)
		} else if h.More {
			out.Content += "\n[more lines match; all_lines gives them]"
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
