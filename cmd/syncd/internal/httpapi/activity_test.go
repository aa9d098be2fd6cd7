package httpapi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/engine"
)

func TestThePastOfAFileThatWasEditedMovedAndDeleted(t *testing.T) {
	s := daemontest.Start(t, files{"Pond.md": "frogs\n", "Plan.md": "[[Pond]]\n", "shut/Diary.md": "[[Pond]]\n"})
	write := func(by, route, body string) engine.Result {
		return daemontest.As[engine.Result](s.Do(route, body, "Syncd-Agent", by).Want(200))
	}
	first := daemontest.As[engine.Location](s.Do("GET /v1/locate/Pond", nil).Want(200))
	edit := write("Otter", "PUT /v1/notes/Pond.md", "newts\n")
	write("Wren", "PUT /v1/notes/Plan.md", "see [[Pond]]\n")
	move := write("Otter", "POST /v1/move", `{"from":"Pond.md","to":"Lake.md"}`)
	write("Otter", "PUT /v1/notes/Lake.md", "toads\n")
	guest := []string{"Authorization", "Bearer " + s.NewToken(`{"name":"guest","deny":["shut"]}`)}

	describe := func(route string, headers ...string) string {
		list := daemontest.As[engine.Activity](s.Do(route, nil, headers...).Want(200))
		text := fmt.Sprint(list.Total, list.Writers)
		for _, c := range list.Calls {
			text += fmt.Sprintf(" %s:%d/%d run %d after %d", c.First.Kind, c.Repairs, c.Changes, c.Run.Changes, c.Run.Earlier)
		}
		return text
	}
	for _, c := range [][2]string{
		{describe("GET /v1/activity?limit=2"), "4 [Otter Wren] updated:0/1 run 4 after 1 moved:2/3 run 4 after 1"},
		{describe("GET /v1/activity?limit=1&by=Otter"), "3 [Otter Wren] updated:0/1 run 5 after 0"},
		{describe("GET /v1/activity?limit=1&offset=1", guest...), "4 [Otter Wren] moved:1/2 run 3 after 1"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}

	call := func(revision uint64, headers ...string) []engine.ChangeDiff {
		return daemontest.As[engine.CallChanges](s.Do(fmt.Sprint("GET /v1/activity/call?revision=", revision), nil, headers...).Want(200)).Changes
	}
	if got := call(edit.Revision); len(got) != 1 || got[0].Now != "Lake.md" || !strings.Contains(got[0].Diff, "-frogs\n+newts\n") {
		t.Errorf("the edit: %+v", got)
	}
	if got := call(move.Revision, guest...); len(got) != 2 || got[0].Kind != "moved" || !strings.Contains(got[1].Diff, "+see [[Lake]]") {
		t.Errorf("the move, for a guest: %+v", got)
	}

	var items []string
	undo := fmt.Sprintf(`{"by":"Otter","since":%d}`, edit.Revision-1)
	for _, item := range daemontest.As[engine.Result](s.Do("POST /v1/undo?dry_run=true&itemize=true", undo, guest...).Want(200)).Items {
		items = append(items, fmt.Sprintf("%s %s>%s %t %t", item.Kind, item.From, item.Path, item.Repair, strings.Contains(item.Diff, "-toads\n+frogs\n")))
	}
	if want := []string{"updated >Plan.md true false", "moved Lake.md>Pond.md false true"}; !slices.Equal(items, want) {
		t.Errorf("the undo's items are %q, want %q", items, want)
	}

	locate := func(route string) engine.Location {
		return daemontest.As[engine.Location](s.Do("GET /v1/locate/"+route, nil).Want(200))
	}
	if at := locate("Pond.md"); at.Path != "Lake.md" || at.ID != first.ID {
		t.Errorf("by its old path: %+v", at)
	}
	if at := locate(fmt.Sprint("Plan.md?lasting=", first.ID)); at.Path != "Lake.md" {
		t.Errorf("by its lasting id: %+v", at)
	}
	write("Wren", "DELETE /v1/notes/Lake.md", "")
	if at := locate("Pond.md"); at.Path != "Lake.md" || !at.Deleted || at.By != "Wren" {
		t.Errorf("once deleted: %+v", at)
	}
	var kinds []string
	for _, entry := range daemontest.As[engine.Timeline](s.Do("GET /v1/timeline/Lake.md", nil).Want(200)).Entries {
		kinds = append(kinds, entry.Kind)
	}
	if want := []string{"deleted", "updated", "moved", "updated", "created"}; !slices.Equal(kinds, want) {
		t.Errorf("the timeline is %q, want %q", kinds, want)
	}
}

func TestAFolderIsListedByItsSpellingAndByKind(t *testing.T) {
	s := daemontest.Start(t, files{"proj/a.md": "", "proj/b.png": "", "proj/sub/c.png": "", "Proj/d.png": ""})
	for query, want := range map[string]string{"folder=proj&only=folders": "proj/sub", "folder=proj&only=attachments": "proj/b.png", "folder=Proj": "Proj/d.png"} {
		if nodes := daemontest.As[engine.FolderList](s.Do("GET /v1/folders?"+query, nil).Want(200)).Nodes; len(nodes) != 1 || nodes[0].Path != want {
			t.Errorf("%s: got %v, want %s", query, nodes, want)
		}
	}
}

func TestAWordThatIsBeingTypedMatchesLongerOnesAndKeepsTheTitleRule(t *testing.T) {
	s := daemontest.Start(t, files{"Meetings.md": "x", "Meetings Template.md": "meetings meetings", "Films.md": "sci-fi of 2023"})
	for query, want := range map[string]string{"Meetings": "Meetings.md", "202": "Films.md", "sci-f": "Films.md", "meetings+temp": "Meetings Template.md"} {
		if hits := daemontest.As[engine.SearchResult](s.Do("GET /v1/search?typing=true&q="+query, nil).Want(200)).Hits; len(hits) == 0 || hits[0].Path != want {
			t.Errorf("%s: got %v, want %s first", query, hits, want)
		}
	}
}
