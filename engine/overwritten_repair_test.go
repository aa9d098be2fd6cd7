package engine

import "testing"

func TestAnOverwrittenRepairEndsWhenItsLinkIsRightAgain(t *testing.T) {
	const old, save = "[[d/a#Part]]\n", "[[d/a#Part]]\nmine\n"
	move := Move{From: "d/a.md", To: "d/z.md"}
	undo := func(v *testVault, revision uint64) { v.do(owner, Undo{Revision: revision}) }
	for name, c := range map[string]struct {
		write Write
		then  func(v *testVault, revision uint64)
		stays bool
	}{
		"undone":                 {write: move, then: undo},
		"undone after a restart": {write: move, then: func(v *testVault, revision uint64) { v.reopen(); undo(v, revision) }},
		"moved back on disk":     {write: move, then: func(v *testVault, _ uint64) { v.rename("d/z.md", "d/a.md") }},
		"one note of a folder":   {write: Move{From: "d", To: "e"}, then: func(v *testVault, _ uint64) { v.do(owner, Move{From: "e/a.md", To: "d/a.md"}) }},
		"a heading":              {write: RenameHeading{ID: "d/a.md", Section: "Part", To: "Whole"}, then: undo},
		"a heading, written back": {
			write: RenameHeading{ID: "d/a.md", Section: "Part", To: "Whole"},
			then:  func(v *testVault, _ uint64) { v.do(bob, put("d/a.md", "# A\n## Part\nmore\n")) },
		},
		"moved on": {write: move, then: func(v *testVault, _ uint64) { v.do(owner, Move{From: "d/z.md", To: "d/y.md"}) }, stays: true},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"d/a.md": "# A\n## Part\n", "d/other.md": "other\n", "b.md": old}, unwatched)
			revision := v.do(ann, c.write).Revision
			v.write("b.md", save)
			v.wantLost(owner, "b.md:1 Ann")
			repair := v.overwritten(owner)[0].Revision
			if c.then(v, revision); c.stays {
				v.wantLost(owner, "b.md:1 Ann")
			} else {
				v.wantLost(owner)
			}
			if v.refuse(CodeMergeConflict, ann, Reapply{Revision: repair}); v.read("b.md") != save {
				t.Errorf("it left %q", v.read("b.md"))
			}
		})
	}
}

func TestAnOverwrittenRepairStaysWhenAnotherNoteTakesTheOldName(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n", "b.md": "[[a]]\n"}, unwatched)
	v.do(ann, Move{From: "a.md", To: "z.md"})
	v.write("b.md", "[[a]]\nmine\n")
	v.write("a.md", "another\n")
	v.wantLost(owner, "b.md:1 Ann")
	if v.do(ann, Reapply{Revision: v.overwritten(owner)[0].Revision}); v.read("b.md") != "[[z]]\nmine\n" {
		t.Errorf("got %q", v.read("b.md"))
	}
}

func TestARepairIsNotListedIfItsMoveWasTakenBackBeforeTheSave(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n", "b.md": "[[a]]\n"}, unwatched)
	v.do(ann, Move{From: "a.md", To: "z.md"})
	v.rename("z.md", "a.md")
	v.sync()
	v.write("b.md", "[[a]]\nmine\n")
	v.wantLost(owner)
}
