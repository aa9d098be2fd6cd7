package httpapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

type batchRequest struct {
	Writes []batchWrite `json:"writes" doc:"At most 1,000"`
	Trial
}

// A batchWrite has the fields of every route that can be part of a batch.
type batchWrite struct {
	Action string `json:"action,omitempty" doc:"create, put, patch, delete, move, restore or undo; inferred from the fields when that is plain"`
	Op     string `json:"op,omitempty" doc:"The same as action"`
	Method string `json:"method,omitempty" doc:"The same as action, or the method of the route in path"`

	Body json.RawMessage `json:"body,omitempty" doc:"The route's own body, in place of its fields; for put, a string"`

	Path        string                     `json:"path,omitempty" doc:"A note's id, or with method a route such as /v1/notes/Plan.md"`
	ID          string                     `json:"id,omitempty" doc:"The same as path"`
	Content     *string                    `json:"content,omitempty"`
	IfMatch     *string                    `json:"if_match,omitempty"`
	IfNoneMatch string                     `json:"if_none_match,omitempty" enum:"*"`
	Merge       bool                       `json:"merge,omitempty"`
	Title       string                     `json:"title,omitempty"`
	Folder      json.RawMessage            `json:"folder,omitempty" doc:"For create, the folder; for delete, true if the path is a folder"`
	Tags        []string                   `json:"tags,omitempty"`
	Properties  map[string]json.RawMessage `json:"properties,omitempty"`
	Overwrite   bool                       `json:"overwrite,omitempty"`
	Ops         []patchOp                  `json:"ops,omitempty"`
	Create      bool                       `json:"create,omitempty"`
	From        string                     `json:"from,omitempty"`
	To          string                     `json:"to,omitempty"`
	UpdateLinks *bool                      `json:"update_links,omitempty"`
	Hash        string                     `json:"hash,omitempty"`
	Revision    uint64                     `json:"revision,omitempty"`
	By          string                     `json:"by,omitempty"`
	Since       *moment                    `json:"since,omitempty"`
}

var batchFields = map[string][]string{
	"create":  {"title", "folder", "content", "tags", "properties", "overwrite", "if_match"},
	"put":     {"path", "id", "content", "if_match", "if_none_match", "merge"},
	"patch":   {"path", "id", "ops", "create", "if_match"},
	"delete":  {"path", "id", "folder", "if_match"},
	"move":    {"from", "to", "update_links", "if_match"},
	"restore": {"path", "id", "hash"},
	"undo":    {"revision", "by", "since"},
}

func (s *Server) batchRoutes() {
	op := Operation("POST /v1/batch", "batch", "Make several writes, all or none")
	writeFailures(&op)
	respond(&op, http.StatusOK, jsonType, schemaOf[engine.BatchResult](s))
	rawVault(s, op, func(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *bodyInput[batchRequest]) error {
		if len(in.Body.Writes) > engine.MaxBatch {
			return refuse(engine.CodeTooLarge, "a batch holds at most %d writes, and this has %d; split it", engine.MaxBatch, len(in.Body.Writes))
		}
		writes := make([]engine.Write, len(in.Body.Writes))
		for i, item := range in.Body.Writes {
			var err error
			if writes[i], err = item.write(); err != nil {
				failure := refuse(engine.CodeInvalidRequest, "writes[%d]: %v", i, err)
				failure.Write = &i
				return failure
			}
		}
		result, err := e.Batch(r.Context(), c, writes, in.options(in.Body.DryRun))
		if err == nil {
			writeJSON(w, http.StatusOK, jsonType, &result)
		}
		return err
	})
}

var postedActions = map[string]string{"/v1/notes": "create", "/v1/move": "move", "/v1/restore": "restore", "/v1/undo": "undo"}

