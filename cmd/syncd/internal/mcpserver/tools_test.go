package mcpserver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestSearchArguments(t *testing.T) {
	_, c := start(t, map[string]string{
		"a/Oak.md": "---\ntype: tree\nstatus: in progress\nheight: 30\ntags: [wood]\nodd: 'x\"] OR [y'\n---\ntall acorn\n- [fact] slow\n",
		"a/Elm.md": "---\ntype: tree\nstatus: progress\nheight: 9\nsown: 2020-03-01\n---\ntall samara [[Oak]]\n",
		"Moss.md":  "low, near the oak\n",
	})
	for _, tc := range []struct {
		args args
		want string
	}{
		{args{"query": "tall acorn"}, "Oak all"},
		{args{"query": "acorn samara"}, "Elm Oak any"},
		{args{"query": "acorn samara", "tags": "wood"}, "Oak any"},
		{args{"query": "tall AND NOT acorn"}, "Elm all"},
		{args{"query": "oak", "search_type": "title"}, "Oak all"},
		{args{"query": "memory://vault/a/*", "search_type": "permalink"}, "Elm Oak "},
		{args{"query": "a/*", "search_type": "permalink", "tags": []string{"#wood"}}, "Oak "},
		{args{"query": "acorn", "search_type": "hybrid"}, "Oak all"},
		{args{}, "Elm Moss Oak all"},
		{args{"note_types": `["tree"]`, "workspace": "w", "after_date": "2 days ago"}, "Elm Oak all"},
		{args{"note_types": "note"}, "Moss all"},
		{args{"status": "progress"}, "Elm all"},
		{args{"categories": "fact"}, "Oak all"},
		{args{"entity_types": "observation"}, "Oak all"},
		{args{"entity_types": "relation"}, "Elm all"},
		{args{"after_date": "2999-01-01"}, "all"},
		{args{"metadata_filters": `{"height": {"$gt": 10}}`}, "Oak all"},
		{args{"metadata_filters": args{"height": args{"$between": []int{9, 29}}}}, "Elm all"},
		{args{"metadata_filters": args{"height": args{"$in": []int{9, 30}}, "sown": args{"$lte": "2021-01-01"}}}, "Elm all"},
		{args{"metadata_filters": args{"odd": `x"] OR [y`}}, "Oak all"},
		{args{"query": "a/*", "searchType": "permalink", "page": "2", "page_size": 1.0}, "Oak "},
	} {
		r := c.call("search_notes", tc.args)
		var titles []string
		for _, hit := range r.Results {
			titles = append(titles, hit.Title)
		}
		slices.Sort(titles)
		if got := strings.Join(append(titles, r.Match), " "); got != tc.want {
			t.Errorf("%v: got %q, want %q", tc.args, got, tc.want)
		}
	}
	equal(t, strings.Contains(c.call("search_notes", args{"query": "acorn", "search_type": "hybrid"}).Notice, "not set up"), "true")
	c.refused("search_notes", args{"query": "acorn", "search_type": "vector"}, "capability_not_supported", `search_type="text"`)
	c.refused("search_notes", args{"metadata_filters": args{"a": args{"$near": 1}}}, "$between")
	c.refused("recent_activity", args{"timeframe": "soonish"}, "7d")
}

func TestEditOperations(t *testing.T) {
	const before = "# A\none\n## B\n- [ ] two\n# C\n"
	s, c := start(t, nil)
	for i, tc := range []struct {
		args args
		want string
	}{
		{args{"operation": "prepend", "content": "x"}, "x\n" + before},
		{args{"operation": "find_replace", "find_text": "o", "content": "", "expected_replacements": "2"}, "# A\nne\n## B\n- [ ] tw\n# C\n"},
		{args{"operation": "replace_section", "section": "A", "content": "x"}, "# A\nx\n# C\n"},
		{args{"operation": "replace_section", "section": "# A", "content": "x", "replace_subsections": "false"}, "# A\nx\n## B\n- [ ] two\n# C\n"},
		{args{"operation": "insert_before_section", "section": "C", "content": "# X"}, "# A\none\n## B\n- [ ] two\n# X\n# C\n"},
		{args{"operation": "insert_after_section", "section": "A", "content": 7}, "# A\n7\none\n## B\n- [ ] two\n# C\n"},
		{args{"operation": "set_task", "find_text": "two", "content": "x"}, "# A\none\n## B\n- [x] two\n# C\n"},
		{args{"operation": "append", "content": "", "metadata": `{"n": 1}`}, "---\nn: 1\n---\n" + before},
		{args{"operation": "delete_section", "section": "A", "dry_run": true}, before},
	} {
		path := fmt.Sprint(i, ".md")
		s.WriteFile(path, before)
		tc.args["identifier"] = path
		c.call("edit_note", tc.args)
		equal(t, strings.Replace(s.ReadFile(path), `"n"`, "n", 1), tc.want)
	}
	s.WriteFile("Hive one.md", before)
	c.refused("edit_note", args{"identifier": "Hive onne", "operation": "append", "content": "x"}, "not_found", "Hive one.md", "write_note")
	c.refused("edit_note", args{"identifier": "Hive one", "operation": "replace_section", "section": "Z", "content": "x"}, "## B (line 3)")
	c.refused("edit_note", args{"identifier": "Hive one", "operation": "replace_section", "section": "A"}, "needs content")
	c.refused("edit_note", args{"identifier": "Hive one", "operation": "append", "content": "x", "expected_hash": strings.Repeat("0", 64)}, "hash_mismatch", "read_note")
	c.refused("read_note", args{"identifier": "Hive one", "project": "nowhere"}, "list_memory_projects")
	c.refused("read_note", args{"identifier": "Hive one", "offset": "far"}, "offset must be a whole number")
	equal(t, s.ReadFile("Hive one.md"), before)
}

