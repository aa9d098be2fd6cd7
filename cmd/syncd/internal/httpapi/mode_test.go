//go:build unix

package httpapi_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func TestAnEditKeepsTheModeAndANewNoteTakesTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	s := daemontest.Start(t, files{"shared.md": "a\n"})
	if err := os.Chmod(filepath.Join(s.Dir, "shared.md"), 0o664); err != nil {
		t.Fatal(err)
	}
	s.Do("PATCH /v1/notes/shared", `{"ops":[{"op":"append","content":"b"}]}`).Want(200)
	s.Do("POST /v1/notes", files{"title": "new", "folder": "f"}).Want(201)
	for path, want := range map[string]os.FileMode{"shared.md": 0o664, "f/new.md": 0o644, "f": 0o755} {
		if info, err := os.Stat(filepath.Join(s.Dir, path)); err != nil {
			t.Error(err)
		} else if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has mode %o, want %o", path, got, want)
		}
	}
}
