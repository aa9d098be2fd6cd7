package engine

import "testing"

func TestAnEditByQueryMustComeFirstInABatch(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "oak\n"})
	move, edit := Move{From: "a.md", To: "b.md"}, PatchWhere{Query: "oak", Ops: []Op{{Op: "append", Content: "elm"}}}
	_, err := v.Batch(t.Context(), owner, []Write{move, edit}, WriteOptions{})
	wantCode(t, err, CodeInvalidRequest)
	_, err = v.Batch(t.Context(), owner, []Write{edit, move}, WriteOptions{})
	v.must(err)
	wantStrings(t, []string{v.read("b.md")}, "oak\nelm\n")
}
