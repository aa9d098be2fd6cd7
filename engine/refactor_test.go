package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// gone stands for a file that a refactoring deletes.
const gone = "\x00"

func TestRefactoringsWriteExactlyThis(t *testing.T) {
	type files = map[string]string
	for _, c := range []struct {
		name          string
		before, after files // after has only what changes
		write         Write
		says          string // in a warning, or as the reason for a skipped note
	}{
		{
			name: "a heading, and each form of link to it", write: RenameHeading{ID: "b", Section: "Seed list", To: "What to sow"},
			before: files{
				"b.md":     "# Top\n## Seed list ##\n[[#Seed list]] [x](#seed-list)\n### Kale\n",
				"a.md":     "---\nup: \"[[b#Seed list]]\"\n---\n![[b#seed LIST|t]] [[b#Top#Seed list#Kale]] [x](b.md#Seed%20list) [x](<b.md#Seed list>) [x][r] [[c#Seed list]] `[[b#Seed list]]`\n\n[r]: b.md#seed-list\n",
				"c.md":     "## Seed list\n",
				"k.canvas": `{"nodes":[{"file":"b.md","subpath":"#Seed list"},{"text":"[[b#Seed list]]"}]}`,
			},
			after: files{
				"b.md":     "# Top\n## What to sow ##\n[[#What to sow]] [x](#what-to-sow)\n### Kale\n",
				"a.md":     "---\nup: \"[[b#What to sow]]\"\n---\n![[b#What to sow|t]] [[b#Top#What to sow#Kale]] [x](b.md#What%20to%20sow) [x](<b.md#What to sow>) [x][r] [[c#Seed list]] `[[b#Seed list]]`\n\n[r]: b.md#what-to-sow\n",
				"k.canvas": `{"nodes":[{"file":"b.md","subpath":"#What to sow"},{"text":"[[b#What to sow]]"}]}`,
			},
		},
		{
			name: "the first of two headings, which renumbers the second", write: RenameHeading{ID: "b", Section: "Log", Occurrence: 1, To: "C# log"},
			before: files{"b.md": "Log\r\n===\r\n# Log\r\n", "a.md": "[[b#Log]] [x](b.md#log) [x](b.md#log-1)"},
			after:  files{"b.md": "C# log\r\n===\r\n# Log\r\n", "a.md": "[[b#C log]] [x](b.md#c-log) [x](b.md#log)"},
		},
		{
			name: "a heading that another heading links to", write: RenameHeading{ID: "b", Section: "Old", To: "## New"},
			before: files{"b.md": "## Old\n", "a.md": "# See [[b#Old]]\n", "c.md": "[[a#See b Old]]"},
			after:  files{"b.md": "## New\n", "a.md": "# See [[b#New]]\n", "c.md": "[[a#See b New]]"},
		},
		{
			name: "a block's id", write: RenameHeading{ID: "b", Section: "^one", To: "^first"},
			before: files{"b.md": "not ^one here\n\n- a\n\n^one\n\n[[#^one]]\n", "a.md": "![[b#^ONE]] [x](b.md#^one) [[b#^one2]]"},
			after:  files{"b.md": "not ^one here\n\n- a\n\n^first\n\n[[#^first]]\n", "a.md": "![[b#^first]] [x](b.md#^first) [[b#^one2]]"},
		},
		{
			name: "a move that rewords a heading", write: Move{From: "Pond", To: "Lake"},
			before: files{"Pond.md": "", "b.md": "## About [[Pond]]\n", "a.md": "[[b#About Pond]] [x](b.md#about-pond)"},
			after:  files{"Pond.md": gone, "Lake.md": "", "b.md": "## About [[Lake]]\n", "a.md": "[[b#About Lake]] [x](b.md#about-lake)"},
		},
		{
			name: "a tag in a heading", write: RenameTag{From: "todo", To: "next"},
			before: files{"b.md": "## Jobs #todo\n", "a.md": "[[b#Jobs todo]]"},
			after:  files{"b.md": "## Jobs #next\n", "a.md": "[[b#Jobs next]]"},
		},
		{
			name: "a tag, in templates and amid faults", write: RenameTag{From: "a", To: "b"}, says: "cannot",
			before: files{
				"t.md": "---\ncreated: {{date}}\ntags: [a]\n---\n", "bad.md": "---\r\nwith: [[x]], [[y]]\r\ntags:\r\n- a/z # why\r\n- c\r\nk: [\r\n---\r\n#a",
				"shared.md": "---\ntags: &t [a]\nalso: *t\n---\n",
			},
			after: files{"t.md": "---\ncreated: {{date}}\ntags: [b]\n---\n", "bad.md": "---\r\nwith: [[x]], [[y]]\r\ntags:\r\n- b/z # why\r\n- c\r\nk: [\r\n---\r\n#b"},
		},
		{
			name: "a property that has a type", write: RenameProperty{From: "k", To: "j"}, says: `types.json gives "k" the type date`,
			before: files{"a.md": "---\nk:\n---\n", ".obsidian/types.json": `{"types":{"k":"date"}}`},
			after:  files{"a.md": "---\nj:\n---\n"},
		},
		{
			name: "a folder that a plugin names", write: Move{From: "T", To: "U"}, says: `templater-obsidian/data.json still has "T"`,
			before: files{"T/a.md": "", ".obsidian/plugins/templater-obsidian/data.json": `{"templates_folder":"T"}`},
			after:  files{"T/a.md": gone, "U/a.md": ""},
		},
		{
			name: "a template that a setting names", write: Move{From: "T", To: "Templates"}, says: `daily-notes.json still has "T/Day" as its template`,
			before: files{"T/Day.md": "", ".obsidian/daily-notes.json": `{"template":"T/Day","format":"T"}`},
			after:  files{"T/Day.md": gone, "Templates/Day.md": ""},
		},
		{
			name: "a property", write: RenameProperty{From: "rating", To: "my score"}, says: "it has both",
			before: files{
				"a.md": "---\nRating:  7 # of 10\nx: {rating: 1}\n---\nrating: 2\n", "t.md": "---\ncreated: {{date}}\n'rating':\n---\n",
				"h.md": "+++\nrating = 1\n+++\n", "both.md": "---\nrating: 1\nMy score: 2\n---\n", "bad.md": "---\nrating: 1\nx: [\n---\n",
			},
			after: files{
				"a.md": "---\nmy score:  7 # of 10\nx: {rating: 1}\n---\nrating: 2\n", "t.md": "---\ncreated: {{date}}\n'my score':\n---\n",
				"h.md": "+++\n\"my score\" = 1\n+++\n", "bad.md": "---\nmy score: 1\nx: [\n---\n",
			},
		},
		{
			name: "the property that links go by, in some notes", write: RenameProperty{From: "title", To: "name", Query: "path:x"},
			before: files{"x.md": "---\ntitle: Water\n---\n", "y.md": "---\ntitle: Why\n---\n[[Water]]"},
			after:  files{"x.md": "---\nname: Water\n---\n", "y.md": "---\ntitle: Why\n---\n[[x]]"},
		},
		{
			name: "a merge's properties", write: Merge{From: "a", Into: "b"}, says: "keeps its own title, rating",
			before: files{
				"a.md": "---\ntitle: Ay\ntags: [x, y]\nrating: 1\nmade: {{date}} # kept\nwith: [[c]]\nsee:\n  - p\n  - q\nplace: here\n---\n\nA.\n",
				"b.md": "---\ntags: [y]\nrating: 2\nsee: [q]\nplace:\n---\nB.", "c.md": "[[a]] [[Ay|t]] [x](a.md)",
			},
			after: files{
				"a.md": gone, "c.md": "[[b]] [[b|t]] [x](b.md)",
				"b.md": "---\ntags: [y, x]\nrating: 2\nsee: [q, p]\nplace: here\nmade: {{date}} # kept\nwith: [[c]]\n---\nB.\n\nA.\n",
			},
		},
		{
			name: "a merge in which every name clashes", write: Merge{From: "d/a", Into: "b"}, says: `"Log" is now "Log (a)"`,
			before: files{
				"d/a.md": "## Log\none[^1] [r] ![](p.png) ^id\n# A\n## Notes\n[[#^id]]\n\n[^1]: first\n\n[r]: ../c.md\n", "d/p.png": "p",
				"b.md": "## Log\ntwo[^1] [r] [[a#Notes]] ^id\n## Notes\n\n[^1]: second\n\n[r]: https://example.com\n",
				"c.md": "[[a#Log]] [[b#Log]] [[a#^id]] [[b#^id]] [x](d/a.md#notes)",
			},
			after: files{
				"d/a.md": gone, "c.md": "[[b#Log (a)]] [[b#Log]] [[b#^id-2]] [[b#^id]] [x](b.md#notes-1)",
				"b.md": "## Log\ntwo[^1] [r] [[b#A#Notes]] ^id\n## Notes\n\n[^1]: second\n\n[r]: https://example.com\n\n" +
					"## Log (a)\none[^1-2] [r][r-2] ![](d/p.png) ^id-2\n# A\n## Notes\n[[#^id-2]]\n\n[^1-2]: first\n\n[r-2]: c.md\n",
			},
		},
		{
			name: "a section, with what it uses and what leads to it", write: Extract{ID: "a", Section: "Fish", To: "d/Fish"},
			before: files{
				"a.md": "# Top\n[[#Carp]] [r]\n## Fish\n![](p.png) [r] x[^1] [[#Top]] [[#Carp]]\n### Carp\nc ^c\n## End\ny[^2]\n\n[^1]: one\n\n    more\n[^2]: two\n\n[r]: c.md\n",
				"c.md": "[[a]] [[a#Top#Fish]] ![[a#^c]] [x](a.md#carp) [[a#End]]", "p.png": "p",
			},
			after: files{
				"a.md":      "# Top\n[[Fish#Carp]] [r]\n\n[[Fish]]\n\n## End\ny[^2]\n\n[^2]: two\n\n[r]: c.md\n",
				"d/Fish.md": "## Fish\n![](../p.png) [r] x[^1] [[a#Top]] [[#Carp]]\n### Carp\nc ^c\n\n[^1]: one\n\n    more\n\n[r]: ../c.md\n",
				"c.md":      "[[a]] [[Fish#Fish]] ![[Fish#^c]] [x](d/Fish.md#carp) [[a#End]]",
			},
		},
		{
			name: "a last section, which holds the footnotes, under a name that is in use", write: Extract{ID: "a", Section: "B", To: "n", Leave: "embed"},
			before: files{"a.md": "x[^1] [[n]]\n\n# B\nb\n\n[^1]: one\n", "d/n.md": ""},
			after:  files{"a.md": "x[^1] [[d/n]]\n\n![[n]]\n\n[^1]: one\n", "n.md": "# B\nb\n"},
		},
		{
			name: "a nested item", write: Extract{ID: "a", Section: "^k", To: "n"},
			before: files{"a.md": "- a\n\t- b ^k\n\t\t- [ ] c\n\t- [ ] d\n", "b.md": "[[a#^k]]"},
			after:  files{"a.md": "- a\n\t- [[n]]\n\t- [ ] d\n", "n.md": "- b ^k\n\t- [ ] c\n", "b.md": "[[n#^k]]"},
		},
		{
			name: "a section of a callout", write: Extract{ID: "a", Section: "F", To: "n", Leave: "embed"},
			before: files{"a.md": "> [!tip]\r\n> ## F\r\n> x\r\n>\r\n> y\r\n> ## G\r\n"},
			after:  files{"a.md": "> [!tip]\r\n> ![[n]]\r\n> ## G\r\n", "n.md": "## F\r\nx\r\n\r\ny\r\n"},
		},
		{
			name: "a section with a base in it", write: Extract{ID: "a", Section: "H", To: "n", Leave: "none"},
			before: files{"a.md": "# H\n```base\nfilters: file.hasLink(\"a#H\")\n```\n"},
			after:  files{"a.md": "", "n.md": "# H\n```base\nfilters: file.hasLink(\"n#H\")\n```\n"},
		},
		{
			name: "a note with a base in it, into a board", write: Merge{From: "b", Into: "a"},
			before: files{"a.md": "x ^k\n\n%% kanban:settings\n%%", "b.md": "y ^k\n```base\nfilters: file.hasLink(\"b\")\n```\n"},
			after:  files{"b.md": gone, "a.md": "x ^k\n\ny ^k-2\n```base\nfilters: file.hasLink(\"a\")\n```\n\n%% kanban:settings\n%%"},
		},
		{
			name: "a ticked task, and a definition of [x]", write: Merge{From: "b", Into: "a"},
			before: files{"a.md": "[X]\n\n[X]: https://x.example\n", "b.md": "- [x] done\n"},
			after:  files{"b.md": gone, "a.md": "[X]\n\n[X]: https://x.example\n\n- [x] done\n"},
		},
		{
			name: "two boards", write: Merge{From: "b", Into: "a"}, says: "keeps its own Kanban settings",
			before: files{"a.md": "## A\n\n%% kanban:settings\n1\n%%", "b.md": "## B\n\n%% kanban:settings\n2\n%%"},
			after:  files{"b.md": gone, "a.md": "## A\n\n## B\n\n%% kanban:settings\n1\n%%"},
		},
		{
			name: "two boards with the same settings", write: Merge{From: "b", Into: "a"},
			before: files{"a.md": "## A\n\n%% kanban:settings\n1\n%%", "b.md": "## B\r\n\r\n%% kanban:settings\r\n1\r\n%%\r\n"},
			after:  files{"b.md": gone, "a.md": "## A\n\n## B\n\n%% kanban:settings\n1\n%%"},
		},
		{
			name: "a note into one that embeds it", write: Merge{From: "b", Into: "a"}, says: `"a.md" embeds itself at line 2`,
			before: files{"a.md": "![[b#B]]\n![[b]]\n", "b.md": "# B\n"},
			after:  files{"b.md": gone, "a.md": "![[a#B]]\n![[a]]\n\n# B\n"},
		},
		{
			name: "an embed into the section that it shows", write: Merge{From: "b", Into: "a"}, says: `"a.md" embeds itself at line 3`,
			before: files{"a.md": "# A\n", "b.md": "![[a#A]]\n"},
			after:  files{"b.md": gone, "a.md": "# A\n\n![[a#A]]\n"},
		},
		{
			name: "a list with an id after another list", write: Merge{From: "b", Into: "a"}, says: "^l now names",
			before: files{"a.md": "- a\n- b\n", "b.md": "- c\n- d\n\n^l\n"},
			after:  files{"b.md": gone, "a.md": "- a\n- b\n\n- c\n- d\n\n^l\n"},
		},
		{
			name: "a section that embeds a base with this", write: Extract{ID: "a", Section: "H", To: "n", Leave: "none"}, says: `line 2 of "n.md" uses "this"`,
			before: files{"a.md": "# H\n![[b.base]]\n", "b.base": "filters: file.hasLink(this.file)\n"},
			after:  files{"a.md": "", "n.md": "# H\n![[b.base]]\n"},
		},
		{
			name: "a note that holds a base with this", write: Merge{From: "b", Into: "a"}, says: `line 4 of "a.md" uses "this"`,
			before: files{"a.md": "x\n", "b.md": "```base\nfilters: k == this.k\n```\n"},
			after:  files{"b.md": gone, "a.md": "x\n\n```base\nfilters: k == this.k\n```\n"},
		},
		{
			name: "a note after a base with this", write: Merge{From: "b", Into: "a"},
			before: files{"a.md": "![[t.base]]\n", "b.md": "[[t.base]]\n", "t.base": "filters: k == this.k\n"},
			after:  files{"b.md": gone, "a.md": "![[t.base]]\n\n[[t.base]]\n"},
		},
		{
			name: "a tag with a Turkish capital, and in a canvas", write: RenameTag{From: "iş", To: "work"},
			before: files{"a.md": "#İş/ev #is", "k.canvas": `{"nodes":[{"text":"a\n#i\u015f\/ev ` + "`#iş`" + `","label":"#iş"}]}`},
			after:  files{"a.md": "#work/ev #is", "k.canvas": `{"nodes":[{"text":"a\n#work/ev ` + "`#iş`" + `","label":"#iş"}]}`},
		},
		{
			name: "text, everywhere", write: PatchWhere{Query: "foo", Ops: []Op{{Op: "replace", Find: "foo", Content: "bar", All: true}}}, says: "this canvas",
			before: files{"x.md": "foo", "y.md": "foo foo", "z.md": "Foo", "k.canvas": `{"nodes":[{"text":"foo"}]}`},
			after:  files{"x.md": "bar", "y.md": "bar bar"},
		},
		{
			name: "a section that leaves nothing", write: Extract{ID: "a", Section: "B", To: "n.md", Leave: "none"},
			before: files{"a.md": "text\r\n# B\r\n\r\nC\r\n===\r\n"},
			after:  files{"a.md": "text\r\n\r\nC\r\n===\r\n", "n.md": "# B\r\n"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			v := newVault(t, c.before)
			dry, err := v.Write(t.Context(), owner, c.write, WriteOptions{DryRun: true})
			if v.must(err); !maps.Equal(v.disk(), c.before) {
				t.Fatal("a dry run wrote")
			}
			result, err := v.Write(t.Context(), owner, c.write, WriteOptions{Plan: dry.Plan})
			v.must(err)
			want := maps.Clone(c.before)
			maps.Copy(want, c.after)
			maps.DeleteFunc(want, func(_, text string) bool { return text == gone })
			got := v.disk()
			for path := range got {
				if text, ok := want[path]; !ok || got[path] != text {
					t.Errorf("%s:\n got %q\nwant %q", path, got[path], text)
				}
			}
			said := strings.Join(result.Warnings, "\n")
			for _, s := range result.Skipped {
				said += s.Reason
			}
			if len(got) != len(want) || result.BrokenCount > 0 || !strings.Contains(said, c.says) || c.says == "" && said != "" {
				t.Errorf("%d files, and %+v", len(got), result)
			}
			if undone := v.do(owner, Undo{Revision: result.Revision}); !maps.Equal(v.disk(), c.before) || undone.BrokenCount > 0 {
				t.Errorf("undone by %+v: %q", undone, v.disk())
			}
			v.agree()
		})
	}
}

