package write

import (
	"cmp"
	"slices"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/view"
)

// This file lists the links that a replace breaks by changing their own text, as when
// [[colour]] becomes [[color]]. It asks the vault nothing unless a link is respelled.

// A replacement is a note as it was before a write replaced text in it.
type replacement struct {
	write int
	old   *file
}

func (p *plan) reportRespelled() {
	done := map[string]bool{}
	for _, r := range p.replaced {
		now := p.files[r.old.path]
		if done[r.old.path] || now == nil || now.note() == nil || r.old.note() == nil {
			continue
		}
		done[r.old.path] = true
		if err := p.reportRespelledIn(r, now); err != nil {
			p.warn(r.write, "the links that were changed could not be checked; list the vault's problems")
		}
	}
}

func (p *plan) reportRespelledIn(r replacement, now *file) error {
	went, came := changedLinks(r.old.note(), now.note())
	if len(went) == 0 || len(came) == 0 {
		return nil
	}
	v := p.view
	if !p.several {
		if v = p.stores.Take(); v == nil {
			return fault.Closed()
		}
		defer v.Release()
	}
	before := p.linkChecker(v.Catalog, r.old, v.Note)
	after := p.linkChecker(p.cat, now, func(e *catalog.Entry) (*note.Note, error) { return p.peekMoved(v, e) })
	for i, link := range came[:min(len(went), len(came))] { // any more are new
		worked, errBefore := before(went[i])
		works, errAfter := after(link)
		if err := cmp.Or(errBefore, errAfter); err != nil {
			return err
		}
		if worked && !works && !slices.Contains(p.planned[r.write].BrokenLinks, brokenLink(now.path, link)) {
			p.listBroken(r.write, now.path, link)
		}
	}
	return nil
}

// peekMoved is peekIn for an entry of the plan's catalog, which the view may have at another path.
func (p *plan) peekMoved(v *view.View, e *catalog.Entry) (*note.Note, error) {
	if was := v.Catalog.ByID(e.ID); was != nil && p.files[e.Path] == nil {
		return v.Note(was)
	}
	return p.peekIn(v, e.Path)
}

// linkChecker returns a test of whether a link in f leads somewhere. A hidden file counts as none.
func (p *plan) linkChecker(cat *catalog.Catalog, f *file, read func(*catalog.Entry) (*note.Note, error)) func(note.Link) (bool, error) {
	from, anchors := f.entry(), map[string]*note.Anchors{f.path: f.note().Anchors()}
	return func(link note.Link) (bool, error) {
		to := cat.Resolve(from, link)
		if to == nil || !p.scope.Has(to.Path) {
			return false, nil
		}
		if link.Anchor == "" || !name.IsNote(to.Path) || !to.HasRecord() {
			return true, nil
		}
		if anchors[to.Path] == nil {
			n, err := read(to)
			if n == nil || err != nil {
				return true, err
			}
			anchors[to.Path] = n.Anchors()
		}
		return anchors[to.Path].Has(link.Anchor), nil
	}
}

// changedLinks returns, in order, the links that only old has and those that only now has.
func changedLinks(old, now *note.Note) (went, came []note.Link) {
	type spelling struct {
		target, anchor string
		line           int
	}
	went, came = old.Links, now.Links
	if slices.EqualFunc(went, came, func(a, b note.Link) bool { return a.Target == b.Target && a.Anchor == b.Anchor }) {
		return nil, nil
	}
	// Of two links that are spelled alike, the one that is still on its line is the old one.
	for _, key := range []func(note.Link) spelling{
		func(l note.Link) spelling { return spelling{l.Target, l.Anchor, l.Line} },
		func(l note.Link) spelling { return spelling{l.Target, l.Anchor, 0} },
	} {
		went, came = unmatched(went, came, key), unmatched(came, went, key)
	}
	return went, came
}

// unmatched returns the links that are left once each of the others has taken one with its key.
func unmatched[Key comparable](links, others []note.Link, key func(note.Link) Key) (left []note.Link) {
	count := map[Key]int{}
	for _, l := range others {
		count[key(l)]++
	}
	for _, l := range links {
		count[key(l)]--
		if count[key(l)] < 0 {
			left = append(left, l)
		}
	}
	return left
}
