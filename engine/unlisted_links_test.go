package engine

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

func TestLinksToFoldersAndSkippedFilesStillLeadThere(t *testing.T) {
	type files = map[string]string
	const (
		atHome = "## S\n[f](sub/) ![g](.assets/a%20b.png) ![p](../priv/a.png) ![[../priv/a.png]] [n](../priv/N#h) [r](../) [o](/x/sub) [no](none/)\n"
		away   = "## S\n[f](../../x/sub/) ![g](../../x/.assets/a%20b.png) ![p](../../priv/a.png) ![[../../priv/a.png]] [n](../../priv/N#h) [r](../../) [o](/x/sub) [no](none/)\n"
	)
	before := files{
		".syncdignore": "priv/\n", "priv/a.png": "1", "priv/N.md": "", "x/A.md": atHome, "x/sub/k.md": "", "x/.assets/a b.png": "1", "y/z/B.md": "",
		"slash.md": "[f](x/sub/) [[x/sub]] ![[x/.assets/a b.png]]", "bare.md": "[f](./x/sub)", "dot.md": `<img src="x/.assets/a b.png">`, "y/root.md": "[f](/x/) [f](x/sub/) [no](../x/none/)",
		"k.canvas": `{"nodes":[{"file":"x/.assets/a b.png"}]}`,
	}
	for name, c := range map[string]struct {
		write Write
		after files // of the files that have links, those that change
	}{
		"a note moves":         {Move{From: "x/A.md", To: "y/z/A.md"}, files{"x/A.md": "", "y/z/A.md": away}},
		"a note is renamed":    {Move{From: "x/A.md", To: "x/C.md"}, files{"x/A.md": "", "x/C.md": atHome}},
		"a section moves":      {Extract{ID: "A", Section: "S", To: "y/z/N", Leave: "none"}, files{"x/A.md": "", "y/z/N.md": away}},
		"a note joins another": {Merge{From: "A", Into: "B"}, files{"x/A.md": "", "y/z/B.md": away}},
		"a folder moves": {Move{From: "x", To: "y/w"}, files{
			"x/A.md": "", "x/.assets/a b.png": "",
			"y/w/A.md": strings.NewReplacer("../", "../../", "/x/", "/y/w/").Replace(atHome),
			"slash.md": "[f](y/w/sub/) [[x/sub]] ![[y/w/.assets/a b.png]]", "bare.md": "[f](./y/w/sub)", "dot.md": `<img src="y/w/.assets/a b.png">`,
			"y/root.md": "[f](/y/w/) [f](y/w/sub/) [no](../x/none/)", "k.canvas": `{"nodes":[{"file":"y/w/.assets/a b.png"}]}`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, before)
			onDisk := v.disk()
			result := v.do(owner, c.write)
			want, got := maps.Clone(onDisk), v.disk()
			maps.Copy(want, c.after)
			for path := range want {
				if got[path] != want[path] {
					t.Errorf("%s:\n got %q\nwant %q", path, got[path], want[path])
				}
			}
			if v.do(owner, Undo{Revision: result.Revision}); !maps.Equal(v.disk(), onDisk) {
				t.Errorf("undone: %q", v.disk())
			}
		})
	}
}

func TestLinksToAFolderFollowItThroughABatchAndAnUndo(t *testing.T) {
	v := newVault(t, map[string]string{"sub/k.md": "", "sub.d/a.md": "", "q/other.md": ""})
	batch, err := v.Batch(t.Context(), owner, []Write{
		Put{Path: "R.md", Content: []byte("[f](sub/) [f](sub)")}, Move{From: "sub", To: "mid"}, Move{From: "mid", To: "other"},
	}, WriteOptions{})
	// A bare "other" would lead to the note of that name.
	if v.must(err); v.read("R.md") != "[f](other/) [f](./other)" {
		t.Errorf("%q, by %+v", v.read("R.md"), batch)
	}
	moved := v.do(owner, Move{From: "other", To: "last"})
	v.do(Caller{Name: "bot"}, Put{Path: "new.md", Content: []byte("[f](last/)")})
	if v.do(owner, Undo{Revision: moved.Revision}); v.read("new.md") != "[f](other/)" {
		t.Errorf("undone: %q", v.read("new.md"))
	}
}

func TestALinkToAMovedFolderDoesNotLeadToTheNoteBesideIt(t *testing.T) {
	v := newVault(t, map[string]string{"A/k.md": "", "Z.md": "", "o.md": "[d](A)"})
	if v.do(owner, Move{From: "A", To: "Z"}); v.read("o.md") != "[d](Z/)" {
		t.Errorf("got %q", v.read("o.md"))
	}
}

