package mcpserver_test

import (
	"fmt"
	"testing"
)

func TestAnEditKeepsToWhatNarrowsIt(t *testing.T) {
	const before = "# A\nx\n## B\n- [ ] t\n# C\nx\n# C\nx\n- [ ] t\n"
	s, c := start(t, nil)
	for i, tc := range []struct {
		args          args
		want, refusal string
	}{
		{args: args{"operation": "delete_section", "section": "A", "replace_subsections": false}, want: before[6:]},
		{args: args{"operation": "append", "section": "A", "content": "y", "replace_subsections": false}, want: "# A\nx\ny\n" + before[6:]},
		{args: args{"operation": "find_replace", "find_text": "x", "content": "y", "section": "C", "occurrence": 2}, want: "# A\nx\n## B\n- [ ] t\n# C\nx\n# C\ny\n- [ ] t\n"},
		{args: args{"operation": "set_task", "find_text": "t", "content": "x", "occurrence": 2}, want: "# A\nx\n## B\n- [ ] t\n# C\nx\n# C\nx\n- [x] t\n"},
		// Some models fill in every argument.
		{args: args{"operation": "append", "content": "y", "section": " ", "find_text": "", "expected_replacements": 1, "occurrence": 1, "replace_subsections": false}, want: before + "\ny\n"},
		{args: args{"operation": "delete_section", "section": "A", "content": "", "expected_replacements": 0, "replace_subsections": true}, want: before[19:]},

		{args: args{"operation": "replace_section", "section": "A", "find_text": "x", "content": "y"}, refusal: "find_text"},
		{args: args{"operation": "delete_section", "section": "A", "content": "x"}, refusal: "content"},
		{args: args{"operation": "set_task", "section": "A", "find_text": "t", "content": "x", "occurrence": 2}, refusal: "section"},
		{args: args{"operation": "delete_section", "section": "^k", "replace_subsections": false}, refusal: "replace_subsections"},
		{args: args{"operation": "set_metadata", "metadata": args{"a": 1}, "content": "y"}, refusal: "content"},
		{args: args{"operation": "append", "content": "y", "expected_replacements": 2}, refusal: "expected_replacements"},
		{args: args{"operation": "find_replace", "find_text": "x", "content": "y", "expected_replacements": 3, "occurrence": 1}, refusal: "occurrence"},
		{args: args{"operation": "find_replace", "find_text": "t", "content": "y", "section": "A", "replace_subsections": false}, refusal: "replace_subsections"},
	} {
		path := fmt.Sprint(i, ".md")
		s.WriteFile(path, before)
		if tc.args["identifier"] = path; tc.refusal == "" {
			c.call("edit_note", tc.args)
		} else {
			c.refused("edit_note", tc.args, "would ignore "+tc.refusal)
			tc.want = before
		}
		equal(t, s.ReadFile(path), tc.want)
	}
}

func TestOneEditReplacesAcrossTheVault(t *testing.T) {
	s, c := start(t, map[string]string{"x.md": "foo\n", "y.md": "foo food\n", "z.md": "FOO\n"})
	c.call("edit_note", args{"where": "/foo/", "operation": "find_replace", "find_text": `f(o+)`, "content": "z${1}", "all": true, "regex": true})
	equal(t, s.ReadFile("x.md")+s.ReadFile("y.md")+s.ReadFile("z.md"), "zoo\nzoo zood\nFOO\n")
	c.refused("edit_note", args{"where": "zoo", "identifier": "x", "operation": "append", "content": "y"}, "either identifier")
	c.refused("edit_note", args{"operation": "append", "content": "y"}, "either identifier")
}

func TestAnEditAddsAndRemovesAnItem(t *testing.T) {
	s, c := start(t, map[string]string{"x.md": "---\nk: [a, b]\n---\n"})
	c.call("edit_note", args{"identifier": "x", "operation": "add_item", "metadata": args{"k": "c"}})
	c.call("edit_note", args{"identifier": "x", "operation": "remove_item", "metadata": args{"k": "a"}})
	equal(t, s.ReadFile("x.md"), "---\nk: [b, c]\n---\n")
	c.refused("edit_note", args{"identifier": "x", "operation": "add_item"}, "add_item needs metadata")
}
