package client

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyThePinnedCertificateIsTrusted(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for der, trusted := range map[string]bool{string(server.Certificate().Raw): true, "another": false} {
		file := filepath.Join(t.TempDir(), "cert.pem")
		if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte(der)}), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := New(Options{URL: server.URL, CertFile: file})
		if err != nil {
			t.Fatal(err)
		}
		const path = "/v1/notes/50% #1?.md"
		if got, err := c.Call(t.Context(), Request{Path: path}, nil); (string(got) == path) != trusted {
			t.Errorf("trusted %v: got %q, %v", trusted, got, err)
		}
	}
}

func TestAReplyCutShortInProcessIsAnError(t *testing.T) {
	c, _ := New(Options{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "half")
		panic(http.ErrAbortHandler)
	})})
	if got, err := c.Call(t.Context(), Request{Path: "/"}, nil); err == nil {
		t.Errorf("got %q and no error", got)
	}
}
