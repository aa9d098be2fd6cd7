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

func TestAFolderDeleteSaysWhyTheFolderStays(t *testing.T) {
	v := newLivedInVault(t)
	v.write("plain/deep/n.md", "n\n")
	for folder, kept := range map[string]string{"d": `"d/.git/HEAD"`, "e": `"e/void/deeper"`, "plain": ""} {
		warnings := strings.Join(v.do(owner, Delete{ID: folder, Folder: true}).Warnings, "")
		if _, stays := v.tree()[folder+"/"]; stays != (kept != "") || stays != (warnings != "") || !strings.Contains(warnings, kept) {
			t.Errorf("%s stays: %t, with the warning %q", folder, stays, warnings)
		}
	}
}

func TestPartOfAHashIsNotTakenForAChange(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n"})
	whole := v.refuse(CodeHashMismatch, owner, Delete{ID: "a", IfMatch: strings.Repeat("0", 64)})
	if part := v.refuse(CodeHashMismatch, owner, Delete{ID: "a", IfMatch: whole.Hash[:10]}); !strings.Contains(part.Detail, "all 64 digits") || !strings.Contains(whole.Detail, "has changed") {
		t.Errorf("%q, %q", whole.Detail, part.Detail)
	}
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

func TestADeletionByANameTakesNoNoteThatHasItInAnotherWay(t *testing.T) {
	for how, other := range map[string]string{
		"file name":        "---\ntitle: Other\n---\n",
		"alias":            "---\ntitle: Other\naliases: [Draft]\n---\n",
		"former permalink": "---\ntitle: Other\npermalink: draft\n---\n",
	} {
		t.Run(how, func(t *testing.T) {
			kept := "old/Kept.md"
			if how == "file name" {
				kept = "old/Draft.md"
			}
			v := newVault(t, map[string]string{"new/x.md": "---\ntitle: Draft\n---\n", kept: other})
			v.do(owner, Patch{ID: kept, Ops: []Op{{Op: "remove_property", Key: "permalink"}}})
			v.do(owner, Delete{ID: "Draft"})
			v.reopen()
			v.refuse(CodeNotFound, owner, Delete{ID: "Draft"})
			wantStrings(t, v.paths(), kept)

			v.do(owner, Put{Path: "later/Draft.md", Content: []byte("made since\n")})
			v.do(owner, Delete{ID: "Draft"})
			wantStrings(t, v.paths(), kept)
		})
	}
}

func TestTheNameThatADeletionWentByLeadsToNoLaterNote(t *testing.T) {
	v := newVault(t, map[string]string{"Untitled.md": "---\ntitle: Shopping\n---\n", "d/Draft.md": "d\n"})
	v.do(owner, Delete{ID: "Shopping"})
	v.do(owner, Move{From: "d/Draft.md", To: "d/Shopping.md"})
	v.do(owner, Delete{ID: "Shopping"}) // it got the name since
	v.do(owner, Put{Path: "d/Shopping.md", Content: []byte("my novel\n")})
	v.do(owner, Move{From: "d/Shopping.md", To: "Novel.md"})
	v.refuse(CodeNotFound, owner, Delete{ID: "Shopping"})
	wantStrings(t, v.paths(), "Novel.md")
}

func TestANoteIsRestoredByTheNameThatDeletedIt(t *testing.T) {
	v := newVault(t, map[string]string{"Inbox/Loose Ends.md": "ends\n"})
	v.do(owner, Delete{ID: "Loose Ends"})
	v.do(owner, Restore{Path: "Loose Ends"})
	v.wantText("Inbox/Loose Ends.md", "ends\n")
}

func TestANoteThatWasMovedIsStillDeletedByItsTitle(t *testing.T) {
	v := newVault(t, map[string]string{"Plan.md": "new\n"})
	v.do(owner, Move{From: "Plan.md", To: "Archive/"})
	v.do(owner, Delete{ID: "Plan"})
	wantStrings(t, v.paths())
}
