package httpapi

import (
	"context"
	"net/http"

	"github.com/syncd/syncd/engine"
)

// OfDay names a daily note.
type OfDay struct {
	Date string `path:"date" doc:"today, yesterday, tomorrow, or a date such as 2026-01-31"`
}

type readDailyInput struct {
	InVault
	OfDay
	Reading
}

type patchDailyInput struct {
	Writing
	Conditional
	OfDay
	Body *members
}

func (s *Server) dailyRoutes() {
	rawVault(s, s.readOperation("GET /v1/daily/{date}", "readDaily", "Read a day's note"),
		func(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *readDailyInput) error {
			path, err := e.DailyPath(r.Context(), c, in.Date)
			if err != nil {
				return err
			}
			return readNote(w, r, e, c, &readInput{OfNote: OfNote{InVault: in.InVault, ID: path}, Reading: in.Reading})
		})

	patch := verbOperation("PATCH /v1/daily/{date}", "daily")
	patch.RequestBody = s.formBody(verbNamed("daily"), "date")
	patch.RequestBody.Required = false
	change(s, patch, func(in *patchDailyInput) (engine.Write, bool, error) {
		form := FormBody{Body: members{}}
		if in.Body != nil && *in.Body != nil {
			form.Body = *in.Body
		}
		form.Body.set("date", in.Date)
		return form.write("daily", in.hash)
	})

	answer(s, query("GET /v1/templates", "templates", "List the templates"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *listInput) (engine.TemplateList, error) {
			return e.Templates(ctx, c, in.page())
		})
}
