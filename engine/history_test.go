package engine

import (
	"bytes"
	"crypto/rand"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/lock"
	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/slice"
)

// versions returns the text of each of a file's versions, newest first.
func (v *testVault) versions(id string) (texts []string) {
	v.t.Helper()
	list, err := v.History(v.t.Context(), owner, HistoryRequest{Page: Page{Limit: read.MaxLimit}, ID: id})
	v.must(err)
	for _, version := range list.Versions {
		content, err := v.OpenVersion(v.t.Context(), owner, id, version.Hash)
		v.must(err)
		data, err := io.ReadAll(content)
		v.must(err)
		v.must(content.Close())
		texts = append(texts, string(data))
	}
	return texts
}

func put(path, content string) Put { return Put{Path: path, Content: []byte(content)} }

func TestHistoryFollowsANoteThroughEditsMovesAndDeletion(t *testing.T) {
	v := newVault(t, map[string]string{"My Note.md": "1\n"})
	wantStrings(t, v.versions("my-note"), "1\n")
	v.write("My Note.md", "2\n") // not waited for: the write must log it
	v.do(owner, put("My Note.md", "3\n"))
	v.rename("My Note.md", "b.md")
	v.settle()
	v.do(owner, Move{From: "b", To: "Sub/Last One"})
	wantStrings(t, v.versions("b"), "3\n", "2\n", "1\n") // by the permalink that it had
	v.do(owner, Delete{ID: "Sub/Last One.md"})
	for _, id := range []string{"Sub/Last One.md", "sub/LAST one", "sub/last-one"} {
		wantStrings(t, v.versions(id), "3\n", "2\n", "1\n")
	}

	if r := v.do(owner, Restore{Path: "Sub/Last One.md"}); r.Action != "created" || v.read(r.Path) != "3\n" {
		t.Fatalf("%+v", r)
	}
	first := hashOf("1\n")
	diff, err := v.Diff(t.Context(), owner, "Sub/Last One", first[:8], "")
	if err != nil || !strings.Contains(diff, "-1\n+3\n") {
		t.Fatalf("%q, %v", diff, err)
	}
	v.refuse(CodeInvalidRequest, owner, Restore{Path: "Sub/Last One.md"})
	v.refuse(CodeNotFound, owner, Restore{Path: "Sub/Last One.md", Hash: strings.Repeat("0", 64)})
	v.do(owner, Restore{Path: "Sub/Last One.md", Hash: first})
	wantStrings(t, v.versions("Sub/Last One"), "1\n", "3\n", "3\n", "2\n", "1\n")
	v.agree()
}

func TestAttachmentsGoThroughHistory(t *testing.T) {
	big := strings.Repeat(rand.Text(), 20_000)
	v := newVault(t, map[string]string{"a.png": big})
	v.refuse(CodeHashMismatch, owner, PutFile{Path: "a.png", Content: strings.NewReader("new")})
	v.refuse(CodeInvalidPath, owner, PutFile{Path: "a.md", Content: strings.NewReader("new")})
	old := hashOf(big)
	v.do(owner, PutFile{Path: "a.png", Content: strings.NewReader("new"), IfMatch: old})
	deleted := v.do(owner, DeleteFile{Path: "a.png"})
	v.do(owner, Undo{Revision: deleted.Revision})
	if v.read("a.png") != "new" {
		t.Fatal("undo did not bring the attachment back")
	}
	if v.do(owner, Restore{Path: "a.png", Hash: old}); v.read("a.png") != big {
		t.Fatal("the first version did not come back whole")
	}
	v.agree()
}

func TestForgetLeavesNoTraceInTheState(t *testing.T) {
	secret := "hunter" + strings.ToLower(rand.Text())
	v := newVault(t, map[string]string{"a.md": "password " + secret, "b.md": "b"})
	_, err := v.Write(t.Context(), owner, Patch{ID: "a", Ops: []Op{{Op: "replace", Find: secret, Content: "gone"}}}, WriteOptions{IdempotencyKey: "k"})
	v.must(err)
	v.do(owner, put("b.md", "b2"))
	traces := func() (found []string) {
		v.must(filepath.WalkDir(v.options.StateDir, func(path string, d fs.DirEntry, err error) error {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(secret)) {
				found = append(found, path)
			}
			return err
		}))
		return found
	}
	if len(traces()) == 0 {
		t.Fatal("the test cannot see the secret even before it is forgotten")
	}
	forgotten, err := v.Forget(t.Context(), owner, "a")
	if err != nil || forgotten.Versions != 1 || forgotten.Stale {
		t.Fatalf("%+v, %v", forgotten, err)
	}
	wantStrings(t, traces())
	wantStrings(t, v.versions("a"), "password gone")
	wantStrings(t, v.versions("b"), "b2", "b")
	v.do(owner, put("a.md", "next"))
	wantStrings(t, v.versions("a"), "next", "password gone")
	v.agree()
}

