package httpapi_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

func TestAScopedTokenOnEveryRoute(t *testing.T) {
	hidden := "---\nzebrakey: 1\n---\n#zebratag word [[a]] [[zebragone]]\n- [ ] zebratask\n"
	s := daemontest.Start(t, files{"open/a.md": "word #tag", "shut/n.md": hidden, "shut/zebra.md": "word", "shut/zebra.png": "zebra"})
	token := "Bearer " + s.NewToken(`{"name":"bot","allow":["open"]}`)
	s.Do("PUT /v1/notes/shut/zebra.md", "zebra", "Authorization", "Bearer "+s.NewToken(`{"name":"intern","propose":true}`)).Want(202)
	ops := `"ops":[{"op":"append","content":"x"}]`
	bodies := files{
		"POST /v1/notes": `{"title":"n","folder":"shut","overwrite":true}`, "PATCH /v1/notes/{id}": "{" + ops + "}",
		"POST /v1/move": `{"from":"shut/n.md","to":"open/n.md"}`, "POST /v1/restore": `{"path":"shut/n.md"}`,
		"POST /v1/undo": `{"by":"disk","since":1}`, "POST /v1/batch": `{"writes":[{"action":"delete","path":"shut/n.md"}]}`,
		"POST /v1/edit": `{"query":"word",` + ops + "}", "POST /v1/tags/rename": `{"from":"tag","to":"t"}`,
		"POST /v1/headings/rename": `{"path":"shut/n.md","section":"A","to":"B"}`, "POST /v1/properties/rename": `{"from":"zebrakey","to":"k"}`,
		"POST /v1/merge": `{"from":"shut/n.md","into":"open/a.md"}`, "POST /v1/extract": `{"path":"shut/n.md","section":"A","to":"open/x"}`,
		"POST /v1/proposals/{id}/accept": `{}`, "POST /v1/proposals/{id}/reject": `{"reason":"no"}`,
		"POST /v1/reapply": `{"revision":2}`, "POST /v1/dismiss": `{"revision":2}`,
		"POST /v1/query":         `{"base":"views: [{order: [file.name, file.tags, file.properties, file.links, file.backlinks]}]"}`,
		"PATCH /v1/daily/{date}": "{" + ops + "}",
		"POST /v1/tokens":        `{"name":"wider"}`, "POST /v1/vaults": `{"path":"relative"}`,
	}
	for _, name := range []string{"inspect", "complete", "subject", "references", "actions", "catch-up"} {
		bodies["POST /v1/buffer/"+name] = `{"path":"open/a.md","text":"[[z]] [[shut/n#a]]","at":{"line":0,"column":3}}`
	}
	bodies["POST /v1/buffer/symbols"] = `{"query":"z"}`
	bodies["POST /v1/buffer/preview"] = `{"writes":[{"action":"move","from":"open/a.md","to":"open/b.md"}]}`
	type operation struct {
		Security    *[]struct{}
		RequestBody struct{ Content map[string]struct{} }
		Responses   map[string]struct{}
	}
	paths := daemontest.As[struct {
		Paths map[string]map[string]operation
	}](s.Do("GET /openapi.json", nil, "Authorization", "")).Paths
	if len(paths) < 30 {
		t.Fatalf("only %d paths", len(paths))
	}
	for path, methods := range paths {
		for method, op := range methods {
			route := strings.ToUpper(method) + " " + path
			body, known := bodies[route]
			// A reservation names patterns, and its own package tests its scope.
			if _, takesJSON := op.RequestBody.Content["application/json"]; takesJSON && !known && !strings.HasPrefix(path, "/v1/reservations") {
				t.Errorf("%s needs a body in this test", route)
			}
			ids := []string{"shut/n.md", "shut/zebr", "open/a.md"}
			if strings.HasPrefix(path, "/v1/proposals") {
				ids = []string{"1"}
			}
			for _, id := range ids {
				filled := strings.NewReplacer("{id}", id, "{path}", id, "{date}", "today", "{name}", "vault").Replace(route)
				if method == "get" {
					filled += "?q=word&depth=3"
				} else if id == "open/a.md" {
					continue
				}
				reply := s.Do(filled, body, "Authorization", token)
				if _, declared := op.Responses[strconv.Itoa(reply.Status)]; !declared || reply.Status >= 500 || strings.Contains(reply.Body, "zebra") {
					t.Errorf("%s: %d %.300s", filled, reply.Status, reply.Body)
				}
				if !slices.Contains([]string{"/healthz", "/openapi.json", "/signin"}, path) {
					s.Do(filled, body, "Authorization", "").WantProblem(401, engine.CodeUnauthorized)
				}
			}
		}
	}
	if s.ReadFile("shut/n.md") != hidden || s.ReadFile("shut/zebra.md") != "word" || search(s, "path:shut").Total != 2 {
		t.Error("a hidden note changed")
	}
	s.Do("GET /metrics", nil, "Authorization", token).WantProblem(403, engine.CodeForbidden)
	s.Do("POST /v1/tokens", `{"name":"w"}`, "Authorization", token).WantProblem(403, engine.CodeForbidden)
	s.Do("PUT /v1/notes/open/b.md", "", "Authorization", token, "Syncd-Agent", "other").WantProblem(403, engine.CodeForbidden)
	s.Agree()
}

