//go:build linux

package engine

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/vault"
)

// A holder is a program that has a file open for writing.
type holder struct {
	*os.File
	v *testVault
}

func (v *testVault) holdOpen(path string, flag int) holder {
	f, err := os.OpenFile(v.abs(path), os.O_WRONLY|flag, 0)
	v.must(err)
	v.t.Cleanup(func() { f.Close() })
	return holder{f, v}
}

func (h holder) add(text string) {
	_, err := h.WriteString(text)
	h.v.must(err)
}

func (h holder) rewrite(text string) {
	_, err := h.WriteAt([]byte(text), 0)
	h.v.must(errors.Join(err, h.Truncate(int64(len(text)))))
}

// eventually waits for what only a chore brings about. The limit is there to end a hang.
func (v *testVault) eventually(what string, done func() bool) {
	v.t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			v.t.Fatalf("it never came about that %s; the problems are %v", what, v.lateSaves(owner))
		}
	}
}

func (v *testVault) lateSaves(c Caller) []Problem {
	list, err := v.Problems(v.t.Context(), c, ProblemsRequest{Kind: "late_save"})
	v.must(err)
	return list.Problems
}

func TestNoVerbChangesAFileThatAProgramIsWriting(t *testing.T) {
	files := map[string]string{"a.md": "[[Kiln]] #hot\n", "Kiln.md": "", "d/log.md": "[[Kiln]] #hot\n", "d/b.md": "b\n"}
	for name, writes := range map[string][]Write{
		"patch":         {appendTo("d/log.md", "patched")},
		"put":           {put("d/log.md", "new\n")},
		"delete":        {Delete{ID: "d/log.md"}},
		"link repair":   {Move{From: "Kiln.md", To: "Oven.md"}},
		"rename of tag": {RenameTag{From: "hot", To: "cold"}},
		"batch":         {appendTo("a.md", "patched"), Delete{ID: "d/log.md"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := layVault(t, files)
			v.seams.vault.Intercept = func(op vault.Op) error {
				if op.Kind == vault.OpExchange || op.Kind == vault.OpRename && !vault.IsTemp(op.Path) {
					t.Errorf("the refused call made a change: %v", op)
				}
				return nil
			}
			v.open()
			program := v.holdOpen("d/log.md", os.O_APPEND)
			_, err := v.Batch(t.Context(), owner, writes, WriteOptions{})
			if refusal := wantCode(t, err, CodeFileBusy); !strings.Contains(refusal.Detail, "d/log.md") {
				t.Errorf("the refusal does not name the file: %s", refusal.Detail)
			}
			want := maps.Clone(files)
			for i := range 20 {
				program.add(fmt.Sprintln("line", i))
				want["d/log.md"] += fmt.Sprintln("line", i)
			}
			if got := v.disk(); !maps.Equal(got, want) {
				t.Errorf("the files are %q, want %q", got, want)
			}
		})
	}
}

func TestAPatchIsNotAppliedToHalfOfASave(t *testing.T) {
	t.Parallel()
	v := newVault(t, map[string]string{"n.md": "old\n"})
	editor := v.holdOpen("n.md", os.O_TRUNC)
	editor.add("first ha")
	v.refuse(CodeFileBusy, owner, appendTo("n.md", "patched"))
	editor.add("lf\nsecond half\n")
	v.must(editor.Close())
	v.do(owner, appendTo("n.md", "patched"))
	wantStrings(t, []string{v.read("n.md")}, "first half\nsecond half\npatched\n")
}

func TestHalfOfASaveIsKnownByItsLengthWhereWritersCannotBeSeen(t *testing.T) {
	t.Parallel()
	for _, logged := range []bool{false, true} {
		v := layVault(t, map[string]string{"n.md": "first half\nsecond\n"})
		v.seams.vault.HideWriters = true
		v.open()
		editor := v.holdOpen("n.md", os.O_TRUNC)
		editor.add("first ha")
		if logged {
			v.sync()
		}
		// A time ahead of the clock keeps the file fresh, however slowly the test runs.
		v.must(os.Chtimes(v.abs("n.md"), time.Time{}, time.Now().Add(vault.SaveTime)))
		v.refuse(CodeFileBusy, owner, appendTo("n.md", "patched"))
		editor.add("lf\nsecond half\n")
		v.do(owner, appendTo("n.md", "patched"))
		wantStrings(t, []string{v.read("n.md")}, "first half\nsecond half\npatched\n")
	}
}

