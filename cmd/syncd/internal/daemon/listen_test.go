package daemon

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
)

// Nothing here opens a socket, even if the refusal is broken.
func TestBeyondLoopbackNeedsTLSOrLeave(t *testing.T) {
	for _, c := range []struct {
		cfg     config.Config
		refusal string
	}{
		{config.Config{Addr: "127.0.0.1:0"}, ""},
		{config.Config{Addr: "[::1]:0"}, ""},
		{config.Config{Addr: ":0"}, "--allow-remote"},
		{config.Config{Addr: "0.0.0.0:0"}, "--allow-remote"},
		{config.Config{Addr: "[::]:0"}, "--allow-remote"},
		{config.Config{Addr: "192.0.2.1:0"}, "--allow-remote"},
		{config.Config{Addr: "0.0.0.0:0", AllowRemote: true}, ""},
		{config.Config{Addr: "0.0.0.0:0", TLSCert: "cert.pem"}, "both a certificate and a key"},
		{config.Config{Addr: "0.0.0.0:0", TLSCert: "no.pem", TLSKey: "no.key", AllowRemote: true}, "cannot load the TLS certificate no.pem"},
	} {
		_, err := newEndpoint(c.cfg)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", c.cfg.Addr, err, c.refusal)
		}
	}
}
