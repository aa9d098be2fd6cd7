package read

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/query"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/view"
)

// SearchRequest is a query, and how to answer it.
//
//syncd:public
type SearchRequest struct {
	Page
	Query    string   // blank lists every note
	Match    string   // "all" (the default) or "any" of the query's words
	Mode     string   // "fts" (the default), "vector" or "hybrid"
	Sort     string   // "score" (the default), "[property]", or any of [ListRequest.Sort]
	Fields   []string // properties to return with each hit
	Rerank   bool
	Like     string // the id of a note to find others like
	Filter   string // a second query, which only narrows, whatever Match and Mode are
	Snippets string // "best" (the default) for a few lines of each hit, or "all" for every line that matches
	Typing   bool   // the last word of Query may be unfinished
}

// SearchResult is a page of hits.
//
//syncd:public
type SearchResult struct {
	Paged
	Hits       []Hit  `json:"hits"`
	Suggestion string `json:"suggestion,omitempty" doc:"With no hits, the query with its unknown words respelled"`
	Mode       string `json:"mode" doc:"The mode that answered"`
	Notice     string `json:"notice,omitempty" doc:"Why the answer is not made as it was asked for"`
	Waiting    int    `json:"waiting,omitempty" doc:"How many notes are not embedded yet"`
}

// Hit is a note that matches.
//
//syncd:public
type Hit struct {
	Summary
	Score     float64         `json:"score" doc:"Comparable within one query only"`
	MatchedBy []string        `json:"matched_by"`
	Snippets  []Snippet       `json:"snippets" doc:"The best first; with snippets=all, in the note's order"`
	More      bool            `json:"more,omitempty" doc:"The snippets are not all of its matches; snippets=all gives every line"`
	Fields    json.RawMessage `json:"fields,omitempty" doc:"Those of the properties asked for that the note has"`
}

// Snippet is a line of a note as it was typed, or part of a long one.
//
//syncd:public
type Snippet struct {
	Line    int      `json:"line"`
	Text    string   `json:"text"`
	Heading string   `json:"heading" doc:"The heading that it is under"`
	Matches [][2]int `json:"matches" doc:"The start and end of each match in text, in bytes of UTF-8"`
}

