package engine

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
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/index"
)

// Verdict is the result of comparing the files with what was derived from them.
type Verdict struct {
	Snapshot
	OK          bool         `json:"ok"`
	Differences []Difference `json:"differences"`
}

// Difference is one disagreement.
type Difference struct {
	Path    string `json:"path"`
	Store   string `json:"store" enum:"disk,badger,bluge"`
	Message string `json:"message"`
}

// Verify reads every file, derives everything from it again, and compares that
// with Badger and Bluge. It mends nothing, and a file that changes meanwhile is
// no difference.
func (e *Engine) Verify(ctx context.Context, c Caller) (Verdict, error) {
	if err := c.mayAudit("verify"); err != nil {
		return Verdict{}, err
	}
	if err := e.awaitQuiet(ctx); err != nil {
		return Verdict{}, e.failed(err)
	}
	r, err := e.beginRead(ctx, c, Page{}, "verify")
	if err != nil {
		return Verdict{}, err
	}
	defer r.Close()
	a := &audit{reading: r, seed: maphash.MakeSeed(), suspects: map[string]*catalog.Entry{}}
	for _, step := range []func(context.Context) error{a.checkEntries, a.sumPostings, a.checkFiles, a.recheckSuspects} {
		if err := step(ctx); err != nil {
			return Verdict{}, e.failed(err)
		}
	}
	slices.SortFunc(a.found, func(a, b Difference) int { return strings.Compare(a.Path+a.Store, b.Path+b.Store) })
	return Verdict{r.snapshot(), len(a.found) == 0, listOf(a.found)}, nil
}

// awaitQuiet waits until every change made before the call has been through the committer.
func (e *Engine) awaitQuiet(ctx context.Context) error {
	for _, dir := range e.presence.polled() {
		e.reconciler.scanTree(dir, hint{})
	}
	if err := e.reconciler.catchUp(ctx); err != nil {
		return err
	}
	return e.committer.do(ctx, nil)
}

type audit struct {
	*reading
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
	err := a.e.vault.Walk(ctx, "", func(path string, info vault.Info, _ error) {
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

func sameFile(a, b *catalog.Entry) bool {
	return a == nil && b == nil || a != nil && b != nil && a.Kind == b.Kind && a.Hash == b.Hash
}

func (a *audit) checkFile(path string) error {
	s, err := a.e.examine(path, nil, false)
	if err != nil {
		return err
	}
	e := a.Catalog.Get(path)
	if !sameFile(e, s.entry) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.suspects[path] = s.entry
		return nil
	}
	if e == nil || !e.Searchable() {
		return nil
	}
	fresh := *s.entry
	fresh.ID, fresh.Revision, fresh.Stat = e.ID, e.Revision, e.Stat
	fresh.Flags = fresh.Flags&^catalog.Racy | e.Flags&catalog.Racy
	same := bytes.Equal(fresh.Encode(), e.Encode())
	if e.HasRecord() {
		err = a.Store.Record(e.Doc, func(record []byte) error { same = same && bytes.Equal(record, s.record); return nil })
	}
	if err != nil || !same {
		a.report(path, "badger", "what it holds is not what the file says")
	}
	sum := uint64(s.terms.Length)
	for _, term := range s.terms.Terms {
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
		leave, err := a.e.enter(name.Fold(path))
		if err != nil {
			return err
		}
		leave()
	}
	if err := a.e.awaitQuiet(ctx); err != nil {
		return err
	}
	v := a.e.views.take()
	if v == nil {
		return errClosed()
	}
	defer v.Release()
	for _, path := range slices.Sorted(maps.Keys(a.suspects)) {
		s, err := a.e.examine(path, nil, false)
		if err != nil {
			return err
		}
		before, known := a.suspects[path], v.Catalog.Get(path)
		still := sameFile(before, s.entry) && (before == nil || before.Stat == s.entry.Stat)
		switch {
		case !still || sameFile(known, s.entry) || known != a.Catalog.Get(path):
		case known == nil:
			a.report(path, "disk", "the file is not indexed")
		case s.entry == nil:
			a.report(path, "disk", "it is indexed, but there is no such file")
		default:
			a.report(path, "disk", "the file's bytes are not the ones that are indexed")
		}
	}
	return nil
}
