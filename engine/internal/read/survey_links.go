package read

import (
	"context"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
)

// A linkSurvey knows which files each file links to, and how many problems it has.
type linkSurvey struct {
	survey[linkFacts]
	filesIn map[string]int32 // by folded folder, the files in scope that are directly in it
	schemas [][32]byte       // the hashes of the schema notes that breaches were counted by
}

// linkFacts depend on the view alone. What depends on the disk too is left for each query.
type linkFacts struct {
	targets []target   // distinct, and with those out of scope
	rare    *rareFacts // nil for most files
	broken  int32      // links that nothing can excuse

	linksOut     bool // to another file in scope
	namesFolder  bool // a link leads to no file, and could name a folder
	keepsSchemas bool // it is known to breach none
}

type rareFacts struct {
	doubts []doubt
	kinds  []string // of its fileProblems
	// askAgain is set instead of kinds if they depend on whether it is a template.
	askAgain bool
}

// A doubt is a link that is broken, unless the disk has an excuse for it.
type doubt struct {
	places         []place
	hasPlaceholder bool
}

// A target is the row of a file that is linked to, doubled, plus one if the link has an anchor.
type target uint32

func (t target) row() uint32    { return uint32(t / 2) }
func (t target) anchored() bool { return t%2 == 1 }

// withLinks runs use on the survey of r's scope, once it is true of r's view.
func (r *reading) withLinks(ctx context.Context, use func(*linkSurvey) error) error {
	return r.linkSurveys.use(ctx, r, func(s *linkSurvey) error {
		if err := s.forgetAffected(r, s.follow(r)); err != nil {
			*s = linkSurvey{}
			return err
		}
		if err := s.learn(ctx, r); err != nil {
			return err // what it has learnt stays true
		}
		return use(s)
	})
}

// An upset is how far a change to a file can affect the links that led to it.
type upset uint8

const (
	noLinks upset = iota
	anchoredLinks
	allLinks
)

// forgetAffected forgets the facts of the files that have not changed, but whose
// links or problems may have, because of those that did.
func (s *linkSurvey) forgetAffected(r *reading, differences []difference) error {
	if len(differences) == 0 {
		return nil
	}
	foldersChanged := s.countFolders(differences)
	if len(differences) > len(s.order)/2 { // so little is left that it is not worth telling apart
		for i := range s.rows {
			s.rows[i].forget()
		}
		return nil
	}
	upsets := make([]upset, len(s.rows))
	var renamed []*catalog.Entry // each came, went, or goes by other names now
	for _, d := range differences {
		if upsets[d.row] = anchoredLinks; d.old == nil || d.now == nil || !sameNames(d.old, d.now) {
			upsets[d.row], renamed = allLinks, append(renamed, d.old, d.now)
		}
	}
	renamed = slices.DeleteFunc(renamed, func(e *catalog.Entry) bool { return e == nil })
	for _, rival := range rivalsOf(r.Catalog, renamed) {
		row := s.rowOf(rival)
		s.rows[row].forget()
		upsets[row], renamed = allLinks, append(renamed, rival)
	}
	for i := range s.rows {
		f := &s.rows[i]
		if foldersChanged && f.facts.namesFolder || slices.ContainsFunc(f.facts.targets, func(t target) bool {
			return upsets[t.row()] == allLinks || upsets[t.row()] == anchoredLinks && t.anchored()
		}) {
			f.forget()
		}
	}
	return s.forgetLinkersByName(r, renamed)
}

func sameNames(a, b *catalog.Entry) bool {
	return a.Kind == b.Kind && a.OwnTitle == b.OwnTitle && a.Wanted == b.Wanted && a.Declared == b.Declared
}

// rivalsOf returns the notes whose permalinks may have shifted as entries came and
// went: those that want the same, and those that share the one that it is a suffixed form of.
func rivalsOf(c *catalog.Catalog, entries []*catalog.Entry) (rivals []*catalog.Entry) {
	wanted := map[string]bool{}
	for _, e := range entries {
		if e.Kind != catalog.Note {
			continue
		}
		wanted[name.Fold(e.Wanted)] = true
		if base, ok := catalog.Unsuffixed(e.Wanted); ok {
			wanted[name.Fold(base)] = true
		}
	}
	for permalink := range wanted {
		rivals = slices.AppendSeq(rivals, c.Claimants(permalink))
	}
	return rivals
}

