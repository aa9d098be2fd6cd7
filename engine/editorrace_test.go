//go:build linux || darwin || windows

package engine

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/vault"
)

// A racingEditor adds a line to n.md, by rename-over, while a write stands still in Intercept.
type racingEditor struct {
	*testVault
	inGap func(vault.Op) bool
	typed []string
}

func newRacingEditor(t *testing.T, others map[string]string) *racingEditor {
	r := &racingEditor{testVault: layVault(t, others)}
	r.write("n.md", "first [[Kiln]]\n")
	r.seams.vault.Intercept = func(op vault.Op) error {
		if r.inGap != nil && r.inGap(op) {
			r.typed = append(r.typed, fmt.Sprintf("typed %d\n", len(r.typed)))
			if err := r.save(r.typed[len(r.typed)-1]); err != nil {
				t.Errorf("the editor failed: %v", err)
			}
		}
		return nil
	}
	r.open()
	return r
}

func (r *racingEditor) save(line string) error {
	text, err := os.ReadFile(r.abs("n.md"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(r.abs(".save"), append(text, line...), 0o644); err != nil {
		return err
	}
	return renamePatiently(r.abs(".save"), r.abs("n.md"))
}

// saveInLastGap makes the editor save after the write's last look at the file,
// in each of its next attempts.
func (r *racingEditor) saveInLastGap(attempts int) {
	displacing, replacing := false, vault.OpExchange
	if runtime.GOOS == "windows" { // which has no exchange
		replacing = vault.OpRename
	}
	r.inGap = func(op vault.Op) bool {
		if op.Kind == vault.OpCreate {
			displacing = true // a later exchange of this draft is the putting back
		}
		replaces := op.Kind == replacing && displacing && op.To == "n.md"
		removes := op.Kind == vault.OpRename && op.Path == "n.md"
		if !replaces && !removes {
			return false
		}
		displacing = false
		attempts--
		return attempts >= 0
	}
}

func (r *racingEditor) wantDisk(want map[string]string) {
	r.t.Helper()
	if got := r.disk(); !maps.Equal(got, want) {
		r.t.Errorf("the files are %q, want %q", got, want)
	}
	r.settle()
	r.agree()
}

func TestAPatchIsRedoneOnAnEditorThatKeepsSaving(t *testing.T) {
	r := newRacingEditor(t, nil)
	r.saveInLastGap(5)
	r.do(owner, appendTo("n.md", "patched"))
	r.wantDisk(map[string]string{"n.md": "first [[Kiln]]\ntyped 0\ntyped 1\ntyped 2\ntyped 3\ntyped 4\npatched\n"})
}

func TestASaveInAnyGapOfAPatchIsInTheFile(t *testing.T) {
	r := newRacingEditor(t, nil)
	for gap := 1; len(r.typed) == gap-1; gap++ {
		op := 0
		r.inGap = func(vault.Op) bool { op++; return op == gap }
		line := fmt.Sprintf("patch %d\n", gap)
		r.do(owner, appendTo("n.md", line))
		text := r.read("n.md")
		for _, want := range append([]string{line}, r.typed...) {
			if strings.Count(text, want) != 1 {
				t.Fatalf("after a save in gap %d, %q is not there once: %q", gap, want, text)
			}
		}
	}
	r.wantDisk(map[string]string{"n.md": r.read("n.md")})
	if len(r.typed) < 6 {
		t.Errorf("only %d gaps were tried", len(r.typed))
	}
}

func TestAWriteGivesUpOnAnEditorThatAlwaysGetsInFirst(t *testing.T) {
	r := newRacingEditor(t, nil)
	r.saveInLastGap(1000)
	_ = r.refuse(CodeOverloaded, owner, appendTo("n.md", "patched"))
	r.wantDisk(map[string]string{"n.md": "first [[Kiln]]\n" + strings.Join(r.typed, "")})
}

func TestASaveInTheGapRefusesAConditionalWrite(t *testing.T) {
	const saved = "first [[Kiln]]\ntyped 0\n"
	hash := hashOf("first [[Kiln]]\n")
	patch := appendTo("n.md", "patched")
	patch.IfMatch = hash
	for _, w := range []Write{Put{Path: "n.md", Content: []byte("ours\n"), IfMatch: hash}, patch, Delete{ID: "n.md", IfMatch: hash}} {
		t.Run(fmt.Sprintf("%T", w), func(t *testing.T) {
			r := newRacingEditor(t, nil)
			r.saveInLastGap(1)
			if got := r.refuse(CodeHashMismatch, owner, w).Hash; got != hashOf(saved) {
				t.Errorf("the refusal gives the hash %s", got)
			}
			r.wantDisk(map[string]string{"n.md": saved})
		})
	}
}

func TestAnUnconditionalWriteKeepsASaveInTheGapInHistory(t *testing.T) {
	for _, c := range []struct {
		write Write
		after map[string]string
	}{{Put{Path: "n.md", Content: []byte("ours\n")}, map[string]string{"n.md": "ours\n"}}, {Delete{ID: "n.md"}, nil}} {
		t.Run(fmt.Sprintf("%T", c.write), func(t *testing.T) {
			r := newRacingEditor(t, nil)
			r.saveInLastGap(1)
			r.do(owner, c.write)
			r.wantDisk(c.after)
			if !slices.Contains(r.versions("n.md"), "first [[Kiln]]\ntyped 0\n") {
				t.Error("the save is not in history")
			}
		})
	}
}

func TestLinkRepairIsRedoneOnASaveInTheGap(t *testing.T) {
	r := newRacingEditor(t, map[string]string{"Kiln.md": "hot\n", "a.md": "[[Kiln]]\n"})
	r.saveInLastGap(2)
	r.do(owner, Move{From: "Kiln.md", To: "Oven.md"})
	r.wantDisk(map[string]string{"Oven.md": "hot\n", "a.md": "[[Oven]]\n", "n.md": "first [[Oven]]\ntyped 0\ntyped 1\n"})
}

// overwriteA is a write that cannot be planned again by itself, since it has a condition.
var overwriteA = Put{Path: "a.md", Content: []byte("put\n"), IfMatch: "*"}

func TestABatchThatIsRedoneMakesEachWriteOnce(t *testing.T) {
	for name, c := range map[string]struct {
		second Write
		want   map[string]string
	}{
		"in one step": {appendTo("a.md", "patched"), map[string]string{"a.md": "a\nsaved\npatched\n", "n.md": "first [[Kiln]]\npatched\ntyped 0\n"}},
		"as a whole":  {overwriteA, map[string]string{"a.md": "put\n", "n.md": "first [[Kiln]]\ntyped 0\npatched\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRacingEditor(t, map[string]string{"a.md": "a\n"})
			// The editor saves on top of the batch's first write, and then spoils its second.
			spoilt := false
			r.inGap = func(op vault.Op) bool {
				if spoilt || op.To != "a.md" {
					return false
				}
				spoilt = true
				r.write("a.md", "a\nsaved\n")
				return true
			}
			_, err := r.Batch(t.Context(), owner, []Write{appendTo("n.md", "patched"), c.second}, WriteOptions{})
			r.must(err)
			r.wantDisk(c.want)
		})
	}
}

func TestABatchIsNotRedoneOnAPatchThatCannotBeTakenBack(t *testing.T) {
	r := newRacingEditor(t, map[string]string{"a.md": "a\n"})
	r.inGap = func(op vault.Op) bool {
		if op.To == "a.md" {
			r.inGap = nil
			r.write("n.md", "first [[Kiln]]\npatched, and reworded\n")
			r.write("a.md", "saved\n")
		}
		return false
	}
	_, err := r.Batch(t.Context(), owner, []Write{appendTo("n.md", "patched"), overwriteA}, WriteOptions{})
	if refusal := wantCode(t, err, CodeMergeConflict); !strings.Contains(refusal.Detail, "n.md") {
		t.Errorf("the refusal does not name the note: %s", refusal.Detail)
	}
	r.wantDisk(map[string]string{"a.md": "saved\n", "n.md": "first [[Kiln]]\npatched, and reworded\n"})
}

func TestADeleteLeavesAloneAFolderThatIsRemovedUnderIt(t *testing.T) {
	v, renames := layVault(t, map[string]string{"d/n.md": "old", "other.md": ""}), 0
	v.seams.vault.Intercept = func(op vault.Op) error {
		if op.Kind != vault.OpRename {
			return nil
		}
		if renames++; renames == 1 { // so that the delete must put the file back
			v.write("d/n.md", "saved in the gap")
		} else if renames == 2 {
			v.remove("d")
		}
		return nil
	}
	v.open()
	v.refuse(CodeNotFound, owner, Delete{ID: "d/n.md"})
	wantStrings(t, v.paths(), "other.md")
}

func TestABatchIsNotRedoneOnADailyNoteThatCannotBeTakenBack(t *testing.T) {
	r := newRacingEditor(t, map[string]string{"a.md": "a\n", "2026-01-31.md": "rain\n"})
	r.inGap = func(op vault.Op) bool {
		if op.To == "a.md" {
			r.inGap = nil
			r.write("2026-01-31.md", "rain\nhail, reworded\n")
			r.write("a.md", "saved\n")
		}
		return false
	}
	_, err := r.Batch(t.Context(), owner, []Write{PatchDaily{Date: "2026-01-31", Ops: appendTo("", "hail").Ops}, overwriteA}, WriteOptions{})
	wantCode(t, err, CodeMergeConflict)
	wantStrings(t, []string{r.read("2026-01-31.md")}, "rain\nhail, reworded\n")
}
