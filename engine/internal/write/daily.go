package write

import (
	"errors"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
)

// PatchDaily applies ops, if there are any, to a day's note. If there is none, it
// first makes one from the vault's template. Many at once make one note.
//
//syncd:public
type PatchDaily struct {
	Date    string // "today", "yesterday", "2026-01-31" or the like; "" is today
	Ops     []edit.Op
	IfMatch string
}

// dailyRequest is the JSON form of [PatchDaily].
type dailyRequest struct {
	Date string         `json:"date,omitempty" doc:"today (the default), yesterday, tomorrow or a date"`
	Ops  []edit.PatchOp `json:"ops,omitempty"`
}

func (r dailyRequest) write() (Write, error) {
	ops, err := edit.Decode(r.Ops)
	return PatchDaily{Date: r.Date, Ops: ops}, err
}

func (w PatchDaily) request() (dailyRequest, error) {
	return dailyRequest{Date: w.Date, Ops: edit.Encode(w.Ops)}, nil
}

func (w PatchDaily) plan(p *plan) (Result, error) {
	day, err := p.lookup.Daily(p.env, p.scope, w.Date)
	if err != nil {
		return Result{}, err
	}
	old, err := p.open(day.Path)
	var start filledTemplate
	if err == nil && !old.exists() && day.Template != "" && w.IfMatch == "" {
		if start, err = p.dailyTemplate(day); err == nil {
			old, err = p.open(day.Path) // another call may have made it meanwhile
		}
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
	if old.exists() {
		return p.patch(old, w.Ops, !namesVersion(w.IfMatch))
	}
	blank := newFile(old.path, []byte(start.text))
	next, err := p.applyOps(blank, w.Ops)
	if err != nil {
		return Result{}, err
	}
	result, err := p.store(old, next)
	if err == nil {
		p.lastStep[old.path].blank = blank
	}
	result.Warnings, result.wantsDiff = append(result.Warnings, start.warnings...), true
	return result, err
}

func (p *plan) dailyTemplate(day lookup.Day) (filledTemplate, error) {
	start, err := p.fillTemplate(day.Template, true, name.TrimNote(name.Base(day.Path)), day.Time)
	switch refusal, ok := errors.AsType[*fault.Error](err); {
	case !ok || refusal.Code != fault.CodeNotFound:
		return start, err
	case p.scope != nil:
		return start, fault.Errorf(fault.CodeForbidden, "a new daily note starts as a template that this token cannot find; ask the vault's owner to make the note, or for a token that has the template too")
	}
	return start, fault.Errorf(fault.CodeNotFound, "the settings of daily notes name the template %q, and there is no such note; make it, or change the setting", day.Template)
}
