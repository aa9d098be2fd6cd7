package write

import (
	"cmp"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// Patch applies all of its ops to the bytes now on disk, or none.
//
//syncd:public
type Patch struct {
	ID      string
	Ops     []edit.Op
	Create  bool // if ID is a path with no note, start from an empty one
	IfMatch string
}

// patchRequest is the JSON form of [Patch].
type patchRequest struct {
	Path   string         `json:"path"`
	Ops    []edit.PatchOp `json:"ops"`
	Create bool           `json:"create,omitempty" doc:"A missing path starts empty"`
}

func (r patchRequest) write() (Write, error) {
	ops, err := edit.Decode(r.Ops)
	return Patch{ID: r.Path, Ops: ops, Create: r.Create}, err
}

func (w Patch) request() (patchRequest, error) {
	return patchRequest{Path: w.ID, Ops: edit.Encode(w.Ops), Create: w.Create}, nil
}

func (w Patch) plan(p *plan) (Result, error) {
	if len(w.Ops) == 0 {
		return Result{}, errNoOps()
	}
	old, err := p.find(w.ID, false, namesVersion(w.IfMatch))
	switch {
	case old != nil || err != nil:
	case !w.Create:
		old, err = p.mustFindByName(w.ID, false)
	case name.IsNote(w.ID):
		old, err = p.open(w.ID)
	default:
		old, err = p.open(w.ID + ".md")
	}
	if err == nil {
		err = checkMatch(old, w.IfMatch)
	}
	if err == nil {
		w.Ops, err = p.linesOverPending(old, w.IfMatch, w.Ops)
	}
	if err != nil {
		return Result{}, err
	}
	return p.patch(old, w.Ops, !namesVersion(w.IfMatch))
}

func errNoOps() error {
	return fault.Errorf(fault.CodeInvalidRequest, `a patch needs at least one op, such as {"op": "append", "content": "text"}`)
}

// patch applies ops to a note. If it is repeatable, they may be applied to a later save instead.
func (p *plan) patch(f *file, ops []edit.Op, repeatable bool) (Result, error) {
	result, err := p.storeBy(f, func(old *file) (*file, error) { return p.applyOps(old, ops) }, repeatable)
	result.wantsDiff = true
	if result.Action == actionUpdated {
		result.Warnings = endedSeries(ops, f, p.files[f.path])
		if hasOp(ops, "replace") && p.write >= 0 {
			p.replaced = append(p.replaced, replacement{write: p.write, old: f})
		}
	}
	return result, err
}

// applyOps returns what ops make of a note.
func (p *plan) applyOps(old *file, ops []edit.Op) (*file, error) {
	if old.exists() && old.data == nil {
		return nil, fault.NoteTooLarge(old.path)
	}
	circumstances, err := p.circumstances(ops)
	if err != nil {
		return nil, err
	}
	data, err := p.edits.Apply(old.data, cmp.Or(old.note(), &note.Note{}), ops, circumstances)
	return newFile(old.path, data), err
}
