package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
)

// repairLinks plans the rewriting of every link that a shift would lead
// astray, whoever may see its note. If only is set, it picks the links.
func (p *plan) repairLinks(shift catalog.Shift, only func(from *catalog.Entry, link note.Link) bool) error {
	paths, err := p.linkers(shift)
	if err != nil {
		return err
	}
	for _, path := range paths {
		from := shift.Before.Get(path)
		if from == nil || shift.Now(from) == nil {
			continue
		}
		f, err := p.load(shift.Now(from).Path)
		if err != nil {
			return err
		}
		if err := p.repair(shift, from, f, only); err != nil {
			return p.discreet(f.path, err)
		}
	}
	return nil
}

// linkers returns the paths, before the shift, of the notes that may need
// repair: those that moved, and those with a link by a name that a moved file
// had or has. The index finds them, so the cost follows the links, not the vault.
func (p *plan) linkers(shift catalog.Shift) ([]string, error) {
	paths, keys, origin := map[string]bool{}, map[string]bool{}, map[string]string{}
	for from, to := range shift.Moved {
		paths[from], origin[to] = true, from
		for cat, path := range map[*catalog.Catalog]string{shift.Before: from, shift.After: to} {
			e := cat.Get(path)
			if e == nil {
				continue
			}
			for _, key := range cat.LinkKeys(e) {
				keys[key] = true
			}
			for _, permalink := range cat.Awards(e.Wanted) { // its rivals' suffixes shift too
				keys[catalog.LinkKey(permalink)] = true
			}
		}
	}
	for key := range keys {
		linking, err := search.Linking(p.view, key)
		if err != nil {
			return nil, err
		}
		for _, e := range linking {
			paths[e.Path] = true
		}
	}
	// The index knows nothing of what this call has read or planned so far.
	for path, f := range p.files {
		if n := f.note(); n != nil && origin[path] == "" && slices.ContainsFunc(n.Links, func(l note.Link) bool { return keys[catalog.LinkKey(l.Target)] }) {
			paths[path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths)), nil
}

func (p *plan) repair(shift catalog.Shift, from *catalog.Entry, f *file, only func(*catalog.Entry, note.Link) bool) error {
	n := f.note()
	if n == nil {
		return nil
	}
	var changes []edit.Retarget
	for _, link := range n.Links {
		if only != nil && !only(from, link) {
			continue
		}
		target, ok := shift.Retarget(from, link)
		if !ok {
			return errorf(CodeInvalidPath, "the link to %q on line %d of %q could not lead to the new name; choose another name", link.Target, link.Line, f.path)
		}
		if target == link.Target {
			continue
		}
		if to := shift.Now(shift.Before.Resolve(from, link)); p.scope.has(f.path) && !p.scope.sees(to) && tellsMore(target, link.Target, from.Path) {
			return errorf(CodeForbidden, "the link to %q on line %d of %q would have to spell out a path that this token cannot see; choose another name", link.Target, link.Line, f.path)
		}
		changes = append(changes, edit.Retarget{Link: link, Target: target})
	}
	if len(changes) == 0 {
		return nil
	}
	data, err := edit.Relink(n, changes)
	if err != nil {
		return errorf(CodeInvalidPath, "cannot repair the links in %q: %v", f.path, err).at(f.path)
	}
	s, err := p.replace(f, newFile(f.path, data))
	if err == nil && s.old == f {
		s.repair = true
	}
	return err
}

// tellsMore reports whether a link's target has a name that no known path has.
func tellsMore(target string, known ...string) bool {
	seen := map[string]bool{"": true, ".": true, "..": true}
	for part := range strings.SplitSeq(strings.Join(known, "/"), "/") {
		seen[catalog.LinkKey(part)] = true
	}
	return slices.ContainsFunc(strings.Split(target, "/"), func(part string) bool { return !seen[catalog.LinkKey(part)] })
}
