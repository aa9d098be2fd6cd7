package engine

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"
)

// It works on a copy of the demo vault, or of the folder in SYNCD_TEST_VAULT.
func TestTheTasksOfAVault(t *testing.T) {
	v := layVault(t, nil)
	v.must(os.CopyFS(v.dir, os.DirFS(cmp.Or(os.Getenv("SYNCD_TEST_VAULT"), "../fixtures/demo"))))
	v.open()
	var tasks []Task
	for page := (Page{Limit: 1000}); ; {
		list, err := v.Tasks(t.Context(), owner, TasksRequest{Page: page})
		v.must(err)
		if tasks, page.Cursor = append(tasks, list.Tasks...), list.NextCursor; page.Cursor == "" {
			break
		}
	}
	var plainReading []*regexp.Regexp
	for _, field := range []string{`[📅📆🗓]|[\[(] *due::`, `[⏳⌛]|[\[(] *scheduled::`, `🛫|[\[(] *start::`, `✅|[\[(] *completion::`} {
		plainReading = append(plainReading, regexp.MustCompile(`.*(?:`+field+`)\x{FE0F}?[ \x{A0}]*(\d{4}-\d\d-\d\d)`))
	}
	code := regexp.MustCompile("`[^`]*`")

	var dated, dates, impossible, recurring, done, continued, refused int
	for _, k := range slices.Backward(tasks) { // so that a new line moves none that is still to come
		text, before := code.ReplaceAllString(k.Text, ""), dates+impossible
		for i, got := range []TaskField{k.Due, k.Scheduled, k.Start, k.Done} {
			want := ""
			if m := plainReading[i].FindStringSubmatch(text); m != nil {
				if _, err := time.Parse(time.DateOnly, m[1]); err == nil {
					want = m[1]
					dates++
				} else if impossible++; k.Problem == "" {
					t.Errorf("%s has no problem", describeTask(k))
				}
			}
			if string(got) != want {
				t.Errorf("%s has the date %q, not %q", describeTask(k), got, want)
			}
		}
		if dates+impossible > before {
			dated++
		}
		if k.Recurrence == "" {
			continue
		}
		// One that is done is opened first, so that its rule is tried too.
		ops := []Op{{Op: "set_task", Line: k.Line, Status: "/"}, {Op: "complete_task", Line: k.Line}}
		if recurring++; k.State == "done" {
			done++
		}
		if _, err := v.Write(t.Context(), owner, Patch{ID: k.Path, Ops: ops}, WriteOptions{}); err != nil {
			refused++
			t.Logf("%s: %s", describeTask(k), wantCode(t, err, CodeInvalidRequest).Detail)
			continue
		}
		n, err := v.Read(t.Context(), owner, ReadRequest{ID: k.Path})
		v.must(err)
		if !slices.ContainsFunc(n.Tasks, func(next Task) bool {
			was, now := cmp.Or(k.Due, k.Scheduled, k.Start), cmp.Or(next.Due, next.Scheduled, next.Start)
			return next.Line == k.Line && next.Status == " " && next.Recurrence == k.Recurrence && next.Done == "" && (was == "" || now > was)
		}) {
			t.Errorf("%s has no next occurrence in its place", describeTask(k))
		}
		continued++
	}
	if dated == 0 || recurring == 0 {
		t.Error("the vault has no dated or no recurring task")
	}
	t.Logf("%d tasks; %d dated, with %d dates and %d impossible ones; %d recur (%d done already): %d go on, %d are refused",
		len(tasks), dated, dates, impossible, recurring, done, continued, refused)
}
