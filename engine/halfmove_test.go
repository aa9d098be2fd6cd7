package engine

import (
	"slices"
	"strings"
	"testing"
)

func TestChoosingOnlyTheHunkThatRemovesMovedTextWarns(t *testing.T) {
	merge, extract := Merge{From: "Ash", Into: "Kiln"}, Extract{ID: "Ash", Section: "Grey", To: "Grey"}
	for name, c := range map[string]struct {
		write   Write
		accepts bool     // else the hunks are taken back
		chosen  []string // the files whose hunks are chosen
		warnsOf string   // the file that the text does not reach
	}{
		"a merge's deletion is accepted":    {merge, true, []string{"Ash.md"}, "Kiln.md"},
		"a merge's addition is accepted":    {merge, true, []string{"Kiln.md"}, ""},
		"both halves are accepted":          {merge, true, []string{"Ash.md", "Kiln.md"}, ""},
		"an extraction's cut is accepted":   {extract, true, []string{"Ash.md"}, "Grey.md"},
		"a merge's addition is taken back":  {merge, false, []string{"Kiln.md"}, "Ash.md"},
		"a merge's deletion is taken back":  {merge, false, []string{"Ash.md"}, ""},
		"both halves are taken back":        {merge, false, []string{"Ash.md", "Kiln.md"}, ""},
		"the extracted note is taken back":  {extract, false, []string{"Grey.md"}, "Ash.md"},
		"an extraction's cut is taken back": {extract, false, []string{"Ash.md"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, mergedVault)
			hunks := func(files []FileDiff) []string {
				return allHunks(slices.DeleteFunc(files, func(f FileDiff) bool { return !slices.Contains(c.chosen, f.Path) }))
			}
			var part Write
			if c.accepts {
				id := v.propose(c.write)
				part = Accept{Proposal: id, Hunks: hunks(v.proposal(id).Files)}
			} else {
				v.do(reviewed, c.write)
				part = hunksOf(hunks(v.review())...)
			}
			for _, dry := range []bool{true, false} {
				r, err := v.Write(t.Context(), owner, part, WriteOptions{DryRun: dry})
				v.must(err)
				if said := strings.Join(r.Warnings, "\n"); (said == "") != (c.warnsOf == "") || !strings.Contains(said, c.warnsOf) {
					t.Errorf("dry run %v: %q", dry, r.Warnings)
				}
			}
		})
	}
}
