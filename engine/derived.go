package engine

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

// derivedVersion changes with any encoding in Badger or Bluge, which rebuilds both.
const derivedVersion = catalog.Version*1_000_000 + note.RecordVersion*1_000 + search.Version

const generationPrefix = "index-"

// stores is one generation of Badger and Bluge, in a folder named for history's
// epoch and its own number. It stays open while any view of it does.
type stores struct {
	number  int
	dir     string
	kv      *kv.Store
	index   *index.Index
	holders atomic.Int64
	retired atomic.Bool // its folder goes when it closes
}

// missing reports a store whose folder has been deleted, which no retry would mend.
func (st *stores) missing() error {
	for _, store := range [...]string{"badger", "bluge"} {
		if _, err := os.Stat(filepath.Join(st.dir, store)); errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%w: %w", kv.ErrDamaged, err)
		}
	}
	return nil
}

func (c *committer) generationDir(number int) string {
	return filepath.Join(c.e.opts.StateDir, "derived", fmt.Sprintf("%s%s-%d", generationPrefix, c.e.history.Epoch(), number))
}

// newestGeneration removes every generation but this epoch's last, and returns its number.
func (c *committer) newestGeneration() (newest int) {
	parent := filepath.Dir(c.generationDir(0))
	dirs, _ := os.ReadDir(parent)
	for _, d := range dirs {
		if number, ok := strings.CutPrefix(d.Name(), generationPrefix+c.e.history.Epoch()+"-"); ok {
			n, _ := strconv.Atoi(number)
			newest = max(newest, n)
		}
	}
	for _, d := range dirs {
		if dir := filepath.Join(parent, d.Name()); strings.HasPrefix(d.Name(), generationPrefix) && dir != c.generationDir(newest) {
			_ = os.RemoveAll(dir) // the next start tries again
		}
	}
	return newest
}

func (c *committer) openGeneration(number int) (*stores, error) {
	st := &stores{number: number, dir: c.generationDir(number)}
	if err := os.MkdirAll(st.dir, 0o700); err != nil {
		return nil, err
	}
	var both errgroup.Group
	both.Go(func() (err error) {
		st.kv, err = kv.Open(filepath.Join(st.dir, "badger"), derivedVersion)
		return err
	})
	both.Go(func() (err error) {
		st.index, err = index.Open(filepath.Join(st.dir, "bluge"))
		return err
	})
	err := both.Wait()
	st.holders.Store(1)
	c.openStores.Add(1)
	if err != nil {
		c.release(st)
		return nil, err
	}
	return st, nil
}

func (c *committer) release(st *stores) {
	if st.holders.Add(-1) > 0 {
		return
	}
	defer c.openStores.Done()
	var both errgroup.Group
	if st.kv != nil {
		both.Go(st.kv.Close)
	}
	if st.index != nil {
		both.Go(st.index.Close)
	}
	// Whatever did not reach the disk is derived again at the next start.
	if err := both.Wait(); st.retired.Load() {
		_ = os.RemoveAll(st.dir)
	} else if err != nil {
		c.e.log.Warn("the index did not close cleanly, and will be mended at the next start", "error", err)
	}
}

// closeStores returns once the last view is released.
func (c *committer) closeStores() {
	c.release(c.stores.Load())
	c.openStores.Wait()
}

func newCommitter(e *Engine) (*committer, error) {
	c := &committer{
		e: e, backlog: semaphore.NewWeighted(backlogBytes), wake: make(chan struct{}, 1), stopped: make(chan struct{}),
		serial: uint64(rand.Uint32()), // so that no cursor of an earlier run fits
		behind: map[string]bool{}, unlogged: map[string]authorship{}, delay: newBackoff(),
	}
	e.committer = c
	e.working.flights, e.working.claims = map[string]*flight{}, map[string]*claim{}
	number := c.newestGeneration()
	err := c.load(number)
	if derivedDamage(err) {
		e.log.Warn("rebuilding the index from the files", "cause", err)
		if err = os.RemoveAll(c.generationDir(number)); err == nil {
			err = c.load(number + 1)
		}
	}
	return c, err
}

