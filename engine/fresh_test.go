package engine

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/syncd/syncd/engine/internal/reconcile"
)

// watched is the stopper's option for a vault that gets events.
func (s *stopper) watched(o *Options) { s.option(o); o.NoWatch = false }

func needOrderedEvents(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		t.Skip("kqueue does not promise the order of events")
	}
}

func TestEveryQuerySeesTheSaveBeforeItOrIsStale(t *testing.T) {
	needOrderedEvents(t)
	// Each returns its snapshot, which must be of the save's revision.
	queries := map[string]func(*testVault) (Snapshot, error){
		"search": func(v *testVault) (Snapshot, error) {
			r, err := v.Search(v.t.Context(), owner, SearchRequest{Query: "save"})
			return r.Snapshot, err
		},
		"changes": func(v *testVault) (Snapshot, error) {
			r, err := v.Changes(v.t.Context(), owner, ChangesRequest{})
			return r.Snapshot, err
		},
		"another note's history": func(v *testVault) (Snapshot, error) {
			r, err := v.History(v.t.Context(), owner, HistoryRequest{ID: "other.md"})
			return r.Snapshot, err
		},
		"another note": func(v *testVault) (Snapshot, error) {
			r, err := v.Read(v.t.Context(), owner, ReadRequest{ID: "other.md"})
			return r.Snapshot, err
		},
		"a view": func(v *testVault) (Snapshot, error) {
			view, err := v.View(v.t.Context(), owner)
			if err != nil {
				return Snapshot{}, err
			}
			defer view.Close()
			return view.Snapshot(), nil
		},
		"status": func(v *testVault) (Snapshot, error) { return v.Status(owner).Snapshot, nil },
	}
	for name, query := range queries {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stop := newStopper()
			v := newVault(t, map[string]string{"n.md": "first", "other.md": "o"}, stop.watched)
			start := v.revision()
			const saves = 20 // past the watcher's pacing of a busy note
			for i := range uint64(saves) {
				v.write(".tmp", fmt.Sprint("save ", i))
				v.rename(".tmp", "n.md")
				got, err := query(v)
				if v.must(err); got.Stale {
					v.settle()
				} else if got.Revision != start+i+1 {
					t.Fatalf("after save %d of revision %d: %+v", i, start+i+1, got)
				}
			}

			stop.arm("parse")
			v.write("new/folder/n.md", "save")
			<-stop.reached
			got, err := query(v)
			close(stop.release)
			if err != nil || !got.Stale {
				t.Errorf("while a save cannot be read: %+v, %v", got, err)
			}
			v.settle()
			if got, err := query(v); err != nil || got != (Snapshot{Revision: start + saves + 1}) {
				t.Errorf("once it has been: %+v, %v", got, err)
			}
		})
	}
}

func TestAQueryWaitsForASaveThatAnotherLookHasFound(t *testing.T) {
	needOrderedEvents(t)
	if runtime.GOOS == "windows" {
		t.Skip("it needs the event of a change to a folder's Unix mode")
	}
	stop := newStopper()
	v := layVault(t, map[string]string{"d/n.md": "old"}, stop.watched)
	v.seams.now = anHourOn
	link := t.TempDir() + "/link"
	v.must(os.Link(v.abs("d/n.md"), link))
	v.open()
	stop.arm("log")
	v.must(os.WriteFile(link, []byte("new"), 0o644)) // raises no event
	v.lookOnce("d/n.md")                             // as a sweep would
	<-stop.reached
	defer close(stop.release)
	v.must(os.Chmod(v.abs("d"), 0o700)) // raises one, whose look finds only what is on its way
	if r, err := v.Search(t.Context(), owner, SearchRequest{Query: "new"}); err != nil || !r.Stale {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestASweepMakesNoQueryStale(t *testing.T) {
	stop := newStopper()
	v := newVault(t, map[string]string{"n.md": "old"}, stop.watched)
	stop.arm("parse")
	v.reconciler.ScanTree("", reconcile.Hint{Force: true})
	<-stop.reached
	defer close(stop.release)
	if r, err := v.Search(t.Context(), owner, SearchRequest{Query: "old"}); err != nil || r.Stale || r.Total != 1 {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestALaterPageIsAsStaleAsTheFirst(t *testing.T) {
	needOrderedEvents(t)
	stop := newStopper()
	v := newVault(t, map[string]string{"a.md": "a", "b.md": "b"}, stop.watched)
	page := func(cursor Cursor) Paged {
		list, err := v.List(t.Context(), owner, ListRequest{Page: Page{Limit: 1, Cursor: cursor}})
		v.must(err)
		return list.Paged
	}
	before := page("")
	stop.arm("parse")
	v.write("c.md", "c")
	<-stop.reached
	during, next := page(""), page(before.NextCursor)
	close(stop.release)
	v.settle()
	if late := page(during.NextCursor); next.Snapshot != before.Snapshot || !during.Stale || late.Snapshot != during.Snapshot {
		t.Errorf("%+v then %+v; %+v then %+v", before, next, during, late)
	}
}
