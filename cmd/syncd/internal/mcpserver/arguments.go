package mcpserver

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/syncd/syncd/engine"
)

// An object is an argument that holds the user's own keys and values.
type object map[string]json.RawMessage

// arguments are a call's, brought to the types of its schema.
type arguments struct {
	values  map[string]json.RawMessage
	ignored []string // the names that the tool does not have, unless blank
	clash   string   // two names that gave one argument different values

	projectID string // another way to give the project, which no schema lists
}

// synonyms lists what a name may stand for, in a tool that does not have it.
var synonyms = map[string][]string{
	"folder": {"directory", "dir_name"}, "directory": {"dir_name"}, "dir": {"directory", "dir_name"},
	"path": {"identifier", "paths", "dir_name"}, "file_path": {"identifier", "path", "paths"},
	"id": {"identifier", "file_reservation_id", "file_reservation_ids"}, "path_pattern": {"paths"}, "path_patterns": {"paths"},
	"identifier": {"url", "path"}, "url": {"identifier", "path"}, "permalink": {"identifier", "url"},
	"q": {"query"}, "limit": {"page_size"}, "find": {"find_text"}, "types": {"note_types"}, "tag": {"tags"},
	"hash": {"expected_hash", "checksum"}, "checksum": {"expected_hash"}, "if_match": {"expected_hash"},
	"project": {"project_key"}, "vault": {"project", "project_key"}, "project_key": {"project", "human_key"},
	"agent": {"agent_name"}, "agent_name": {"name"}, "ttl": {"ttl_seconds"},
	"ids": {"file_reservation_ids"}, "file_reservation_id": {"file_reservation_ids"},
	"old_text": {"find_text"}, "old_content": {"find_text"}, "search": {"find_text"},
	"new_content": {"content"}, "replacement": {"content"}, "replace_with": {"content"},
	"heading": {"section"}, "section_heading": {"section"}, "entity_type": {"note_type"},
	"page_number": {"page"}, "per_page": {"page_size"}, "is_dir": {"is_directory"},
}

// toolSynonyms are the other names of one tool's arguments. In another tool they
// could mean something else: to undo_changes, since may be a revision.
var toolSynonyms = map[string]map[string][]string{
	"daily_note": {"append": {"content", "text"}, "date": {"day"}},
	"move_note": {
		"destination_path":   {"to", "destination", "dest_path", "new_path"},
		"destination_folder": {"dest_folder", "to_folder"},
	},
	"read_note":    {"identifiers": {"paths", "notes"}},
	"read_content": {"path": {"file"}},
	"write_note":   {"directory": {"path"}},
	"build_context": {
		"url": {"uri", "memory_url"}, "timeframe": {"since", "time_range", "lookback"}, "max_related": {"max_results"},
	},
	"search_notes": {
		"query": {"search", "text"}, "note_types": {"note_type"}, "entity_types": {"entity_type"}, "categories": {"category"},
		"after_date": {"since", "after", "from_date"}, "folder": {"directory", "dir"},
	},
	"recent_activity": {"type": {"types", "kind"}, "timeframe": {"since", "time_range", "lookback"}},
	"list_directory":  {"file_name_glob": {"glob", "pattern", "filter"}},
}

// harmless are the arguments that no tool needs to have in order to accept.
var harmless = []string{"workspace", "output_format"}

var (
	separators = strings.NewReplacer("_", "", "-", "", " ", "")
	kinds      = map[string]string{"string": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false", "array": "a list", "object": "a JSON object"}
)

// readArguments takes arguments as models send them: a list or an object as
// JSON in a string, a number as text, null for one that is left out.
func readArguments(tool string, schema *jsonschema.Schema, raw json.RawMessage) (arguments, error) {
	args := arguments{values: map[string]json.RawMessage{}}
	var sent object
	if raw, ok := coerce(&jsonschema.Schema{Type: "object"}, raw); !ok || raw != nil && json.Unmarshal(raw, &sent) != nil {
		return args, invalid("the arguments must be a JSON object")
	}
	givenAs := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(sent)) {
		if sameName(key, "project_id") && !blank(sent[key]) {
			args.projectID = strings.Trim(string(sent[key]), `" `)
			continue
		}
		name := nameIn(tool, schema, key)
		if name == "" {
			if !blank(sent[key]) {
				args.ignored = append(args.ignored, key)
			}
			continue
		}
		if name == "identifier" && schema.Properties["identifiers"] != nil && strings.HasPrefix(string(sent[key]), "[") {
			name = "identifiers"
		}
		value, ok := coerce(schema.Properties[name], sent[key])
		if !ok {
			return args, invalid("%s must be %s, not %.80s", key, kinds[schema.Properties[name].Type], sent[key])
		}
		if name == "directory" && key == "path" && engine.IsNote(strings.Trim(string(value), `"`)) {
			return args, invalid("path stands for the directory, but %.200s is a note's, and nothing was changed; give directory and title", value)
		}
		old := args.values[name]
		if !blank(old) && !blank(value) && string(old) != string(value) {
			args.clash = givenAs[name] + " and " + key
		}
		if value != nil && (old == nil || !blank(value) && (blank(old) || name == key)) {
			args.values[name], givenAs[name] = value, key
		}
	}
	for _, name := range schema.Required {
		if args.values[name] == nil {
			return args, invalid("%s is missing; this tool needs %s", name, strings.Join(schema.Required, ", "))
		}
	}
	return args, nil
}

