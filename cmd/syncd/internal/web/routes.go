package web

import (
	"context"
	"net/http"

	"github.com/aymanbagabas/go-udiff"
	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/httpapi"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/cmd/syncd/internal/web/render"
	"github.com/syncd/syncd/engine"
)

// maxCompared bounds the two notes of a comparison, together.
const maxCompared = 4 << 20

type compareInput struct {
	httpapi.InVault
	From string `query:"from" required:"true" doc:"A note's id"`
	To   string `query:"to" required:"true" doc:"Another's, such as its conflict copy's"`
}

type comparison struct {
	engine.Snapshot
	Diff string `json:"diff" doc:"Unified; empty if the texts are equal"`
}

type reply[T any] struct{ Body T }

func registerRoutes(api huma.API, set *vaults.Set) {
	read := func(route, id, summary string) huma.Operation {
		op := httpapi.Operation(route, id, summary, http.StatusConflict, http.StatusRequestEntityTooLarge)
		op.Tags = []string{"notes"}
		return op
	}
	huma.Register(api, read("GET /v1/render/{id}", "render", "A note as sanitised HTML"),
		func(ctx context.Context, in *httpapi.OfNote) (*reply[render.RenderedNote], error) {
			vault, err := set.Get(in.Vault)
			if err != nil {
				return nil, httpapi.Problem(err)
			}
			return replyWith(render.Note(ctx, vault, auth.From(ctx).Caller, in.ID))
		})
	huma.Register(api, read("GET /v1/compare", "compare", "The difference between two notes"),
		func(ctx context.Context, in *compareInput) (*reply[comparison], error) {
			vault, err := set.Get(in.Vault)
			if err != nil {
				return nil, httpapi.Problem(err)
			}
			return replyWith(compare(ctx, vault, auth.From(ctx).Caller, in.From, in.To))
		})
}

func replyWith[T any](body T, err error) (*reply[T], error) {
	if err != nil {
		return nil, httpapi.Problem(err)
	}
	return &reply[T]{body}, nil
}

func compare(ctx context.Context, vault *engine.Engine, caller engine.Caller, fromID, toID string) (comparison, error) {
	from, err := vault.Read(ctx, caller, engine.ReadRequest{ID: fromID})
	if err != nil {
		return comparison{}, err
	}
	to, err := vault.Read(ctx, caller, engine.ReadRequest{ID: toID})
	if err != nil {
		return comparison{}, err
	}
	if len(from.Content)+len(to.Content) > maxCompared {
		return comparison{}, &engine.Error{Code: engine.CodeTooLarge, Detail: "these notes are over 4 MiB together; compare them with a diff program"}
	}
	to.Stale = to.Stale || from.Revision != to.Revision
	diff, err := udiff.ToUnified(from.Path, to.Path, from.Content, udiff.Lines(from.Content, to.Content), udiff.DefaultContextLines)
	return comparison{to.Snapshot, diff}, err
}
