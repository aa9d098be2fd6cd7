package engine

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func appendTo(id, line string) Patch { return Patch{ID: id, Ops: []Op{{Op: "append", Content: line}}} }

func TestRefusedWritesChangeNothing(t *testing.T) {
	v := newVault(t, map[string]string{
		"barn.md": "b\n", "Hive one.md": "h\n", "x/same.md": "1", "y/same.md": "2", "rain gauge.md": "r", "rain_gauge.md": "r", "pic.png": "p",
	})
	outside := t.TempDir()
	v.must(os.Symlink(outside, v.abs("out")))
	v.must(os.Symlink("barn.md", v.abs("link.md")))
	before := v.disk()
	scoped := Caller{Name: "bot", Allow: []string{"x"}}
	for _, tc := range []struct {
		code   Code
		caller Caller
		write  Write
	}{
		{CodeNoteExists, owner, Create{Title: "BARN"}},
		{CodeInvalidRequest, owner, Create{Title: " "}},
		{CodeInvalidPath, owner, Create{Title: "a", Folder: "../up"}},
		{CodeInvalidPath, owner, put("../a.md", "")},
		{CodeInvalidPath, owner, put(".obsidian/a.md", "")},
		{CodeInvalidPath, owner, put("a.txt", "")},
		{CodeInvalidPath, owner, put("out/a.md", "")},
		{CodeInvalidPath, owner, put("link.md", "")},
		{CodeInvalidPath, owner, put("barn.md/a.md", "")},
		{CodeTooLarge, owner, Put{Path: "a.md", Content: make([]byte, MaxNoteSize+1)}},
		{CodeHashMismatch, owner, Put{Path: "barn.md", IfMatch: "00"}},
		{CodeHashMismatch, owner, Put{Path: "BARN.md", IfAbsent: true}},
		{CodeHashMismatch, owner, Put{Path: "none.md", IfMatch: "*"}},
		{CodeHashMismatch, owner, Delete{ID: "barn", IfMatch: "00"}},
		{CodeNotFound, owner, appendTo("Hive nine", "x")},
		{CodeNotFound, owner, Delete{ID: "pic.png"}},
		{CodeAmbiguous, owner, appendTo("same", "x")},
		{CodeAmbiguous, owner, appendTo("rain-gauge", "x")},
		{CodeNoteExists, owner, Move{From: "barn", To: "hive ONE.md"}},
		{CodeNoteExists, owner, Move{From: "x", To: "Y"}},
		{CodeInvalidPath, owner, Move{From: "x", To: "x/deeper"}},
		{CodeInvalidPath, owner, Move{From: "pic.png", To: "pic.md"}},
		{CodeReadOnly, Caller{ReadOnly: true}, put("a.md", "")},
		{CodeInvalidRequest, Caller{Name: ByDisk}, put("a.md", "")},
		{CodeForbidden, scoped, put("y/a.md", "")},
		{CodeForbidden, scoped, Move{From: "x/same.md", To: "y/other.md"}},
		{CodeNotFound, scoped, appendTo("barn.md", "x")},
		{CodeNotFound, scoped, Delete{ID: "y", Folder: true}},
	} {
		_, err := v.Write(t.Context(), tc.caller, tc.write, WriteOptions{})
		if refusal := (*Error)(nil); !errors.As(err, &refusal) || refusal.Code != tc.code {
			t.Errorf("%.80s: got %#v, want %s", fmt.Sprintf("%#v", tc.write), err, tc.code)
		}
	}
	if leaked, _ := os.ReadDir(outside); len(leaked) > 0 || !maps.Equal(before, v.disk()) {
		t.Errorf("the disk changed: %v %v", leaked, v.disk())
	}
	wantStrings(t, v.refuse(CodeNotFound, owner, appendTo("Hive nine", "x")).Suggestions, "Hive one.md")
}

