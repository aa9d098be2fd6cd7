package write

import (
	"cmp"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/bases"
	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// RenameTag renames a tag, and those nested under it, in bodies, frontmatter, canvases and bases.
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
	from := name.FoldTag(edit.BareTag(w.From))
	isTagged := func(e *catalog.Entry) bool {
		return p.scope.Sees(e) && slices.ContainsFunc(e.Tags, func(tag string) bool { return name.FoldTag(tag) == from || name.Under(name.FoldTag(tag), from) })
	}
	var tagged []*catalog.Entry
	for e := range p.cat.All() {
		if isTagged(e) {
			tagged = append(tagged, e)
		}
	}
	p.follow(func(_ string, f *file) error {
		if e := f.entry(); e.Kind == catalog.Note && isTagged(e) {
			late, err := p.patchEach([]*catalog.Entry{e}, ops, fault.CodeBadFrontmatter)
			p.skipLate(late.Skipped...)
			return err
		}
		return nil
	})
	result, err := p.patchEach(tagged, ops, fault.CodeBadFrontmatter)
	if err == nil {
		err = w.renameInCanvases(p, &result)
	}
	renaming := edit.BaseRenaming{Kind: bases.RefTag, From: edit.BareTag(w.From), To: edit.BareTag(w.To)}
	if err == nil {
		err = p.renameInBases(renaming, &result)
	}
	if err != nil {
		return Result{}, err
	}
	p.skipTooLarge(&result)
	if result.Action == actionUpdated {
		result.Warnings = append(result.Warnings, p.staleQueries(renaming)...)
	}
	return result, p.followHeadings(nil)
}

// renameInCanvases asks the index for each canvas's text, since no entry lists its tags.
func (w RenameTag) renameInCanvases(p *plan, result *Result) error {
	rename := func(n *note.Note) ([]byte, error) {
		if n == nil {
			return nil, nil
		}
		return edit.RenameCardTags(n, edit.BareTag(w.From), edit.BareTag(w.To))
	}
	var canvases []*catalog.Entry
	for e := range p.cat.All() {
		if e.Kind == catalog.Canvas && e.HasRecord() && p.scope.Sees(e) {
			canvases = append(canvases, e)
		}
	}
	for _, e := range canvases {
		n, err := p.peekIn(p.view, e.Path)
		if err != nil {
			return err
		}
		data, err := rename(n)
		if err == nil && w.outlivesIn(n, data) {
			result.Skipped = append(result.Skipped, Skipped{Path: e.Path, Revision: e.Revision, Reason: "the canvas is not valid, and may have the tag past its fault; mend it, and rename again"})
		}
		if data == nil && err == nil {
			continue
		}
		f, err := p.load(e.Path)
		if err != nil {
			return err
		}
		s, err := p.rewrite(f, func(f *file) ([]byte, error) { return rename(f.note()) })
		if err != nil {
			return err
		}
		if s != nil {
			result.Action = actionUpdated
		}
	}
	return nil
}

// outlivesIn reports whether a canvas that does not parse may still have the tag once
// the cards that could be read are renamed. renamed is nil if none had it.
func (w RenameTag) outlivesIn(canvas *note.Note, renamed []byte) bool {
	if canvas == nil || !slices.ContainsFunc(canvas.Problems, func(p note.Problem) bool { return p.Kind == "unreadable" }) {
		return false
	}
	text, _ := note.Decode(renamed)
	return strings.Contains(name.Fold(cmp.Or(text, canvas.Text)), "#"+name.Fold(edit.BareTag(w.From)))
}
