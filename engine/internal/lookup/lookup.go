// Package lookup turns an {id} into a file, as it is now or as it was.
//
// An id is tried as a path, as a permalink, as a title and as a former permalink,
// in that order. One that must mean a note is then tried as a wikilink, a file name
// and an alias. It is never guessed: several notes with one name are an error, and a
// near miss is only ever a suggestion. A file outside the caller's scope is not
// found, and is never named.
package lookup

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/vault"
)

// MaxCandidates is how many paths an error about an ambiguous id lists.
const MaxCandidates = 20

// Form is the way in which an id named its file.
type Form int

// The forms of an id.
const (
	AsPath Form = iota
	AsPermalink
	AsTitle // or by any other name
)

// Lookup knows which paths a vault skips, and what its history remembers.
type Lookup struct {
	vault   *vault.Vault
	history *history.Store
}

// New returns the lookup of one vault.
func New(v *vault.Vault, h *history.Store) Lookup { return Lookup{vault: v, history: h} }

// A Finder turns ids into the entries of one catalog that a caller may see.
type Finder struct {
	Lookup
	cat     *catalog.Catalog
	scope   *scope.Scope
	anyFile bool
}

// In returns a finder of notes, or with anyFile of attachments too.
func (l Lookup) In(cat *catalog.Catalog, s *scope.Scope, anyFile bool) Finder {
	return Finder{Lookup: l, cat: cat, scope: s, anyFile: anyFile}
}

// PathsFor returns the paths that an id could be, in the order they are tried.
func PathsFor(id string, anyFile bool) (paths []string) {
	if anyFile || name.IsNote(id) {
		paths = append(paths, id)
	}
	paths = append(paths, id+".md", id+".markdown")
	return slices.DeleteFunc(paths, func(path string) bool {
		_, err := vault.Clean(path)
		return err != nil
	})
}

// Try returns nil if nothing has this id.
func (f Finder) Try(id string) (*catalog.Entry, Form, error) {
	for _, path := range PathsFor(id, f.anyFile) {
		if e := f.cat.Find(path); e != nil && e.IsFile() && f.scope.Sees(e) {
			return e, AsPath, nil
		}
	}
	holder := f.cat.ByPermalink(id)
	if holder != nil && f.scope.Sees(holder) {
		return holder, AsPermalink, nil
	}
	if e, err := f.only(slices.Collect(f.cat.ByTitle(id)), "title", id); e != nil || err != nil {
		return e, AsTitle, err
	}
	former, found, err := f.Former(id)
	if e := f.cat.ByID(former.ID); found && holder == nil && e != nil && f.scope.Sees(e) {
		return e, AsPermalink, nil
	}
	return nil, AsPath, err
}

// Find is Try, and then TryNames, for an id that must be there.
func (f Finder) Find(id string) (*catalog.Entry, Form, error) {
	e, form, err := f.Try(id)
	if e == nil && err == nil {
		form = AsTitle
		e, err = f.TryNames(id)
	}
	if e == nil && err == nil {
		err = f.NotFound(id)
	}
	return e, form, err
}

// CheckPath refuses a path that the API may not name.
func (l Lookup) CheckPath(path string, isDir bool) error {
	if _, err := vault.Clean(path); err != nil {
		return err
	}
	if l.vault.Skipped(path, isDir) {
		return fault.At(path, fault.Errorf(fault.CodeInvalidPath, "%q is skipped: it has a part that starts with a dot, is a scratch file, or is named by %s; choose another path", path, vault.IgnoreFile))
	}
	return nil
}

// CleanFolder accepts a folder as people type one: with slashes around it, or "." for the root.
func CleanFolder(folder string) (string, error) {
	if folder = strings.Trim(strings.TrimPrefix(folder, "./"), "/"); folder == "" || folder == "." {
		return "", nil
	}
	return vault.Clean(folder)
}

// Former returns the note that last lost a permalink.
func (l Lookup) Former(permalink string) (former history.Former, found bool, err error) {
	err = l.history.View(func(t *history.Tx) error {
		former, found = t.Former(name.Fold(permalink))
		return nil
	})
	return former, found, err
}
