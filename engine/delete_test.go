package engine

import (
	"strings"
	"testing"
)

func TestAFolderDeleteTakesNoHash(t *testing.T) {
	v := newVault(t, map[string]string{"d/a.md": "a"})
	v.refuse(CodeInvalidRequest, owner, Delete{ID: "d", Folder: true, IfMatch: strings.Repeat("0", 64)})
	wantStrings(t, v.versions("d/a.md"), v.read("d/a.md"))
}
