package httpapi_test

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func TestAnOpRefusesAFieldThatItWouldIgnore(t *testing.T) {
	const text = "---\nk: [a, b]\n---\n# A\nkept\n## B\n- [ ] t\n"
	s := daemontest.Start(t, files{"a.md": text})
	for _, c := range [][2]string{
		{`{"op":"replace_section","section":"A","find":"kept","content":"x"}`, "find"},
		{`{"op":"remove_property","key":"k","value":"a"}`, "value"},
		{`{"op":"delete_section","section":"A","content":"kept"}`, "content"},
		{`{"op":"set_task","section":"A","text":"t","status":"x"}`, "section"},
		{`{"op":"replace","find":"kept","content":"x","occurrence":2}`, "occurrence"},
		{`{"op":"replace","find":"t","content":"x","count":2,"occurrence":1}`, "occurrence"},
		{`{"op":"replace","find":"[ ]","content":"x","section":"A","subsections":false}`, "subsections"},
		{`{"op":"delete_section","section":"^k","subsections":false}`, "subsections"},
		{`{"op":"append","content":"x","line":5}`, "line"},
	} {
		ops := `"ops":[` + c[0] + `]`
		for route, body := range map[string]string{
			"PATCH /v1/notes/a": "{" + ops + "}",
			"POST /v1/edit":     `{"query":"kept",` + ops + "}",
			"POST /v1/batch":    `{"writes":[{"path":"a",` + ops + "}]}",
		} {
			if got := s.Do(route, body).WantProblem(422, "invalid_request"); !strings.Contains(got.Detail, "would ignore "+c[1]) {
				t.Errorf("%s %s: %q", route, c[0], got.Detail)
			}
		}
	}
	if got := s.ReadFile("a.md"); got != text {
		t.Errorf("a refusal left %q", got)
	}
	s.Do("PATCH /v1/notes/a", `{"ops":[{"op":"remove_property","key":"k","value":null,"content":"","section":"","count":1,"subsections":true}]}`).Want(200)
}
