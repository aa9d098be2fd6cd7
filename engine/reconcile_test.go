package engine

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/reconcile"
	"github.com/syncd/syncd/engine/internal/slice"
)

func (v *testVault) paths() (paths []string) {
	v.t.Helper()
	list, err := v.List(v.t.Context(), owner, ListRequest{Page: Page{Limit: read.MaxLimit}})
	v.must(err)
	for _, n := range list.Notes {
		paths = append(paths, n.Path)
	}
	return paths
}

// changesSince spells each change as "kind path by".
func (v *testVault) changesSince(revision uint64) (changes []string) {
	v.t.Helper()
	list, err := v.Changes(v.t.Context(), owner, ChangesRequest{Page: Page{Limit: read.MaxLimit}, Since: revision})
	v.must(err)
	for _, c := range list.Changes {
		changes = append(changes, strings.Join(strings.Fields(c.Kind+" "+c.From+" "+c.Path+" "+c.By), " "))
	}
	return changes
}

func (v *testVault) revision() uint64 { return v.Status(owner).Revision }

func wantStrings(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
}

func TestOutsideChangesAreLoggedAsWhatTheyWere(t *testing.T) {
	for _, tc := range []struct {
		name    string
		act     func(v *testVault)
		changes []string
		paths   []string
	}{
		{"Vim's save", func(v *testVault) {
			v.rename("n.md", "n.md~")
			v.must(v.reconciler.FlushEvents(v.t.Context())) // the engine learns that it has gone
			v.write("n.md", "new")
			v.remove("n.md~")
		}, []string{"updated n.md disk"}, []string{"n.md", "y1/may/a.md"}},
		{"rename over", func(v *testVault) {
			v.write(".n.tmp", "new")
			v.rename(".n.tmp", "n.md")
		}, []string{"updated n.md disk"}, []string{"n.md", "y1/may/a.md"}},
		{"truncate, then write", func(v *testVault) {
			v.write("n.md", "")
			v.must(v.reconciler.FlushEvents(v.t.Context()))
			v.write("n.md", "new")
		}, []string{"updated n.md disk"}, []string{"n.md", "y1/may/a.md"}},
		{"create, then write", func(v *testVault) {
			v.write("o.md", "")
			v.lookOnce("o.md")
			v.write("o.md", "new")
		}, []string{"created o.md disk"}, []string{"n.md", "o.md", "y1/may/a.md"}},
		{"touch", func(v *testVault) {
			v.must(os.Chtimes(v.abs("n.md"), time.Time{}, time.Unix(1e9, 0)))
		}, nil, []string{"n.md", "y1/may/a.md"}},
		{"move", func(v *testVault) { v.rename("n.md", "y1/m.md") }, []string{"moved n.md y1/m.md disk"}, []string{"y1/m.md", "y1/may/a.md"}},
		{"copy", func(v *testVault) { v.write("o.md", "old") }, []string{"created o.md disk"}, []string{"n.md", "o.md", "y1/may/a.md"}},
		{"delete a folder", func(v *testVault) { v.remove("y1") }, []string{"deleted y1/may/a.md disk"}, []string{"n.md"}},
		{"rename a folder, then write in it", func(v *testVault) {
			v.rename("y1", "y2")
			v.settle()
			v.write("y2/may/b.md", "b")
		}, []string{"moved y1/may/a.md y2/may/a.md disk", "created y2/may/b.md disk"}, []string{"n.md", "y2/may/a.md", "y2/may/b.md"}},
		{"deep folders at once", func(v *testVault) { v.write("a/b/c/d.md", "d") }, []string{"created a/b/c/d.md disk"}, []string{"a/b/c/d.md", "n.md", "y1/may/a.md"}},
		{"a folder becomes ignored", func(v *testVault) { v.write(".syncdignore", "y1/\n") }, []string{"deleted y1/may/a.md disk"}, []string{"n.md"}},
		{"a note becomes a symlink", func(v *testVault) {
			v.remove("n.md")
			v.must(os.Symlink("y1/may/a.md", v.abs("n.md")))
		}, []string{"deleted n.md disk"}, []string{"y1/may/a.md"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			v := newVault(t, map[string]string{"n.md": "old", "y1/may/a.md": "a"})
			start := v.revision()
			tc.act(v)
			v.settle()
			wantStrings(t, v.changesSince(start), tc.changes...)
			wantStrings(t, v.paths(), tc.paths...)
			v.agree()
		})
	}
}

