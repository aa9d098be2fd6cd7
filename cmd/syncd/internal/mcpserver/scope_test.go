package mcpserver_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Nothing that the token sends has "hush" in it, so no reply may.
func TestAScopedTokenLearnsNothingFromAnyToolOrResource(t *testing.T) {
	const secret = "---\ntitle: Hush title\ntags: [hushtag]\n---\nshared hushword [[Pond]] [[hushlink]]\n- [ ] hushtask\n- [fact] hushfact\n"
	s, owner := start(t, map[string]string{"Open/Pond.md": "shared [[Target]]\n", "Open/Spare.md": "x\n", "Hush/Target.md": secret, "Closed/Note.md": secret})
	owner.call("register_agent", args{"name": "Boss"})
	owner.call("file_reservation_paths", args{"paths": []string{"Hush/other.md", "{Hush,Open}/wide.md"}, "reason": "hushreason"})
	owner.call("edit_note", args{"identifier": "Closed/Note", "operation": "append", "content": "hushmore"})
	closed := s.ReadFile("Closed/Note.md")

	type probe struct {
		args    args
		refused bool
	}
	hidden := func(more ...args) (probes []probe) {
		for _, id := range []string{"Closed/Note.md", "memory://vault/closed/note", "Target", "Targat"} {
			a := args{"identifier": id}
			for _, m := range more {
				for k, v := range m {
					a[k] = v
				}
			}
			probes = append(probes, probe{a, true})
		}
		return probes
	}
	pond, plain := probe{args: args{"identifier": "Pond"}}, []probe{{}}
	probes := map[string][]probe{
		"read_note": append(hidden(), pond), "view_note": hidden(), "read_content": hidden(), "delete_note": append(hidden(), probe{args{"identifier": "Closed", "is_directory": true}, true}),
		"list_backlinks": append(hidden()[:2], probe{args: args{"identifier": "Target"}}, pond, probe{args: args{"identifier": "Pond", "unlinked": true}}), "note_history": append(hidden(), pond), "restore_note": hidden(),
		"build_context": append(hidden(), probe{args: args{"url": "*", "depth": 3}}),
		"edit_note":     append(hidden(args{"operation": "append", "content": "x"}), probe{args{"identifier": "Pond", "operation": "append", "content": "x", "agent_name": "Boss"}, true}),
		"move_note": append(hidden(args{"destination_folder": "Open"}), probe{args{"identifier": "Spare", "destination_folder": "Closed"}, true},
			probe{args: args{"identifier": "Pond", "destination_path": "Open/Lake.md", "dry_run": true}}),
		"refactor": append(hidden(args{"operation": "merge", "to": "Pond"}), probe{args{"operation": "merge", "identifier": "Spare", "to": "Target"}, true},
			probe{args: args{"operation": "rename_property", "identifier": "title", "to": "name"}}),
		"daily_note":     {{args{"append": "x"}, true}, {args{}, true}},
		"write_note":     {{args{"title": "Note", "directory": "Closed", "content": "x"}, true}, {args{"title": "New", "directory": "Open", "template": "Closed/Note"}, true}},
		"reapply_edit":   {{args{"revision": 5}, true}, {args{"revision": 5, "dismiss": true}, true}},
		"undo_changes":   {{args{"revision": 5}, true}},
		"rename_tag":     {{args: args{"tag": "hushtag", "new_tag": "loud"}}},
		"search_notes":   {{}, {args: args{"query": "shared"}}, {args: args{"query": "hoshword"}}, {args: args{"query": "*", "search_type": "permalink"}}},
		"query_base":     {{}, {args: args{"base": "views: [{order: [file.name, file.tags, file.backlinks]}]"}}, {args{"base": "filters: a", "this": "Target"}, true}},
		"list_directory": {{args: args{"depth": 5}}},
		"list_tags":      plain, "list_tasks": plain, "list_problems": plain, "recent_activity": plain, "list_memory_projects": plain,

		"ensure_project":                 {{args: args{"human_key": "vault"}}},
		"register_agent":                 {{}, {args{"name": "Boss"}, true}},
		"file_reservation_paths":         {{args: args{"paths": "Open/wide.md"}}, {args{"paths": "**"}, true}, {args{"paths": "Closed"}, true}, {args{"paths": "Open/a.md", "agent_name": "Boss"}, true}},
		"release_file_reservations":      {{args: args{"file_reservation_ids": "1,2"}}, {args{"agent_name": "Boss"}, true}},
		"renew_file_reservations":        {{args: args{"file_reservation_ids": 1}}, {args{"agent_name": "Boss"}, true}},
		"force_release_file_reservation": {{args{"file_reservation_id": 1}, true}},
		"list_file_reservations":         {{args: args{"include_released": true}}},
		"fetch_inbox":                    {{}, {args{"agent_name": "Boss"}, true}},
	}
	c := connect(t, s, s.NewToken(`{"name": "guest", "allow": ["Open"]}`))
	reader := connect(t, s, s.NewToken(`{"name": "reader", "read_only": true}`))
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil || probes[tool.Name] == nil {
			t.Fatalf("%v: every tool needs a probe here: %v", tool, err)
		}
		for _, p := range probes[tool.Name] {
			if r := c.try(tool.Name, p.args); r.failed != p.refused || strings.Contains(strings.ToLower(r.text+r.json), "hush") {
				t.Errorf("%s %v: %s\n%s", tool.Name, p.args, r.text, r.json)
			}
		}
		if !tool.Annotations.ReadOnlyHint && tool.Name != "ensure_project" {
			reader.refused(tool.Name, probes[tool.Name][0].args, "read_only")
		}
	}
	equal(t, c.call("search_notes", args{"query": "shared"}).Total, "1")
	equal(t, owner.call("list_file_reservations", nil).Total, "2")
	equal(t, s.ReadFile("Closed/Note.md"), closed)

	list, err := c.ListResources(t.Context(), nil)
	if data, _ := json.Marshal(list); err != nil || len(list.Resources) != 2 {
		t.Errorf("%v %s", err, data)
	}
	for r, err := range owner.Resources(t.Context(), nil) {
		if err == nil {
			_, err = c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: r.URI})
		}
		equal(t, err == nil, map[bool]string{true: "true", false: "false"}[strings.HasPrefix(r.Name, "Open/")])
	}
}

func TestATokenCannotUseAnothersSession(t *testing.T) {
	s, owner := start(t, nil)
	ping := func(token string) int {
		return s.Do("POST /mcp", `{"jsonrpc":"2.0","id":1,"method":"ping"}`, "Authorization", "Bearer "+token, "Mcp-Session-Id", owner.ID(),
			"Content-Type", "application/json", "Accept", "application/json, text/event-stream").Status
	}
	equal(t, []int{ping(s.Token), ping(s.NewToken(`{"name": "guest"}`)), ping("wrong")}, "[200 403 401]")
}
