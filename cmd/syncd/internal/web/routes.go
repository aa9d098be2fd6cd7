package web

import (
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/cmd/syncd/internal/httpapi"
	"github.com/syncd/syncd/cmd/syncd/internal/vaults"
	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/render"
)

// maxCompared bounds the two files of a comparison, together.
const maxCompared = 4 << 20

type renderInput struct {
	httpapi.OfNote
	At string `query:"at" doc:"A link's anchor, such as Parent#Child or ^block-id, whose line is wanted"`
}

type compareInput struct {
	httpapi.InVault
	From string `query:"from" required:"true" doc:"A file's id"`
	To   string `query:"to" required:"true" doc:"Another's, such as its conflict copy's"`
}

type comparison struct {
	engine.Snapshot
	Diff   string `json:"diff" doc:"Unified; empty if the texts are equal"`
	Binary bool   `json:"binary,omitempty" doc:"One of the files is not text, so there is no diff"`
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
	huma.Register(api, read("GET /v1/compare", "compare", "The difference between two files"),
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

// compare reads both files from one revision.
func compare(ctx context.Context, vault *engine.Engine, caller engine.Caller, fromID, toID string) (comparison, error) {
	view, err := vault.View(ctx, caller, fromID, toID)
	if err != nil {
		return comparison{}, err
	}
	defer view.Close()
	from, err := readSide(ctx, view, fromID)
	if err != nil {
		return comparison{}, err
	}
	to, err := readSide(ctx, view, toID)
	if err != nil {
		return comparison{}, err
	}
	if from.binary || to.binary {
		return comparison{Snapshot: view.Snapshot(), Binary: true}, nil
	}
	if len(from.text)+len(to.text) > maxCompared {
		return comparison{}, &engine.Error{Code: engine.CodeTooLarge, Detail: "these files are over 4 MiB together; compare them with a diff program"}
	}
	diff, err := udiff.ToUnified(from.path, to.path, from.text, udiff.Lines(from.text, to.text), udiff.DefaultContextLines)
	return comparison{Snapshot: view.Snapshot(), Diff: diff}, err
}

// A side is one file of a comparison.
type side struct {
	path, text string
	binary     bool
}

// readSide reads a note as it is decoded, and any other file as far as a comparison may go.
func readSide(ctx context.Context, view *engine.View, id string) (side, error) {
	at, err := view.Locate(ctx, engine.LocateRequest{ID: id})
	if err != nil || engine.IsNote(at.Path) {
		n, err := view.Read(ctx, engine.ReadRequest{ID: id})
		return side{path: n.Path, text: n.Content}, err
	}
	content, _, err := view.OpenFile(ctx, at.Path)
	if err != nil {
		return side{}, err
	}
	defer content.Close()
	data, err := io.ReadAll(io.LimitReader(content, maxCompared+1))
	return side{path: at.Path, text: string(data), binary: !strings.HasPrefix(http.DetectContentType(data), "text/")}, err
}
