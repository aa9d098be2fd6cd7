package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/cmd/syncd/internal/daemon"
	"github.com/syncd/syncd/cmd/syncd/internal/lspserver"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
)

func findNeovim(t *testing.T) string {
	path, err := exec.LookPath(cmp.Or(os.Getenv("SYNCD_TEST_NVIM"), "nvim"))
	const missing = "no Neovim: put nvim on PATH, or its path in SYNCD_TEST_NVIM"
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(missing)
	} else if err != nil {
		t.Skip(missing)
	}
	return path
}

// No daemon runs at first: Neovim starts syncd lsp, which starts one for the workspace.
func TestInNeovim(t *testing.T) {
	t.Parallel()
	nvim, root := findNeovim(t), t.TempDir()
	vault, state := filepath.Join(root, "my vault"), filepath.Join(root, "state")
	if err := os.MkdirAll(filepath.Join(vault, ".obsidian"), 0o755); err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{
		"Pond.md":    "---\naliases: [Frog Home]\n---\n# Pond\n\n## Depth\nTwo metres.\n",
		"Diary.md":   "😀 [[Nowhere]]\n😀 [[Pond#Depth]]\n",
		"Windows.md": "\ufeff😀 é [[Pond#Depth]]\r\n",
		"Log.md":     "# Log \n- first\n",
	} {
		if err := os.WriteFile(filepath.Join(vault, path), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	script, err := filepath.Abs("testdata/neovim/session.lua")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { stopDaemon(state) })
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, nvim, "--headless", "--clean", "-c", "lua dofile(vim.env.SCRIPT)", "-c", "cquit")
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SYNCD_") || strings.HasPrefix(v, "XDG_") })
	cmd.Env = append(cmd.Env, "SCRIPT="+script, "HOME="+root, "SYNCD_STATE="+state, "SYNCD_ADDR=127.0.0.1:0", "GORACE=atexit_sleep_ms=0")
	cmd.Dir, cmd.WaitDelay = vault, time.Second
	if said, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(said), "every step held") {
		t.Fatalf("%v\n%s", err, said)
	}
}

func TestTheEditorsVault(t *testing.T) {
	root := t.TempDir()
	at := func(path string) string { return filepath.Join(root, path) }
	served := []vaults.Info{{Name: "a", Path: at("a")}, {Name: "b", Path: at("b")}}
	for _, c := range []struct {
		search lspserver.Search
		want   string
	}{
		{lspserver.Search{Folders: []string{at("b/deep")}, Files: []string{at("a/n.md")}}, "b"},
		{lspserver.Search{Folders: []string{root}, Files: []string{at("README.md"), at("b/n.md")}}, "b"},
		{lspserver.Search{Folders: []string{at("ab")}, Files: []string{at("ab/n.md")}}, ""},
	} {
		link := &lspLink{mcpLink{app: &app{}}}
		if got, _ := link.choose(t.Context(), served, c.search); got.Name != c.want {
			t.Errorf("%+v gives %q, want %q", c.search, got.Name, c.want)
		}
	}
	link := &lspLink{mcpLink{app: &app{}}}
	link.cfg.State = at("state")
	_, err := link.connect(t.Context(), lspserver.Search{Folders: []string{root}, Start: true})
	if _, running := daemon.Find(at("state")); running || !errors.Is(err, lspserver.ErrNoVault) {
		t.Errorf("with no vault anywhere: %v", err)
	}
}
