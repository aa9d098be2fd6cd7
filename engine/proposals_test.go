package engine

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

var proposer = Caller{Name: "intern", Propose: true}

// propose makes a write that must be stored and not made, and returns its proposal's id.
func (v *testVault) propose(w Write) uint64 {
	v.t.Helper()
	before := v.disk()
	r := v.do(proposer, w)
	if r.Action != "proposed" || r.Proposal == 0 || r.Revision != 0 || !maps.Equal(v.disk(), before) {
		v.t.Fatalf("%+v was not only proposed: %+v", w, r)
	}
	return r.Proposal
}

func (v *testVault) proposal(id uint64) Proposal {
	v.t.Helper()
	p, err := v.Proposal(v.t.Context(), owner, id)
	v.must(err)
	return p
}

func (v *testVault) proposals(c Caller, status string) []Proposal {
	v.t.Helper()
	list, err := v.Proposals(v.t.Context(), c, ProposalsRequest{Page: Page{Limit: 1000}, Status: status})
	v.must(err)
	return list.Proposals
}

func (v *testVault) holds(want map[string]string) {
	v.t.Helper()
	if got := v.disk(); !maps.Equal(got, want) {
		v.t.Fatalf("the files are\n%q\nand not\n%q", got, want)
	}
}

func swapText(id, old, now string) Patch {
	return Patch{ID: id, Ops: []Op{{Op: "replace", Find: old, Content: now}}}
}

// hunkWith returns the id of the one hunk whose diff has some text.
func hunkWith(t *testing.T, files []FileDiff, text string) string {
	t.Helper()
	var ids []string
	for _, f := range files {
		for _, h := range f.Hunks {
			if strings.Contains(h.Diff, text) {
				ids = append(ids, h.ID)
			}
		}
	}
	if len(ids) != 1 {
		t.Fatalf("%d hunks have %q: %+v", len(ids), text, files)
	}
	return ids[0]
}

const sixLines = "one\ntwo\nthree\nfour\nfive\nsix\n"

var proposedVault = map[string]string{
	"a/Kiln.md": "---\nk: 1\n---\n# Heat\nhot #fire [log](../Log.md)\n", "a/Ash.md": "grey\n", "Log.md": "see [[Kiln#Heat]]\nend\n",
	"void.md": "", "plan.png": "pixels", "wide.md": "\xff\xfea\x00\n\x00",
}