func TestRefusalsAreProblemsAndChangeNothing(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "a", "p.svg": "<svg/>"})
	for _, c := range []struct {
		route, body string
		status      int
		code        engine.Code
		headers     []string
	}{
		{"GET /v1/nothing", "", 404, "not_found", nil},
		{"PUT /v1/tags", "", 405, "invalid_request", nil},
		{"GET /v1/notes/x/../a.md", "", 400, "invalid_path", nil},
		{"PUT /v1/notes/%2E%2E%2Fa.md", "", 400, "invalid_path", nil},
		{"GET /v1/notes//a.md", "", 400, "invalid_path", nil},
		{"GET /v1/notes?limit=x", "", 400, "invalid_request", nil},
		{"POST /v1/notes", "{", 400, "invalid_request", nil},
		{"POST /v1/undo", `{"by":"disk"}`, 422, "invalid_request", nil},
		{"POST /v1/notes", "{\"title\":\"\xff\"}", 400, "invalid_request", nil},
		{"POST /v1/notes", `{"title":1}`, 422, "invalid_request", nil},
		{"DELETE /v1/notes/a.md?dryrun=true", "", 400, "invalid_request", nil},
		{"PUT /v1/notes/a.md", "b", 400, "invalid_request", []string{"If-Match", ""}},
		{"PUT /v1/notes/a.md", "b", 412, "hash_mismatch", []string{"If-Match", `"` + strings.Repeat("0", 64) + `"`}},
		{"POST /v1/batch", `{"writes":[{"path":"a.md","content":"b","hash":"1"}]}`, 422, "invalid_request", nil},
		{"POST /v1/batch", `{"writes":[` + strings.Repeat("{},", 200_000) + `{}]}`, 413, "too_large", nil},
		{"PUT /v1/notes/a.md", strings.Repeat("x", engine.MaxNoteSize+1), 413, "too_large", nil},
		{"GET /v1/files/p.svg", "", 416, "invalid_request", []string{"Range", "bytes=99-"}},
		{"GET /v1/tags", "", 403, "forbidden", []string{"Host", "other.example"}},
		{"GET /v1/tags", "", 403, "forbidden", []string{"Origin", "http://localhost:1"}},
	} {
		s.Do(c.route, c.body, c.headers...).WantProblem(c.status, c.code)
	}
	part := s.Do("GET /v1/files/p.svg", nil, "Range", "bytes=1-3").Want(206)
	if part.Body != "svg" || !strings.HasPrefix(part.Header.Get("Content-Security-Policy"), "sandbox;") {
		t.Error(part.Body, part.Header)
	}
	s.Restart(func(c *config.Config, _ *daemon.Options) { c.ReadOnly, c.Origins = true, []string{"app://obsidian.md"} })
	s.Do("PUT /v1/notes/a.md", "b").WantProblem(403, engine.CodeReadOnly)
	s.Do("OPTIONS /v1/notes", nil, "Origin", "app://obsidian.md", "Access-Control-Request-Method", "POST", "Authorization", "").Want(204)
	got := s.Do("GET /v1/notes/a", nil, "Accept", "text/markdown")
	if s.Do("GET /v1/notes/a", nil, "If-None-Match", got.Header.Get("ETag")).Want(304); got.Body != "a" {
		t.Error(got.Body)
	}
}

