package httpapi

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/engine"
)

type health struct {
	OK bool `json:"ok"`
}

func (s *Server) statusRoutes() {
	huma.Register(s.api, public(Operation("GET /healthz", "health", "Whether the daemon is listening")),
		func(context.Context, *struct{}) (*reply[health], error) { return &reply[health]{health{OK: true}}, nil })

	// It must answer when the daemon is busiest, and it is cheap.
	answer(s, adjusted(Operation("GET /v1/status", "status", "A vault's state"), func(r *route) { r.class = free }),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, _ *InVault) (engine.Status, error) {
			status := e.Status(c)
			if s.opts.Warnings != nil && auth.From(ctx).Owner {
				status.Warnings = append(status.Warnings, s.opts.Warnings()...)
			}
			return status, nil
		})

	upkeep := func(pattern, id, summary string) huma.Operation {
		op := Operation(pattern, id, summary)
		op.DefaultStatus = http.StatusOK
		return adjusted(op, func(r *route) { r.class, r.bodyLimit = waiting, maxJSON })
	}
	answer(s, upkeep("POST /v1/sync", "sync", "Rescan, and wait until everything is reconciled"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, _ *InVault) (engine.Synced, error) {
			return e.Sync(ctx, c)
		})
	answer(s, upkeep("POST /v1/verify", "verify", "Compare the files with both stores"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, _ *InVault) (engine.Verdict, error) {
			return e.Verify(ctx, c)
		})
	answer(s, upkeep("POST /v1/reindex", "reindex", "Rebuild all derived state from the files"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, _ *InVault) (engine.Synced, error) {
			return e.Reindex(ctx, c)
		})
}
