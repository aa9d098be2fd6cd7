package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Order is how hits are sorted. The zero Order is by score. Ties go by path.
type Order struct {
	by       string // "", "modified", "size", "path", "title" or "property"
	property string
	reversed bool
}

// ParseOrder reads score, modified, size, path, title or [property], with a
// direction as [SortKey] reads it.
func ParseOrder(text string) (Order, error) {
	by, reversed := SortKey(text)
	switch {
	case by == "score" || text == "":
		return Order{reversed: reversed}, nil
	case by == "modified" || by == "size" || by == "path" || by == "title":
		return Order{by: by, reversed: reversed}, nil
	case len(by) > 2 && by[0] == '[' && by[len(by)-1] == ']':
		return Order{by: "property", property: by[1 : len(by)-1], reversed: reversed}, nil
	}
	return Order{}, fmt.Errorf("cannot sort by %q; use score, modified, size, path, title or a [property] in brackets, and add :asc or :desc for a direction", text)
}

// row is a hit with what it is sorted by.
type row struct {
	*Hit
	entry *catalog.Entry
	title string
	value *operand
}

func (o Order) compare(a, b *row) (c int) {
	switch o.by {
	case "":
		if c = cmp.Compare(b.Score, a.Score); c == 0 && a.entry.ConflictCopy() != b.entry.ConflictCopy() {
			return trueFirst(b.entry.ConflictCopy())
		}
	case "modified":
		c = cmp.Compare(b.entry.Stat.Mtime, a.entry.Stat.Mtime)
	case "size":
		c = cmp.Compare(b.entry.Stat.Size, a.entry.Stat.Size)
	case "path":
		c = catalog.ComparePaths(a.entry, b.entry)
	case "title":
		c = strings.Compare(a.title, b.title)
	default:
		if (a.value == nil) != (b.value == nil) {
			return trueFirst(a.value != nil) // in either direction
		}
		if a.value != nil {
			c = compareOperands(a.value, b.value)
		}
	}
	if c == 0 {
		return catalog.ComparePaths(a.entry, b.entry)
	}
	if o.reversed {
		return -c
	}
	return c
}

// Page returns limit hits from offset on, in order. It does not change hits.
func (s *Search) Page(ctx context.Context, hits []Hit, o Order, offset, limit int) ([]Hit, error) {
	if offset >= len(hits) || limit <= 0 {
		return nil, nil
	}
	values, err := s.sortValues(ctx, hits, o)
	if err != nil {
		return nil, err
	}
	// Rows gather up to twice what is wanted, and then the worse half goes. Most
	// hits fall to one comparison with the worst row that was kept.
	want := offset + min(limit, len(hits)-offset)
	rows, cut := make([]row, 0, min(2*want+1, len(hits))), false
	trim := func() {
		slices.SortFunc(rows, func(a, b row) int { return o.compare(&a, &b) })
		rows = rows[:min(want, len(rows))]
	}
	floor := math.Inf(-1)
	if o == (Order{}) {
		floor = lowestOfBest(hits, want)
	}
	for i := range hits {
		r := row{Hit: &hits[i]}
		if r.Score < floor {
			continue
		}
		if r.entry, err = entryOf(s.view, r.Doc); err != nil {
			return nil, err
		}
		if o.by == "title" {
			r.title = name.Fold(r.entry.Title())
		} else if values != nil {
			r.value = values[i]
		}
		if cut && o.compare(&r, &rows[want-1]) > 0 {
			continue
		}
		if rows = append(rows, r); len(rows) > 2*want {
			trim()
			cut = true
		}
	}
	trim()
	page := make([]Hit, 0, want-offset)
	for _, r := range rows[offset:] {
		page = append(page, *r.Hit)
	}
	return page, nil
}

// lowestOfBest returns the nth highest score, so that only the hits that reach
// it need be looked up in the catalog.
func lowestOfBest(hits []Hit, n int) float64 {
	best, floor := make([]float64, 0, 2*n), math.Inf(-1)
	for i := range hits {
		if hits[i].Score > floor {
			best = append(best, hits[i].Score)
		}
		if len(best) == 2*n || i == len(hits)-1 && len(best) >= n {
			slices.Sort(best)
			best = append(best[:0], best[len(best)-n:]...)
			floor = best[0]
		}
	}
	return floor
}

// sortValues returns each hit's first value of the property that o sorts by.
func (s *Search) sortValues(ctx context.Context, hits []Hit, o Order) ([]*operand, error) {
	if o.by != "property" {
		return nil, nil
	}
	values := make([]*operand, len(hits))
	return values, s.read(ctx, len(hits), func(i int) uint32 { return hits[i].Doc }, func(i int, r *reader) {
		anyScalar(note.Value{Kind: note.List, Items: lookUp(r.properties(), o.property)}, func(v note.Value) bool {
			if v.Text != "" {
				values[i] = operandOf(v)
			}
			return values[i] != nil
		})
	})
}
