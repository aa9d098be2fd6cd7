package derived

import (
	"errors"
	"fmt"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

// Findings is what a look at the stores turned up.
type Findings struct {
	LastDoc   uint32   // the highest doc number in use
	Garbage   []uint32 // docs that belong to no file
	Unindexed []string // paths that Badger has and Bluge lacks
}

// Catalog reads every entry in Badger. revision is the change log's last: an
// entry from after it is damage.
func (s *Stores) Catalog(revision uint64) (*catalog.Catalog, Findings, error) {
	snapshot := s.Records()
	defer snapshot.Close()
	var found Findings
	var entries []*catalog.Entry
	place := map[string]int{}
	err := snapshot.Entries(func(doc uint32, data []byte) error {
		e, err := catalog.Decode(doc, data)
		if err == nil && e.Revision > revision {
			err = errors.New("it is ahead of the change log")
		}
		if err != nil {
			return fmt.Errorf("%w: %w", kv.ErrDamaged, err)
		}
		found.LastDoc = max(found.LastDoc, doc)
		if i, older := place[e.Path]; older { // a crash came between adding one and removing the other
			found.Garbage = append(found.Garbage, entries[i].Doc)
			entries[i] = e
			return nil
		}
		place[e.Path] = len(entries)
		entries = append(entries, e)
		return nil
	})
	return catalog.New(entries), found, err
}

// CompareIndex compares Bluge with a catalog, which after a crash it may be ahead
// of or behind. A doc number is never reused, so comparing numbers is enough.
func (s *Stores) CompareIndex(cat *catalog.Catalog) (Findings, error) {
	var found Findings
	reader, err := s.newest.Load().index.Reader()
	if err != nil {
		return found, err
	}
	defer reader.Close()
	indexed := make(map[uint32]bool, reader.Count())
	reader.Each(func(_, doc uint32) {
		indexed[doc], found.LastDoc = true, max(found.LastDoc, doc)
		if cat.ByDoc(doc) == nil {
			found.Garbage = append(found.Garbage, doc)
		}
	})
	for e := range cat.All() {
		if e.Searchable() && !indexed[e.Doc] {
			found.Unindexed = append(found.Unindexed, e.Path)
		}
	}
	return found, nil
}

// Records returns what Badger holds now, which may be ahead of the current view.
// It must be closed.
func (s *Stores) Records() *kv.Snapshot { return s.newest.Load().kv.Snapshot() }

// ApplyRecords changes Badger. No query sees that before [Stores.Publish].
func (s *Stores) ApplyRecords(puts []kv.Put, removes []uint32) error {
	return s.newest.Load().kv.Apply(puts, removes)
}

// ApplyIndex changes Bluge. No query sees that before [Stores.Publish].
func (s *Stores) ApplyIndex(documents []index.Document, removes []uint32) error {
	return s.newest.Load().index.Apply(documents, removes)
}

// Publish makes the stores as they are now, and a catalog that agrees with them,
// the current view. partial says that the first scan has not ended.
func (s *Stores) Publish(cat *catalog.Catalog, revision uint64, partial bool) error {
	g := s.newest.Load()
	reader, err := g.index.Reader()
	if err != nil {
		return err
	}
	g.holders.Add(1)
	s.serial++
	s.replace(g, &view.View{
		Serial: s.serial, Revision: revision, Partial: partial,
		Catalog: cat, Store: g.kv.Snapshot(), Index: reader,
		Closed: func() { s.release(g) },
	})
	return nil
}

// Compact gives back disk space, if that is due. A view keeps the stores open meanwhile.
func (s *Stores) Compact() {
	v := s.Take()
	if v == nil {
		return
	}
	defer v.Release()
	if g := s.newest.Load(); s.isCurrent(v, g) {
		g.kv.Maintain()
	}
}
