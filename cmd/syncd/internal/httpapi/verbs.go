package httpapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/syncd/syncd/engine"
)

// members are those of a JSON object, not yet decoded.
type members map[memberName]json.RawMessage

// A memberName is read in any case, as a struct's field would be.
type memberName string

func (n *memberName) UnmarshalText(text []byte) error {
	*n = memberName(strings.ToLower(string(text)))
	return nil
}

func (m members) set(name memberName, text string) {
	m[name], _ = json.Marshal(text) // a string always encodes
}

// write hands the members to the engine, which checks them, as a verb's form.
func (m members) write(verb string) (engine.Write, error) {
	m.set("action", verb)
	stored := make(engine.StoredWrite, len(m))
	for name, value := range m {
		stored[string(name)] = value
	}
	return engine.DecodeWrite(stored)
}

// FormBody is a body that holds a verb's form, and perhaps dry_run.
type FormBody struct{ Body members }

func (b FormBody) write(verb, ifMatch string) (w engine.Write, dryRun bool, err error) {
	if raw, given := b.Body["dry_run"]; given && json.Unmarshal(raw, &dryRun) != nil {
		return nil, false, refuse(engine.CodeInvalidRequest, "dry_run is true or false")
	}
	delete(b.Body, "dry_run")
	if ifMatch != "" {
		b.Body.set("if_match", ifMatch)
	}
	w, err = b.Body.write(verb)
	return w, dryRun, err
}

type formInput struct {
	Writing
	FormBody
}

type conditionalFormInput struct {
	Writing
	Conditional
	FormBody
}

// writeRoutes registers a POST for each verb of the engine's that names a route.
func (s *Server) writeRoutes() {
	for _, verb := range engine.Verbs() {
		if verb.Route == "" {
			continue
		}
		op := verbOperation(http.MethodPost+" "+verb.Route, verb.Name)
		op.RequestBody = s.formBody(verb)
		if verb.Conditional {
			change(s, op, func(in *conditionalFormInput) (engine.Write, bool, error) { return in.write(verb.Name, in.hash) })
		} else {
			change(s, op, func(in *formInput) (engine.Write, bool, error) { return in.write(verb.Name, "") })
		}
	}
}

func verbNamed(name string) engine.Verb {
	verbs := engine.Verbs()
	return verbs[slices.IndexFunc(verbs, func(v engine.Verb) bool { return v.Name == name })]
}

// verbOperation is [Operation] for a route that makes a write of one verb.
func verbOperation(route, name string) huma.Operation {
	verb := verbNamed(name)
	return Operation(route, verb.OperationID, verb.Summary)
}

// formBody describes a [FormBody]: a verb's form with dry_run, and without the
// fields that its route takes from the URL.
func (s *Server) formBody(verb engine.Verb, inURL ...string) *huma.RequestBody {
	registry := s.api.OpenAPI().Components.Schemas
	ref := registry.Schema(verb.Form, true, "")
	schema := registry.SchemaFromRef(ref.Ref)
	schema.Properties = formFields(registry, verb)
	schema.Properties["dry_run"] = &huma.Schema{Type: huma.TypeBoolean, Description: "Say what would change, and change nothing"}
	for _, name := range inURL {
		delete(schema.Properties, name)
	}
	schema.Required = slices.DeleteFunc(schema.Required, func(name string) bool { return slices.Contains(inURL, name) })
	schema.PrecomputeMessages()
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{jsonType: {Schema: ref}}}
}

// formFields describes the fields of a verb's form. Beside huma's own tags it
// reads oneOf, which lists the JSON types of a field that takes several.
func formFields(registry huma.Registry, verb engine.Verb) map[string]*huma.Schema {
	fields := huma.SchemaFromType(registry, verb.Form).Properties
	for field := range verb.Form.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if types, ok := field.Tag.Lookup("oneOf"); ok {
			for kind := range strings.SplitSeq(types, ",") {
				fields[name].OneOf = append(fields[name].OneOf, &huma.Schema{Type: kind})
			}
		}
	}
	return fields
}

// addFormFields adds the fields of every verb to one schema's. A field that verbs
// give different types takes any value there, and the engine checks it.
func addFormFields(registry huma.Registry, all map[string]*huma.Schema) {
	for _, verb := range engine.Verbs() {
		for name, field := range formFields(registry, verb) {
			about := field.Description
			if about != "" {
				about = fmt.Sprintf("For %s: %s.", verb.Name, about)
			}
			if earlier := all[name]; earlier != nil {
				about = strings.TrimSpace(earlier.Description + " " + about)
				if shape(*earlier) != shape(*field) {
					field = &huma.Schema{}
				}
			}
			field.Description = about
			all[name] = field
		}
	}
}

// shape is what a schema accepts, as text that can be compared.
func shape(schema huma.Schema) string {
	schema.Description = ""
	data, _ := json.Marshal(&schema) // as it is in /openapi.json
	return string(data)
}
