package commit

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/sighting"
	"github.com/syncd/syncd/engine/internal/vault"
	"github.com/syncd/syncd/engine/internal/view"
	"github.com/syncd/syncd/index"
	"github.com/syncd/syncd/kv"
)

// A ledger works out what a group of sightings means. It compares each with
// the log's head for its path, to find the changes, and with the catalog, to
// find what Badger and Bluge need. Either can be lost without confusing the other.
type ledger struct {
	c        *Committer
	tx       *history.Tx
	now      time.Time
	revision uint64
	cat      *catalog.Catalog
	probe    bool // write to the log even if there is nothing to say
	err      error

	entered  []*Submission // kept only while some are put off
	changes  []history.Change
	heads    map[string]history.Head
	formers  map[string]history.Former
	versions map[history.Hash]history.Packed
	texts    map[uint32][]byte // of the docs that this group adds
	extras   bool              // there is an intent, a receipt or a correction

	corrections []correction // see unread.go

	puts           []kv.Put
	documents      []index.Document
	added, removes []uint32
	touched        map[string]bool // true if the stores get all there is to know of the path
	again          []string
	snapshot       *kv.Snapshot

	stayed map[string]bool // see hasLeft
}

func newLedger(c *Committer) *ledger {
	return &ledger{
		c: c, now: c.env.Now(), revision: c.history.Revision(), cat: c.CloneCatalog(),
		formers: map[string]history.Former{}, versions: map[history.Hash]history.Packed{},
	}
}

func (l *ledger) empty() bool { return len(l.touched)+len(l.changes) == 0 && !l.extras }

// presize spares a scan's large groups from growing these again and again.
func (l *ledger) presize(sightings int) {
	l.changes, l.puts, l.documents = make([]history.Change, 0, sightings), make([]kv.Put, 0, sightings), make([]index.Document, 0, sightings)
	l.heads, l.texts, l.touched = make(map[string]history.Head, sightings), make(map[uint32][]byte, sightings), make(map[string]bool, sightings)
}

// enterAll enters a group against one read of the log, and returns the submissions
// that it dealt with, which are all that there are if it fails. See [ledger.enterInOrder].
func (l *ledger) enterAll(group []*Submission, wait patience) (entered []*Submission, err error) {
	l.presize(len(group))
	defer func() {
		if l.snapshot != nil {
			l.snapshot.Close()
		}
	}()
	all := slices.Concat(l.c.putOff.subs, group)
	err = l.c.history.View(func(tx *history.Tx) error {
		l.tx = tx
		entered = l.enterInOrder(group, wait)
		return l.err
	})
	if err != nil {
		entered, l.c.putOff = all, putOff{}
	}
	return entered, err
}

func (l *ledger) enterSubmission(sub *Submission) {
	for _, p := range sub.Versions {
		l.versions[p.Hash] = p
	}
	l.extras = l.extras || sub.Intent != 0 || sub.Receipt != nil
	call := l.revision + 1
	for _, s := range sub.Sightings {
		l.enter(sub, s, l.template(sub, s, call))
	}
	sub.Writing.End()
}

// template returns what any change that s turns out to be has in common.
func (l *ledger) template(sub *Submission, s *sighting.Sighting, call uint64) history.Change {
	c := history.Change{Path: s.Path, Call: call, MadeDirs: s.MadeDirs, Carried: s.Carried, Version: history.Version{By: sub.By, Time: l.now}}
	if by, ok := sub.Authors[s.Write]; ok {
		c.By = by
	}
	if s.Entry != nil && s.Entry.IsFile() {
		c.Hash, c.Size = s.Entry.Hash, s.Entry.Stat.Size
	}
	switch author, ours := l.c.unlogged[s.Path]; {
	case ours && author.hash == c.Hash:
		c.By = author.by
	case sub.Outside:
		c.Marks = history.Outside
	case s.Repair:
		c.Marks = history.Repair
	}
	return c
}

