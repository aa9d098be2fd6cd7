package vault_test

import (
	"crypto/sha256"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/vault/crashtest"
)

type files = crashtest.Files

// A fixture is a vault in a temp folder, with a history in memory.
type fixture struct {
	*vault.Vault
	t         testing.TB
	dir       string
	intercept func(vault.Op) error
	kept      []string // "path: text"
}

func newFixture(t testing.TB, initial files) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: filepath.Join(t.TempDir(), "vault")}
	must(t, os.Mkdir(f.dir, 0o777))
	initial.Write(t, f.dir)
	f.open()
	return f
}

func (f *fixture) open() {
	var err error
	f.Vault, err = vault.Open(f.dir, vault.Options{Intercept: func(op vault.Op) error {
		if f.intercept == nil {
			return nil
		}
		return f.intercept(op)
	}})
	must(f.t, err)
}

func (f *fixture) abs(path string) string { return filepath.Join(f.dir, path) }

func (f *fixture) keep(path string, content io.Reader) error {
	data, err := io.ReadAll(content)
	f.kept = append(f.kept, path+": "+string(data))
	return err
}

func (f *fixture) create(path, text string) error {
	_, err := f.Create(path, strings.NewReader(text))
	return err
}

func (f *fixture) replace(path, old, text string) error {
	_, err := f.Replace(path, strings.NewReader(text), hashOf(old), f.keep)
	return err
}

func (f *fixture) remove(path, old string) error { return f.Remove(path, hashOf(old), f.keep) }

func (f *fixture) walk(dir string) map[string]vault.Info {
	f.t.Helper()
	var mu sync.Mutex
	seen := map[string]vault.Info{}
	must(f.t, f.Walk(f.t.Context(), dir, func(path string, info vault.Info, err error) {
		mu.Lock()
		defer mu.Unlock()
		if _, twice := seen[path]; twice || (err != nil) != (info.Kind == vault.Dir) {
			f.t.Errorf("%s: reported twice (%v), or kind %d with error %v", path, twice, info.Kind, err)
		}
		seen[path] = info
	}))
	return seen
}

func (f *fixture) recoverTemps() {
	f.t.Helper()
	for path := range f.walk("") {
		if vault.IsTemp(path) {
			must(f.t, f.RecoverTemp(path, f.keep))
		}
	}
}

func (f *fixture) wantFiles(want files) {
	f.t.Helper()
	if got := crashtest.ReadFiles(f.t, f.dir); !maps.Equal(got, want) {
		f.t.Errorf("files are %q, want %q", got, want)
	}
}

func skipOnWindows(t *testing.T, reason string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("on Windows: " + reason)
	}
}

func skipUnderWine(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("SYNCD_TEST_WINE") != "" {
		t.Skip("under Wine: " + reason)
	}
}

func hashOf(text string) vault.Hash { return sha256.Sum256([]byte(text)) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("error is %v, want %v", err, want)
	}
}
