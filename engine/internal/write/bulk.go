package write

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
)

// PatchWhere applies ops to every note that a query matches, or to none. In a
// batch it must come first.
//
//syncd:public
type PatchWhere struct {
	Query string
	Ops   []edit.Op
}

// editRequest is the JSON form of [PatchWhere].
type editRequest struct {
	Query string         `json:"query"`
	Ops   []edit.PatchOp `json:"ops"`
}

func (r editRequest) write() (Write, error) {
	ops, err := edit.Decode(r.Ops)
	return PatchWhere{Query: r.Query, Ops: ops}, err
}

func (w PatchWhere) request() (editRequest, error) {
	return editRequest{Query: w.Query, Ops: edit.Encode(w.Ops)}, nil
}

func (w PatchWhere) plan(p *plan) (Result, error) {
	if strings.TrimSpace(w.Query) == "" {
		return Result{}, fault.Errorf(fault.CodeInvalidRequest, "give a query that says which notes to edit")
	}
	if len(w.Ops) == 0 {
		return Result{}, errNoOps()
	}
	matches, err := p.matching(w.Query)
	if err != nil {
		return Result{}, err
	}
	return p.patchEach(matches, w.Ops)
}

// matching returns the files in scope that a query finds.
func (p *plan) matching(query string) ([]*catalog.Entry, error) {
	if p.write > 0 { // the index knows nothing of what the plan has done so far
		return nil, fault.Errorf(fault.CodeInvalidRequest, "a query cannot see the earlier writes of its batch; put this edit first, or make it in a call of its own")
	}
	if err := p.needIndex(); err != nil {
		return nil, err
	}
	matches, err := p.match(p.ctx, p.view, p.scope, query)
	for i, e := range matches {
		if now := p.cat.ByID(e.ID); now != nil && p.caller.Propose { // a pending proposal may have moved it
			matches[i] = now
		}
	}
	return matches, err
}

// patchEach refuses all if one note refuses, unless that is with a code to skip it for.
func (p *plan) patchEach(entries []*catalog.Entry, ops []edit.Op, skipFor ...fault.Code) (Result, error) {
	all := Result{Action: actionUnchanged, wantsDiff: true}
	for _, e := range entries {
		if e.Kind != catalog.Note {
			all.Skipped = append(all.Skipped, Skipped{Path: e.Path, Revision: e.Revision, Reason: "the query matches this canvas, but text is only edited in notes; edit its cards in Obsidian"})
			continue
		}
		if p.unlimited() {
			p.edits = edit.Budget{}
		}
		f, err := p.load(e.Path)
		var one Result
		if err == nil && f.exists() {
			p.browsed[f.path] = true
			one, err = p.patch(f, ops, true)
		}
		var refusal *fault.Error
		if errors.As(fault.From(err), &refusal) {
			if slices.Contains(skipFor, refusal.Code) {
				all.Skipped = append(all.Skipped, Skipped{Path: e.Path, Revision: e.Revision, Reason: refusal.Detail})
				continue
			}
			refusal.Detail = fmt.Sprintf("%s: %s (no note was changed)", e.Path, refusal.Detail)
			return Result{}, fault.At(e.Path, refusal)
		} else if err != nil {
			return Result{}, err
		}
		if one.Action == actionUpdated {
			all.Action = actionUpdated
		}
	}
	return all, nil
}

// skipTooLarge lists the notes and canvases that a renaming cannot look into.
func (p *plan) skipTooLarge(result *Result) {
	for e := range p.cat.All() {
		if e.Is(catalog.TooLarge) && p.scope.Sees(e) {
			result.Skipped = append(result.Skipped, Skipped{Path: e.Path, Revision: e.Revision, Reason: "it is too large to be read, and may have the old name; look for that yourself"})
		}
	}
}
