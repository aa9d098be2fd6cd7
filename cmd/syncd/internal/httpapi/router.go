package httpapi

import (
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/syncd/syncd/engine"
)

// A router stands in for http.ServeMux, which would answer a path with ".." or
// "//" by redirecting to another note. A last {id} or {path} takes slashes.
type router struct {
	exact    map[string][]*route
	patterns []*route
}

type route struct {
	method, path, name string
	parts              []string

	public    bool
	class     class
	feed      bool  // a stream if the client asks for one
	bodyLimit int64 // of a body that is read into memory; 0 leaves it to the handler
	json      bool
	noBody    bool     // a body is refused
	unheeded  []string // preconditions that it would ignore, and so refuses
	serve     http.HandlerFunc
}

// Handle makes the router huma's adapter.
func (t *router) Handle(op *huma.Operation, handler func(huma.Context)) {
	r := &route{method: op.Method, path: op.Path, class: writing, public: op.Security != nil && len(op.Security) == 0}
	if op.Method == http.MethodGet {
		r.class = reading
	}
	if op.RequestBody != nil && op.RequestBody.Content[jsonType] != nil {
		r.json, r.bodyLimit = true, maxJSON
		op.MaxBodyBytes, op.BodyReadTimeout = -1, -1 // admission has read it by then
	}
	if op.Method != http.MethodGet && strings.HasPrefix(op.Path, "/v1/") {
		r.noBody = op.Method == http.MethodDelete && op.RequestBody == nil
		r.unheeded = unheededBy(op)
	}
	if adjust, ok := op.Metadata[adjustKey].(func(*route)); ok {
		adjust(r)
	}
	r.serve = func(w http.ResponseWriter, req *http.Request) { handler(humago.NewContext(op, req, w)) }
	t.add(r)
}

// ServeHTTP is huma's way in, which would skip every check, so it is shut.
func (t *router) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	writeProblem(w, refuse(engine.CodeInternal, "requests must go through the Server"))
}

func (t *router) add(r *route) {
	r.name = r.method + " " + r.path
	if strings.Contains(r.path, "{") {
		r.parts = strings.Split(r.path[1:], "/")
		t.patterns = append(t.patterns, r)
		// The longer pattern first, so that a greedy one does not hide it.
		slices.SortStableFunc(t.patterns, func(a, b *route) int { return len(b.parts) - len(a.parts) })
		return
	}
	if t.exact == nil {
		t.exact = map[string][]*route{}
	}
	t.exact[r.path] = append(t.exact[r.path], r)
}

// match finds a request's route and sets its path values. It goes by the decoded
// path, so %2F is a slash and %2E%2E is refused like "..".
func (t *router) match(w http.ResponseWriter, req *http.Request) (*route, error) {
	path, method := req.URL.Path, req.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	var allowed []string
	for _, r := range t.exact[path] {
		if r.method == method {
			return r, nil
		}
		allowed = append(allowed, r.method)
	}
	if strings.Contains(path, "//") || strings.Contains(path+"/", "/../") || strings.Contains(path+"/", "/./") || strings.Contains(path, "\x00") {
		return nil, refuse(engine.CodeInvalidPath, `a path cannot hold "..", ".", an empty part or NUL; give it from the vault's root, such as Projects/Plan.md`)
	}
	for _, r := range t.patterns {
		if !r.fits(path, nil) {
			continue
		}
		if r.method == method {
			r.fits(path, req.SetPathValue)
			return r, nil
		}
		allowed = append(allowed, r.method)
	}
	if len(allowed) == 0 {
		return nil, refuse(engine.CodeNotFound, "there is no route %.200q; /openapi.json lists the routes", path)
	}
	allow := strings.Join(allowed, ", ")
	w.Header().Set("Allow", allow)
	return nil, problem(http.StatusMethodNotAllowed, engine.CodeInvalidRequest, "this route takes %s, not %.20s", allow, req.Method)
}

func (r *route) fits(path string, bind func(name, value string)) bool {
	for i, part := range r.parts {
		rest, ok := strings.CutPrefix(path, "/")
		value, _, _ := strings.Cut(rest, "/")
		if i == len(r.parts)-1 && (part == "{id}" || part == "{path}") {
			value = rest
		}
		path = rest[len(value):]
		switch {
		case !ok || value == "" || part[0] != '{' && part != value:
			return false
		case part[0] == '{' && bind != nil:
			bind(part[1:len(part)-1], value)
		}
	}
	return path == ""
}