// Search answers a query from one revision, in full or not at all.
func (vw *View) Search(ctx context.Context, req SearchRequest) (SearchResult, error) {
	defer vw.q.env.Observe("search", time.Now())
	order, err := req.check()
	if err != nil {
		return SearchResult{}, err
	}
	r, err := vw.beginRead(ctx, req.Page, "search", req.Query, req.Match, req.Mode, req.Sort, req.Rerank, req.Like, req.Filter, req.Typing)
	if err != nil {
		return SearchResult{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	result, err := vw.q.search(ctx, r, req, order)
	if err != nil {
		return SearchResult{}, vw.q.searchFailed(err)
	}
	return result, nil
}

// check fills in the defaults, and refuses a value that means nothing.
func (req *SearchRequest) check() (search.Order, error) {
	req.Match, req.Mode = cmp.Or(req.Match, "all"), cmp.Or(req.Mode, "fts")
	order, err := search.ParseOrder(req.Sort)
	switch {
	case err != nil:
		return order, fault.Errorf(fault.CodeInvalidRequest, "%v", err)
	case req.Match != "all" && req.Match != "any":
		return order, fault.Errorf(fault.CodeInvalidRequest, "match is %q; use all or any", req.Match)
	case req.Mode != "fts" && req.Mode != "vector" && req.Mode != "hybrid":
		return order, fault.Errorf(fault.CodeInvalidRequest, "mode is %q; use fts, vector or hybrid", req.Mode)
	case req.Snippets != "" && req.Snippets != "best" && req.Snippets != "all":
		return order, fault.Errorf(fault.CodeInvalidRequest, "snippets is %q; use best or all", req.Snippets)
	case len(req.Fields) > maxFields:
		return order, fault.Errorf(fault.CodeInvalidRequest, "fields names %d properties; ask for at most %d", len(req.Fields), maxFields)
	}
	return order, nil
}

const maxFields = 100

func (q *Queries) search(ctx context.Context, r *reading, req SearchRequest, order search.Order) (SearchResult, error) {
	s, err := search.New(r.View, r.searchRequest(search.Request{Query: req.Query, Filter: req.Filter, Any: req.Match == "any", AllLines: req.Snippets == "all", Typing: req.Typing}))
	if err != nil {
		return SearchResult{}, err
	}
	ranked, err := q.rank(ctx, r, s, req)
	if err != nil {
		return SearchResult{}, err
	}
	page, err := s.Page(ctx, ranked.hits, order, r.offset, r.limit)
	if err != nil {
		return SearchResult{}, err
	}
	details, err := s.Details(ctx, page, req.Fields)
	if err != nil {
		return SearchResult{}, err
	}
	result := SearchResult{Hits: make([]Hit, len(page)), Mode: ranked.mode, Notice: ranked.notice, Waiting: ranked.waiting}
	for i, d := range details {
		hit := &result.Hits[i]
		hit.Summary, hit.Score, hit.MatchedBy = r.summary(d.Entry), page[i].Score, ranked.matchedBy(page[i].Doc)
		hit.Snippets, hit.More = make([]Snippet, len(d.Snippets)), d.More
		for j, snippet := range d.Snippets {
			hit.Snippets[j] = Snippet(snippet)
		}
		if len(req.Fields) > 0 {
			if hit.Fields, err = d.Fields.MarshalJSON(); err != nil {
				return SearchResult{}, err
			}
		}
	}
	if len(ranked.hits) == 0 {
		result.Suggestion, err = s.Suggestion(ctx)
	}
	result.Paged = r.paged(len(ranked.hits))
	return result, err
}

// A ranking is every hit of a search, and how they were found.
type ranking struct {
	hits         []search.Hit
	matchedBy    func(doc uint32) []string
	mode, notice string
	waiting      int
}

func (q *Queries) rank(ctx context.Context, r *reading, s *search.Search, req SearchRequest) (ranking, error) {
	if req.Mode != "fts" || req.Rerank || req.Like != "" {
		return q.rankByMeaning(ctx, r, s, req)
	}
	return rankByWords(ctx, s)
}

func rankByWords(ctx context.Context, s *search.Search) (ranking, error) {
	hits, err := s.Ranked(ctx)
	return ranking{hits: hits, mode: "fts", matchedBy: func(uint32) []string { return []string{"fts"} }}, err
}

// Matching returns the notes and canvases in scope that match a query, in the
// order of their paths. It is for a write that has the vault to itself.
func (q *Queries) Matching(ctx context.Context, v *view.View, within *scope.Scope, query string) ([]*catalog.Entry, error) {
	r := &reading{View: v, Queries: q, scope: within, now: q.env.Now(), exclusive: true}
	s, err := search.New(r.View, r.searchRequest(search.Request{Query: query}))
	if err != nil {
		return nil, q.searchFailed(err)
	}
	entries, err := s.Matching(ctx)
	if err != nil {
		return nil, q.searchFailed(err)
	}
	return entries, nil
}

func (r *reading) searchRequest(req search.Request) search.Request {
	req.Now, req.WithMemory = r.now, r.withMemory
	if r.scope != nil {
		req.Sees = r.scope.Sees
	}
	return req
}

func (q *Queries) searchFailed(err error) error {
	if bad := (*query.Error)(nil); errors.As(err, &bad) {
		return &fault.Error{Code: fault.CodeInvalidQuery, Detail: bad.Error(), Column: bad.Column}
	}
	if errors.Is(err, search.ErrTooManyLines) {
		return fault.Errorf(fault.CodeTooLarge, "%v", err)
	}
	if errors.Is(err, search.ErrCrowdedOut) {
		return lock.NoMemory()
	}
	if errors.Is(err, search.ErrTooCostly) {
		return &fault.Error{Code: fault.CodeInvalidQuery, Detail: err.Error(), Column: 1}
	}
	return q.committer.Failed(err)
}
