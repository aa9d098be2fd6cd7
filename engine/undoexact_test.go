package engine

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

// tree is disk with the folders too, each under its path and a slash.
func (v *testVault) tree() map[string]string {
	v.t.Helper()
	all := v.disk()
	v.must(fs.WalkDir(os.DirFS(v.dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && path != "." {
			all[path+"/"] = ""
		}
		return err
	}))
	return all
}

func (v *testVault) wantTree(want map[string]string) {
	v.t.Helper()
	if got := v.tree(); !maps.Equal(got, want) {
		v.t.Fatalf("got  %q\nwant %q", got, want)
	}
}

// newLivedInVault has what people's folders hold besides notes.
func newLivedInVault(t *testing.T) *testVault {
	v := layVault(t, map[string]string{
		".syncdignore": "*.log\n", "top.md": "[[a]] [b](d/s/b.md)\n", "p.png": "pixels",
		"d/a.md": "[top](../top.md)\n", "d/s/b.md": "# H\nb\n", "d/.git/HEAD": "ref", "d/build.log": "ignored", "d/s/.keep": "",
		"e/c.md": "[[b]] ![[p.png]]\n",
	})
	for _, dir := range []string{"d/void", "e/void/deeper", "mine"} {
		v.must(os.MkdirAll(v.abs(dir), 0o755))
	}
	v.open()
	return v
}

func TestHiddenFilesGoBackOnlyWithAChangeThatCanBeUndone(t *testing.T) {
	v := newLivedInVault(t)
	moved := v.do(owner, Move{From: "d", To: "x", KeepLinks: true})
	v.do(owner, Delete{ID: "x", Folder: true})
	want := v.tree()
	undone := v.do(owner, Undo{Revision: moved.Revision})
	v.wantTree(want)
	wantStrings(t, undone.Warnings, "no change goes back, so hidden files and empty folders stay where they are too")
}

func TestSkippedFilesGoBackWithTheLinksToThem(t *testing.T) {
	v := newVault(t, map[string]string{".syncdignore": "*.mp4\n", "d/a.md": "a", "d/v.mp4": "film", "top.md": "![](d/v.mp4)"})
	moved := v.do(owner, Move{From: "d", To: "x"})
	v.do(owner, Delete{ID: "x/a.md"})
	v.do(owner, Undo{Revision: moved.Revision})
	wantStrings(t, []string{v.read("top.md"), v.read("d/v.mp4")}, "![](d/v.mp4)", "film")
}

func TestUndoOfAFoldersMoveBringsAllOfItBack(t *testing.T) {
	for name, since := range map[string]map[string]string{
		"with nothing since":       nil,
		"with a new note in it":    {"x/y/new.md": "new"},
		"with its old path in use": {"d/new.md": "new"},
	} {
		t.Run(name, func(t *testing.T) {
			v := newLivedInVault(t)
			want := v.tree()
			moved := v.do(owner, Move{From: "d", To: "x/y"})
			for path, content := range since {
				v.write(path, content)
				if want[path] = content; strings.HasPrefix(path, "x/") {
					want["x/"], want["x/y/"] = "", ""
				}
			}
			if undone := v.do(owner, Undo{Revision: moved.Revision}); len(undone.Skipped) > 0 {
				t.Errorf("skipped %+v", undone.Skipped)
			}
			v.wantTree(want)
			v.settle()
			v.agree()
		})
	}
}

func TestUndoRemovesOnlyTheFoldersThatItsCallMade(t *testing.T) {
	for _, w := range []Write{put("mine/n.md", "n"), put("mine/a/b/n.md", "n"), Move{From: "top.md", To: "mine/a/top.md"}} {
		v := newLivedInVault(t)
		want := v.tree()
		v.do(owner, Undo{Revision: v.do(owner, w).Revision})
		v.wantTree(want)
	}
}

