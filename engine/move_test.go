package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
)

func TestMoveRepairsLinks(t *testing.T) {
	for _, tc := range []struct {
		name          string
		before, after map[string]string
		move          Move
	}{
		{"every form keeps its shape",
			map[string]string{"a/Kiln.md": "", "n.md": "[[a/Kiln#Heat|hot]] ![[Kiln#^k1]] [k](/a/Kiln.md) `[[Kiln]]`"},
			map[string]string{"b/Oven.md": "", "n.md": "[[Oven#Heat|hot]] ![[Oven#^k1]] [k](/b/Oven.md) `[[Kiln]]`"},
			Move{From: "a/Kiln.md", To: "b/Oven.md"}},
		{"a link that still leads there stays",
			map[string]string{"a/Kiln.md": "", "n.md": "[[kiln]]"},
			map[string]string{"b/Kiln.md": "", "n.md": "[[kiln]]"},
			Move{From: "Kiln", To: "b/"}},
		{"a title does not excuse a link that Obsidian would lose",
			map[string]string{"Kiln.md": "---\ntitle: Kiln\n---\n", "n.md": "[[Kiln]]"},
			map[string]string{"Oven.md": "---\ntitle: Kiln\n---\n", "n.md": "[[Oven]]"},
			Move{From: "Kiln", To: "Oven"}},
		{"a third note's link is not captured",
			map[string]string{"deep/Pond.md": "1", "x.md": "2", "n.md": "[[Pond]] [[x]]"},
			map[string]string{"deep/Pond.md": "1", "Pond.md": "2", "n.md": "[[deep/Pond]] [[Pond]]"},
			Move{From: "x", To: "Pond"}},
		{"the moved note's relative links",
			map[string]string{"a/n.md": "[s](sib.md) [[./sib]] ![](../p%20q.png)", "a/sib.md": "", "p q.png": ""},
			map[string]string{"b/c/n.md": "[s](../../a/sib.md) [[../../a/sib]] ![](../../p%20q.png)", "a/sib.md": "", "p q.png": ""},
			Move{From: "a/n", To: "b/c" + "/"}},
		{"a folder, with what syncd skips in it",
			map[string]string{"a/n.md": "[s](sib.md)", "a/sib.md": "", "a/.hidden": "h", "m.md": "---\nup: \"[[a/n]]\"\n---\n", "c.canvas": `{"nodes":[{"type":"file","file":"a/n.md"}]}`},
			map[string]string{"z/b/n.md": "[s](sib.md)", "z/b/sib.md": "", "z/b/.hidden": "h", "m.md": "---\nup: \"[[n]]\"\n---\n", "c.canvas": `{"nodes":[{"type":"file","file":"z/b/n.md"}]}`},
			Move{From: "a", To: "z/b"}},
		{"an attachment",
			map[string]string{"p.png": "p", "n.md": "![[p.png|300]]"},
			map[string]string{"img/q.png": "p", "n.md": "![[q.png|300]]"},
			Move{From: "p.png", To: "img/q.png"}},
		{"only the case",
			map[string]string{"atlas.md": "a", "n.md": "[[atlas]]"},
			map[string]string{"Atlas.md": "a", "n.md": "[[atlas]]"},
			Move{From: "atlas.md", To: "Atlas.md"}},
		{"links kept",
			map[string]string{"a.md": "", "n.md": "[[a]]"},
			map[string]string{"b.md": "", "n.md": "[[a]]"},
			Move{From: "a", To: "b", KeepLinks: true}},
		{"it takes nobody's permalink",
			map[string]string{"x.md": "x\n", "rain_gauge.md": ""},
			map[string]string{"rain gauge.md": "---\npermalink: rain-gauge-1\n---\nx\n", "rain_gauge.md": ""},
			Move{From: "x", To: "rain gauge"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			v := newVault(t, tc.before)
			moved := v.do(owner, tc.move)
			if !maps.Equal(v.disk(), tc.after) || moved.Action != "moved" {
				t.Fatalf("got  %q\nwant %q\n%+v", v.disk(), tc.after, moved)
			}
			v.agree()
			v.do(owner, Undo{Revision: moved.Revision})
			got, want := v.disk(), maps.Clone(tc.before)
			for _, files := range []map[string]string{got, want} {
				maps.DeleteFunc(files, func(path, _ string) bool { return v.vault.Skipped(path, false) })
			}
			if !maps.Equal(got, want) {
				t.Fatalf("after undo\ngot  %q\nwant %q", got, want)
			}
		})
	}
}

