package engine

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

// A ledger works out what a group of sightings means. It compares each with
// the log's head for its path, to find the changes, and with the catalog, to
// find what Badger and Bluge need. Either can be lost without confusing the other.
type ledger struct {
	c        *committer
	tx       *history.Tx
	now      time.Time
	revision uint64
	cat      *catalog.Catalog
	probe    bool // write to the log even if there is nothing to say
	err      error

	changes  []history.Change
	heads    map[string]history.Head
	formers  map[string]history.Former
	versions map[history.Hash]history.Packed
	texts    map[uint32][]byte // of the docs that this group adds
	extras   bool              // a submission has an intent or a receipt

	puts           []kv.Put
	documents      []index.Document
	added, removes []uint32
	touched        map[string]bool // true if the stores get all there is to know of the path
	again          []string
	snapshot       *kv.Snapshot
}

func newLedger(c *committer) *ledger {
	return &ledger{
		c: c, now: c.e.now(), revision: c.e.history.Revision(), cat: c.e.working.clone(),
		formers: map[string]history.Former{}, versions: map[history.Hash]history.Packed{},
	}
}

func (l *ledger) empty() bool { return len(l.touched)+len(l.changes) == 0 && !l.extras }

// makeRoom spares a scan's large groups from growing these again and again.
func (l *ledger) makeRoom(sightings int) {
	l.changes, l.puts, l.documents = make([]history.Change, 0, sightings), make([]kv.Put, 0, sightings), make([]index.Document, 0, sightings)
	l.heads, l.texts, l.touched = make(map[string]history.Head, sightings), make(map[uint32][]byte, sightings), make(map[string]bool, sightings)
}

func (l *ledger) enterAll(group []*submission) error {
	l.makeRoom(len(group))
	defer func() {
		if l.snapshot != nil {
			l.snapshot.Close()
		}
	}()
	return l.c.e.history.View(func(tx *history.Tx) error {
		l.tx = tx
		for _, sub := range group {
			for _, p := range sub.versions {
				l.versions[p.Hash] = p
			}
			l.extras = l.extras || sub.intent != 0 || sub.receipt != nil
			call := l.revision + 1
			for _, s := range sub.sightings {
				l.enter(s, l.template(sub, s, call), sub.bulk)
			}
		}
		return l.err
	})
}

// template returns what any change that s turns out to be has in common.
func (l *ledger) template(sub *submission, s *sighting, call uint64) history.Change {
	c := history.Change{Path: s.path, Call: call, Version: history.Version{By: sub.by, Time: l.now}}
	if s.entry != nil && s.entry.IsFile() {
		c.Hash, c.Size = s.entry.Hash, s.entry.Stat.Size
	}
	switch author, ours := l.c.unlogged[s.path]; {
	case ours && author.hash == c.Hash:
		c.By = author.by
	case sub.outside:
		c.Marks = history.Outside
	case s.repair:
		c.Marks = history.Repair
	}
	return c
}

func (l *ledger) enter(s *sighting, c history.Change, bulk bool) {
	old := l.cat.Get(s.path)
	head := l.head(s.path)
	live := head.ID != 0 && !head.Deleted
	if s.entry == nil || !s.entry.IsFile() {
		if live && !s.ignored {
			l.keepText(old)
		}
		if live && !s.concealed() {
			c.Kind, c.Old = history.Deleted, head.Version
			l.log(s, c, head)
		}
		l.replace(old, s, head)
		return
	}
	current := live && head.Hash == s.entry.Hash && old != nil && old.Hash == head.Hash && !l.c.behind[s.path]
	if current && !s.force && s.from == "" {
		l.restat(old, s.entry)
		return
	}
	if s.sameBytes { // what it counted on has gone, and it brought nothing to derive from
		l.again = append(l.again, s.path)
		return
	}

	from := s.from
	if from == "" && !live && c.Marks&history.Outside != 0 {
		from = l.movedFrom(s.entry)
	}
	if source := l.head(from); source.ID != 0 && !source.Deleted {
		moved := c
		moved.Kind, moved.From, moved.Shadow, moved.Hash, moved.Size = history.Moved, from, head.Revision, source.Hash, source.Size
		head, live = l.log(s, moved, source), true
		l.heads[from] = history.Head{}
		if source.Hash != s.entry.Hash {
			l.keepText(l.cat.Get(from))
		}
	}
	if from != "" {
		l.replace(l.cat.Get(from), &sighting{path: from}, history.Head{})
	}
	switch {
	case !live:
		head = l.create(s, c, head, bulk)
	case head.Hash != s.entry.Hash:
		l.keepText(old)
		l.keep(s.entry.Hash, s.data)
		c.Kind, c.Old = history.Updated, head.Version
		head = l.log(s, c, head)
	}
	l.replace(old, s, head)
}

// create logs a new file. One that comes back where it was deleted keeps its id.
func (l *ledger) create(s *sighting, c history.Change, head history.Head, bulk bool) history.Head {
	c.Kind = history.Created
	if r := s.revives; r != nil && r.ID != head.ID && l.cat.ByID(r.ID) == nil {
		c.Shadow, head = head.Revision, history.Head{ID: r.ID, Revision: r.Revision}
	}
	if head.ID == 0 || l.cat.ByID(head.ID) != nil {
		head.ID = l.revision + 1
	}
	if c.Marks&history.Outside != 0 && !l.c.e.history.Scanned() && !l.c.scanned {
		c.Marks |= history.Initial
	} else if !bulk { // what a scan finds is in Badger until something replaces it
		l.keep(s.entry.Hash, s.data)
	}
	return l.log(s, c, head)
}

