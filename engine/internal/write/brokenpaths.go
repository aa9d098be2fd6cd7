package write

import (
	"maps"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// pathLosses judges, for effects.go, the links that lead to no entry: those to folders,
// and to files that syncd skips. Only a plan of several files can break one.
type pathLosses struct {
	*unlistedRepair                // the one that the moves which keep links did not make
	emptied         map[string]int // a folded folder that deletions take away, to their write
}

// newPathLosses returns nil for a plan of one file.
func (p *plan) newPathLosses() *pathLosses {
	if !p.several {
		return nil
	}
	kept := slices.DeleteFunc(slices.Clone(p.steps), func(s *step) bool { return !s.keepsLinks || s.write < 0 })
	l := &pathLosses{unlistedRepair: p.newUnlistedRepair(p.cat, kept), emptied: map[string]int{}}
	judged := map[string]bool{"": true}
	for _, s := range p.steps {
		if s.from != "" || s.write < 0 {
			continue
		}
		for dir, left := name.Dir(s.path), s.tidy; left > 0 && !judged[dir]; dir, left = name.Dir(dir), left-1 {
			judged[dir] = true
			if !l.stays(dir) {
				l.emptied[name.Fold(dir)] = s.write
			}
		}
	}
	return l
}

// stays reports whether the plan leaves anything at a path, as far as the caller may know.
func (l *pathLosses) stays(place string) bool {
	for e := range l.after.Under(place) {
		if l.scope.Sees(e) {
			return true
		}
	}
	return l.scope == nil && l.tree().find(place) != nil
}

// addLinkers adds the paths of the files that may have a link into a folder that has gone.
func (l *pathLosses) addLinkers(paths map[string]bool) error {
	moved, err := l.linkers(l.view.Catalog)
	for _, path := range moved {
		paths[path] = true
	}
	if err != nil || len(l.emptied) == 0 {
		return err
	}
	keys := map[string]bool{"": true} // that of a link with a last "/"
	for dir := range l.emptied {
		keys[catalog.LinkKey(dir)] = true
	}
	deleted, err := linking(l.view, keys)
	maps.Copy(paths, deleted)
	return err
}

// report lists a link if the plan breaks it. It was typed in from, and now stands in
// source. moved is that file's loss, if it moved with no link repaired.
func (l *pathLosses) report(from, source *catalog.Entry, moved *loss, link note.Link) {
	write, lost := l.takesAway(from, source, moved, link)
	if lost && !slices.ContainsFunc(placesOf(source, link), l.stays) {
		l.listBroken(write, source.Path, link)
	}
}

// takesAway returns the write that takes away what a link led to, or the link from it.
func (l *pathLosses) takesAway(from, source *catalog.Entry, moved *loss, link note.Link) (write int, lost bool) {
	for _, folder := range catalog.Folders(from, link) {
		if write, lost = l.emptied[name.Fold(folder)]; lost {
			return write, true
		}
	}
	if l.retarget(from, source, link) == link.Target {
		return 0, false
	}
	if moved != nil {
		return moved.write, true
	}
	for _, s := range l.renames {
		if slices.ContainsFunc(placesOf(from, link), func(place string) bool { return name.Under(name.Fold(place)+"/", name.Fold(s.from)) }) {
			return s.write, true
		}
	}
	return 0, false
}
