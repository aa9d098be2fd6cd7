package httpapi_test

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

func TestBasesOverHTTP(t *testing.T) {
	const base = "filters: rating > 1\nformulas: {half: rating / (rating - 7)}\nviews:\n" +
		"- {name: Top, order: [file.name, rating, formula.half], sort: [{property: rating, direction: DESC}], summaries: {rating: Average}}\n" +
		"- {name: By, type: cards, image: note.cover, filters: author == this, order: [author, read]}\n"
	s := daemontest.Start(t, files{
		"Views/Books.base": base, "bad.base": "filters: a >", "Thoreau.md": "", "pond.png": "png",
		"Walden.md": "---\nrating: 7\nauthor: '[[Thoreau]]'\ncover: '[[pond.png]]'\nread: 2025-01-31\n---\n", "Emma.md": "---\nrating: 6\n---\n",
	})
	reader := []string{"Authorization", "Bearer " + s.NewToken(`{"name":"reader","read_only":true}`)}
	for _, c := range []struct {
		route string
		body  any
		want  string
	}{
		{"GET /v1/bases", nil, `"bases":[{"path":"bad.base","views":[],"error":"line 1, column 13: `},
		{"GET /v1/bases", nil, `{"path":"Views/Books.base","views":["Top","By"]}]`},
		{"GET /v1/bases/Views/Books.base", nil, `"rows":[{"path":"Walden.md","group":null,"values":{"file.name":"Walden","formula.half":{"error":"division by zero"},"rating":7}},`},
		{"GET /v1/bases/books", nil, `"summaries":{"rating":6.5}`},
		{"GET /v1/bases/Books?view=By&this=Thoreau", nil, `"view":"By","type":"cards","views":["Top","By"],"image":"note.cover"`},
		{"POST /v1/query", files{"base": base, "view": "2", "this": "Thoreau"},
			`"values":{"author":"[[Thoreau]]","read":"2025-01-31"},"image":"pond.png","links":{"Thoreau":"Thoreau.md"}}]`},
		{"POST /v1/query?limit=1&offset=1", files{"base": base}, `"rows":[{"path":"Emma.md"`},
		{"POST /v1/query", files{"base": "filters: rating > 9"}, `"rows":[],"summaries":{}`},
	} {
		if got := s.Do(c.route, c.body, reader...).Want(200).Body; !strings.Contains(got, c.want) {
			t.Errorf("%s\n got %s\nwant %s", c.route, got, c.want)
		}
	}
	bad := s.Do("GET /v1/bases/bad.base", nil)
	if bad.WantProblem(400, engine.CodeInvalidQuery); !strings.Contains(bad.Body, `"line":1,"column":13`) {
		t.Error(bad.Body)
	}
	s.Do("POST /v1/query", files{"base": "views: ["}).WantProblem(400, engine.CodeInvalidQuery)
	for _, missing := range []string{"Walden.md", "Books?view=None", "Books?this=Nobody"} {
		s.Do("GET /v1/bases/"+missing, nil).WantProblem(404, engine.CodeNotFound)
	}
}

func TestAnExpandedReadIsNeverAnsweredFromACache(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "![[b]]", "b.md": "old"})
	hash := read(s, "a").Hash
	s.Do("PUT /v1/notes/b.md", "new").Want(200)
	got := s.Do("GET /v1/notes/a?expand=true", nil, "Accept", "text/markdown", "If-None-Match", hash).Want(200)
	if got.Body != "new" || got.Header.Get("ETag") != "" {
		t.Error(got.Body, got.Header)
	}
}
