package engine

import (
	"fmt"
	"testing"
)

func describeTask(k Task) string {
	return fmt.Sprintf("%s:%d [%s] %s", k.Path, k.Line, k.Status, k.Text)
}

func TestTasksAreFiltered(t *testing.T) {
	v := newVault(t, garden)
	for _, c := range []struct {
		caller Caller
		req    TasksRequest
		want   string
	}{
		{Caller{}, TasksRequest{Status: "done"}, "Brook.md:7 [-] dam; Pond.md:10 [x] dig ^dug"},
		{Caller{}, TasksRequest{Status: "todo"}, "Pond.md:9 [ ] dredge; Private/Diary.md:5 [ ] confess; Shed.md:2 [ ] oil"},
		{Caller{}, TasksRequest{Query: "tag:wild OR saw"}, "Brook.md:7 [-] dam; Shed.md:2 [ ] oil"},
		{Caller{}, TasksRequest{Query: "dredging"}, "Pond.md:9 [ ] dredge"},
		{Caller{}, TasksRequest{Query: "dredga~ OR oi*"}, "Pond.md:9 [ ] dredge; Shed.md:2 [ ] oil"},
		{Caller{}, TasksRequest{Query: "tag:water task:dig"}, "Pond.md:10 [x] dig ^dug"},
		{Caller{}, TasksRequest{Query: "shed"}, "Shed.md:2 [ ] oil"},
		{Caller{}, TasksRequest{Query: "dredge dig"}, ""},
		{outsider, TasksRequest{Status: "todo"}, "Pond.md:9 [ ] dredge; Shed.md:2 [ ] oil"},
		{outsider, TasksRequest{Query: "confess"}, ""},
	} {
		list, err := v.Tasks(t.Context(), c.caller, c.req)
		wantList(t, list.Tasks, err, describeTask, c.want)
	}
	_, err := v.Tasks(t.Context(), Caller{}, TasksRequest{Status: "later"})
	wantRefusal(t, err, CodeInvalidRequest)
	_, err = v.Tasks(t.Context(), Caller{}, TasksRequest{Query: "/(/"})
	wantRefusal(t, err, CodeInvalidQuery)
}

func TestPagesOfTasksHoldOneRevision(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "- [ ] 1\n- [ ] 2\n- [ ] 3\n"})
	first, err := v.Tasks(t.Context(), Caller{}, TasksRequest{Page: Page{Limit: 2}})
	wantList(t, first.Tasks, err, describeTask, "a.md:1 [ ] 1; a.md:2 [ ] 2")
	v.write("a.md", "none left")
	v.sync()
	second, err := v.Tasks(t.Context(), Caller{}, TasksRequest{Page: Page{Limit: 2, Cursor: first.NextCursor}})
	wantList(t, second.Tasks, err, describeTask, "a.md:3 [ ] 3")
	if second.Total != 3 || second.Revision != first.Revision || second.NextCursor != "" {
		t.Errorf("after %+v came %+v", first.Paged, second.Paged)
	}
}
