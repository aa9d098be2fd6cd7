package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

type batchRequest struct {
	Writes []batchWrite `json:"writes" doc:"At most 1,000"`
	DryRun bool         `json:"dry_run,omitempty" doc:"Say what would change, and change nothing"`
}

type batchInput struct {
	Writing
	Body batchRequest
}

func (s *Server) batchRoutes() {
	op := Operation("POST /v1/batch", "batch", "Make several writes, all or none")
	writeFailures(&op)
	respond(&op, http.StatusOK, jsonType, schemaOf[engine.BatchResult](s))
	respond(&op, http.StatusAccepted, jsonType, schemaOf[engine.BatchResult](s))
	rawVault(s, op, func(w http.ResponseWriter, r *http.Request, e *engine.Engine, c engine.Caller, in *batchInput) error {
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
			clear(item.fields) // or each note's text is held twice while the batch runs
		}
		result, err := e.Batch(r.Context(), c, writes, in.options(in.Body.DryRun))
		if err == nil && result.Action == proposed {
			writeJSON(w, http.StatusAccepted, jsonType, &result)
		} else if err == nil {
			writeJSON(w, http.StatusOK, jsonType, &result)
		}
		return err
	})
}

// A batchWrite is an [engine.StoredWrite], or one of HTTP's looser spellings of
// it: a request with a method, a route and a body, or fields with no action.
// This file only respells those; the engine checks the fields.
type batchWrite struct{ fields members }

func (b *batchWrite) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &b.fields) }

// TransformSchema gives the schema the fields of every verb.
func (batchWrite) TransformSchema(registry huma.Registry, schema *huma.Schema) *huma.Schema {
	var names []string
	for _, verb := range engine.Verbs() {
		names = append(names, verb.Name)
	}
	text := func(about string) *huma.Schema { return &huma.Schema{Type: huma.TypeString, Description: about} }
	schema.Properties = map[string]*huma.Schema{
		"action":   text("One of " + strings.Join(names, ", ") + "; inferred from the fields when that is plain"),
		"op":       text("The same as action"),
		"method":   text("The same as action, or the method of the route in path"),
		"body":     {Description: "The route's own body, in place of its fields; for put, a string"},
		"path":     text("A note's id, or with method a route such as /v1/notes/Plan.md."),
		"id":       text("The same as path"),
		"if_match": text("The hash that the file must have on disk, or * for any"),
	}
	addFormFields(registry, schema.Properties)
	return schema
}

func (b batchWrite) write() (engine.Write, error) {
	if err := b.unroute(); err != nil {
		return nil, err
	}
	if err := b.unwrap(); err != nil {
		return nil, err
	}
	for _, name := range []memberName{"action", "op", "method", "path", "id", "if_match"} {
		if b.has(name) && json.Unmarshal(b.fields[name], new(string)) != nil { // the schema does not look into body
			return nil, fmt.Errorf("%s is text", name)
		}
	}
	action, path, id := b.action(), b.text("path"), b.text("id")
	if path != "" && id != "" && path != id {
		return nil, errors.New("give path or id, not both")
	}
	b.fields.set("path", cmp.Or(path, id))
	if b.has("if_match") {
		b.fields.set("if_match", untag(b.text("if_match")))
	}
	for _, name := range []memberName{"op", "method", "id"} {
		delete(b.fields, name)
	}
	return b.fields.write(action)
}

// unroute turns a route in path into a note's id, or into the action that is posted there.
func (b batchWrite) unroute() error {
	path := b.text("path")
	if id, ok := strings.CutPrefix(path, "/v1/notes/"); ok {
		if strings.Contains(id, "?") {
			return errors.New("a route in a batch takes no query; give merge or folder as a field, and write ? in a name as %3F")
		}
		id, err := url.PathUnescape(id)
		if err != nil {
			return fmt.Errorf("the route is not percent-encoded: %w", err)
		}
		b.fields.set("path", id)
		return nil
	}
	if date, ok := strings.CutPrefix(path, "/v1/daily/"); ok && strings.EqualFold(b.text("method"), http.MethodPatch) {
		date, err := url.PathUnescape(date)
		b.fields.set("action", cmp.Or(b.text("action"), "daily"))
		b.fields.set("date", date)
		delete(b.fields, "path")
		return err
	}
	if path == "" || !strings.EqualFold(b.text("method"), http.MethodPost) {
		return nil
	}
	for _, verb := range engine.Verbs() {
		if verb.Route == path {
			b.fields.set("action", cmp.Or(b.text("action"), verb.Name))
			delete(b.fields, "path")
		}
	}
	return nil
}

// clearedByNull are the fields that a null in body takes back. The others keep
// the value that they have beside it.
var clearedByNull = []memberName{"content", "folder", "if_match", "ops", "properties", "since", "tags", "update_links"}

// unwrap moves what is in body up among the other fields.
func (b batchWrite) unwrap() error {
	body, given := b.fields["body"]
	if !given {
		return nil
	}
	delete(b.fields, "body")
	action := b.action()
	if action == "put" {
		b.fields["content"] = body
		return nil
	}
	var inner members
	if json.Unmarshal(body, &inner) != nil {
		return errors.New("body is not what the route takes, which is a JSON object")
	}
	for name, value := range inner {
		if string(value) == "null" && b.has(name) && !slices.Contains(clearedByNull, name) {
			delete(inner, name)
		}
	}
	maps.Copy(b.fields, inner)
	if action != "" && b.action() != action {
		return errors.New("body cannot name another action")
	}
	return nil
}

// action infers only what the first release did, and so never a delete or a
// restore. Newer verbs share these fields, and must be named.
func (b batchWrite) action() string {
	switch named := strings.ToLower(cmp.Or(b.text("action"), b.text("op"), b.text("method"))); {
	case named != "" && named != "post":
		return named
	case b.has("ops"):
		return "patch"
	case b.text("from") != "":
		return "move"
	case b.text("title") != "":
		return "create"
	case b.has("content"):
		return "put"
	case b.has("revision") && string(b.fields["revision"]) != "0" || b.text("by") != "":
		return "undo"
	}
	return ""
}

func (b batchWrite) has(name memberName) bool {
	return b.fields[name] != nil && string(b.fields[name]) != "null"
}

func (b batchWrite) text(name memberName) (text string) {
	_ = json.Unmarshal(b.fields[name], &text) // "" if it is missing or is not text
	return text
}
