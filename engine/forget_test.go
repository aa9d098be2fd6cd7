package engine

import (
	"crypto/sha256"
	"errors"
	"testing"

	"github.com/syncd/syncd/engine/internal/history"
)

func TestAVersionGoesWithTheLastPastThatHasIt(t *testing.T) {
	const secret = "password hunter2\n"
	leak := func(v *testVault, path string) Result {
		v.do(owner, put(path, secret))
		return v.do(owner, put(path, "clean "+path))
	}
	forget := func(v *testVault, path string, versions int) {
		v.t.Helper()
		forgotten, err := v.Forget(v.t.Context(), owner, path)
		if v.must(err); forgotten.Versions != versions {
			v.t.Errorf("forgetting %s dropped %d versions, want %d", path, forgotten.Versions, versions)
		}
	}
	for name, then := range map[string]func(*testVault){
		"it is saved again": func(v *testVault) {
			forget(v, "a.md", 1)
			leak(v, "a.md")
			forget(v, "a.md", 1)
		},
		"the other note's past has expired": func(v *testVault) {
			leak(v, "b.md")
			forget(v, "a.md", 0)
			v.must(v.history.Update(func(t *history.Tx) error {
				head, _ := t.Head("b.md")
				head.Revision = 0
				t.SetHead("b.md", head)
				return nil
			}))
			forget(v, "a.md", 1)
		},
		"two notes had it": func(v *testVault) {
			leak(v, "b.md")
			forget(v, "a.md", 0)
			wantStrings(v.t, v.versions("b.md"), "clean b.md", secret)
			forget(v, "b.md", 1)
		},
		"two notes had it, and were moved and deleted": func(v *testVault) {
			leak(v, "b.md")
			v.do(owner, Move{From: "b.md", To: "c.md"})
			v.do(owner, Delete{ID: "c.md"})
			v.do(owner, Delete{ID: "a.md"})
			forget(v, "a.md", 1)
			wantStrings(v.t, v.versions("c.md"), "clean b.md", secret)
			forget(v, "c.md", 2)
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVault(t, nil)
			cleaned := leak(v, "a.md")
			then(v)
			if _, err := v.history.ReadVersion(sha256.Sum256([]byte(secret))); !errors.Is(err, history.ErrGone) {
				t.Errorf("the secret is still in history: %v", err)
			}
			if undone := v.do(owner, Undo{Revision: cleaned.Revision}); len(undone.Skipped) != 1 {
				t.Errorf("undo of a forgotten change: %+v", undone)
			}
			v.agree()
		})
	}
}