func TestTagsAndFoldersAsModelsSendThem(t *testing.T) {
	_, c := start(t, nil)
	for i, tags := range []any{`["oak","elm"]`, "oak, elm", "['oak', 'elm']", []string{"#oak", "elm"}} {
		r := c.call("write_note", args{"title": i, "folder": "/a/", "content": "x", "tags": tags, "overwrite": "False", "metadata": nil})
		equal(t, r.FilePath, fmt.Sprintf("a/%d.md", i))
		equal(t, strings.Contains(c.call("read_note", args{"identifier": "memory://vault/" + r.Permalink}).json, `"tags":["oak","elm"]`), "true")
	}
	equal(t, c.call("move_note", args{"identifier": "a/0", "destination_folder": "/"}).FilePath, "0.md")
	equal(t, c.call("move_note", args{"identifier": "a", "destination_path": "b", "is_directory": true}).Moved, "true")
	c.call("delete_note", args{"identifier": "b/", "is_directory": true})
	equal(t, c.call("list_directory", args{"dir_name": "/", "depth": 3}).Total, "1")
	c.call("undo_changes", args{"by": "tester", "timeframe": "1h"})
	equal(t, c.call("list_directory", nil).Total, "0")
}

func TestUndoDoesNotTakeABlankTimeframeForAllTime(t *testing.T) {
	_, c := start(t, nil)
	c.call("write_note", args{"title": "Plan", "content": "x"})
	for _, blank := range []string{"", " "} {
		c.refused("undo_changes", args{"by": "tester", "timeframe": blank}, "both by and timeframe")
	}
	c.call("read_note", args{"identifier": "Plan"})
}

func TestALongNoteComesInPartsThatAddUp(t *testing.T) {
	body := "# One\n" + strings.Repeat("a line\n", 6000) + "# Two\n" + strings.Repeat("語", 30000)
	_, c := start(t, map[string]string{"Long.md": body})
	r := c.call("read_note", args{"identifier": "Long"})
	equal(t, len(r.Outline), "2")
	whole := r.Content
	for ; r.Truncated && len(whole) < len(body); whole += r.Content {
		equal(t, []bool{len(r.text) < 34<<10, strings.Contains(r.Next, fmt.Sprint("offset=", len(whole)))}, "[true true]")
		r = c.call("read_note", args{"identifier": "Long", "offset": len(whole)})
	}
	equal(t, whole == body, "true")
}

func TestEachListedResourceIsItsOwnNote(t *testing.T) {
	files := map[string]string{"a.md": "top", "vault/a.md": "nested", "50% #1 (é)+.md": "odd", "b%20c.md": "escaped", "b c.md": "spaced"}
	_, c := start(t, files)
	seen := 0
	for r, err := range c.Resources(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		got, err := c.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: r.URI})
		if seen++; err != nil || got.Contents[0].Text != files[r.Name] {
			t.Errorf("%s: %v %+v", r.URI, err, got)
		}
	}
	equal(t, seen, "5")
}

func TestALeaseStopsEveryOtherWriter(t *testing.T) {
	s, holder := start(t, map[string]string{"held/A.md": "see [[Free]]\n", "Free.md": "x\n"})
	other := connect(t, s, s.Token)
	name := holder.call("register_agent", args{"project_key": s.Dir, "program": "p", "model": "m"}).Name
	holder.call("file_reservation_paths", args{"paths": "held", "reason": "tidying"})
	for tool, a := range map[string]args{
		"edit_note":   {"identifier": "held/A", "operation": "append", "content": "x"},
		"write_note":  {"title": "B", "directory": "HELD", "content": "x"},
		"delete_note": {"identifier": "held", "is_directory": true},
		"move_note":   {"identifier": "Free", "destination_path": "Other.md"}, // by link repair
	} {
		other.refused(tool, a, "reserved", name, "tidying")
	}
	equal(t, s.Do("PUT /v1/notes/held/A.md", "x").WantProblem(423, "reserved").Holder, name)
	holder.call("edit_note", args{"identifier": "held/A", "operation": "append", "content": "mine"})
	equal(t, other.call("note_history", args{"identifier": "held/A"}).Versions[0].By, name)

	s.WriteFile("held/A.md", "an editor's\n")
	s.Do("POST /v1/sync", nil).Want(200)
	equal(t, other.call("list_problems", args{"kind": "reserved_edit"}).Total, "1")
	equal(t, strings.Contains(holder.call("fetch_inbox", nil).text, "held/A.md"), "true")
	other.call("register_agent", args{"name": "Other"})
	other.refused("force_release_file_reservation", args{"file_reservation_id": "1"}, "still shows recent activity")
	equal(t, holder.call("release_file_reservations", nil).Released, "1")
	other.call("delete_note", args{"identifier": "held/A"})
}
