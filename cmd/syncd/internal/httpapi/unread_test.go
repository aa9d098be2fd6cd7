package httpapi_test

import (
	"io"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func TestAWriteRefusesABodyOrAPreconditionThatItWouldIgnore(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "one", "a.png": "png"})
	s.Do("PUT /v1/notes/a.md", "two").Want(200)
	s.NewToken(`{"name": "guest"}`)
	const date = "Mon, 05 Jan 2015 09:00:00 GMT"
	chunked := func(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }

	for _, path := range []string{"history/a.md", "notes/a.md", "files/a.png", "tokens/guest", "vaults/vault"} {
		route := "DELETE /v1/" + path
		s.Do(route, `{"dry_run":true}`).WantProblem(400, "invalid_request")
		s.Do(route, chunked(`{"dry_run":true}`)).WantProblem(400, "invalid_request")
		s.Do(route, nil, "If-None-Match", "*").WantProblem(400, "invalid_request")
		s.Do(route, nil, "If-Unmodified-Since", date).WantProblem(400, "invalid_request")
	}
	for _, route := range []string{"DELETE /v1/history/a.md", "DELETE /v1/tokens/guest", "DELETE /v1/vaults/vault", "POST /v1/reindex"} {
		s.Do(route, nil, "If-Match", `"0"`).WantProblem(400, "invalid_request")
	}
	s.Do("PUT /v1/notes/a.md", "x", "If-Unmodified-Since", date).WantProblem(400, "invalid_request")
	s.Do("PUT /v1/notes/a.md", "x", "If-None-Match", "").WantProblem(400, "invalid_request")
	s.Do("PUT /v1/files/a.png", "x", "If-None-Match", "*", "If-Match", "*").WantProblem(400, "invalid_request")
	s.Do("PUT /v1/files/b.png", "x", "If-None-Match", "*").Want(201)

	versions := daemontest.As[struct{ Total int }](s.Do("GET /v1/history/a.md", nil).Want(200)).Total
	if got := s.ReadFile("a.md") + s.ReadFile("a.png"); got != "twopng" || versions != 2 {
		t.Errorf("the refusals left %q and %d versions", got, versions)
	}
	s.Do("DELETE /v1/tokens/guest", chunked("")).Want(200)
}
