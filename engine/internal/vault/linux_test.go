//go:build linux

package vault_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"

	"golang.org/x/sys/unix"

	"github.com/syncd/syncd/engine/internal/vault"
)

func TestSymlinksAndPipesAreReportedButNeverUsed(t *testing.T) {
	f := newFixture(t, files{"real/n.md": "inside", "../outside/n.md": "outside"})
	must(t, os.Symlink("real", f.abs("in")))
	must(t, os.Symlink("../outside", f.abs("out")))
	must(t, os.Symlink("real/n.md", f.abs("link.md")))
	must(t, syscall.Mkfifo(f.abs("pipe.md"), 0o666))
	for path, want := range map[string]error{
		"in/n.md": vault.ErrSymlink, "out/n.md": vault.ErrSymlink, "link.md": vault.ErrSymlink, "pipe.md": vault.ErrNotRegular,
	} {
		_, _, err := f.Read(path, 100)
		wantError(t, err, want)
		_, _, err = f.OpenFile(path)
		wantError(t, err, want)
		wantError(t, f.replace(path, "inside", "x"), want)
		wantError(t, f.remove(path, "inside"), want)
		wantError(t, f.Rename(path, "moved.md"), want)
	}
	wantError(t, f.create("out/sub/m.md", "x"), vault.ErrSymlink)
	wantError(t, f.create("link.md", "x"), fs.ErrExist)
	wantError(t, f.Rename("real/n.md", "out/m.md"), vault.ErrSymlink)
	f.PruneDirsBelow("", "in")
	seen := f.walk("")
	if len(seen) != 5 || seen["in"].Kind != vault.Symlink || seen["pipe.md"].Kind != vault.Other || len(f.walk("out/n.md")) > 0 {
		t.Errorf("walked %v", seen)
	}
	f.dir = filepath.Dir(f.dir)
	f.wantFiles(files{"vault/real/n.md": "inside", "outside/n.md": "outside"})
}

func TestTheVaultItselfMayBeASymlink(t *testing.T) {
	f := newFixture(t, files{"n.md": "x"})
	target := f.Dir()
	f.dir += ".link"
	must(t, os.Symlink(target, f.dir))
	f.open()
	if err := f.replace("n.md", "x", "y"); err != nil || f.Dir() != target {
		t.Errorf("Dir is %q; error %v", f.Dir(), err)
	}
}

func TestModeOwnerAndAttributesStay(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	f := newFixture(t, files{"n.md": "old"})
	must(t, os.Chmod(f.abs("n.md"), 0o664))
	owner := os.Getuid()
	if os.Chown(f.abs("n.md"), 1234, -1) == nil {
		owner = 1234
	}
	hasXattrs := unix.Setxattr(f.abs("n.md"), "user.colour", []byte("green"), 0) == nil
	must(t, f.replace("n.md", "old", "new"))
	must(t, f.create("m.md", "new"))

	var edited, created unix.Stat_t
	must(t, errors.Join(unix.Stat(f.abs("n.md"), &edited), unix.Stat(f.abs("m.md"), &created)))
	if edited.Mode&0o777 != 0o664 || created.Mode&0o777 != 0o644 || int(edited.Uid) != owner {
		t.Errorf("modes are %o and %o, the owner %d", edited.Mode, created.Mode, edited.Uid)
	}
	value := make([]byte, 5)
	if _, err := unix.Getxattr(f.abs("n.md"), "user.colour", value); hasXattrs && string(value) != "green" {
		t.Errorf("the attribute is %q: %v", value, err)
	}
}

func TestAnEditorThatHasTheFileOpenIsWaitedFor(t *testing.T) {
	for writeName, write := range racedWrites {
		t.Run(writeName, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t, files{"n.md": "old"})
				var editor *os.File
				f.intercept = func(op vault.Op) (err error) {
					if displaces(op) && editor == nil {
						editor, err = os.OpenFile(f.abs("n.md"), os.O_WRONLY|os.O_APPEND, 0)
					}
					return err
				}
				result := make(chan error, 1)
				go func() { result <- write(f) }()
				synctest.Wait() // the write has displaced the file, and is done or waits
				_, err := editor.WriteString(" and typed")
				must(t, errors.Join(err, editor.Close()))
				wantError(t, <-result, vault.ErrChanged)
				f.wantFiles(files{"n.md": "old and typed"})
			})
		})
	}
}

func TestAFileThatIsOpenForWritingIsLeftAlone(t *testing.T) {
	for writeName, write := range racedWrites {
		for _, inGap := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				f := newFixture(t, files{"n.md": "old"})
				var holder *os.File
				f.intercept = func(op vault.Op) (err error) {
					if displaces(op) && holder == nil {
						holder, err = os.OpenFile(f.abs("n.md"), os.O_WRONLY|os.O_APPEND, 0)
					}
					return err
				}
				if !inGap {
					must(t, f.intercept(vault.Op{Path: "n.md"}))
				}
				if err := write(f); !errors.Is(err, vault.ErrBusy) {
					t.Errorf("%s, opened in the gap %v: error is %v", writeName, inGap, err)
				}
				_, err := holder.WriteString(" and typed")
				must(t, errors.Join(err, holder.Close()))
				f.wantFiles(files{"n.md": "old and typed"})
			})
		}
	}
}

func TestUnreadableFoldersAreReportedAndTheRestIsWalked(t *testing.T) {
	f := newFixture(t, files{"ok.md": "", "closed/n.md": "", "listonly/n.md": ""})
	for dir, mode := range map[string]fs.FileMode{"closed": 0, "listonly": 0o444} {
		must(t, os.Chmod(f.abs(dir), mode))
		defer func() { must(t, os.Chmod(f.abs(dir), 0o755)) }()
	}
	if os.Getuid() == 0 { // root reads everything
		must(t, os.Chmod(filepath.Dir(filepath.Dir(f.dir)), 0o755))
		must(t, syscall.Seteuid(65534))
		defer func() { must(t, syscall.Seteuid(0)) }()
	}
	seen := f.walk("")
	if len(seen) != 3 || seen["closed"].Kind != vault.Dir || seen["listonly"].Kind != vault.Dir {
		t.Errorf("walked %v", seen)
	}
	_, _, err := f.Read("closed/n.md", 1)
	wantError(t, err, fs.ErrPermission)
	wantError(t, f.create("listonly/m.md", ""), vault.ErrReadOnly)
}

func TestNoDescriptorOutlivesItsCall(t *testing.T) {
	f := newFixture(t, files{"a/b/n.md": "old"})
	must(t, f.create("a/c/m.md", "x"))
	must(t, f.replace("a/b/n.md", "old", "new"))
	wantError(t, f.replace("a/b/n.md", "old", "new"), vault.ErrChanged)
	must(t, f.Rename(f.Spell("A/B"), "d/e"))
	must(t, f.remove("a/c/m.md", "x"))
	f.PruneDirsBelow("", "a/c")
	f.walk("")
	f.walk("d/e")
	_, _, err := f.Read("d/e/n.md", 1)
	wantError(t, err, vault.ErrTooLarge)
	open, err := filepath.Glob("/proc/self/fd/*")
	must(t, err)
	for _, fd := range open {
		if target, _ := os.Readlink(fd); strings.HasPrefix(target, f.Dir()) {
			t.Errorf("%s is still open", target)
		}
	}
}
