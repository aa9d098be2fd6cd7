package read

import (
	"context"
	"encoding/json"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// keptList returns the whole list that r is a page of. Once a cursor is followed, the
// list stays with the view that the cursor pins, so each later page costs only its own
// length. A first page is always made anew: most are the only one that is read, and
// some lists depend on the disk or the date as well as on the view.
//
// Several queries may read a kept list at once.
func keptList[List any](r *reading, build func() (List, error)) (List, error) {
	if !r.resumed {
		r.Kept.Drop(r.listName())
		return build()
	}
	if list, ok := r.Kept.Get(r.listName()).(List); ok {
		return list, nil
	}
	list, err := build()
	if err == nil {
		r.Kept.Put(r.listName(), list)
	}
	return list, err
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
