package upkeep

import (
	"bytes"
	"context"
	"hash/maphash"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/read"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/slice"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
)

// Verdict is the result of comparing the files with what was derived from them.
//
//syncd:public
type Verdict struct {
	read.Snapshot
	OK          bool         `json:"ok"`
	Differences []Difference `json:"differences"`
}

// Difference is one disagreement.
//
//syncd:public
type Difference struct {
	Path    string `json:"path"`
	Store   string `json:"store" enum:"disk,badger,bluge"`
	Message string `json:"message"`
}

// Verify reads every file, derives everything from it again, and compares that
// with Badger and Bluge. It mends nothing, downloads no evicted file, and one that
// changes meanwhile is no difference.
func (k *Upkeep) Verify(ctx context.Context, c scope.Caller) (Verdict, error) {
	if err := scope.MayAudit(c, "verify"); err != nil {
		return Verdict{}, err
	}
	if err := k.reconciler.AwaitQuiet(ctx); err != nil {
		return Verdict{}, k.committer.Failed(err)
	}
	stale := k.committer.Stale() || k.reconciler.Err() != nil
	v := k.stores.Take()
	if v == nil {
		return Verdict{}, fault.Closed()
	}
	defer v.Release()
	if err := k.env.Intercept("view"); err != nil {
		return Verdict{}, k.committer.Failed(err)
	}
	a := &audit{View: v, Upkeep: k, examiner: sighting.Examiner{Env: k.env, Vault: k.vault}, seed: maphash.MakeSeed(), suspects: map[string]*catalog.Entry{}}
	for _, step := range []func(context.Context) error{a.checkEntries, a.sumPostings, a.checkFiles, a.recheckSuspects} {
		if err := step(ctx); err != nil {
			return Verdict{}, k.committer.Failed(err)
		}
	}
	slices.SortFunc(a.found, func(a, b Difference) int { return strings.Compare(a.Path+a.Store, b.Path+b.Store) })
	return Verdict{Snapshot: read.Snapshot{Revision: v.Revision, Stale: stale || v.Partial}, OK: len(a.found) == 0, Differences: slice.OrEmpty(a.found)}, nil
}

// An audit is one Verify at work on one view.
type audit struct {
	*view.View
	*Upkeep
	examiner sighting.Examiner
	seed     maphash.Seed
	postings map[uint32]uint64 // by doc, a sum over its terms

	mu       sync.Mutex
	found    []Difference
	suspects map[string]*catalog.Entry // what the disk had where the view has something else
}

func (a *audit) report(path, store, message string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.found = append(a.found, Difference{path, store, message})
}

func (a *audit) checkEntries(context.Context) error {
	stored := map[uint32]bool{}
	err := a.Store.Entries(func(doc uint32, data []byte) error {
		stored[doc] = true
		if e := a.Catalog.ByDoc(doc); e == nil {
			a.report("", "badger", "it holds an entry for no file")
		} else if !bytes.Equal(e.Encode(), data) {
			a.report(e.Path, "badger", "its entry differs")
		}
		return nil
	})
	for e := range a.Catalog.All() {
		if !stored[e.Doc] && err == nil {
			a.report(e.Path, "badger", "it has no entry")
		}
	}
	return err
}

func (a *audit) termSum(term string, freq uint32) uint64 {
	return maphash.Comparable(a.seed, index.Term{Text: term, Freq: freq})
}

func (a *audit) sumPostings(ctx context.Context) error {
	a.postings = map[uint32]uint64{}
	a.Index.Each(func(slot, doc uint32) {
		a.postings[doc] += uint64(a.Index.Length(slot))
		if a.Catalog.ByDoc(doc) == nil {
			a.report("", "bluge", "it holds a document for no file")
		}
	})
	terms := map[string]bool{}
	if err := a.Index.Terms("", func(term []byte) bool { terms[string(term)] = true; return true }); err != nil {
		return err
	}
	var postings []index.Posting
	for term := range terms {
		var err error
		if postings, err = a.Index.Postings(term, postings[:0]); err != nil {
			return err
		}
		for _, p := range postings {
			a.postings[a.Index.Doc(p.Slot)] += a.termSum(term, p.Freq)
		}
	}
	return ctx.Err()
}

func (a *audit) checkFiles(ctx context.Context) error {
	paths := map[string]bool{} // false for a folder that cannot be read
	for e := range a.Catalog.All() {
		paths[e.Path] = true
	}
	err := a.vault.Walk(ctx, "", func(path string, info vault.Info, _ error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		paths[path] = info.Kind != vault.Dir && !vault.IsTemp(path)
	})
	if err != nil {
		return err
	}
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(runtime.GOMAXPROCS(0))
	for path, isFile := range paths {
		if isFile && ctx.Err() == nil {
			work.Go(func() error { return a.checkFile(path) })
		}
	}
	return work.Wait()
}

func (a *audit) checkFile(path string) error {
	if a.vault.IsEvicted(path) {
		return nil
	}
	s, err := a.examiner.Examine(path, nil, false)
	if err != nil {
		return err
	}
	e := a.Catalog.Get(path)
	if !sighting.SameFile(e, s.Entry) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.suspects[path] = s.Entry
		return nil
	}
	if e == nil || !e.Searchable() {
		return nil
	}
	fresh := *s.Entry
	fresh.ID, fresh.Revision, fresh.Stat = e.ID, e.Revision, e.Stat
	fresh.Flags = fresh.Flags&^catalog.Racy | e.Flags&catalog.Racy
	same := bytes.Equal(fresh.Encode(), e.Encode())
	if e.HasRecord() {
		err = a.Store.Record(e.Doc, func(record []byte) error { same = same && bytes.Equal(record, s.Record); return nil })
	}
	if err != nil || !same {
		a.report(path, "badger", "what it holds is not what the file says")
	}
	sum := uint64(s.Terms.Length)
	for _, term := range s.Terms.Terms {
		sum += a.termSum(term.Text, term.Freq)
	}
	if indexed, ok := a.postings[e.Doc]; !ok || indexed != sum {
		a.report(path, "bluge", "its words are not the file's")
	}
	return nil
}

// recheckSuspects reports the files that stood still while events were given
// time to arrive, and that the newest view is still wrong about.
func (a *audit) recheckSuspects(ctx context.Context) error {
	if len(a.suspects) == 0 {
		return ctx.Err()
	}
	for path := range a.suspects { // lets a write that is in this lane finish
		leave, held, err := a.locks.EnterLane(name.Fold(path))
		if err != nil {
			return err
		}
		leave()
		if held != nil {
			if err := held.Await(ctx); err != nil {
				return err
			}
		}
	}
	if err := a.reconciler.AwaitQuiet(ctx); err != nil {
		return err
	}
	v := a.stores.Take()
	if v == nil {
		return fault.Closed()
	}
	defer v.Release()
	for _, path := range slices.Sorted(maps.Keys(a.suspects)) {
		s, err := a.examiner.Examine(path, nil, false)
		if err != nil {
			return err
		}
		before, known := a.suspects[path], v.Catalog.Get(path)
		still := sighting.SameFile(before, s.Entry) && (before == nil || before.Stat == s.Entry.Stat)
		switch {
		case !still || sighting.SameFile(known, s.Entry) || known != a.Catalog.Get(path):
		case known == nil:
			a.report(path, "disk", "the file is not indexed")
		case s.Entry == nil:
			a.report(path, "disk", "it is indexed, but there is no such file")
		default:
			a.report(path, "disk", "the file's bytes are not the ones that are indexed")
		}
	}
	return nil
}
