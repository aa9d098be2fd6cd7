// Package daemontest runs a real daemon for a test, on a free loopback port with
// its own vault and state, and stops it when the test ends.
package daemontest

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
)

// Server is a running daemon whose first vault is named "vault".
type Server struct {
	URL, Token string
	Dir, State string
	Vaults     *vaults.Set
	Client     *http.Client // follows no redirect

	t    testing.TB
	cfg  config.Config
	opts daemon.Options
	stop func()
}

// An Option changes how the daemon is started.
type Option func(*config.Config, *daemon.Options)

// Intercept sets the engines' barrier and fault hook.
func Intercept(f func(point string) error) Option {
	return func(_ *config.Config, opts *daemon.Options) { opts.Intercept = f }
}

// Start serves a vault of these files, and returns once they are indexed.
func Start(t testing.TB, files map[string]string, options ...Option) *Server {
	t.Helper()
	root := t.TempDir()
	s := &Server{t: t, Dir: filepath.Join(root, "vault"), State: filepath.Join(root, "state"), stop: func() {}}
	if err := os.Mkdir(s.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for path, content := range files {
		s.WriteFile(path, content)
	}
	s.cfg = config.Config{Addr: "127.0.0.1:0", State: s.State, Vaults: []config.Vault{{Path: s.Dir}}}
	s.opts = daemon.Options{Version: "test", Log: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))}
	s.Client = &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	t.Cleanup(s.Stop)
	s.Restart(options...)
	return s
}

// Stop stops the daemon as SIGTERM does, and waits for it.
func (s *Server) Stop() { s.stop() }

// Restart starts the daemon again on the same vault and state, with a new URL.
func (s *Server) Restart(options ...Option) {
	t := s.t
	t.Helper()
	s.Stop()
	for _, option := range options {
		option(&s.cfg, &s.opts)
	}
	listening, ended := make(chan struct{}), make(chan error, 1)
	s.opts.Listening = func(url string, set *vaults.Set) {
		s.URL, s.Vaults = url, set
		close(listening)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() { ended <- daemon.Run(ctx, s.cfg, s.opts) }()
	select {
	case err := <-ended:
		cancel()
		t.Fatalf("the daemon did not start: %v", err)
	case <-listening:
	}
	s.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("the daemon did not stop cleanly: %v", err)
		}
		s.Client.CloseIdleConnections()
	})

	var err error
	if s.Token, err = auth.OwnerToken(s.cfg.State); err != nil {
		t.Fatal(err)
	}
	s.loadDeclared()
	for _, v := range s.cfg.Vaults {
		if e, err := s.Vaults.Get(cmp.Or(v.Name, filepath.Base(v.Path))); err == nil {
			if err := e.Ready(ctx); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// WriteFile saves a file in the vault as an outside program would.
func (s *Server) WriteFile(path, content string) {
	s.t.Helper()
	full := filepath.Join(s.Dir, filepath.FromSlash(path))
	if err := os.MkdirAll(filepath.Dir(full), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(full, []byte(content), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

// ReadFile returns a file of the vault.
func (s *Server) ReadFile(path string) string {
	s.t.Helper()
	data, err := os.ReadFile(filepath.Join(s.Dir, filepath.FromSlash(path)))
	if err != nil {
		s.t.Error(err)
	}
	return string(data)
}
