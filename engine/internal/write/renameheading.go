package write

import (
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/note"
)

// RenameHeading renames a heading or a block's ID, and every link to it.
//
//syncd:public
type RenameHeading struct {
	ID         string
	Section    string // "Heading", "Parent#Child" or "^block-id"
	Occurrence int    // picks among repeated sections, from 1
	To         string
	IfMatch    string
}

// renameHeadingRequest is the JSON form of [RenameHeading].
type renameHeadingRequest struct {
	Path       string `json:"path" doc:"A note's id"`
	Section    string `json:"section" doc:"Heading, ## Heading, Parent#Child or ^block-id"`
	Occurrence int    `json:"occurrence,omitempty" doc:"Picks among repeated sections, from 1"`
	To         string `json:"to" doc:"The heading's new text, or the block's new id"`
}

func (r renameHeadingRequest) write() (Write, error) {
	return RenameHeading{ID: r.Path, Section: r.Section, Occurrence: r.Occurrence, To: r.To}, nil
}

func (w RenameHeading) request() (renameHeadingRequest, error) {
	return renameHeadingRequest{Path: w.ID, Section: w.Section, Occurrence: w.Occurrence, To: w.To}, nil
}

func (w RenameHeading) plan(p *plan) (Result, error) {
	if w.ID == "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "renaming a heading needs the path of its note")
	}
	if err := p.needIndex(); err != nil {
		return Result{}, err
	}
	f, err := p.mustParse(w.ID, w.IfMatch)
	if err != nil {
		return Result{}, err
	}
	data, trail, err := edit.RenameSection(f.note(), w.Section, w.Occurrence, w.To)
	if err != nil {
		return Result{}, err
	}
	result, err := p.store(f, newFile(f.path, data))
	if err != nil || result.Action == actionUnchanged {
		return result, err
	}
	linked := map[string]*note.Note{f.path: p.files[f.path].note()}
	if err := p.redirectWithin(map[string]*edit.Trail{f.path: trail}); err != nil {
		return Result{}, err
	}
	return p.finishRefactoring(actionUpdated, f.path, linked)
}
