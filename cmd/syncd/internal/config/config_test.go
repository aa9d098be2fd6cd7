package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func load(t *testing.T, text string, env map[string]string) (Config, error) {
	file := filepath.Join(t.TempDir(), "c.toml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(file, func(name string) string { return env[name] })
}

func TestAMistakeNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nadr = 'x'":                         ":2: unknown key",
		"\n\npoll = 'yes'":                    ":3:",
		"version = 2\nfuture = 1":             ":1: this syncd reads version 1",
		"# c\n[history]\nmax_age = 'soon'":    ":3: history.max_age",
		"[[vault]]\npath = 'a'\n[[vault]]\n":  ":3: vault.2.path",
		"\norigins = ['https://a.example/b']": ":2: origins",
	} {
		if _, err := load(t, text, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestVariablesBeatTheFile(t *testing.T) {
	cfg, err := load(t, "addr = 'localhost:1'\n[history]\nmax_age = '2d'\nmax_size = '2KiB'", map[string]string{"SYNCD_ADDR": "localhost:2"})
	if err != nil || cfg.Addr != "localhost:2" || cfg.Retention.MaxAge != 48*time.Hour || cfg.Retention.MaxBytes != 2048 {
		t.Error(cfg, err)
	}
}
