package httpapi_test

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

func TestAMinusAlwaysSortsDescending(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "xx", "b.md": "xxx", "c.md": "x"})
	for i, path := range []string{"c.md", "b.md", "a.md"} {
		if err := os.Chtimes(filepath.Join(s.Dir, path), time.Time{}, time.Unix(int64(1e9+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	s.Do("POST /v1/sync", nil).Want(200)
	for order, want := range map[string]string{
		"path": "abc", "-path": "cba", "title:asc": "abc", "title:desc": "cba",
		"modified": "abc", "-modified": "abc", "modified:desc": "abc", "modified:asc": "cba",
		"size": "bac", "-size": "bac", "size:asc": "cab",
	} {
		for _, route := range []string{"notes", "search"} {
			list := daemontest.As[struct{ Notes, Hits []engine.Summary }](s.Do("GET /v1/"+route+"?sort="+order, nil).Want(200))
			got := ""
			for _, note := range append(list.Notes, list.Hits...) {
				got += note.Title
			}
			if got != want {
				t.Errorf("%s by %s: %s, want %s", route, order, got, want)
			}
		}
	}
}

func TestEmptyMembersAreSpelledOut(t *testing.T) {
	s := daemontest.Start(t, files{"n.md": "text"})
	for route, want := range map[string]string{
		"GET /v1/notes":             `"next_cursor":null`,
		"GET /v1/notes/far-from-it": `"suggestions":[]`,
		"GET /v1/notes/n?section=A": `"headings":[]`,
	} {
		if got := s.Do(route, nil).Body; !strings.Contains(got, want) {
			t.Errorf("%s: no %s in %s", route, want, got)
		}
	}
}

func TestABatchTakesActionsAndRequests(t *testing.T) {
	s := daemontest.Start(t, files{"gone.md": "g"})
	s.Do("POST /v1/batch", `{"writes":[
		{"action":"put","path":"a b.md","content":"1\n"},
		{"method":"PUT","path":"/v1/notes/a%20b.md","body":"2\n"},
		{"method":"PATCH","path":"a b","body":{"ops":[{"op":"append","content":"3"}]}},
		{"method":"POST","path":"/v1/notes","body":{"title":"new","content":"[[a b]]"}},
		{"method":"POST","path":"/v1/move","body":{"from":"a b.md","to":"c.md"}},
		{"method":"DELETE","path":"/v1/notes/gone.md"}]}`).Want(200)
	if got := s.ReadFile("c.md") + s.ReadFile("new.md"); !strings.HasPrefix(got, "2\n3\n") || !strings.HasSuffix(got, "[[c]]") {
		t.Error(got)
	}
	s.Do("GET /v1/notes/gone", nil).Want(404)
	s.Agree()
}

func TestBadWritesAreRefusedByName(t *testing.T) {
	const text = "## A\nkept\n"
	long := "---\na: " + strings.Repeat("x", 1<<20) + "\n---\n"
	aliased := "---\na: &a " + strings.Repeat("x", 1<<12) + "\nb: [" + strings.Repeat("*a,", 300) + "*a]\n---\n"
	s := daemontest.Start(t, files{"a.md": text, "b.md": "b", "came so.md": aliased})
	const noContent = `"ops":[{"op":"replace_section","section":"A"}]`
	batch := func(writes string) string { return `{"writes":[` + writes + `]}` }
	for _, c := range []struct {
		route, body string
		status      int
		code        engine.Code
		words       string
	}{
		{"PATCH /v1/notes/a", "{" + noContent + "}", 422, "invalid_request", "needs content"},
		{"PATCH /v1/notes/a", `{"ops":[{"op":"replace","find":"kept","content":null}]}`, 422, "invalid_request", "needs content"},
		{"POST /v1/edit", `{"query":"kept",` + noContent + "}", 422, "invalid_request", "needs content"},
		{"POST /v1/batch", batch(`{"path":"a",` + noContent + "}"), 422, "invalid_request", "needs content"},
		{"POST /v1/batch", batch(`{"method":"DELETE","path":"a","body":{"dry_run":true}}`), 422, "invalid_request", "dry_run"},
		{"POST /v1/batch", batch(`{"method":"DELETE","path":"/v1/notes/a?dry_run=true"}`), 422, "invalid_request", "no query"},
		{"POST /v1/batch", batch(`{"method":"PATCH","path":"a","body":{"action":"delete"}}`), 422, "invalid_request", "another action"},
		{"POST /v1/batch", batch(strings.Repeat("{},", 1000) + "{}"), 413, "too_large", "at most 1000"},
		{"PUT /v1/notes/a.md", long, 413, "too_large", "1 MiB"},
		{"PUT /v1/notes/new.md", aliased, 413, "too_large", "1 MiB"},
		{"PUT /v1/notes/%FF.md", "", 400, "invalid_path", "UTF-8"},
		{"POST /v1/move", `{"from":"a.md","to":"b.md"}`, 409, "note_exists", "b.md"},
		{"POST /v1/batch", batch(`{"action":"delete","path":"a"},{"title":"b"}`), 409, "note_exists", "writes[1]"},
		{"POST /v1/undo", `{"by":"disk","since":999}`, 409, "revision_conflict", "999"},
	} {
		if got := s.Do(c.route, c.body).WantProblem(c.status, c.code); !strings.Contains(got.Detail, c.words) {
			t.Errorf("%s: no %q in %q", c.route, c.words, got.Detail)
		}
	}
	if got := s.ReadFile("a.md"); got != text {
		t.Errorf("a refusal left %q", got)
	}
	s.Do("PATCH /v1/notes/came so", `{"ops":[{"op":"append","content":"b"}]}`).Want(200)
	s.Do("PATCH /v1/notes/a", map[string][]engine.Op{"ops": {{Op: "replace_section", Section: "A"}}}).Want(200)
	if got := s.ReadFile("a.md"); got != "## A\n" {
		t.Errorf("empty content left %q", got)
	}
}

func TestTrickyNotesAreReadAndRelinked(t *testing.T) {
	s := daemontest.Start(t, files{
		"bom.md":   "\ufeff---\ntags: [moss]\n---\nx\n",
		"crlf.md":  "---\r\ntags:\r\n  - fern\r\n---\r\nx\r\n",
		"comma.md": "---\ntags: oak, elm\n---\n",
		"code.md":  "#paint\n```\ncolor: #c0ffee\n```\n`#bada55`\n",
		"list.md":  "- [map](m.md) east\n- [[Pond]] deep\n- [12:05:00] hi\n- [x] dug\n- [soil] clay\n",
		"span.md":  "Type `[[Ghost]]` to reach [[Pond]].",
		"table.md": "| a |\n|---|\n| [[Pond\\|water]] |\n",
		"tide.md":  "[t](Tide%20table.md#Low%20water) [u](<Tide table.md>) [v](50%.md) [[POND]] [[Cr\u00e8me]]",
		"Pond.md":  "p", "Ghost.md": "g", "Tide table.md": "t", "50%.md": "h", "Cre\u0300me.md": "c",
	})
	for id, want := range map[string]string{
		"bom": "#moss", "crlf": "#fern", "comma": "#oak #elm", "code": "#paint",
		"list": "nowhere Pond.md task:dug soil:clay", "span": "Pond.md", "table": "Pond.md",
		"tide": "Tide table.md Tide table.md 50%.md Pond.md Cre\u0300me.md",
	} {
		if got := facts(read(s, id)); got != want {
			t.Errorf("%s: %q, want %q", id, got, want)
		}
	}
	s.Do("POST /v1/move", files{"from": "Ghost.md", "to": "Spirit.md"}).Want(200)
	s.Do("POST /v1/move", files{"from": "Pond.md", "to": "Lake.md"}).Want(200)
	if got := s.ReadFile("span.md") + s.ReadFile("table.md"); got != "Type `[[Ghost]]` to reach [[Lake]].| a |\n|---|\n| [[Lake\\|water]] |\n" {
		t.Error(got)
	}
	s.Agree()
}

func facts(n engine.Note) string {
	var all []string
	for _, tag := range n.Tags {
		all = append(all, "#"+tag)
	}
	for _, link := range n.Links {
		all = append(all, *cmp.Or(link.Resolved, new("nowhere")))
	}
	for _, task := range n.Tasks {
		all = append(all, "task:"+task.Text)
	}
	for _, o := range n.Observations {
		all = append(all, o.Category+":"+o.Text)
	}
	return strings.Join(all, " ")
}