func TestACookieWorksOnlyOnItsOwnPage(t *testing.T) {
	s := daemontest.Start(t, nil)
	link := "GET " + strings.TrimPrefix(daemontest.As[struct{ URL string }](s.Do("POST /v1/signin-links", nil)).URL, s.URL)
	cookie, _, _ := strings.Cut(s.Do(link, nil).Want(303).Header.Get("Set-Cookie"), ";")
	s.Do(link, nil).WantProblem(401, engine.CodeUnauthorized)
	as := []string{"Authorization", "", "Cookie", cookie}
	s.Do("PUT /v1/notes/a%2Fb.md", "", append(as, "Origin", s.URL)...).Want(201)
	s.Do("GET /v1/tags", nil, append(as, "Sec-Fetch-Site", "same-site")...).WantProblem(403, engine.CodeForbidden)
	s.Do("POST /v1/signout", nil, as...).Want(204)
	s.Do("GET /v1/tags", nil, as...).WantProblem(401, engine.CodeUnauthorized)
}

func TestPatchesChangeOnlyWhatTheyName(t *testing.T) {
	s := daemontest.Start(t, nil)
	const set, add = `{"op":"set_property","key":"stage","value":"leaf"}`, `{"op":"append","content":"b"}`
	for i, c := range []struct {
		before, ops, after string
		code               engine.Code
	}{
		{"---\n# log\nbed: \"north\"\nstage: seed\n---\nx\n", set, "---\n# log\nbed: \"north\"\nstage: leaf\n---\nx\n", ""},
		{"\ufeff---\r\na: 1\r\n---\r\nx\r\n", set + "," + add, "\ufeff---\r\na: 1\r\nstage: leaf\r\n---\r\nx\r\nb\r\n", ""},
		{"---\ncrop: \"kale\n---\nfrost\n", set, "", "bad_frontmatter"},
		{"---\nt: a: b\n---\n## Log\na\n", `{"op":"append","section":"Log","content":"b"}`, "---\nt: a: b\n---\n## Log\na\nb\n", ""},
		{"## Tools #wip\nsaw\n", `{"op":"replace_section","section":"Tool","content":"x"}`, "", "section_not_found"},
		{"## Run\n ~~~sh\n# up\n ~~~~\ntail\n## Stop\nz\n", `{"op":"replace_section","section":"Run","content":"ok"}`, "## Run\nok\n## Stop\nz\n", ""},
		{"## Day\nsun\n## Day\nrain\n", `{"op":"append","section":"Day","content":"x"}`, "", "ambiguous_section"},
		{"## Menu\nsoup\n", `{"op":"replace_section","section":"Menu","content":"## Menu\nstew\n"}`, "## Menu\nstew\n", ""},
		{"fee: TBD\n", `{"op":"replace","find":"TBD","content":"$1 $$ $&"}`, "fee: $1 $$ $&\n", ""},
		{"a\n", `{"op":"replace","find":"","content":"x"}`, "", "invalid_request"},
	} {
		path := fmt.Sprint(i, ".md")
		s.WriteFile(path, c.before) // and no pause
		if reply := s.Do("PATCH /v1/notes/"+path, `{"ops":[`+c.ops+`]}`, "Content-Type", "application/x-www-form-urlencoded"); c.code == "" {
			reply.Want(200)
		} else {
			reply.WantProblem(422, c.code)
			c.after = c.before
		}
		if got := s.ReadFile(path); got != c.after {
			t.Errorf("%q became %q", c.before, got)
		}
	}
	s.Do("POST /v1/sync", nil).Want(200)
	s.Agree()
}

