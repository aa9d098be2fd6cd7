package daemon

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
)

// An endpoint is where the daemon listens.
type endpoint struct {
	net.Listener
	url    string // as it was asked for, with the real port
	local  Info   // how this machine's commands reach it
	hosts  []string
	remote bool

	host   string
	addr   *net.TCPAddr
	secure *tls.Config // nil for plain HTTP
}

// newEndpoint decides where and how to listen, and opens no socket.
func newEndpoint(cfg config.Config) (*endpoint, error) {
	if err := config.CheckAddr(cfg.Addr); err != nil {
		return nil, err
	}
	addr, err := net.ResolveTCPAddr("tcp", cfg.Addr)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %s: %w", cfg.Addr, err)
	}
	host, _, _ := net.SplitHostPort(cfg.Addr)
	e := &endpoint{remote: !addr.IP.IsLoopback(), hosts: slices.Clone(cfg.Hosts), host: host, addr: addr}
	if host != "" {
		e.hosts = append(e.hosts, host)
	}

	switch {
	case (cfg.TLSCert == "") != (cfg.TLSKey == ""):
		return nil, errors.New("TLS needs both a certificate and a key; set tls_cert and tls_key")
	case cfg.TLSCert != "":
		pair, err := tls.LoadX509KeyPair(cfg.TLSCert, cfg.TLSKey)
		if err != nil {
			return nil, fmt.Errorf("cannot load the TLS certificate %s and its key %s: %w", cfg.TLSCert, cfg.TLSKey, err)
		}
		e.hosts = append(e.hosts, pair.Leaf.DNSNames...)
		e.secure = &tls.Config{Certificates: []tls.Certificate{pair}, NextProtos: []string{"h2", "http/1.1"}, MinVersion: tls.VersionTLS12}
		e.local.Cert, _ = filepath.Abs(cfg.TLSCert)
	case e.remote && !cfg.AllowRemote:
		return nil, fmt.Errorf("listening on %s would send tokens and notes over the network unencrypted; set tls_cert and tls_key, "+
			"or allow_remote (--allow-remote) if the network or a proxy already protects them", cfg.Addr)
	}
	return e, nil
}

func listen(cfg config.Config) (*endpoint, error) {
	e, err := newEndpoint(cfg)
	if err != nil {
		return nil, err
	}
	if e.Listener, err = net.ListenTCP("tcp", e.addr); err != nil {
		return nil, fmt.Errorf("%w; stop what has that address, or pick another with --addr", err)
	}
	scheme := "http://"
	if e.secure != nil {
		scheme, e.Listener = "https://", tls.NewListener(e.Listener, e.secure)
	}
	port := strconv.Itoa(e.Addr().(*net.TCPAddr).Port)
	e.url = scheme + net.JoinHostPort(cmp.Or(e.host, "0.0.0.0"), port)
	e.local.URL = e.url
	if e.addr.IP == nil || e.addr.IP.IsUnspecified() {
		e.local.URL = scheme + net.JoinHostPort("127.0.0.1", port)
	}
	return e, nil
}

// silentConns are connections that have sent nothing. Browsers open them ahead of
// need, and http.Server.Shutdown would wait five seconds for each.
type silentConns struct{ conns sync.Map }

func (s *silentConns) track(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		s.conns.Store(conn, nil)
	case http.StateActive, http.StateClosed, http.StateHijacked:
		s.conns.Delete(conn)
	}
}

func (s *silentConns) close() {
	for conn := range s.conns.Range {
		conn.(net.Conn).Close()
	}
}
