package main

import (
	"encoding/json"
	"fmt"
	"slices"
)

// calls are what an agent might do in an empty vault, in order. A tool need not declare
// its result, so the fields that these get back are pinned. A release is checked by the
// calls' numbers: add to the end, and change none.
var calls = []struct{ tool, arguments string }{
	{"ensure_project", `{"human_key": "vault"}`},
	{"register_agent", `{"name": "RedFox", "program": "check", "model": "none"}`},
	{"write_note", `{"title": "Soil", "directory": "garden", "content": "# Soil\n\n- [fact] Loam drains #earth\n- [ ] dig\n- feeds [[Beans]]\n\n[[Nowhere]]\n", "tags": ["earth"]}`},
	{"write_note", `{"title": "Beans", "directory": "garden", "content": "Beans grow in [[Soil]].\n"}`},
	{"write_note", `{"title": "Peas", "directory": "garden", "content": "Peas\n", "dry_run": true}`},
	{"write_note", `{"title": "Beans", "directory": "garden", "content": "again"}`},
	{"read_note", `{"identifier": "Soil"}`},
	{"read_note", `{"identifier": "Nowhere"}`},
	{"view_note", `{"identifier": "Soil"}`},
	{"read_content", `{"path": "garden/Soil.md"}`},
	{"edit_note", `{"identifier": "Beans", "operation": "append", "content": "They climb.\n"}`},
	{"edit_note", `{"identifier": "Beans", "operation": "find_replace", "find_text": "absent", "content": "x"}`},
	{"search_notes", `{"query": "loam"}`},
	{"search_notes", `{"query": "loam", "entity_types": ["observation"]}`},
	{"build_context", `{"url": "memory://garden/soil"}`},
	{"recent_activity", `{}`},
	{"list_directory", `{"depth": 2}`},
	{"list_memory_projects", `{}`},
	{"list_backlinks", `{"identifier": "Soil"}`},
	{"list_tags", `{}`},
	{"list_tasks", `{}`},
	{"list_problems", `{}`},
	{"note_history", `{"identifier": "Beans"}`},
	{"move_note", `{"identifier": "Beans", "destination_path": "garden/Runner beans.md"}`},
	{"delete_note", `{"identifier": "Soil"}`},
	{"restore_note", `{"identifier": "garden/Soil.md"}`},
	{"undo_changes", `{"by": "RedFox", "timeframe": "1h", "dry_run": true}`},
	{"file_reservation_paths", `{"paths": ["garden/*"], "reason": "weeding"}`},
	{"renew_file_reservations", `{}`},
	{"list_file_reservations", `{}`},
	{"register_agent", `{"name": "BlueOwl", "program": "check", "model": "none"}`},
	{"file_reservation_paths", `{"agent_name": "BlueOwl", "paths": ["garden/Soil.md", "shed/*"]}`},
	{"edit_note", `{"agent_name": "BlueOwl", "identifier": "Soil", "operation": "append", "content": "x"}`},
	{"force_release_file_reservation", `{"agent_name": "BlueOwl", "file_reservation_id": 1}`},
	{"fetch_inbox", `{"agent_name": "RedFox"}`},
	{"release_file_reservations", `{"agent_name": "RedFox"}`},
}

// mcpResults holds the shape of each call's result, by the call's number and tool.
type mcpResults map[string]*schema

// readResults makes the calls, in a session that readMCP has begun.
func readResults(d *daemon) (mcpResults, error) {
	results := mcpResults{}
	for i, call := range calls {
		var result struct{ StructuredContent any }
		params := fmt.Sprintf(`{"name": %q, "arguments": %s}`, call.tool, call.arguments)
		if err := d.rpc("tools/call", json.RawMessage(params), &result); err != nil {
			return nil, err
		}
		results[fmt.Sprintf("%02d %s", i+1, call.tool)] = widen(nil, result.StructuredContent)
	}
	return results, nil
}

// widen returns a schema that fits a decoded value too. A null shows nothing of its type.
func widen(s *schema, value any) *schema {
	if s == nil {
		s = &schema{}
	}
	var kind string
	switch value := value.(type) {
	case nil:
		return s
	case bool:
		kind = "boolean"
	case float64:
		kind = "number"
	case string:
		kind = "string"
	case []any:
		kind = "array"
		for _, item := range value {
			s.Items = widen(s.Items, item)
		}
	case map[string]any:
		kind = "object"
		if s.Properties == nil {
			s.Properties = map[string]*schema{}
		}
		for name, member := range value {
			s.Properties[name] = widen(s.Properties[name], member)
		}
	}
	if !slices.Contains(s.Type, kind) {
		s.Type = append(s.Type, kind)
	}
	return s
}

func compareResults(found *breaks, old, current mcpResults) {
	eachKept(found, "MCP result of call ", old, current, schemaComparison{found: found, direction: reply}.compare)
}
