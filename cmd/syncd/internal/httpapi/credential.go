package httpapi

import (
	"net/http"
	"strings"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/engine"
)

var (
	errNoToken  = refuse(engine.CodeUnauthorized, "send Authorization: Bearer TOKEN; `syncd token` prints the owner's, and `syncd open` signs a browser in")
	errBadToken = refuse(engine.CodeUnauthorized, "this token is wrong or has been revoked; `syncd token` prints the owner's")
)

func (s *Server) identify(r *http.Request) (auth.Identity, error) {
	id, err := s.credential(r)
	if err == nil {
		id.Caller, err = id.As(r.Header.Get("Syncd-Agent"))
	}
	return id, err
}

func (s *Server) credential(r *http.Request) (auth.Identity, error) {
	if s.opts.InProcess {
		return auth.Identity{Owner: true}, nil
	}
	if header := r.Header.Get("Authorization"); header != "" {
		scheme, token, _ := strings.Cut(header, " ")
		if !strings.EqualFold(scheme, "Bearer") {
			return auth.Identity{}, errNoToken
		}
		if id, ok := s.opts.Keys.Bearer(strings.TrimSpace(token)); ok {
			return id, nil
		}
		return auth.Identity{}, errBadToken
	}
	for _, cookie := range r.CookiesNamed(cookieName(r)) {
		id, ok := s.opts.Keys.Cookie(cookie.Value)
		if !ok {
			continue
		}
		// SameSite is not enough: to a browser, every port of localhost is one site.
		site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
		if site != "" && site != "same-origin" && site != "none" || origin != "" && !ownOrigin(r, origin) {
			return auth.Identity{}, refuse(engine.CodeForbidden, "the sign-in cookie works only on syncd's own page; send a token")
		}
		return id, nil
	}
	return auth.Identity{}, errNoToken
}
