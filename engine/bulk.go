package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/name"
)

// PatchWhere applies ops to every note that a query matches, or to none. In a
// batch it must come first.
type PatchWhere struct {
	Query string
	Ops   []Op
}

func (w PatchWhere) plan(p *plan) (Result, error) {
	if strings.TrimSpace(w.Query) == "" {
		return Result{}, errorf(CodeInvalidRequest, "give a query that says which notes to edit")
	}
	if len(w.Ops) == 0 {
		return Result{}, errNoOps()
	}
	if p.write > 0 { // the index knows nothing of what the plan has done so far
		return Result{}, errorf(CodeInvalidRequest, "a query cannot see the earlier writes of its batch; put this edit first, or make it in a call of its own")
	}
	if err := p.needIndex(); err != nil {
		return Result{}, err
	}
	matches, err := p.e.matching(p.ctx, &reading{View: p.view, e: p.e, scope: p.scope, alone: true}, w.Query)
	if err != nil {
		return Result{}, err
	}
	return p.patchEach(matches, w.Ops)
}

// RenameTag renames a tag, and those nested under it, in bodies and frontmatter.
type RenameTag struct {
	From, To string
}

func (w RenameTag) plan(p *plan) (Result, error) {
	ops := []Op{{Op: "rename_tag", Tag: w.From, NewTag: w.To}}
	if _, err := edit.Apply(nil, []edit.Op{edit.Op(ops[0])}); err != nil { // a bad name is an error even if no note has the tag
		return Result{}, err
	}
	if err := p.needGate(); err != nil {
		return Result{}, err
	}
	from := name.Fold(strings.TrimPrefix(w.From, "#"))
	var tagged []*catalog.Entry
	for e := range p.cat.All() {
		if p.scope.sees(e) && slices.ContainsFunc(e.Tags, func(tag string) bool { return name.Fold(tag) == from || name.Under(name.Fold(tag), from) }) {
			tagged = append(tagged, e)
		}
	}
	return p.patchEach(tagged, ops)
}

func (p *plan) patchEach(entries []*catalog.Entry, ops []Op) (Result, error) {
	all := Result{Action: actionUnchanged, wantsDiff: true}
	for _, e := range entries {
		if e.Kind != catalog.Note {
			continue
		}
		if p.unlimited() {
			p.edits = edit.Budget{}
		}
		f, err := p.load(e.Path)
		var one Result
		if err == nil && f.exists() {
			one, err = p.patch(f, ops)
		}
		var refusal *Error
		if errors.As(fromCause(err), &refusal) {
			refusal.Detail = fmt.Sprintf("%s: %s (no note was changed)", e.Path, refusal.Detail)
			return Result{}, refusal.at(e.Path)
		} else if err != nil {
			return Result{}, err
		}
		if one.Action == actionUpdated {
			all.Action = actionUpdated
		}
	}
	return all, nil
}
