package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var reviewed = Caller{Name: "claude"}

func (v *testVault) review() []FileDiff {
	v.t.Helper()
	r, err := v.Review(v.t.Context(), owner, ReviewRequest{Page: Page{Limit: 1000}, By: reviewed.Name})
	if v.must(err); r.Skipped != nil {
		v.t.Fatalf("skipped: %+v", r.Skipped)
	}
	return r.Files
}

func hunksOf(ids ...string) Undo { return Undo{By: reviewed.Name, FromStart: true, Hunks: &ids} }

func allHunks(files []FileDiff) (ids []string) {
	for _, f := range files {
		for _, h := range f.Hunks {
			ids = append(ids, h.ID)
		}
	}
	return ids
}

// outline gives each file's kind and path, and its changed lines.
func outline(files []FileDiff) (lines []string) {
	for _, f := range files {
		text := strings.TrimSpace(f.Kind + " " + f.From + " " + f.Path)
		for _, h := range f.Hunks {
			for line := range strings.Lines(h.Diff) {
				if line[0] == '+' || line[0] == '-' {
					text += " " + strings.TrimSpace(line)
				}
			}
		}
		for _, repair := range f.Repairs {
			text += " (" + repair.Path + ")"
		}
		lines = append(lines, strings.Join(strings.Fields(text), " "))
	}
	return lines
}

// In each row the owner's writes are marked. After the review is checked, all of it is taken back.
func TestAReviewIsWhatRemainsOfOneWritersWork(t *testing.T) {
	type mine struct{ Write }
	start := map[string]string{"a.md": sixLines, "link.md": "[[A]]\n", "p.png": "pixels"}
	for name, c := range map[string]struct {
		writes []any
		want   []string
		after  map[string]string // how the files then differ from the start; "" is no file
	}{
		"net of its own edits": {
			[]any{swapText("a", "one", "1"), swapText("a", "1", "ONE"), appendTo("a", "x"), swapText("a", "x\nx\n", "x\n")},
			[]string{"updated a.md -one +ONE"}, nil,
		},
		"others' edits left out": {
			[]any{swapText("a", "one", "ONE"), mine{swapText("a", "two", "typed")}, swapText("a", "six", "SIX")},
			[]string{"updated a.md -one +ONE -six +SIX"}, map[string]string{"a.md": "one\ntyped\nthree\nfour\nfive\nsix\n"},
		},
		"a line that another rewrote": {
			[]any{put("a.md", "ONE\ntwo\nthree\nfour\nfive\nSIX\nmore\n"), mine{swapText("a", "ONE", "typed")}},
			[]string{"updated a.md -six +SIX +more"}, map[string]string{"a.md": "typed\ntwo\nthree\nfour\nfive\nsix\n"},
		},
		"a new note that another wrote in": {
			[]any{put("n.md", "a\nb\nc\n"), mine{put("n.md", "a\ntyped\nb\nc\n")}},
			[]string{"created n.md +a +b +c"}, map[string]string{"n.md": "typed\n"},
		},
		"made and deleted": {[]any{put("n.md", "n\n"), Delete{ID: "n"}, Move{From: "a", To: "b"}, Move{From: "b", To: "a"}}, []string{"updated link.md -[[A]] +[[a]]"}, nil},
		"made and moved":   {[]any{put("n.md", "n\n"), Move{From: "n", To: "m"}}, []string{"created m.md +n"}, nil},
		"deleted and made": {[]any{Delete{ID: "link"}, put("link.md", "anew\n")}, []string{"updated link.md -[[A]] +anew"}, nil},
		"edited and deleted": {
			[]any{appendTo("link", "x"), Delete{ID: "link"}, DeleteFile{Path: "p.png"}}, []string{"deleted link.md -[[A]]", "deleted p.png"}, nil,
		},
		"moved and deleted":    {[]any{Move{From: "a", To: "d/b"}, put("d/b.md", "b\n"), Delete{ID: "b"}}, []string{"deleted a.md d/b.md -one -two -three -four -five -six (link.md)"}, nil},
		"deleted and restored": {[]any{Delete{ID: "link"}, mine{Restore{Path: "link.md"}}}, nil, nil},
		"a move with its repairs": {
			[]any{appendTo("link", "also [[a]]"), Move{From: "a", To: "b"}, Move{From: "b", To: "d/c"}, appendTo("c", "x"), mine{put("new.md", "[[c]]\n")}},
			[]string{"moved a.md d/c.md +x (link.md) (link.md)", "updated link.md +also [[c]]"}, map[string]string{"new.md": "[[a]]\n"},
		},
		"an attachment": {
			[]any{PutFile{Path: "p.png", Content: strings.NewReader("new"), IfMatch: "*"}, PutFile{Path: "q.png", Content: strings.NewReader("q")}},
			[]string{"updated p.png", "created q.png"}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVault(t, start, func(o *Options) { o.NoWatch = true })
			for _, w := range c.writes {
				if own, ok := w.(mine); ok {
					v.do(owner, own.Write)
				} else {
					v.do(reviewed, w.(Write))
				}
			}
			files := v.review()
			if wantStrings(t, outline(files), c.want...); len(files) == 0 {
				return
			}
			v.do(owner, hunksOf(allHunks(files)...))
			want := map[string]string{}
			for _, files := range []map[string]string{start, c.after} {
				for path, text := range files {
					want[path] = text
				}
			}
			v.holds(want)
			wantStrings(t, outline(v.review()))
			v.agree()
		})
	}
}

