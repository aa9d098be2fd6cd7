package engine

import (
	"fmt"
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

// basesEverywhere returns files that hold one base: a .base, and code blocks in each kind of place.
func basesEverywhere(base string) map[string]string {
	files := inEveryPlace("```base\n" + base + "```")
	delete(files, "card.canvas")
	files["a.base"], files["crlf.base"] = base, strings.ReplaceAll(base, "\n", "\r\n")
	files["crlf.md"] = strings.ReplaceAll("- ~~~ base\n  "+strings.ReplaceAll(base, "\n", "\n  ")+"~~~\n", "\n", "\r\n")
	return files
}

func TestBasesFollowEveryRenaming(t *testing.T) {
	const base = `filters:
  and:
    - file.inFolder("Shelf/Old") || file.path.startsWith("Shelf/") || file.folder == "Shelves"
    - file.hasTag("#book/old", "bookish") && !tags.contains("book")

    - 'rating > 3 && file.hasLink("Index#Top") && title != "rating"' # rating
views:
  - order: [file.name, rating]
    sort: [{property: note.rating}]
`
	for _, c := range []struct {
		write Write
		edits []string // old and new, in pairs
	}{
		{Move{From: "Shelf", To: "Home/Case"}, []string{`"Shelf/`, `"Home/Case/`}},
		{Move{From: "Shelf", To: "Case", KeepLinks: true}, nil},
		{RenameTag{From: "#Book", To: "read"}, []string{`#book/`, `#read/`, `"book"`, `"read"`}},
		{RenameProperty{From: "rating", To: "my score"}, []string{`'rating`, `'note["my score"]`, `rating]`, `my score]`, `note.rating`, `note.my score`}},
		{RenameProperty{From: "rating", To: "score", Query: "path:Shelf"}, nil},
		{Move{From: "Index", To: "Ann's"}, []string{`Index#`, `Ann''s#`}},
		{RenameHeading{ID: "Index", Section: "Top", To: "Start"}, []string{`#Top`, `#Start`}},
		{Merge{From: "Index", Into: "Shelf/Old/b"}, []string{`Index#`, `b#`}},
	} {
		before := basesEverywhere(base)
		maps.Copy(before, map[string]string{"Shelf/Old/b.md": "---\nrating: 4\ntags: [book]\n---\n", "Index.md": "# Top\n", "shown.md": "````\n```base\n" + base + "```\n````\n"})
		v := newVault(t, before)
		result := v.do(owner, c.write)
		want := basesEverywhere(strings.NewReplacer(c.edits...).Replace(base))
		want["shown.md"] = before["shown.md"]
		for path, text := range want {
			if got := v.read(path); got != text {
				t.Errorf("%+v: %s is\n%s\nwant\n%s", c.write, path, got, text)
			}
		}
		if v.do(owner, Undo{Revision: result.Revision}); !maps.Equal(v.disk(), before) || len(result.Skipped)+len(result.Warnings)+result.BrokenCount > 0 {
			t.Errorf("%+v gave %+v, and undone %q", c.write, result, v.disk())
		}
		v.agree()
	}
}

func TestABaseThatCannotFollowIsNamedToWhoeverMaySeeIt(t *testing.T) {
	const names = "filters: file.inFolder(\"open/Books\") && file.hasTag(\"a\")\n"
	v := newVault(t, map[string]string{
		"open/Books/b.md": "#a", "open/bad.base": names + "views: [\n", "open/other.base": "views: [\n", "open/part.base": "filters: file.path.contains(\"/Books\")\n",
		"shut/bad.base": names + "views: [\n", "shut/good.base": names,
	})
	bot := Caller{Name: "bot", Allow: []string{"open"}}
	for _, c := range []struct {
		write    Write
		warnings int
	}{{RenameTag{From: "a", To: "b"}, 0}, {Move{From: "open/Books", To: "open/Read"}, 1}} {
		r := v.do(bot, c.write)
		if len(r.Skipped) != 1 || r.Skipped[0].Path != "open/bad.base" || len(r.Warnings) != c.warnings || strings.Contains(fmt.Sprint(r), "shut") {
			t.Errorf("%+v: %+v", c.write, r)
		}
	}
	wantStrings(t, []string{v.read("shut/good.base")}, strings.Replace(names, "Books", "Read", 1))
}