func TestARefusedRefactoringChangesNothing(t *testing.T) {
	before := map[string]string{
		"a.md": "---\nk: 1\n---\n# One\nx ^p\n## Two\ny ^q\n", "b.md": "[[a#One]]", "open.md": "```\ncode", "plain.md": "text", "ajar.md": "%%\nx", "html.md": "<!--\nx",
		"bad.md": "---\nk: [\n---\n", "cites.md": "---\nk: 1\n---\nx\narr[1]\n", "defines.md": "[1]\n\n[1]: a.md\n", "url.md": "[1]: https://example.com\n",
		"list.md": "- x\n", "indented.md": "\n    code\n",
	}
	v := newVault(t, before)
	rename := func(section, to string) Write { return RenameHeading{ID: "a", Section: section, To: to} }
	for _, c := range []struct {
		write Write
		code  Code
		words string
	}{
		{rename("One", "two!"), CodeInvalidRequest, "at line 6 already"},
		{rename("One", " "), CodeInvalidRequest, "cannot be a name"},
		{rename("One", "a\nb"), CodeInvalidRequest, "one line"},
		{rename("One", "?!"), CodeInvalidRequest, "a letter or a digit"},
		{rename("One", "a]]b"), CodeInvalidRequest, "no link"},
		{rename("One", "a #"), CodeInvalidRequest, "would not be read"},
		{rename("One", "### a"), CodeInvalidRequest, "level 1"},
		{rename("^p", "Q"), CodeInvalidRequest, "at line 7 already"},
		{rename("^p", "a b"), CodeInvalidRequest, "dashes"},
		{rename("Three", "x"), CodeSectionNotFound, "its headings are"},
		{RenameHeading{ID: "a", Section: "One", To: "x", IfMatch: hashOf("")}, CodeHashMismatch, "has changed"},
		{RenameProperty{From: "k", To: ""}, CodeInvalidRequest, "property's name"},
		{RenameProperty{From: "k", To: "a\nb"}, CodeInvalidRequest, "one line"},
		{RenameProperty{From: "k", To: "j", Query: "/(/"}, CodeInvalidQuery, ""},
		{Merge{From: "a", Into: "A.md"}, CodeInvalidRequest, "into itself"},
		{Merge{From: "a", Into: "nothing"}, CodeNotFound, "nothing"},
		{Merge{From: "a", Into: "open"}, CodeInvalidRequest, "code block"},
		{Merge{From: "plain", Into: "ajar"}, CodeInvalidRequest, "comment open"},
		{Merge{From: "plain", Into: "html"}, CodeInvalidRequest, "comment open"},
		{Merge{From: "cites", Into: "defines"}, CodeInvalidRequest, "[1] at line 5 of the note that goes"},
		{Merge{From: "cites", Into: "url"}, CodeInvalidRequest, "[1] at line 5 of the note that goes"},
		{Merge{From: "url", Into: "cites"}, CodeInvalidRequest, "[1] at line 5 of the note that stays"},
		{Merge{From: "indented", Into: "list"}, CodeInvalidRequest, "line 2 of the note that goes, which is code, would become a paragraph"},
		{rename("One", "a %% b"), CodeInvalidRequest, "comment open"},
		{Merge{From: "bad", Into: "a"}, CodeBadFrontmatter, "bad.md"},
		{Extract{ID: "a", Section: "Two", To: "B"}, CodeNoteExists, "exists"},
		{Extract{ID: "a", Section: "Two", To: "d/"}, CodeInvalidPath, "folder"},
		{Extract{ID: "a", Section: "Two", To: "../x"}, CodeInvalidPath, ""},
		{Extract{ID: "a", Section: "Two", To: "x#y"}, CodeInvalidPath, "wikilink"},
		{Extract{ID: "a", Section: "Two", To: "x", Leave: "all"}, CodeInvalidRequest, "link, embed or none"},
		{Delete{ID: "[[a#One]]"}, CodeInvalidRequest, "names a section"},
	} {
		if refusal := v.refuse(c.code, owner, c.write); !strings.Contains(refusal.Detail, c.words) || !maps.Equal(v.disk(), before) {
			t.Errorf("%+v: %s", c.write, refusal.Detail)
		}
	}
}

