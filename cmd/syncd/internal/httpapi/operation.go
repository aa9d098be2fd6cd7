package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/danielgtaylor/huma/v2/negotiation"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/engine"
)

const adjustKey = "route"

// Operation declares a route such as "GET /v1/tags", with the failures that any
// route can have and those in statuses. Its handler finds the caller with
// auth.From, and returns errors through [Problem].
func Operation(route, id, summary string, statuses ...int) huma.Operation {
	method, path, _ := strings.Cut(route, " ")
	group, _, _ := strings.Cut(strings.TrimPrefix(path, "/v1/"), "/")
	if group == "" {
		group = "daemon"
	}
	op := huma.Operation{
		Method: method, Path: path, OperationID: id, Summary: summary, Tags: []string{group},
		Errors: append([]int{400, 401, 403, 404, 422, 503, 507}, statuses...),
	}
	if method != http.MethodGet {
		op.Errors = append(op.Errors, 408, 413)
		// A mistyped dry_run must not become a real write.
		op.RejectUnknownQueryParameters = true
	}
	return op
}

func public(op huma.Operation) huma.Operation {
	op.Security = []map[string][]string{}
	op.Errors = []int{403}
	return adjusted(op, func(r *route) { r.class = free })
}

func adjusted(op huma.Operation, adjust func(*route)) huma.Operation {
	op.Metadata = map[string]any{adjustKey: adjust}
	return op
}

// respond declares a reply that the handler's type does not show.
func respond(op *huma.Operation, status int, contentType string, schema *huma.Schema) {
	if op.Responses == nil {
		op.Responses = map[string]*huma.Response{}
	}
	key := strconv.Itoa(status)
	if op.Responses[key] == nil {
		op.Responses[key] = &huma.Response{Description: http.StatusText(status), Content: map[string]*huma.MediaType{}}
	}
	if contentType != "" {
		op.Responses[key].Content[contentType] = &huma.MediaType{Schema: schema}
	}
}

func schemaOf[T any](s *Server) *huma.Schema {
	return s.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, "")
}

func bytesSchema() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

// InVault picks a request's vault. It and the other parts of inputs are exported
// because huma looks only into exported fields.
type InVault struct {
	Vault string `query:"vault" doc:"The vault's name; the first by default"`
}

func (in InVault) vault() string { return in.Vault }

// Paging asks for a page of a list.
type Paging struct {
	Limit  int    `query:"limit" doc:"20 by default, at most 1,000"`
	Cursor string `query:"cursor" doc:"The last page's next_cursor, with the request otherwise the same"`
	Offset int    `query:"offset" doc:"Items to skip; unlike a cursor it holds no revision"`
}

func (p Paging) page() engine.Page {
	return engine.Page{Limit: p.Limit, Cursor: engine.Cursor(p.Cursor), Offset: p.Offset}
}

type vaultInput interface{ vault() string }

type reply[T any] struct{ Body T }

// answer registers a route that asks one vault for JSON.
func answer[I vaultInput, O any](s *Server, op huma.Operation, ask func(context.Context, *engine.Engine, engine.Caller, *I) (O, error)) {
	huma.Register(s.api, op, func(ctx context.Context, in *I) (*reply[O], error) {
		e, err := s.opts.Vaults.Get((*in).vault())
		if err != nil {
			return nil, Problem(err)
		}
		body, err := ask(ctx, e, auth.From(ctx).Caller, in)
		if err != nil {
			return nil, s.failure(&op, err)
		}
		return &reply[O]{body}, nil
	})
}

// raw registers a route whose handler writes its own reply, unless it fails first.
func raw[I any](s *Server, op huma.Operation, handle func(http.ResponseWriter, *http.Request, *I) error) {
	huma.Register(s.api, op, func(_ context.Context, in *I) (*huma.StreamResponse, error) {
		return &huma.StreamResponse{Body: func(ctx huma.Context) {
			r, w := humago.Unwrap(ctx)
			if err := handle(w, r, in); err != nil {
				writeProblem(w, s.failure(&op, err))
			}
		}}, nil
	})
}

// rawVault is raw for a route of one vault.
func rawVault[I vaultInput](s *Server, op huma.Operation, handle func(http.ResponseWriter, *http.Request, *engine.Engine, engine.Caller, *I) error) {
	raw(s, op, func(w http.ResponseWriter, r *http.Request, in *I) error {
		e, err := s.opts.Vaults.Get((*in).vault())
		if err != nil {
			return err
		}
		return handle(w, r, e, auth.From(r.Context()).Caller, in)
	})
}

func (s *Server) failure(op *huma.Operation, err error) *ProblemReply {
	p := problemFor(err)
	switch {
	case p.Code == engine.CodeInvalidRequest && p.Status == http.StatusUnprocessableEntity && op.Method == http.MethodGet:
		return &ProblemReply{http.StatusText(http.StatusBadRequest), http.StatusBadRequest, p.Failure} // 422 is for bodies
	case p.Code == engine.CodeInternal:
		s.opts.Log.Error("a request failed", "route", op.Method+" "+op.Path, "error", err)
	}
	return p
}

// otherParameter matches a parameter of a media type that is not its weight, q.
var otherParameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`;\s*[a-pr-z][^;,]*`) })

// accepts reports whether an Accept header names a type, and likes it no less
// than JSON.
func accepts(header, mediaType string) bool {
	// huma compares with case, and sees a weight only in the first parameter.
	header = otherParameter().ReplaceAllString(strings.ToLower(header), "")
	// It would also pick a type that is refused with q=0, if nothing beat it.
	const floor = jsonType + ";q=0.0001,"
	return negotiation.SelectQValue(floor+header, []string{mediaType, jsonType}) == mediaType
}