func TestMovingAFolderCostsTheSameHoweverMuchOfItIsSkipped(t *testing.T) {
	cost := func(folders int) float64 {
		files := map[string]string{"A/k.md": "", "A/.git/zz/last.png": "", "o.md": "![](A/.git/zz/last.png)"}
		for i := range 100 * folders {
			files[fmt.Sprintf("A/.git/%d/%d", i/100, i)] = ""
		}
		v, from, to := newVault(t, files, noWatch), "A", "B"
		return testing.AllocsPerRun(1, func() {
			if v.do(owner, Move{From: from, To: to}); v.read("o.md") != "![]("+to+"/.git/zz/last.png)" {
				t.Errorf("got %q", v.read("o.md"))
			}
			from, to = to, from
		})
	}
	if few, many := cost(4), cost(20); many > 2*few {
		t.Errorf("%v allocations with 400 skipped files, and %v with 2,000", few, many)
	}
}

func TestAScopedMoveLeavesBareNamesAlone(t *testing.T) {
	const text = "[a](www.example.com) [c](Later.md)"
	v := newVault(t, map[string]string{"n.md": text, "A/k.md": ""})
	if v.do(Caller{Name: "bot", Allow: []string{"A", "n.md"}}, Move{From: "n.md", To: "A/n.md"}); v.read("A/n.md") != text {
		t.Errorf("got %q", v.read("A/n.md"))
	}
}

func TestARepairTellsAScopedCallerNothingOfWhatIsHidden(t *testing.T) {
	for _, hidden := range [][]string{nil, {"open/x/.assets/a.png", "open/priv/a.png", "shut/sub/k.md", "open/mine/k.md"}} {
		before := map[string]string{
			".syncdignore": "priv/\n", "open/R.md": "![g](x/.assets/a.png)",
			"open/x/A.md": "![g](.assets/a.png) ![p](../priv/a.png) [s](../../shut/sub/) [m](../mine) [no](none/) [[priv/N]]",
		}
		for _, path := range hidden {
			before[path] = ""
		}
		v, bot := newVault(t, before), Caller{Name: "bot", Allow: []string{"open"}, Ignore: "mine/"}
		v.do(bot, Move{From: "open/x", To: "open/y/z"})
		got := v.read("open/y/z/A.md") + v.read("open/R.md")
		if got != "![g](.assets/a.png) ![p](../../priv/a.png) [s](../../../shut/sub/) [m](../../mine) [no](none/) [[priv/N]]"+before["open/R.md"] {
			t.Errorf("with %q: %s", hidden, got)
		}
	}
}

func TestARepairRespellsALinkToAHiddenNoteAsIfNoneWereThere(t *testing.T) {
	const links = "[a](../s/S.md) [b](../S/s) [[../S/S.MD]] [c](S/s.md) [[S/s]] ![d](../S/P.png) [e](./../S/../S/s.md) [[s]] [f](/s/s.md)\n"
	for write, path := range map[Write]string{
		Move{From: "A/n.md", To: "A/B/n.md"}:             "A/B/n.md",
		Extract{ID: "A/n.md", Section: "H", To: "A/B/x"}: "A/B/x.md",
		Merge{From: "A/n.md", Into: "A/B/k.md"}:          "A/B/k.md",
	} {
		var texts []string
		for _, hidden := range [][]string{{"S/other.md"}, {"S/s.md", "S/p.png"}} {
			files := map[string]string{"A/n.md": "# H\n\n" + links, "A/B/k.md": "k\n"}
			for _, path := range hidden {
				files[path] = ""
			}
			v := newVault(t, files)
			v.do(Caller{Name: "bot", Allow: []string{"A"}}, write)
			texts = append(texts, v.read(path))
		}
		if texts[0] != texts[1] || !strings.Contains(texts[1], "[a](../../s/S.md)") {
			t.Errorf("%T gives\n%s\nwithout the hidden note, and with it\n%s", write, texts[0], texts[1])
		}
	}
}

