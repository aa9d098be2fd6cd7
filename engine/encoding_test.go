package engine

import (
	"testing"
)

func TestAMergedWriteAndAnUndoLeaveOneEncoding(t *testing.T) {
	const base = "caf\xe9\nb\n"
	v := newVault(t, map[string]string{"put.md": base, "undo.md": base})
	v.write("put.md", base+"th\xe9\n")
	v.do(owner, Put{Path: "put.md", Content: []byte("café\nB\n"), IfMatch: hashOf(base), Merge: true})

	converted := v.do(owner, put("undo.md", "café\nB\n"))
	v.do(owner, put("undo.md", "café\nB\nthé\n"))
	v.do(owner, Undo{Revision: converted.Revision})
	wantStrings(t, []string{v.read("put.md"), v.read("undo.md")}, "café\nB\nthé\n", "café\nb\nthé\n")
}
