package httpapi

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

type signInLink struct {
	URL     string    `json:"url" doc:"Signs one browser in with the caller's rights, once"`
	Expires time.Time `json:"expires"`
}

type signInInput struct {
	Code  string `query:"code"`
	Vault string `query:"vault" doc:"The vault that the page shows; the first by default"`
}

func (s *Server) signInRoutes() {
	link := Operation("POST /v1/signin-links", "createSignInLink", "Make a one-time link that signs a browser in")
	respond(&link, http.StatusOK, jsonType, schemaOf[signInLink](s))
	raw(s, link, func(w http.ResponseWriter, r *http.Request, in *InVault) error {
		id, query := auth.From(r.Context()), url.Values{}
		if in.Vault != "" {
			// One that cannot be opened will do: the page says why.
			if !slices.ContainsFunc(s.opts.Vaults.List(id.Caller), func(v vaults.Info) bool { return strings.EqualFold(v.Name, in.Vault) }) {
				return refuse(engine.CodeNotFound, "no vault is named %.200q; GET /v1/vaults lists them", in.Vault)
			}
			query.Set("vault", in.Vault)
		}
		query.Set("code", s.opts.Keys.NewCode(id))
		u := url.URL{Scheme: "http", Host: r.Host, Path: "/signin", RawQuery: query.Encode()}
		if secure(r) {
			u.Scheme = "https"
		}
		writeJSON(w, http.StatusOK, jsonType, signInLink{u.String(), time.Now().Add(auth.CodeLife).UTC().Truncate(time.Second)})
		return nil
	})

	in := public(Operation("GET /signin", "signIn", "Spend a sign-in link, set the cookie and go to the page"))
	in.Errors, in.DefaultStatus = append(in.Errors, http.StatusUnauthorized, http.StatusInsufficientStorage), http.StatusSeeOther
	raw(s, in, func(w http.ResponseWriter, r *http.Request, in *signInInput) error {
		page := "/"
		if in.Vault != "" {
			page += "?vault=" + url.QueryEscape(in.Vault)
		}
		if r.Method != http.MethodHead { // a link's preview must not spend it
			secret, err := s.opts.Keys.SignIn(in.Code)
			switch {
			case err == nil:
				setCookie(w, r, secret, int(auth.SessionLife.Seconds()))
			case accepts(r.Header.Get("Accept"), "text/html"):
				page += "#/expired"
			default:
				return err
			}
		}
		w.Header().Set("Location", page)
		w.WriteHeader(http.StatusSeeOther)
		return nil
	})

	out := Operation("POST /v1/signout", "signOut", "End this browser's cookie")
	out.DefaultStatus = http.StatusNoContent
	raw(s, out, func(w http.ResponseWriter, r *http.Request, _ *Daemonwide) error {
		setCookie(w, r, "", -1)
		for _, cookie := range r.CookiesNamed(cookieName(r)) {
			if err := s.opts.Keys.SignOut(cookie.Value); err != nil {
				return err
			}
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	})
}

func setCookie(w http.ResponseWriter, r *http.Request, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{Name: cookieName(r), Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteStrictMode, Secure: secure(r)})
}

// cookieName has the port in it, since a browser keeps one jar for all of a
// host's ports and two daemons would sign each other out.
func cookieName(r *http.Request) string { return "syncd_" + (&url.URL{Host: r.Host}).Port() }

// secure believes a proxy's header, as a false one harms only its sender.
func secure(r *http.Request) bool {
	return r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https"
}
