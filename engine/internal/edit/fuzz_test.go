package edit

import (
	"math/rand/v2"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

// Whatever the frontmatter, an op on it is refused or leaves the body alone and
// the block sound.
func FuzzFrontmatterOps(f *testing.F) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 60 {
		f.Add(generatedFrontmatter(r))
	}
	f.Add("+++\nk0 = \"[[a]]\"\ntags = ['p']\n+++\n")
	f.Add("---\n? k0\n: [[a]]\ntags: !!seq [p, ? q]\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		n := note.Parse([]byte(text))
		for _, op := range []Op{set("k0", `["q",1]`), set("k0", `"v"`), set("k1", `["p"]`), unset("k0"), {Op: "add_tag", Tag: "t"}, {Op: "remove_tag", Tag: "p"}} {
			got, err := Apply([]byte(text), []Op{op})
			if after := note.Parse(got); err == nil && (frontmatterProblem(after) != nil || after.Text[after.Frontmatter.End:] != n.Text[n.Frontmatter.End:]) {
				t.Errorf("%s on %q gave %q", op.Op, text, got)
			}
		}
		if got, err := Relink(n, allTo(n, "it's, so")); err == nil && len(note.Parse(got).Links) != len(n.Links) {
			t.Errorf("relinking %q gave %q", text, got)
		}
	})
}
