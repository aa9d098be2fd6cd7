package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

// Daemonwide is part of a request about no one vault, from a client that names
// its vault on every request.
type Daemonwide struct {
	Vault string `query:"vault" hidden:"true"`
}

type nameInput struct {
	Daemonwide
	Name string `path:"name"`
}

type adminInput[T any] struct {
	Daemonwide
	Body T
}

type vaultList struct {
	Total  int           `json:"total"`
	Vaults []vaults.Info `json:"vaults"`
}

type vaultRequest struct {
	Name string `json:"name,omitempty" doc:"The folder's name by default"`
	Path string `json:"path" doc:"An absolute path on the daemon's machine"`
}

type tokenList struct {
	Total  int          `json:"total"`
	Tokens []auth.Token `json:"tokens"`
}

type tokenRequest struct {
	Name     string   `json:"name" doc:"The writer that the token always is"`
	ReadOnly bool     `json:"read_only,omitempty"`
	Propose  bool     `json:"propose,omitempty" doc:"Store its writes as proposals, which change no file until they are accepted"`
	Allow    []string `json:"allow,omitempty" doc:"Globs or folders that it may see; all by default"`
	Deny     []string `json:"deny,omitempty" doc:"Globs or folders that it may not see"`
}

type newToken struct {
	auth.Token
	Secret string `json:"token" doc:"Shown only now"`
}

type whoami struct {
	Name     string   `json:"name"`
	Owner    bool     `json:"owner"`
	ReadOnly bool     `json:"read_only" doc:"The token or the daemon is read-only"`
	Propose  bool     `json:"propose" doc:"Its writes are stored as proposals"`
	Allow    []string `json:"allow"`
	Deny     []string `json:"deny"`
	Version  string   `json:"version" doc:"The daemon's"`
}

// owned registers a route that only the owner may call.
func owned[I, O any](s *Server, op huma.Operation, do func(*I) (O, error)) {
	if op.Method == http.MethodPost {
		op.DefaultStatus = http.StatusCreated
	}
	huma.Register(s.api, op, func(ctx context.Context, in *I) (*reply[O], error) {
		if !auth.From(ctx).Owner {
			return nil, Problem(refuse(engine.CodeForbidden, "only the owner's token may do this; `syncd token` prints it"))
		}
		body, err := do(in)
		if err != nil {
			return nil, s.failure(&op, err)
		}
		return &reply[O]{body}, nil
	})
}

func (s *Server) vaultRoutes() {
	huma.Register(s.api, Operation("GET /v1/vaults", "listVaults", "List vaults"),
		func(ctx context.Context, _ *struct{}) (*reply[vaultList], error) {
			infos := s.opts.Vaults.List(auth.From(ctx).Caller)
			return &reply[vaultList]{vaultList{len(infos), infos}}, nil
		})
	owned(s, Operation("POST /v1/vaults", "addVault", "Serve a folder from now on"), func(in *adminInput[vaultRequest]) (vaults.Info, error) {
		if !filepath.IsAbs(in.Body.Path) {
			return vaults.Info{}, refuse(engine.CodeInvalidRequest, "%q is not an absolute path; the daemon does not know your current folder", in.Body.Path)
		}
		return s.opts.Vaults.Add(in.Body.Name, in.Body.Path)
	})
	owned(s, Operation("DELETE /v1/vaults/{name}", "removeVault", "Stop serving a vault; its files and history stay"), func(in *nameInput) (vaults.Info, error) {
		return s.opts.Vaults.Remove(in.Name)
	})
}

func (s *Server) tokenRoutes() {
	owned(s, Operation("GET /v1/tokens", "listTokens", "List named tokens"), func(*struct{}) (tokenList, error) {
		tokens := s.opts.Keys.Tokens()
		return tokenList{len(tokens), tokens}, nil
	})
	owned(s, Operation("POST /v1/tokens", "createToken", "Make a named token"), func(in *adminInput[tokenRequest]) (newToken, error) {
		token, secret, err := s.opts.Keys.Create(auth.Token{Name: in.Body.Name, ReadOnly: in.Body.ReadOnly, Propose: in.Body.Propose, Allow: in.Body.Allow, Deny: in.Body.Deny})
		return newToken{token, secret}, err
	})
	owned(s, Operation("DELETE /v1/tokens/{name}", "revokeToken", "Revoke a token, and end its streams and its reservations"), func(in *nameInput) (auth.Token, error) {
		token, err := s.opts.Keys.Revoke(in.Name)
		if token.Name != "" && s.opts.Revoked != nil {
			err = errors.Join(err, s.opts.Revoked(token.Name))
		}
		return token, err
	})
	huma.Register(s.api, Operation("GET /v1/whoami", "whoami", "Who the caller is, and what they may do"),
		func(ctx context.Context, _ *struct{}) (*reply[whoami], error) {
			id := auth.From(ctx)
			c := id.Caller
			return &reply[whoami]{whoami{
				Name: cmp.Or(c.Name, "owner"), Owner: id.Owner, ReadOnly: c.ReadOnly || s.opts.ReadOnly, Propose: c.Propose,
				Allow: append([]string{}, c.Allow...), Deny: append([]string{}, c.Deny...), Version: s.opts.Version,
			}}, nil
		})
}
