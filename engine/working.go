package engine

import (
	"slices"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
)

// working is the newest that is known of the vault: the committer's catalog,
// and what is on its way to it. It can be ahead of the published view.
type working struct {
	mu      sync.Mutex
	current *catalog.Catalog   // replaced whole, never changed
	flights map[string]*flight // by path
	claims  map[string]*claim  // by folded permalink
}

// A flight lasts from before a path is read or written until what was found is
// committed. Meanwhile the catalog may be wrong about the path.
type flight struct {
	holders   int
	writing   bool
	submitted bool
	last      *catalog.Entry // as last submitted; nil for no file
}

// A claim holds a permalink for a note from before it is written until it is in the catalog.
type claim struct {
	path    string
	holders int
}

func (w *working) catalog() *catalog.Catalog {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.current
}

func (w *working) clone() *catalog.Catalog {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.current.Clone()
}

// takeOff starts a flight and returns the path's latest entry. That is exact
// for as long as the caller stays in the path's lane.
func (w *working) takeOff(path string, writing bool) *catalog.Entry {
	w.mu.Lock()
	defer w.mu.Unlock()
	f := w.flight(path)
	f.writing = f.writing || writing
	if f.submitted {
		return f.last
	}
	return w.current.Get(path)
}

func (w *working) flight(path string) *flight {
	f := w.flights[path]
	if f == nil {
		f = &flight{}
		w.flights[path] = f
	}
	f.holders++
	return f
}

// submitted extends the sightings' flights until advance.
func (w *working) submitted(sightings []*sighting) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range sightings {
		if s.from != "" {
			f := w.flight(s.from)
			f.submitted, f.last = true, nil
		}
		f := w.flight(s.path)
		f.submitted, f.last = true, s.entry
	}
}

// land ends flights and claims that were started by a lane or a write.
func (w *working) land(paths, claims []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, path := range paths {
		w.endFlight(path)
	}
	w.endClaims(claims)
}

func (w *working) endFlight(path string) {
	if f := w.flights[path]; f.holders > 1 {
		f.holders--
	} else {
		delete(w.flights, path)
	}
}

func (w *working) endClaims(keys []string) {
	for _, key := range keys {
		if c := w.claims[key]; c.holders > 1 {
			c.holders--
		} else {
			delete(w.claims, key)
		}
	}
}

// advance installs the catalog that a group led to, and ends the group's
// flights and claims in the same instant.
func (w *working) advance(next *catalog.Catalog, group []*submission) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if next != nil {
		w.current = next
	}
	for _, sub := range group {
		for _, s := range sub.sightings {
			if w.endFlight(s.path); s.from != "" {
				w.endFlight(s.from)
			}
		}
		w.endClaims(sub.claims)
	}
}

// snapshot returns the catalog, and the paths that it may be wrong about.
func (w *working) snapshot() (*catalog.Catalog, map[string]bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	unsure := make(map[string]bool, len(w.flights))
	for path := range w.flights {
		unsure[path] = true
	}
	return w.current, unsure
}

func (w *working) beingWritten(path string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	f := w.flights[path]
	return f != nil && f.writing
}

// twins returns the known paths that differ from path only in case or normal form.
func (w *working) twins(path string) (twins []string) {
	key := name.Fold(path)
	w.mu.Lock()
	defer w.mu.Unlock()
	if e := w.current.Find(path); e != nil {
		twins = append(twins, e.Path)
	}
	for _, f := range w.flights {
		if f.last != nil && f.last.Key() == key {
			twins = append(twins, f.last.Path)
		}
	}
	return slices.DeleteFunc(twins, func(twin string) bool { return twin == path })
}

// claim reserves the first free form of a permalink for the note at path. It
// goes by planned if that is set, and else by the current catalog.
func (w *working) claim(planned *catalog.Catalog, wanted, path string) (permalink, key string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	cat := w.current
	if planned != nil {
		cat = planned
	}
	permalink = cat.FreePermalink(wanted, path, func(permalink string) bool {
		c := w.claims[name.Fold(permalink)]
		return planned == nil && c != nil && c.path != path
	})
	key = name.Fold(permalink)
	if w.claims[key] == nil {
		w.claims[key] = &claim{path: path}
	}
	w.claims[key].holders++
	return permalink, key
}
