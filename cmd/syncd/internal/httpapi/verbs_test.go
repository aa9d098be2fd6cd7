package httpapi_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

// verbExamples returns a vault, and for each verb a form that would change it.
func verbExamples(t *testing.T) (*daemontest.Server, map[string]string) {
	const appendX = `"ops":[{"op":"append","content":"x"}]`
	s := daemontest.Start(t, files{"a.md": "oak #tree\n", "gone.md": "g", "p.png": "p", "h.md": "---\nk: 1\n---\n# H\n"})
	s.Do("DELETE /v1/notes/gone.md", nil, "Syncd-Agent", "Ann").Want(200)
	lost := daemontest.As[engine.Result](s.Do("PUT /v1/notes/lost.md", "by an agent\n").Want(201))
	s.WriteFile("lost.md", "typed\n")
	s.Do("PUT /v1/notes/proposed.md", "p", "Authorization", "Bearer "+s.NewToken(`{"name":"first","propose":true}`)).Want(202)
	return s, map[string]string{
		"create":      `"title":"New"`,
		"put":         `"path":"a.md","content":"elm"`,
		"patch":       `"path":"a",` + appendX,
		"daily":       `"date":"today",` + appendX,
		"delete":      `"path":"a"`,
		"move":        `"from":"a","to":"b"`,
		"restore":     `"path":"gone.md"`,
		"reapply":     `"revision":` + strconv.FormatUint(lost.Revision, 10),
		"undo":        `"by":"Ann","since":0`,
		"accept":      `"proposal":1`,
		"edit":        `"query":"oak",` + appendX,
		"rename_tag":  `"from":"tree","to":"wood"`,
		"put_file":    `"path":"q.png","content_base64":"cQ=="`,
		"delete_file": `"path":"p.png"`,

		"rename_heading":  `"path":"h","section":"H","to":"I"`,
		"rename_property": `"from":"k","to":"j"`,
		"merge":           `"from":"h","into":"a"`,
		"extract":         `"path":"h","section":"H","to":"part"`,
	}
}

func TestEveryVerbHasItsRouteAndAPlaceInABatch(t *testing.T) {
	s, forms := verbExamples(t)
	routes := map[string]string{}
	for path, methods := range daemontest.As[struct {
		Paths map[string]map[string]struct{ OperationID string }
	}](s.Do("GET /openapi.json", nil)).Paths {
		for method, op := range methods {
			routes[op.OperationID] = strings.ToUpper(method) + " " + path
		}
	}
	for _, verb := range engine.Verbs() {
		form, route := forms[verb.Name], routes[verb.OperationID]
		if form == "" || route == "" || verb.Route != "" && route != "POST "+verb.Route {
			t.Errorf("%s has the route %q, and in this test the form %q", verb.Name, route, form)
			continue
		}
		batch := func(item string) string { return `{"dry_run":true,"writes":[` + item + `]}` }
		named := `{"action":"` + verb.Name + `",` + form
		want := daemontest.As[engine.BatchResult](s.Do("POST /v1/batch", batch(named+"}")).Want(200)).Results[0]
		if want.Action == "unchanged" || !want.DryRun {
			t.Errorf("%s in a batch: %+v", verb.Name, want)
		}
		stale, inBatch, onRoute := strings.Repeat("0", 64), 422, 400
		if verb.Conditional {
			inBatch, onRoute = 412, 412
		}
		s.Do("POST /v1/batch", batch(named+`,"if_match":"`+stale+`"}`)).Want(inBatch)
		if verb.Route == "" {
			continue
		}
		s.Do(route, "{"+form+"}", "If-Match", stale).Want(onRoute)
		for how, got := range map[string]engine.Result{
			"in the body":  daemontest.As[engine.Result](s.Do(route, "{"+form+`,"Dry_Run":true}`).Want(200)),
			"in the query": daemontest.As[engine.Result](s.Do(route+"?dry_run=true", "{"+form+"}").Want(200)),
			"of a batch": daemontest.As[engine.BatchResult](s.Do("POST /v1/batch",
				batch(`{"method":"POST","path":"`+verb.Route+`","body":{`+form+`}}`)).Want(200)).Results[0],
		} {
			if !got.DryRun || got.Action != want.Action || got.Path != want.Path || got.Diff != want.Diff {
				t.Errorf("%s with a dry run %s: %+v, not %+v", route, how, got, want)
			}
		}
	}
	if got := s.ReadFile("a.md") + s.ReadFile("p.png"); got != "oak #tree\np" {
		t.Errorf("dry runs and refusals left %q", got)
	}
}

