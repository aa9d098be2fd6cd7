package mcpserver_test

import (
	"strings"
	"testing"
)

func TestEachRefactoringAndItsQueriesThroughTheTools(t *testing.T) {
	s, c := start(t, map[string]string{
		"a.md": "---\nk: 1\n---\n# A\n## Fish\ncarp\ncarp\n", "Log.md": "---\nk: 1\nj: 2\n---\n[[a#Fish]]\n", "c.md": "the log\n", "p.png": "p",
	})
	says := func(tool string, a args, words string) {
		t.Helper()
		if r := c.call(tool, a); !strings.Contains(r.text, words) {
			t.Errorf("%s %v: no %q in %s", tool, a, words, r.text)
		}
	}
	says("list_backlinks", args{"identifier": "Log", "unlinked": true}, "c.md:1: the log")
	says("list_problems", args{"kind": "unused_attachment"}, "- p.png")
	says("search_notes", args{"query": "carp", "all_lines": true}, "6: carp\n  7: carp")
	says("delete_note", args{"identifier": "a", "dry_run": true}, "breaks links in other notes (1 in all): Log.md:5 (a#Fish)")

	c.refused("refactor", args{"operation": "split", "identifier": "a", "to": "b"}, "use rename_heading")
	c.refused("refactor", args{"operation": "merge", "identifier": "a", "section": "Fish", "to": "c"}, "would ignore section")
	says("refactor", args{"operation": "rename_heading", "identifier": "a", "section": "Fish", "to": "Carp"}, "Log.md")
	says("refactor", args{"operation": "extract", "identifier": "a", "section": "Carp", "to": "n", "leave": "none"}, "created: n.md")
	says("refactor", args{"operation": "merge", "identifier": "n", "to": "memory://c"}, "updated: c.md")
	says("refactor", args{"operation": "rename_property", "identifier": "k", "to": "j"}, "Log.md: it has both")
	equal(t, s.ReadFile("a.md")+s.ReadFile("c.md"), "---\nj: 1\n---\n# A\nthe log\n\n## Carp\ncarp\ncarp\n")
	equal(t, s.ReadFile("Log.md"), "---\nk: 1\nj: 2\n---\n[[c#Carp]]\n")
}
