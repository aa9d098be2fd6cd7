package write

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/settings"
	"github.com/syncd/syncd/engine/internal/view"
)

// This file tells a writer what its call does to text that it does not change: the
// links that it breaks, and the settings that it leaves naming nothing. Neither ever
// stops the call. It costs nothing unless a path, a heading or a block ID goes.

// maxBroken is how many broken links a result lists.
const maxBroken = 200

// BrokenLink is a link that led somewhere before a write, and no longer leads there.
//
//syncd:public
type BrokenLink struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Target string `json:"target" doc:"With its anchor"`
}

// reportEffects adds to the results, once all of the call is planned: a later write of a
// batch may mend what an earlier one breaks.
func (p *plan) reportEffects() {
	lost := p.losses()
	if len(lost) > 0 {
		if err := p.reportBroken(lost); err != nil {
			for _, l := range lost {
				p.warn(l.write, "the links to what went could not be checked; list the vault's problems")
			}
		}
	}
	p.reportRespelled()
	p.reportSettings()
	for i, r := range p.planned {
		p.results[i].BrokenLinks, p.results[i].BrokenCount, p.results[i].Warnings = r.BrokenLinks, r.BrokenCount, r.Warnings
	}
}

func (p *plan) warn(write int, format string, args ...any) {
	if r, text := &p.planned[write], fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, text) {
		r.Warnings = append(r.Warnings, text)
	}
}

// A loss is a file that goes, that moves with no link repaired, or that loses something
// a link could name.
type loss struct {
	write         int
	before, after *note.Anchors // nil for a file that has none
	gone, moved   bool
}

// losses returns them by path.
func (p *plan) losses() map[string]*loss {
	lost := map[string]*loss{}
	for _, s := range p.steps {
		for _, f := range s.carried {
			if s.keepsLinks && s.write >= 0 {
				lost[s.source(f)] = &loss{write: s.write, moved: true}
			}
		}
		old, now := p.found[s.path], p.files[s.path]
		if s.write < 0 || s.from != "" || old == nil || now == nil || !old.exists() || p.lastStep[s.path] != s || !p.scope.Has(s.path) {
			continue
		}
		if now.exists() && !losesName(old, now) {
			continue
		}
		l := &loss{write: s.write, gone: !now.exists()}
		if name.IsNote(s.path) && old.note() != nil {
			l.before, l.after = old.note().Anchors(), cmp.Or(now.note(), &note.Note{}).Anchors()
		}
		lost[s.path] = l
	}
	return lost
}

// losesName reports whether a link could lead into old that does not lead into now.
func losesName(old, now *file) bool {
	a, b := old.note(), now.note()
	if a == nil || b == nil || old == now {
		return false
	}
	return a.Title != b.Title || a.Permalink != b.Permalink ||
		!keeps(a.Headings, b.Headings, func(h note.Heading) string { return h.Text }) ||
		!keeps(a.Headings, b.Headings, func(h note.Heading) int { return h.Level }) ||
		!keeps(a.Blocks, b.Blocks, func(b note.Block) string { return b.ID }) ||
		!keeps(a.Elements, b.Elements, func(e note.Element) string { return e.ID })
}

// keeps reports whether all the names in old are still in now, in order.
func keeps[T any, Name comparable](old, now []T, nameOf func(T) Name) bool {
	var none Name
	for _, item := range old {
		if want := nameOf(item); want != none {
			i := slices.IndexFunc(now, func(item T) bool { return nameOf(item) == want })
			if i < 0 {
				return false
			}
			now = now[i+1:]
		}
	}
	return true
}