func TestRestartReadsOnlyWhatChanged(t *testing.T) {
	v := layVault(t, map[string]string{"same.md": "s", "edit.md": "1", "gone.md": "g", "from.md": "m"})
	v.seams.now = anHourOn
	v.open()
	start, doc := v.revision(), v.committer.Catalog().Get("same.md").Doc
	v.reopen(func() {
		v.write("edit.md", "22")
		v.remove("gone.md")
		v.rename("from.md", "to.md")
	})
	changes := v.changesSince(start)
	slices.Sort(changes)
	wantStrings(t, changes, "deleted gone.md disk", "moved from.md to.md disk", "updated edit.md disk")
	if now := v.committer.Catalog().Get("same.md").Doc; now != doc {
		t.Errorf("an unchanged note was derived again")
	}
	wantStrings(t, v.versions("edit.md"), "22", "1")
	wantStrings(t, v.versions("gone.md"), "g")
	v.agree()
}

func TestLosingDerivedStateLosesNothingElse(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "one", "b.md": "b", "c.md": "c"})
	v.write("a.md", "two")
	v.settle()
	start := v.revision()
	v.reopen(func() {
		v.must(os.RemoveAll(v.options.StateDir + "/derived"))
		v.remove("b.md")
	})
	wantStrings(t, v.changesSince(start), "deleted b.md disk")
	wantStrings(t, v.versions("a.md"), "two", "one")
	_, err := v.Reindex(t.Context(), owner)
	v.must(err)
	wantStrings(t, v.changesSince(start), "deleted b.md disk")
	wantStrings(t, v.versions("a.md"), "two", "one")
	v.agree()
}

func TestRevisionGoesOnAfterHistoryIsLost(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "one"})
	last := v.do(owner, Put{Path: "a.md", Content: []byte("two")}).Revision
	v.reopen(func() { v.must(os.RemoveAll(v.options.StateDir + "/history")) })
	if status := v.Status(owner); status.Revision <= last || len(status.Warnings) == 0 || status.Notes != 1 {
		t.Fatalf("after revision %d: %+v", last, status)
	}
	_, err := v.Changes(t.Context(), owner, ChangesRequest{Since: last})
	wantCode(t, err, CodeRevisionConflict)
	v.agree()
}

func TestAVaultThatIsAwayIsNotEmpty(t *testing.T) {
	for name, mountPoint := range map[string]bool{"missing": false, "an empty mount point": true} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": "a"})
			start := v.revision()
			v.must(os.Rename(v.dir, v.dir+"-away"))
			if mountPoint {
				v.must(os.Mkdir(v.dir, 0o755))
			}
			_, err := v.Sync(t.Context(), owner)
			wantCode(t, err, CodeVaultUnavailable)
			v.refuse(CodeVaultUnavailable, owner, Put{Path: "b.md"})
			if status := v.Status(owner); status.State != "degraded" || !status.Stale || status.Notes != 1 {
				t.Fatalf("%+v", status)
			}
			v.must(os.RemoveAll(v.dir))
			v.must(os.Rename(v.dir+"-away", v.dir))
			v.sync()
			v.write("b.md", "b")
			v.settle()
			wantStrings(t, v.changesSince(start), "created b.md disk")
		})
	}
}

func TestReadIsNeverOlderThanTheDisk(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "0", "gone.md": "g"}, func(o *Options) { o.NoWatch = true })
	for i := 1; i < 10; i++ { // the same size, often in the same tick of the clock
		v.write("a.md", fmt.Sprint(i))
		if n, err := v.Read(t.Context(), owner, ReadRequest{ID: "a"}); err != nil || n.Content != fmt.Sprint(i) || n.Stale {
			t.Fatalf("read %d: %+v, %v", i, n, err)
		}
	}
	v.write("new.md", "n")
	v.remove("gone.md")
	_, err := v.Read(t.Context(), owner, ReadRequest{ID: "new"})
	v.must(err)
	_, err = v.Read(t.Context(), owner, ReadRequest{ID: "gone"})
	wantCode(t, err, CodeNotFound)
}

