//go:build linux

package torture

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// outerNamespace is set, to the parent's user namespace, in a test's own process.
const outerNamespace = "SYNCD_TEST_OUTER_NAMESPACE"

// isolated runs a test again in user and mount namespaces of its own, where its
// mounts and limits touch nothing else and end with it. It reports whether this
// is that run; if it is not, the test has nothing more to do.
func isolated(t *testing.T) bool {
	t.Helper()
	own, err := os.Readlink("/proc/self/ns/user")
	if err != nil {
		t.Skipf("needs user namespaces: %v", err)
	}
	if outer := os.Getenv(outerNamespace); outer != "" && outer != own {
		return true
	}
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	var parts []string
	for part := range strings.SplitSeq(t.Name(), "/") {
		parts = append(parts, "^"+regexp.QuoteMeta(part)+"$")
	}
	cmd := exec.Command(self, "-test.v", "-test.timeout=10m", "-test.run", strings.Join(parts, "/"))
	cmd.Env = append(os.Environ(), outerNamespace+"="+own, "SYNCD_TEST_BINARY="+binary, "SYNCD_TEST_SEED="+strconv.FormatUint(seed, 10))
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER, Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	said := strings.Join(regexp.MustCompile(`(?m)^ .*$`).FindAllString(string(out), -1), "\n")
	switch _, ran := errors.AsType[*exec.ExitError](err); {
	case err != nil && !ran:
		t.Skipf("needs root, or leave to make user namespaces: %v", err)
	case err == nil && strings.Contains(string(out), "--- SKIP"):
		t.Skip(said)
	case err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" "):
		t.Fatalf("%v:\n%s", err, out)
	case strings.Contains(said, ".go:"):
		t.Log(said)
	}
	return false
}

// mount is for an isolated test.
func mount(t *testing.T, source, dir, kind string, flags uintptr, options string) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o700))
	if err := syscall.Mount(source, dir, kind, flags, options); errors.Is(err, os.ErrPermission) {
		t.Skipf("needs leave to mount: %v", err)
	} else {
		must(t, err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(dir, syscall.MNT_DETACH) }) // the test may have done it
}

// fill takes all but so many bytes of dir's file system, until free is called.
func fill(t *testing.T, dir string, leave int64) (free func()) {
	t.Helper()
	var fs syscall.Statfs_t
	if must(t, syscall.Statfs(dir, &fs)); fs.Blocks*uint64(fs.Bsize) > 1<<30 {
		t.Fatalf("%s is not a small disk of the test's own", dir)
	}
	f, err := os.Create(filepath.Join(dir, ".ballast"))
	must(t, err)
	defer f.Close()
	var size int64
	for block := make([]byte, 64<<10); err == nil; {
		var n int
		n, err = f.Write(block)
		size += int64(n)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	must(t, f.Truncate(max(0, size-leave)))
	return func() { must(t, os.Remove(f.Name())) }
}