// forgetLinkersByName forgets the files with a link by any name of the entries.
// It may lead to one of them now, or no longer be ambiguous.
func (s *linkSurvey) forgetLinkersByName(r *reading, entries []*catalog.Entry) error {
	keys := map[string]bool{}
	for _, e := range entries {
		for _, key := range r.Catalog.LinkKeys(e) {
			keys[key] = true
		}
	}
	for key := range keys {
		linking, err := search.Linking(r.View, key)
		if err != nil {
			return err
		}
		for _, from := range linking {
			s.rows[s.rowOf(from)].forget()
		}
	}
	return nil
}

// countFolders reports whether any folder has gained its first file or lost its last.
func (s *linkSurvey) countFolders(differences []difference) (changed bool) {
	if s.filesIn == nil {
		s.filesIn = map[string]int32{}
	}
	for _, d := range differences {
		if d.seen && d.old == nil {
			dir := strings.Clone(name.Dir(d.now.Key()))
			s.filesIn[dir]++
			changed = changed || s.filesIn[dir] == 1
		}
	}
	for _, d := range differences {
		if d.seen && d.now == nil {
			dir := name.Dir(d.old.Key())
			if s.filesIn[dir]--; s.filesIn[dir] == 0 {
				delete(s.filesIn, dir)
				changed = true
			}
		}
	}
	return changed
}

// learn reads the files whose facts are not known.
func (s *linkSurvey) learn(ctx context.Context, r *reading) error {
	return s.eachUnknown(ctx, r, func(r *reading) learner[linkFacts] {
		checker, rows := r.linkChecker(ctx), map[*catalog.Entry]uint32{}
		rowOf := func(e *catalog.Entry) uint32 {
			row, found := rows[e]
			if !found {
				row = s.rowOf(e)
				rows[e] = row
			}
			return row
		}
		return func(e *catalog.Entry, load recordLoader) (facts linkFacts, err error) {
			if !e.Is(catalog.HasLinks) && !r.mayHaveProblems(e) {
				return facts, nil
			}
			if !e.HasRecord() {
				return checker.factsOf(e, &note.Note{}, rowOf)
			}
			err = load(func(record []byte) error {
				n, err := note.FromRecord(record)
				if err != nil {
					return damaged(err)
				}
				facts, err = checker.factsOf(e, n, rowOf)
				return err
			})
			return facts, err
		}
	})
}

// factsOf keeps no string of n, each of which would hold all of the note in memory.
func (c linkChecker) factsOf(from *catalog.Entry, n *note.Note, rowOf func(*catalog.Entry) uint32) (facts linkFacts, err error) {
	var rare rareFacts
	placeholders := note.Placeholders(n.Text)
	targets := make([]target, 0, 64)
	for _, link := range n.Links {
		to := c.Catalog.Resolve(from, link)
		if to != nil && link.Target != "" {
			t := target(2 * rowOf(to))
			if link.Anchor != "" {
				t++
			}
			targets = append(targets, t)
		}
		if to != nil && !c.scope.Sees(to) {
			to = nil
		}
		facts.linksOut = facts.linksOut || to != nil && to != from
		facts.namesFolder = facts.namesFolder || to == nil && len(catalog.Folders(from, link)) > 0
		broken, places, err := c.check(from, link, to)
		switch {
		case err != nil:
			return facts, err
		case !broken:
		case len(places) > 0 || inPlaceholder(placeholders, link):
			rare.doubts = append(rare.doubts, doubt{places, inPlaceholder(placeholders, link)})
		default:
			facts.broken++
		}
	}
	if slices.Sort(targets); len(targets) > 0 {
		facts.targets = append(facts.targets, slices.Compact(targets)...)
	}
	if c.mayHaveProblems(from) {
		if rare.askAgain = placeholders != nil || note.Placeholders(from.Wanted) != nil; !rare.askAgain {
			for _, p := range c.fileProblems(from, n) {
				rare.kinds = append(rare.kinds, strings.Clone(p.Kind))
			}
		}
	}
	if rare.doubts != nil || rare.kinds != nil || rare.askAgain {
		facts.rare = new(rare)
	}
	return facts, nil
}