func TestVerifyFindsWhatTheWatcherMissed(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a", "b.md": "b", "c.md": "c"})
	v.settle() // so that the committer is idle while the test does its job, wrongly
	cat := v.committer.Catalog()
	wrong := *cat.Get("a.md")
	wrong.Hash[0]++
	cat.Put(&wrong)
	v.must(v.stores.ApplyIndex(nil, []uint32{cat.Get("b.md").Doc}))
	v.must(v.stores.Publish(cat, v.history.Revision(), false))
	verdict, err := v.Verify(t.Context(), owner)
	v.must(err)
	wantStrings(t, slice.Map(verdict.Differences, func(d Difference) string { return d.Path + " " + d.Store }), "a.md badger", "a.md disk", "b.md bluge")
	_, err = v.Reindex(t.Context(), owner)
	v.must(err)
	v.agree()
}

// anHourOn is a clock by which no file was changed too recently for its stat to count.
func anHourOn() time.Time { return time.Now().Add(time.Hour) }

func TestAScopedSyncNamesNoHiddenFileThatFailed(t *testing.T) {
	v := layVault(t, map[string]string{"open/a.md": "a"})
	var failing atomic.Pointer[reconcile.Reconciler]
	v.seams.now = func() time.Time { // every commit asks, so the fault outlasts a retry
		if r := failing.Load(); r != nil {
			r.NoteShortage(&os.PathError{Op: "read", Path: "private/diary.md", Err: os.ErrDeadlineExceeded})
		}
		return time.Now()
	}
	v.open()
	failing.Store(v.reconciler)
	for caller, named := range map[*Caller]bool{&owner: true, {Allow: []string{"open"}}: false} {
		if _, err := v.Sync(t.Context(), *caller); err == nil || strings.Contains(err.Error(), "diary") != named {
			t.Errorf("%+v got %v", *caller, err)
		}
	}
}

// lookOnce does on the test's goroutine what an event for the path would.
func (v *testVault) lookOnce(path string) {
	v.reconciler.Look(path, reconcile.Hint{Ticket: v.reconciler.Pending.Start()}, false)
}

func TestAFileThatBreaksTheParserStopsNothingElse(t *testing.T) {
	var broken atomic.Bool
	v := newVault(t, map[string]string{"a.md": "1"}, func(o *Options) {
		o.Intercept = func(at string) error {
			if at == "parse" && broken.Load() {
				panic("injected")
			}
			return nil
		}
	})
	broken.Store(true)
	v.write("a.md", "2")
	v.settle()
	problems, err := v.Problems(t.Context(), owner, ProblemsRequest{Kind: "unreadable"})
	if err != nil || problems.Total != 1 {
		t.Fatalf("%+v, %v", problems, err)
	}
	broken.Store(false)
	v.lookOnce("a.md")
	v.settle()
	wantStrings(t, v.versions("a"), "2", "1")
}

func TestAFirstScanThatLostTheVaultIsNotOver(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprint(i, ".md")] = fmt.Sprint(i)
	}
	parsing, proceed := make(chan struct{}, len(files)), make(chan struct{})
	v := layVault(t, files, func(o *Options) {
		o.NoWatch = true
		o.Intercept = func(at string) error {
			if at == "parse" {
				parsing <- struct{}{}
				<-proceed
			}
			return nil
		}
	})
	var err error
	v.Engine, err = open(v.options, v.seams)
	v.must(err)
	for <-parsing; !v.reconciler.Progress().Walked; { // until the walk is over, with every worker held
		runtime.Gosched()
	}
	err = renamePatiently(v.dir, v.dir+"-away")
	close(proceed)
	v.must(err)
	for v.reconciler.Progress().Walked && v.Status(owner).Scan != nil {
		runtime.Gosched()
	}
	v.must(os.Rename(v.dir+"-away", v.dir))
	v.sync()
	if v.do(owner, Undo{By: ByDisk, FromStart: true}); len(v.disk()) != len(files) {
		t.Fatalf("an undo left %d of the vault's first files", len(v.disk()))
	}
}

func TestAnOriginalRanksAboveItsConflictCopy(t *testing.T) {
	const text = "---\ntitle: Kiln\n---\nglaze\n"
	v := newVault(t, map[string]string{"n (conflicted copy).md": text, "n.md": text})
	found, err := v.Search(t.Context(), owner, SearchRequest{Query: "[title]"})
	v.must(err)
	wantStrings(t, slice.Map(found.Hits, func(h Hit) string { return h.Path }), "n.md", "n (conflicted copy).md")
}

func TestSyncDoesNotReportAShortageThatIsOver(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "a"})
	v.reconciler.NoteShortage(syscall.EMFILE)
	if v.sync().Notes != 1 {
		t.Error("the note is missing")
	}
}