func (l *ledger) head(path string) history.Head {
	head, changed := l.heads[path]
	if !changed && path != "" {
		head, _ = l.tx.Head(path)
	}
	return head
}

// log gives a change the next revision, and returns the file's new head.
func (l *ledger) log(s *sighting, c history.Change, head history.Head) history.Head {
	l.revision++
	c.Revision, c.ID, c.Prev = l.revision, head.ID, head.Revision
	l.changes = append(l.changes, c)
	s.revision = c.Revision
	head.Revision, head.Deleted = c.Revision, c.Kind == history.Deleted
	if c.Kind == history.Created || c.Kind == history.Updated {
		head.Version = c.Version
	}
	l.heads[c.Path] = head
	return head
}

// movedFrom returns the path of a known file with e's bytes that is no longer
// there, or "". It tries the same inode first, and only a few others.
func (l *ledger) movedFrom(e *catalog.Entry) string {
	if !l.c.e.history.Scanned() && !l.c.scanned {
		return ""
	}
	for _, inode := range [...]uint64{e.Stat.Inode, 0} {
		tries := 4
		for twin := range l.cat.Twins(e.Hash, inode) {
			if tries--; tries < 0 || inode != 0 && twin.Stat.Inode != inode {
				break
			}
			if twin.Kind != e.Kind || inode == 0 && e.Stat.Size == 0 || l.c.e.working.beingWritten(twin.Path) {
				continue
			}
			if info, err := l.c.e.vault.Lstat(twin.Path); isAbsent(err) || err == nil && info.Kind == vault.Dir {
				return twin.Path
			}
		}
	}
	return ""
}

// keepText puts an entry's text in history before the stores drop it.
func (l *ledger) keepText(old *catalog.Entry) {
	if old == nil || !old.HasRecord() || l.kept(old.Hash) {
		return
	}
	if data, ok := l.texts[old.Doc]; ok {
		l.keep(old.Hash, data)
		return
	}
	if l.snapshot == nil {
		l.snapshot = l.c.stores.Load().kv.Snapshot()
	}
	n, err := view.Load(l.snapshot, old)
	if v := l.c.e.views.take(); v != nil {
		if err != nil && v.Catalog.ByDoc(old.Doc) != nil { // the stores are being rebuilt
			n, err = v.Note(old)
		}
		v.Release()
	}
	if err == nil {
		l.keep(old.Hash, n.Bytes())
	} else if !l.c.behind[old.Path] {
		l.c.reportDamage(err)
	}
}

func (l *ledger) kept(hash history.Hash) bool {
	_, packed := l.versions[hash]
	return packed || l.tx.Has(hash)
}

func (l *ledger) keep(hash history.Hash, data []byte) {
	if data == nil || l.kept(hash) || l.err != nil {
		return
	}
	l.versions[hash], l.err = l.c.e.history.Pack(data)
}

func (l *ledger) restat(old, seen *catalog.Entry) {
	e := *old
	e.Stat, e.Flags = seen.Stat, seen.Flags
	if e.Stat == old.Stat && e.Flags == old.Flags {
		return
	}
	l.cat.Put(&e)
	l.puts = append(l.puts, kv.Put{Doc: e.Doc, Entry: e.Encode()})
	if _, touched := l.touched[e.Path]; !touched {
		l.touched[e.Path] = false
	}
}

// replace puts what s found in the catalog and the stores, in place of old.
func (l *ledger) replace(old *catalog.Entry, s *sighting, head history.Head) {
	if old != nil || s.entry != nil || l.c.behind[s.path] {
		l.touched[s.path] = true
	}
	defer l.trackPermalinks(old, s.entry)()
	if old != nil {
		l.removes = append(l.removes, old.Doc)
	}
	if s.entry == nil {
		l.cat.Delete(s.path)
		return
	}
	e := *s.entry
	e.ID, e.Revision = 0, 0
	if e.IsFile() {
		e.ID, e.Revision = head.ID, head.Revision
	}
	l.c.nextDoc++
	e.Doc = l.c.nextDoc
	l.cat.Put(&e)
	l.added, l.texts[e.Doc] = append(l.added, e.Doc), s.data
	l.puts = append(l.puts, kv.Put{Doc: e.Doc, Entry: e.Encode(), Record: s.record})
	if e.Searchable() {
		s.terms.Doc = e.Doc
		l.documents = append(l.documents, s.terms)
	}
}

// record makes the group's changes durable.
func (l *ledger) record(group []*submission) error {
	h := l.c.e.history
	scanned := l.c.scanned && !h.Scanned()
	if len(l.changes)+len(l.formers)+len(l.versions) == 0 && !l.extras && !l.probe && !scanned {
		return nil
	}
	if err := errors.Join(l.c.e.pause("log"), l.c.e.anchorHistory()); err != nil {
		return err
	}
	return h.Update(func(t *history.Tx) error {
		for _, c := range l.changes {
			t.Append(c)
		}
		// bbolt splits its pages only at the end, so keys out of order cost quadratic time.
		for _, path := range slices.Sorted(maps.Keys(l.heads)) {
			t.SetHead(path, l.heads[path])
		}
		t.SetFormers(l.formers)
		t.PutAll(slices.Collect(maps.Values(l.versions)), l.now)
		for _, sub := range group {
			if sub.intent != 0 {
				t.DropIntent(sub.intent)
			}
			if sub.receipt != nil {
				sub.receipt(t, outcome{catalog: l.cat, revision: l.revision, indexed: true})
			}
		}
		if scanned {
			t.SetScanned()
		}
		return nil
	})
}