func TestAnObstacleSkipsOnlyItsOwnPath(t *testing.T) {
	for name, obstruct := range map[string]func(v *testVault){
		"a file":    func(v *testVault) { v.write("x", "a file") },
		"a symlink": func(v *testVault) { v.must(os.Symlink(v.t.TempDir(), v.abs("x"))) },
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"x/a.md": "a", "x/sub/b.md": "b"}
			for i := range 50 {
				files[fmt.Sprint(i, ".md")] = fmt.Sprint(i)
			}
			v := newVault(t, files)
			start := v.revision()
			for i := range 50 {
				v.remove(fmt.Sprint(i, ".md"))
			}
			v.remove("x")
			v.settle()
			obstruct(v)
			v.settle()
			if name == "a file" { // so that the undo cannot simply take the file away too
				v.do(owner, PutFile{Path: "x", Content: strings.NewReader("kept"), IfMatch: "*"})
			}
			skipped := slice.Map(v.do(owner, Undo{By: ByDisk, Since: start}).Skipped, func(s Skipped) string { return s.Path })
			wantStrings(t, slices.DeleteFunc(slices.Sorted(slices.Values(skipped)), func(path string) bool { return path == "x" }), "x/a.md", "x/sub/b.md")
			if len(v.paths()) != 50 {
				t.Errorf("%q", v.paths())
			}
		})
	}
}

func TestUndoThatStartsInsideACallTakesAllOfIt(t *testing.T) {
	v := newLivedInVault(t)
	want, start := v.tree(), v.revision()
	moved := v.do(Caller{Name: "bot"}, Move{From: "d/s/b.md", To: "z.md"})
	changes, err := v.Changes(t.Context(), owner, ChangesRequest{Since: start})
	v.must(err)
	wantStrings(t, slice.Map(changes.Changes, func(c Change) string { return fmt.Sprint(c.Call-start, c.Repair) }), "1 false", "1 true", "1 true")
	v.do(owner, Undo{By: "bot", Since: moved.Revision - 1})
	v.wantTree(want)
}

func TestUndoOfAWriterNeedsAStart(t *testing.T) {
	v := newVault(t, nil)
	v.do(Caller{Name: "bot"}, put("a.md", "a"))
	v.refuse(CodeInvalidRequest, owner, Undo{By: "bot"})
	wantStrings(t, v.paths(), "a.md")
}

func TestAScopedUndoTakesNoPartOfACall(t *testing.T) {
	v := newVault(t, nil)
	done, err := v.Batch(t.Context(), owner, []Write{put("open/a.md", "a"), put("private/b.md", "b")}, WriteOptions{})
	v.must(err)
	result := v.do(Caller{Name: "bot", Allow: []string{"open"}}, Undo{Revision: done.Results[0].Revision})
	wantStrings(t, slice.Map(result.Skipped, func(s Skipped) string { return s.Path }), "open/a.md")
	wantStrings(t, v.paths(), "open/a.md", "private/b.md")
}

// randomWrite picks from few names, so that paths are used again as files and as folders.
func randomWrite(r *rand.Rand, tree map[string]string) Write {
	var files, folders []string
	for _, path := range slices.Sorted(maps.Keys(tree)) {
		if strings.Contains("/"+path, "/.") || strings.HasSuffix(path, ".log") {
			continue
		} else if folder, ok := strings.CutSuffix(path, "/"); ok {
			folders = append(folders, folder)
		} else {
			files = append(files, path)
		}
	}
	pick := func(from ...string) string { return append(from, "none")[r.IntN(max(1, len(from)))] }
	place := pick("", "", "d/", "e/", "mine/", "new/", "new/er/", "d/void/", pick(folders...)+"/")
	switch r.IntN(14) {
	case 0, 1:
		return put(place+pick("a", "b", "n")+".md", fmt.Sprintf("---\nk: 1\n---\n# H\n#t [[%s]] %d\n", pick("a", "b#H", "top"), r.IntN(1000)))
	case 2:
		return appendTo(pick(files...), fmt.Sprint("more ", r.IntN(1000)))
	case 3:
		return DeleteFile{Path: pick(files...)}
	case 4:
		return Delete{ID: pick(folders...), Folder: true}
	case 5, 6:
		return Move{From: pick(files...), To: place + pick("", "a", "m")}
	case 7, 8:
		return Move{From: pick(folders...), To: place + pick("d", "e", "f")}
	case 9:
		return Merge{From: pick(files...), Into: pick(files...)}
	case 10:
		return Extract{ID: pick(files...), Section: "H", To: place + pick("a", "x")}
	case 11:
		return RenameHeading{ID: pick(files...), Section: "H", To: "I"}
	case 12:
		return RenameProperty{From: pick("k", "j"), To: pick("k", "j")}
	}
	return RenameTag{From: pick("t", "u"), To: pick("t", "u")}
}