func TestTitlesThatShareAFileNameOrAPermalinkStayApart(t *testing.T) {
	v := newVault(t, map[string]string{"Notes/a b.md": "outside"})
	var got []string
	for _, w := range []Write{
		Create{Title: "a:b", Folder: "notes"}, Create{Title: "a?b", Folder: "NOTES/"}, put("notes/a_b.md", "x\n"),
		Create{Title: "a?b", Folder: "notes", Overwrite: true, Content: "again"}, put("notes/a_b.md", "y\n"),
	} {
		r := v.do(owner, w)
		got = append(got, r.Action+" "+r.Permalink)
		if !strings.HasPrefix(r.Path, "Notes/") || !strings.Contains(v.read(r.Path), "permalink: "+r.Permalink) {
			t.Errorf("%+v: %q", r, v.read(r.Path))
		}
	}
	wantStrings(t, got, "created notes/a-b-1", "created notes/a-b-2", "created notes/a-b-3", "updated notes/a-b-2", "updated notes/a-b-3")
	if v.read("Notes/a b.md") != "outside" || len(v.disk()) != 4 {
		t.Errorf("%q", v.disk())
	}
	v.agree()
}

func TestAPermalinkThatChangedHandsNeedsAHash(t *testing.T) {
	v := newVault(t, map[string]string{"a b.md": "first\n", "a_b.md": "second\n"})
	v.remove("a b.md")
	v.settle()
	v.refuse(CodeAmbiguous, owner, appendTo("a-b", "x"))
	patch := appendTo("a-b", "x")
	patch.IfMatch = hashOf("second\n")
	if r := v.do(owner, patch); r.Path != "a_b.md" {
		t.Fatalf("%+v", r)
	}
}

func TestNamesThatDifferOnlyInCaseAreNeverBothMade(t *testing.T) {
	v := newVault(t, nil)
	var writers sync.WaitGroup
	for _, path := range []string{"dir/a.md", "DIR/A.md", "Dir/b.md", "diR/c.md", "dir/Crème.md", "dir/Cre\u0300me.md"} {
		writers.Go(func() {
			if _, err := v.Write(t.Context(), owner, put(path, path), WriteOptions{}); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if dirs, _ := os.ReadDir(v.dir); len(dirs) != 1 || len(v.disk()) != 4 {
		t.Fatalf("%q", v.disk())
	}
	v.agree()
}

func TestAStaleWriteIsMergedOrRefused(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "1\n2\n3\n"})
	base := hashOf("1\n2\n3\n")
	v.write("a.md", "one\n2\n3\n")
	if r := v.do(owner, Put{Path: "a.md", Content: []byte("1\n2\nthree\n"), IfMatch: base, Merge: true}); !r.Merged {
		t.Errorf("%+v", r)
	}
	refusal := v.refuse(CodeMergeConflict, owner, Put{Path: "a.md", Content: []byte("uno\n2\n3\n"), IfMatch: base, Merge: true})
	if want := (Hunk{Line: 1, Base: "1\n", Disk: "one\n", Yours: "uno\n"}); len(refusal.Conflicts) != 1 || refusal.Conflicts[0] != want {
		t.Errorf("%+v", refusal)
	}
	v.refuse(CodeHashMismatch, owner, Put{Path: "a.md", IfMatch: strings.Repeat("a", 64), Merge: true})
	wantStrings(t, []string{v.read("a.md")}, "one\n2\nthree\n")
}

func TestABatchSeesItsOwnWritesAndIsAllOrNone(t *testing.T) {
	v := newVault(t, map[string]string{"old.md": "o\n", "keep.md": "[[old]]\n"})
	writes := []Write{
		put("new/a.md", "[[old]]\n"), appendTo("new/a", "more"), Move{From: "old", To: "NEW/b"}, Move{From: "new", To: "final"},
		put("old.md", "another\n"), Delete{ID: "final/b"}, Move{From: "old", To: "new/c"},
	}
	before := v.disk()
	_, err := v.Batch(t.Context(), owner, append(writes[:len(writes):len(writes)], Delete{ID: "none"}), WriteOptions{})
	if refusal := wantCode(t, err, CodeNotFound); *refusal.Write != len(writes) {
		t.Errorf("%+v", refusal)
	}
	dry, err := v.Batch(t.Context(), owner, writes, WriteOptions{DryRun: true})
	if err != nil || !strings.Contains(dry.Results[2].Diff, "+[[b]]") || !maps.Equal(before, v.disk()) {
		t.Fatalf("%+v, %v, %q", dry, err, v.disk())
	}
	done, err := v.Batch(t.Context(), owner, writes, WriteOptions{})
	v.must(err)
	if want := map[string]string{"keep.md": "[[b]]\n", "final/a.md": "[[b]]\nmore\n", "new/c.md": "another\n"}; !maps.Equal(want, v.disk()) {
		t.Fatalf("%q", v.disk())
	}
	v.agree()
	if r := v.do(owner, Undo{Revision: done.Revision}); !maps.Equal(before, v.disk()) {
		t.Fatalf("after undo: %q, %+v", v.disk(), r)
	}
	v.agree()
}

func TestARepeatedKeyGetsTheFirstReply(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n"})
	keyed := WriteOptions{IdempotencyKey: "k"}
	first, err := v.Write(t.Context(), owner, appendTo("a", "x"), keyed)
	v.must(err)
	v.reopen()
	again, err := v.Write(t.Context(), owner, appendTo("a", "x"), keyed)
	if err != nil || fmt.Sprint(again) != fmt.Sprint(first) {
		t.Errorf("%+v, then %+v, %v", first, again, err)
	}
	_, err = v.Write(t.Context(), owner, appendTo("a", "y"), keyed)
	wantCode(t, err, CodeInvalidRequest)
	_, err = v.Write(t.Context(), Caller{Name: "other"}, appendTo("a", "z"), keyed)
	v.must(err)
	wantStrings(t, []string{v.read("a.md")}, "a\nx\nz\n")
}

func TestAFailingStoreFallsBehindAndCatchesUp(t *testing.T) {
	for _, point := range []string{"index", "store", "log"} {
		t.Run(point, func(t *testing.T) {
			var failing atomic.Bool
			v := newVault(t, map[string]string{"a.md": "a\n", "b.md": "b\n"}, func(o *Options) {
				o.Intercept = func(at string) error {
					if at == point && failing.Load() {
						return errors.New("injected")
					}
					return nil
				}
			})
			start := v.revision()
			failing.Store(true)
			if r := v.do(Caller{Name: "bot"}, appendTo("a", "x")); r.Indexed {
				t.Errorf("%+v", r)
			}
			v.remove("b.md")
			v.settle()
			n, err := v.Read(t.Context(), owner, ReadRequest{ID: "a"})
			if status := v.Status(owner); err != nil || n.Content != "a\nx\n" || !n.Stale || status.State != "degraded" || status.Revision != start {
				t.Fatalf("%+v, %v, %+v", n, err, status)
			}
			failing.Store(false)
			for next := v.stores.Next(); v.revision() < start+2; next = v.stores.Next() {
				<-next
			}
			v.settle()
			v.agree()
			wantStrings(t, v.changesSince(start), "updated a.md bot", "deleted b.md disk")
			wantStrings(t, v.versions("b"), "b\n")
		})
	}
}

func TestAWriteIsRefusedIfHistoryCannotTakeTheOldBytes(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a\n"}, func(o *Options) {
		o.Intercept = func(at string) error {
			if at == "keep" {
				return errors.New("injected")
			}
			return nil
		}
	})
	v.refuse(CodeInternal, owner, put("a.md", "x"))
	v.refuse(CodeInternal, owner, Delete{ID: "a"})
	wantStrings(t, []string{v.read("a.md")}, "a\n")
}

