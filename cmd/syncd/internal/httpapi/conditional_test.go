package httpapi_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func TestIfMatchIsAsRFC9110Says(t *testing.T) {
	s := daemontest.Start(t, files{"a.md": "one", "a.png": "one"})
	tag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte("one")))
	for header, status := range map[string]int{tag: 200, "*": 200, `"0", ` + tag: 200, `"0"`: 412, `"0", "1"`: 412, "W/" + tag: 412, `"0", W/` + tag: 412} {
		for _, path := range []string{"/v1/notes/a.md", "/v1/files/a.png"} {
			s.Do("GET "+path, nil, "If-Match", header).Want(status)
			s.Do("PUT "+path, "one", "If-Match", header).Want(status)
		}
	}
	s.Do("PUT /v1/notes/a.md?merge=true", "two", "If-Match", `"0", `+tag).WantProblem(400, "invalid_request")
	for _, accept := range []string{"application/json", "text/markdown"} {
		h := s.Do("GET /v1/notes/a.md", nil, "Accept", accept).Want(200).Header
		if h.Get("Cache-Control") != "no-store" || !slices.Contains(h.Values("Vary"), "Accept") {
			t.Errorf("a cache may mistake the %s of a note for its other form: %v", accept, h)
		}
	}
}
