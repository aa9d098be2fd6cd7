package engine

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

func TestUndoOfAWriterLeavesJustThePersonsChanges(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			const notes, lines = 20, 8
			r := rand.New(rand.NewPCG(seed, 9))
			want, at := map[string]string{}, map[int]string{}
			for i := range notes {
				at[i] = fmt.Sprintf("n%d.md", i)
				want[at[i]] = fmt.Sprintf("---\nkind: note\n---\n[[n%d]]\n", (i+1)%notes)
				for line := range lines {
					want[at[i]] += fmt.Sprintf("bot line %d.\nown line %d.\n", line, line)
				}
			}
			v, bot := newVault(t, want), Caller{Name: "bot"}
			start := v.revision()
			for step := range 100 {
				alive := slices.Sorted(maps.Keys(at))
				i, line := alive[r.IntN(len(alive))], r.IntN(lines)
				person := strings.NewReplacer(fmt.Sprintf("own line %d.", line), fmt.Sprintf("own line %d. typed %d", line, step))
				home := fmt.Sprintf("n%d.md", i)
				want[home] = person.Replace(want[home])
				v.write(at[i], person.Replace(v.read(at[i])))

				i = alive[r.IntN(len(alive))]
				switch kind := r.IntN(10); {
				case kind == 0:
					v.do(bot, Delete{ID: at[i]})
					delete(at, i)
				case kind < 3:
					at[i] = v.do(bot, Move{From: at[i], To: fmt.Sprintf("moved/%d/m%d", r.IntN(3), step)}).Path
				case kind < 4:
					v.do(bot, Create{Title: fmt.Sprint("made ", step)})
				case kind < 6:
					v.do(bot, appendTo(at[i], fmt.Sprint("added ", step)))
				case kind < 7:
					v.do(bot, Patch{ID: at[i], Ops: []Op{{Op: "add_tag", Tag: fmt.Sprint("t", step)}}})
				default:
					find := fmt.Sprintf("bot line %d.", r.IntN(lines))
					v.do(bot, Patch{ID: at[i], Ops: []Op{{Op: "replace", Find: find, Content: fmt.Sprint(find, " changed ", step)}}})
				}
			}
			if result := v.do(owner, Undo{By: "bot", Since: start}); len(result.Skipped) > 0 {
				t.Errorf("skipped %+v", result.Skipped)
			}
			if got := v.disk(); !maps.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
			v.agree()
		})
	}
}

func TestUndoReportsWhatItMustLeave(t *testing.T) {
	v, bot := newVault(t, map[string]string{"a.md": "1\n2\n", "gone.md": "g\n"}), Caller{Name: "bot"}
	v.do(bot, put("a.md", "1\nbot\n"))
	v.do(bot, put("made.md", "bot\n"))
	v.do(bot, Delete{ID: "gone"})
	after := map[string]string{"a.md": "1\nperson\n", "made.md": "bot\nperson\n", "gone.md": "another\n"}
	for path, content := range after {
		v.write(path, content)
	}
	result := v.do(owner, Undo{By: "bot", FromStart: true})
	wantStrings(t, slice.Map(result.Skipped, func(s Skipped) string { return s.Path }), "gone.md", "made.md", "a.md")
	if result.Action != "unchanged" || !maps.Equal(v.disk(), after) {
		t.Fatalf("%+v, %q", result, v.disk())
	}
	v.refuse(CodeInvalidRequest, owner, Undo{})
	v.refuse(CodeInvalidRequest, owner, Undo{Revision: 1})
	v.refuse(CodeNotFound, owner, Undo{Revision: 999})
}

func TestUndoOfAMoveTakesNewerLinksAlong(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n", "n.md": "[[a]]\n\n", "waiting.md": "[[b]]\n"})
	moved := v.do(owner, Move{From: "a", To: "b"})
	v.write("n.md", v.read("n.md")+"again [[b]]\n")
	v.write("new.md", "[[b]]\n")
	v.do(owner, Undo{Revision: moved.Revision})
	if want := map[string]string{"a.md": "a\n", "n.md": "[[a]]\n\nagain [[a]]\n", "new.md": "[[a]]\n", "waiting.md": "[[b]]\n"}; !maps.Equal(v.disk(), want) {
		t.Fatalf("%q", v.disk())
	}
}

func TestOneUndoBringsBackAMassDeletion(t *testing.T) {
	files := map[string]string{"d/rain gauge.md": "1", "d/rain_gauge.md": "2", "d/empty.md": ""}
	for i := range 30 {
		files[fmt.Sprintf("d/%d/n.md", i)] = fmt.Sprint("note ", i)
	}
	v := newVault(t, files)
	v.remove("d")
	if v.do(owner, Undo{By: ByDisk, FromStart: true}); !maps.Equal(v.disk(), files) {
		t.Fatalf("%q", v.disk())
	}
	v.agree()
}

func TestUndoNamesNoPathThatAFileOnlyPassedThrough(t *testing.T) {
	v, bot := newVault(t, map[string]string{"a.md": "a\n"}), Caller{Name: "bot"}
	for _, w := range []Write{Move{From: "a", To: "b"}, Move{From: "b", To: "c"}, appendTo("c", "x")} {
		v.do(bot, w)
	}
	wantStrings(t, v.do(owner, Undo{By: "bot", FromStart: true}).Updated, "a.md")
}

func TestLinksStayWithAMoveThatCannotBeTakenBack(t *testing.T) {
	v := newVault(t, map[string]string{"d/a.md": "[n](../n.md)\n", "d/c.md": "c\n", "n.md": "[[d/a]] [c](d/c.md)\n"})
	moved := v.do(owner, Move{From: "d", To: "e/f"})
	v.write("d/a.md", "another note\n")
	wantStrings(t, slice.Map(v.do(owner, Undo{Revision: moved.Revision}).Skipped, func(s Skipped) string { return s.Path }), "e/f/a.md")
	want := map[string]string{"e/f/a.md": "[n](../../n.md)\n", "d/a.md": "another note\n", "d/c.md": "c\n", "n.md": "[[f/a]] [c](d/c.md)\n"}
	if !maps.Equal(v.disk(), want) {
		t.Fatalf("%q", v.disk())
	}
}

func TestAScopedUndoTakesLinkRepairsOnlyWithTheirMove(t *testing.T) {
	v := newVault(t, map[string]string{"open/a.md": "a", "open/n.md": "[[x]]", "private/x.md": "[[a]]"})
	bot := Caller{Name: "bot", Allow: []string{"open"}}
	moved := v.do(bot, Move{From: "a", To: "open/b"})
	v.do(bot, Undo{Revision: v.do(bot, Undo{Revision: moved.Revision}).Revision})
	wantStrings(t, []string{v.read("open/b.md"), v.read("private/x.md")}, "a", "[[b]]")

	v.do(bot, Undo{Revision: v.do(owner, Move{From: "x", To: "private/y"}).Revision})
	wantStrings(t, []string{v.read("open/n.md")}, "[[y]]")
}

func TestUndoMakesNoPairOfNamesThatDifferOnlyInCase(t *testing.T) {
	v := newVault(t, map[string]string{"barn.md": "old"})
	deleted := v.do(owner, Delete{ID: "barn"})
	v.do(owner, put("Barn.md", "new"))
	if result := v.do(owner, Undo{Revision: deleted.Revision}); len(result.Skipped) != 1 || len(v.disk()) != 1 {
		t.Fatalf("%+v, %q", result, v.disk())
	}
}
