package mcpserver_test

import (
	"encoding/json"
	"maps"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/cmd/syncd/internal/mcpserver"
	"github.com/syncd/syncd/engine"
)

// withHeaders is a client's transport that adds to each request.
type withHeaders struct {
	bearer
	header http.Header
}

func (w withHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	maps.Copy(r.Header, w.header)
	return w.bearer.RoundTrip(r)
}

func TestAProposingTokenChangesNoFileWithAnyTool(t *testing.T) {
	t.Run("syncd's", func(t *testing.T) { proposeWithEveryTool(t, false) })
	t.Run("Basic Memory's", func(t *testing.T) { proposeWithEveryTool(t, true) })
}

func proposeWithEveryTool(t *testing.T, basicMemory bool) {
	s, owner := start(t, map[string]string{"Pond.md": "# H\nwater #wet\n- [ ] skim\n", "Spare.md": "x\n", "Gone.md": "g\n", "Lost.md": "old\n"})
	owner.call("delete_note", args{"identifier": "Gone"})
	owner.call("edit_note", args{"identifier": "Lost", "operation": "append", "content": "more"})
	s.WriteFile("Lost.md", "typed\nold\n")
	writes := map[string][]args{
		"write_note":   {{"title": "New", "content": "x"}, {"title": "Pond", "content": "x", "overwrite": true}, {"title": "Board.canvas", "content": "{}"}},
		"edit_note":    {{"identifier": "Pond", "operation": "append", "content": "x"}, {"identifier": "Spare", "operation": "append", "content": "x", "output_format": "json"}},
		"daily_note":   {{"append": "x"}, {"create": true}},
		"move_note":    {{"identifier": "Spare", "destination_folder": "f"}},
		"delete_note":  {{"identifier": "Spare"}},
		"rename_tag":   {{"tag": "wet", "new_tag": "damp"}},
		"refactor":     {{"operation": "merge", "identifier": "Spare", "to": "Pond"}},
		"restore_note": {{"identifier": "Gone.md"}},
		"undo_changes": {{"revision": 5}},
		"reapply_edit": {{"revision": 6}},
	}
	before, tools, proposed := s.Files(), 0, 0
	token := bearer(s.NewToken(`{"name": "intern", "propose": true}`))
	transport := withHeaders{bearer: token}
	if basicMemory {
		transport.header = (&mcpserver.BasicMemory{Source: "test", Default: "main", Projects: []mcpserver.Project{{Name: "main", Vault: "vault", Dir: engine.RealPath(s.Dir)}}}).Header()
	}
	c := connectBy(t, &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: &http.Client{Transport: transport}}, "")
	for tool, err := range c.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		tools++
		if schema, _ := json.Marshal(tool.InputSchema); writes[tool.Name] == nil && strings.Contains(string(schema), `"dry_run"`) {
			t.Errorf("%s writes, and needs arguments in this test", tool.Name)
		}
		if writes[tool.Name] == nil {
			c.try(tool.Name, nil)
			c.try(tool.Name, args{"identifier": "Pond", "paths": "Spare.md"})
			c.try(tool.Name, args{"project_name": "inside", "project_path": filepath.Join(s.Dir, "inside")})
		}
		for _, a := range writes[tool.Name] {
			r := c.call(tool.Name, a)
			var data struct {
				Proposal       json.Number
				Changed        *bool
				Moved, Deleted bool
			}
			const plainly = "NOTHING HAS CHANGED YET"
			if json.Unmarshal([]byte(r.json), &data) != nil || r.Action != "proposed" || data.Changed == nil || *data.Changed || data.Moved || data.Deleted ||
				!strings.Contains(r.Notice, plainly) || !strings.Contains(r.text, plainly) || strings.Contains(r.text+r.json, "It is saved") {
				t.Errorf("%s %v: %s\n%s", tool.Name, a, r.text, r.json)
			}
			s.Do("POST /v1/proposals/"+data.Proposal.String()+"/reject", `{"reason":"not now"}`).Want(200)
			proposed++
		}
	}
	t.Logf("%d tools; %d writes were proposed", tools, proposed)
	c = connect(t, s, string(token))
	c.refused("reapply_edit", args{"revision": 6, "dismiss": true}, "forbidden")
	if inbox := c.call("fetch_inbox", nil); len(inbox.Messages) != proposed || !strings.Contains(inbox.text, "not now") {
		t.Errorf("%d messages after %d rejections: %s", len(inbox.Messages), proposed, inbox.text)
	}
	if after := s.Files(); !maps.Equal(after, before) {
		t.Errorf("the files were %q, and are %q", before, after)
	}
}

func TestRecentActivityNamesTheWriter(t *testing.T) {
	_, c := start(t, map[string]string{"Typed.md": "x\n"})
	c.call("write_note", args{"title": "Made", "content": "x", "agent_name": "Ann"})
	r, writers := c.call("recent_activity", nil), map[string]string{}
	for _, n := range r.Results {
		writers[n.FilePath] = n.By
	}
	if equal(t, writers, "map[Made.md:Ann Typed.md:disk]"); !strings.Contains(r.text, "(Made.md) by Ann") {
		t.Error(r.text)
	}
}
