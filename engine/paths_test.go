package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/syncd/syncd/engine"
)

func TestIsNoteGoesByTheExtension(t *testing.T) {
	for path, want := range map[string]bool{
		"a.md": true, "A/b.MD": true, "a.Markdown": true,
		"": false, "md": false, "a.md/b": false, "a.mdx": false, "a.canvas": false,
	} {
		if got := engine.IsNote(path); got != want {
			t.Errorf("IsNote(%q) is %v", path, got)
		}
	}
}

func TestRealPathFollowsLinksAsFarAsTheyGo(t *testing.T) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	at := func(path string) string { return top + filepath.FromSlash("/"+path) }
	if err := os.MkdirAll(at("disk/notes"), 0o700); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{
		"notes": at("disk/notes"), "away": at("drive/notes"), "near": "notes/gone", "chain": "away", "loop": "loop",
	} {
		if err := os.Symlink(filepath.FromSlash(target), at(link)); err != nil {
			t.Skip("needs symlinks:", err)
		}
	}
	t.Chdir(at("notes"))
	for _, c := range []struct{ name, path, want string }{
		{"a link", at("notes"), "disk/notes"},
		{"missing below a link", at("notes/new/a.md"), "disk/notes/new/a.md"},
		{"missing, with a last slash", at("notes/new/"), "disk/notes/new"},
		{"a link to what is missing", at("away/a.md"), "drive/notes/a.md"},
		{"a relative link to what is missing", at("near"), "disk/notes/gone"},
		{"a chain", at("chain"), "drive/notes"},
		{"a loop", at("loop/a.md"), "loop/a.md"},
		{"the working directory", ".", "disk/notes"},
		{"above the working directory", "../other", "disk/other"},
	} {
		if got := engine.RealPath(c.path); got != at(c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, at(c.want))
		}
	}
}
