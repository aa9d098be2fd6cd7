package read

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/env"
)

// A survey keeps a few facts about each file between queries, so that an answer
// about the whole vault reads only the notes that a change can have affected.
//
// It is not told of changes. The query that locks it first compares it with its own
// view's catalog, be that newer or older, and then learns the facts that are missing.
// So an answer is of its view and no other, and a commit does no work for it.
type survey[Facts any] struct {
	serial uint64            // of the view that it was last compared with
	rows   []surveyed[Facts] // a path keeps its row's number for as long as it exists
	order  []uint32          // the rows in use, in the order of the catalog
	free   []uint32          // the rest
}

// surveyed is one file in a survey.
type surveyed[Facts any] struct {
	entry *catalog.Entry
	facts Facts
	seen  bool // it is in the survey's scope
	known bool // the facts are up to date
}

func (f *surveyed[Facts]) forget() { *f = surveyed[Facts]{entry: f.entry, seen: f.seen} }

// A difference is a path whose file is another than it was. old or now may be nil.
type difference struct {
	row      uint32
	old, now *catalog.Entry
	seen     bool
}

// follow gives the survey the files of r's view, and forgets the facts of those that
// differ. Views share the entries that have not changed, so this compares little but pointers.
func (s *survey[Facts]) follow(r *reading) (differences []difference) {
	if s.serial == r.Serial {
		return nil
	}
	if s.rows == nil {
		s.rows = make([]surveyed[Facts], 0, r.Catalog.Len()+r.Catalog.Len()/16)
	}
	before, order := s.order, make([]uint32, 0, r.Catalog.Len())
	var freed []uint32
	dropFirst := func() {
		f := &s.rows[before[0]]
		differences = append(differences, difference{row: before[0], old: f.entry, seen: f.seen})
		*f, freed, before = surveyed[Facts]{}, append(freed, before[0]), before[1:]
	}
	for e := range r.Catalog.All() {
		for len(before) > 0 && s.rows[before[0]].entry != e && catalog.ComparePaths(s.rows[before[0]].entry, e) < 0 {
			dropFirst()
		}
		if len(before) == 0 || s.rows[before[0]].entry != e && s.rows[before[0]].entry.Path != e.Path {
			row := s.add(surveyed[Facts]{entry: e, seen: r.scope.Sees(e)})
			order, differences = append(order, row), append(differences, difference{row: row, now: e, seen: s.rows[row].seen})
			continue
		}
		f := &s.rows[before[0]]
		if f.entry != e && !sameContent(f.entry, e) {
			differences = append(differences, difference{row: before[0], old: f.entry, now: e, seen: f.seen})
			f.forget()
		}
		f.entry, order, before = e, append(order, before[0]), before[1:]
	}
	for len(before) > 0 {
		dropFirst()
	}
	// Only now are rows free, so that no number stands for two paths among the differences.
	s.serial, s.order, s.free = r.Serial, order, append(s.free, freed...)
	return differences
}

// sameContent goes by the hash, since a rebuild gives out doc numbers anew.
func sameContent(a, b *catalog.Entry) bool {
	return a.Hash == b.Hash && a.Kind == b.Kind && a.Flags&^catalog.Racy == b.Flags&^catalog.Racy
}

func (s *survey[Facts]) add(f surveyed[Facts]) (row uint32) {
	if len(s.free) == 0 {
		s.rows = append(s.rows, f)
		return uint32(len(s.rows) - 1)
	}
	row, s.free = s.free[len(s.free)-1], s.free[:len(s.free)-1]
	s.rows[row] = f
	return row
}

// rowOf returns the row of an entry of the catalog that the survey last followed.
func (s *survey[Facts]) rowOf(e *catalog.Entry) uint32 {
	i, _ := slices.BinarySearchFunc(s.order, e, func(row uint32, e *catalog.Entry) int { return catalog.ComparePaths(s.rows[row].entry, e) })
	return s.order[i]
}

// maxSurveys is for how many scopes a survey of each kind is kept.
const maxSurveys = 4

// perScope keeps a T for each of the scopes that asked last. What a link leads to
// depends on who looks, and so no scope's answer is made from another's facts.
type perScope[T any] struct {
	mu     sync.Mutex
	recent []*scoped[T] // the last used is first
}

type scoped[T any] struct {
	scope string
	turn  chan struct{} // holds a token while a query uses value
	value T
}

// use runs work on the T of r's scope, for one query at a time. It is taken before
// the memory for a note, and never by a write.
func (p *perScope[T]) use(ctx context.Context, r *reading, work func(*T) error) error {
	key, _ := json.Marshal([]any{r.caller.Allow, r.caller.Deny, r.caller.Ignore}) // only strings
	s := p.of(string(key))
	doneWaiting := env.Waiting(ctx)
	select {
	case s.turn <- struct{}{}:
		doneWaiting()
	case <-ctx.Done():
		doneWaiting()
		return ctx.Err()
	}
	defer func() { <-s.turn }()
	return work(&s.value)
}

func (p *perScope[T]) of(scope string) *scoped[T] {
	p.mu.Lock()
	defer p.mu.Unlock()
	var s *scoped[T]
	if i := slices.IndexFunc(p.recent, func(s *scoped[T]) bool { return s.scope == scope }); i >= 0 {
		s = p.recent[i]
		p.recent = slices.Delete(p.recent, i, i+1)
	} else {
		s = &scoped[T]{scope: scope, turn: make(chan struct{}, 1)}
		p.recent = p.recent[:min(len(p.recent), maxSurveys-1)]
	}
	p.recent = slices.Insert(p.recent, 0, s)
	return s
}