// Each row is proposed on one vault and accepted, and made outright on another.
func TestAcceptingDoesWhatTheWritesWouldHaveDone(t *testing.T) {
	upload := func(path, ifMatch string) func() Write {
		return func() Write { return PutFile{Path: path, Content: strings.NewReader("\x89new"), IfMatch: ifMatch} }
	}
	for name, writes := range map[string][]any{
		"create":                 {Create{Title: "New", Folder: "b", Content: "x"}},
		"edits build up":         {appendTo("Log", "first"), swapText("Log", "first", "second"), appendTo("Log", "third")},
		"create then edit":       {Create{Title: "New", Content: "x"}, swapText("New", "x", "y [[Kiln]]"), Move{From: "New", To: "c/Newer"}},
		"delete":                 {Delete{ID: "Ash"}, DeleteFile{Path: "plan.png"}},
		"delete a folder":        {Delete{ID: "a", Folder: true}},
		"move":                   {Move{From: "Kiln", To: "b/c/Oven"}},
		"move keeping links":     {Move{From: "Kiln", To: "Oven", KeepLinks: true}},
		"edit then move":         {swapText("Log", "see", "look at"), appendTo("Kiln", "more"), Move{From: "Kiln", To: "Oven"}},
		"move then edit":         {Move{From: "Kiln", To: "Oven"}, appendTo("Oven", "more"), swapText("Log", "see [[Oven", "read [[Oven")},
		"move twice":             {Move{From: "Kiln", To: "Oven"}, Move{From: "Oven", To: "Stove"}},
		"move a linked new note": {put("n.md", "n\n"), appendTo("Ash", "[[n]]"), Move{From: "n", To: "m"}},
		"link between two moves": {Move{From: "Kiln", To: "Oven"}, appendTo("Ash", "[[Oven]]"), Move{From: "Oven", To: "Stove"}},
		"swap":                   {Move{From: "a/Kiln.md", To: "t.md"}, Move{From: "a/Ash.md", To: "a/Kiln.md"}, Move{From: "t.md", To: "a/Ash.md"}},
		"move and replace":       {Move{From: "a/Ash.md", To: "Old.md"}, put("a/Ash.md", "anew\n")},
		"move then delete":       {Move{From: "Ash", To: "Old"}, Delete{ID: "Old"}},
		"move a folder":          {Move{From: "a", To: "z"}, put("z/In.md", "in\n"), appendTo("z/Ash.md", "more")},
		"bulk edit":              {PatchWhere{Query: "hot OR grey", Ops: []Op{{Op: "append", Content: "seen"}}}},
		"bulk edit after move":   {Move{From: "Ash", To: "Dust"}, PatchWhere{Query: "grey", Ops: []Op{{Op: "append", Content: "seen"}}}},
		"renames":                {RenameTag{From: "fire", To: "flame"}, RenameProperty{From: "k", To: "j"}, RenameHeading{ID: "Kiln", Section: "Heat", To: "Glow"}},
		"merge":                  {Merge{From: "Kiln", Into: "Ash"}},
		"extract":                {Extract{ID: "Kiln", Section: "Heat", To: "Heat"}},
		"attachments":            {upload("new.png", ""), upload("plan.png", hashOf("pixels")), Move{From: "plan.png", To: "p/plan.png"}},
		"empty notes":            {put("e.md", ""), put("a/Ash.md", ""), appendTo("void", "x"), Move{From: "Log", To: "log"}},
		"a note that is UTF-16":  {appendTo("wide", "é")},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			quiet := func(o *Options) { o.NoWatch = true }
			v, outright := newVault(t, proposedVault, quiet), newVault(t, proposedVault, quiet)
			for _, row := range writes {
				next, ok := row.(func() Write)
				if !ok {
					next = func() Write { return row.(Write) }
				}
				v.propose(next())
				outright.do(owner, next())
			}
			start := v.history.Revision()
			for _, p := range slices.Backward(v.proposals(owner, "pending")) {
				v.do(owner, Accept{Proposal: p.ID})
			}
			v.holds(outright.disk())
			v.agree()
			v.do(owner, Undo{By: proposer.Name, Since: start})
			v.holds(proposedVault)
		})
	}
}

func TestAProposalIsMergedIntoTheFileAsItIsOnce(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": sixLines})
	id := v.propose(swapText("a", "one", "ONE"))
	if again := v.propose(swapText("a", "six", "SIX")); again != id {
		t.Fatalf("the second edit is proposal %d, not %d", again, id)
	}
	v.reopen(func() { v.write("a.md", strings.Replace(sixLines, "three", "typed", 1)) })
	v.do(owner, Move{From: "a", To: "b"})
	v.refuse(CodeForbidden, proposer, Accept{Proposal: id})
	v.refuse(CodeReadOnly, Caller{ReadOnly: true}, Accept{Proposal: id})

	var accepters sync.WaitGroup
	failures := make([]error, 4)
	for i := range failures {
		accepters.Go(func() { _, failures[i] = v.Write(t.Context(), owner, Accept{Proposal: id}, WriteOptions{}) })
	}
	accepters.Wait()
	if failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil }); len(failures) != 3 {
		t.Fatalf("of four accepts at once, these failed: %v", failures)
	}
	wantCode(t, failures[0], CodeAlreadyDecided)
	v.holds(map[string]string{"b.md": "ONE\ntwo\ntyped\nfour\nfive\nSIX\n"})

	p := v.proposal(id)
	if p.Status != "accepted" || p.DecidedBy != "owner" || p.Writes != 2 {
		t.Errorf("%+v", p)
	}
	log, err := v.Changes(t.Context(), owner, ChangesRequest{By: proposer.Name})
	if v.must(err); len(log.Changes) != 1 || log.Changes[0].Revision != p.Revision {
		t.Errorf("the log has %+v as the proposer's, and the proposal revision %d", log.Changes, p.Revision)
	}
	v.do(owner, Undo{Revision: p.Revision})
	v.holds(map[string]string{"b.md": "one\ntwo\ntyped\nfour\nfive\nsix\n"})
}

