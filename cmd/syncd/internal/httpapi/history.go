package httpapi

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

type historyInput struct {
	OfNote
	Paging
	Hash string `query:"hash" doc:"Gives that version's bytes"`
	From string `query:"from" doc:"Gives a unified diff from that version"`
	To   string `query:"to" doc:"To this version; the current one by default"`
}

func (s *Server) historyRoutes() {
	op := query("GET /v1/history/{id}", "history", "A note's versions, one of them, or a diff")
	respond(&op, http.StatusOK, jsonType, schemaOf[engine.VersionList](s))
	respond(&op, http.StatusOK, binaryType, bytesSchema())
	respond(&op, http.StatusOK, "text/plain", &huma.Schema{Type: huma.TypeString})
	rawVault(s, op, serveHistory)
	s.dismissRoute()

	answer(s, Operation("DELETE /v1/history/{id}", "forget", "Purge a note's past for good", http.StatusConflict, http.StatusLocked),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *OfNote) (engine.Forgotten, error) {
			return e.Forget(ctx, c, in.ID)
		})
}

func serveHistory(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *historyInput) error {
	switch {
	case in.Hash != "" && in.From+in.To != "", in.To != "" && in.From == "":
		return badRequest("give hash for one version, or from (and to) for a diff")
	case in.Hash != "":
		version, err := e.OpenVersion(r.Context(), c, in.ID, in.Hash)
		if err != nil {
			return err
		}
		defer version.Close()
		w.Header().Set("Content-Type", binaryType)
		if n, err := io.Copy(w, version); err != nil && n == 0 {
			return err
		} else if err != nil {
			panic(http.ErrAbortHandler) // the status has gone, so only a broken reply can say so
		}
	case in.From != "":
		diff, err := e.Diff(r.Context(), c, in.ID, in.From, in.To)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", textType)
		_, _ = io.WriteString(w, diff)
	default:
		versions, err := e.History(r.Context(), c, engine.HistoryRequest{Page: in.page(), ID: in.ID})
		if err != nil {
			return err
		}
		writeJSON(w, http.StatusOK, jsonType, &versions)
	}
	return nil
}