// nameIn returns the schema's name for what was sent as key, or "".
func nameIn(tool string, schema *jsonschema.Schema, key string) string {
	if schema.Properties[key] != nil {
		return key
	}
	for name := range schema.Properties {
		if sameName(name, key) {
			return name
		}
	}
	for name, others := range toolSynonyms[tool] {
		if schema.Properties[name] != nil && slices.ContainsFunc(others, func(other string) bool { return sameName(other, key) }) {
			return name
		}
	}
	for synonym, names := range synonyms {
		for _, name := range names {
			if schema.Properties[name] != nil && sameName(synonym, key) {
				return name
			}
		}
	}
	return ""
}

// sameName takes dry_run, dryRun, dry-run and dryrun for one name.
func sameName(a, b string) bool {
	return strings.EqualFold(separators.Replace(a), separators.Replace(b))
}

// blank reports whether a value is one that models send for "nothing".
func blank(raw json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "[]", "{}"}, strings.Join(strings.Fields(string(raw)), ""))
}

// understood refuses a call of which some part would be ignored: that part may
// have been meant to narrow it.
func (a arguments) understood(tool string, schema *jsonschema.Schema) error {
	unknown := slices.DeleteFunc(slices.Clone(a.ignored), func(key string) bool {
		return slices.ContainsFunc(harmless, func(name string) bool { return sameName(name, key) })
	})
	switch {
	case len(unknown) > 0:
		return withNext(invalid("%s does not take %.200s, and nothing was changed", tool, strings.Join(unknown, ", ")),
			"Call again with only these: "+strings.Join(slices.Sorted(maps.Keys(schema.Properties)), ", ")+".")
	case a.clash != "":
		return withNext(invalid("%s are one argument with two values, and nothing was changed", a.clash), "Call again with one of them.")
	}
	return nil
}

func (a arguments) text(name string) (s string) {
	_ = json.Unmarshal(a.values[name], &s) // "" if absent
	return s
}

// coerce returns raw as the schema's type, or nil if it says nothing.
func coerce(schema *jsonschema.Schema, raw json.RawMessage) (json.RawMessage, bool) {
	text := strings.TrimSpace(string(raw))
	if text == "" || text == "null" {
		return nil, true
	}
	quoted := text[0] == '"'
	if schema.Type == "string" {
		if quoted {
			return raw, true
		}
		return marshal(text), text[0] != '[' && text[0] != '{'
	}
	if quoted && json.Unmarshal(raw, &text) != nil {
		return nil, false
	}
	if text = strings.TrimSpace(text); text == "" && schema.Type == "array" {
		text = "[]" // an empty selection is not the same as none
	}
	if text == "" || text == "null" {
		return nil, true
	}
	switch schema.Type {
	case "integer":
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || n != math.Trunc(n) || math.Abs(n) > 1<<53 {
			return nil, false
		}
		return marshal(int64(n)), true
	case "number":
		n, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return nil, false
		}
		return marshal(n), true
	case "boolean":
		yes := slices.Contains([]string{"true", "yes", "1"}, strings.ToLower(text))
		return marshal(yes), yes || slices.Contains([]string{"false", "no", "0"}, strings.ToLower(text))
	case "array":
		return coerceList(schema.Items, text)
	}
	return json.RawMessage(text), text[0] == '{' && json.Valid([]byte(text))
}

// coerceList leaves a lone string whole, since a path may have commas in it.
func coerceList(item *jsonschema.Schema, text string) (json.RawMessage, bool) {
	var items []json.RawMessage
	switch {
	case json.Unmarshal([]byte(text), &items) == nil:
	case strings.HasPrefix(text, "['") && json.Unmarshal([]byte(strings.ReplaceAll(text, "'", `"`)), &items) == nil:
	case item.Type == "integer":
		items = mapped(strings.Split(text, ","), func(s string) json.RawMessage { return marshal(s) })
	default:
		items = []json.RawMessage{marshal(text)}
	}
	for i := range items {
		var ok bool
		if items[i], ok = coerce(item, items[i]); !ok || items[i] == nil {
			return nil, false
		}
	}
	return marshal(items), true
}

// words splits a list of tags or types further at commas.
func words(list []string) (all []string) {
	for word := range strings.SplitSeq(strings.Join(list, ","), ",") {
		if word = strings.TrimLeft(strings.TrimSpace(word), "#"); word != "" {
			all = append(all, word)
		}
	}
	return all
}
