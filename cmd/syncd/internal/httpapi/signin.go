package httpapi

import (
	"net/http"
	"net/url"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
)

type signInLink struct {
	URL     string    `json:"url" doc:"Signs one browser in with the caller's rights, once"`
	Expires time.Time `json:"expires"`
}

type signInInput struct {
	Code string `query:"code"`
}

func (s *Server) signInRoutes() {
	link := Operation("POST /v1/signin-links", "createSignInLink", "Make a one-time link that signs a browser in")
	respond(&link, http.StatusOK, jsonType, schemaOf[signInLink](s))
	raw(s, link, func(w http.ResponseWriter, r *http.Request, _ *Daemonwide) error {
		u := url.URL{Scheme: "http", Host: r.Host, Path: "/signin", RawQuery: "code=" + s.opts.Keys.NewCode(auth.From(r.Context()))}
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
		if r.Method != http.MethodHead { // a link's preview must not spend it
			secret, err := s.opts.Keys.SignIn(in.Code)
			switch {
			case err == nil:
				setCookie(w, r, secret, int(auth.SessionLife.Seconds()))
			case accepts(r.Header.Get("Accept"), "text/html"):
				page = "/#/expired"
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