func TestUndoingAnyCallsLeavesTheTreeAsItWas(t *testing.T) {
	seeds := uint64(12)
	if os.Getenv("SYNCD_TEST_LONG") != "" {
		seeds = 200
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, v, bot := rand.New(rand.NewPCG(seed, 13)), newLivedInVault(t), Caller{Name: "bot"}
			start := v.revision()
			var trees []map[string]string // before each call
			var revisions []uint64
			for len(trees) < 12 {
				before, last := v.tree(), v.revision()
				writes := make([]Write, 1+r.IntN(2)*r.IntN(3))
				for i := range writes {
					writes[i] = randomWrite(r, before)
				}
				done, err := v.Batch(t.Context(), bot, writes, WriteOptions{})
				if err != nil || done.Revision == last {
					v.wantTree(before)
					continue
				}
				t.Logf("%+v", slice.Map(writes, func(w Write) string {
					text, _ := json.Marshal(w)
					return fmt.Sprintf("%T%s", w, text)
				}))
				trees, revisions = append(trees, before), append(revisions, done.Revision)
			}
			if seed%2 == 0 {
				if undone := v.do(owner, Undo{By: bot.Name, Since: start}); len(undone.Skipped) > 0 {
					t.Errorf("skipped %+v", undone.Skipped)
				}
			} else {
				for i, revision := range slices.Backward(revisions) {
					v.do(owner, Undo{Revision: revision})
					t.Log("undid call", i)
					v.wantTree(trees[i])
				}
			}
			v.wantTree(trees[0])
			v.settle()
			v.agree()
		})
	}
}

func TestAnUndoTakesMovedTextAwayOnlyIfItCanPutItBack(t *testing.T) {
	for name, c := range map[string]struct {
		write    Write
		obstruct func(v *testVault)
		skipped  []string
	}{
		"a merge whose note's path is taken": {
			Merge{From: "Ash", Into: "Kiln"}, func(v *testVault) { v.write("Ash.md", "another\n") }, []string{"Ash.md", "Kiln.md", "Log.md"},
		},
		"an extraction whose link was reworded": {
			Extract{ID: "Ash", Section: "Grey", To: "Grey"}, func(v *testVault) { v.write("Ash.md", "see [[Grey]]\n") }, []string{"Ash.md", "Grey.md", "Log.md"},
		},
		"an extraction whose note was deleted": {
			Extract{ID: "Ash", Section: "Grey", To: "Grey"}, func(v *testVault) { v.remove("Ash.md") }, []string{"Ash.md", "Grey.md", "Log.md"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, mergedVault)
			done := v.do(owner, c.write)
			c.obstruct(v)
			v.settle()
			before := v.disk()
			var skipped []string
			for _, s := range v.do(owner, Undo{Revision: done.Revision}).Skipped {
				skipped = append(skipped, s.Path)
			}
			v.holds(before)
			wantStrings(t, slices.Sorted(slices.Values(skipped)), c.skipped...)
		})
	}
}

func TestUndoOfASwapCanBeUndone(t *testing.T) {
	needInodes(t)
	v := newVault(t, map[string]string{"a.md": "aaa", "d/b.md": "bbb", "a.swap1.md": "taken", "d/b.swap1.md": "taken too", "l.md": "[[a]]"})
	start, before := v.revision(), v.disk()
	v.reopen(func() { v.renameAll("a>.t d/b>a .t>d/b") })
	after := v.disk()
	undone := v.undo(Undo{By: ByDisk, Since: start})
	v.holds(before)
	wantStrings(t, undone.Updated, "a.md", "d/b.md")
	v.undo(Undo{Revision: undone.Revision})
	v.holds(after)
	v.undo(Undo{By: ByDisk, Since: start})
	v.holds(before)
	v.agree()
}

func TestUndoDoesNotListALinkThatItMended(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n", "b.md": "see [[a]]\n"})
	moved := Undo{Revision: v.do(owner, Move{From: "a", To: "z"}).Revision}
	v.write("b.md", "see [[z]] and more\n")
	for range 2 {
		v.undo(moved)
		v.holds(map[string]string{"a.md": "a\n", "b.md": "see [[a]] and more\n"})
	}
}