func TestATitleMeansItsOwnFileBeforeANumberedCopy(t *testing.T) {
	const text = "---\ntitle: Meeting\n---\nminutes\n"
	v := newVault(t, map[string]string{"Meeting.md": text, "Meeting 1.md": text, "Meeting 2.md": text, "d/Meeting 2024.md": text})
	wantStrings(t, []string{
		v.do(owner, Create{Title: "Meeting", Content: "new", Overwrite: true}).Path,
		v.do(owner, Create{Title: "Meeting", Folder: "d", Content: "new", Overwrite: true}).Path,
	}, "Meeting.md", "d/Meeting 2024.md")
}

func TestAWriteMayBeGivenByPointer(t *testing.T) {
	v := newVault(t, nil)
	v.do(owner, &PutFile{Path: "a.png", Content: strings.NewReader("picture")})
	wantStrings(t, []string{v.read("a.png")}, "picture")
	v.refuse(CodeInvalidRequest, owner, (*Put)(nil))
}

func TestCreateKeepsAPermalinkAfterABlankLineAndRefusesAnEndlessTitle(t *testing.T) {
	v := newVault(t, nil)
	if got := v.do(owner, Create{Title: "Pond", Content: "\n---\npermalink: mine\n---\n"}).Permalink; got != "mine" {
		t.Errorf("the permalink is %q", got)
	}
	v.refuse(CodeInvalidRequest, owner, Create{Title: strings.Repeat("池", 342)})
}
