package engine

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
)

var ann, bob = Caller{Name: "Ann"}, Caller{Name: "Bob"}

func (v *testVault) overwritten(c Caller) []Problem {
	v.t.Helper()
	list, err := v.Problems(v.t.Context(), c, ProblemsRequest{Page: Page{Limit: 100}, Kind: "overwritten_edit"})
	v.must(err)
	return list.Problems
}

// wantLost rescans, and checks the list, given as "path:line by" in order.
func (v *testVault) wantLost(c Caller, want ...string) {
	v.t.Helper()
	v.sync()
	var got []string
	for _, p := range v.overwritten(c) {
		got = append(got, fmt.Sprintf("%s:%d %s", p.Path, p.Line, p.By))
	}
	if strings.Join(got, ", ") != strings.Join(want, ", ") {
		v.t.Fatalf("overwritten: %q, want %q", got, want)
	}
}

func unwatched(o *Options) { o.NoWatch = true }

// withLostAppend returns a vault in which a save has just lost Ann's line of a.md.
func withLostAppend(t *testing.T) (*testVault, uint64) {
	v := newVault(t, map[string]string{"a.md": "- one\n"}, unwatched)
	revision := v.do(ann, appendTo("a.md", "- from Ann")).Revision
	v.write("a.md", "- one\n- typed\n")
	return v, revision
}

func TestEveryKindOfOverwrittenWriteIsListedAndReapplied(t *testing.T) {
	const old = "---\nstatus: draft\n---\nsee [[b]]\n\nthe sky is blue\n\n- one\n"
	for name, c := range map[string]struct {
		write Write
		line  int
		want  string
	}{
		"append":      {appendTo("a.md", "- two"), 9, old + "- typed\n- two\n"},
		"replacement": {put("a.md", strings.Replace(old, "blue", "green", 1)), 6, strings.Replace(old, "blue", "green", 1) + "- typed\n"},
		"deletion":    {put("a.md", strings.Replace(old, "see [[b]]\n", "", 1)), 4, strings.Replace(old, "see [[b]]\n", "", 1) + "- typed\n"},
		"property": {
			Patch{ID: "a.md", Ops: []Op{{Op: "set_property", Key: "status", Value: []byte(`"done"`)}}},
			2, strings.Replace(old, "draft", "done", 1) + "- typed\n",
		},
		"link repair": {Move{From: "b.md", To: "c.md"}, 4, strings.Replace(old, "[[b]]", "[[c]]", 1) + "- typed\n"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": old, "b.md": "b\n"}, unwatched)
			v.do(ann, c.write)
			v.write("a.md", old+"- typed\n")
			listed := fmt.Sprintf("a.md:%d Ann", c.line)
			v.wantLost(owner, listed)
			reapply := Reapply{Revision: v.overwritten(owner)[0].Revision}
			dry, err := v.Write(t.Context(), ann, reapply, WriteOptions{DryRun: true})
			if v.must(err); dry.Diff == "" || v.read("a.md") != old+"- typed\n" {
				t.Fatalf("a dry run gave %+v and left %q", dry, v.read("a.md"))
			}
			v.wantLost(owner, listed)

			done := v.do(ann, reapply)
			v.wantLost(owner)
			if again := v.do(ann, reapply); again.Action != "unchanged" || v.read("a.md") != c.want {
				t.Fatalf("the second time was %s, and left %q", again.Action, v.read("a.md"))
			}
			if v.do(ann, Undo{Revision: done.Revision}); v.read("a.md") != old+"- typed\n" {
				t.Fatalf("undo left %q", v.read("a.md"))
			}
		})
	}
}

func TestOneSaveLosesTheWritesOfSeveralAgents(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "- one\n"}, unwatched)
	v.do(ann, appendTo("a.md", "- seen"))
	first, second := v.do(ann, appendTo("a.md", "- from Ann")), v.do(bob, appendTo("a.md", "- from Bob"))
	v.write("a.md", "- one\n- seen\n- typed\n")
	v.wantLost(owner, "a.md:3 Ann", "a.md:3 Bob")
	for _, want := range []int{1, 0} {
		if told, err := v.TakeOverwritten(t.Context(), bob); err != nil || len(told) != want || want == 1 && told[0].Revision != second.Revision {
			t.Fatalf("Bob was told %+v, %v; want %d", told, err, want)
		}
		v.reopen()
	}
	_, err := v.Batch(t.Context(), owner, []Write{Reapply{Revision: first.Revision}, Reapply{Revision: second.Revision}}, WriteOptions{})
	if v.must(err); v.read("a.md") != "- one\n- seen\n- typed\n- from Ann\n- from Bob\n" {
		t.Fatalf("got %q", v.read("a.md"))
	}
	v.wantLost(owner)
}

func TestAnOverwrittenEditIsFoundHoweverTheSaveIs(t *testing.T) {
	for name, find := range map[string]func(*testVault){
		"at the next start":     func(v *testVault) { v.reopen() },
		"before the next write": func(v *testVault) { v.do(bob, appendTo("a.md", "- from Bob")) },
		"by a read": func(v *testVault) {
			_, err := v.Read(v.t.Context(), owner, ReadRequest{ID: "a.md"})
			v.must(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			v, revision := withLostAppend(t)
			find(v)
			if got := v.overwritten(owner); len(got) != 1 || got[0].Revision != revision {
				t.Fatalf("got %+v", got)
			}
		})
	}
}

