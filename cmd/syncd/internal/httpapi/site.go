package httpapi

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine"
)

// checkSite keeps web pages out: Host against DNS rebinding, and Origin against
// other sites' scripts. It answers a configured origin's preflight itself.
func (s *Server) checkSite(w http.ResponseWriter, r *http.Request) (answered bool, err error) {
	if s.opts.InProcess {
		return false, nil
	}
	if !s.ownHost(r.Host) {
		return false, refuse(engine.CodeForbidden, "the host %.200q is not this daemon's; if it should be, add it to hosts in the config file", r.Host)
	}
	origin := r.Header.Get("Origin")
	if origin == "" {
		return false, nil
	}
	if !containsFold(s.opts.Origins, origin) && !ownOrigin(r, origin) {
		return false, refuse(engine.CodeForbidden, "pages from %.200q may not call this daemon; to let them, add it to origins in the config file", origin)
	}
	// No Allow-Credentials: another origin needs a token, never the cookie.
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "ETag, Location, Retry-After, Content-Range, Mcp-Session-Id")
	h.Add("Vary", "Origin")
	if r.Method != http.MethodOptions || r.Header.Get("Access-Control-Request-Method") == "" {
		return false, nil
	}
	h.Set("Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, PATCH, DELETE")
	h.Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	h.Set("Access-Control-Allow-Private-Network", "true")
	h.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return true, nil
}

// ownHost ignores the port, which a tunnel changes and rebinding does not need.
func (s *Server) ownHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if isLoopback(name) || containsFold(s.opts.Hosts, host) || containsFold(s.opts.Hosts, name) {
		return true
	}
	_, err := netip.ParseAddr(name)
	return err == nil && s.opts.Remote
}

// ownOrigin does not ignore the port: another port is another program.
func ownOrigin(r *http.Request, origin string) bool {
	u, err := url.Parse(origin)
	if err != nil || (u.Scheme != "https" && (u.Scheme != "http" || r.TLS != nil)) {
		return false
	}
	if strings.EqualFold(u.Host, r.Host) {
		return true
	}
	local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	return ok && local.IP.IsLoopback() && u.Port() == strconv.Itoa(local.Port) &&
		(u.Hostname() == "localhost" || u.Hostname() == local.IP.String())
}

// isLoopback reports whether a host's name can only mean this machine.
func isLoopback(name string) bool {
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsLoopback()
	}
	return strings.EqualFold(name, "localhost")
}

func containsFold(list []string, s string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, s) })
}
