package lookup

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

const maxSuggestions = 5

// NotFound says why an id means no file, and what may have been meant.
func (f Finder) NotFound(id string) error {
	if _, err := vault.Clean(id); err != nil {
		return err
	}
	for _, path := range PathsFor(id, true) {
		if e := f.cat.Get(path); e != nil && f.scope.Sees(e) {
			switch e.Kind {
			case catalog.Symlink:
				return &fs.PathError{Op: "read", Path: path, Err: vault.ErrSymlink}
			case catalog.Unreadable:
				return &fs.PathError{Op: "read", Path: path, Err: fs.ErrPermission}
			default:
				return fault.At(path, fault.Errorf(fault.CodeNotFound, "%q is an attachment, not a note; use the routes for files", path))
			}
		}
	}
	err := fault.Errorf(fault.CodeNotFound, "no note has the path, permalink or title %q; search for it, or list its folder", id)
	if err.Suggestions = f.nearMisses(id); len(err.Suggestions) > 0 {
		err.Detail = fault.Errorf(fault.CodeNotFound, "no note has the path, permalink or title %q; did you mean %q?", id, err.Suggestions[0]).Detail
	}
	return err
}

// nearMisses returns the paths whose name or title is most like the id's last part.
func (f Finder) nearMisses(id string) (paths []string) {
	want := name.Fold(name.TrimNote(name.Base(id)))
	if len(want) > 255 {
		return nil
	}
	type miss struct {
		path     string
		distance int
	}
	var misses []miss
	bound, row := 1+len(want)/3, make([]int, len(want)+1)
	for e := range f.cat.All() {
		// Where a note is wanted, another file is suggested only for its very name.
		if e.Kind != catalog.Note && (!e.IsFile() || !f.anyFile && name.Base(e.Key()) != name.Fold(id)) {
			continue
		}
		d := distance(want, name.TrimNote(name.Base(e.Key())), bound, row)
		if e.OwnTitle != "" {
			d = min(d, distance(want, name.Fold(e.OwnTitle), bound, row))
		}
		if d <= bound && f.scope.Sees(e) {
			misses = append(misses, miss{e.Path, d})
		}
	}
	slices.SortStableFunc(misses, func(a, b miss) int { return cmp.Or(a.distance-b.distance, len(a.path)-len(b.path)) })
	for _, m := range misses[:min(len(misses), maxSuggestions)] {
		paths = append(paths, m.path)
	}
	return paths
}

// distance is Levenshtein's, in bytes, or more than bound. A name that holds
// want whole is at the bound.
func distance(want, got string, bound int, row []int) int {
	far := bound + 1
	if len(want) >= 3 && strings.Contains(got, want) {
		far = bound
	}
	if len(got) > len(want)+bound || len(want) > len(got)+bound {
		return far
	}
	for j := range row {
		row[j] = j
	}
	for i := range len(got) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(want) {
			if got[i] != want[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
		if slices.Min(row) > bound {
			return far
		}
	}
	return min(far, row[len(want)])
}
