package mcpserver_test

import (
	"strings"
	"testing"
)

func TestRenameTagChangesEveryNoteAndOneUndoTakesItBack(t *testing.T) {
	const before = "#tree/oak `#tree`\n---\ntags: [tree]\n---\n"
	s, c := start(t, map[string]string{"a.md": "#tree/oak `#tree`\n", "b.md": "---\ntags: [tree]\n---\n"})
	both := func() string { return s.ReadFile("a.md") + s.ReadFile("b.md") }

	if dry := c.call("rename_tag", args{"tag": "tree", "new_tag": "wood", "dry_run": true}); !strings.Contains(dry.text, "+tags: [wood]") {
		t.Errorf("a dry run said %q", dry.text)
	}
	c.refused("rename_tag", args{"tag": "tree", "new_tag": "two words"}, "invalid_request")
	c.refused("rename_tag", args{"tag": "tree", "new_tag": "wood", "folder": "f"}, "does not take folder")
	equal(t, c.call("rename_tag", args{"tag": "bush", "new_tag": "wood"}).Action, "unchanged")
	equal(t, both(), before)

	done := c.call("rename_tag", args{"tag": "#tree", "new_tag": "wood"})
	equal(t, both(), strings.Replace(strings.Replace(before, "#tree/", "#wood/", 1), "[tree]", "[wood]", 1))
	files, revision, _ := strings.Cut(done.text, "\nrevision: ")
	equal(t, files, "updated (2 in all): a.md; b.md")
	c.call("undo_changes", args{"revision": revision})
	equal(t, both(), before)
}
