package mcpserver

import (
	"cmp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	outcomeFields = "action file_path checksum revision:integer"
	pageFields    = " total:integer has_more:boolean"
)

// outputs names the fields of a tool's reply that a program builds on: as name:type,
// as just a name for text, and as list.name within a list's items. The tool list has
// no room for the others.
//
// A tool that is not here gets outcomeFields if it takes dry_run, and else is
// declared as an object.
var outputs = map[string]string{
	"read_note":            "title file_path checksum content truncated:boolean outline:array notes:array",
	"view_note":            "content",
	"daily_note":           "file_path checksum content",
	"search_notes":         "results.title results.file_path results.content match" + pageFields,
	"build_context":        "results.primary_result:object results.observations:array results.related_results:array metadata:object",
	"recent_activity":      "results.file_path results.updated_at" + pageFields,
	"query_base":           "columns:array rows.path rows.values:object" + pageFields,
	"list_directory":       "nodes.type nodes.file_path" + pageFields,
	"list_memory_projects": "projects.name default_project",
	"list_backlinks":       "backlinks.path backlinks.line:integer" + pageFields,
	"list_tags":            "tags.tag tags.count:integer" + pageFields,
	"list_tasks":           "tasks.path tasks.line:integer tasks.text" + pageFields,
	"list_problems":        "problems.kind problems.path problems.message" + pageFields,
	"note_history":         "versions.checksum versions.revision:integer versions.by content",
	"move_note":            "moved:boolean source revision:integer",
	"delete_note":          "deleted:boolean revision:integer",
	"rename_tag":           "updated:array revision:integer",
	"reapply_edit":         "revision:integer",
	"undo_changes":         "files.action files.file_path skipped:array revision:integer",

	"ensure_project":                 "slug",
	"register_agent":                 "name",
	"file_reservation_paths":         "granted.id:integer conflicts:array",
	"list_file_reservations":         "file_reservations.id:integer file_reservations.agent file_reservations.path_pattern",
	"fetch_inbox":                    "messages:array",
	"release_file_reservations":      "released:integer",
	"renew_file_reservations":        "renewed:integer",
	"force_release_file_reservation": "released:integer",

	// Only with --basic-memory.
	"schema_validate":       "total_notes:integer valid_count:integer warning_count:integer error_count:integer results.note_identifier results.passed:boolean",
	"schema_infer":          "notes_analyzed:integer suggested_schema:object field_frequencies:array",
	"schema_diff":           "schema_found:boolean new_fields:array dropped_fields:array cardinality_changes:array",
	"list_workspaces":       "workspaces:array count:integer",
	"create_memory_project": "name external_id created:boolean already_exists:boolean",
	"delete_project":        "name deleted:boolean",
	"search":                "results.id results.title results.url",
	"fetch":                 "id title text url metadata:object",
}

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
		owner := schema
		if list, rest, nested := strings.Cut(field, "."); nested {
			items := &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: "object"}}
			owner, field = declare(schema, list, items).Items, rest
		}
		name, kind, _ := strings.Cut(field, ":")
		declare(owner, name, &jsonschema.Schema{Type: cmp.Or(kind, "string")})
	}
	return schema
}

// declare returns an object's property, which is the one given unless it had one.
func declare(owner *jsonschema.Schema, name string, property *jsonschema.Schema) *jsonschema.Schema {
	if owner.Properties == nil {
		owner.Properties = map[string]*jsonschema.Schema{}
	}
	if owner.Properties[name] == nil {
		owner.Properties[name] = property
	}
	return owner.Properties[name]
}
