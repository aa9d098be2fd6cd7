package engine

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

func itemsOf(r Result) []string {
	return slice.Map(r.Items, func(i Item) string { return strings.Join(strings.Fields(i.Kind+" "+i.From+" "+i.Path), " ") })
}

func TestAReplyTellsOfOtherFilesThatComeOrGo(t *testing.T) {
	v, bot := newVault(t, map[string]string{"a.md": "a\n", "l.md": "[[a]]\n", "d/x.md": "x\n", "d/y.md": "y\n"}), Caller{Name: "bot"}
	wantStrings(t, itemsOf(v.do(bot, Move{From: "a", To: "b"}))) // the other file is only updated
	wantStrings(t, itemsOf(v.do(bot, Delete{ID: "d", Folder: true})), "deleted d/x.md", "deleted d/y.md")
	v.do(bot, Put{Path: "n.md", Content: []byte("n\n")})
	for _, dryRun := range []bool{true, false} {
		r, err := v.Write(t.Context(), owner, Undo{By: "bot", FromStart: true}, WriteOptions{DryRun: dryRun})
		v.must(err)
		wantStrings(t, itemsOf(r), "moved b.md a.md", "created d/x.md", "created d/y.md", "updated l.md", "deleted n.md")
	}
}

func TestItemizeListsAnyWriteAndGivesDiffsInADryRun(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n", "l.md": "[[a]]\n"})
	for _, dryRun := range []bool{true, false} {
		r, err := v.Write(t.Context(), owner, Move{From: "a", To: "b"}, WriteOptions{DryRun: dryRun, Itemize: true})
		v.must(err)
		wantStrings(t, itemsOf(r), "moved a.md b.md", "updated l.md")
		if repair := r.Items[1]; !repair.Repair || strings.Contains(repair.Diff, "+[[b]]") != dryRun {
			t.Errorf("dry run %t: %+v", dryRun, repair)
		}
	}
}

func TestAReplyNamesNoFileThatExistsNeitherBeforeNorAfter(t *testing.T) {
	v, bot := newVault(t, map[string]string{"a.md": "a\n"}), Caller{Name: "bot"}
	v.do(bot, Put{Path: "n.md", Content: []byte("n\n")})
	v.do(bot, Delete{ID: "n"})
	r := v.do(owner, Undo{By: "bot", FromStart: true})
	wantStrings(t, append(itemsOf(r), r.Updated...))
}
