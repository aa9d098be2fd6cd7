package read

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// A problemCount says which files have problems of the kinds asked for, and how many.
// So a page puts into words only its own.
type problemCount struct {
	files    []*catalog.Entry // in path order
	ends     []int            // for each, how many problems it and those before it have
	breaches map[*catalog.Entry][]Problem
	disk     *diskFacts // that they were counted by, so that every page agrees with the count

	// The last file of a page is often the first of the next, and may fill many.
	mu           sync.Mutex
	last         *catalog.Entry
	lastProblems []Problem
}

func (c *problemCount) total() int {
	if len(c.ends) == 0 {
		return 0
	}
	return c.ends[len(c.ends)-1]
}

// countProblems counts the problems of files, which are those that last as long as a revision.
func (r *reading) countProblems(ctx context.Context, wanted func(kind string) bool) (*problemCount, error) {
	c := &problemCount{disk: r.diskFacts()}
	var recheck map[*catalog.Entry]bool // the survey knows nothing of ignored files
	if wanted(kindBrokenLink) {
		var err error
		if recheck, err = r.mayLinkToIgnored(ctx); err != nil {
			return nil, err
		}
	}
	links := r.linkChecker(ctx)
	return c, r.withLinks(ctx, func(s *linkSurvey) (err error) {
		if wanted(kindSchema) {
			if c.breaches, err = s.breaches(ctx, r); err != nil {
				return err
			}
		}
		var basis checksum
		total, wantsLinks := 0, wanted(kindBrokenLink)
		for _, row := range s.order {
			f, before := &s.rows[row], total
			switch {
			case recheck[f.entry]:
				found, err := links.problemsOf(ctx, f.entry, nil, wanted)
				if err != nil {
					return err
				}
				total += len(found)
			case f.facts.rare != nil:
				more, err := r.countRare(ctx, f.entry, f.facts.rare, wanted)
				if err != nil {
					return err
				}
				total += more
				fallthrough
			default:
				if wantsLinks {
					total += int(f.facts.broken)
				}
			}
			if total += len(c.breaches[f.entry]); total > before {
				c.files, c.ends = append(c.files, f.entry), append(c.ends, total)
				basis.add(f.entry, total)
			}
		}
		return r.restsOn(basis)
	})
}

func (r *reading) countRare(ctx context.Context, e *catalog.Entry, rare *rareFacts, wanted func(kind string) bool) (count int, err error) {
	if wanted(kindBrokenLink) {
		for _, d := range rare.doubts {
			if excused := d.hasPlaceholder && r.inTemplates(e) || slices.ContainsFunc(d.places, r.isOnDisk); !excused {
				count++
			}
		}
	}
	kinds := rare.kinds
	if rare.askAgain {
		err = r.withNote(ctx, e, func(n *note.Note) error {
			for _, p := range r.fileProblems(e, n) {
				kinds = append(kinds, p.Kind)
			}
			return nil
		})
	}
	for _, kind := range kinds {
		if wanted(kind) {
			count++
		}
	}
	return count, cmp.Or(err, ctx.Err())
}

// breaches returns what notes do against a strict schema. A note that keeps its
// type's schema is not read again until it or a schema changes.
func (s *linkSurvey) breaches(ctx context.Context, r *reading) (map[*catalog.Entry][]Problem, error) {
	book, err := r.readSchemas(ctx)
	if err != nil || !book.anyStrict {
		return nil, err
	}
	changed := !slices.Equal(s.schemas, book.hashes)
	s.schemas = book.hashes
	untyped := book.forType("note") != nil
	var suspects []*catalog.Entry
	for _, row := range s.order {
		f := &s.rows[row]
		if f.facts.keepsSchemas = f.facts.keepsSchemas && !changed; f.seen && !f.facts.keepsSchemas && mayHaveType(f.entry, untyped) {
			suspects = append(suspects, f.entry)
		}
	}
	problems := map[*catalog.Entry][]Problem{}
	return problems, r.eachNote(ctx, suspects, func(e *catalog.Entry, n *note.Note) error {
		found := r.breachesOf(book, e, n)
		if len(found) > 0 && !r.inTemplates(e) { // a template is not filled in yet
			problems[e] = found
		}
		// Which schema a note means by a name can change with any other note.
		_, namesOne := n.Properties.Get("schema")
		s.rows[s.rowOf(e)].facts.keepsSchemas = len(found) == 0 && !namesOne
		return nil
	})
}
