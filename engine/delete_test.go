package engine

import (
	"strings"
	"testing"
)

func TestAFolderDeleteTakesNoHash(t *testing.T) {
	v := newVault(t, map[string]string{"d/a.md": "a"})
	v.refuse(CodeInvalidRequest, owner, Delete{ID: "d", Folder: true, IfMatch: strings.Repeat("0", 64)})
	wantStrings(t, v.versions("d/a.md"), v.read("d/a.md"))
}

func TestADeletionSentTwiceTakesNoNamesake(t *testing.T) {
	for _, id := range []string{"Plan.md", "Plan", "plan"} {
		t.Run(id, func(t *testing.T) {
			v := newVault(t, map[string]string{"Plan.md": "new\n", "Archive/Plan.md": "old\n"})
			v.do(owner, Delete{ID: id})
			v.refuse(CodeNotFound, owner, Delete{ID: id})
			wantStrings(t, v.paths(), "Archive/Plan.md")
			v.do(owner, Delete{ID: "Archive/Plan"})
		})
	}
}

func TestANoteThatWasMovedIsStillDeletedByItsTitle(t *testing.T) {
	v := newVault(t, map[string]string{"Plan.md": "new\n"})
	v.do(owner, Move{From: "Plan.md", To: "Archive/"})
	v.do(owner, Delete{ID: "Plan"})
	wantStrings(t, v.paths())
}
