package read

import (
	"context"
	"errors"
	"strings"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/fault"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/scope"
	"github.com/syncd/syncd/engine/internal/slice"
)

// DailyPath returns the path of a day's note, such as that of "today" or
// "2026-01-31". If there is none, the error's Path is where it would be.
func (vw *View) DailyPath(ctx context.Context, date string) (string, error) {
	day, err := vw.q.lookup.Daily(vw.q.env, scope.Of(vw.caller), date)
	if err != nil {
		return "", err
	}
	r, entry, _, err := vw.readFresh(ctx, day.Path, false)
	if err == nil {
		r.Close()
		// As an id, the path may also be the name of a note in another folder.
		if name.Fold(entry.Path) == name.Fold(day.Path) {
			return entry.Path, nil
		}
	} else if refusal, ok := errors.AsType[*fault.Error](err); !ok || refusal.Code != fault.CodeNotFound && refusal.Code != fault.CodeAmbiguous {
		return "", vw.q.committer.Failed(err)
	}
	return "", fault.At(day.Path, fault.Errorf(fault.CodeNotFound, "there is no daily note %q yet; a write to that day makes it", day.Path))
}

// Template is a note in the templates' folder.
//
//syncd:public
type Template struct {
	Name string `json:"name" doc:"What to give as a new note's template"`
	Path string `json:"path"`
}

// TemplateList is a page of templates.
//
//syncd:public
type TemplateList struct {
	Paged
	Templates []Template `json:"templates"`
}

// Templates lists the notes in the templates' folder and below it, by path.
func (vw *View) Templates(ctx context.Context, page Page) (TemplateList, error) {
	settings, err := vw.q.env.Settings.Templates()
	if err != nil {
		return TemplateList{}, fault.BadSettings(err)
	}
	r, err := vw.beginRead(ctx, page, "templates", settings.Folder)
	if err != nil {
		return TemplateList{}, err
	}
	defer r.Close()
	entries := r.lookup.In(r.Catalog, r.scope, false).Templates(settings.Folder)
	depth := len(strings.FieldsFunc(settings.Folder, func(r rune) bool { return r == '/' }))
	return TemplateList{Paged: r.paged(len(entries)), Templates: slice.Map(pageOf(r, entries), func(e *catalog.Entry) Template {
		return Template{Name: name.TrimNote(strings.SplitN(e.Path, "/", depth+1)[depth]), Path: e.Path}
	})}, nil
}
