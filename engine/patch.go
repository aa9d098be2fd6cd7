package engine

import (
	"cmp"
	"encoding/json"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Op is one step of a patch. Which fields count depends on Op.
type Op struct {
	Op          string          `json:"op" doc:"append, prepend, replace, replace_section, insert_before, insert_after, insert_under, delete_section, set_property, remove_property, add_tag, remove_tag, rename_tag or set_task"`
	Content     string          `json:"content" required:"false"`
	Section     string          `json:"section,omitempty" doc:"Heading, ## Heading, Parent#Child or ^block-id"`
	Occurrence  int             `json:"occurrence,omitempty" doc:"Picks among repeated sections, from 1"`
	Subsections *bool           `json:"subsections,omitempty" doc:"False stops at the first deeper heading"`
	Find        string          `json:"find,omitempty"`
	Count       *int            `json:"count,omitempty" doc:"How often find must occur; 1 by default"`
	Key         string          `json:"key,omitempty"`
	Value       json.RawMessage `json:"value,omitempty"`
	Tag         string          `json:"tag,omitempty"`
	Line        int             `json:"line,omitempty"`
	Text        string          `json:"text,omitempty"`
	Status      string          `json:"status,omitempty"`
	NewTag      string          `json:"new_tag,omitempty"`
}

// Patch applies all of its ops to the bytes now on disk, or none.
type Patch struct {
	ID      string
	Ops     []Op
	Create  bool // if ID is a path with no note, start from an empty one
	IfMatch string
}

func (w Patch) plan(p *plan) (Result, error) {
	if len(w.Ops) == 0 {
		return Result{}, errNoOps()
	}
	old, err := p.find(w.ID, false, w.IfMatch != "" && w.IfMatch != "*")
	switch {
	case old != nil || err != nil:
	case !w.Create:
		err = p.notFound(w.ID, false)
	case name.IsNote(w.ID):
		old, err = p.open(w.ID)
	default:
		old, err = p.open(w.ID + ".md")
	}
	if err == nil {
		err = checkMatch(old, w.IfMatch)
	}
	if err != nil {
		return Result{}, err
	}
	return p.patch(old, w.Ops)
}

func errNoOps() error {
	return errorf(CodeInvalidRequest, `a patch needs at least one op, such as {"op": "append", "content": "text"}`)
}

func (p *plan) patch(old *file, ops []Op) (Result, error) {
	if old.exists() && old.data == nil {
		return Result{}, errTooLarge(old.path)
	}
	data, err := p.edits.Apply(old.data, cmp.Or(old.note(), &note.Note{}), mapped(ops, func(op Op) edit.Op { return edit.Op(op) }))
	if err != nil {
		return Result{}, err
	}
	result, err := p.store(old, newFile(old.path, data))
	result.wantsDiff = true
	return result, err
}
