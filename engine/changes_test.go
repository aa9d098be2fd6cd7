package engine

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/history"
	"github.com/syncd/syncd/engine/internal/slice"
)

func TestAPrunedLogIsListedWithoutAHiddenGap(t *testing.T) {
	const day = 24 * time.Hour
	var ahead atomic.Int64
	v := layVault(t, nil)
	v.seams.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	v.open()
	for _, path := range []string{"old1.md", "old2.md", "new1.md", "new2.md", "new3.md"} {
		if path == "new1.md" {
			ahead.Store(int64(40 * day))
		}
		v.do(owner, put(path, "x"))
	}
	list := func(req ChangesRequest) ([]string, Cursor, error) {
		page, err := v.Changes(t.Context(), owner, req)
		return slice.Map(page.Changes, func(c Change) string { return c.Path }), page.NextCursor, err
	}
	_, afterOne, err := list(ChangesRequest{Page: Page{Limit: 1}})
	v.must(err)
	_, afterThree, err := list(ChangesRequest{Page: Page{Limit: 3}})
	v.must(err)
	v.upkeep.Prune(history.Retention{MaxAge: day, MaxBytes: 1 << 20}, 40*day)

	paths, _, err := list(ChangesRequest{})
	v.must(err)
	wantStrings(t, paths, "new1.md", "new2.md", "new3.md")
	paths, next, err := list(ChangesRequest{Page: Page{Limit: 1, Cursor: afterThree}})
	v.must(err)
	wantStrings(t, paths, "new2.md")
	paths, _, err = list(ChangesRequest{Page: Page{Cursor: next}})
	v.must(err)
	wantStrings(t, paths, "new3.md")

	_, _, err = list(ChangesRequest{Page: Page{Cursor: afterOne}})
	wantCode(t, err, CodeRevisionConflict)
	_, _, err = list(ChangesRequest{NoGap: true})
	wantCode(t, err, CodeRevisionConflict)
	wantCode(t, v.Follow(t.Context(), owner, 0, func(Change) error { return nil }), CodeRevisionConflict)
	for _, spoiled := range []Cursor{next + "x", ".3", "x"} {
		_, _, err = list(ChangesRequest{Page: Page{Cursor: spoiled}})
		wantCode(t, err, CodeInvalidRequest)
	}
}

func TestWhatWasSalvagedOfTheLogIsListedPageByPage(t *testing.T) {
	v := newVault(t, nil)
	for _, path := range []string{"a.md", "b.md", "harmed.md", "c.md"} {
		v.do(owner, put(path, path))
	}
	v.must(v.Close())
	file := filepath.Join(v.options.StateDir, "history", "history.db")
	stored, err := os.ReadFile(file)
	v.must(err)
	v.must(os.WriteFile(file, bytes.ReplaceAll(stored, []byte("harmed.md"), []byte("hurmed.md")), 0o600))
	v.open()

	_, err = v.Changes(t.Context(), owner, ChangesRequest{Since: 1})
	wantCode(t, err, CodeRevisionConflict) // some changes after it are lost
	var paths []string
	for req := (ChangesRequest{Page: Page{Limit: 1}}); ; {
		page, err := v.Changes(t.Context(), owner, req)
		v.must(err)
		paths = append(paths, page.Changes[0].Path)
		if req.Cursor = page.NextCursor; req.Cursor == "" {
			break
		}
	}
	wantStrings(t, slices.DeleteFunc(paths, func(path string) bool { return path == "harmed.md" }), "a.md", "b.md", "c.md")
}
