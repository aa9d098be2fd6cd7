// Package search answers queries from one view. An answer is exactly what a
// scan of every note in the caller's scope would give, or it is an error:
// postings only narrow the notes that are read, and nothing outside the scope
// touches a total, a score or a suggestion.
package search

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/query"
	"github.com/syncd/syncd/engine/internal/view"
)

// The bounds on one search.
const (
	maxTime   = 20 * time.Second // for each stage
	maxMemory = 128 << 20        // in postings and sets
)

// ErrTooCostly ends a search that would pass its bounds.
var ErrTooCostly = errors.New("the query is too costly to answer in full; use fewer terms, or narrow it with tag:, path: or a word")

// ErrCrowdedOut ends a search that ran out of time, and had spent most of it waiting for memory.
var ErrCrowdedOut = errors.New("the search waited too long for memory")

// Request is what to look for.
type Request struct {
	Query    string
	Filter   string // a second query, which narrows and never ranks
	Any      bool   // one of Query's free words is enough
	AllLines bool   // Details gives every matching line, in order
	Typing   bool   // the last word of Query also matches as a prefix
	Now      time.Time
	// Sees is the caller's scope; nil sees everything. It must be safe for concurrent use.
	Sees func(*catalog.Entry) bool
	// WithMemory, if set, runs look once there is memory to load an entry's record.
	WithMemory func(ctx context.Context, e *catalog.Entry, look func() error) error
}

// Hit is a note that matches.
type Hit struct {
	Doc   uint32
	Score float64
	// Passage is shown in place of the matching words, if it is not empty.
	Passage note.Span
}

// Search is one request on one view. It is for one goroutine.
type Search struct {
	view   *view.View
	req    Request
	parsed *query.Node
	filter *query.Node

	scope   set // nil for everything, until it is needed
	bases   set // the index holds them for their links, and no query matches them
	notes   int // in scope
	length  float64
	lists   map[listKey]*list
	memory  int
	root    *node // of parsed
	maxTime time.Duration
}

// New parses the request. A bad query is a *query.Error.
func New(v *view.View, req Request) (s *Search, err error) {
	if req.WithMemory == nil {
		req.WithMemory = func(_ context.Context, _ *catalog.Entry, look func() error) error { return look() }
	}
	s = &Search{view: v, req: req, lists: map[listKey]*list{}, maxTime: maxTime}
	if s.parsed, err = query.Parse(req.Query, req.Now); err != nil {
		return nil, err
	}
	if s.filter, err = query.Parse(req.Filter, req.Now); err != nil {
		if bad := (*query.Error)(nil); errors.As(err, &bad) {
			bad.Reason = "in the filter, " + bad.Reason
		}
		return nil, err
	}
	return s, s.measureScope()
}

func (s *Search) sees(e *catalog.Entry) bool { return s.req.Sees == nil || s.req.Sees(e) }

// measureScope finds the statistics that ranking needs, of the scope alone.
func (s *Search) measureScope() (err error) {
	x := s.view.Index
	notes, total := x.Count(), x.TotalLength()
	bases, err := x.Postings(baseTerm, nil)
	if err != nil {
		return err
	}
	if len(bases) > 0 {
		s.bases = newSet(x.Slots())
	}
	for _, p := range bases {
		s.bases.add(p.Slot)
		notes, total = notes-1, total-uint64(x.Length(p.Slot))
	}
	if s.req.Sees != nil {
		if s.scope, err = s.where(context.Background(), s.everything().without(s.bases), s.req.Sees); err != nil {
			return err
		}
		notes, total = 0, 0
		for slot := range s.scope.all() {
			notes, total = notes+1, total+uint64(x.Length(slot))
		}
	}
	s.notes, s.length = notes, max(1, float64(total)/float64(max(1, notes)))
	return nil
}

// everything returns the notes in scope.
func (s *Search) everything() set {
	if s.scope == nil {
		s.scope = newSet(s.view.Index.Slots())
		s.view.Index.Each(func(slot, _ uint32) { s.scope.add(slot) })
	}
	return s.scope
}

func (s *Search) where(ctx context.Context, within set, holds func(*catalog.Entry) bool) (set, error) {
	out := newSet(s.view.Index.Slots())
	for slot := range within.all() {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		e, err := entryOf(s.view, s.view.Index.Doc(slot))
		if err != nil {
			return nil, err
		}
		if holds(e) {
			out.add(slot)
		}
	}
	return out, nil
}

// spend accounts for memory, and is where a long plan notices cancellation.
func (s *Search) spend(ctx context.Context, bytes int) error {
	if s.memory += bytes; s.memory > maxMemory {
		return ErrTooCostly
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// FreeText returns the query's words and phrases, without its filters or syntax.
func (s *Search) FreeText() string { return s.parsed.FreeText() }

// Matching returns the notes that match, in the order of their paths.
func (s *Search) Matching(ctx context.Context) ([]*catalog.Entry, error) {
	found, err := s.match(ctx)
	if err != nil {
		return nil, err
	}
	var entries []*catalog.Entry
	_, err = s.where(ctx, found, func(e *catalog.Entry) bool {
		entries = append(entries, e)
		return false
	})
	slices.SortFunc(entries, catalog.ComparePaths)
	return entries, err
}

// Filtered returns, in ascending order, the docs in scope that pass Filter and
// all of Query but its free text. If that is every note, all is set instead.
func (s *Search) Filtered(ctx context.Context) (docs []uint32, all bool, err error) {
	_, filters := s.parsed.Split()
	if len(filters) == 0 && strings.TrimSpace(s.req.Filter) == "" && s.req.Sees == nil {
		return nil, true, nil
	}
	_, found, err := s.evaluate(ctx, &query.Node{Op: query.And, Children: filters})
	for slot := range found.all() {
		docs = append(docs, s.view.Index.Doc(slot))
	}
	slices.Sort(docs)
	return docs, false, err
}

func (s *Search) match(ctx context.Context) (found set, err error) {
	q := s.parsed
	if s.req.Any {
		q = anyWord(q)
	}
	if s.req.Typing {
		q = q.Unfinished(len(s.req.Query))
	}
	s.root, found, err = s.evaluate(ctx, q)
	return found, err
}

// evaluate returns the plan of q, and the notes that match it and the filter.
func (s *Search) evaluate(ctx context.Context, q *query.Node) (*node, set, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.maxTime, ErrTooCostly)
	defer cancel()
	filtered := strings.TrimSpace(s.req.Filter) != ""
	if filtered {
		q = &query.Node{Op: query.And, Children: []*query.Node{q, s.filter}}
	}
	top, err := s.compile(ctx, q, false)
	if err != nil {
		return nil, nil, err
	}
	if err := s.narrow(ctx, top, s.scope, s.scope == nil); err != nil {
		return nil, nil, err
	}
	found, err := s.verify(ctx, top)
	if filtered {
		top = top.children[0]
	}
	return top, found.without(s.bases), err
}