// flatten rewrites a write that is spelled as a request, with a method, a route
// and a body, as an action and its fields.
func (b *batchWrite) flatten() (err error) {
	if id, ok := strings.CutPrefix(b.Path, "/v1/notes/"); ok {
		if strings.Contains(id, "?") {
			return errors.New("a route in a batch takes no query; give merge or folder as a field, and write ? in a name as %3F")
		}
		if b.Path, err = url.PathUnescape(id); err != nil {
			return fmt.Errorf("the route is not percent-encoded: %w", err)
		}
	} else if action, ok := postedActions[b.Path]; ok && strings.EqualFold(b.Method, http.MethodPost) {
		b.Action, b.Path = cmp.Or(b.Action, action), ""
	}
	body, action := b.Body, b.action()
	if b.Body = nil; body == nil {
		return nil
	}
	var into any = b
	if action == "put" {
		into = &b.Content
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("body is not what the route takes: %w", err)
	}
	if action != "" && b.action() != action || b.IfNoneMatch != "" && b.IfNoneMatch != "*" {
		return errors.New(`body cannot name another action, and if_none_match is only ever "*"`)
	}
	return nil
}

// action never infers a delete or a restore.
func (b batchWrite) action() string {
	switch named := strings.ToLower(cmp.Or(b.Action, b.Op, b.Method)); {
	case named != "" && named != "post":
		return named
	case b.Ops != nil:
		return "patch"
	case b.From != "":
		return "move"
	case b.Title != "":
		return "create"
	case b.Content != nil:
		return "put"
	case b.Revision != 0 || b.By != "":
		return "undo"
	}
	return ""
}

// check refuses a field that the action would ignore, such as a hash that was
// meant as a precondition.
func (b batchWrite) check(action string) error {
	fields, ok := batchFields[action]
	if !ok {
		return errors.New("action must be create, put, patch, delete, move, restore or undo")
	}
	b.Action, b.Op, b.Method = "", "", ""
	for field, value := range reflect.ValueOf(b).Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !value.IsZero() && !slices.Contains(fields, name) {
			return fmt.Errorf("%s takes %s, and not %s", action, strings.Join(fields, ", "), name)
		}
	}
	switch {
	case action == "put" && b.Content == nil:
		return errors.New(`put needs content; "" empties the note`)
	case b.IfMatch != nil && untag(*b.IfMatch) == "":
		return errors.New("if_match is empty; give a hash, or leave it out")
	case b.Path != "" && b.ID != "" && b.Path != b.ID:
		return errors.New("give path or id, not both")
	}
	return nil
}

func (b batchWrite) write() (engine.Write, error) {
	if err := b.flatten(); err != nil {
		return nil, err
	}
	action := b.action()
	if err := b.check(action); err != nil {
		return nil, err
	}
	id, content, ifMatch := cmp.Or(b.Path, b.ID), *cmp.Or(b.Content, new("")), untag(*cmp.Or(b.IfMatch, new("")))
	switch action {
	case "create":
		w := engine.Create{Title: b.Title, Content: content, Tags: b.Tags, Properties: b.Properties, Overwrite: b.Overwrite, IfMatch: ifMatch}
		if b.Folder != nil && json.Unmarshal(b.Folder, &w.Folder) != nil {
			return nil, errors.New("for create, folder is a path")
		}
		return w, nil
	case "put":
		return engine.Put{Path: id, Content: []byte(content), IfMatch: ifMatch, IfAbsent: b.IfNoneMatch != "", Merge: b.Merge}, nil
	case "patch":
		ops, err := engineOps(b.Ops)
		return engine.Patch{ID: id, Ops: ops, Create: b.Create, IfMatch: ifMatch}, err
	case "delete":
		w := engine.Delete{ID: id, IfMatch: ifMatch}
		if b.Folder != nil && json.Unmarshal(b.Folder, &w.Folder) != nil {
			return nil, errors.New("for delete, folder is true or false, and path names the folder")
		}
		return w, nil
	case "move":
		return move(b.From, b.To, b.UpdateLinks, ifMatch), nil
	case "restore":
		return engine.Restore{Path: id, Hash: b.Hash}, nil
	}
	return undo(b.Revision, b.By, b.Since), nil
}
