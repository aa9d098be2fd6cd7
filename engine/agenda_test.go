package engine

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

const tasksPlugin = ".obsidian/plugins/obsidian-tasks-plugin/data.json"

func firstWord(k Task) string { return strings.Fields(k.Text)[0] }

func TestTasksAreFoundAndSortedByTheirFields(t *testing.T) {
	in := func(days int) string { return time.Now().AddDate(0, 0, days).Format(time.DateOnly) }
	v := newVault(t, map[string]string{
		"A.md":         fmt.Sprintf("#home\n- [ ] week 📅 %s\n- [/] late 🔽 📅 %s\n- [ ] far ⏫ 📅 %s\n- [?] undated\n", in(7), in(-2), in(9)),
		"B.md":         fmt.Sprintf("- [ ] planned [scheduled:: %s] [priority:: highest]\n- [x] did 🛫 2020-12-31 ✅ %s\n- [-] dropped 📅 %s\n", in(2), in(-3), in(2)),
		"Private/C.md": "- [ ] secret 📅 2020-01-01\n",
	})
	for _, c := range []struct {
		req  TasksRequest
		want string
	}{
		{TasksRequest{Query: "due:<=+7d"}, "week; late; dropped"},
		{TasksRequest{Query: "due:<=+7d", Status: "open", Sort: "due"}, "late; week"},
		{TasksRequest{Query: "due:<today"}, "late"},
		{TasksRequest{Query: "due:(>today <+7d)"}, "dropped"},
		{TasksRequest{Query: "due:>today due:<+7d"}, "dropped"},
		{TasksRequest{Query: `due:"in 9 days" OR scheduled:+2d`}, "far; planned"},
		{TasksRequest{Query: "done:-3d start:2020-12"}, "did"},
		{TasksRequest{Query: "start:>2020"}, ""},
		{TasksRequest{Query: "priority:high"}, "far"},
		{TasksRequest{Query: "priority:>=HIGH"}, "far; planned"},
		{TasksRequest{Query: "priority:(low OR highest)"}, "late; planned"},
		{TasksRequest{Query: "tag:home -priority:low"}, "week; far; undated"},
		{TasksRequest{Query: "priority:normal due:none"}, "undated; did"},
		{TasksRequest{Query: "due:any late"}, "late"},
		{TasksRequest{Status: "open", Sort: "priority"}, "planned; far; week; undated; late"},
		{TasksRequest{Status: "open", Sort: "-due"}, "far; week; late; planned; undated"},
		{TasksRequest{Sort: "due", Page: Page{Limit: 2, Offset: 1}}, "dropped; week"},
	} {
		list, err := v.Tasks(t.Context(), outsider, c.req)
		wantList(t, list.Tasks, err, firstWord, c.want)
	}
	for query, want := range map[string]string{
		"due:<today": "A", "-due:<today": "B", "due:<today priority:high": "A", "task:(due:<today priority:high)": "", "due: late": "",
	} {
		if got := strings.Join(hitNames(searchFor(t, v.Engine, outsider, SearchRequest{Query: query})), " "); got != want {
			t.Errorf("%s finds %q, not %q", query, got, want)
		}
	}
	for _, query := range []string{"due:soon", "priority:urgent", "due:<", "due:()"} {
		_, err := v.Tasks(t.Context(), owner, TasksRequest{Query: query})
		wantRefusal(t, err, CodeInvalidQuery)
	}
	_, err := v.Tasks(t.Context(), owner, TasksRequest{Sort: "size"})
	wantRefusal(t, err, CodeInvalidRequest)
}

func TestTasksFollowThePluginsSettingsAsTheyChange(t *testing.T) {
	const mow = "- [ ] mow 🔁 every week 📅 2026-03-01\n"
	v := newVault(t, map[string]string{"a.md": "- [>] moved\n" + mow})
	open := func(want string) TaskList {
		t.Helper()
		list, err := v.Tasks(t.Context(), owner, TasksRequest{Status: "open"})
		wantList(t, list.Tasks, err, firstWord, want)
		return list
	}
	open("moved; mow")
	complete := Patch{ID: "a", Ops: []Op{{Op: "complete_task", Text: "mow"}}}

	v.write(tasksPlugin, "{")
	if list := open("moved; mow"); !strings.Contains(list.Tasks[0].Problem, "data.json") {
		t.Errorf("%+v", list.Tasks[0])
	}
	v.refuse(CodeInvalidRequest, owner, complete)

	v.write(tasksPlugin, `{"setDoneDate": false, "recurrenceOnNextLine": true, "statusSettings": {"customStatuses": [{"symbol": ">", "type": "CANCELLED"}]}}`)
	open("mow")
	v.do(owner, complete)
	if got := v.read("a.md"); got != "- [>] moved\n- [x] mow 🔁 every week 📅 2026-03-01\n- [ ] mow 🔁 every week 📅 2026-03-08\n" {
		t.Error(got)
	}
	if r := v.do(owner, Patch{ID: "a", Ops: []Op{{Op: "set_task", Line: 3, Status: "x"}}}); len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "line 3 recurs") {
		t.Errorf("a series ended with the warnings %q", r.Warnings)
	}
}

func TestFilesAreFoundByWordsOfTheirPath(t *testing.T) {
	v := newVault(t, map[string]string{"Maps/Étang nord.png": "p", "Maps/Beds.base": "views: []\n", "Maps/Etang.md": "", "Private/etang.png": "q"})
	for query, want := range map[string]string{"ETANG": "Maps/Étang nord.png", "nor maps": "Maps/Étang nord.png", ".base": "Maps/Beds.base", "etang beds": ""} {
		list, err := v.Files(t.Context(), outsider, FilesRequest{Query: query})
		wantList(t, list.Files, err, func(f File) string { return f.Path }, want)
	}
}
