package engine

import (
	"fmt"
	"slices"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

func TestALinkToAnIgnoredFileIsSound(t *testing.T) {
	v := newVault(t, map[string]string{
		".syncdignore": "*.mp4\nArchive/\n", "media/Talk.mp4": "", "Archive/2019/Old.md": "",
		"d/a.md": "![[talk.mp4]] [[Old#Any]] [[2019/Old]] [o](../Archive/2019/Old.md) [all](../Archive)\n[[2020/Old]]\n![[later.mp4]]\n",
	})
	problems := func(c Caller, want string) {
		t.Helper()
		list, err := v.Problems(t.Context(), c, ProblemsRequest{})
		wantList(t, slices.Compact(slice.Map(list.Problems, describeProblem)), err, func(s string) string { return s }, want)
	}
	problems(owner, "d/a.md:2 broken_link; d/a.md:3 broken_link")
	v.write("media/later.mp4", "")
	problems(owner, "d/a.md:2 broken_link")
	problems(outsider, "d/a.md:1 broken_link; d/a.md:2 broken_link; d/a.md:3 broken_link")
}

func TestBrokenLinksCostTheSameHoweverManyIgnoredFilesShareTheirName(t *testing.T) {
	cost := func(n int) float64 {
		files := map[string]string{".syncdignore": "public/\n"}
		for i := range n {
			files[fmt.Sprintf("public/d%d/index.md", i)] = ""
			files[fmt.Sprintf("content/n%d.md", i)] = fmt.Sprintf("[broken](../gone/index.md) [sound](../public/d%d/index.md) [[d%[1]d/Index]]", i)
		}
		v := newVault(t, files)
		return testing.AllocsPerRun(1, func() {
			if list, err := v.Problems(t.Context(), owner, ProblemsRequest{}); err != nil || list.Total != n {
				t.Fatalf("got %+v, %v; want %d problems", list, err, n)
			}
		})
	}
	if small, large := cost(50), cost(200); large > 6*small {
		t.Errorf("%v allocations for 50 notes, and %v for 200", small, large)
	}
}
