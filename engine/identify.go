package engine

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/vault"
)

const (
	maxCandidates  = 20
	maxSuggestions = 5
)

// idForm is the way in which an id named its file.
type idForm int

const (
	asPath idForm = iota
	asPermalink
	asTitle
)

// A finder turns ids into entries, among those that a caller may see.
type finder struct {
	e       *Engine
	cat     *catalog.Catalog
	scope   *scope
	anyFile bool // attachments count too
}

// pathsFor returns the paths that an id could be, in the order they are tried.
func pathsFor(id string, anyFile bool) (paths []string) {
	if anyFile || name.IsNote(id) {
		paths = append(paths, id)
	}
	paths = append(paths, id+".md", id+".markdown")
	return slices.DeleteFunc(paths, func(path string) bool {
		_, err := vault.Clean(path)
		return err != nil
	})
}

// lookup returns nil if nothing has this id.
func (f finder) lookup(id string) (*catalog.Entry, idForm, error) {
	for _, path := range pathsFor(id, f.anyFile) {
		if e := f.cat.Find(path); e != nil && e.IsFile() && f.scope.sees(e) {
			return e, asPath, nil
		}
	}
	holder := f.cat.ByPermalink(id)
	if holder != nil && f.scope.sees(holder) {
		return holder, asPermalink, nil
	}
	var titled []*catalog.Entry
	for e := range f.cat.ByTitle(id) {
		if f.scope.sees(e) {
			titled = append(titled, e)
		}
	}
	if len(titled) == 1 {
		return titled[0], asTitle, nil
	}
	if len(titled) > 1 {
		err := errorf(CodeAmbiguous, "%d notes have the title %q; name one by its path", len(titled), id)
		for _, e := range titled[:min(len(titled), maxCandidates)] {
			err.Candidates = append(err.Candidates, e.Path)
		}
		return nil, asTitle, err
	}
	former, found, err := f.e.former(id)
	if e := f.cat.ByID(former.ID); found && holder == nil && e != nil && f.scope.sees(e) {
		return e, asPermalink, nil
	}
	return nil, asPath, err
}

func (f finder) find(id string) (*catalog.Entry, idForm, error) {
	e, form, err := f.lookup(id)
	if e == nil && err == nil {
		err = f.notFound(id)
	}
	return e, form, err
}

// find returns the note or attachment with an id.
func (r *reading) find(id string) (*catalog.Entry, error) {
	e, _, err := finder{r.e, r.Catalog, r.scope, true}.find(id)
	return e, err
}

func (f finder) notFound(id string) error {
	if _, err := vault.Clean(id); err != nil {
		return err
	}
	for _, path := range pathsFor(id, true) {
		if e := f.cat.Get(path); e != nil && f.scope.sees(e) {
			switch e.Kind {
			case catalog.Symlink:
				return &fs.PathError{Op: "read", Path: path, Err: vault.ErrSymlink}
			case catalog.Unreadable:
				return &fs.PathError{Op: "read", Path: path, Err: fs.ErrPermission}
			default:
				return errorf(CodeNotFound, "%q is an attachment, not a note; use the routes for files", path).at(path)
			}
		}
	}
	err := errorf(CodeNotFound, "no note has the path, permalink or title %q; search for it, or list its folder", id)
	if err.Suggestions = f.nearMisses(id); len(err.Suggestions) > 0 {
		err.Detail = errorf(CodeNotFound, "no note has the path, permalink or title %q; did you mean %q?", id, err.Suggestions[0]).Detail
	}
	return err
}

// nearMisses returns the paths whose name or title is most like the id's last part.
func (f finder) nearMisses(id string) (paths []string) {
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
		if e.Kind != catalog.Note && (!f.anyFile || !e.IsFile()) {
			continue
		}
		d := distance(want, name.TrimNote(name.Base(e.Key())), bound, row)
		if e.OwnTitle != "" {
			d = min(d, distance(want, name.Fold(e.OwnTitle), bound, row))
		}
		if d <= bound && f.scope.sees(e) {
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

// checkPath refuses a path that the API may not name.
func (e *Engine) checkPath(path string, isDir bool) error {
	if _, err := vault.Clean(path); err != nil {
		return err
	}
	if e.vault.Skipped(path, isDir) {
		return errorf(CodeInvalidPath, "%q is skipped: it has a part that starts with a dot, is a scratch file, or is named by %s; choose another path", path, vault.IgnoreFile).at(path)
	}
	return nil
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) }
