package engine

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

var allOfReviewed = Undo{By: reviewed.Name, FromStart: true}

// undo makes an undo as the owner, and checks which paths it skips.
func (v *testVault) undo(w Undo, skipped ...string) Result {
	v.t.Helper()
	result := v.do(owner, w)
	wantStrings(v.t, slice.Map(result.Skipped, func(s Skipped) string { return s.Path }), skipped...)
	return result
}

func TestASecondUndoKeepsWhatWasDoneSinceTheFirst(t *testing.T) {
	for name, first := range map[string]func(v *testVault){
		"by the owner":  func(v *testVault) { v.do(owner, allOfReviewed) },
		"by the writer": func(v *testVault) { v.do(reviewed, allOfReviewed) },
		"of every hunk": func(v *testVault) { v.do(owner, hunksOf(allHunks(v.review())...)) },
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": "a\n", "b.md": "milk\neggs\n", "c.md": "c\n", "e.md": "e\n", "l.md": "[[c]]\n"})
			for _, w := range []Write{appendTo("a", "call Bo"), put("b.md", "eggs\n"), Move{From: "c", To: "d"}, Delete{ID: "e"}} {
				v.do(reviewed, w)
			}
			first(v)
			v.reopen()
			v.write("a.md", "a\ncall Bo\n")
			v.write("b.md", "oat milk\neggs\n")
			v.write("e.md", "e\nmine\n")
			v.do(owner, Move{From: "c", To: "d"})
			v.do(owner, Move{From: "e", To: "z"})
			want := v.disk()
			v.do(reviewed, put("n.md", "n\n"))
			wantStrings(t, outline(v.review()), "created n.md +n")
			v.undo(allOfReviewed)
			v.holds(want)
		})
	}
}

func TestUndoOfARevisionSaysThatItWasTakenBack(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n"})
	deletion := Undo{Revision: v.do(owner, Delete{ID: "a"}).Revision}
	v.undo(deletion)
	v.write("a.md", "a\nmine\n")
	v.do(owner, Move{From: "a", To: "z"})
	again := v.undo(deletion)
	v.holds(map[string]string{"z.md": "a\nmine\n"})
	if again.Action != "unchanged" || !strings.Contains(strings.Join(again.Warnings, ""), "taken back already") {
		t.Errorf("%+v", again)
	}
}

func TestAChangeStandsAgainOnceItsUndoIsUndone(t *testing.T) {
	for undos := 1; undos <= 4; undos++ {
		for _, by := range []Caller{owner, reviewed} {
			v := newLivedInVault(t)
			want := v.tree()
			v.do(reviewed, appendTo("top", "more"))
			v.do(reviewed, Move{From: "d", To: "x/y"})
			for w, left := allOfReviewed, undos; left > 0; left-- {
				w = Undo{Revision: v.do(by, w).Revision}
			}
			v.undo(allOfReviewed)
			v.wantTree(want)
		}
	}
}

func TestWhatAnUndoLeftStaysUndoable(t *testing.T) {
	const before, after = "1\n2\n3\n4\n5\n", "one\n2\n3\n4\nfive\n"
	for name, leave := range map[string]func(v *testVault){
		"a change that it skipped": func(v *testVault) {
			v.write("a.md", "mine\n2\n3\n4\nfive\n")
			v.undo(allOfReviewed, "a.md")
			v.write("a.md", after)
		},
		"a hunk that was not chosen": func(v *testVault) { v.undo(hunksOf(hunkWith(v.t, v.review(), "+one"))) },
		"a hunk that was brought back": func(v *testVault) {
			first := v.undo(hunksOf(hunkWith(v.t, v.review(), "+one")))
			v.undo(hunksOf(hunkWith(v.t, v.review(), "+five")))
			v.undo(Undo{Revision: first.Revision})
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": before, "b.md": "b\n"})
			_, err := v.Batch(t.Context(), reviewed, []Write{put("a.md", after), appendTo("b", "more")}, WriteOptions{})
			v.must(err)
			leave(v)
			v.undo(allOfReviewed)
			v.holds(map[string]string{"a.md": before, "b.md": "b\n"})
		})
	}
}

