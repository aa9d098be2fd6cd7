package httpapi

import (
	"context"
	"net/http"

	"github.com/syncd/syncd/engine"
)

type dismissRequest struct {
	Revision uint64 `json:"revision" doc:"The write's, as its overwritten_edit problem gives it"`
	DryRun   bool   `json:"dry_run,omitempty" doc:"Say what would be dismissed, and change nothing"`
}

type dismissInput struct {
	InVault
	DryRun bool `query:"dry_run" doc:"Say what would be dismissed, and change nothing"`
	Body   dismissRequest
}

func (s *Server) dismissRoute() {
	answer(s, Operation("POST /v1/dismiss", "dismiss", "Stop listing an overwritten edit, which was meant to go", http.StatusConflict),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *dismissInput) (engine.Dismissed, error) {
			return e.Dismiss(ctx, c, in.Body.Revision, in.DryRun || in.Body.DryRun)
		})
}