func TestRefactoringsInABatchSeeEachOther(t *testing.T) {
	before := map[string]string{"a.md": "---\nk: 1\n---\n# A\n## Fish\ncarp\n", "b.md": "# B\n"}
	v := newVault(t, before)
	batch, err := v.Batch(t.Context(), owner, []Write{
		Put{Path: "c.md", Content: []byte("---\nk: 2\n---\n[[a#Fish]]")}, RenameHeading{ID: "a", Section: "Fish", To: "Carp"},
		Extract{ID: "a", Section: "Carp", To: "n"}, Merge{From: "n", Into: "b"}, RenameProperty{From: "k", To: "j"},
	}, WriteOptions{})
	v.must(err)
	if want := map[string]string{"a.md": "---\nj: 1\n---\n# A\n\n[[b]]\n", "b.md": "# B\n\n## Carp\ncarp\n", "c.md": "---\nj: 2\n---\n[[b#Carp]]"}; !maps.Equal(v.disk(), want) {
		t.Errorf("%q", v.disk())
	}
	if v.do(owner, Undo{Revision: batch.Revision}); !maps.Equal(v.disk(), before) {
		t.Errorf("undone: %q", v.disk())
	}
}

func TestARefactoringRepairsHiddenLinksAndNamesNoHiddenNote(t *testing.T) {
	before := map[string]string{"open/a.md": "---\nk: 1\n---\n# A\n## Fish\n", "open/b.md": "", "shut/zebra.md": "---\nk: 1\n---\n[[a#Fish]]"}
	v, bot := newVault(t, before), Caller{Name: "bot", Allow: []string{"open"}}
	for _, c := range []struct {
		write Write
		link  string
	}{
		{RenameHeading{ID: "a", Section: "Fish", To: "Carp"}, "[[a#Carp]]"}, {Extract{ID: "a", Section: "Fish", To: "open/n"}, "[[n#Fish]]"},
		{Merge{From: "a", Into: "b"}, "[[b#Fish]]"}, {RenameProperty{From: "k", To: "j"}, "[[a#Fish]]"}, {Delete{ID: "a"}, "[[a#Fish]]"},
	} {
		result := v.do(bot, c.write)
		if v.read("shut/zebra.md") != "---\nk: 1\n---\n"+c.link || strings.Contains(fmt.Sprint(result), "zebra") || result.BrokenCount > 0 {
			t.Errorf("%+v: %+v, and %q", c.write, result, v.read("shut/zebra.md"))
		}
		if v.do(bot, Undo{Revision: result.Revision}); !maps.Equal(v.disk(), before) {
			t.Fatalf("%+v undone: %q", c.write, v.disk())
		}
	}
	v.refuse(CodeNotFound, bot, Merge{From: "a", Into: "shut/zebra.md"})
	v.refuse(CodeForbidden, bot, Extract{ID: "a", Section: "Fish", To: "shut/n"})
}

