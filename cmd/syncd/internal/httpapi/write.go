package httpapi

import (
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

// proposed is the action of a write that was stored, and has changed no file.
const proposed = "proposed"

// Writing is what every write takes.
type Writing struct {
	InVault
	DryRun         bool   `query:"dry_run" doc:"Say what would change, and change nothing"`
	Plan           string `query:"plan" doc:"From a dry run's reply: do exactly what it showed, or nothing"`
	Itemize        bool   `query:"itemize" doc:"Has the reply list what happens to each file, in items"`
	IdempotencyKey string `header:"Idempotency-Key" doc:"A repeat gets the first reply and writes nothing"`
	Agent          string `header:"Syncd-Agent" doc:"Who writes"` // applied when the caller is identified
	request        *http.Request
}

func (w *Writing) writing() *Writing { return w }

func (w *Writing) options(dryRun bool) engine.WriteOptions {
	return engine.WriteOptions{DryRun: dryRun || w.DryRun, Plan: w.Plan, Itemize: w.Itemize, IdempotencyKey: w.IdempotencyKey}
}

func writeFailures(op *huma.Operation) {
	op.Errors = append(op.Errors, http.StatusConflict, http.StatusPreconditionFailed, http.StatusLocked)
}

// change registers a route that makes one write. build returns the write, and
// whether the body asks for a dry run.
func change[I vaultInput, P interface {
	*I
	writing() *Writing
}](s *Server, op huma.Operation, build func(P) (engine.Write, bool, error)) {
	writeFailures(&op)
	respond(&op, http.StatusOK, jsonType, schemaOf[engine.Result](s))
	respond(&op, http.StatusAccepted, jsonType, schemaOf[engine.Result](s))
	if op.Method != http.MethodDelete {
		respond(&op, http.StatusCreated, jsonType, schemaOf[engine.Result](s))
	}
	rawVault(s, op, func(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *I) error {
		common := P(in).writing()
		common.request = r
		if input, ok := any(in).(interface{ precondition(*http.Request) error }); ok {
			if err := input.precondition(r); err != nil {
				return err
			}
		}
		write, dryRun, err := build(in)
		if err != nil {
			return err
		}
		result, err := e.Write(r.Context(), c, write, common.options(dryRun))
		if body, ok := r.Body.(*pacedBody); ok && err != nil && body.failed != nil {
			return body.failed // the client's fault, which the engine cannot know
		}
		if err != nil {
			return err
		}
		status := http.StatusOK
		if result.Action == proposed {
			status = http.StatusAccepted
		} else if result.Hash != "" && result.Action != "deleted" && !result.DryRun && !c.Propose {
			w.Header().Set("ETag", etag(result.Hash))
		}
		if result.Action == "created" && !result.DryRun {
			status = http.StatusCreated
			w.Header().Set("Location", location(result, common.Vault))
		}
		writeJSON(w, status, jsonType, &result)
		return nil
	})
}

func location(result engine.Result, vault string) string {
	u := url.URL{Path: "/v1/notes/" + result.Path}
	if result.Permalink == "" {
		u.Path = "/v1/files/" + result.Path
	}
	if vault != "" {
		u.RawQuery = "vault=" + url.QueryEscape(vault)
	}
	return u.String()
}
