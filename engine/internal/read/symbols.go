package read

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/position"
	"github.com/syncd/syncd/engine/internal/search"
)

// maxSymbols is how many files, and again how many headings, a list of symbols has.
const maxSymbols = 100

// SymbolsRequest asks for the files and headings that are called something.
//
//syncd:public
type SymbolsRequest struct {
	Query   string             `json:"query"`
	Unsaved []position.Unsaved `json:"unsaved,omitempty" doc:"Notes' texts, which stand in for their files"`
	Unit    position.Unit      `json:"unit,omitempty" doc:"What a column counts: utf-8, utf-16 (the default) or utf-32"`
}

// SymbolList is the best matches: files, and then headings.
//
//syncd:public
type SymbolList struct {
	Snapshot
	Symbols []Symbol `json:"symbols"`
	More    bool     `json:"more" doc:"Others match too; type more"`
}

// Symbol is a file under one of its names, or a heading.
//
//syncd:public
type Symbol struct {
	Kind  string `json:"kind" enum:"note,file,heading"`
	Name  string `json:"name"`
	Place Place  `json:"place"`
}

// Symbols finds files as completion does, and headings with words that start as the query's do.
func (vw *View) Symbols(ctx context.Context, req SymbolsRequest) (SymbolList, error) {
	if err := checkUnit(req.Unit); err != nil {
		return SymbolList{}, err
	}
	r, err := vw.beginRead(ctx, Page{}, "symbols")
	if err != nil {
		return SymbolList{}, vw.q.committer.Failed(err)
	}
	defer r.Close()
	files := r.filesNamed(req.Query, "", maxSymbols+1, func(*catalog.Entry) bool { return true })
	e := &editorReading{reading: r, Editing: &Editing{Unsaved: req.Unsaved, Unit: req.Unit}, others: map[string]*sheet{}}
	headings, err := e.headingsNamed(ctx, req.Query)
	if err != nil {
		return SymbolList{}, vw.q.searchFailed(err)
	}
	list := SymbolList{Snapshot: r.snapshot(), Symbols: []Symbol{}, More: max(len(files), len(headings)) > maxSymbols}
	for _, f := range files[:min(len(files), maxSymbols)] {
		called := cmp.Or(f.other, name.TrimNote(name.Base(f.entry.Path)))
		list.Symbols = append(list.Symbols, Symbol{Kind: fileKind(f.entry), Name: called, Place: Place{Path: f.entry.Path}})
	}
	list.Symbols = append(list.Symbols, headings[:min(len(headings), maxSymbols)]...)
	return list, nil
}

// headingsNamed stops once it has more than maxSymbols. The index picks the notes to read.
func (e *editorReading) headingsNamed(ctx context.Context, query string) (found []Symbol, err error) {
	const mostWords = 16
	words := strings.FieldsFunc(analyze.Fold(query), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	if len(words) == 0 || len(words) > mostWords {
		return nil, nil
	}
	s, err := search.New(e.View, e.searchRequest(search.Request{Query: strings.Join(words, "* ") + "*"}))
	if err != nil {
		return nil, err
	}
	sources, err := s.Matching(ctx)
	if err != nil {
		return nil, err
	}
	fits := func(h note.Heading) bool {
		text := analyze.Fold(h.Text)
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	for _, source := range e.withUnsaved(sources) {
		err := e.withSheet(ctx, source, func(s *sheet) {
			for i, h := range s.Headings {
				if len(found) <= maxSymbols && fits(h) {
					found = append(found, Symbol{Kind: kindHeading, Name: strings.Clone(h.Text), Place: s.locate(edit.HeadingWords(s.Note, i))})
				}
			}
		})
		if err != nil || len(found) > maxSymbols {
			return found, err
		}
	}
	return found, nil
}