func TestPartOfAProposalIsAccepted(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": sixLines, "link.md": "[[a]]\n"})
	v.propose(swapText("a", "one", "ONE"))
	id := v.propose(Move{From: "a", To: "b"})
	shown, err := v.Write(t.Context(), owner, Accept{Proposal: id}, WriteOptions{DryRun: true})
	v.must(err)
	v.propose(swapText("b", "six", "SIX"))
	_, err = v.Write(t.Context(), owner, Accept{Proposal: id}, WriteOptions{Plan: shown.Plan})
	wantCode(t, err, CodePlanChanged)

	files := v.proposal(id).Files
	if len(files) != 1 || files[0].From != "a.md" || len(files[0].Hunks) != 3 || len(files[0].Repairs) != 1 {
		t.Fatalf("%+v", files)
	}
	v.refuse(CodePlanChanged, owner, Accept{Proposal: id, Hunks: []string{"0123"}})
	v.refuse(CodeInvalidRequest, owner, Accept{Proposal: id, Hunks: []string{}})
	v.do(owner, Accept{Proposal: id, Hunks: []string{hunkWith(t, files, "+SIX")}})
	v.holds(map[string]string{"a.md": strings.Replace(sixLines, "six", "SIX", 1), "link.md": "[[a]]\n"})
	if p := v.proposal(id); len(p.LeftOut) != 2 {
		t.Errorf("left out: %v", p.LeftOut)
	}
}

func TestAProposalThatNoLongerAppliesNamesItsLinesAndChangesNothing(t *testing.T) {
	typed := strings.Replace(sixLines, "four", "typed", 1)
	for name, c := range map[string]struct {
		write     Write
		meanwhile map[string]string
		line      int
	}{
		"the same line":      {swapText("a", "four", "FOUR"), map[string]string{"a.md": typed}, 4},
		"a deletion":         {Delete{ID: "a"}, map[string]string{"a.md": typed}, 4},
		"a path taken":       {put("new.md", "mine\n"), map[string]string{"new.md": "theirs\n"}, 1},
		"a move's new path":  {Move{From: "a", To: "new"}, map[string]string{"new.md": "theirs\n"}, 0},
		"a file that's gone": {appendTo("a", "x"), nil, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVault(t, map[string]string{"a.md": sixLines, "b.md": "b\n"})
			made, err := v.Batch(t.Context(), proposer, []Write{appendTo("b", "fine"), c.write}, WriteOptions{})
			v.must(err)
			for path, text := range c.meanwhile {
				v.write(path, text)
			}
			if c.meanwhile == nil {
				v.do(owner, Delete{ID: "a"})
			}
			before := v.disk()
			refusal := v.refuse(CodeMergeConflict, owner, Accept{Proposal: made.Proposal})
			if c.line > 0 && (len(refusal.Conflicts) != 1 || refusal.Conflicts[0].Line != c.line || !strings.Contains(refusal.Detail, fmt.Sprint("line ", c.line))) {
				t.Errorf("%+v", refusal)
			}
			v.holds(before)
			// Its proposer goes on from the files as they are.
			if next := v.do(proposer, appendTo("b", "next")); next.Proposal == made.Proposal || strings.Contains(next.Diff, "fine") {
				t.Errorf("%+v", next)
			}
			v.do(owner, Accept{Proposal: made.Proposal, Hunks: []string{hunkWith(t, v.proposal(made.Proposal).Files, "+fine")}})
		})
	}
}

