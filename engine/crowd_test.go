package engine

import (
	"fmt"
	"runtime"
	"testing"
)

// Each case does work for every one of n notes, so it may cost in proportion to n.
func TestWorkOnACrowdOfNotesIsNotQuadratic(t *testing.T) {
	const template = "---\npermalink: same\n---\n"
	dry := WriteOptions{DryRun: true}
	costs := func(n int) map[string]float64 {
		files := map[string]string{}
		var moves []Write
		for i := range n {
			files[fmt.Sprintf("d/%04d.md", i)] = template
			files[fmt.Sprintf("d/seen/%04d.md", i)] = template
			files[fmt.Sprintf("e/e%d.md", i)] = "[[One]] [[Two]] [[Three]] [[Four]] [[Five]] [[Six]]"
			moves = append(moves, Move{From: fmt.Sprintf("e/e%d.md", i), To: "f/"})
		}
		v := newVault(t, files, func(o *Options) { o.NoWatch = true })
		problems := func(c Caller) error {
			_, err := v.Problems(t.Context(), c, ProblemsRequest{Kind: "duplicate_permalink"})
			return err
		}
		costs := map[string]float64{}
		for what, do := range map[string]func() error{
			"problems":            func() error { return problems(owner) },
			"problems in a scope": func() error { return problems(Caller{Name: "bot", Allow: []string{"D/Seen"}}) },
			"a folder move":       func() error { _, err := v.Write(t.Context(), owner, Move{From: "d", To: "g"}, dry); return err },
			"a batch of moves":    func() error { _, err := v.Batch(t.Context(), owner, moves, dry); return err },
		} {
			costs[what] = testing.AllocsPerRun(1, func() { v.must(do()) })
		}
		return costs
	}
	few := costs(30)
	for what, many := range costs(240) {
		if t.Log(what, few[what], many); many > 12*few[what] {
			t.Errorf("%s: 8 times the notes take %.0f times the allocations", what, many/few[what])
		}
	}
}

func TestDeletingAFolderDoesNotListItForEachFile(t *testing.T) {
	bytesPerFile := func(n int) uint64 {
		files := map[string]string{}
		for i := range n {
			files[fmt.Sprintf("d/%d.md", i)] = ""
		}
		v := newVault(t, files, noWatch)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := v.Write(t.Context(), owner, Delete{ID: "d", Folder: true}, WriteOptions{DryRun: true})
		runtime.ReadMemStats(&after)
		v.must(err)
		return (after.TotalAlloc - before.TotalAlloc) / uint64(n)
	}
	if few, many := bytesPerFile(100), bytesPerFile(1000); many > 2*few {
		t.Errorf("each of 100 files takes %d bytes, and each of 1,000 takes %d", few, many)
	}
}

func TestAMoveRepairsWhatItsBatchHasWritten(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a", "b.md": "b", "c.md": "c", "n.md": "n"})
	_, err := v.Batch(t.Context(), owner, []Write{
		put("m.md", "[[a]] [[c]]"), Move{From: "a", To: "a2"},
		put("n.md", "[[b]] [[a2]]"), Move{From: "m", To: "m2"}, Move{From: "b", To: "b2"}, Move{From: "c", To: "c2"}, Move{From: "a2", To: "a3"},
	}, WriteOptions{})
	v.must(err)
	wantStrings(t, []string{v.read("m2.md"), v.read("n.md")}, "[[a3]] [[c2]]", "[[b2]] [[a3]]")
}
