package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryClashWithAnEditorsTextIsListed(t *testing.T) {
	const clashes = 100
	text := func(word string) string {
		var b strings.Builder
		for i := range clashes {
			fmt.Fprintf(&b, "kept %d\nalso kept %d\n%s %d\n", i, i, word, i)
		}
		return b.String()
	}
	v := newVault(t, map[string]string{"n.md": text("old")})
	base := Ancestor{Text: text("old"), Revision: v.revision()}
	v.do(owner, put("n.md", text("theirs")))
	reply, err := v.CatchUp(t.Context(), owner, CatchUpRequest{Path: "n.md", Text: "a new first line\n" + text("mine"), Base: &base})
	if v.must(err); len(reply.Clashes) != clashes {
		t.Fatalf("%d clashes are listed, want %d", len(reply.Clashes), clashes)
	}
	for i, at := range reply.Clashes {
		if want := 3*i + 3; at.Start.Line != want {
			t.Errorf("clash %d is at line %d, want %d", i, at.Start.Line, want)
		}
	}
}