func TestAProgramGoesOnWritingAFileThatIsMoved(t *testing.T) {
	v := newVault(t, map[string]string{"log.md": "one\n"})
	program := v.holdOpen("log.md", os.O_APPEND)
	v.do(owner, Move{From: "log.md", To: "old/log.md"})
	program.add("two\n")
	wantStrings(t, []string{v.read("old/log.md")}, "one\ntwo\n")
}

func TestWhatIsWrittenToADisplacedFileIsPutBackOrReported(t *testing.T) {
	const before = "one\ntwo\nthree\n"
	patch := appendTo("n.md", "patched")
	for _, c := range []struct {
		name       string
		writes     []Write
		late       string // all that the displaced file comes to hold
		path, want string
		reported   bool
	}{
		{"more lines", []Write{patch}, before + "four\n", "n.md", before + "four\npatched\n", false},
		{"more lines after a move", []Write{patch, Move{From: "n.md", To: "d/m.md"}}, before + "four\n", "d/m.md", before + "four\npatched\n", false},
		{"a line in the middle", []Write{patch}, "one\nand\ntwo\nthree\n", "n.md", "one\nand\ntwo\nthree\npatched\n", false},
		{"a save that takes a line out", []Write{patch}, "two\nthree\n", "n.md", "two\nthree\npatched\n", true},
		{"a save that clashes", []Write{put("n.md", "ours\ntwo\nthree\n")}, "theirs\ntwo\nthree\n", "n.md", "ours\ntwo\nthree\n", true},
		{"a save that broke off", []Write{patch}, "one\n", "n.md", before + "patched\n", true},
		{"more lines after a deletion", []Write{Delete{ID: "n.md"}}, before + "four\n", "n.md", "", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			v := layVault(t, map[string]string{"n.md": before})
			v.seams.vault.HideWriters = true
			v.open()
			program := v.holdOpen("n.md", 0)
			for _, w := range c.writes {
				v.do(owner, w)
			}
			program.rewrite(c.late)
			v.eventually("the late save is dealt with", func() bool {
				text, _ := os.ReadFile(v.abs(c.path))
				return string(text) == c.want && len(v.lateSaves(owner)) > 0 == c.reported
			})
			if !c.reported {
				return
			}
			v.reopen()
			if problems := v.lateSaves(owner); len(problems) != 1 || !strings.Contains(problems[0].Message, hashOf(c.late)[:12]) || !v.hasVersion("n.md", c.late) {
				t.Errorf("after a restart the problems are %v, and history has the save: %v", problems, v.hasVersion("n.md", c.late))
			}
			if problems := v.lateSaves(Caller{Allow: []string{"other"}}); len(problems) > 0 {
				t.Errorf("a caller that cannot see the note is told %v", problems)
			}
		})
	}
}

func TestClosingTakesALastLookAtDisplacedFiles(t *testing.T) {
	v := layVault(t, map[string]string{"n.md": "old\n"})
	v.seams.vault.HideWriters = true
	v.open()
	program := v.holdOpen("n.md", 0)
	v.do(owner, put("n.md", "ours\n"))
	program.rewrite("new\n")
	v.reopen()
	if problems := v.lateSaves(owner); len(problems) != 1 || !v.hasVersion("n.md", "new\n") {
		t.Errorf("the problems are %v, and history has the save: %v", problems, v.hasVersion("n.md", "new\n"))
	}
}

func TestAFileOpenedJustBeforeAPlainRenameLosesNothing(t *testing.T) {
	v := layVault(t, map[string]string{"n.md": "old\n"})
	var program holder
	v.seams.vault.Intercept = func(op vault.Op) error {
		if op.Kind == vault.OpExchange {
			return errors.ErrUnsupported
		} else if op.To == "n.md" && program.File == nil {
			program = v.holdOpen("n.md", os.O_APPEND)
		}
		return nil
	}
	v.open()
	v.do(owner, appendTo("n.md", "patched"))
	for _, want := range []string{"old\nlate\npatched\n", "old\nlate\nlate\npatched\n"} {
		program.add("late\n")
		v.eventually("the line is put back", func() bool { return v.read("n.md") == want })
	}
}