func TestABatchRenamesTagsAmongItsOtherWrites(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "oak #tree/old\n", "b.md": "---\ntags: [tree]\n---\n"})
	const writes = `{"writes":[
		{"action":"edit","query":"oak","ops":[{"op":"append","content":"#tree"}]},
		{"action":"put","path":"c.md","content":"#tree\n"},
		{"action":"move","from":"b","to":"d"},
		{"action":"put_file","path":"p.png","content_base64":"/wA="},
		{"action":"rename_tag","from":"tree","to":"wood"}`
	if got := s.Do("POST /v1/batch", writes+`,{"action":"delete","path":"missing"}]}`).WantProblem(404, engine.CodeNotFound); *got.Write != 5 {
		t.Errorf("%+v", got)
	}
	const before = "oak #tree/old\n---\ntags: [tree]\n---\n"
	if got := s.ReadFile("a.md") + s.ReadFile("b.md"); got != before {
		t.Errorf("a batch that failed left %q", got)
	}
	first := s.Do("POST /v1/batch", writes+"]}", "Idempotency-Key", "k").Want(200)
	if again := s.Do("POST /v1/batch", writes+"]}", "Idempotency-Key", "k").Want(200); again.Body != first.Body {
		t.Errorf("a repeat got %s, not %s", again.Body, first.Body)
	}
	if got := s.ReadFile("a.md") + s.ReadFile("c.md") + s.ReadFile("d.md") + s.ReadFile("p.png"); got != "oak #wood/old\n#wood\n#wood\n---\ntags: [wood]\n---\n\xff\x00" {
		t.Errorf("the batch left %q", got)
	}
	s.Do("POST /v1/undo", map[string]uint64{"revision": daemontest.As[engine.BatchResult](first).Revision}).Want(200)
	if got := s.ReadFile("a.md") + s.ReadFile("b.md"); got != before {
		t.Errorf("one undo left %q", got)
	}
	s.Agree()
}

func TestABatchRefusesAFieldThatItsVerbWouldIgnore(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "oak"})
	for _, c := range [][2]string{
		{`{"action":"delete","path":"a","content":""}`, "not content"},
		{`{"action":"delete","path":"a","folder":"f"}`, "folder"},
		{`{"action":"delete","path":"a","if_match":"\"\""}`, "if_match is empty"},
		{`{"action":"delete","path":"a","id":"b"}`, "not both"},
		{`{"action":"delete","path":"a","body":{"if_match":1}}`, "if_match is text"},
		{`{"action":"rename_tag","from":"a","to":"b","update_links":false}`, "not update_links"},
		{`{"action":"put","path":"a.md"}`, "needs content"},
		{`{"action":"put","path":"a.md","content":"","content_base64":""}`, "not both"},
		{`{"action":"put_file","path":"p.png"}`, "needs content_base64"},
		{`{"method":"PATCH","path":"a","body":{"ops":[{"op":"append","content":"x","sektion":"A"}]}}`, "sektion"},
		{`{"query":"oak","ops":[{"op":"append","content":"x"}]}`, "not query"},
		{`{"path":"b.md","content":"b"},{"action":"edit","query":"oak","ops":[{"op":"append","content":"x"}]}`, "put this edit first"},
		{`{"by":"disk","since":"soon"}`, "since is a revision"},
		{`{"path":"a"}`, "rename_tag"},
	} {
		if got := s.Do("POST /v1/batch", `{"writes":[`+c[0]+`]}`).WantProblem(422, engine.CodeInvalidRequest); !strings.Contains(got.Detail, c[1]) || got.Write == nil {
			t.Errorf("%s: no %q in %+v", c[0], c[1], got)
		}
	}
	// A client with one struct for all writes sends the other verbs' fields empty.
	s.Do("POST /v1/batch", `{"writes":[{"Action":"DELETE","ID":"a","path":"","title":"","merge":false,"revision":0,"ops":null,"content":null,"if_match":null}]}`).Want(200)
}
