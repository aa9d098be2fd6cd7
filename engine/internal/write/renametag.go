package write

import (
	"slices"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
)

// RenameTag renames a tag, and those nested under it, in bodies, frontmatter and bases.
// A note whose frontmatter cannot take that is left alone, and listed in [Result.Skipped].
//
//syncd:public
type RenameTag struct {
	From, To string
}

// renameTagRequest is the JSON form of [RenameTag].
type renameTagRequest struct {
	From string `json:"from" doc:"A tag"`
	To   string `json:"to" doc:"Its new name"`
}

func (r renameTagRequest) write() (Write, error) { return RenameTag(r), nil }

func (w RenameTag) request() (renameTagRequest, error) { return renameTagRequest(w), nil }

func (w RenameTag) plan(p *plan) (Result, error) {
	ops := []edit.Op{{Op: "rename_tag", Tag: w.From, NewTag: w.To}}
	if _, err := edit.Apply(nil, ops); err != nil { // a bad name is an error even if no note has the tag
		return Result{}, err
	}
	if err := p.needSeveral(); err != nil {
		return Result{}, err
	}
	from := name.Fold(edit.BareTag(w.From))
	var tagged []*catalog.Entry
	for e := range p.cat.All() {
		if p.scope.Sees(e) && slices.ContainsFunc(e.Tags, func(tag string) bool { return name.Fold(tag) == from || name.Under(name.Fold(tag), from) }) {
			tagged = append(tagged, e)
		}
	}
	result, err := p.patchEach(tagged, ops, fault.CodeBadFrontmatter)
	if err == nil {
		err = p.renameInBases(edit.BaseRenaming{Kind: bases.RefTag, From: edit.BareTag(w.From), To: edit.BareTag(w.To)}, &result)
	}
	if err != nil {
		return Result{}, err
	}
	return result, p.followHeadings(nil)
}