// reportBroken lists the links in scope that the losses break.
func (p *plan) reportBroken(lost map[string]*loss) error {
	v, after := p.view, p.cat
	if !p.several {
		if v = p.stores.Take(); v == nil {
			return fault.Closed()
		}
		defer v.Release()
	}
	unlisted := p.newPathLosses()
	linkers, err := p.linkersIn(v, lost, unlisted)
	if err != nil || len(linkers) == 0 {
		return err
	}
	if !p.several { // its catalog does not follow its step
		after = p.committer.CloneCatalog()
		for path := range lost {
			after.Delete(path)
			if f := p.files[path]; f.exists() {
				after.Put(f.entry())
			}
		}
	}
	for _, from := range linkers {
		fromNow := from
		var moved *loss
		if l := lost[from.Path]; l != nil && l.moved {
			fromNow, moved = cmp.Or(after.ByID(from.ID), from), l
		}
		n, err := p.peekIn(v, fromNow.Path)
		if err != nil {
			return err
		}
		for _, link := range cmp.Or(n, &note.Note{}).Links {
			was := v.Catalog.Resolve(from, link)
			if was == nil || !p.scope.Sees(was) {
				if unlisted != nil {
					unlisted.report(from, fromNow, moved, link)
				}
				continue
			}
			l, now := moved, after.Resolve(fromNow, link)
			if was != from && (lost[was.Path] != nil || now != nil && now.Path == was.Path) {
				l = lost[was.Path] // the link's own move is not to blame
			}
			if l != nil && p.breaks(l, link, was, now) {
				p.listBroken(l.write, fromNow.Path, link)
			}
		}
	}
	return nil
}

// listBroken adds a link of the file at path to a write's result.
func (p *plan) listBroken(write int, path string, link note.Link) {
	r := &p.planned[write]
	r.BrokenCount++
	if r.BrokenCount <= maxBroken {
		r.BrokenLinks = append(r.BrokenLinks, brokenLink(path, link))
	}
}

func brokenLink(path string, link note.Link) BrokenLink {
	return BrokenLink{Path: path, Line: link.Line, Target: strings.Clone(strings.TrimSuffix(link.Target+"#"+link.Anchor, "#"))}
}

// breaks judges a link that led to the file of a loss, or from one that moved.
func (p *plan) breaks(l *loss, link note.Link, was, now *catalog.Entry) bool {
	switch {
	case l.before != nil && link.Anchor != "" && !l.before.Has(link.Anchor):
		return false // it was broken already
	case now == nil:
		return true
	case l.moved:
		return now.ID != was.ID
	case now.Path != was.Path: // a namesake, which only a refactoring means it to reach
		return !l.gone || p.planned[l.write].Action == actionDeleted
	}
	return l.after != nil && link.Anchor != "" && !l.after.Has(link.Anchor)
}

// linkersIn returns, by path, the files in scope that may have a link which the losses break:
// those with one by a name of a lost file or folder, and those that moved.
func (p *plan) linkersIn(v *view.View, lost map[string]*loss, unlisted *pathLosses) ([]*catalog.Entry, error) {
	keys := map[string]bool{}
	for path := range lost {
		if e := v.Catalog.Get(path); e != nil {
			for _, key := range v.Catalog.LinkKeys(e) {
				keys[key] = true
			}
		}
	}
	paths, err := linking(v, keys)
	if err == nil && unlisted != nil {
		err = unlisted.addLinkers(paths)
	}
	if err != nil {
		return nil, err
	}
	for path, l := range lost {
		if l.moved {
			paths[path] = true
		}
	}
	var linkers []*catalog.Entry
	for path := range paths {
		if e := v.Catalog.Get(path); e != nil && p.scope.Sees(e) {
			linkers = append(linkers, e)
		}
	}
	slices.SortFunc(linkers, catalog.ComparePaths)
	return linkers, nil
}

// peekIn returns what a file says, as the plan leaves it or else as a view has it. It
// does not look at the disk, so the plan does not come to rest on the file.
func (p *plan) peekIn(v *view.View, path string) (*note.Note, error) {
	if f := p.files[path]; f != nil {
		return f.note(), nil
	}
	if e := v.Catalog.Get(path); e != nil && p.ctx.Err() == nil {
		return v.Note(e)
	}
	return nil, p.ctx.Err()
}

// reportSettings warns of each setting of Obsidian's that names a path which the call vacates.
func (p *plan) reportSettings() {
	var named []settings.Path
	read := false
	for _, s := range p.steps {
		if s.write < 0 || s.from == "" && (s.next.exists() || p.files[s.path].exists()) {
			continue
		}
		if !read {
			named, read = settings.Paths(p.vault.Dir()), true
		}
		vacated := name.Fold(s.vacated())
		for _, setting := range named {
			key := name.Fold(setting.Path)
			if key == vacated || name.IsNote(vacated) && key == name.TrimNote(vacated) && !p.hasFilesUnder(setting.Path) || name.Under(key, vacated) {
				p.warn(s.write, "%s still has %q as its %s; syncd never writes in .obsidian, so change it in Obsidian's settings", setting.File, setting.Path, setting.Key)
			}
		}
	}
}
