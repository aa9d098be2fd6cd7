package engine

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/syncd/syncd/engine/internal/history"
)

// testVault is an engine on real files and real stores.
type testVault struct {
	*Engine
	t       *testing.T
	dir     string
	options Options
	seams   seams
}

var owner Caller

// newVault opens a vault of these files, and waits for its first scan.
func newVault(t *testing.T, files map[string]string, configure ...func(*Options)) *testVault {
	t.Helper()
	v := layVault(t, files, configure...)
	v.open()
	return v
}

// layVault is newVault without the opening, so that seams can be set first.
func layVault(t *testing.T, files map[string]string, configure ...func(*Options)) *testVault {
	t.Helper()
	v := &testVault{t: t, dir: t.TempDir()}
	v.options = Options{Dir: v.dir, StateDir: t.TempDir()}
	for _, c := range configure {
		c(&v.options)
	}
	for path, content := range files {
		v.write(path, content)
	}
	t.Cleanup(func() {
		if v.Engine != nil {
			v.must(v.Close())
		}
	})
	return v
}

func (v *testVault) must(err error) {
	v.t.Helper()
	if err != nil {
		v.t.Fatal(err)
	}
}

func (v *testVault) open() {
	v.t.Helper()
	e, err := open(v.options, v.seams)
	v.must(err)
	v.Engine = e
	v.must(e.Ready(v.t.Context()))
}

// reopen closes the vault, does what is to happen while it is closed, and opens it.
func (v *testVault) reopen(meanwhile ...func()) {
	v.t.Helper()
	v.must(v.Close())
	for _, do := range meanwhile {
		do()
	}
	v.open()
}

func (v *testVault) abs(path string) string { return filepath.Join(v.dir, filepath.FromSlash(path)) }

// write saves a file as an editor would, behind the engine's back.
func (v *testVault) write(path, content string) {
	v.t.Helper()
	v.must(os.MkdirAll(filepath.Dir(v.abs(path)), 0o755))
	v.must(os.WriteFile(v.abs(path), []byte(content), 0o644))
}

func (v *testVault) read(path string) string {
	v.t.Helper()
	data, err := os.ReadFile(v.abs(path))
	v.must(err)
	return string(data)
}

func (v *testVault) remove(path string) { v.t.Helper(); v.must(os.RemoveAll(v.abs(path))) }

func (v *testVault) rename(from, to string) {
	v.t.Helper()
	v.must(os.MkdirAll(filepath.Dir(v.abs(to)), 0o755))
	v.must(renamePatiently(v.abs(from), v.abs(to)))
}

// renamePatiently tries again as editors do, since Windows refuses to rename a file, or a
// folder over it, while the engine is reading it.
func renamePatiently(from, to string) error {
	return backoff.Retry(func() error { return os.Rename(from, to) }, backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(time.Millisecond), backoff.WithMaxElapsedTime(30*time.Second)))
}

// disk returns every file in the vault's folder, skipped ones too.
func (v *testVault) disk() map[string]string {
	v.t.Helper()
	files := map[string]string{}
	v.must(fs.WalkDir(os.DirFS(v.dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.Type().IsRegular() {
			files[path] = v.read(path)
		}
		return err
	}))
	return files
}

func (v *testVault) sync() Synced {
	v.t.Helper()
	synced, err := v.Sync(v.t.Context(), owner)
	v.must(err)
	return synced
}

// settle waits for the watcher's events alone, with no rescan to hide a missed one.
func (v *testVault) settle() { v.t.Helper(); v.must(v.reconciler.AwaitQuiet(v.t.Context())) }

// agree checks that the files, Badger and Bluge say the same.
func (v *testVault) agree() {
	v.t.Helper()
	verdict, err := v.Verify(v.t.Context(), owner)
	v.must(err)
	if !verdict.OK || verdict.Stale {
		v.t.Fatalf("verify: %+v", verdict)
	}
}

// do makes a write that must succeed.
func (v *testVault) do(c Caller, w Write) Result {
	v.t.Helper()
	result, err := v.Write(v.t.Context(), c, w, WriteOptions{})
	v.must(err)
	return result
}

// refuse makes a write that must fail with a code.
func (v *testVault) refuse(code Code, c Caller, w Write) Error {
	v.t.Helper()
	_, err := v.Write(v.t.Context(), c, w, WriteOptions{})
	return wantCode(v.t, err, code)
}

func wantCode(t *testing.T, err error, code Code) Error {
	t.Helper()
	var refusal *Error
	if !errors.As(err, &refusal) || refusal.Code != code || strings.TrimSpace(refusal.Detail) == "" {
		t.Fatalf("got %#v, want an error with the code %s", err, code)
	}
	return *refusal
}

func hashOf(content string) string { return history.HashText(sha256.Sum256([]byte(content))) }
