package web

import (
	"context"
	"net/http"

	"github.com/aymanbagabas/go-udiff"
	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/httpapi"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/render"
)

// maxCompared bounds the two notes of a comparison, together.
const maxCompared = 4 << 20

type renderInput struct {
	httpapi.OfNote
	At string `query:"at" doc:"A link's anchor, such as Parent#Child or ^block-id, whose line is wanted"`
}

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
		func(ctx context.Context, in *renderInput) (*reply[render.RenderedNote], error) {
			vault, err := set.Get(in.Vault)
			if err != nil {
				return nil, httpapi.Problem(err)
			}
			return replyWith(renderNote(ctx, vault, auth.From(ctx).Caller, in.ID, in.At))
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

func renderNote(ctx context.Context, vault *engine.Engine, caller engine.Caller, id, anchor string) (render.RenderedNote, error) {
	view, err := vault.View(ctx, caller, id)
	if err != nil {
		return render.RenderedNote{}, err
	}
	defer view.Close()
	return render.Note(ctx, view, render.Request{ID: id, Anchor: anchor, Vault: vault.Name()})
}

// compare reads both notes from one revision.
func compare(ctx context.Context, vault *engine.Engine, caller engine.Caller, fromID, toID string) (comparison, error) {
	view, err := vault.View(ctx, caller, fromID, toID)
	if err != nil {
		return comparison{}, err
	}
	defer view.Close()
	from, err := view.Read(ctx, engine.ReadRequest{ID: fromID})
	if err != nil {
		return comparison{}, err
	}
	to, err := view.Read(ctx, engine.ReadRequest{ID: toID})
	if err != nil {
		return comparison{}, err
	}
	if len(from.Content)+len(to.Content) > maxCompared {
		return comparison{}, &engine.Error{Code: engine.CodeTooLarge, Detail: "these notes are over 4 MiB together; compare them with a diff program"}
	}
	diff, err := udiff.ToUnified(from.Path, to.Path, from.Content, udiff.Lines(from.Content, to.Content), udiff.DefaultContextLines)
	return comparison{view.Snapshot(), diff}, err
}