func TestAProposerMayGiveTheHashThatItRead(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": sixLines})
	read := hashOf(sixLines)
	v.propose(Patch{ID: "a", IfMatch: read, Ops: swapText("a", "one", "ONE").Ops})
	v.propose(Patch{ID: "a", IfMatch: read, Ops: swapText("a", "three", "THREE").Ops})
	id := v.propose(Put{Path: "a.md", IfMatch: read, Content: []byte("one\ntwo\n3\nfour\nfive\nSIX\n")})
	v.refuse(CodeHashMismatch, proposer, Put{Path: "a.md", IfMatch: hashOf("other"), Content: []byte("x")})
	v.do(owner, Accept{Proposal: id})
	v.holds(map[string]string{"a.md": "ONE\ntwo\n3\nfour\nfive\nSIX\n"})
}

func TestProposalsJoinAndAreWithdrawn(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "#t\n", "b.md": "#t\n", "c.md": "c\n"})
	a, b, c := v.propose(appendTo("a", "x")), v.propose(appendTo("b", "y")), v.propose(put("c.md", "C\n"))
	if joined := v.propose(RenameTag{From: "t", To: "u"}); a == b || joined != a || v.proposal(b).ID != a || v.proposal(a).Writes != 3 {
		t.Errorf("%d and %d became %d: %+v", a, b, joined, v.proposal(a))
	}
	if v.propose(put("c.md", "c\n")); v.proposal(c).Status != "rejected" {
		t.Errorf("%+v", v.proposal(c))
	}
	if r := v.do(proposer, put("c.md", "c\n")); r.Action != "unchanged" || len(v.proposals(owner, "")) != 2 {
		t.Errorf("a write that changes nothing: %+v", r)
	}
	keyed := WriteOptions{IdempotencyKey: "k"}
	for range 2 {
		_, err := v.Write(t.Context(), proposer, appendTo("a", "z"), keyed)
		v.must(err)
	}
	_, err := v.Batch(t.Context(), owner, []Write{Accept{Proposal: b}, appendTo("c", "mine")}, keyed)
	v.must(err)
	v.do(owner, Undo{By: "owner", FromStart: true})
	v.holds(map[string]string{"a.md": "#u\nx\nz\n", "b.md": "#u\ny\n", "c.md": "c\n"})
}

func TestWhoSeesAProposal(t *testing.T) {
	v := newVault(t, map[string]string{"open/a.md": "# H\n", "shut/zebra.md": "zebra [[a#H]]\n"})
	scoped := Caller{Name: "guest", Propose: true, Allow: []string{"open"}}
	hidden := v.propose(appendTo("zebra", "zebra"))
	v.refuse(CodeNotFound, scoped, appendTo("zebra", "x"))
	replies := []any{v.do(scoped, RenameHeading{ID: "a", Section: "H", To: "I"}), v.do(scoped, Move{From: "a", To: "open/b"})}
	reviewer := Caller{Name: "ann", Allow: []string{"open"}}
	for _, c := range []Caller{scoped, reviewer} {
		list := v.proposals(c, "")
		if len(list) != 1 || strings.Contains(fmt.Sprint(list, replies), "zebra") {
			t.Errorf("%s sees %+v and %+v", c.Name, list, replies)
		}
		_, err := v.Proposal(t.Context(), c, hidden)
		wantCode(t, err, CodeNotFound)
	}
	if own := v.proposals(proposer, ""); len(own) != 1 || own[0].ID != hidden {
		t.Errorf("a proposer sees %+v", own)
	}
	v.refuse(CodeNotFound, reviewer, Accept{Proposal: hidden})
	_, err := v.Reject(t.Context(), reviewer, hidden, "", WriteOptions{})
	wantCode(t, err, CodeNotFound)
	v.do(reviewer, Accept{Proposal: v.proposals(scoped, "")[0].ID})
	v.holds(map[string]string{"open/b.md": "# I\n", "shut/zebra.md": "zebra [[b#I]]\n"})
}

