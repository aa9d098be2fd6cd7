// Package httpapi is syncd's HTTP front end. Every route needs a credential
// unless it is declared public, every failure is a problem document, and no
// client, however slow, keeps others from being served. What may be read and
// written is the engine's to decide.
package httpapi

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// Options say what to serve, and to whom.
type Options struct {
	Version  string
	Vaults   *vaults.Set
	Keys     *auth.Keyring
	Metrics  *Metrics
	Log      *slog.Logger
	ReadOnly bool // only reported; the engines enforce it
	// Revoked, if set, ends what a token held by its name.
	Revoked  func(name string) error
	Limits   Limits
	Warnings func() []string // about the daemon's own state, for the owner; may be nil

	Hosts, Origins []string // accepted besides loopback's
	Remote         bool     // listening beyond loopback, so any IP address may be its own
	InProcess      bool     // there is no network: every request is the owner's
}

// Server is the daemon's handler. Routes are added before it serves.
type Server struct {
	opts      Options
	api       huma.API
	router    router
	admission *admission

	draining context.Context
	drain    context.CancelFunc
}

// New returns a server with all of the engine's routes.
func New(opts Options) *Server {
	s := &Server{opts: opts, admission: newAdmission(opts.Limits)}
	s.draining, s.drain = context.WithCancel(context.Background())
	s.api = huma.NewAPI(apiConfig(opts.Version), &s.router)
	s.describeSelf()
	s.statusRoutes()
	s.readRoutes()
	s.baseRoutes()
	s.noteRoutes()
	s.changeRoutes()
	s.historyRoutes()
	s.fileRoutes()
	s.writeRoutes()
	s.batchRoutes()
	s.reviewRoutes()
	s.vaultRoutes()
	s.tokenRoutes()
	s.signInRoutes()
	s.metricsRoutes()
	return s
}

// API is where other packages register routes made with [Operation].
func (s *Server) API() huma.API { return s.api }

// Mount serves another protocol at path, behind the same checks and credentials.
// Its GETs are streams that end when the daemon stops.
func (s *Server) Mount(path string, h http.Handler) {
	s.router.add(&route{method: http.MethodGet, path: path, class: streaming, serve: h.ServeHTTP})
	s.router.add(&route{method: http.MethodPost, path: path, class: calling, bodyLimit: maxJSON, serve: h.ServeHTTP})
	s.router.add(&route{method: http.MethodDelete, path: path, class: calling, serve: h.ServeHTTP})
}

// Static serves files that hold nothing of any vault to anyone. A path that ends
// in {path} takes all below it. A page must set its own Content-Security-Policy.
func (s *Server) Static(path string, h http.Handler) {
	s.router.add(&route{method: http.MethodGet, path: path, public: true, class: free, serve: h.ServeHTTP})
}

// Drain ends the requests that would otherwise never end. Writes go on.
func (s *Server) Drain() { s.drain() }

func apiConfig(version string) huma.Config {
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0",
			Info: &huma.Info{Title: "syncd", Version: version,
				Description: "Read, search and safely edit folders of Markdown notes. An {id} or {path} may hold slashes."},
			Security: []map[string][]string{{"token": {}}},
			Components: &huma.Components{
				Schemas:         huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer),
				SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
			},
		},
		Formats:       map[string]huma.Format{jsonType: huma.DefaultJSONFormat, "json": huma.DefaultJSONFormat},
		DefaultFormat: jsonType,
	}
}

func (s *Server) describeSelf() {
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(s.api.OpenAPI()) })
	op := public(Operation("GET /openapi.json", "openapi", "This document"))
	respond(&op, http.StatusOK, jsonType, &huma.Schema{Type: huma.TypeObject})
	raw(s, op, func(w http.ResponseWriter, _ *http.Request, _ *struct{}) error {
		data, err := document()
		if err == nil {
			w.Header().Set("Content-Type", jsonType)
			_, _ = w.Write(data)
		}
		return err
	})
}

// These hold for every reply that does not say otherwise: nothing in it runs,
// and no other site embeds it. The slices are shared, and never changed.
var safeHeaders = http.Header{
	"Content-Security-Policy":      {"sandbox; default-src 'none'; frame-ancestors 'none'"},
	"X-Content-Type-Options":       {"nosniff"},
	"Cross-Origin-Resource-Policy": {"same-origin"},
	"Cache-Control":                {"no-store"},
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, values := range safeHeaders {
		w.Header()[name] = values
	}
	x := s.admission.begin(w, r)
	defer func() {
		fault := recover()
		if fault != nil && fault != http.ErrAbortHandler && x.failed == nil { //nolint:errorlint // net/http compares it so
			s.opts.Log.Error("a request panicked", "route", x.route, "panic", fault, "stack", string(debug.Stack()))
			if x.status == 0 {
				writeProblem(x, refuse(engine.CodeInternal, "syncd hit a bug; its log has the details"))
				fault = nil
			}
		}
		x.finish()
		s.opts.Metrics.count(x.route, x.status)
		if fault != nil && !s.opts.InProcess {
			panic(http.ErrAbortHandler) // so that half a reply is not taken for a whole one
		}
	}()
	if err := s.serve(x, r); err != nil {
		writeProblem(x, err)
	}
}

func (s *Server) serve(x *exchange, r *http.Request) error {
	if answered, err := s.checkSite(x, r); answered || err != nil {
		return err
	}
	route, routeErr := s.router.match(x, r)
	ctx := r.Context()
	var id auth.Identity
	if routeErr != nil || !route.public {
		var err error
		if id, err = s.identify(r); err != nil {
			return err
		}
		if routeErr != nil {
			return routeErr
		}
		id.Park = x.park
		ctx = auth.With(ctx, id)
	}
	x.route = route.name

	class := route.class
	if route.feed && accepts(r.Header.Get("Accept"), eventStream) {
		class = streaming
	}
	if class == streaming || class == waiting || class == uploading {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer id.OnRevoke(cancel)()
		if class != uploading {
			defer context.AfterFunc(s.draining, cancel)()
		}
	}
	if class == reading || class == writing || class == calling {
		ctx = engine.OnWait(ctx, x.park)
	}
	r = r.WithContext(ctx)
	if err := x.admit(r, route, class); err != nil {
		return err
	}
	if id.Revoked() { // while its body came, or while it waited
		return errBadToken
	}
	route.serve(x, r)
	return nil
}