func TestWritesRespectNamesAndTheDisk(t *testing.T) {
	s := daemontest.Start(t, files{"barn.md": "b\n", "a/Kiln.md": "k", "l.md": "[[a/Kiln#Heat|hot]] [k](/a/Kiln.md)", "y1/may/a.md": "y"})
	s.Do("PATCH /v1/notes/barns", `{"ops":[{"op":"append","content":"x"}]}`).WantProblem(404, engine.CodeNotFound)
	s.Do("POST /v1/notes", files{"title": "BARN"}).WantProblem(409, engine.CodeNoteExists)
	old := read(s, "barn").Hash
	s.WriteFile("barn.md", "b\nmore\n")
	s.Do("PUT /v1/notes/barn.md", "x", "If-Match", old).WantProblem(412, engine.CodeHashMismatch)
	s.Do("POST /v1/move", files{"from": "barn.md", "to": "Barn.md"}).Want(200)
	s.Do("POST /v1/batch", `{"writes":[{"from":"a/Kiln.md","to":"b/Oven.md"}]}`).Want(200)
	if got := s.ReadFile("Barn.md") + s.ReadFile("l.md"); !strings.HasPrefix(got, "b\nmore\n") || !strings.HasSuffix(got, "Oven#Heat|hot]] [k](/b/Oven.md)") {
		t.Error(got)
	}
	for range 2 { // the repeat gets the first reply
		s.Do("POST /v1/notes", files{"title": "Salt/pepper: ratio?"}, "Idempotency-Key", "k").Want(201)
	}
	if err := os.Rename(filepath.Join(s.Dir, "y1"), filepath.Join(s.Dir, "y2")); err != nil {
		t.Fatal(err)
	}
	s.WriteFile("y2/may/c/d/b.md", "z")
	eventually(t, "the folder's move", func() bool { return search(s, "path:y2").Total == 2 && search(s, "path:y1").Total == 0 })
	s.Agree()
}

func TestVimsSaveIsOneUpdate(t *testing.T) {
	s := daemontest.Start(t, files{"n.md": "old"})
	since, path := read(s, "n").Revision, filepath.Join(s.Dir, "n.md")
	if err := os.Rename(path, path+"~"); err != nil {
		t.Fatal(err)
	}
	s.WriteFile("n.md", "heron")
	if err := os.Remove(path + "~"); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the save", func() bool { return search(s, "heron").Total == 1 })
	for _, change := range daemontest.As[engine.ChangeList](s.Do(fmt.Sprint("GET /v1/changes?since=", since), nil).Want(200)).Changes {
		if change.Kind != "updated" || change.Path != "n.md" {
			t.Errorf("%+v", change)
		}
	}
	s.Agree()
}

func TestOddFilesAreServedAsTheyAre(t *testing.T) {
	const decomposed = "Cre\u0300me.md"
	s := daemontest.Start(t, files{decomposed: "a\n", "old.md": "na\xefve\n", "bad.md": "---\ncrop: \"kale\n---\nfrost\n"})
	s.Do("PATCH /v1/notes/Cr\u00e8me.md", `{"ops":[{"op":"append","content":"b"}]}`).Want(200)
	if entries, _ := os.ReadDir(s.Dir); len(entries) != 3 || s.ReadFile(decomposed) != "a\nb\n" {
		t.Error(entries)
	}
	problems := daemontest.As[engine.ProblemList](s.Do("GET /v1/problems", nil)).Problems
	if len(problems) != 2 || search(s, "frost OR naive").Total != 2 || s.Do("GET /v1/notes/old", nil, "Accept", "text/markdown").Body != "na\xefve\n" {
		t.Error(problems)
	}
	s.Agree()
}
