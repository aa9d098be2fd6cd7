package read

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
)

// keptList returns the whole list that r is a page of. Once a cursor is followed, the
// list stays with the view that the cursor pins, so each later page costs only its own
// length. A first page keeps nothing, as most are the only one that is read.
//
// If the list depends on the disk or the time as well as on the view, build must call
// [reading.restsOn]. Several queries may read a kept list at once.
func keptList[List any](r *reading, build func() (List, error)) (List, error) {
	if !r.resumed {
		return build()
	}
	if list, ok := r.Kept.Get(r.keptName()).(List); ok {
		return list, nil
	}
	list, err := build()
	if err == nil {
		r.Kept.Put(r.keptName(), list)
	}
	return list, err
}

// keptName tells apart the lists that one request gives at different times.
func (r *reading) keptName() string { return fmt.Sprint(r.listName(), r.basis) }

// restsOn takes a checksum of whatever the list has from outside the view, such as a
// setting, an ignored file or the time. The cursor carries it, so readers share a kept list
// only if theirs is the same. A later page with another is refused, since it could repeat
// and skip items.
func (r *reading) restsOn(basis checksum) error {
	if r.resumed && basis != r.basis {
		return fault.Errorf(fault.CodeRevisionConflict, "a setting, a folder or a skipped file that this list depends on has changed since its first page; start again from there")
	}
	r.basis = basis
	return nil
}

// A checksum tells two states of a list apart.
type checksum uint64

// add takes in one item: a file, and a number such as a place in it.
func (c *checksum) add(e *catalog.Entry, n int) {
	const prime = 1099511628211 // FNV's
	*c = ((*c^checksum(e.Doc))*prime ^ checksum(n)) * prime
}

// listName says what is being listed, and for whom. It leaves out any Page in the
// request, which may change between pages.
func (r *reading) listName() string {
	data, _ := json.Marshal(r.list) // only ever plain data
	return string(data)
}

// An item is one of a note's links or tasks, in a form that is cheap to keep.
type item struct {
	entry *catalog.Entry
	index int
}

// readItems returns what read makes of each item, in order. It loads no note twice.
func readItems[T any](ctx context.Context, r *reading, items []item, read func(*catalog.Entry, *note.Note, int) (T, error)) ([]T, error) {
	var entries []*catalog.Entry
	places := map[*catalog.Entry][]int{}
	for place, it := range items {
		if places[it.entry] == nil {
			entries = append(entries, it.entry)
		}
		places[it.entry] = append(places[it.entry], place)
	}
	made := make([]T, len(items))
	err := r.eachNote(ctx, entries, func(e *catalog.Entry, n *note.Note) (err error) {
		for _, place := range places[e] {
			if made[place], err = read(e, n, items[place].index); err != nil {
				return err
			}
		}
		return nil
	})
	return made, err
}
