package engine

import "testing"

func TestAnIdempotencyKeyOutlivesForgetting(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "---\ntitle: " + password + "\n---\n" + password + "\n"})
	keyed := WriteOptions{IdempotencyKey: "k", Itemize: true}
	first, err := v.Write(t.Context(), owner, appendTo("a.md", "once"), keyed)
	v.must(err)
	v.do(owner, put("a.md", "clean\n"))
	v.forget("a.md")
	wantStrings(t, v.stateHolding(password))

	again, err := v.Write(t.Context(), owner, appendTo("a.md", "once"), keyed)
	v.must(err)
	v.holds(map[string]string{"a.md": "clean\n"})
	if again.Action != first.Action || again.Path != first.Path || again.Hash != first.Hash || again.Revision != first.Revision ||
		again.Updated == nil || again.Title+again.Permalink+again.Diff != "" || again.Items != nil {
		t.Errorf("the retry got %+v after %+v", again, first)
	}
	_, err = v.Write(t.Context(), owner, appendTo("a.md", "other"), keyed)
	wantCode(t, err, CodeInvalidRequest)
}

func TestForgettingReachesABrokenLinkInAnotherNotesReceipt(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "[[b]]\n", "b.md": "plain\n"})
	deleted, err := v.Write(t.Context(), owner, Delete{ID: "b.md"}, WriteOptions{IdempotencyKey: "k"})
	if v.must(err); len(deleted.BrokenLinks) != 1 {
		t.Fatalf("%+v", deleted)
	}
	wantStrings(t, v.stateHolding("broken_links"), "history.db")
	v.forget("a.md")
	wantStrings(t, v.stateHolding("broken_links"))
}
