package lookup

import (
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/scope"
)

// A Past is the versions of one file that can still be had: its own, newest first, and
// then those of the deleted files whose paths it took, newest first.
type Past struct {
	Path     string
	Head     history.Head
	Versions []Version
}

// A Version is one content that a file has had.
type Version struct {
	history.Version
	Path     string // where the file was at the time
	Kind     string // created, updated or rescued
	Revision uint64 // 0 if that is not known
	Kept     bool   // else it is the file's content now, and nowhere else
	Shadowed bool   // it is of a deleted file whose path this one took
}

// Past lists a path's versions up to a revision, as far as a scope reaches.
func (l Lookup) Past(path string, s *scope.Scope, through uint64) (p Past, err error) {
	p.Path = path
	var own, shadowed []Version
	err = l.history.View(func(t *history.Tx) error {
		p.Head, _ = t.Head(path)
		if gone, found := t.CarriedOff(path, s.Has); found {
			p.Head = gone
		}
		listed, paths := map[history.Hash]bool{}, []string{path}
		add := func(list *[]Version, v history.Version, path, kind string, revision uint64) {
			if !s.Has(path) {
				return // it is listed if the file still had it after coming into scope
			}
			kept := t.Has(v.Hash)
			if (kept || !p.Head.Deleted && v.Hash == p.Head.Hash && v.Hash != history.Hash{}) && revision <= through {
				*list = append(*list, Version{Version: v, Path: path, Kind: kind, Revision: revision, Kept: kept})
			}
			listed[v.Hash] = true
		}
		addLogged := func(list *[]Version, changes []history.Change) {
			for _, c := range changes {
				if c.Kind == history.Created || c.Kind == history.Updated {
					add(list, c.Version, c.Path, c.Kind.String(), c.Revision)
				}
				paths = append(paths, c.Path)
			}
		}
		addReplaced := func(list *[]Version, changes []history.Change) {
			for _, c := range changes {
				if !listed[c.Old.Hash] {
					add(list, c.Old, c.Path, "updated", 0)
				}
			}
		}
		ownChanges, shadowedChanges := t.SplitLineage(p.Head.Revision)
		addLogged(&own, ownChanges)
		// The change that made the head, or a replaced version, may have left the log.
		if !listed[p.Head.Hash] {
			add(&own, p.Head.Version, path, "updated", 0)
		}
		addReplaced(&own, ownChanges)
		addLogged(&shadowed, shadowedChanges)
		addReplaced(&shadowed, shadowedChanges)
		slices.Sort(paths)
		for _, path := range slices.Compact(paths) {
			for _, v := range strays(t, path, listed) {
				if !listed[v.Hash] {
					add(&own, v, path, "rescued", 0)
				}
			}
		}
		return nil
	})
	for i := range shadowed {
		shadowed[i].Shadowed = true
	}
	p.Versions = slices.Concat(ordered(own, p.Head.Hash), ordered(shadowed, history.Hash{}))
	return p, err
}

// strays returns the versions that were rescued from a path, but for those listed,
// and those that the log gives to a file which had the path at another time.
func strays(t *history.Tx, path string, listed map[history.Hash]bool) []history.Version {
	versions := slices.DeleteFunc(t.Rescued(path), func(v history.Version) bool { return listed[v.Hash] })
	if len(versions) == 0 {
		return nil
	}
	for c := range t.Since(0) {
		if c.Path == path {
			versions = slices.DeleteFunc(versions, func(v history.Version) bool { return v.Hash == c.Old.Hash })
		}
	}
	return versions
}

// ordered moves each version that has no revision to its place in time, but never
// ahead of last, which is the last that the file had.
func ordered(versions []Version, last history.Hash) []Version {
	logged := slices.IndexFunc(versions, func(v Version) bool { return v.Revision == 0 })
	if logged < 0 {
		return versions
	}
	loose := slices.Clone(versions[logged:])
	versions = versions[:logged]
	for _, v := range loose {
		at := 0
		for v.Hash != last && at < len(versions) && (at == 0 && versions[0].Hash == last || versions[at].Time.After(v.Time)) {
			at++
		}
		versions = slices.Insert(versions, at, v)
	}
	return versions
}

// Version returns the one whose hash starts with prefix.
func (p Past) Version(prefix string) (found Version, err error) {
	if prefix = strings.ToLower(strings.Trim(prefix, `"`)); len(prefix) < 7 {
		return found, fault.Errorf(fault.CodeInvalidRequest, "give a version's hash, or at least its first 7 characters")
	}
	for _, v := range p.Versions {
		if !strings.HasPrefix(history.HashText(v.Hash), prefix) || v.Hash == found.Hash {
			continue
		}
		if found.Path != "" {
			return found, fault.Errorf(fault.CodeAmbiguous, "more than one version of %q starts with %q; give more of the hash", p.Path, prefix)
		}
		found = v
	}
	if found.Path == "" {
		return found, fault.At(p.Path, fault.Errorf(fault.CodeNotFound, "no version of %q that is kept has the hash %q; list its history for those that are", p.Path, prefix))
	}
	return found, nil
}

// PastPath returns the path of the file, present or deleted, that an id means.
// A deleted file's own path goes before another's permalink or title.
func (f Finder) PastPath(id string) (path string, err error) {
	entry, form, lookupErr := f.Try(id)
	if entry != nil && form == AsPath {
		return entry.Path, nil
	}
	err = f.history.View(func(t *history.Tx) error {
		paths := PathsFor(id, true)
		// The permalink that a deleted note lost leads to its path, however that is typed.
		for _, typed := range PathsFor(id, false) {
			if former, _ := t.Former(name.Fold(note.Slug(typed))); name.Fold(former.Path) == name.Fold(typed) {
				paths = append(paths, former.Path)
			}
		}
		for _, key := range [...]string{name.Fold(id), history.DeletedAs(name.Fold(id))} {
			if former, found := t.Former(key); found && entry == nil {
				paths = append(paths, former.Path)
			}
		}
		for _, candidate := range paths {
			head, _ := t.Head(candidate)
			if (head.Deleted || entry == nil && f.hasLoosePast(t, candidate)) && f.scope.Has(candidate) && !f.vault.Skipped(candidate, false) {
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
	if entry, _, err = f.Find(id); err != nil {
		return "", err
	}
	return entry.Path, nil
}

// hasLoosePast reports versions of a path that its head does not lead to.
func (f Finder) hasLoosePast(t *history.Tx, path string) bool {
	if len(t.Rescued(path)) > 0 {
		return true
	}
	_, found := t.CarriedOff(path, f.scope.Has)
	return found
}

// CheckSince refuses a revision that the log cannot go on from.
func (l Lookup) CheckSince(t *history.Tx, since uint64) error {
	if since < t.Floor() {
		return fault.Errorf(fault.CodeRevisionConflict, "changes up to revision %d are no longer kept; list the notes again, and go on from that list's revision%s", t.Floor(), yearHint(since))
	}
	if last := l.history.Revision(); since > last {
		return fault.Errorf(fault.CodeRevisionConflict, "revision %d has not happened: the last is %d; list the notes again, and go on from that list's revision%s", since, last, yearHint(since))
	}
	return nil
}

// yearHint ends the refusal of a revision that reads as a year, and is otherwise empty.
func yearHint(since uint64) string {
	if since < 1970 || since > 2100 {
		return ""
	}
	return fmt.Sprintf("; if you meant the year, give a date, such as %d-01-01", since)
}