func TestOneHunkIsTakenBack(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": sixLines, "shut/zebra.md": "[[a]]\n"})
	v.do(reviewed, put("a.md", "ONE\ntwo\nthree\nfour\nfive\nSIX\n"))
	v.do(reviewed, Move{From: "a", To: "b"})
	v.do(reviewed, appendTo("zebra", "zebra"))
	files := v.review()
	one, six, move := hunkWith(t, files, "+ONE"), hunkWith(t, files, "+SIX"), hunkWith(t, files, "rename")

	guest := Caller{Name: "guest", Deny: []string{"shut"}}
	if seen, err := v.Review(t.Context(), guest, ReviewRequest{By: reviewed.Name}); err != nil || seen.Total != 1 || strings.Contains(fmt.Sprint(seen), "zebra") {
		t.Errorf("%+v, %v", seen, err)
	}
	v.refuse(CodePlanChanged, guest, hunksOf(hunkWith(t, files, "+zebra")))

	v.write("b.md", "typed\n\nONE\ntwo\nthree\nfour\nfive\nSIX\n") // ids outlast an edit elsewhere
	undone := v.do(owner, hunksOf(six))
	v.refuse(CodePlanChanged, owner, hunksOf(one, six))
	v.refuse(CodeInvalidRequest, owner, hunksOf())
	v.do(guest, hunksOf(move))
	v.holds(map[string]string{"a.md": "typed\n\nONE\ntwo\nthree\nfour\nfive\nsix\n", "shut/zebra.md": "[[a]]\nzebra\n"})
	wantStrings(t, outline(v.review()), "updated a.md -one +ONE", "updated shut/zebra.md +zebra")
	v.do(owner, Undo{Revision: undone.Revision})
	wantStrings(t, outline(v.review()), "updated a.md -one +ONE -six +SIX", "updated shut/zebra.md +zebra")
}

func TestAStartInWordsIsReadWhenTheUndoIsPlanned(t *testing.T) {
	v, now := layVault(t, map[string]string{"a.md": "a\n"}), time.Now()
	var ahead time.Duration
	clock := make(chan struct{}, 1) // guards ahead
	v.seams.now = func() time.Time { clock <- struct{}{}; defer func() { <-clock }(); return now.Add(ahead) }
	wait := func(d time.Duration) { clock <- struct{}{}; ahead += d; <-clock }
	v.open()
	v.do(reviewed, appendTo("a", "early"))
	wait(3 * time.Hour)
	v.do(reviewed, appendTo("a", "late"))
	r, err := v.Review(t.Context(), owner, ReviewRequest{By: reviewed.Name, Since: "2 hours ago"})
	v.must(err)
	if wantStrings(t, outline(r.Files), "updated a.md +late"); r.Since != now.Add(time.Hour).UTC().Format(time.RFC3339Nano) {
		t.Errorf("since is %s", r.Since)
	}
	var revisions []uint64
	for range 2 {
		done, err := v.Write(t.Context(), owner, Undo{By: reviewed.Name, SinceText: "2h"}, WriteOptions{IdempotencyKey: "k"})
		v.must(err)
		revisions = append(revisions, done.Revision)
		wait(time.Minute)
	}
	if v.holds(map[string]string{"a.md": "a\nearly\n"}); revisions[0] != revisions[1] {
		t.Errorf("a retry got another reply: %v", revisions)
	}
	v.refuse(CodeInvalidRequest, owner, Undo{By: reviewed.Name, SinceText: "soon"})
}

// Every line is unique and says who wrote it, so the test knows whose each one is.
func TestTakingBackEveryHunkLeavesOnlyOthersLines(t *testing.T) {
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 17))
		var lines []string
		for i := range 12 {
			lines = append(lines, fmt.Sprintf("old %d\n", i))
		}
		v := newVault(t, map[string]string{"a.md": strings.Join(lines, "")}, func(o *Options) { o.NoWatch = true })
		for i := range 10 {
			c := []Caller{owner, reviewed}[r.IntN(2)]
			for j := range 1 + r.IntN(3) {
				at := r.IntN(len(lines))
				added := []string{fmt.Sprintf("%s. %d %d\n", c.Name, i, j), fmt.Sprintf("%s. %d %d too\n", c.Name, i, j)}[:r.IntN(3)]
				lines = slices.Replace(lines, at, min(len(lines)-1, at+r.IntN(2)), added...)
			}
			v.do(c, put("a.md", strings.Join(lines, "")))
		}
		ids := allHunks(v.review())
		r.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
		if len(ids) > 0 {
			v.do(owner, hunksOf(ids...))
		}
		now := v.read("a.md")
		for _, line := range lines {
			if strings.HasPrefix(line, reviewed.Name) == strings.Contains("\n"+now, "\n"+line) {
				t.Errorf("seed %d: the line %q; from\n%sto\n%s", seed, line, strings.Join(lines, ""), now)
			}
		}
	}
}
