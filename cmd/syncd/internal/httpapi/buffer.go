package httpapi

import (
	"context"

	"github.com/syncd/syncd/engine"
)

type bufferInput[T any] struct {
	InVault
	Body T
}

type previewRequest struct {
	Writes  []batchWrite     `json:"writes" doc:"As in a batch: moves, renamings and extractions"`
	Unsaved []engine.Unsaved `json:"unsaved,omitempty" doc:"Notes' texts, which stand in for their files"`
	Unit    engine.Unit      `json:"unit,omitempty" doc:"What a column counts: utf-8, utf-16 (the default) or utf-32"`
}

// bufferRoutes answer an editor. They are POSTs for the sake of its text, and change nothing.
func (s *Server) bufferRoutes() {
	askAbout(s, "inspect", "inspectBuffer", "An unsaved note's problems and outline", (*engine.Engine).Inspect)
	askAbout(s, "complete", "completeBuffer", "What could be typed at a cursor", (*engine.Engine).Complete)
	askAbout(s, "subject", "bufferSubject", "What a cursor is on, and where that leads", (*engine.Engine).Subject)
	askAbout(s, "references", "bufferReferences", "The uses of what a cursor is on", (*engine.Engine).References)
	askAbout(s, "actions", "bufferActions", "What could be done at a cursor", (*engine.Engine).Actions)
	askAbout(s, "symbols", "bufferSymbols", "Find files and headings by name", (*engine.Engine).Symbols)
	askAbout(s, "catch-up", "catchUpBuffer", "Merge a file's changes into an unsaved text", (*engine.Engine).CatchUp)

	op := Operation("POST /v1/buffer/preview", "previewRefactoring", "A refactoring, as edits for an editor to make")
	writeFailures(&op)
	answer(s, op, func(ctx context.Context, e *engine.Engine, c engine.Caller, in *bufferInput[previewRequest]) (engine.Preview, error) {
		req := engine.PreviewRequest{Unsaved: in.Body.Unsaved, Unit: in.Body.Unit}
		for i, item := range in.Body.Writes {
			w, err := item.write()
			if err != nil {
				return engine.Preview{}, refuse(engine.CodeInvalidRequest, "writes[%d]: %v", i, err)
			}
			req.Writes = append(req.Writes, w)
		}
		return e.Preview(ctx, c, req)
	})
}

func askAbout[Request, Reply any](s *Server, name, id, summary string, ask func(*engine.Engine, context.Context, engine.Caller, Request) (Reply, error)) {
	op := adjusted(Operation("POST /v1/buffer/"+name, id, summary), func(r *route) { r.class = reading })
	answer(s, op, func(ctx context.Context, e *engine.Engine, c engine.Caller, in *bufferInput[Request]) (Reply, error) {
		return ask(e, ctx, c, in.Body)
	})
}
