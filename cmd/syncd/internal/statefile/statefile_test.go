package statefile_test

import (
	"bytes"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/statefile"
)

var names = []string{"kale", "<leeks> & \"chard\"", "größe\u2028"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, version int, v any) (path string, content []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "names.json")
	must(t, statefile.Save(path, version, v))
	content, err := os.ReadFile(path)
	must(t, err)
	return path, content
}

func TestWhatIsSavedIsRead(t *testing.T) {
	path, _ := saved(t, 1, []string{"an older and much longer list", "of names"})
	must(t, statefile.Save(path, 1, names))
	var got []string
	must(t, statefile.Read(path, 1, &got))
	if entries, _ := os.ReadDir(filepath.Dir(path)); !slices.Equal(got, names) || len(entries) != 1 {
		t.Errorf("read %q from a folder of %v", got, entries)
	}
}

func TestNoFlippedBitOrCutIsBelieved(t *testing.T) {
	path, whole := saved(t, 1, names)
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1 << (i % 8)
		for _, content := range [][]byte{flipped, whole[:i]} {
			must(t, os.WriteFile(path, content, 0o600))
			var got []string
			if err := statefile.Read(path, 1, &got); err == nil && !slices.Equal(got, names) || err != nil && got != nil {
				t.Fatalf("%q was read as %q, %v", content, got, err)
			}
		}
	}
}

func TestADamagedFileIsSetAsideAndNoneOfItIsUsed(t *testing.T) {
	_, whole := saved(t, 1, names)
	_, misshapen := saved(t, 1, []any{"kale", 7})
	for name, content := range map[string][]byte{
		"empty": {}, "cut short": whole[:len(whole)/2], "no version": []byte(`{"data": []}`),
		"edited":           bytes.Replace(whole, []byte("kale"), []byte("kelp"), 1),
		"of another shape": misshapen,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			path := filepath.Join(dir, "names.json")
			must(t, os.WriteFile(path, content, 0o600))
			got, log := []string{"before"}, &bytes.Buffer{}
			must(t, statefile.Load(path, 1, &got, slog.New(slog.NewTextHandler(log, nil)), "sow again"))
			if !slices.Equal(got, []string{"before"}) || !strings.Contains(log.String(), "sow again") {
				t.Errorf("loaded %q, and logged %q", got, log)
			}
			left, _ := filepath.Glob(path + "*")
			if len(left) != 1 || left[0] == path {
				t.Fatalf("left %q", left)
			}
			if kept, _ := os.ReadFile(left[0]); !bytes.Equal(kept, content) {
				t.Errorf("kept %q", kept)
			}
			if warnings := statefile.Warnings(dir); len(warnings) != 1 || !strings.Contains(warnings[0], left[0]) {
				t.Errorf("warned %q", warnings)
			}
			must(t, os.Remove(left[0]))
			if warnings := statefile.Warnings(dir); warnings != nil {
				t.Errorf("still warned %q", warnings)
			}
		})
	}
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	path, content := saved(t, 2, struct{ Shape string }{"new"})
	err := statefile.Load(path, 1, new([]string), slog.New(slog.DiscardHandler), "")
	if err == nil || errors.Is(err, statefile.ErrDamaged) || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("got %v", err)
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, content) {
		t.Errorf("the file became %q", now)
	}
}

func TestAMissingFileIsNoErrorButAnUnreadableOneIs(t *testing.T) {
	dir, got := t.TempDir(), []string{"before"}
	must(t, statefile.Load(filepath.Join(dir, "none.json"), 1, &got, nil, ""))
	if err := statefile.Load(dir, 1, &got, nil, ""); err == nil || !slices.Equal(got, []string{"before"}) {
		t.Errorf("loaded %q, %v", got, err)
	}
}

func TestAFailedSaveKeepsTheOldFile(t *testing.T) {
	path, content := saved(t, 1, names)
	must(t, os.MkdirAll(filepath.Join(path+".tmp", "in the way"), 0o700))
	if statefile.Save(path, 1, []string{"new"}) == nil {
		t.Error("the save did not fail")
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, content) {
		t.Errorf("the file became %q", now)
	}
}

func TestAFileIsPrivateWhateverTempFileWasLeft(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	path := filepath.Join(t.TempDir(), "token")
	must(t, os.WriteFile(path+".tmp", []byte("left by a crash, and restored from a backup"), 0o600))
	must(t, os.Chmod(path+".tmp", 0o644))
	must(t, statefile.Write(path, []byte("secret")))
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode().Perm() != 0o600 || info.Size() != int64(len("secret")) {
		t.Errorf("the file has mode %v and %d bytes", info.Mode(), info.Size())
	}
}
