//go:build unix

package vault_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/vault/crashtest"
)

type change struct {
	name       string
	run        func(*fixture) error
	after      files
	noExchange bool
}

var beforeChange = files{"a/n.md": "old"}

var changes = []change{
	{name: "create", run: func(f *fixture) error { return f.create("b/c/m.md", "new") }, after: files{"a/n.md": "old", "b/c/m.md": "new"}},
	{name: "replace", run: func(f *fixture) error { return f.replace("a/n.md", "old", "new") }, after: files{"a/n.md": "new"}},
	{name: "replace with no exchange", run: func(f *fixture) error { return f.replace("a/n.md", "old", "new") }, after: files{"a/n.md": "new"}, noExchange: true},
	{name: "remove", run: func(f *fixture) error { return f.remove("a/n.md", "old") }, after: files{}},
	{name: "move a file", run: func(f *fixture) error { return f.Rename("a/n.md", "b/c/m.md") }, after: files{"b/c/m.md": "old"}},
	{name: "move a folder", run: func(f *fixture) error { return f.Rename("a", "b/c") }, after: files{"b/c/n.md": "old"}},
}

// try runs a change under a fault, and returns how many operations it made and
// which promise it broke, if any.
func (c change) try(t *testing.T, fault crashtest.Fault, loss crashtest.Loss) (ops int, broken string) {
	f := newFixture(t, beforeChange)
	disk := crashtest.New(t, f.dir)
	f.intercept = func(op vault.Op) error {
		if c.noExchange && op.Kind == vault.OpExchange {
			return errors.ErrUnsupported
		}
		return disk.Intercept(op)
	}
	disk.Arm(fault)
	err := c.run(f)
	ops = len(disk.Ops())
	if !fault.Crash {
		want := beforeChange
		if err == nil || errors.Is(err, vault.ErrUnsynced) {
			want = c.after
		}
		if got := crashtest.ReadFiles(t, f.dir); !maps.Equal(got, want) {
			return ops, fmt.Sprintf("after error %v the files are %q", err, got)
		}
	}
	disk.Reboot(loss)
	f.open()
	f.recoverTemps()
	got := crashtest.ReadFiles(t, f.dir)
	if !maps.Equal(got, c.after) && (err == nil || !maps.Equal(got, beforeChange)) {
		return ops, fmt.Sprintf("after error %v and a reboot the files are %q", err, got)
	}
	if slices.ContainsFunc(f.kept, func(k string) bool { return k != "a/n.md: old" }) {
		return ops, fmt.Sprintf("history was given our own bytes: %q", f.kept)
	}
	return ops, ""
}

// sweep returns the first promise that a change breaks under any one fault.
func (c change) sweep(t *testing.T, skip vault.OpKind) string {
	for at, ops := 1, 1; at <= ops+1; at++ {
		for _, loss := range crashtest.Losses {
			for _, crash := range []bool{false, true} {
				if !crash && loss != crashtest.LoseAll {
					continue
				}
				n, broken := c.try(t, crashtest.Fault{At: at, Crash: crash, Skip: skip}, loss)
				if broken != "" {
					return fmt.Sprintf("operation %d (crash: %v, %v): %s", at, crash, loss, broken)
				}
				if crash {
					ops = n
				}
			}
		}
	}
	return ""
}

func TestEveryOperationFailsAndCrashesOnce(t *testing.T) {
	for _, c := range changes {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if broken := c.sweep(t, ""); broken != "" {
				t.Error(broken)
			}
		})
	}
}

func TestTheSweepCatchesAMissingFsync(t *testing.T) {
	for skip, needers := range map[vault.OpKind][]change{vault.OpSync: changes[:3], vault.OpSyncDir: changes} {
		for _, c := range needers {
			t.Run(c.name+" without "+string(skip), func(t *testing.T) {
				t.Parallel()
				if c.sweep(t, skip) == "" {
					t.Error("the sweep passed")
				}
			})
		}
	}
}

func TestAFolderWhoseFsyncFailedIsNotTakenForDurable(t *testing.T) {
	f := newFixture(t, nil)
	disk := crashtest.New(t, f.dir)
	disk.Arm(crashtest.Fault{})
	// The second write runs between the first one's mkdir and its fsync.
	f.intercept = func(op vault.Op) error {
		if op.Kind != vault.OpSyncDir {
			return disk.Intercept(op)
		}
		f.intercept = disk.Intercept
		must(t, f.create("new/second.md", "acknowledged"))
		disk.Crash()
		return crashtest.ErrCrashed
	}
	wantError(t, f.create("new/first.md", "x"), crashtest.ErrCrashed)
	disk.Reboot(crashtest.LoseAll)
	f.wantFiles(files{"new/second.md": "acknowledged"})
}
