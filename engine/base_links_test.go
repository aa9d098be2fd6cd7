package engine

import (
	"maps"
	"strings"
	"testing"
)

func TestTheNotesThatABaseNamesAreLinks(t *testing.T) {
	base := func(link, path, name string) string {
		return "filters:\n  and:\n    - categories.contains(link(\"" + link + "\"))\n    - file.hasLink(\"" + link + "#Top\")\n" +
			"    - file.path != \"" + path + "\"\n    - file.basename != \"" + name + "\"\n    - title != \"Books\"\n    - file.hasLink(\"Unwritten\")\n"
	}
	v := newVault(t, map[string]string{"Categories/Books.md": "# Top\n", "x/Reading.md": "", "Books.base": base("Books", "Categories/Books.md", "Books")})
	v.do(owner, PutFile{Path: "New.base", Content: strings.NewReader(base("Books", "Categories/Books.md", "Books"))})
	if links, err := v.Links(t.Context(), Caller{}, "Categories/Books.md"); err != nil || len(links.Incoming) != 8 || links.Incoming[3].Line != 6 {
		t.Errorf("the backlinks are %+v (%v)", links.Incoming, err)
	}
	v.do(owner, Move{From: "Categories/Books.md", To: "Shelves/Reading.md"})
	moved := base("Shelves/Reading", "Shelves/Reading.md", "Reading")
	if want := map[string]string{"Shelves/Reading.md": "# Top\n", "x/Reading.md": "", "Books.base": moved, "New.base": moved}; !maps.Equal(v.disk(), want) {
		t.Errorf("got  %q\nwant %q", v.disk(), want)
	}
	v.refuse(CodeInvalidPath, owner, Move{From: "Shelves/Reading.md", To: "C#.md"})
	if files, err := v.Files(t.Context(), Caller{}, FilesRequest{}); err != nil || files.Total != 2 {
		t.Errorf("the attachments are %+v (%v)", files, err)
	}
	if list, err := v.Problems(t.Context(), Caller{}, ProblemsRequest{}); err != nil || list.Total != 0 {
		t.Errorf("the problems are %+v (%v)", list, err)
	}
	if hits := hitNames(searchFor(t, v.Engine, Caller{}, SearchRequest{})); len(hits) != 2 {
		t.Errorf("every note is %q", hits)
	}
	v.agree()
}
