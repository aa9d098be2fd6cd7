// Package catalog is the list of a vault's files, in memory. Whatever it
// answers, permalinks and link targets included, is a pure function of the
// entries in it, whatever order they came in. Cloning one costs nothing, and a
// clone that is only read is safe for concurrent use.
package catalog

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/btree"

	"github.com/syncd/syncd/engine/internal/name"
)

// Catalog is a set of entries with distinct paths.
type Catalog struct {
	trees [orderCount]*btree.BTreeG[*Entry]
	docs  btree.Map[uint32, *Entry]
	notes int

	crowdedMu sync.Mutex
	crowded   map[crowdedLink]*Entry // where such links lead; dropped by every change

	suffixesMu sync.Mutex
	suffixes   map[string][]int // see wantedSuffixes; dropped by every change
}

// New returns a catalog of sealed entries with distinct paths.
func New(entries []*Entry) *Catalog {
	c := &Catalog{}
	var wg sync.WaitGroup
	for i, o := range orders {
		c.trees[i] = btree.NewBTreeGOptions(func(a, b *Entry) bool { return o.compare(a, b) < 0 }, btree.Options{NoLocks: true})
		wg.Go(func() {
			for _, r := range o.sorted(entries) {
				c.trees[i].Load(entries[r.index])
			}
		})
	}
	for _, e := range entries {
		c.docs.Load(e.Doc, e)
		if e.Kind == Note {
			c.notes++
		}
	}
	wg.Wait()
	return c
}

// Clone returns an independent copy. It counts as a change to c, so it must
// not run beside another Clone, Put or Delete.
func (c *Catalog) Clone() *Catalog {
	clone := &Catalog{docs: *c.docs.Copy(), notes: c.notes}
	for i, tree := range c.trees {
		clone.trees[i] = tree.Copy()
	}
	return clone
}

// Put adds a sealed entry, in place of any at the same path.
func (c *Catalog) Put(e *Entry) {
	c.crowded, c.suffixes = nil, nil
	old, _ := c.trees[byPath].Set(e)
	for i := byPath + 1; i < orderCount; i++ {
		replaced := false // by keeping its place, as an edited note does in most orders
		if orders[i].holds(e) {
			_, replaced = c.trees[i].Set(e)
		}
		if old != nil && !replaced && orders[i].holds(old) {
			c.trees[i].Delete(old)
		}
	}
	if old != nil {
		c.uncount(old)
	}
	c.docs.Set(e.Doc, e)
	if e.Kind == Note {
		c.notes++
	}
}

// Delete removes the entry at path, if there is one.
func (c *Catalog) Delete(path string) {
	c.crowded, c.suffixes = nil, nil
	old, found := c.trees[byPath].Delete(&Entry{key: name.Fold(path), Path: path})
	if !found {
		return
	}
	for i := byPath + 1; i < orderCount; i++ {
		if orders[i].holds(old) {
			c.trees[i].Delete(old)
		}
	}
	c.uncount(old)
}

// uncount takes an entry that has left the trees out of the docs and the count.
func (c *Catalog) uncount(e *Entry) {
	if c.ByDoc(e.Doc) == e {
		c.docs.Delete(e.Doc)
	}
	if e.Kind == Note {
		c.notes--
	}
}

// Len returns the number of entries of every kind.
func (c *Catalog) Len() int { return c.trees[byPath].Len() }

// Notes returns the number of notes.
func (c *Catalog) Notes() int { return c.notes }

// Attachments returns the number of files that are not notes.
func (c *Catalog) Attachments() int { return c.trees[byName].Len() - c.notes }

// Get returns the entry at exactly this path, or nil.
func (c *Catalog) Get(path string) *Entry {
	pivot := pivots.Get().(*Entry)
	defer pivots.Put(pivot)
	pivot.key, pivot.Path = name.Fold(path), path
	e, _ := c.trees[byPath].Get(pivot)
	return e
}

// pivots are the entries that a look-up in a tree compares with. As garbage they would be
// most of what resolving a link allocates. They would also leave holes between the entries
// that a scan makes, and no page of those could be given back.
var pivots = sync.Pool{New: func() any { return new(Entry) }}

// Find returns the entry at this path, else the first whose path differs only
// in case or normal form, else nil.
func (c *Catalog) Find(path string) *Entry {
	key := name.Fold(path)
	var first *Entry
	for e := range c.from(byPath, Entry{key: key}, func(e *Entry) bool { return e.key == key }) {
		if e.Path == path {
			return e
		}
		first = cmp.Or(first, e)
	}
	return first
}

// ByDoc returns the entry that a store's key belongs to, or nil.
func (c *Catalog) ByDoc(doc uint32) *Entry {
	e, _ := c.docs.Get(doc)
	return e
}

// ByID returns the entry with a lasting id, or nil.
func (c *Catalog) ByID(id uint64) *Entry {
	return first(c.from(byID, Entry{ID: id}, func(e *Entry) bool { return e.ID == id }))
}

// All yields every entry in the order of folded paths.
func (c *Catalog) All() iter.Seq[*Entry] { return c.trees[byPath].Scan }

// Under yields the entries below a folder, whose name compares without case.
func (c *Catalog) Under(dir string) iter.Seq[*Entry] {
	if dir == "" {
		return c.All()
	}
	prefix := name.Fold(dir) + "/"
	return c.from(byPath, Entry{key: prefix}, func(e *Entry) bool { return strings.HasPrefix(e.key, prefix) })
}

// ByTitle yields the notes with this title, but no conflict copy.
func (c *Catalog) ByTitle(title string) iter.Seq[*Entry] {
	key := name.Fold(title)
	return func(yield func(*Entry) bool) {
		for e := range c.from(byTitle, Entry{titleKey: key}, func(e *Entry) bool { return e.titleKey == key }) {
			if e.Kind == Note && !e.conflict && !yield(e) {
				return
			}
		}
		if strings.Contains(key, "/") {
			return // no file has such a name
		}
		for _, e := range slices.SortedFunc(c.named(stem(key)), func(a, b *Entry) int { return strings.Compare(a.Path, b.Path) }) {
			if e.Kind == Note && !e.conflict && e.titleKey == "" && name.TrimNote(name.Base(e.key)) == key && !yield(e) {
				return
			}
		}
	}
}

// Twins yields the files with these bytes, from those with this inode on.
func (c *Catalog) Twins(hash [32]byte, inode uint64) iter.Seq[*Entry] {
	return c.from(byHash, Entry{Hash: hash, Stat: Stat{Inode: inode}}, func(e *Entry) bool { return e.Hash == hash })
}

func (c *Catalog) named(key string) iter.Seq[*Entry] {
	return c.from(byName, Entry{nameKey: key}, func(e *Entry) bool { return e.nameKey == key })
}

// from yields the entries from start on, for as long as they are within.
func (c *Catalog) from(tree int, start Entry, within func(*Entry) bool) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		pivot := pivots.Get().(*Entry)
		defer pivots.Put(pivot)
		*pivot = start
		c.trees[tree].Ascend(pivot, func(e *Entry) bool { return within(e) && yield(e) })
	}
}

func first(entries iter.Seq[*Entry]) *Entry {
	for e := range entries {
		return e
	}
	return nil
}
