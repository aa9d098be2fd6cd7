package httpapi

import (
	"context"

	"github.com/syncd/syncd/engine"
)

type baseInput struct {
	InVault
	Paging
	Path string `path:"path" doc:"With or without .base; or a file name that only one base has"`
	View string `query:"view" doc:"A view's name, or its number from 1; the first by default"`
	This string `query:"this" doc:"The id of the file that this means; the base by default"`
}

type queryRequest struct {
	Base string `json:"base" doc:"A base as YAML text; at most 256 KiB"`
	View string `json:"view,omitempty" doc:"A view's name, or its number from 1; the first by default"`
	This string `json:"this,omitempty" doc:"The id of the file that this means; null by default"`
}

type queryInput struct {
	InVault
	Paging
	Body queryRequest
}

func (s *Server) baseRoutes() {
	answer(s, query("GET /v1/bases", "listBases", "List bases and their views"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *listInput) (engine.BaseList, error) {
			return e.Bases(ctx, c, in.page())
		})
	answer(s, query("GET /v1/bases/{path}", "readBase", "Work out a view of a base"),
		func(ctx context.Context, e *engine.Engine, c engine.Caller, in *baseInput) (engine.Table, error) {
			return e.Table(ctx, c, engine.TableRequest{Page: in.page(), Path: in.Path, View: in.View, This: in.This})
		})
	// A POST only because a base is too long for a URL, so it takes its turn among the reads.
	inline := adjusted(query("POST /v1/query", "query", "Work out a view of a base that is given as text"), func(r *route) { r.class = reading })
	answer(s, inline, func(ctx context.Context, e *engine.Engine, c engine.Caller, in *queryInput) (engine.Table, error) {
		return e.Table(ctx, c, engine.TableRequest{Page: in.page(), Base: in.Body.Base, View: in.Body.View, This: in.Body.This})
	})
}