func TestRetention(t *testing.T) {
	const day = 24 * time.Hour
	var ahead atomic.Int64
	v := layVault(t, map[string]string{"typed.md": "t0", "api.md": "a0"})
	v.seams.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	v.open()
	v.do(owner, put("api.md", "a1"))
	for _, text := range []string{"t1", "t2"} {
		v.write("typed.md", text)
		v.settle()
	}
	roomy, tiny := history.Retention{MaxAge: 90 * day, MaxBytes: 1 << 30}, history.Retention{MaxAge: day, MaxBytes: 1}

	ahead.Store(int64(3650 * day))
	v.upkeep.Prune(roomy, time.Hour)
	wantStrings(t, v.versions("typed"), "t2", "t1", "t0") // a clock that leapt drops nothing

	ahead.Store(int64(29 * day))
	v.upkeep.Prune(tiny, 29*day)
	wantStrings(t, v.versions("typed"), "t2")
	wantStrings(t, v.versions("api"), "a1", "a0") // promised, whatever the limits

	ahead.Store(int64(31 * day))
	v.upkeep.Prune(tiny, 2*day)
	wantStrings(t, v.versions("api"), "a1")
	_, err := v.Changes(t.Context(), owner, ChangesRequest{Since: 1})
	wantCode(t, err, CodeRevisionConflict)

	v.do(owner, put("api.md", "a2")) // a note whose changes have all left the log
	wantStrings(t, v.versions("api"), "a2", "a1")
}

func TestAScopedHistoryStartsWhereTheNoteCameIntoScope(t *testing.T) {
	v := newVault(t, map[string]string{"private/n.md": "secret\n"})
	bot := Caller{Name: "bot", Allow: []string{"open"}}
	v.do(owner, put("private/n.md", "shared\n"))
	shared := v.do(owner, Move{From: "n", To: "open/n"})
	spoiled := v.do(bot, put("open/n.md", "spoiled\n"))
	list, err := v.History(t.Context(), bot, HistoryRequest{ID: "n"})
	v.must(err)
	wantStrings(t, slice.Map(list.Versions, func(v Version) string { return v.Path + v.Hash }), "open/n.md"+spoiled.Hash, "open/n.md"+shared.Hash)
	v.do(bot, Restore{Path: "n", Hash: shared.Hash})
	wantStrings(t, []string{v.read("open/n.md")}, "shared\n")
}

func TestLargeAttachmentsDoNotPushNotesOutOfHistory(t *testing.T) {
	const limit = 300 << 10
	for _, deleted := range []bool{false, true} {
		v := newVault(t, map[string]string{"n.md": "ten years of writing"})
		v.remove("n.md")
		v.settle()
		v.do(owner, PutFile{Path: "film.mp4", Content: io.LimitReader(rand.Reader, 2*limit)})
		if deleted { // which makes its bytes promised
			v.do(owner, DeleteFile{Path: "film.mp4"})
		}
		v.upkeep.Prune(history.Retention{MaxAge: 90 * 24 * time.Hour, MaxBytes: limit}, time.Hour)
		wantStrings(t, v.versions("n.md"), "ten years of writing")
		if size := v.history.Bytes(); size > limit != deleted {
			t.Errorf("deleted %v: history has %d bytes", deleted, size)
		}
	}
}

func TestADiffTakesAHashHoweverItIsSpelled(t *testing.T) {
	v := newVault(t, map[string]string{"n.md": "one\n"})
	second := v.do(Caller{}, Put{Path: "n.md", Content: []byte("two\n")}).Hash
	v.do(Caller{}, Put{Path: "n.md", Content: []byte("three\n")})
	for _, to := range []string{second, strings.ToUpper(second[:20]), `"` + second + `"`} {
		diff, err := v.Diff(t.Context(), Caller{}, "n.md", "", to)
		if v.must(err); !strings.HasSuffix(diff, "-one\n+two\n") {
			t.Errorf("to=%s gives\n%s", to, diff)
		}
	}
}

func TestALargeFileThatWasJustWrittenIsNotHashedAtEveryRead(t *testing.T) {
	var ahead atomic.Int64
	v := layVault(t, nil, func(o *Options) { o.NoWatch = true })
	v.seams.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	v.open()
	v.do(Caller{}, PutFile{Path: "film.bin", Content: strings.NewReader(strings.Repeat("x", lock.LargeNote+1))})
	ahead.Store(int64(time.Hour))
	if written := v.committer.Catalog().Get("film.bin"); !written.Is(catalog.Racy) {
		t.Fatalf("the write left %+v", written)
	}
	content, _, err := v.OpenFile(t.Context(), owner, "film.bin")
	v.must(err)
	v.must(content.Close())
	v.must(v.reconciler.CatchUp(t.Context()))
	if v.committer.Catalog().Get("film.bin").Is(catalog.Racy) {
		t.Error("its stat still vouches for nothing")
	}
}

func TestAnUploadThatIsNotWrittenLeavesNothingInTheState(t *testing.T) {
	v := newVault(t, map[string]string{"a.bin": "old"})
	upload := func(ifMatch string) PutFile {
		return PutFile{Path: "a.bin", Content: strings.NewReader(strings.Repeat("x", 1<<20)), IfMatch: ifMatch}
	}
	versions := func() int {
		files, err := os.ReadDir(filepath.Join(v.options.StateDir, "history", "versions"))
		v.must(err)
		return len(files)
	}
	v.refuse(CodeHashMismatch, owner, upload(""))
	v.must(failure(v.Write(t.Context(), owner, upload("*"), WriteOptions{DryRun: true})))
	if n := versions(); n != 0 {
		t.Errorf("%d files are left", n)
	}
	if v.do(owner, upload("*")); versions() != 1 {
		t.Errorf("%d files hold the one large version", versions())
	}
}
