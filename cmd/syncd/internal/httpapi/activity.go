package httpapi

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

type activityInput struct {
	InVault
	Paging
	By string `query:"by" doc:"Only this writer's; disk for outside changes"`
}

type callInput struct {
	InVault
	Paging
	Revision uint64 `query:"revision" required:"true" doc:"Of any change that the call made"`
}

type timelineInput struct {
	OfNote
	Paging
}

type locateInput struct {
	OfNote
	Lasting uint64 `query:"lasting" doc:"The file's lasting id, if it is known. It goes before the other id while that file exists"`
}

// activityRoutes tell what happened: to the vault, in one call, and to one file.
func (s *Server) activityRoutes() {
	past := func(route, id, summary string) huma.Operation {
		op := query(route, id, summary)
		op.Tags = []string{"history"}
		return op
	}
	answer(s, past("GET /v1/activity", "activity", "List calls, newest first, and who has written"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *activityInput) (engine.Activity, error) {
			return e.Activity(ctx, c, engine.ActivityRequest{Page: in.page(), By: in.By})
		})
	answer(s, past("GET /v1/activity/call", "call", "One call's changes, with their diffs"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *callInput) (engine.CallChanges, error) {
			return e.Call(ctx, c, engine.CallRequest{Page: in.page(), Revision: in.Revision})
		})
	answer(s, past("GET /v1/timeline/{id}", "timeline", "A file's versions, moves and deletions"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *timelineInput) (engine.Timeline, error) {
			return e.Timeline(ctx, c, engine.HistoryRequest{Page: in.page(), ID: in.ID})
		})
	answer(s, past("GET /v1/locate/{id}", "locate", "Where a file is now, after any moves, or when it was deleted"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *locateInput) (engine.Location, error) {
			return e.Locate(ctx, c, engine.LocateRequest{ID: in.ID, Lasting: in.Lasting})
		})
}
