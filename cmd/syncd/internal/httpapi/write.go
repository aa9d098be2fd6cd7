package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

// Writing is what every write takes.
type Writing struct {
	InVault
	DryRun         bool   `query:"dry_run" doc:"Say what would change, and change nothing"`
	IdempotencyKey string `header:"Idempotency-Key" doc:"A repeat gets the first reply and writes nothing"`
	Agent          string `header:"Syncd-Agent" doc:"Who writes"` // applied when the caller is identified
	request        *http.Request
}

func (w *Writing) writing() *Writing { return w }

func (w *Writing) options(dryRun bool) engine.WriteOptions {
	return engine.WriteOptions{DryRun: dryRun || w.DryRun, IdempotencyKey: w.IdempotencyKey}
}

// Trial lets a JSON body ask for a dry run.
type Trial struct {
	DryRun bool `json:"dry_run,omitempty" doc:"Say what would change, and change nothing"`
}

type moveRequest struct {
	From        string `json:"from" doc:"A note's id, an attachment or a folder"`
	To          string `json:"to" doc:"The new path; with a last / the folder to move into"`
	UpdateLinks *bool  `json:"update_links,omitempty" doc:"True by default"`
	Trial
}

type restoreRequest struct {
	Path string `json:"path"`
	Hash string `json:"hash,omitempty" doc:"Without it, a deleted note's last version"`
	Trial
}

type undoRequest struct {
	Revision uint64  `json:"revision,omitempty"`
	By       string  `json:"by,omitempty"`
	Since    *moment `json:"since,omitempty"`
	Trial
}

type editRequest struct {
	Query string    `json:"query"`
	Ops   []patchOp `json:"ops"`
	Trial
}

type renameTagRequest struct {
	From string `json:"from"`
	To   string `json:"to"`
	Trial
}

type moveInput struct {
	Writing
	Conditional
	Body moveRequest
}

type editInput struct {
	Writing
	Body editRequest
	ops  []engine.Op
}

func (in *editInput) prepare() (err error) {
	in.ops, err = engineOps(in.Body.Ops)
	return err
}

type bodyInput[T any] struct {
	Writing
	Body T
}

func (s *Server) writeRoutes() {
	change(s, Operation("POST /v1/move", "move", "Move a note, attachment or folder, and repair links"), func(in *moveInput) (engine.Write, bool) {
		return move(in.Body.From, in.Body.To, in.Body.UpdateLinks, in.hash), in.Body.DryRun
	})
	change(s, Operation("POST /v1/restore", "restore", "Write a past version back"), func(in *bodyInput[restoreRequest]) (engine.Write, bool) {
		return engine.Restore{Path: in.Body.Path, Hash: in.Body.Hash}, in.Body.DryRun
	})
	change(s, Operation("POST /v1/undo", "undo", "Take back one change, or all of one writer's"), func(in *bodyInput[undoRequest]) (engine.Write, bool) {
		return undo(in.Body.Revision, in.Body.By, in.Body.Since), in.Body.DryRun
	})
	change(s, Operation("POST /v1/edit", "editWhere", "Apply ops to every note that matches a query"), func(in *editInput) (engine.Write, bool) {
		return engine.PatchWhere{Query: in.Body.Query, Ops: in.ops}, in.Body.DryRun
	})
	change(s, Operation("POST /v1/tags/rename", "renameTag", "Rename a tag in every note"), func(in *bodyInput[renameTagRequest]) (engine.Write, bool) {
		return engine.RenameTag{From: in.Body.From, To: in.Body.To}, in.Body.DryRun
	})
}

func move(from, to string, updateLinks *bool, ifMatch string) engine.Move {
	return engine.Move{From: from, To: to, KeepLinks: updateLinks != nil && !*updateLinks, IfMatch: ifMatch}
}

func undo(revision uint64, by string, since *moment) engine.Undo {
	if revision == 0 && since == nil { // refused, rather than taken for all that the writer ever did
		return engine.Undo{}
	}
	u := engine.Undo{Revision: revision, By: by}
	if since != nil {
		u.Since, u.SinceTime = since.revision, since.time
	}
	return u
}

func writeFailures(op *huma.Operation) {
	op.Errors = append(op.Errors, http.StatusConflict, http.StatusPreconditionFailed, http.StatusLocked)
}

// change registers a route that makes one write. build returns the write, and
// whether the body asks for a dry run.
func change[I vaultInput, P interface {
	*I
	writing() *Writing
}](s *Server, op huma.Operation, build func(P) (engine.Write, bool)) {
	writeFailures(&op)
	respond(&op, http.StatusOK, jsonType, schemaOf[engine.Result](s))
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
		if input, ok := any(in).(interface{ prepare() error }); ok {
			if err := input.prepare(); err != nil {
				return err
			}
		}
		write, dryRun := build(in)
		result, err := e.Write(r.Context(), c, write, common.options(dryRun))
		if body, ok := r.Body.(*pacedBody); ok && err != nil && body.failed != nil {
			return body.failed // the client's fault, which the engine cannot know
		}
		if err != nil {
			return err
		}
		status := http.StatusOK
		if result.Hash != "" && result.Action != "deleted" && !result.DryRun {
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

// A moment is a revision or a time.
type moment struct {
	revision uint64
	time     time.Time
}

func (m *moment) UnmarshalJSON(data []byte) error {
	text := string(data)
	_ = json.Unmarshal(data, &text) // a number stays as it is
	var err error
	if m.revision, err = strconv.ParseUint(text, 10, 64); err == nil {
		return nil
	}
	if m.time, err = time.Parse(time.RFC3339, text); err != nil {
		return errors.New("since is a revision, or a time such as 2026-01-05T09:00:00Z")
	}
	m.revision = 0
	return nil
}

func (moment) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: "A revision, or an RFC 3339 time", OneOf: []*huma.Schema{{Type: huma.TypeInteger}, {Type: huma.TypeString}}}
}
