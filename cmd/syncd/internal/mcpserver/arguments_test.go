package mcpserver_test

import (
	"strings"
	"testing"
)

func TestACallThatReplacesOrDeletesRefusesWhatItWouldIgnore(t *testing.T) {
	s, c := start(t, map[string]string{"X.md": "root\n", "Y.md": "other\n", "Plan.md": "one\n"})
	edited := c.call("edit_note", args{"identifier": "Plan", "operation": "append", "content": "two"})
	for _, tc := range []struct {
		tool string
		args args
		want string
	}{
		{"undo_changes", args{"by": "tester", "timeframe": "1h", "identifier": "X.md"}, "does not take identifier"},
		{"delete_note", args{"identifier": "X", "preview": true}, "dry_run"},
		{"delete_note", args{"identifier": "X", "path": "Y.md"}, "identifier and path"},
		{"delete_note", args{"identifier": "X", "dry_run": false, "dryRun": true}, "dryRun and dry_run"},
		{"write_note", args{"title": "X", "content": "x", "path": "Projects/X.md", "overwrite": "true"}, "directory"},
		{"move_note", args{"identifier": "X", "destination_path": "Z", "update_links": false}, "does not take update_links"},
		{"edit_note", args{"identifier": "X", "operation": "find_replace", "find_text": "root", "content": "", "lines": "2-3"}, "does not take lines"},
		{"restore_note", args{"identifier": "Plan", "checksum": edited.Checksum, "expected_hash": "0"}, "does not take expected_hash"},
	} {
		c.refused(tc.tool, tc.args, "invalid_request", "nothing was changed", tc.want)
	}
	equal(t, s.ReadFile("X.md")+s.ReadFile("Y.md")+s.ReadFile("Plan.md"), "root\nother\none\ntwo\n")
}

func TestHarmlessArgumentsAreTolerated(t *testing.T) {
	_, c := start(t, map[string]string{"X.md": "root\n"})
	equal(t, strings.Contains(c.call("read_note", args{"identifier": "X", "page": 1}).text, "mean nothing here: page"), "true")
	c.call("write_note", args{"title": "New", "content": "x", "mood": "calm", "overwrite": false})
	c.call("write_note", args{"title": "New", "content": "y", "overwrite": true, "entity_type": "note", "folder": "", "directory": "/"})
	c.call("edit_note", args{"identifier": "New", "operation": "find_replace", "old_text": "\ny", "new_content": "\nz"})
	c.call("delete_note", args{"identifier": "New", "path": "New", "workspace": "w", "project_id": "", "a": nil, "b": " ", "c": []int{}, "d": args{}})
}

func TestOtherSpellingsOfAnArgumentCount(t *testing.T) {
	s, c := start(t, map[string]string{"X.md": "one\n"})
	for _, spelling := range []string{"dryrun", "dry-run", "DryRun"} {
		c.call("delete_note", args{"identifier": "X", spelling: true})
	}
	first := c.call("read_note", args{"identifier": "X"}).Checksum
	c.call("edit_note", args{"identifier": "X", "operation": "append", "content": "two"})
	c.call("delete_note", args{"identifier": "X"})
	c.call("restore_note", args{"identifier": "X.md", "hash": first})
	equal(t, s.ReadFile("X.md"), "one\n")
}