func TestAScopedMoveRepairsHiddenNotesWithoutNamingThem(t *testing.T) {
	before := map[string]string{"open/a.md": "a", "open/n.md": "[[a]]", "private/diary.md": "[[a]]"}
	v := newVault(t, before)
	bot := Caller{Name: "bot", Allow: []string{"open"}}
	dry, err := v.Write(t.Context(), bot, Move{From: "a", To: "open/b"}, WriteOptions{DryRun: true})
	v.must(err)
	moved := v.do(bot, Move{From: "a", To: "open/b"})
	wantStrings(t, moved.Updated, "open/n.md")
	wantStrings(t, []string{v.read("private/diary.md")}, "[[b]]")
	undone := v.do(bot, Undo{Revision: moved.Revision})
	if all := fmt.Sprint(dry, moved, undone); strings.Contains(all, "diary") || !maps.Equal(v.disk(), before) {
		t.Fatalf("%s\n%q", all, v.disk())
	}
}

// linkedVault has every form of link, and few names for many notes.
func linkedVault(r *rand.Rand, notes int) map[string]string {
	var paths []string
	for len(paths) < notes {
		if path := name.Join(randomFolder(r), randomName(r)+".md"); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	files := map[string]string{}
	for i, path := range paths {
		link := func() string {
			to := paths[r.IntN(len(paths))]
			stem, up := name.TrimNote(to), strings.Repeat("../", strings.Count(path, "/"))
			escaped := strings.NewReplacer(" ", "%20", "(", "%28", ")", "%29").Replace(to)
			forms := []string{
				"[[" + name.Base(stem) + "]]", "[[" + stem + "|text]]", "![[" + strings.ToUpper(name.Base(stem)) + "#^id]]", "[[" + to + "#A#B]]",
				"[[./" + up + stem + "]]", "[t](" + up + escaped + "#A%20B)", "[t](</" + to + ">)", "[t](" + name.Base(escaped) + ")",
				"%% [[" + name.Base(stem) + "]] %%", "\n\n| h |\n|---|\n| [[" + stem + `\|cell]] |` + "\n\n",
				fmt.Sprintf("[t][r%d]\n\n[r%[1]d]: %s\n\n", r.Int(), escaped), fmt.Sprintf("[[Title %d]]", r.IntN(len(paths))),
			}
			return forms[r.IntN(len(forms))]
		}
		files[path] = fmt.Sprintf("---\ntitle: Title %d\nup: \"[[%s]]\"\n---\n%s %s\n%s\n%s\n", i, name.TrimNote(name.Base(paths[r.IntN(len(paths))])), link(), link(), link(), link())
	}
	files["map.canvas"] = fmt.Sprintf(`{"nodes":[{"type":"file","file":%q},{"type":"text","text":"see [[%s]]"}]}`, paths[0], name.TrimNote(paths[1]))
	return files
}

func randomFolder(r *rand.Rand) (folder string) {
	for range r.IntN(4) {
		folder = name.Join(folder, []string{"a", "b", "c d", "é"}[r.IntN(4)])
	}
	return folder
}

func randomName(r *rand.Rand) string {
	return []string{"index", "Pond", "tide table", "it's", "v1.2", "plan (old)", "日記", "100%"}[r.IntN(8)]
}

// destinations returns, for each file's id, the ids that its links lead to.
func (v *testVault) destinations() map[uint64][]uint64 {
	v.t.Helper()
	view := v.stores.Take()
	defer view.Release()
	all := map[uint64][]uint64{}
	for e := range view.Catalog.All() {
		n, err := view.Note(e)
		v.must(err)
		for _, link := range n.Links {
			all[e.ID] = append(all[e.ID], cmp.Or(view.Catalog.Resolve(e, link), &catalog.Entry{}).ID)
		}
	}
	return all
}

// With $SYNCD_TEST_VAULT it runs on a copy of that vault, and with
// $SYNCD_TEST_LONG on a larger generated one.
func TestEveryLinkLeadsWhereItLedAfterManyMoves(t *testing.T) {
	r, moves := rand.New(rand.NewPCG(3, 5)), 25
	v := layVault(t, nil)
	if dir := os.Getenv("SYNCD_TEST_VAULT"); dir != "" {
		v.must(os.CopyFS(v.dir, os.DirFS(dir)))
		moves = 200
	} else {
		notes := 40
		if os.Getenv("SYNCD_TEST_LONG") != "" {
			notes, moves = 300, 200
		}
		for path, content := range linkedVault(r, notes) {
			v.write(path, content)
		}
	}
	v.open()
	before, paths := v.destinations(), v.paths()
	linked := map[uint64]bool{}
	for from, ids := range before {
		for _, id := range ids {
			if e := v.committer.Catalog().ByID(id); e != nil && id != from && e.Kind == catalog.Note {
				linked[id] = true
			}
		}
	}
	ids := slices.Sorted(maps.Keys(linked))
	r.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	ids = ids[:min(moves, len(ids))]

	rewritten := 0
	for i, id := range ids {
		for {
			base := fmt.Sprintf("%s %d.md", randomName(r), i)
			if r.IntN(2) == 0 {
				base = name.Base(paths[r.IntN(len(paths))])
			}
			result, err := v.Write(t.Context(), owner, Move{From: v.committer.Catalog().ByID(id).Path, To: name.Join(randomFolder(r), base)}, WriteOptions{})
			if refusal := (*Error)(nil); errors.As(err, &refusal) && refusal.Code == CodeNoteExists {
				continue
			}
			v.must(err)
			rewritten += len(result.Updated)
			break
		}
	}
	after, links := v.destinations(), 0
	for id, was := range before {
		if len(after[id]) != len(was) {
			t.Fatalf("%s had %d links, and has %d", v.committer.Catalog().ByID(id).Path, len(was), len(after[id]))
		}
		for i, to := range was {
			if links += int(min(to, 1)); to != 0 && after[id][i] != to {
				t.Errorf("link %d of %s leads elsewhere", i, v.committer.Catalog().ByID(id).Path)
			}
		}
	}
	if rewritten == 0 {
		t.Error("no link needed repair, so nothing was tested")
	}
	v.agree()
	t.Logf("%d moves rewrote a note %d times; %d resolved links checked", len(ids), rewritten, links)
}

func TestAScopedMoveTellsNothingOfHiddenPaths(t *testing.T) {
	v := newVault(t, map[string]string{
		"open/d/a.md": "a", "open/bait.md": "[[Salary]]", "open/up.md": "[s](../Private/Salary.md)", "Private/Salary.md": "s",
	})
	bot := Caller{Name: "bot", Allow: []string{"open"}}
	for _, probe := range []struct{ from, there, absent string }{
		{"open/d", "private", "nothing"}, {"open/d", "private/salary.md", "nothing/salary.md"},
		{"open/d", "private/x", "nothing/x"}, {"open/d/a.md", "private", "nothing"},
	} {
		there := v.refuse(CodeForbidden, bot, Move{From: probe.from, To: probe.there})
		absent := v.refuse(CodeForbidden, bot, Move{From: probe.from, To: probe.absent})
		wantStrings(t, []string{strings.ReplaceAll(there.Detail, "private", "nothing")}, absent.Detail)
	}
	// Keeping the bait's link would mean writing the hidden note's folder into it.
	if refusal := v.refuse(CodeForbidden, bot, Move{From: "open/d/a", To: "open/Salary"}); strings.Contains(refusal.Detail, "Private") {
		t.Error(refusal)
	}
	v.do(bot, Move{From: "open/up", To: "open/d/up"})
	wantStrings(t, []string{v.read("open/d/up.md")}, "[s](../../Private/Salary.md)")
}

func TestMovingAFolderUncoversNothingThatIsIgnored(t *testing.T) {
	v := newVault(t, map[string]string{
		".syncdignore": "work/hr/\n*.log\n", "work/a.md": "a", "work/hr/pay.md": "p", "home/b.md": "b", "home/x.log": "x", "home/.git/c": "c",
	})
	if refusal := v.refuse(CodeInvalidPath, owner, Move{From: "work", To: "job"}); strings.Contains(refusal.Detail, "hr") {
		t.Error(refusal)
	}
	v.do(owner, Move{From: "home", To: "house"})
	v.write(".syncdignore", "hr/\n*.log\n")
	v.do(owner, Move{From: "work", To: "job"})
	v.sync()
	wantStrings(t, v.paths(), "house/b.md", "job/a.md")
}

func TestAMoveThatMeansANoteLeavesTheFolderOfItsName(t *testing.T) {
	for _, move := range []Move{{To: "old/Trips.md"}, {To: "old/", IfMatch: "*"}, {To: "old/", FileFirst: true}} {
		v := newVault(t, map[string]string{"Trips.md": "list", "Trips/Rome.md": "r"})
		move.From = "trips"
		v.do(owner, move)
		wantStrings(t, v.paths(), "old/Trips.md", "Trips/Rome.md")
	}
}
