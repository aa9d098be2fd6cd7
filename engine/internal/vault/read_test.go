package vault_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/vault"
)

func TestCleanGivesTheReason(t *testing.T) {
	for path, reason := range map[string]string{
		"": "empty", "/etc/x": "starts with a slash", "a/../b": `".."`, "..": `".."`, "./a": `"."`, "a//b": "doubled", "a/": "trailing",
		"a\x00b": "NUL", strings.Repeat("x", 256): "255", strings.Repeat("x/", 3000) + "y": "4096",
	} {
		_, err := vault.Clean(path)
		if wantError(t, err, vault.ErrInvalidPath); err != nil && !strings.Contains(err.Error(), reason) {
			t.Errorf("%.20q: %v does not mention %s", path, err, reason)
		}
	}
	for _, path := range []string{"a.md", "a b/..c/50%.md", strings.Repeat("x", 255)} {
		if got, err := vault.Clean(path); got != path {
			t.Errorf("%q became %q: %v", path, got, err)
		}
	}
}

func TestReadKeepsToItsLimit(t *testing.T) {
	f := newFixture(t, files{"n.md": "12345", "empty.md": ""})
	for path, want := range map[string]string{"n.md": "12345", "empty.md": ""} {
		data, info, err := f.Read(path, 5)
		if stat, _ := f.Lstat(path); err != nil || string(data) != want || info != stat {
			t.Errorf("%s: got %q, %v, %v", path, data, info, err)
		}
	}
	_, info, err := f.Read("n.md", 4)
	if wantError(t, err, vault.ErrTooLarge); info.Stat.Size != 5 {
		t.Errorf("size is %d", info.Stat.Size)
	}
	_, _, err = f.Read("n.md/below", 5)
	wantError(t, err, fs.ErrNotExist)
}

func TestWalkAndSkippedAgree(t *testing.T) {
	listed := []string{"a.md", "d/e/b.png", "d/keep.log", "notes.tmp/c.md", "~$.md", "#tag#.md"}
	skipped := []string{
		".git/x.md", "d/.hidden.md", "d/node_modules/p/x.md", "a.md~", "d/a.md.swp", "4913", "#a.md#", "a.md.tmp",
		"a.md___jb_tmp___", "~$report.docx", "Private/x.md", "Private/keep.log", "d/x.log",
	}
	all := files{vault.IgnoreFile: "private/\n*.log\n!keep.log\n"}
	for i := range 600 { // more than one goroutine's share
		listed = append(listed, fmt.Sprintf("flat/%d.md", i))
	}
	for _, path := range slices.Concat(listed, skipped) {
		all[path] = ""
	}
	f := newFixture(t, all)
	slices.Sort(listed)
	if got := slices.Sorted(maps.Keys(f.walk(""))); !slices.Equal(got, listed) {
		t.Errorf("walked %q", got)
	}
	for path := range all {
		if f.Skipped(path, false) == slices.Contains(listed, path) {
			t.Errorf("Skipped(%q) is wrong", path)
		}
	}
	for dir, want := range map[string][]string{"d/e": {"d/e/b.png"}, "a.md": {"a.md"}, "gone/x": nil, "a.md/x": nil, "Private": nil, "d/node_modules/p": nil} {
		if got := slices.Sorted(maps.Keys(f.walk(dir))); !slices.Equal(got, want) {
			t.Errorf("walking %q gave %q", dir, got)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantError(t, f.Walk(ctx, "", func(path string, _ vault.Info, _ error) { t.Errorf("saw %s", path) }), context.Canceled)
}

func TestReloadIgnoreReportsAChangeOfRules(t *testing.T) {
	f := newFixture(t, nil)
	for _, step := range []struct {
		text             string
		changed, skipped bool
	}{{"x.md", true, true}, {"# why\nx.md\n", false, true}, {"", true, false}} {
		files{vault.IgnoreFile: step.text}.Write(t, f.dir)
		if changed, err := f.ReloadIgnore(nil); err != nil || changed != step.changed || f.Skipped("x.md", false) != step.skipped {
			t.Errorf("%q: changed %v, error %v", step.text, changed, err)
		}
	}
}

func TestSpellFindsTheNameOnDisk(t *testing.T) {
	f := newFixture(t, files{"Food/Cre\u0300me.md": ""})
	for typed, want := range map[string]string{
		"food/CRÈME.md": "Food/Cre\u0300me.md", "FOOD/New/x.md": "Food/New/x.md", "other.md": "other.md", "../x": "../x",
	} {
		if got := f.Spell(typed); got != want {
			t.Errorf("Spell(%q) is %q, want %q", typed, got, want)
		}
	}
	if got := f.SpellDirs("food/CRÈME.md"); got != "Food/CRÈME.md" {
		t.Errorf("SpellDirs gave %q", got)
	}
}

func TestAMissingOrReplacedVaultIsNotEmpty(t *testing.T) {
	f := newFixture(t, files{"n.md": "x"})
	wantUnavailable := func() {
		t.Helper()
		_, statErr := f.Lstat("n.md")
		for _, err := range []error{statErr, f.create("a/m.md", "x"), f.remove("n.md", "x"), f.Walk(t.Context(), "", nil)} {
			if wantError(t, err, vault.ErrUnavailable); errors.Is(err, fs.ErrNotExist) {
				t.Errorf("%v passes for a missing file", err)
			}
		}
	}
	wantCheck := func(want bool) {
		t.Helper()
		if reopened, err := f.Check(); err != nil || reopened != want {
			t.Errorf("Check gave %v, %v", reopened, err)
		}
	}
	wantCheck(false)
	must(t, os.Rename(f.dir, f.dir+".away"))
	wantUnavailable()
	_, err := f.Check()
	wantError(t, err, vault.ErrUnavailable)

	must(t, os.Mkdir(f.dir, 0o777)) // as a mount point is left behind
	wantUnavailable()
	wantCheck(true)

	must(t, os.Remove(f.dir))
	must(t, os.Rename(f.dir+".away", f.dir))
	wantCheck(true)
	_, err = f.Lstat("n.md")
	must(t, err)
}

func benchmarkVault(b *testing.B) *fixture {
	if dir := os.Getenv("SYNCD_TEST_VAULT"); dir != "" {
		f := &fixture{t: b, dir: dir}
		f.open()
		return f
	}
	all := files{}
	for i := range 2000 {
		all[fmt.Sprintf("pages/%d/%d.md", i%10, i)] = strings.Repeat("some words\n", 60)
	}
	return newFixture(b, all)
}

func BenchmarkWalk(b *testing.B) {
	f := benchmarkVault(b)
	for b.Loop() {
		must(b, f.Walk(b.Context(), "", func(string, vault.Info, error) {}))
	}
}

func BenchmarkRead(b *testing.B) {
	f := benchmarkVault(b)
	seen := f.walk("")
	maps.DeleteFunc(seen, func(_ string, info vault.Info) bool { return info.Kind != vault.File })
	paths := slices.Sorted(maps.Keys(seen))
	for i := 0; b.Loop(); i++ {
		if _, _, err := f.Read(paths[i%len(paths)], 1<<30); err != nil {
			b.Fatal(err)
		}
	}
}
