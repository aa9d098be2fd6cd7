package engine

import (
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

func TestAHitSaysThatItHasMoreLines(t *testing.T) {
	v := newVault(t, map[string]string{"three.md": strings.Repeat("- [ ] leek #t\n", 3), "four.md": strings.Repeat("- [ ] leek #t\n", 4), "dense.md": strings.Repeat("leek #t ", 9) + "\n- [ ] leek #t\n"})
	for query, want := range map[string][]string{
		"leek": {"dense.md", "four.md"}, "tag:t": {"dense.md", "four.md"}, "/le+k/": {"four.md"}, "task:leek": {"four.md"}, "path:four": nil,
	} {
		for _, snippets := range []string{"best", "all"} {
			found, err := v.Search(t.Context(), owner, SearchRequest{Query: query, Snippets: snippets, Sort: "path"})
			v.must(err)
			more := slice.Map(slices.DeleteFunc(found.Hits, func(h Hit) bool { return !h.More }), func(h Hit) string { return h.Path })
			if snippets == "best" && !slices.Equal(more, want) || snippets == "all" && len(more) > 0 {
				t.Errorf("%s with %s snippets says that %q have more", query, snippets, more)
			}
		}
	}
}