// enter decides what one sighting is, by comparing it with the log's head for its path:
//
//	no file, and the head is live       deleted (unless the file is only unreadable)
//	the head's bytes                    no change; at most its stat is new
//	a known file's, which has gone      moved, and then perhaps updated too
//	any bytes, and no live head         created
//	other bytes than the head's         updated
//
// c is the change as far as it is known. Whatever the log gets, the catalog and the
// stores are then given what was seen, and text that they drop goes to history.
func (l *ledger) enter(sub *Submission, s *sighting.Sighting, c history.Change) {
	old := l.cat.Get(s.Path)
	head := l.head(s.Path)
	live := head.ID != 0 && !head.Deleted
	if s.Entry == nil || !s.Entry.IsFile() {
		if live && !s.Ignored {
			l.keepText(old)
		}
		if live && !s.Concealed() {
			l.logDeletion(s, c, head, old)
		}
		l.replace(old, s, head)
		return
	}
	head = l.learn(s.Path, head, s.Entry)
	current := live && head.Hash == s.Entry.Hash && old != nil && old.Hash == head.Hash && !l.c.behind[s.Path]
	if current && !s.Force && s.From == "" {
		l.restat(old, s.Entry)
		return
	}
	if s.SameBytes {
		// The sighting was not parsed, since the catalog had these bytes when it was made.
		// That entry has gone since, so the file must be read again.
		l.again, sub.Revisit = append(l.again, s.Path), append(sub.Revisit, s.Path)
		return
	}

	from := s.From
	if from == "" && !live && c.Marks&history.Outside != 0 {
		from = l.source(sub)
	}
	if source := l.head(from); source.ID != 0 && !source.Deleted {
		source = l.learn(from, source, s.Entry)
		moved := c
		moved.Kind, moved.From, moved.Shadow, moved.Hash, moved.Size = history.Moved, from, head.Revision, source.Hash, source.Size
		head, live = l.log(s, moved, source), true
		l.heads[from] = history.Head{}
		if source.Hash != s.Entry.Hash {
			l.keepText(l.cat.Get(from))
		}
	}
	if from != "" {
		sub.Revisit = append(sub.Revisit, from)
		l.replace(l.cat.Get(from), &sighting.Sighting{Path: from}, history.Head{})
	}
	switch {
	case !live:
		head = l.create(s, c, head, sub.Bulk)
	case differs(head, s.Entry):
		l.keepText(old)
		l.keep(s.Entry.Hash, s.Data)
		c.Kind, c.Old = history.Updated, head.Version
		head = l.log(s, c, head)
	}
	l.replace(old, s, head)
}

// logDeletion also keeps what it takes to bring the file back, and to tell that its
// deletion has been sent twice. old may be nil.
func (l *ledger) logDeletion(s *sighting.Sighting, c history.Change, head history.Head, old *catalog.Entry) {
	c.Kind, c.Old, c.Modes = history.Deleted, head.Version, s.Modes
	if c.Modes == nil && old != nil {
		c.Modes = vault.Modes{old.Stat.Mode}
	}
	l.log(s, c, head)
	if s.DeletedAs != "" {
		l.formers[history.DeletedAs(name.Fold(s.DeletedAs))] = history.Former{ID: head.ID, Path: s.Path, Time: l.now}
	}
}

// create logs a new file. One that comes back where it was deleted keeps its id.
func (l *ledger) create(s *sighting.Sighting, c history.Change, head history.Head, bulk bool) history.Head {
	c.Kind = history.Created
	if r := s.Revives; r != nil && r.ID != head.ID && l.cat.ByID(r.ID) == nil {
		c.Shadow, head = head.Revision, history.Head{ID: r.ID, Revision: r.Revision}
	}
	if head.ID == 0 || l.cat.ByID(head.ID) != nil {
		head.ID = l.revision + 1
	}
	if c.Marks&history.Outside != 0 && !l.c.history.Scanned() && !l.c.scanned {
		c.Marks |= history.Initial
	} else if !bulk { // what a scan finds is in Badger until something replaces it
		l.keep(s.Entry.Hash, s.Data)
	}
	return l.log(s, c, head)
}

// head returns the last that the log, or this group, says of a path.
func (l *ledger) head(path string) history.Head {
	head, changed := l.heads[path]
	if !changed && path != "" {
		head, _ = l.tx.Head(path)
	}
	return head
}

// log gives a change the next revision, and returns the file's new head.
func (l *ledger) log(s *sighting.Sighting, c history.Change, head history.Head) history.Head {
	l.revision++
	c.Revision, c.ID, c.Prev = l.revision, head.ID, head.Revision
	l.changes = append(l.changes, c)
	s.Revision = c.Revision
	head.Revision, head.Deleted = c.Revision, c.Kind == history.Deleted
	if c.Kind == history.Created || c.Kind == history.Updated {
		head.Version = c.Version
	}
	l.heads[c.Path] = head
	return head
}

// source returns the path from which an outside sighting's file has come, or "". Another
// file may have taken that path by now, even if none had when the group began.
func (l *ledger) source(sub *Submission) string {
	e := sub.Sightings[0].Entry
	if from := cmp.Or(l.movedFrom(e), l.movedFromUnread(e), l.movedMidCallFrom(e)); from != "" {
		return from
	}
	from, _ := l.renamedFrom(sub)
	return from
}

