package engine

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A past is the versions of one file that can still be had, newest first.
type past struct {
	path     string
	head     history.Head
	versions []pastVersion
}

type pastVersion struct {
	history.Version
	path, kind string
	revision   uint64
	kept       bool // else it is the file's content now, and nowhere else
}

// readPast lists a path's versions up to a revision, as far as a scope reaches.
func (e *Engine) readPast(path string, s *scope, through uint64) (p past, err error) {
	p.path = path
	err = e.history.View(func(t *history.Tx) error {
		p.head, _ = t.Head(path)
		listed, paths := map[history.Hash]bool{}, []string{path}
		add := func(v history.Version, path, kind string, revision uint64) {
			if !s.has(path) {
				return // it is listed if the file still had it after coming into scope
			}
			kept := t.Has(v.Hash)
			if (kept || !p.head.Deleted && v.Hash == p.head.Hash && v.Hash != history.Hash{}) && revision <= through {
				p.versions = append(p.versions, pastVersion{v, path, kind, revision, kept})
			}
			listed[v.Hash] = true
		}
		lineage := t.Lineage(p.head.Revision)
		for _, c := range lineage {
			if c.Kind == history.Created || c.Kind == history.Updated {
				add(c.Version, c.Path, c.Kind.String(), c.Revision)
			}
			paths = append(paths, c.Path)
		}
		// The changes that made these may have left the log.
		if !listed[p.head.Hash] {
			add(p.head.Version, path, "updated", 0)
		}
		for _, c := range lineage {
			if !listed[c.Old.Hash] {
				add(c.Old, c.Path, "updated", 0)
			}
		}
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			for _, v := range t.Rescued(path) {
				if !listed[v.Hash] {
					add(v, path, "rescued", 0)
				}
			}
		}
		return nil
	})
	p.order()
	return p, err
}

// order moves each version that has no revision to its place in time, but never
// ahead of the last one that the file had.
func (p *past) order() {
	logged := slices.IndexFunc(p.versions, func(v pastVersion) bool { return v.revision == 0 })
	if logged < 0 {
		return
	}
	loose := slices.Clone(p.versions[logged:])
	p.versions = p.versions[:logged]
	for _, v := range loose {
		at := 0
		for v.Hash != p.head.Hash && at < len(p.versions) && (at == 0 && p.versions[0].Hash == p.head.Hash || p.versions[at].Time.After(v.Time)) {
			at++
		}
		p.versions = slices.Insert(p.versions, at, v)
	}
}

// version returns the one whose hash starts with prefix.
func (p past) version(prefix string) (found pastVersion, err error) {
	if prefix = strings.ToLower(strings.Trim(prefix, `"`)); len(prefix) < 7 {
		return found, errorf(CodeInvalidRequest, "give a version's hash, or at least its first 7 characters")
	}
	for _, v := range p.versions {
		if !strings.HasPrefix(hashText(v.Hash), prefix) || v.Hash == found.Hash {
			continue
		}
		if found.path != "" {
			return found, errorf(CodeAmbiguous, "more than one version of %q starts with %q; give more of the hash", p.path, prefix)
		}
		found = v
	}
	if found.path == "" {
		return found, errorf(CodeNotFound, "no version of %q that is kept has the hash %q; list its history for those that are", p.path, prefix).at(p.path)
	}
	return found, nil
}

// pastPath returns the path of the file, present or deleted, that an id means.
// A deleted file's own path goes before another's permalink or title.
func (f finder) pastPath(id string) (path string, err error) {
	entry, form, lookupErr := f.lookup(id)
	if entry != nil && form == asPath {
		return entry.Path, nil
	}
	err = f.e.history.View(func(t *history.Tx) error {
		paths := pathsFor(id, true)
		// The permalink that a deleted note lost leads to its path, however that is typed.
		for _, typed := range pathsFor(id, false) {
			if former, _ := t.Former(name.Fold(note.Slug(typed))); name.Fold(former.Path) == name.Fold(typed) {
				paths = append(paths, former.Path)
			}
		}
		if former, found := t.Former(name.Fold(id)); found && entry == nil {
			paths = append(paths, former.Path)
		}
		for _, candidate := range paths {
			head, _ := t.Head(candidate)
			if (head.Deleted || entry == nil && len(t.Rescued(candidate)) > 0) && f.scope.has(candidate) && !f.e.vault.Skipped(candidate, false) {
				path = candidate
				break
			}
		}
		return nil
	})
	switch {
	case err != nil || path != "":
		return path, err
	case entry != nil:
		return entry.Path, nil
	case lookupErr != nil:
		return "", lookupErr
	}
	return "", f.notFound(id)
}
