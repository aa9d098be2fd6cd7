package engine

import (
	"fmt"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
)

func TestAClockThatJumpsLosesNothing(t *testing.T) {
	const year = 365 * 24 * time.Hour
	var off atomic.Int64
	v := layVault(t, map[string]string{"api.md": "start\n", "typed.md": "start"})
	v.seams.now = func() time.Time { return time.Now().Add(time.Duration(off.Load())) }
	v.open()
	start, written, typed := v.revision(), "start\n", []string{"start"}
	appendOnce := func(i int) {
		ops := []Op{{Op: "append", Content: fmt.Sprint("line ", i)}}
		_, err := v.Write(t.Context(), Caller{Name: "bot"}, Patch{ID: "api", Ops: ops}, WriteOptions{IdempotencyKey: fmt.Sprint(i)})
		v.must(err)
	}
	// Back to 1970 and before, ahead, and right again, each with a restart.
	jumps := []time.Duration{-time.Hour, -time.Since(time.Unix(0, 0)), -80 * year, 10 * year, 30 * time.Second, 0}
	for i, jump := range jumps {
		off.Store(int64(jump))
		appendOnce(i)
		written += fmt.Sprintln("line", i)
		typed = append([]string{fmt.Sprint("save", i)}, typed...) // of one size, so that only times tell them apart
		v.write("typed.md", typed[0])
		v.settle()
		v.upkeep.Prune(history.Retention{MaxAge: 90 * 24 * time.Hour, MaxBytes: 1 << 30}, time.Minute)
		v.reopen()
		v.agree()
		if s := v.Status(owner); s.State != "ready" || s.Revision != start+2*uint64(i+1) {
			t.Fatalf("with the clock off by %v: %+v", jump, s)
		}
	}
	for i := range jumps {
		appendOnce(i)
	}
	wantStrings(t, []string{v.read("api.md")}, written)
	wantStrings(t, v.versions("typed"), typed...)
	v.do(owner, Undo{By: "bot", Since: start})
	wantStrings(t, []string{v.read("api.md")}, "start\n")
}

func TestEveryPageCountsTimesFromTheFirst(t *testing.T) {
	start := time.Date(2026, 3, 10, 23, 59, 50, 0, time.Local)
	var passed atomic.Int64
	const task = "- [ ] water 📅 2026-03-10\n"
	v := layVault(t, map[string]string{"a.md": task, "b.md": task})
	for path := range v.disk() {
		v.must(os.Chtimes(v.abs(path), start, start))
	}
	v.seams.now = func() time.Time { return start.Add(time.Duration(passed.Load())) }
	v.open()
	for name, list := range map[string]func(Page) (Paged, error){
		"search": func(page Page) (Paged, error) {
			r, err := v.Search(t.Context(), owner, SearchRequest{Page: page, Query: "modified:10s"})
			return r.Paged, err
		},
		"tasks": func(page Page) (Paged, error) {
			r, err := v.Tasks(t.Context(), owner, TasksRequest{Page: page, Query: "due:today"})
			return r.Paged, err
		},
	} {
		passed.Store(0)
		first, err := list(Page{Limit: 1})
		v.must(err)
		passed.Store(int64(20 * time.Second))
		second, err := list(Page{Limit: 1, Cursor: first.NextCursor})
		v.must(err)
		anew, err := list(Page{Limit: 1})
		v.must(err)
		if first.Total != 2 || second.Total != 2 || anew.Total != 0 {
			t.Errorf("%s: the pages count %d and %d, and a new list %d", name, first.Total, second.Total, anew.Total)
		}
	}
}
