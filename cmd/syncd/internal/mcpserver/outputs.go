package mcpserver

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// outputs names the fields of a tool's reply that a program builds on, each as
// name:type, or just a name for text. The tool list has no room for the others.
//
// A tool that is not here gets outcomeFields if it takes dry_run, and else is
// declared as an object.
var outputs = map[string]string{
	"read_note":              "content checksum notes:array",
	"view_note":              "content",
	"search_notes":           "results:array total:integer",
	"build_context":          "results:array",
	"recent_activity":        "results:array",
	"list_directory":         "nodes:array",
	"list_memory_projects":   "projects:array",
	"list_backlinks":         "backlinks:array",
	"query_base":             "rows:array",
	"list_tags":              "tags:array",
	"list_tasks":             "tasks:array",
	"list_problems":          "problems:array",
	"note_history":           "versions:array",
	"daily_note":             "",
	"rename_tag":             "revision:integer",
	"undo_changes":           "files:array",
	"reapply_edit":           "revision:integer",
	"move_note":              "file_path revision:integer",
	"delete_note":            "revision:integer",
	"refactor":               "revision:integer",
	"ensure_project":         "slug",
	"register_agent":         "name",
	"file_reservation_paths": "granted:array conflicts:array",
	"list_file_reservations": "file_reservations:array",
	"fetch_inbox":            "messages:array",

	"release_file_reservations":      "released:integer",
	"renew_file_reservations":        "renewed:integer",
	"force_release_file_reservation": "released:integer",
}

const outcomeFields = "checksum revision:integer"

// outputSchema requires no field and allows others, since clients hold a failure
// to the same schema.
func (t tool) outputSchema(input *jsonschema.Schema) any {
	if t.name == "read_content" {
		return nil // a schema promises structured content, and an image comes without it
	}
	fields, declared := outputs[t.name]
	if !declared && input.Properties["dry_run"] != nil {
		fields = outcomeFields
	}
	schema := &jsonschema.Schema{Type: "object"}
	for _, field := range strings.Fields(fields) {
		name, kind, typed := strings.Cut(field, ":")
		if !typed {
			kind = "string"
		}
		if schema.Properties == nil {
			schema.Properties = map[string]*jsonschema.Schema{}
		}
		schema.Properties[name] = &jsonschema.Schema{Type: kind}
	}
	return schema
}
