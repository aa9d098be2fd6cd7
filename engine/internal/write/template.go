package write

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/edit"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/lookup"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
	"github.com/syncd/syncd/engine/internal/template"
)

// A filledTemplate is the text that a new note starts as.
type filledTemplate struct {
	text     string
	warnings []string
}

// fillTemplate fills in the template that id names, for a note with this title
// and time. It leaves the lane that the plan was in, so the new note's path must be
// opened after it.
func (p *plan) fillTemplate(id string, pathFirst bool, title string, at time.Time) (filled filledTemplate, err error) {
	settings, err := p.env.Settings.Templates()
	if err != nil {
		return filled, fault.BadSettings(err)
	}
	f, err := p.findTemplate(strings.Trim(id, "/ "), settings.Folder, pathFirst)
	if err != nil {
		return filled, err
	}
	if f.data == nil {
		return filled, fault.NoteTooLarge(f.path)
	}
	values := template.Values{Title: title, Time: at, DateFormat: settings.DateFormat, TimeFormat: settings.TimeFormat}
	if filled.text, err = edit.FromTemplate(f.note(), name.TrimNote(name.Base(f.path)), values); err != nil {
		return filled, inTemplate(f.path, err)
	}
	for _, span := range note.Placeholders(f.text()) {
		if strings.HasPrefix(f.text()[span.Start:], "<%") {
			filled.warnings = []string{fmt.Sprintf("the template %q has Templater's <%% … %%> code, which syncd never runs; it is left in the note as it is, for Templater to replace in Obsidian", f.path)}
		}
	}
	return filled, nil
}

// inTemplate says that a refusal is about a template's text.
func inTemplate(path string, err error) error {
	if refusal, ok := errors.AsType[*fault.Error](fault.From(err)); ok {
		refusal.Detail = fmt.Sprintf("in the template %q: %s", path, refusal.Detail)
		return refusal
	}
	return err
}

// findTemplate takes id as a name in the templates' folder and as a path, and then
// as the name of just one note in a folder below that one.
func (p *plan) findTemplate(id, folder string, pathFirst bool) (*file, error) {
	first, second := name.Join(folder, id), id
	if pathFirst {
		first, second = second, first
	}
	if f, err := p.firstExisting(append(lookup.PathsFor(first, false), lookup.PathsFor(second, false)...)); f != nil || err != nil {
		return f, err
	}
	if err := p.needSettled(); err != nil {
		return nil, err
	}
	var all, named []string
	for _, e := range p.lookup.In(p.cat, p.scope, false).Templates(folder) {
		all = append(all, e.Path)
		if name.Fold(name.TrimNote(name.Base(e.Path))) == name.Fold(name.TrimNote(id)) {
			named = append(named, e.Path)
		}
	}
	if len(named) == 1 {
		if f, err := p.load(named[0]); err != nil || f.exists() {
			return f, err
		}
	}
	refusal := fault.Errorf(fault.CodeNotFound, "there is no template %.200q; give the name of a note in the templates' folder, or any note's path", id)
	if len(named) > 1 {
		refusal, all = fault.Errorf(fault.CodeAmbiguous, "%d templates are named %q; give the path of one", len(named), id), named
	}
	refusal.Candidates = all[:min(len(all), maxTemplatesNamed)]
	return nil, refusal
}

// maxTemplatesNamed is how many templates an error lists. For an agent, that is the list of them.
const maxTemplatesNamed = 100