// load opens a generation and publishes what it holds as the first view.
func (c *committer) load(number int) error {
	st, err := c.openGeneration(number)
	if err != nil {
		return err
	}
	c.stores.Store(st)
	c.behind, c.garbage = map[string]bool{}, nil
	if err = c.loadCatalog(st); err == nil {
		err = c.dropStrays()
	}
	if err == nil {
		err = c.publishNow()
	}
	if err != nil {
		c.release(st)
	}
	return err
}

func (c *committer) loadCatalog(st *stores) error {
	snapshot := st.kv.Snapshot()
	defer snapshot.Close()
	var entries []*catalog.Entry
	place := map[string]int{}
	err := snapshot.Entries(func(doc uint32, data []byte) error {
		e, err := catalog.Decode(doc, data)
		if err == nil && e.Revision > c.e.history.Revision() {
			err = errors.New("it is ahead of the change log")
		}
		if err != nil {
			return fmt.Errorf("%w: %w", kv.ErrDamaged, err)
		}
		c.nextDoc = max(c.nextDoc, doc)
		if i, older := place[e.Path]; older { // a crash came between adding one and removing the other
			c.garbage = append(c.garbage, entries[i].Doc)
			entries[i] = e
			return nil
		}
		place[e.Path] = len(entries)
		entries = append(entries, e)
		return nil
	})
	c.e.working.current = catalog.New(entries)
	return err
}

// dropStrays makes Bluge agree with the catalog, which after a crash it may be
// ahead of or behind. A doc is never reused, so comparing numbers is enough.
func (c *committer) dropStrays() error {
	st, cat := c.stores.Load(), c.e.working.catalog()
	reader, err := st.index.Reader()
	if err != nil {
		return err
	}
	defer reader.Close()
	indexed := make(map[uint32]bool, reader.Count())
	reader.Each(func(_, doc uint32) {
		indexed[doc], c.nextDoc = true, max(c.nextDoc, doc)
		if cat.ByDoc(doc) == nil {
			c.garbage = append(c.garbage, doc)
		}
	})
	for e := range cat.All() {
		if e.Searchable() && !indexed[e.Doc] {
			c.behind[e.Path] = true
		}
	}
	c.lag.Store(int64(len(c.behind)))
	if len(c.garbage) > 0 {
		if err := errors.Join(st.index.Apply(nil, c.garbage), st.kv.Apply(nil, c.garbage)); err != nil {
			return err
		}
		c.garbage = nil
	}
	c.lookBehind()
	return nil
}

// rebuild moves to a new, empty generation. Queries keep the last view of the
// old one until every file has been read into it.
func (c *committer) rebuild() error {
	old := c.stores.Load()
	st, err := c.openGeneration(old.number + 1)
	if err != nil {
		_ = os.RemoveAll(c.generationDir(old.number + 1))
		return err
	}
	c.garbage = nil
	for e := range c.e.working.catalog().All() {
		c.behind[e.Path] = true
	}
	c.lag.Store(int64(len(c.behind)))
	c.mu.Lock()
	c.stores.Store(st)
	c.failure.Store(nil)
	c.damage = nil
	c.mu.Unlock()
	old.retired.Store(true)
	c.release(old)
	c.lookBehind()
	c.publish()
	return nil
}

// publish makes the working catalog the current view, if the stores agree with it.
func (c *committer) publish() {
	if len(c.behind) > 0 || c.failure.Load() != nil {
		c.lag.Store(int64(len(c.behind)))
		return
	}
	if h := c.e.history; c.scanned && !h.Scanned() {
		_ = h.Update(func(t *history.Tx) error { t.SetScanned(); return nil }) // the next commit tries again
	}
	if err := c.publishNow(); err != nil {
		c.fail(err)
	}
	c.lag.Store(0)
}

func (c *committer) publishNow() error {
	st := c.stores.Load()
	reader, err := st.index.Reader()
	if err != nil {
		return err
	}
	st.holders.Add(1)
	c.serial++
	c.e.views.publish(st, &view.View{
		Serial: c.serial, Revision: c.e.history.Revision(), Partial: !c.scanned,
		Catalog: c.e.working.catalog(), Store: st.kv.Snapshot(), Index: reader,
		Closed: func() { c.release(st) },
	})
	return nil
}

// maintain gives back disk space. A view keeps the stores open meanwhile.
func (c *committer) maintain() {
	if v := c.e.views.take(); v != nil {
		defer v.Release()
		if st := c.stores.Load(); c.e.views.isCurrent(v, st) {
			st.kv.Maintain()
		}
	}
}