func TestAScopedMoveKeepsLinksToHiddenFilesWorking(t *testing.T) {
	inA := Caller{Name: "bot", Allow: []string{"A"}, Ignore: "h/"}
	for _, c := range []struct {
		caller               Caller
		hidden, to, text, is string
	}{
		{Caller{Name: "bot", Ignore: "*.png"}, "A/B/p.png", "C/n.md", `![](p.png) <img src="p.png">`, `![](../A/B/p.png) <img src="../A/B/p.png">`},
		{inA, "A/.assets/a.png", "A/n.md", "![](A/.assets/a.png)", "![](A/.assets/a.png)"},
		{Caller{Name: "bot", Ignore: "*.mp4"}, "A/B/A/.c/v.mp4", "C/n.md", "![](A/.c/v.mp4)", "![](../A/B/A/.c/v.mp4)"},
		{inA, "A/h/s.md", "A/n.md", "[x](../h/s.md)", "[x](h/s.md)"},
		{inA, "A/h/other.md", "A/n.md", "[x](../h/s.md)", "[x](h/s.md)"}, // the same, so it tells nothing
	} {
		v := newVault(t, map[string]string{"A/B/n.md": c.text, "A/B/k.md": "", c.hidden: ""})
		if v.do(c.caller, Move{From: "A/B/n.md", To: c.to}); v.read(c.to) != c.is {
			t.Errorf("beside %s, %s becomes %s, want %s", c.hidden, c.text, v.read(c.to), c.is)
		}
	}
}

func TestAWriteListsTheLinksThatItBreaksByTheirPaths(t *testing.T) {
	files := map[string]string{
		"top.md":     "[a](d/) [b](d/sub) ![c](d/.assets/a.png) [d](e/) [e](none/) [f](d/none/) [g](/)",
		"d/n.md":     "[h](../top.md) [i](../e/) [j](sub/) [k](../none.md) [[top]] [[#H]] [[n#H]] ![l](.assets/a.png)\n# H",
		"d/sub/k.md": "", "d/.assets/a.png": "", "e/k.md": "",
	}
	keeping := func(from, to string) Write { return Move{From: from, To: to, KeepLinks: true} }
	for _, c := range []struct {
		writes []Write
		want   string
	}{
		{[]Write{keeping("d", "x")}, "d/ d/sub d/.assets/a.png"},
		{[]Write{keeping("d", "x/y")}, "../top.md ../e/ d/ d/sub d/.assets/a.png"},
		{[]Write{keeping("d/n.md", "d/m.md")}, "n#H"},
		{[]Write{keeping("d/n.md", "n.md")}, "../top.md ../e/ sub/ .assets/a.png"},
		{[]Write{keeping("e", "x"), Put{Path: "e/new.md"}}, ""},
		{[]Write{keeping("d/n.md", "d/m.md"), Delete{ID: "top.md"}, Put{Path: "top.md"}}, "n#H"},
		{[]Write{Move{From: "d", To: "x/y"}}, ""},
		{[]Write{Delete{ID: "e", Folder: true}}, "../e/ e/"},
		{[]Write{Delete{ID: "d", Folder: true}}, "d/sub"}, // d stays, for its skipped file
		{[]Write{Delete{ID: "e/k.md"}}, ""},               // as does e, empty
		{[]Write{Delete{ID: "e", Folder: true}, Put{Path: "e/new.md"}}, ""},
	} {
		v := newVault(t, files)
		for _, dry := range []bool{true, false} {
			batch, err := v.Batch(t.Context(), owner, c.writes, WriteOptions{DryRun: dry})
			v.must(err)
			var targets []string
			for _, link := range batch.Results[0].BrokenLinks {
				targets = append(targets, link.Target)
			}
			if got := strings.Join(targets, " "); got != c.want {
				t.Errorf("%+v breaks %q, want %q", c.writes, got, c.want)
			}
		}
	}
}

func TestTheLinksThatAWriteBreaksTellNothingOfWhatIsHidden(t *testing.T) {
	for _, hidden := range [][]string{nil, {"shut/s.md", "open/d/.x", "open/d/mine/k.md"}} {
		files := map[string]string{"open/n.md": "[a](../shut/S.md) [[s]] [b](d/)", "open/d/k.md": ""}
		for _, path := range hidden {
			files[path] = ""
		}
		v, bot := newVault(t, files), Caller{Name: "bot", Allow: []string{"open"}, Ignore: "mine/"}
		var got []BrokenLink
		for _, w := range []Write{Move{From: "open/n.md", To: "open/x/n.md", KeepLinks: true}, Delete{ID: "open/d", Folder: true}} {
			batch, err := v.Batch(t.Context(), bot, []Write{w}, WriteOptions{DryRun: true})
			v.must(err)
			got = append(got, batch.Results[0].BrokenLinks...)
		}
		if fmt.Sprint(got) != "[{open/x/n.md 1 ../shut/S.md} {open/x/n.md 1 d/} {open/n.md 1 d/}]" {
			t.Errorf("with %q: %v", hidden, got)
		}
	}
}
