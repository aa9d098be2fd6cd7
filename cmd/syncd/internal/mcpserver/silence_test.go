package mcpserver_test

import (
	"strings"
	"testing"
)

func TestAReplyThatCouldMisleadSaysWhy(t *testing.T) {
	_, c := start(t, map[string]string{"Kale.md": "# One\nk\n# Two\n", "Soil.md": "s\n", "d/x.md": "x\n", "d/y.md": "y\n"})
	for _, call := range []struct {
		tool string
		args args
		want string
	}{
		{"list_directory", args{"dir_name": "Nope"}, `No folder "Nope"`},
		{"list_directory", args{"page": 9}, "Page 9 is past the end"},
		{"read_note", args{"identifier": "Kale", "section": "One", "outline": true}, "of the whole note"},
		{"note_history", args{"identifier": "Kale", "diff": true}, "call again with the checksum"},
		{"search_notes", args{"query": "Kale Soil", "search_type": "title", "match": "any"}, "Notes found: 2"},
		{"search_notes", args{"query": "Kale Soil", "search_type": "title"}, "Notes found: 0"},
		{"delete_note", args{"identifier": "d", "is_directory": true}, "deleted: d/x.md; d/y.md"},
	} {
		if r := c.call(call.tool, call.args); !strings.Contains(r.text, call.want) {
			t.Errorf("%s %v: no %q in %s", call.tool, call.args, call.want, r.text)
		}
	}
}
