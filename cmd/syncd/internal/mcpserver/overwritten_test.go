package mcpserver_test

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestAWriterIsToldOnceThatItsEditWasOverwritten(t *testing.T) {
	for name, c := range map[string]struct {
		writer   string
		as, next args
	}{
		"a client that never registered": {"tester", args{}, args{"identifier": "a.md"}},
		"an agent named in one call":     {"Ann", args{"agent_name": "Ann"}, args{"identifier": "a.md", "output_format": "json"}},
		"in a reply that is a failure":   {"tester", args{}, args{"identifier": "missing.md"}},
	} {
		t.Run(name, func(t *testing.T) {
			s, agent := start(t, map[string]string{"a.md": "- one\n"})
			c.as["identifier"], c.as["operation"], c.as["content"] = "a.md", "append", "- two"
			agent.call("edit_note", c.as)
			s.WriteFile("a.md", "- one\n- typed\n")
			s.Do("POST /v1/sync", nil).Want(200)

			other := connect(t, s, s.NewToken(`{"name": "other"}`))
			equal(t, strings.Contains(other.call("read_note", args{"identifier": "a.md"}).json, "overwritten"), "false")
			r := agent.try("read_note", c.next)
			var told struct {
				Edits []struct{ Revision uint64 } `json:"overwritten_edits"`
			}
			if err := json.Unmarshal([]byte(r.json), &told); err != nil || len(told.Edits) != 1 || !strings.Contains(r.text, "overwritten_edit") {
				t.Fatalf("%v\n%s\n%s", err, r.text, r.json)
			}
			r = agent.try("read_note", c.next)
			equal(t, strings.Contains(r.text+r.json, "overwritten"), "false")
			inbox := agent.call("fetch_inbox", args{"agent_name": c.writer}).Messages
			if len(inbox) != 1 || inbox[0].Kind != "overwritten_edit" || inbox[0].Path != "a.md" {
				t.Fatalf("the inbox has %+v", inbox)
			}

			agent.call("reapply_edit", args{"revision": told.Edits[0].Revision, "dismiss": true})
			equal(t, agent.call("list_problems", nil).Total, "0")
			agent.call("reapply_edit", args{"revision": told.Edits[0].Revision})
			equal(t, s.ReadFile("a.md"), "- one\n- typed\n- two\n")
		})
	}
}
