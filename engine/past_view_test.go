package engine

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
)

func TestAFilesPastIsThatOfTheRevisionThatIsAsked(t *testing.T) {
	for name, c := range map[string]struct {
		writes  []Write
		refused bool
	}{
		"edited":                    {writes: []Write{put("a.md", "4\n"), put("a.md", "5\n")}},
		"deleted":                   {writes: []Write{Delete{ID: "a.md"}}},
		"deleted and made again":    {writes: []Write{Delete{ID: "a.md"}, put("a.md", "4\n")}},
		"moved":                     {writes: []Write{Move{From: "a.md", To: "b.md"}}, refused: true},
		"moved, and its path taken": {writes: []Write{Move{From: "a.md", To: "b.md"}, put("a.md", "other\n")}, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, map[string]string{"a.md": "1\n"})
			v.do(owner, put("a.md", "2\n"))
			v.do(owner, put("a.md", "3\n"))
			held, err := v.View(t.Context(), owner)
			v.must(err)
			defer held.Close()
			first, err := v.History(t.Context(), owner, HistoryRequest{Page: Page{Limit: 1}, ID: "a.md"})
			v.must(err)
			ask := func() (answers string, errs [3]error) {
				var list VersionList
				var line Timeline
				var diff string
				list, errs[0] = v.History(t.Context(), owner, HistoryRequest{Page: Page{Cursor: first.NextCursor}, ID: "a.md"})
				line, errs[1] = held.Timeline(t.Context(), HistoryRequest{ID: "a.md"})
				diff, errs[2] = held.Diff(t.Context(), "a.md", "", "")
				return fmt.Sprintf("%+v\n%+v\n%s", list, line, diff), errs
			}
			before, _ := ask()
			for _, w := range c.writes {
				v.do(owner, w)
			}
			after, errs := ask()
			if c.refused {
				for _, err := range errs {
					wantCode(t, err, CodeRevisionConflict)
				}
			} else if v.must(errors.Join(errs[:]...)); after != before || !strings.Contains(after, "-2\n+3\n") {
				t.Errorf("before:\n%s\nafter:\n%s", before, after)
			}
		})
	}
}

func TestANoteThatComesBackIsStillDeletedInAnOlderView(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "1\n"})
	v.do(owner, Delete{ID: "a.md"})
	held, err := v.View(t.Context(), owner)
	v.must(err)
	defer held.Close()
	v.do(owner, put("a.md", "2\n"))
	list, err := held.History(t.Context(), HistoryRequest{ID: "a.md"})
	if v.must(err); !list.Deleted || len(list.Versions) != 1 {
		t.Errorf("%+v", list)
	}
}

func TestACallDoesNotTellWhereAFileWentOutOfScope(t *testing.T) {
	v, guest := newVault(t, map[string]string{"open/a.md": "text\n"}), Caller{Name: "guest", Allow: []string{"open"}}
	v.rename("open/a.md", "shut/hidden name.md")
	v.settle()
	call, err := v.Call(t.Context(), guest, CallRequest{Revision: 1})
	if v.must(err); len(call.Changes) != 1 || strings.Contains(fmt.Sprint(call), "hidden") {
		t.Errorf("%+v", call)
	}
}

func TestAnOfferToCreateDoesNotTellOfAHiddenNote(t *testing.T) {
	v, guest := newVault(t, map[string]string{"shut/Layoffs.md": ""}), Caller{Name: "guest", Deny: []string{"shut"}}
	for _, target := range []string{"Layoffs", "Picnic"} {
		list, err := v.Actions(t.Context(), guest, Editing{Path: "n.md", Text: "[[" + target + "]]"})
		if v.must(err); len(list.Actions) != 1 || list.Actions[0].Path != target+".md" {
			t.Errorf("%s: %+v", target, list.Actions)
		}
	}
}

func TestAFileOlderThanTheLogIsLocatedByItsOldPath(t *testing.T) {
	const age = 100 * 24 * time.Hour
	var ahead atomic.Int64
	v := layVault(t, map[string]string{"a.png": "picture"})
	v.seams.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	v.open()
	ahead.Store(int64(age))
	v.upkeep.Prune(history.Retention{MaxAge: age / 2, MaxBytes: 1 << 30}, age)
	v.do(owner, Move{From: "a.png", To: "b.png"})
	if at, err := v.Locate(t.Context(), owner, LocateRequest{ID: "a.png"}); err != nil || at.Path != "b.png" {
		t.Errorf("%+v, %v", at, err)
	}
}

func TestAReviewsPagesKeepTheStartOfTheFirst(t *testing.T) {
	var ahead atomic.Int64
	v := layVault(t, nil)
	v.seams.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	v.open()
	v.do(reviewed, put("a.md", "a\n"))
	ahead.Store(int64(30 * time.Minute))
	v.do(reviewed, put("b.md", "b\n"))
	req := ReviewRequest{Page: Page{Limit: 1}, By: reviewed.Name, Since: "1h"}
	ahead.Store(int64(time.Hour - 10*time.Second))
	first, err := v.Review(t.Context(), owner, req)
	v.must(err)
	ahead.Store(int64(time.Hour + time.Second))
	req.Cursor = first.NextCursor
	second, err := v.Review(t.Context(), owner, req)
	if v.must(err); len(second.Files) != 1 || second.Files[0].Path != "b.md" || second.Since != first.Since {
		t.Errorf("%+v\n%+v", first, second)
	}
}
