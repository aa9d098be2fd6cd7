package engine

import (
	"fmt"
	"testing"
)

func TestAReplaceSaysWhichLinksItRespellsAndBreaks(t *testing.T) {
	v := newVault(t, map[string]string{
		"open/a.md":      "[[color]] first\n[[colour]]\n[[b#Grey]] [[b#Mould]]\n[[never]]\n",
		"open/b.md":      "# Grey\n# Mould\n",
		"open/colour.md": "", "shut/hidden.md": "",
	})
	bot := Caller{Name: "bot", Allow: []string{"open"}}
	replace := func(find, content string) []Op { return []Op{{Op: "replace", Find: find, Content: content, All: true}} }
	for _, c := range []struct {
		write Write
		want  string
	}{
		{Patch{ID: "a", Ops: replace("colour", "color")}, "[{open/a.md 2 color}]"},
		{PatchWhere{Query: "colour", Ops: replace("colour", "color")}, "[{open/a.md 2 color}]"},
		{Patch{ID: "a", Ops: replace("colour", "hidden")}, "[{open/a.md 2 hidden}]"},
		{Patch{ID: "a", Ops: replace("Grey", "Gray")}, "[{open/a.md 3 b#Gray}]"},
		{PatchWhere{Query: "Grey", Ops: replace("Grey", "Gray")}, "[]"},
		{Patch{ID: "a", Ops: replace("colour", "b")}, "[]"},
		{Patch{ID: "a", Ops: replace("never", "ever")}, "[]"},
		{Patch{ID: "a", Ops: replace("[[colour]]", "[[unwritten]]\n[[colour]]")}, "[]"},
	} {
		for _, dry := range []bool{true, false} {
			result, err := v.Write(t.Context(), bot, c.write, WriteOptions{DryRun: dry})
			if v.must(err); fmt.Sprint(result.BrokenLinks) != c.want || result.BrokenCount != len(result.BrokenLinks) {
				t.Errorf("%+v: %v", c.write, result.BrokenLinks)
			}
			if !dry {
				v.do(bot, Undo{Revision: result.Revision})
			}
		}
	}
}
