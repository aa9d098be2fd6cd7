package engine

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
)

// afresh returns a write that can be made without using up w's content.
func afresh(w Write) Write {
	if upload, ok := w.(PutFile); ok {
		upload.Content = new(*upload.Content.(*strings.Reader))
		return upload
	}
	return w
}

// wantEveryVerb fails if a verb has no write among a test's examples.
func wantEveryVerb(t *testing.T, examples []Write) {
	t.Helper()
	found := map[string]bool{}
	for _, w := range examples {
		stored, err := EncodeWrite(afresh(w))
		if err != nil {
			t.Fatalf("%+v: %v", w, err)
		}
		found[strings.Trim(string(stored["action"]), `"`)] = true
	}
	for _, verb := range Verbs() {
		if !found[verb.Name] {
			t.Errorf("%s needs an example in this test", verb.Name)
		}
	}
}

// Each write would change or show what is hidden, if the owner made it. None has
// "hush" in it, so no reply may.
func TestNoVerbReachesPastAScope(t *testing.T) {
	const secret = "---\ntitle: Hush\nk: hush\n---\n# H\nword #tag hush\n"
	v := newVault(t, map[string]string{
		"open/a.md": "# H\nplain\n", "shut/n.md": secret, "shut/gone.md": secret, "shut/p.png": "hush", "shut/opened.md": "plain\n",
		"shut/c.canvas":              `{"nodes":[{"id":"1","type":"text","text":"word #tag hush"}]}`,
		"shut/b.base":                "filters: file.hasTag(\"tag\") && k == \"hush\"\n",
		".obsidian/daily-notes.json": `{"folder":"shut","template":"shut/n"}`,
	})
	deletion := v.do(owner, Delete{ID: "shut/gone.md"}).Revision
	// A note's past is hidden for as long as the note was.
	whileShut := v.do(owner, appendTo("shut/opened.md", "hush")).Revision
	v.do(owner, put("shut/opened.md", "plain\n"))
	v.do(owner, Move{From: "shut/opened.md", To: "open/opened.md"})
	ops := appendTo("", "x").Ops
	writes := []Write{
		Create{Title: "New", Folder: "shut"}, Create{Title: "New", Folder: "open", Template: "shut/n"},
		put("shut/n.md", "x"), appendTo("shut/n", "x"), appendTo("n", "x"), PatchDaily{Ops: ops},
		Delete{ID: "shut/n.md"}, Delete{ID: "shut", Folder: true},
		Move{From: "shut/n.md", To: "open/n.md"}, Move{From: "open/a.md", To: "shut/a.md"}, Move{From: "shut", To: "open/shut"},
		Restore{Path: "shut/gone.md"}, Restore{Path: "open/opened.md", Hash: hashOf("plain\nhush\n")},
		Undo{Revision: deletion}, Undo{By: "owner", FromStart: true}, Reapply{Revision: whileShut},
		Accept{Proposal: v.propose(appendTo("shut/n", "hush"))},
		PatchWhere{Query: "word", Ops: ops}, RenameTag{From: "tag", To: "t"}, RenameProperty{From: "k", To: "j"},
		RenameHeading{ID: "shut/n.md", Section: "H", To: "I"},
		Merge{From: "shut/n.md", Into: "open/a.md"}, Merge{From: "open/a.md", Into: "shut/n.md"},
		Extract{ID: "shut/n.md", Section: "H", To: "open/x"}, Extract{ID: "open/a.md", Section: "H", To: "shut/x"},
		PutFile{Path: "shut/p.png", Content: strings.NewReader("x"), IfMatch: "*"}, DeleteFile{Path: "shut/p.png"},
	}
	wantEveryVerb(t, writes)
	before := v.disk()
	for _, w := range writes {
		if r, err := v.Write(t.Context(), owner, afresh(w), WriteOptions{DryRun: true}); err != nil || r.Action == "unchanged" {
			t.Errorf("%T%+v would do nothing for the owner either: %v", w, w, err)
		}
		v.refuse(CodeReadOnly, Caller{Name: "reader", ReadOnly: true}, afresh(w))
		for _, c := range []Caller{{Allow: []string{"open"}}, {Deny: []string{"shut"}}, {Ignore: "/shut/"}, {Allow: []string{"open"}, Propose: true}} {
			c.Name = "guest"
			for _, o := range []WriteOptions{{DryRun: true, Itemize: true}, {}} {
				r, err := v.Write(t.Context(), c, afresh(w), o)
				reply, _ := json.Marshal([]any{r, err})
				if strings.Contains(strings.ToLower(string(reply)), "hush") || err == nil && r.Action != "unchanged" {
					t.Errorf("%T%+v by %+v: %s", w, w, c, reply)
				}
			}
		}
		if now := v.disk(); !maps.Equal(now, before) {
			t.Fatalf("%T%+v left %q", w, w, now)
		}
	}
}
