//go:build linux

package torture

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine"
)

// needs skips the quick form if a program is missing, and fails the long one.
func needs(t *testing.T, program, debianPackage string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		sized(t.Skipf, t.Fatalf)("needs %s: apt-get install %s", program, debianPackage)
	}
}

// onExFAT mounts a new exFAT volume, through FUSE, as the vault.
func (d *daemon) onExFAT() {
	t := d.t
	t.Helper()
	needs(t, "mkfs.exfat", "exfatprogs")
	needs(t, "mount.exfat-fuse", "exfat-fuse")
	run := func(args ...string) (string, error) {
		out, err := exec.Command(args[0], args[1:]...).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("%s: %w: %s", args[0], err, out)
		}
		return strings.TrimSpace(string(out)), nil
	}
	image := filepath.Join(d.home, "exfat.img")
	must(t, os.WriteFile(image, nil, 0o600))
	must(t, os.Truncate(image, 64<<20))
	_, err := run("mkfs.exfat", image)
	must(t, err)
	device, err := run("losetup", "--find", "--show", image)
	if err != nil {
		t.Skipf("needs root and a loop device: %v", err)
	}
	t.Cleanup(func() { _, _ = run("losetup", "--detach", device) })
	if _, err := run("mount.exfat-fuse", device, d.vault); err != nil {
		t.Skipf("needs leave to mount through FUSE: %v", err)
	}
	t.Cleanup(func() { _, _ = run("umount", "--lazy", d.vault) })
}

func TestExFATRefusesNamesAndLetsFoldersGo(t *testing.T) {
	t.Parallel()
	d := newDaemon(t, nil)
	d.onExFAT()
	d.write("shelf/n.md", "text\n")
	d.start()
	d.ready()
	for _, path := range []string{"a%3Fb.md", "a%3Fb/c.md", "new/a*b.md"} {
		d.do("PUT /v1/notes/"+path, "text\n").refused(http.StatusBadRequest, engine.CodeInvalidPath)
	}
	d.do("POST /v1/move", object{"from": "shelf/n.md", "to": "a?b.md"}).refused(http.StatusBadRequest, engine.CodeInvalidPath)

	// FUSE gives each file that syncd has displaced, and keeps open, a name in its folder.
	d.do("PUT /v1/notes/shelf/n.md", strings.Repeat("too long to be rewritten in place\n", 5000)).want(http.StatusOK)
	d.do("DELETE /v1/notes/shelf?folder=true", nil).want(http.StatusOK)
	if entries, err := os.ReadDir(d.vault); err != nil || len(entries) != 0 {
		t.Errorf("the vault holds %v: %v", entries, err)
	}
}

// A rename would destroy an editor's save that took the name just before it.
func TestExFATNotesKeepTheirFileThroughAWrite(t *testing.T) {
	t.Parallel()
	d := newDaemon(t, nil)
	d.onExFAT()
	d.write("n.md", "the first text\n")
	d.start()
	d.ready()
	first, err := os.Stat(d.path("n.md"))
	must(t, err)
	for _, text := range []string{"a text that is longer than the first\n", "short", ""} {
		d.do("PUT /v1/notes/n.md", text).want(http.StatusOK)
		now, err := os.Stat(d.path("n.md"))
		must(t, err)
		if got := d.read("n.md"); got != text || !os.SameFile(first, now) {
			t.Errorf("after a write of %q it holds %q, and is the same file: %v", text, got, os.SameFile(first, now))
		}
	}
	reader, err := os.Open(d.path("n.md"))
	must(t, err)
	defer reader.Close()
	d.do("PUT /v1/notes/n.md", "a reader stops no write\n").want(http.StatusOK)
	d.agree()
}
