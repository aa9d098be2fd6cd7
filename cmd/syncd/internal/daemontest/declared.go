package daemontest

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// declared is the OpenAPI document's statuses, by path and method. Every daemon
// has the same, so it is fetched once.
var declared struct {
	sync.Once
	paths map[string]map[string]struct{ Responses map[string]struct{} }
}

func (s *Server) loadDeclared() {
	declared.Do(func() {
		declared.paths = As[struct {
			Paths map[string]map[string]struct{ Responses map[string]struct{} }
		}](s.Do("GET /openapi.json", nil).Want(http.StatusOK)).Paths
	})
}

// checkDeclared fails the test if a route gave a status that it does not declare.
func (s *Server) checkDeclared(res *http.Response) {
	s.t.Helper()
	path, method := res.Request.URL.Path, strings.ToLower(res.Request.Method)
	routed := false
	for pattern, methods := range declared.paths {
		op, ok := methods[method]
		if prefix, _, open := strings.Cut(pattern, "{"); ok && (path == pattern || open && strings.HasPrefix(path, prefix)) {
			if _, ok := op.Responses[strconv.Itoa(res.StatusCode)]; ok {
				return
			}
			routed = true
		}
	}
	if routed {
		s.t.Errorf("%s %.200s answered %d, which /openapi.json does not declare for it", res.Request.Method, path, res.StatusCode)
	}
}