func TestUndoOfAWriterWhoHasUndoneSomeOfItsWork(t *testing.T) {
	t.Run("from before the start", func(t *testing.T) {
		v := newVault(t, map[string]string{"a.md": "a\n"})
		start := v.do(reviewed, appendTo("a", "early")).Revision
		v.do(reviewed, appendTo("a", "late"))
		v.do(reviewed, allOfReviewed)
		v.undo(Undo{By: reviewed.Name, Since: start})
		v.holds(map[string]string{"a.md": "a\nearly\n"})
	})
	t.Run("with its own newer link", func(t *testing.T) {
		v := newVault(t, map[string]string{"a.md": "a\n"})
		moved := v.do(reviewed, Move{From: "a", To: "b"})
		v.do(reviewed, put("n.md", "[[b]]\n"))
		v.do(reviewed, Undo{Revision: moved.Revision})
		v.undo(allOfReviewed)
		v.holds(map[string]string{"a.md": "a\n"})
	})
	t.Run("with another's newer link", func(t *testing.T) {
		v := newVault(t, map[string]string{"a.md": "a\n"})
		moved := v.do(reviewed, Move{From: "a", To: "b"})
		v.write("n.md", "[[b]]\n")
		v.do(reviewed, Undo{Revision: moved.Revision})
		v.undo(allOfReviewed)
		v.holds(map[string]string{"a.md": "a\n", "n.md": "[[a]]\n"})
	})
}

func TestAChangeStandsAgainOnceAHunkOfItsUndoIsTakenBack(t *testing.T) {
	v, person := newVault(t, map[string]string{"a.md": "1\n2\n3\n4\n5\n6\n7\n8\n"}), Caller{Name: "person"}
	v.do(reviewed, put("a.md", "y\n1\n2\n3\n4\n5\n6\n7\n8\nx\n"))
	v.do(person, allOfReviewed)
	work, err := v.Review(t.Context(), owner, ReviewRequest{By: person.Name, Since: "0"})
	v.must(err)
	v.do(owner, Undo{By: person.Name, FromStart: true, Hunks: new(allHunks(work.Files)[:1])})
	wantStrings(t, outline(v.review()), "updated a.md +y")
	v.undo(allOfReviewed)
	v.holds(map[string]string{"a.md": "1\n2\n3\n4\n5\n6\n7\n8\n"})
}

func TestAChangeThatWasInNoHunkStaysUndoable(t *testing.T) {
	for how, rewritten := range map[string]string{"reworded": "uno\n2\n3\njunk\n", "removed": "one\n2\n3\njunk\n"} {
		t.Run(how, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": "one\n2\n3\n"})
			v.do(reviewed, put("a.md", "one WRONG\n2\n3\n"))
			v.do(reviewed, appendTo("a", "junk"))
			other := v.do(Caller{Name: "other"}, put("a.md", rewritten))
			v.do(owner, hunksOf(allHunks(v.review())...))
			v.undo(Undo{Revision: other.Revision})
			v.undo(allOfReviewed)
			v.holds(map[string]string{"a.md": "one\n2\n3\n"})
		})
	}
}

// If it took back its own last undo too, each round would double the next one's work.
func TestAWriterWhoUndoesAllOfItsWorkTakesBackOnlyWhatStands(t *testing.T) {
	v, bot := newVault(t, map[string]string{"d/a.md": "a", "n.md": "[a](d/a.md)"}), Caller{Name: "bot"}
	before := v.disk()
	for round := range 3 {
		start := v.revision()
		done, err := v.Batch(t.Context(), bot, []Write{Move{From: "d/a.md", To: "b.md"}, Move{From: "n.md", To: "d/n.md"}}, WriteOptions{})
		v.must(err)
		undone := v.do(bot, Undo{By: bot.Name, FromStart: true})
		if v.holds(before); undone.Revision-done.Revision != done.Revision-start {
			t.Fatalf("round %d takes back %d changes with %d", round, done.Revision-start, undone.Revision-done.Revision)
		}
	}
}

func TestUndosThatCrossedInOneLineGoBackInOrder(t *testing.T) {
	v, bot := newVault(t, map[string]string{"d/a.md": "a", "s/b.md": "b", "top.md": "[[a]] [b](s/b.md)\n"}), Caller{Name: "bot"}
	before := v.disk()
	first, second := v.do(bot, Move{From: "s", To: "e"}), v.do(bot, Move{From: "d/a.md", To: "m"})
	v.do(bot, Undo{Revision: first.Revision})
	v.do(bot, put("a.md", "a namesake"))
	v.do(bot, Undo{Revision: second.Revision})
	v.undo(Undo{By: bot.Name, FromStart: true})
	v.holds(before)
}

func TestAnEditThatWasUndoneMakesNoLinkANewerOne(t *testing.T) {
	v, bot := newVault(t, map[string]string{"s/b.md": "", "c.md": "c", "top.md": "[[later]] [b](s/b.md)\n"}), Caller{Name: "bot"}
	before := v.disk()
	v.do(bot, Move{From: "c.md", To: "later.md"})
	v.undo(Undo{Revision: v.do(bot, put("top.md", "other text")).Revision})
	v.do(bot, Move{From: "s", To: "e"})
	v.undo(Undo{By: bot.Name, FromStart: true})
	v.holds(before)
}