func TestAWriteSaysWhichLinksItBreaks(t *testing.T) {
	v := newVault(t, map[string]string{
		"b.md": "---\ntitle: Bee\n---\n# One\nx ^id\n# Two\n[[#One]]\n", "d/p.png": "p",
		"a.md": "[[b]]\n[[b#One]]\n[[b#^id]]\n[[b#Two]]\n[[b#Never]]\n![[p.png]]\n[[Bee]]\n",
	})
	patch := func(op Op) Write { return Patch{ID: "b", Ops: []Op{op}} }
	for _, c := range []struct {
		writes []Write
		lines  []int
	}{
		{[]Write{patch(Op{Op: "delete_section", Section: "One"})}, []int{2, 3}},
		{[]Write{patch(Op{Op: "replace", Find: " ^id"})}, []int{3}},
		{[]Write{patch(Op{Op: "remove_property", Key: "title"})}, []int{7}},
		{[]Write{patch(Op{Op: "prepend", Content: "# Zero"})}, nil},
		{[]Write{Put{Path: "b.md", Content: []byte("# one\n")}}, []int{3, 4, 7}},
		{[]Write{Delete{ID: "b"}}, []int{1, 2, 3, 4, 7}},
		{[]Write{DeleteFile{Path: "d/p.png"}}, []int{6}},
		{[]Write{Delete{ID: "d", Folder: true}}, []int{6}},
		{[]Write{Move{From: "b", To: "c", KeepLinks: true}}, []int{1, 2, 3, 4, 5}},
		{[]Write{Move{From: "b", To: "d/b", KeepLinks: true}}, nil},
		{[]Write{Move{From: "d/p.png", To: "d/q.png", KeepLinks: true}}, []int{6}},
		{[]Write{Delete{ID: "b"}, Put{Path: "a.md", Content: []byte("\n\n\n[[b#Two]]")}}, []int{4}},
	} {
		for _, dry := range []bool{true, false} {
			batch, err := v.Batch(t.Context(), owner, c.writes, WriteOptions{DryRun: dry})
			v.must(err)
			var lines []int
			for _, link := range batch.Results[0].BrokenLinks {
				if link.Path == "a.md" {
					lines = append(lines, link.Line)
				}
			}
			if !slices.Equal(lines, c.lines) || batch.Results[0].BrokenCount != len(lines) {
				t.Errorf("%+v: %+v", c.writes, batch.Results[0].BrokenLinks)
			}
			if !dry {
				v.do(owner, Undo{Revision: batch.Revision})
			}
		}
	}
}

func TestOnlyAWriteToANoteThatIsThereGoesByItsAlias(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "---\naliases: [Mere]\n---\n"})
	ops := []Op{{Op: "append", Content: "x"}}
	if got := v.do(owner, Patch{ID: "Mere", Ops: ops}).Path; got != "a.md" {
		t.Errorf("edited %s", got)
	}
	if got := v.do(owner, Patch{ID: "Mere", Ops: ops, Create: true}).Path; got != "Mere.md" {
		t.Errorf("with create, edited %s", got)
	}
}

func TestAFolderThatMovesWithNoRepairsReportsTheLinksWithinIt(t *testing.T) {
	v := newVault(t, map[string]string{"d/a.md": "[[d/b]]\n[b](b.md)\n", "d/b.md": "b\n"})
	got := v.do(owner, Move{From: "d", To: "e", KeepLinks: true}).BrokenLinks
	if want := []BrokenLink{{Path: "e/a.md", Line: 1, Target: "d/b"}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
