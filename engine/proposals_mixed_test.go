package engine

import (
	"strings"
	"testing"
)

// These are the places where proposals meet tasks, daily notes and refactorings.

func TestAProposersLineIsTheLineThatItRead(t *testing.T) {
	const tasks = "- [ ] water\n- [ ] weed\n- [ ] sow\n"
	for name, c := range map[string]struct {
		line    int
		ifMatch func(first Result) string
	}{
		"with no hash":             {2, func(Result) string { return "" }},
		"with the file's hash":     {2, func(Result) string { return hashOf(tasks) }},
		"with its proposal's hash": {3, func(first Result) string { return first.Hash }},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"t.md": tasks})
			first := v.do(proposer, Patch{ID: "t", Ops: []Op{{Op: "prepend", Content: "- [ ] dig"}}})
			id := v.propose(Patch{ID: "t", Ops: []Op{{Op: "complete_task", Line: c.line}}, IfMatch: c.ifMatch(first)})
			v.do(owner, Accept{Proposal: id})
			v.holds(map[string]string{"t.md": "- [ ] dig\n- [ ] water\n- [x] weed\n- [ ] sow\n"})
		})
	}
	v := newVault(t, map[string]string{"t.md": tasks})
	v.propose(swapText("t", "- [ ] weed\n", ""))
	v.refuse(CodeMatchCount, proposer, Patch{ID: "t", Ops: []Op{{Op: "complete_task", Line: 2}}})
}

func TestAProposedDailyNoteJoinsTheOneThatWasMadeSince(t *testing.T) {
	for name, c := range map[string]struct{ template, typed, want string }{
		"from a template": {"# {{title}}\n\n## Log\n", "# 2026-01-31\nslept well\n\n## Log\n", "# 2026-01-31\nslept well\n\n## Log\nrain\nhail\n"},
		"from nothing":    {"", "slept well\n", "slept well\nrain\nhail\n"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"Day.md": c.template, ".obsidian/daily-notes.json": `{"template":"Day"}`})
			v.propose(PatchDaily{Date: "2026-01-31", Ops: appendTo("", "rain").Ops})
			id := v.propose(PatchDaily{Date: "2026-01-31", Ops: appendTo("", "hail").Ops})
			v.write("2026-01-31.md", c.typed)
			v.do(owner, Accept{Proposal: id})
			wantStrings(t, []string{v.read("2026-01-31.md")}, c.want)
		})
	}
}

var mergedVault = map[string]string{"Ash.md": "# Grey\nthe code is 4711\n", "Kiln.md": "hot\n", "Log.md": "see [[Ash]] and [[Ash#Grey]]\n"}

func TestAcceptingRepairsNoLinkIntoNowhere(t *testing.T) {
	v := newVault(t, mergedVault)
	id := v.propose(Merge{From: "Ash", Into: "Kiln"})
	v.do(owner, Move{From: "Kiln", To: "Oven"})
	before := v.disk()
	if refusal := v.refuse(CodeMergeConflict, owner, Accept{Proposal: id}); refusal.Path != "Log.md" || !strings.Contains(refusal.Detail, `"Kiln"`) {
		t.Errorf("%+v", refusal)
	}
	v.holds(before)
}

func TestAcceptingEveryHunkInScopeRepairsHiddenLinksToo(t *testing.T) {
	v := newVault(t, map[string]string{"open/a.md": "# H\n", "shut/n.md": "[[a#H]]\n"})
	id, guest := v.propose(RenameHeading{ID: "a", Section: "H", To: "I"}), Caller{Name: "guest", Allow: []string{"open"}}
	v.do(guest, Accept{Proposal: id, Hunks: allHunks(v.proposals(guest, "pending")[0].Files)})
	v.holds(map[string]string{"open/a.md": "# I\n", "shut/n.md": "[[a#I]]\n"})
}

func TestForgettingLeavesNoHalfOfAProposalThatMovesText(t *testing.T) {
	for name, c := range map[string]struct {
		write  Write
		forget string
	}{
		"the note that is merged":      {Merge{From: "Ash", Into: "Kiln"}, "Ash.md"},
		"the note that it merges into": {Merge{From: "Ash", Into: "Kiln"}, "Kiln.md"},
		"the note that is divided":     {Extract{ID: "Ash", Section: "Grey", To: "Grey"}, "Ash.md"},
		"the note that is extracted":   {Extract{ID: "Ash", Section: "Grey", To: "Grey"}, "Grey.md"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, mergedVault)
			id := v.propose(c.write)
			_, err := v.Forget(t.Context(), owner, c.forget)
			v.must(err)
			if p := v.proposal(id); p.Status != "rejected" || p.Reason == "" || p.Diff != "" {
				t.Errorf("%+v", p)
			}
			v.refuse(CodeAlreadyDecided, owner, Accept{Proposal: id})
			v.holds(mergedVault)
		})
	}
}
