package write

import (
	"fmt"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
)

// renameInBases makes bases follow a tag, a folder or a property to its new name, and
// adds to result those that cannot. The files that a base names are links, and follow as such.
//
// A folder is followed as a link is, whoever may see the base. A tag or a property is
// renamed only in what the caller can see.
func (p *plan) renameInBases(r edit.BaseRenaming, result *Result) error {
	isRepair := r.Kind == bases.RefFolder
	var holders []*catalog.Entry
	for e := range p.cat.All() {
		if e.Is(catalog.HasBases) && (isRepair || p.scope.Sees(e)) {
			holders = append(holders, e)
		}
	}
	for _, e := range holders {
		seen := p.scope.Sees(e)
		f, err := p.browse(e.Path)
		if err != nil {
			return err
		}
		if f.note() == nil {
			continue
		}
		if part := r.Unfollowed(f.note()); part != "" && seen {
			result.Warnings = append(result.Warnings, fmt.Sprintf("a base in %q looks for paths that contain %q, as %q did and %q does not; edit the base if it meant that folder", f.path, part, r.From, r.To))
		}
		data, err := r.Apply(f.note())
		if err != nil && seen {
			result.Skipped = append(result.Skipped, Skipped{Path: f.path, Revision: e.Revision, Reason: fmt.Sprintf("a base in it may still name %q: %v", r.From, err)})
		} else if text := r.UnsureTag(f.note()); text != "" {
			result.Skipped = append(result.Skipped, Skipped{Path: f.path, Revision: e.Revision, Reason: fmt.Sprintf("a base in it uses %.100s with tags, which may mean %q; edit the base if it does", text, r.From)})
		}
		if data == nil {
			continue
		}
		s, err := p.rewrite(f, func(saved *file) ([]byte, error) {
			if saved.note() == nil {
				return nil, nil
			}
			return r.Apply(saved.note())
		})
		if err != nil {
			return p.redact(f.path, err)
		}
		if isRepair && s != nil && s.old == f {
			s.repair = true
		}
		if result.Action == actionUnchanged {
			result.Action = actionUpdated
		}
	}
	return nil
}
