package daemon_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/config"
	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, cfg config.Config, words string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := daemon.Run(ctx, cfg, daemon.Options{Listening: func(string, *vaults.Set) { cancel() }})
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q", err, words)
	}
}

func TestOneDaemonHoldsAStateDirectory(t *testing.T) {
	s := daemontest.Start(t, nil, func(c *config.Config, _ *daemon.Options) { c.Token = "chosen" })
	s.Do("GET /v1/status", nil).Want(200)
	s.Do("GET /v1/status", nil, "Authorization", "Bearer chosen").Want(200)
	wantRefusal(t, config.Config{Addr: "127.0.0.1:0", State: s.State}, s.URL)
	s.Stop()
	if _, found := daemon.Find(s.State); found {
		t.Error("a stopped daemon was found")
	}
}

func TestVaultsComeAndGoAndFailAlone(t *testing.T) {
	late := filepath.Join(t.TempDir(), "late")
	s := daemontest.Start(t, map[string]string{"sub/a.md": ""}, func(c *config.Config, _ *daemon.Options) {
		c.Vaults = append(c.Vaults, config.Vault{Path: late})
	})
	s.Do("GET /v1/status?vault=late", nil).WantProblem(503, engine.CodeVaultUnavailable)
	s.Do("POST /v1/vaults", map[string]string{"path": filepath.Join(s.Dir, "sub")}).WantProblem(422, engine.CodeInvalidRequest)
	s.Do("POST /v1/vaults", map[string]string{"name": "more", "path": t.TempDir()}).Want(201)
	s.Restart()
	s.Do("PUT /v1/notes/n.md?vault=more", "").Want(201)
	s.Do("DELETE /v1/vaults/more", nil).Want(200)
	s.Do("GET /v1/status?vault=more", nil).WantProblem(404, engine.CodeNotFound)
	must(t, os.Mkdir(late, 0o755))
	for start := time.Now(); s.Do("GET /v1/status?vault=late", nil).Status != 200; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("the vault was not tried again")
		}
	}
}

func TestDamagedStateIsSetAsideAndNewerStateRefused(t *testing.T) {
	s := daemontest.Start(t, nil)
	token := s.NewToken(`{"name":"bot","deny":["secret"]}`)
	s.Stop()
	file := filepath.Join(s.State, "tokens.json")
	data, _ := os.ReadFile(file)
	must(t, os.WriteFile(file, []byte(strings.Replace(string(data), "secret", "secres", 1)), 0o600))
	must(t, os.WriteFile(filepath.Join(s.State, "vaults.json"), []byte("{"), 0o600))
	must(t, os.Truncate(filepath.Join(s.State, "token"), 8))
	s.Restart()
	s.Do("GET /v1/status", nil, "Authorization", "Bearer "+token).Want(401)
	warnings := func(headers ...string) string {
		return strings.Join(daemontest.As[engine.Status](s.Do("GET /v1/status", nil, headers...).Want(200)).Warnings, "\n")
	}
	if got := warnings("Authorization", "Bearer "+s.NewToken(`{"name":"other"}`)); strings.Contains(got, "damaged") {
		t.Errorf("a named token was told %q", got)
	}
	aside, _ := filepath.Glob(filepath.Join(s.State, "*.damaged-*"))
	if len(aside) != 3 {
		t.Error(aside)
	}
	for _, path := range aside {
		if got := warnings(); !strings.Contains(got, path) {
			t.Errorf("the owner was not told of %s: %q", path, got)
		}
		must(t, os.Remove(path))
	}
	if got := warnings(); strings.Contains(got, "damaged") {
		t.Errorf("still warned: %q", got)
	}
	s.Stop()
	must(t, os.WriteFile(file, []byte(`{"version":3}`), 0o600))
	wantRefusal(t, config.Config{Addr: "127.0.0.1:0", State: s.State}, "tokens.json has format 3")
	if data, _ = os.ReadFile(file); string(data) != `{"version":3}` {
		t.Error("newer state was touched")
	}
}
