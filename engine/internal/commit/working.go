package commit

import (
	"cmp"
	"slices"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/sighting"
)

// Working is the newest that is known of the vault: the committer's catalog,
// and what is on its way to it. It can be ahead of the published view.
type Working struct {
	mu       sync.Mutex
	current  *catalog.Catalog   // replaced whole, never changed
	accesses map[string]*access // by path
	claims   map[string]*claim  // by folded permalink
	writings []*Writing
	midCall  map[history.Hash]renamedMidCall
}

// An access lasts from before a path is read or written until what was found is
// committed. Meanwhile the catalog may be wrong about the path.
type access struct {
	holders   int
	submitted bool
	last      *catalog.Entry // as last submitted; nil for no file
}

// A claim holds a permalink for a note from before it is written until it is in the catalog.
type claim struct {
	path    string
	holders int
}

// Catalog returns the newest catalog, which must not be changed.
func (w *Working) Catalog() *catalog.Catalog {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.current
}

// CloneCatalog returns a copy of the newest catalog that may be changed.
func (w *Working) CloneCatalog() *catalog.Catalog {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.current.Clone()
}

// BeginAccess starts an access and returns the path's latest entry. That is exact
// for as long as the caller stays in the path's lane.
func (w *Working) BeginAccess(path string) *catalog.Entry {
	w.mu.Lock()
	defer w.mu.Unlock()
	if a := w.beginAccess(path); a.submitted {
		return a.last
	}
	return w.current.Get(path)
}

func (w *Working) beginAccess(path string) *access {
	a := w.accesses[path]
	if a == nil {
		a = &access{}
		w.accesses[path] = a
	}
	a.holders++
	return a
}

// submitted extends the sightings' accesses until advance.
func (w *Working) submitted(sightings []*sighting.Sighting) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range sightings {
		if s.From != "" {
			a := w.beginAccess(s.From)
			a.submitted, a.last = true, nil
		}
		a := w.beginAccess(s.Path)
		a.submitted, a.last = true, s.Entry
	}
}

// EndAccess ends accesses and claims that were started by a lane or a write.
func (w *Working) EndAccess(paths, claims []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range paths {
		w.endAccess(path)
	}
	w.endClaims(claims)
}

func (w *Working) endAccess(path string) {
	if a := w.accesses[path]; a.holders > 1 {
		a.holders--
	} else {
		delete(w.accesses, path)
	}
}

func (w *Working) endClaims(keys []string) {
	for _, key := range keys {
		if c := w.claims[key]; c.holders > 1 {
			c.holders--
		} else {
			delete(w.claims, key)
		}
	}
}

// advance installs the catalog that a group led to, and ends the group's
// accesses and claims in the same instant.
func (w *Working) advance(next *catalog.Catalog, group []*Submission) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if next != nil {
		w.current = next
	}
	for _, sub := range group {
		for _, s := range sub.Sightings {
			w.endAccess(s.Path)
			if s.From != "" {
				w.endAccess(s.From)
			}
		}
		w.endClaims(sub.Claims)
	}
}

// CatalogAndUnsure returns the catalog, and the paths that it may be wrong about.
func (w *Working) CatalogAndUnsure() (*catalog.Catalog, map[string]bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	unsure := make(map[string]bool, len(w.accesses))
	for path := range w.accesses {
		unsure[path] = true
	}
	return w.current, unsure
}

// Twins returns the known paths that differ from path only in case or normal form.
func (w *Working) Twins(path string) (twins []string) {
	key := name.Fold(path)
	w.mu.Lock()
	defer w.mu.Unlock()
	if e := w.current.Find(path); e != nil {
		twins = append(twins, e.Path)
	}
	for _, a := range w.accesses {
		if a.last != nil && a.last.Key() == key {
			twins = append(twins, a.last.Path)
		}
	}
	return slices.DeleteFunc(twins, func(twin string) bool { return twin == path })
}

// A Claimant is a call that asks for a permalink.
type Claimant struct {
	// Both are nil for a call that changes one file.
	Planned *catalog.Catalog       // as its steps so far will leave the vault
	Changes func(path string) bool // whether those steps touch a path
}

// Claim reserves the first free form of a permalink for the note at path. A form is
// free if no note has it, now or as the call plans, and no other call has claimed it.
func (w *Working) Claim(by Claimant, wanted, path string) (permalink, key string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	plannedElsewhere := func(holder string) bool { return by.Changes != nil && by.Changes(holder) }
	permalink = cmp.Or(by.Planned, w.current).FreePermalink(wanted, path, func(permalink string) bool {
		if c := w.claims[name.Fold(permalink)]; c != nil && c.path != path && !plannedElsewhere(c.path) {
			return true
		}
		if by.Planned == nil {
			return false
		}
		// A note may have been made since the call began.
		holder := w.current.ByPermalink(permalink)
		return holder != nil && holder.Path != path && !by.Changes(holder.Path) && by.Planned.Get(holder.Path) == nil
	})
	key = name.Fold(permalink)
	if w.claims[key] == nil {
		w.claims[key] = &claim{path: path}
	}
	w.claims[key].holders++
	return permalink, key
}
