package daemon_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

func selfSigned(t *testing.T) (certFile, keyFile string, roots *x509.CertPool) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"notes.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	secret, keyErr := x509.MarshalPKCS8PrivateKey(key)
	certFile, keyFile = filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	cert = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	secret = pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})
	if err := errors.Join(certErr, keyErr, os.WriteFile(certFile, cert, 0o600), os.WriteFile(keyFile, secret, 0o600)); err != nil {
		t.Fatal(err)
	}
	roots = x509.NewCertPool()
	roots.AppendCertsFromPEM(cert)
	return certFile, keyFile, roots
}

func TestTLSServesWritesAndFeeds(t *testing.T) {
	cert, key, roots := selfSigned(t)
	s := daemontest.Start(t, nil)
	s.Client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	s.Restart(func(c *config.Config, _ *daemon.Options) { c.TLSCert, c.TLSKey = cert, key })
	if info, _ := daemon.Find(s.State); !strings.HasPrefix(s.URL, "https://") || info.URL != s.URL || info.Cert != cert {
		t.Errorf("serving %s, and announced as %+v", s.URL, info)
	}
	feed := s.Follow()
	s.Do("PUT /v1/notes/n.md", "heron", "Host", "notes.test").Want(201)
	if change, err := feed.Next(); err != nil || change.Path != "n.md" {
		t.Error(change, err)
	}
	s.Do("GET /v1/tags", nil, "Host", "other.test").WantProblem(403, engine.CodeForbidden)
	s.Do("GET /v1/tags", nil, "Origin", strings.Replace(s.URL, "https", "http", 1)).WantProblem(403, engine.CodeForbidden)
	link := daemontest.As[struct{ URL string }](s.Do("POST /v1/signin-links", nil)).URL
	if cookie := s.Do("GET "+strings.TrimPrefix(link, s.URL), nil).Want(303).Header.Get("Set-Cookie"); !strings.Contains(cookie, "; Secure") {
		t.Error(cookie)
	}
}