// twinsTried bounds the stats that one file costs, however many others have its bytes.
const twinsTried = 4

// movedFrom returns the path of a known file with e's bytes that is no longer
// there, or "". It tries the same inode first, and only a few others.
func (l *ledger) movedFrom(e *catalog.Entry) string {
	if !l.c.history.Scanned() && !l.c.scanned {
		return ""
	}
	for _, inode := range [...]uint64{e.Stat.Inode, 0} {
		tries := twinsTried
		for twin := range l.cat.Twins(e.Hash, inode) {
			if tries--; tries < 0 || inode != 0 && twin.Stat.Inode != inode {
				break
			}
			if twin.Kind != e.Kind || inode == 0 && e.Stat.Size == 0 {
				continue
			}
			if l.hasLeft(twin.Path) && !l.c.beingWritten(twin.Path) {
				return twin.Path
			}
		}
	}
	return ""
}

// hasLeft reports that no file is at path. Every sighting is older than the ledger, so a
// file that is found there is the source of none, and a burst of equal notes asks only once.
func (l *ledger) hasLeft(path string) bool {
	if l.stayed[path] {
		return false
	}
	info, err := l.c.vault.Lstat(path)
	if fault.IsAbsent(err) || err == nil && info.Kind == vault.Dir {
		return true
	}
	if l.stayed == nil {
		l.stayed = map[string]bool{}
	}
	l.stayed[path] = err == nil
	return false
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
		l.snapshot = l.c.stores.Records()
	}
	n, err := view.Load(l.snapshot, old)
	if v := l.c.stores.Take(); v != nil {
		if err != nil && v.Catalog.ByDoc(old.Doc) != nil { // the stores are being rebuilt
			n, err = v.Note(old)
		}
		v.Release()
	}
	if err == nil {
		l.keep(old.Hash, n.Bytes())
	} else if !l.c.behind[old.Path] {
		l.c.ReportDamage(err)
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
	l.versions[hash], l.err = l.c.history.Pack(data)
}

// restat records a new stat for bytes that have not changed.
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
func (l *ledger) replace(old *catalog.Entry, s *sighting.Sighting, head history.Head) {
	if old != nil || s.Entry != nil || l.c.behind[s.Path] {
		l.touched[s.Path] = true
	}
	defer l.trackPermalinks(old, s.Entry)()
	if old != nil {
		l.removes = append(l.removes, old.Doc)
	}
	if s.Entry == nil {
		l.cat.Delete(s.Path)
		return
	}
	e := s.Entry.Packed()
	e.ID, e.Revision = 0, 0
	if e.IsFile() {
		e.ID, e.Revision = head.ID, head.Revision
	}
	l.c.lastDoc++
	e.Doc = l.c.lastDoc
	l.cat.Put(e)
	l.added, l.texts[e.Doc] = append(l.added, e.Doc), s.Data
	l.puts = append(l.puts, kv.Put{Doc: e.Doc, Entry: e.Encode(), Record: s.Record})
	if e.Searchable() {
		s.Terms.Doc = e.Doc
		l.documents = append(l.documents, s.Terms)
	}
}

// record makes the group's changes durable.
func (l *ledger) record(group []*Submission) error {
	h := l.c.history
	scanned := l.c.scanned && !h.Scanned()
	if len(l.changes)+len(l.formers)+len(l.versions) == 0 && !l.extras && !l.probe && !scanned {
		return nil
	}
	if err := errors.Join(l.c.env.Intercept("log"), l.c.AnchorHistory()); err != nil {
		return err
	}
	return h.Update(func(t *history.Tx) error {
		for _, c := range l.changes {
			t.Append(c)
		}
		for _, c := range l.corrections {
			t.ReplaceStandIn(c.revision, c.standIn, c.hash)
		}
		// bbolt splits its pages only at the end, so keys out of order cost quadratic time.
		for _, path := range slices.Sorted(maps.Keys(l.heads)) {
			t.SetHead(path, l.heads[path])
		}
		t.SetFormers(l.formers)
		t.PutAll(slices.Collect(maps.Values(l.versions)), l.now)
		for _, sub := range group {
			if sub.Intent != 0 {
				t.DropIntent(sub.Intent)
			}
			if sub.Receipt != nil {
				sub.Receipt(t, Outcome{Catalog: l.cat, Revision: l.revision, Indexed: true})
			}
		}
		if scanned {
			t.SetScanned()
		}
		return nil
	})
}
