package engine

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestANoteStartsAsATemplate(t *testing.T) {
	v := diary(t, map[string]string{
		".obsidian/templates.json": `{"folder": "Forms", "timeFormat": "h a"}`,
		"Forms/Book.md":            "---\npermalink: forms/book\ncreated: {{date}} # {{title}}\naliases: [{{title}}, b]\nabout: \"On {{title}}\"\nrating:\ntags:\n  - to-read\n---\n# {{title}}, {{time}}\n",
		"Forms/Work/Call.md":       "call\r\n", "Forms/A/Twin.md": "", "Forms/B/Twin.md": "", "Private/Hush.md": "hush\n",
	})
	v.do(owner, Create{
		Title: "Walden", Template: "book", Content: "---\ntags: [pond]\nyear: 1854\n---\nGood.", Tags: []string{"old"},
		Properties: map[string]json.RawMessage{"rating": []byte("7")},
	})
	n, err := v.Read(t.Context(), owner, ReadRequest{ID: "Walden"})
	v.must(err)
	const want = `{"created":"2026-03-10","aliases":["Walden","b"],"about":"On Walden","rating":7,"tags":["to-read","pond","old"],"year":1854,"title":"Walden","permalink":"walden"}`
	if string(n.Properties) != want || n.Body != "# Walden, 9 am\nGood.\n" {
		t.Errorf("%s\n%q", n.Properties, n.Body)
	}

	for _, title := range []string{`Dune: "part", [two] #2`, "{{date}}", "- it's \\"} {
		n, err := v.Read(t.Context(), owner, ReadRequest{ID: v.do(owner, Create{Title: title, Template: "Forms/Book.md"}).Path})
		var got struct {
			Aliases []string
			About   string
		}
		v.must(err)
		if json.Unmarshal(n.Properties, &got) != nil || !slices.Equal(got.Aliases, []string{title, "b"}) || got.About != "On "+title {
			t.Errorf("the title %s gave\n%s", title, n.Content)
		}
	}

	v.do(owner, Create{Title: "Ann", Template: "Call"})
	v.wantText("Ann.md", "---\r\ntitle: Ann\r\npermalink: ann\r\n---\r\ncall\r\n")
	v.refuse(CodeAmbiguous, owner, Create{Title: "X", Template: "Twin"})
	v.refuse(CodeNotFound, owner, Create{Title: "X", Template: ".obsidian/templates.json"})
	if refusal := v.refuse(CodeNotFound, outsider, Create{Title: "X", Template: "Private/Hush"}); len(refusal.Candidates) != 4 {
		t.Error(refusal.Candidates)
	}
	v.agree()
}
