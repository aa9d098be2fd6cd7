package vault_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"

	"github.com/syncd/syncd/engine/internal/vault"
)

func TestRefusedWritesChangeNothing(t *testing.T) {
	initial := files{"n.md": "old", "d/m.md": "other", "locked.md": "old"}
	f := newFixture(t, initial)
	must(t, os.Chmod(f.abs("locked.md"), 0o444))
	_, cutShort := f.Create("new/up.png", iotest.ErrReader(io.ErrUnexpectedEOF))
	for what, c := range map[string]struct{ got, want error }{
		"create a taken name":       {f.create("n.md", "x"), fs.ErrExist},
		"create over a folder":      {f.create("d", "x"), fs.ErrExist},
		"create below a file":       {f.create("n.md/x.md", "x"), vault.ErrInvalidPath},
		"create outside":            {f.create("../x.md", "x"), vault.ErrInvalidPath},
		"an upload cut short":       {cutShort, io.ErrUnexpectedEOF},
		"replace other bytes":       {f.replace("n.md", "stale", "x"), vault.ErrChanged},
		"replace what is gone":      {f.replace("gone/n.md", "old", "x"), vault.ErrChanged},
		"replace a folder":          {f.replace("d", "", "x"), vault.ErrNotRegular},
		"replace a read-only file":  {f.replace("locked.md", "old", "x"), vault.ErrReadOnly},
		"remove other bytes":        {f.remove("n.md", "stale"), vault.ErrChanged},
		"remove what is gone":       {f.remove("gone.md", "old"), vault.ErrChanged},
		"remove a read-only file":   {f.remove("locked.md", "old"), vault.ErrReadOnly},
		"move to a taken name":      {f.Rename("n.md", "d/m.md"), fs.ErrExist},
		"move what is gone":         {f.Rename("gone.md", "new/x.md"), fs.ErrNotExist},
		"move a folder into itself": {f.Rename("d", "d/e/f"), vault.ErrInvalidPath},
		"move outside":              {f.Rename("n.md", "../n.md"), vault.ErrInvalidPath},
		"recover a note":            {f.RecoverTemp("n.md", nil), vault.ErrInvalidPath},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: error is %v, want %v", what, c.got, c.want)
		}
	}
	f.wantFiles(initial)
	_, err := f.Lstat("new")
	wantError(t, err, fs.ErrNotExist)
}

func TestAWriteTakesTwoFsyncsAndDescribesItsFile(t *testing.T) {
	f := newFixture(t, files{"d/other.md": ""})
	fsyncs := 0
	f.intercept = func(op vault.Op) error {
		if op.Kind == vault.OpSync || op.Kind == vault.OpSyncDir {
			fsyncs++
		}
		return nil
	}
	check := func(info vault.Info, err error) {
		t.Helper()
		must(t, err)
		if onDisk, _ := f.Lstat("d/n.md"); info != onDisk || fsyncs != 2 {
			t.Errorf("%d fsyncs; info is %v, but on disk %v", fsyncs, info, onDisk)
		}
		fsyncs = 0
	}
	check(f.Create("d/n.md", strings.NewReader("one")))
	check(f.Replace("d/n.md", strings.NewReader("three"), hashOf("one"), nil))
}

func TestFullAndReadOnlyDisksAreNamed(t *testing.T) {
	for errno, want := range map[error]error{syscall.ENOSPC: vault.ErrDiskFull, syscall.EROFS: vault.ErrReadOnly, syscall.EACCES: vault.ErrReadOnly} {
		f := newFixture(t, files{"n.md": "old"})
		f.intercept = func(op vault.Op) error {
			if op.Kind == vault.OpWrite {
				return errno
			}
			return nil
		}
		wantError(t, f.replace("n.md", "old", "new"), want)
		f.wantFiles(files{"n.md": "old"})
	}
}

func TestTheLongestNameCanBeWritten(t *testing.T) {
	f := newFixture(t, nil)
	path := strings.Repeat("é", 126) + ".md"
	must(t, f.create(path, "one"))
	must(t, f.replace(path, "one", "two"))
	f.wantFiles(files{path: "two"})
	must(t, f.remove(path, "two"))
	f.wantFiles(files{})
}

func TestAMoveMayChangeOnlyTheCase(t *testing.T) {
	skipUnderWine(t, "a rename that only changes case leaves the old name")
	f := newFixture(t, files{"maps/atlas.md": "x"})
	must(t, f.Rename("maps/atlas.md", "maps/Atlas.md"))
	must(t, f.Rename("maps", "Maps"))
	f.wantFiles(files{"Maps/Atlas.md": "x"})
	_, err := f.Lstat("Maps/atlas.md")
	wantError(t, err, fs.ErrNotExist)
}

func TestPruningStopsAtAFolderInUse(t *testing.T) {
	f := newFixture(t, files{"a/.keep": "", "a/b/c/n.md": "x"})
	must(t, f.remove("a/b/c/n.md", "x"))
	f.PruneDirsBelow("", "a/b/c")
	_, err := f.Lstat("a/b")
	wantError(t, err, fs.ErrNotExist)
	f.wantFiles(files{"a/.keep": ""})
}

func BenchmarkReplace(b *testing.B) {
	text := strings.Repeat("some words\n", 200)
	f := newFixture(b, files{"a/n.md": text})
	for b.Loop() {
		must(b, f.replace("a/n.md", text, text))
	}
}