func TestASlowSaveIsJudgedWhole(t *testing.T) {
	for name, begin := range map[string]func(*testVault){
		"emptied": func(v *testVault) { v.write("a.md", "") },
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": "- one\n"}, unwatched)
			v.do(ann, appendTo("a.md", "- fire the kiln today"))
			v.do(bob, appendTo("a.md", "- from Bob"))
			begin(v)
			v.sync()
			v.write("a.md", "- one\n- fire the big kiln today\n")
			v.sync()
			v.wantLost(owner, "a.md:2 Bob")
		})
	}
}

func TestWhatEndsAnOverwrittenEdit(t *testing.T) {
	for name, end := range map[string]func(v *testVault, revision uint64){
		"dismissing": func(v *testVault, revision uint64) {
			_, err := v.Dismiss(v.t.Context(), owner, revision, true)
			v.must(err)
			v.wantLost(owner, "a.md:4 Ann")
			_, err = v.Dismiss(v.t.Context(), owner, revision, false)
			v.must(err)
		},
		"typing it again": func(v *testVault, _ uint64) { v.write("a.md", "- from Ann\n- one\n") },
		"forgetting": func(v *testVault, _ uint64) {
			_, err := v.Forget(v.t.Context(), owner, "a.md")
			v.must(err)
		},
		"a week": func(v *testVault, _ uint64) {
			var days atomic.Int64
			days.Store(6)
			v.seams.now = func() time.Time { return time.Now().AddDate(0, 0, int(days.Load())) }
			v.reopen()
			v.wantLost(owner, "a.md:4 Ann")
			days.Store(8)
		},
	} {
		t.Run(name, func(t *testing.T) {
			v, revision := withLostAppend(t)
			v.wantLost(owner, "a.md:2 Ann")
			v.reopen(func() { v.write("a.md", "# Title\n\n- one\n- typed\n") })
			v.wantLost(owner, "a.md:4 Ann")
			end(v, revision)
			v.wantLost(owner)
			v.reopen()
			v.wantLost(owner)
			_, err := v.Dismiss(t.Context(), owner, revision, false)
			wantCode(t, err, CodeNotFound)
		})
	}
}

func TestAnOverwrittenEditFollowsItsNoteAndKeepsToAScope(t *testing.T) {
	v, revision := withLostAppend(t)
	guest := Caller{Name: "Ann", Allow: []string{"open"}}
	v.do(owner, Move{From: "a.md", To: "shut/a.md"})
	v.wantLost(owner, "shut/a.md:2 Ann")
	v.wantLost(guest)
	if told, err := v.TakeOverwritten(t.Context(), guest); err != nil || len(told) > 0 {
		t.Fatalf("a guest was told %+v, %v", told, err)
	}
	v.refuse(CodeNotFound, guest, Reapply{Revision: revision})
	_, err := v.Dismiss(t.Context(), guest, revision, false)
	wantCode(t, err, CodeNotFound)
	_, err = v.Dismiss(t.Context(), Caller{ReadOnly: true}, revision, false)
	wantCode(t, err, CodeReadOnly)

	v.rename("shut/a.md", "open/b.md")
	v.wantLost(guest, "open/b.md:2 Ann")
	if v.do(guest, Reapply{Revision: revision}); v.read("open/b.md") != "- one\n- typed\n- from Ann\n" {
		t.Fatalf("got %q", v.read("open/b.md"))
	}
}

func TestReapplyRefuses(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "the sky is blue\n"}, unwatched)
	revision := v.do(ann, put("a.md", "the sky is green\n")).Revision
	v.write("a.md", "the sky is blue today\n")
	if refusal := v.refuse(CodeMergeConflict, ann, Reapply{Revision: revision}); len(refusal.Conflicts) != 1 || v.read("a.md") != "the sky is blue today\n" {
		t.Fatalf("%+v left %q", refusal, v.read("a.md"))
	}
	v.wantLost(owner, "a.md:1 Ann")
	v.refuse(CodeInvalidRequest, ann, Reapply{})
	v.refuse(CodeInvalidRequest, ann, Reapply{Revision: revision + 1}) // the save
	v.refuse(CodeNotFound, ann, Reapply{Revision: revision + 9})
	v.must(os.Remove(v.abs("a.md")))
	v.wantLost(owner)
	v.refuse(CodeNotFound, ann, Reapply{Revision: revision})
}

func TestManyNotesReplacedAtOnceAreOneProblem(t *testing.T) {
	v, _ := withLostAppend(t)
	v.sync()
	var writes []Write
	for i := range 30 {
		writes = append(writes, put(fmt.Sprintf("n%02d.md", i), "by Bob\n"))
	}
	_, err := v.Batch(t.Context(), bob, writes, WriteOptions{})
	v.must(err)
	v.reopen(func() {
		for i := range 30 {
			v.write(fmt.Sprintf("n%02d.md", i), fmt.Sprintf("another branch %d\n", i))
		}
	})
	got := v.overwritten(owner)
	if len(got) != 2 || got[0].By != "Ann" || !strings.HasPrefix(got[1].Message, "30 notes") {
		t.Fatalf("got %+v", got)
	}
	if done, err := v.Dismiss(t.Context(), owner, got[1].Revision, false); err != nil || done.Writes != 30 {
		t.Fatalf("%+v, %v", done, err)
	}
	v.wantLost(owner, "a.md:2 Ann")
}

func TestAStartDoesNotJudgeAgainWhatTheLastRunHad(t *testing.T) {
	files := map[string]string{}
	for i := range 1000 {
		files[fmt.Sprint(i, ".md")] = ""
	}
	v := newVault(t, files)
	v.must(v.overwrites.CatchUp(t.Context()))
	v.reopen()
	v.must(v.history.View(func(tx *history.Tx) error {
		if _, judged := tx.Overwrites(); judged != v.revision() {
			t.Errorf("it starts after revision %d of %d", judged, v.revision())
		}
		return nil
	}))
}
