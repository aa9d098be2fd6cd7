package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func post(s *daemontest.Server, body string, headers ...string) daemontest.Reply {
	return s.Do("POST /mcp", body, append(headers, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")...)
}

func greeting(client string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":%q,"version":"1"}}}`, client)
}

func toolNames(c client) (names []string) {
	for tool, err := range c.Tools(c.t.Context(), nil) {
		if err != nil {
			c.t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	return names
}

func TestEveryRevisionOfTheProtocolKeepsItsWriter(t *testing.T) {
	s := daemontest.Start(t, map[string]string{"a.md": "a\n"})
	for i, version := range []string{"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"} {
		c := connectTo(t, s.URL+"/mcp", s.Token, version)
		equal(t, c.InitializeResult().ProtocolVersion, version)
		writer := func() string {
			c.call("edit_note", args{"identifier": "a", "operation": "append", "content": "x"})
			return c.call("note_history", args{"identifier": "a"}).Versions[0].By
		}
		equal(t, writer(), "tester")
		name := c.call("register_agent", args{"name": fmt.Sprint("Agent", i)}).Name
		equal(t, writer(), name)
	}
}

func TestAClientWithNoSessionIsToldToNameItsAgent(t *testing.T) {
	s := daemontest.Start(t, nil)
	r := post(s, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"register_agent","_meta":{
		"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`,
		"Mcp-Protocol-Version", "2026-07-28", "Mcp-Method", "tools/call", "Mcp-Name", "register_agent").Want(200)
	equal(t, strings.Contains(r.Body, "pass this name as agent_name"), "true")
}

func TestAbandonedSessionsEndAndOneAtWorkStays(t *testing.T) {
	s, working := start(t, nil)
	working.call("register_agent", args{"name": "Ann"})
	guest := connect(t, s, s.NewToken(`{"name": "guest"}`))
	var ids []string
	for range 1001 {
		ids = append(ids, post(s, greeting("x")).Header.Get("Mcp-Session-Id"))
	}
	ping := func(id string) int {
		return post(s, `{"jsonrpc":"2.0","id":1,"method":"ping"}`, "Mcp-Session-Id", id).Status
	}
	equal(t, []int{ping(ids[0]), ping(ids[1]), ping(ids[1000])}, "[404 200 200]")
	equal(t, strings.Contains(working.call("file_reservation_paths", args{"paths": "a.md"}).json, `"agent":"Ann"`), "true")
	guest.call("list_tags", nil)
}

func TestOnlyTheGroupsAskedForAreOffered(t *testing.T) {
	s := daemontest.Start(t, nil)
	c := connectTo(t, s.URL+"/mcp?tools=search,notes", s.Token, "")
	names := toolNames(c)
	equal(t, []bool{slices.Contains(names, "read_note"), slices.Contains(names, "search_notes"), slices.Contains(names, "undo_changes")}, "[true true false]")
	equal(t, strings.Contains(c.InitializeResult().Instructions, "register_agent"), "false")
	if _, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: "register_agent"}); err == nil {
		t.Error("a tool that was left out can be called")
	}
	equal(t, strings.Contains(s.Do("POST /mcp?tools=nots", greeting("x")).Want(400).Body, "the groups are notes, search"), "true")
}

func TestStructuredContentHasWhatTheTextSays(t *testing.T) {
	_, c := start(t, map[string]string{"a.md": "[[b]]", "b.md": "b", "dot.gif": "GIF89a\x01\x00\x01\x00\x00\x00\x00;"})
	for _, tc := range []struct {
		tool string
		args args
		want string
	}{
		{"read_note", args{"identifier": "a", "mood": "calm"}, "mean nothing here: mood"},
		{"list_directory", args{"page_size": 1}, "call again with page=2"},
		{"delete_note", args{"identifier": "a", "dry_run": true}, "nothing was changed"},
		{"list_backlinks", args{"identifier": "b"}, "Links to b.md"},
	} {
		r := c.call(tc.tool, tc.args)
		equal(t, []bool{strings.Contains(r.text, tc.want), strings.Contains(r.json, tc.want)}, "[true true]")
	}
	image, err := c.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_content", Arguments: args{"path": "dot.gif"}})
	if err != nil || image.StructuredContent != nil || image.Content[1].(*mcp.ImageContent).MIMEType != "image/gif" {
		t.Errorf("%v %+v", err, image)
	}
	for _, name := range toolNames(c) {
		equal(t, fmt.Sprint(name, c.outputs[name] != nil), fmt.Sprint(name, name != "read_content"))
	}
}

func TestAProjectIDMustBeAVaults(t *testing.T) {
	_, c := start(t, nil)
	var list struct {
		Projects []struct {
			ID string `json:"external_id"`
		}
	}
	if err := json.Unmarshal([]byte(c.call("list_memory_projects", nil).json), &list); err != nil {
		t.Fatal(err)
	}
	c.refused("write_note", args{"title": "A", "content": "x", "project_id": "00000000-0000-0000-0000-000000000000"}, "not_found", "project_id")
	equal(t, c.call("write_note", args{"title": "A", "content": "x", "project_id": list.Projects[0].ID}).Action, "created")
}
