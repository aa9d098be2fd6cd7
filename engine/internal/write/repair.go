package write

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/search"
	"github.com/syncd/syncd/engine/internal/view"
)

// A repairing is one call of repairLinks.
type repairing struct {
	catalog.Shift
	only     func(from *catalog.Entry, link note.Link) bool
	unlisted *unlistedRepair
}

// repairLinks plans the rewriting of every link that a shift would lead
// astray, whoever may see its note. steps are those that made the shift, if any of
// them may have moved a folder. If only is set, it picks the links.
func (p *plan) repairLinks(shift catalog.Shift, steps []*step, only func(from *catalog.Entry, link note.Link) bool) error {
	paths, err := p.linkers(shift)
	if err != nil {
		return err
	}
	shift.After = shift.After.Clone() // a repair may be made again, after later writes of a batch
	r := repairing{Shift: shift, only: only, unlisted: p.newUnlistedRepair(shift.After, steps)}
	more, err := r.unlisted.linkers(shift.Before)
	if err != nil {
		return err
	}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(append(paths, more...)))) {
		from := shift.Before.Get(path)
		if from == nil || shift.Now(from) == nil {
			continue
		}
		f, err := p.load(shift.Now(from).Path)
		if err != nil {
			return err
		}
		if err := p.repair(r, from, f); err != nil {
			return err
		}
	}
	p.follow(func(path string, f *file) error {
		from := shift.Before.Get(path)
		if from == nil { // a new note
			from = f.entry()
			shift.After.Put(from)
		}
		return p.repair(r, from, f)
	})
	return nil
}

// linkers returns the paths, before the shift, of the notes that may need
// repair: those that moved, and those with a link by a name that a moved file
// had or has. The index finds them, so the cost follows the links, not the vault.
func (p *plan) linkers(shift catalog.Shift) ([]string, error) {
	paths, keys, origin := map[string]bool{}, map[string]bool{}, map[string]string{}
	type contest struct {
		cat    *catalog.Catalog
		wanted string
	}
	contests := map[contest]bool{}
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
			contests[contest{cat, name.Fold(e.Wanted)}] = true
		}
	}
	for c := range contests { // the suffixes of a moved note's rivals shift too
		for _, permalink := range c.cat.Awards(c.wanted) {
			keys[catalog.LinkKey(permalink)] = true
		}
	}
	indexed, err := linking(p.view, keys)
	if err != nil {
		return nil, err
	}
	maps.Copy(paths, indexed)
	// The index knows nothing of what this call has read or planned so far.
	for path := range p.links.candidates(p.files, keys) {
		if n := p.files[path].note(); n != nil && origin[path] == "" && slices.ContainsFunc(n.Links, func(l note.Link) bool { return keys[catalog.LinkKey(l.Target)] }) {
			paths[path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths)), nil
}

// linking returns the paths of a view's files that have a link by one of the keys.
func linking(v *view.View, keys map[string]bool) (map[string]bool, error) {
	paths := map[string]bool{}
	for key := range keys {
		entries, err := search.Linking(v, key)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			paths[e.Path] = true
		}
	}
	return paths, nil
}

// repair plans the rewriting of one file's links. from is its entry before the shift.
func (p *plan) repair(r repairing, from *catalog.Entry, f *file) error {
	s, err := p.rewrite(f, func(f *file) ([]byte, error) { return p.relinked(r, from, f) })
	if s != nil && s.old == f {
		s.repair = true
	}
	return p.redact(f.path, err)
}

// relinked returns f's bytes with its links retargeted, or nil if none needs that.
func (p *plan) relinked(r repairing, from *catalog.Entry, f *file) ([]byte, error) {
	n := f.note()
	if n == nil {
		return nil, nil
	}
	var changes []edit.Retarget
	for _, link := range n.Links {
		if r.only != nil && !r.only(from, link) {
			continue
		}
		was := r.Before.Resolve(from, link)
		if was == nil {
			changes = append(changes, r.unlisted.changes(from, cmp.Or(r.Now(from), from), link)...)
			continue
		}
		target, err := r.unlisted.aim(r.Shift, from, link, r.Now(from), r.Now(was))
		if err != nil {
			return nil, err
		}
		if target != link.Target {
			changes = append(changes, edit.Retarget{Link: link, Target: target})
		}
	}
	return relink(f.path, n, changes)
}

// aim is [catalog.Shift.Aim] for a caller who may not see want. It refuses a link that no
// target fits, or whose target would show a hidden path.
func (u *unlistedRepair) aim(shift catalog.Shift, from *catalog.Entry, link note.Link, source, want *catalog.Entry) (string, error) {
	if source == nil || want == nil {
		return link.Target, nil
	}
	hidden := u.scope.Has(source.Path) && !u.scope.Sees(want)
	if hidden {
		// Respelled as if nothing were there, the link tells nothing, not even by its letter case.
		blind := link
		blind.Target = u.retarget(from, source, link)
		if blind.Target != link.Target && shift.After.Resolve(source, blind) == want {
			return blind.Target, nil
		}
	}
	target, fits := shift.Aim(from, link, source, want)
	if !fits {
		return "", fault.Errorf(fault.CodeInvalidPath, "the link to %q on line %d of %q could not lead to the new name; choose another name", link.Target, link.Line, source.Path)
	}
	if hidden && tellsMore(target, link.Target, from.Path) {
		return "", fault.Errorf(fault.CodeForbidden, "the link to %q on line %d of %q would have to spell out a path that this token cannot see; choose another name", link.Target, link.Line, source.Path)
	}
	return target, nil
}

// relink returns the bytes of the file at path with the changes made, or nil if there are none.
func relink(path string, n *note.Note, changes []edit.Retarget) ([]byte, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	data, err := edit.Relink(n, changes)
	if err != nil {
		return nil, fault.At(path, fault.Errorf(fault.CodeInvalidPath, "cannot repair the links in %q: %v", path, err))
	}
	return data, nil
}

// tellsMore reports whether a link's target has a name that no known path has.
func tellsMore(target string, known ...string) bool {
	seen := map[string]bool{"": true, ".": true, "..": true}
	for part := range strings.SplitSeq(strings.Join(known, "/"), "/") {
		seen[catalog.LinkKey(part)] = true
	}
	return slices.ContainsFunc(strings.Split(target, "/"), func(part string) bool { return !seen[catalog.LinkKey(part)] })
}