func TestUndoLeavesLinksWithAHeadingThatCannotGoBack(t *testing.T) {
	for name, c := range map[string]struct {
		saved, link string
		skipped     []string
	}{
		"it keeps the new name":   {"# A\n### New\n", "[[a#New]]\n", []string{"b.md", "a.md"}},
		"it has the old one anew": {"# A\n### Old\n", "[[a#Old]]\n", []string{"a.md"}},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": "# A\n## Old\n", "b.md": "[[a#Old]]\n"})
			renamed := v.do(owner, RenameHeading{ID: "a", Section: "Old", To: "New"})
			v.write("a.md", c.saved)
			v.undo(Undo{Revision: renamed.Revision}, c.skipped...)
			v.holds(map[string]string{"a.md": c.saved, "b.md": c.link})
		})
	}
	t.Run("the link is what cannot go back", func(t *testing.T) {
		v := newVault(t, map[string]string{"a.md": "# A\n## Old\n", "b.md": "[[a#Old]]\n"})
		v.do(reviewed, Move{From: "a", To: "z"})
		v.do(reviewed, RenameHeading{ID: "z", Section: "Old", To: "New"})
		v.write("b.md", "[[z#New]] and more\n")
		v.undo(allOfReviewed, "b.md")
	})
	t.Run("its note moves back", func(t *testing.T) {
		v := newVault(t, map[string]string{"a.md": "# A\n## Old\n", "b.md": "[[a#Old]]\n"})
		v.do(reviewed, Move{From: "a", To: "z"})
		v.do(reviewed, RenameHeading{ID: "z", Section: "Old", To: "New"})
		v.write("z.md", "# A\n### New\n")
		v.undo(allOfReviewed, "b.md", "z.md")
		v.holds(map[string]string{"a.md": "# A\n### New\n", "b.md": "[[a#New]]\n"})
	})
}

func TestUndoSparesWhatMayBeAnAttachmentsOnlyCopy(t *testing.T) {
	v := newVault(t, map[string]string{"p.png": "pixels"}, noWatch)
	start := v.revision()
	v.remove("p.png")
	v.write("q.png", "sharper pixels")
	v.write("new.pdf", "pages")
	v.write("new.md", "words")
	v.sync()
	skipped := slice.Map(v.do(owner, Undo{By: ByDisk, Since: start}).Skipped, func(s Skipped) string { return s.Path })
	v.holds(map[string]string{"q.png": "sharper pixels"})
	wantStrings(t, slices.Sorted(slices.Values(skipped)), "p.png", "q.png")

	v.reopen(func() { v.write(".syncdignore", "p.png") })
	v.do(owner, Undo{By: ByDisk, Since: start})
	if v.disk()["q.png"] == "" {
		t.Error("it went once the lost file's path was ignored")
	}
}

func TestUndoSparesANoteWhoseEarlierTextHistoryLacks(t *testing.T) {
	files := map[string]string{"a.md": "a", "C/c.md": "clip"}
	for name, loseText := range map[string]func(*testVault){
		"it was ignored for a while": func(v *testVault) {
			v.reopen(func() { v.write(".syncdignore", "C/\n") })
			v.reopen(func() { v.remove(".syncdignore") })
		},
		"it was renamed and edited while the index was lost": func(v *testVault) {
			v.reopen(func() {
				v.must(os.RemoveAll(filepath.Join(v.options.StateDir, "derived")))
				v.remove("C/c.md")
				v.write("C/d.md", "clip, and more")
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, files, noWatch)
			start := v.revision()
			loseText(v)
			want := v.disk()
			if skipped := v.do(owner, Undo{By: ByDisk, Since: start}).Skipped; len(skipped) == 0 {
				t.Error("nothing is listed as skipped")
			}
			v.holds(want)
		})
	}
}

func TestUndoOfAFolderThatWentBackFileByFile(t *testing.T) {
	t.Run("brings all of it along", func(t *testing.T) {
		v := newLivedInVault(t)
		moved := v.do(owner, Move{From: "d", To: "mine/n"})
		v.write("mine/n/new.md", "new")
		there := v.tree()
		undone := v.undo(Undo{Revision: moved.Revision})
		v.undo(Undo{Revision: undone.Revision})
		v.wantTree(there)
		v.settle()
		v.agree()
	})
	t.Run("takes nothing hidden from a folder that was there, and warns of that", func(t *testing.T) {
		v := newLivedInVault(t)
		moved := v.do(owner, Move{From: "d", To: "n"})
		v.write("d/.own", "mine")
		undone := v.undo(Undo{Revision: moved.Revision})
		v.undo(Undo{Revision: undone.Revision})
		if v.read("d/.own") != "mine" || !strings.Contains(strings.Join(undone.Warnings, ""), "hidden files") {
			t.Errorf("%+v, %q", undone, v.tree())
		}
	})
}
