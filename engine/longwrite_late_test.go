package engine

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/syncd/syncd/engine/internal/history"
)

// withFolderRenamed returns the files of a longMove once n is z.
func withFolderRenamed(files map[string]string) map[string]string {
	renamed := map[string]string{}
	for path, text := range files {
		renamed[strings.Replace(path, "n/", "z/", 1)] = text
	}
	return renamed
}

func TestALongCallIsAllOrNoneThoughItsFolderIsRenamedHalfWay(t *testing.T) {
	for name, failure := range map[string]error{"made again": nil, "refused": syscall.ENOSPC} {
		t.Run(name, func(t *testing.T) {
			m := newLongMove(t)
			want := withFolderRenamed(m.disk())
			m.once(exchangeOf("n/05.md"), func() error { m.rename("n", "z"); return failure })
			if failure != nil {
				m.refuse(CodeDiskFull, owner, renameKiln)
			} else {
				moved := m.do(owner, renameKiln)
				if len(moved.Updated) != linkers {
					t.Errorf("it says that it updated %q", moved.Updated)
				}
				m.do(owner, Undo{Revision: moved.Revision})
			}
			m.settle()
			m.holds(want) // with no temp file
			m.agree()
		})
	}
}

func TestACrashedCallIsTakenBackFromNotesThatWereRenamedSince(t *testing.T) {
	v := newVault(t, map[string]string{"n/a.md": "a\n", "twin.md": "a, half made\n"})
	v.do(owner, appendTo("n/a", "more"))
	step := history.Step{Path: "n/a.md", Old: sha256.Sum256([]byte("a\nmore\n")), New: sha256.Sum256([]byte("a, half made\n"))}
	v.must(v.history.Update(func(t *history.Tx) error {
		t.SetIntent(&history.Intent{Reach: 1, Steps: []history.Step{step}})
		return nil
	}))
	v.reopen(func() {
		v.write("n/a.md", "a, half made\n")
		v.rename("n", "z")
	})
	v.holds(map[string]string{"z/a.md": "a\nmore\n", "twin.md": "a, half made\n"})
	wantStrings(t, v.versions("z/a.md"), "a\nmore\n", "a\n")
}

func TestALongCallTakesInANoteThatIsSavedWhileItGetsReady(t *testing.T) {
	for name, c := range map[string]struct {
		write       func(*longMove) Write
		saved, want string
	}{
		"a tag":              {func(*longMove) Write { return RenameTag{From: "old", To: "new"} }, "#old\n", "#new\n"},
		"a property":         {func(*longMove) Write { return RenameProperty{From: "k", To: "j"} }, "---\nk: 1\n---\n", "---\nj: 1\n---\n"},
		"the undo of a move": {func(m *longMove) Write { return Undo{Revision: m.do(owner, renameKiln).Revision} }, "[[Oven]]\n", "[[Kiln]]\n"},
	} {
		t.Run(name, func(t *testing.T) {
			m := newLongMove(t)
			for i := range linkers {
				m.write(fmt.Sprintf("n/%02d.md", i), "---\nk: 1\n---\n[[Kiln]] #old\n")
			}
			write := c.write(m)
			m.once(preparing, func() error {
				m.write("new.md", c.saved)
				m.write("other.md", c.saved)
				return m.reconciler.CatchUp(t.Context())
			})
			if r := m.do(owner, write); len(r.Updated) != linkers+2 {
				t.Errorf("it says that it updated %q", r.Updated)
			}
			m.wantText("new.md", c.want)
			m.wantText("other.md", c.want)
		})
	}
}