func TestARejectionIsOfWhatWasShown(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n"})
	id := v.propose(appendTo("a", "x"))
	reject := func(c Caller, o WriteOptions) (Rejection, error) { return v.Reject(t.Context(), c, id, "no", o) }
	shown, err := reject(owner, WriteOptions{DryRun: true})
	v.must(err)
	v.propose(appendTo("a", "y"))
	_, err = reject(owner, WriteOptions{Plan: shown.Plan})
	wantCode(t, err, CodePlanChanged)
	_, err = reject(proposer, WriteOptions{})
	wantCode(t, err, CodeForbidden)
	for range 2 {
		if r, err := reject(owner, WriteOptions{IdempotencyKey: "k"}); err != nil || r.Status != "rejected" || r.Reason != "no" {
			t.Errorf("%+v, %v", r, err)
		}
	}
	_, err = reject(owner, WriteOptions{})
	wantCode(t, err, CodeAlreadyDecided)
	v.refuse(CodeAlreadyDecided, owner, Accept{Proposal: id})
	if next := v.do(proposer, appendTo("a", "z")); next.Proposal == id || strings.Contains(next.Diff, "x\n") {
		t.Errorf("a later edit builds on what was rejected: %+v", next)
	}
}

func TestProposalsAreBoundedAndPaged(t *testing.T) {
	v := newVault(t, nil, func(o *Options) { o.NoWatch = true })
	v.refuse(CodeTooLarge, proposer, PutFile{Path: "big.bin", Content: strings.NewReader(strings.Repeat("x", 16<<20+1))})
	const most = 200
	for i := range most {
		v.do(proposer, put(fmt.Sprint(i, ".md"), "x"))
	}
	v.refuse(CodeTooLarge, proposer, put("more.md", "x"))
	v.do(proposer, appendTo("7.md", "still"))
	v.do(Caller{Name: "other", Propose: true}, put("more.md", "x"))

	// Deciding those on one page skips none on the next.
	seen := 0
	for req := (ProposalsRequest{Page: Page{Limit: 70}, Status: "pending"}); ; {
		list, err := v.Proposals(t.Context(), owner, req)
		v.must(err)
		for _, p := range list.Proposals {
			_, err := v.Reject(t.Context(), owner, p.ID, "", WriteOptions{})
			v.must(err)
			seen++
		}
		if req.Cursor = list.NextCursor; req.Cursor == "" {
			break
		}
	}
	if kept := len(v.proposals(owner, "")); seen != most+1 || kept != most {
		t.Errorf("%d were listed, and %d are kept", seen, kept)
	}
}

func TestForgettingReachesProposals(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "plain\n", "b.md": "b\n"})
	const secret = "hunter2hunter2hunter2"
	made, err := v.Batch(t.Context(), proposer, []Write{appendTo("a", secret), appendTo("b", "kept")}, WriteOptions{IdempotencyKey: "k"})
	v.must(err)
	only := v.propose(put("never.md", secret))
	_, err = v.Forget(t.Context(), proposer, "a.md")
	wantCode(t, err, CodeForbidden)
	for _, path := range []string{"a.md", "never.md"} {
		_, err = v.Forget(t.Context(), owner, path)
		v.must(err)
	}
	_, err = v.Proposal(t.Context(), owner, only)
	wantCode(t, err, CodeNotFound)
	stored, err := os.ReadFile(filepath.Join(v.options.StateDir, "history", "history.db"))
	v.must(err)
	// The three are the secret in base64, wherever it starts.
	for _, form := range []string{secret, "aHVudGVyMmh1bnRl", "dW50ZXIyaHVudGVy", "bnRlcjJodW50ZXIy"} {
		if strings.Contains(string(stored), form) {
			t.Errorf("history still has %s", form)
		}
	}
	v.do(owner, Accept{Proposal: made.Proposal})
	v.holds(map[string]string{"a.md": "plain\n", "b.md": "b\nkept\n"})
}
