package vault_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"

	"github.com/syncd/syncd/engine/internal/vault"
)

const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE

func (f *fixture) hold(path string, access, share uint32) *os.File {
	f.t.Helper()
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(f.abs(path)), access, share, nil, windows.OPEN_EXISTING, 0, 0)
	must(f.t, err)
	held := os.NewFile(uintptr(handle), path)
	f.t.Cleanup(func() { held.Close() })
	return held
}

func TestARetriedRenameChecksTheFileAgain(t *testing.T) {
	for _, share := range []uint32{0, windows.FILE_SHARE_READ, shareAll} {
		f := newFixture(t, files{"n.md": "old"})
		// The editor opens the note after the last check, so that the rename fails.
		// Whenever its save then ends, no later try may replace that.
		var editor *os.File
		saved := make(chan error, 1)
		f.intercept = func(op vault.Op) error {
			if op.Kind == vault.OpRename && op.To == "n.md" && editor == nil {
				editor = f.hold("n.md", windows.GENERIC_WRITE, share)
				time.AfterFunc(100*time.Millisecond, func() {
					_, err := editor.WriteString("typed")
					saved <- errors.Join(err, editor.Close())
				})
			}
			return nil
		}
		if err := f.replace("n.md", "old", "ours"); !errors.Is(err, vault.ErrChanged) && !errors.Is(err, vault.ErrBusy) {
			t.Errorf("sharing %d: the write ended with %v", share, err)
		}
		must(t, <-saved)
		f.wantFiles(files{"n.md": "typed"})
	}
}

func TestAFileThatStaysHeldIsBusyAndNotReadOnly(t *testing.T) {
	for what, c := range map[string]struct {
		access, share uint32
		change        func(*fixture) error
	}{
		"a replacement, by a writer":             {windows.GENERIC_WRITE, shareAll, func(f *fixture) error { return f.replace("d/n.md", "old", "ours") }},
		"a replacement, by a reader":             {windows.GENERIC_READ, windows.FILE_SHARE_READ, func(f *fixture) error { return f.replace("d/n.md", "old", "ours") }},
		"a replacement, by one that shares all":  {windows.GENERIC_READ, shareAll, func(f *fixture) error { return f.replace("d/n.md", "old", "ours") }},
		"a replacement, by one that shares none": {windows.GENERIC_READ, 0, func(f *fixture) error { return f.replace("d/n.md", "old", "ours") }},
		"a removal":                              {windows.GENERIC_READ, windows.FILE_SHARE_READ, func(f *fixture) error { return f.remove("d/n.md", "old") }},
		"a move":                                 {windows.GENERIC_READ, windows.FILE_SHARE_READ, func(f *fixture) error { return f.Rename("d/n.md", "m.md") }},
	} {
		t.Run(what, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, files{"d/n.md": "old"})
			held := f.hold("d/n.md", c.access, c.share)
			if err := c.change(f); !errors.Is(err, vault.ErrBusy) || errors.Is(err, vault.ErrReadOnly) {
				t.Errorf("the error is %v", err)
			}
			must(t, held.Close())
			f.wantFiles(files{"d/n.md": "old"})
			must(t, c.change(f))
		})
	}
}

func TestAFileThatAProgramHasToItselfIsStillListed(t *testing.T) {
	f := newFixture(t, files{"d/n.md": "old"})
	f.hold("d/n.md", windows.GENERIC_WRITE, 0)
	if seen := f.walk(""); len(seen) != 1 || seen["d/n.md"].Stat.Size != 3 {
		t.Errorf("the walk saw %v", seen)
	}
}

func TestANameIsLimitedInCharacters(t *testing.T) {
	for base, allowed := range map[string]bool{
		strings.Repeat("庭", 255): true, strings.Repeat("庭", 256): false,
		strings.Repeat("🌱", 127): true, strings.Repeat("🌱", 128): false, // two units each
	} {
		if _, err := vault.Clean(base); (err == nil) != allowed {
			t.Errorf("%d bytes: %v", len(base), err)
		}
	}
}

func TestANameOfNinetyChineseCharactersCanBeWritten(t *testing.T) {
	skipUnderWine(t, "the Linux disk below takes 255 bytes at most")
	path := strings.Repeat("庭", 90) + ".md"
	f := newFixture(t, files{path: "old"})
	must(t, f.replace(path, "old", "new"))
	f.wantFiles(files{path: "new"})
}
