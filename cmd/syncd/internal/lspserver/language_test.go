package lspserver_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
)

var garden = files{
	"Pond.md":        "---\naliases: [Frog Home]\nstatus: in progress\ntags: [water/still]\n---\n# Pond\n## Depth: 2 m\nDeep. ^deep\n## Life\n### Log\nnewts\n## Work\n### Log\ndug\n",
	"beds/Kale.md":   "---\ntitle: Curly Greens\nstatus: \"a: b\"\n---\n#veg #water\n",
	"a/Plan.md":      "",
	"b/Plan.md":      "",
	"Bob's Shed.md":  "",
	"C# notes.md":    "",
	"img/heron.png":  "png",
	"日本/紫蘇.md":       "# 育て方\n",
	"Links.md":       "\ufeff😀 [[Pond#Life]] é [p](Pond.md)\r\n😀 ![[Pond#^deep]] #water\r\n",
	"templates/T.md": "",
}

type completionItem struct {
	Label, FilterText string
	TextEdit          textEdit
}

func (e *editor) complete(path, marked string) []completionItem {
	e.t.Helper()
	var list struct{ Items []completionItem }
	e.call("textDocument/completion", e.set(path, marked), &list)
	return list.Items
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	e := startEditor(t, garden)
	e.set("a/Plan.md", "# Unsaved heading\n#fresh\n")
	for _, c := range []struct{ path, typed, want string }{
		{"n.md", "😀 [[po‸", "😀 [[Pond]]"},
		{"n.md", "[[po‸]] x", "[[Pond]] x"},
		{"n.md", "[[po‸xx|shown]]", "[[Pond|shown]]"},
		{"n.md", "[[po‸ and [[Kale]]", "[[Pond]] and [[Kale]]"},
		{"n.md", "a\r\n[[frog‸\r\n", "a\r\n[[Pond|Frog Home]]\r\n"},
		{"n.md", "\ufeff[[curly‸", "\ufeff[[Kale|Curly Greens]]"},
		{"n.md", "|a|\n|-|\n|[[frog‸]]|", "|a|\n|-|\n|[[Pond\\|Frog Home]]|"},
		{"n.md", "[[plan‸", "[[a/Plan]]"},
		{"b/n.md", "[[plan‸", "[[Plan]]"},
		{"n.md", "[[b/pl‸", "[[b/Plan]]"},
		{"n.md", "[[bshd‸", "[[Bob's Shed]]"},
		{"n.md", "![[her‸", "![[heron.png]]"},
		{"n.md", "[[蘇‸", "[[紫蘇]]"},
		{"n.md", "[[notes‸", ""},
		{"b/n.md", "[x](bob‸", "[x](../Bob's%20Shed.md)"},
		{"n.md", "[x](Pond.md#dep‸)", "[x](Pond.md#depth-2-m)"},
		{"n.md", "[[Pond#dep‸", "[[Pond#Depth: 2 m]]"},
		{"n.md", "[[Pond#‸]]", "[[Pond#Pond]]"},
		{"n.md", "[[Pond#work#‸]]", "[[Pond#Work#Log]]"},
		{"n.md", "[[Pond#^‸", "[[Pond#^deep]]"},
		{"n.md", "[[a/Plan#‸", "[[a/Plan#Unsaved heading]]"},
		{"n.md", "# Here\n[[#‸", "# Here\n[[#Here]]"},
		{"n.md", "[[Pond|po‸", ""},
		{"n.md", "[[Pond]] po‸", ""},
		{"n.md", "```\n[[po‸\n```\n", ""},
		{"n.md", "`[[po‸` `#ve`", ""},
		{"n.md", "x #ve‸", "x #veg"},
		{"n.md", "#still‸ x", "#water/still x"},
		{"n.md", "#fre‸", "#fresh"},
		{"n.md", "a#ve‸", ""},
		{"n.md", "## ‸", ""},
		{"n.md", "---\nsta‸\n---\n", "---\nstatus: \n---\n"},
		{"n.md", "---\nsta‸: x\n---\n", "---\nstatus: x\n---\n"},
		{"n.md", "---\nstatus: x\nstatu‸\n---\n", ""},
		{"n.md", "---\nstatus: in p‸\n---\n", "---\nstatus: in progress\n---\n"},
		{"n.md", "---\nstatus: \"a‸\"\n---\n", "---\nstatus: \"a: b\"\n---\n"},
		{"n.md", "---\r\nstatus:\r\n  - x\r\n  - in‸\r\n---\r\n", "---\r\nstatus:\r\n  - x\r\n  - in progress\r\n---\r\n"},
		{"n.md", "---\ntags: [x, ve‸]\n---\n", "---\ntags: [x, veg]\n---\n"},
		{"n.md", "---\nup: '[[bob‸]]'\n---\n", "---\nup: '[[Bob''s Shed]]'\n---\n"},
		{"n.md", "---\nup: \"[[po‸\n---\n", "---\nup: \"[[Pond]]\n---\n"},
		{"n.md", "---\nup: [[frog‸\n---\n", "---\nup: \"[[Pond|Frog Home]]\"\n---\n"},
		{"n.md", "---\nup:\n  - [[bob‸|it]] # why\n---\n", "---\nup:\n  - \"[[Bob's Shed|it]]\" # why\n---\n"},
		{"n.md", "---\nup: [a, [[Pond#dep‸]]]\n---\n", "---\nup: [a, \"[[Pond#Depth: 2 m]]\"]\n---\n"},
		{"n.md", "---\nup: see, [[po‸]]\n---\n", "---\nup: see, [[Pond]]\n---\n"},
		{"n.md", "---\nup: |\n  - [[po‸\n---\n", "---\nup: |\n  - [[Pond]]\n---\n"},
		{"n.md", "---\nup: \"a, [[po‸\n---\n", "---\nup: \"a, [[Pond]]\n---\n"},
		{"n.md", "+++\nstatus = in‸\n+++\n", "+++\nstatus = \"in progress\"\n+++\n"},
		{"n.md", "---‸\na: 1\n---\n", ""},
	} {
		got := ""
		if items := e.complete(c.path, c.typed); len(items) > 0 {
			got = e.edited(e.text(c.path), items[0].TextEdit)
		}
		if got != c.want {
			t.Errorf("%q becomes %q, want %q", c.typed, got, c.want)
		}
	}
}

func TestNoLinkIsOfferedTwice(t *testing.T) {
	t.Parallel()
	e := startEditor(t, map[string]string{"Pond.md": "---\naliases: ['p|q', 'p]]', Pool]\n---\n"})
	for typed, want := range map[string]int{"[[p‸": 2, "![[p‸": 1, "[x](p‸": 1} {
		if items := e.complete("n.md", typed); len(items) != want {
			t.Errorf("%s: %+v", typed, items)
		}
	}
}

// places returns the text at each location.
func (e *editor) places(method string, params object) (found []string) {
	e.t.Helper()
	var locations []location
	e.call(method, params, &locations)
	for _, l := range locations {
		path := e.path(l.URI)
		found = append(found, fmt.Sprintf("%s:%d:%s", path, l.Range.Start.Line, e.cut(e.text(path), l.Range)))
	}
	return found
}

func TestNavigationInEachUnit(t *testing.T) {
	t.Parallel()
	first := startEditor(t, garden)
	for _, unit := range []string{"utf-8", "utf-16", "utf-32"} {
		e := newEditor(t, first.Server, func(e *editor) { e.unit = unit })
		e.initialize(nil)
		e.set("b/Plan.md", "\ufeff😀 [[Pond#Life#Log]]\r[[Gone]]")
		for _, c := range []struct{ method, text, want string }{
			{"definition", "😀😀😀😀 [[Kale]] [[‸Pond]]", "Pond.md:0:"},
			{"definition", "[[Po‸nd#Work#Log]]", "Pond.md:12:"},
			{"definition", "[t‸](Pond.md#^deep)", "Pond.md:7:"},
			{"definition", "[[#B‸]]\r\n# B", "n.md:1:"},
			{"definition", "![[heron.png‸]]", "img/heron.png:0:"},
			{"definition", "[[Gone‸]]", ""},
			{"definition", "pl‸ain", ""},
			{"references", "[[Po‸nd]]", "b/Plan.md:0:[[Pond#Life#Log]], Links.md:0:[[Pond#Life]], Links.md:0:[p](Pond.md), Links.md:1:![[Pond#^deep]], n.md:0:[[Pond]]"},
			{"references", "[[Pond#Li‸fe]]", "b/Plan.md:0:[[Pond#Life#Log]], Links.md:0:[[Pond#Life]], n.md:0:[[Pond#Life]]"},
			{"references", "[[Pond#^de‸ep]]", "Links.md:1:![[Pond#^deep]], n.md:0:[[Pond#^deep]]"},
			{"references", "#wat‸er", "beds/Kale.md:4:water, Links.md:1:water, n.md:0:water, Pond.md:3:water/still"},
			{"references", "---\nsta‸tus: x\n---\n", "beds/Kale.md:2:status, n.md:1:status, Pond.md:2:status"},
			{"references", "[[gone‸]]", "b/Plan.md:1:[[Gone]], n.md:0:[[gone]]"},
		} {
			if got := strings.Join(e.places("textDocument/"+c.method, e.set("n.md", c.text)), ", "); got != c.want {
				t.Errorf("in %s, the %s of %q: got %q, want %q", unit, c.method, c.text, got, c.want)
			}
		}
	}
}

func TestHoverAndSymbols(t *testing.T) {
	t.Parallel()
	e := startEditor(t, garden)
	for text, want := range (files{"[[Pond#Life‸]]": "## Life\n### Log\nnewts", "[[Ka‸le]]": "#veg #water", "![[her‸on.png]]": "img/heron.png", "no‸": ""}) {
		var hover struct{ Contents struct{ Value string } }
		if e.call("textDocument/hover", e.set("n.md", text), &hover); hover.Contents.Value != want {
			t.Errorf("over %q: got %q, want %q", text, hover.Contents.Value, want)
		}
	}
	type symbol struct {
		Name     string
		Children []symbol
	}
	var symbols []symbol
	e.call("textDocument/documentSymbol", e.set("n.md", "# A\n## Lifeboat\n###\n## C\n# D"), &symbols)
	if got := fmt.Sprint(symbols); got != "[{A [{Lifeboat [{### []}]} {C []}]} {D []}]" {
		t.Error(got)
	}
	for query, want := range (files{"life": "[{Lifeboat []} {Life []}]", "frog": "[{Frog Home []}]", "育て": "[{育て方 []}]", `2 "m`: "[{Depth: 2 m []}]", "(": "[]"}) {
		symbols = nil
		if e.call("workspace/symbol", object{"query": query}, &symbols); fmt.Sprint(symbols) != want {
			t.Errorf("%q finds %v, want %v", query, symbols, want)
		}
	}
}

func TestRenamingEditsBuffersAndNoFile(t *testing.T) {
	t.Parallel()
	vault := files{
		"d/Pond.md":   "---\nkind: x\n---\n## Log\none ^id\n## Log\n[up](../Shut.md) #wet\n",
		"Shut.md":     "\ufeff😀 [[Pond#Log]] [[Pond#^id]]\r\n#wet/very\r\n",
		"d/Lake/x.md": "",
		"Open.md":     "saved [[Pond]]\n",
		"b.canvas":    `{"nodes":[{"id":"1","type":"file","file":"d/Pond.md"}]}`,
	}
	const unsaved = "---\nkind: y\n---\n😀 typed [[Pond#Log]] #wet\n"
	s := startEditor(t, vault).Server
	for _, c := range []struct {
		path, at, to string
		want         files
	}{
		{"d/Pond.md", "## Lo", "Diary", files{
			"d/Pond.md": "---\nkind: x\n---\n## Diary\none ^id\n## Log\n[up](../Shut.md) #wet\n",
			"Shut.md":   "😀 [[Pond#Diary]] [[Pond#^id]]\r\n#wet/very\r\n", "Open.md": "---\nkind: y\n---\n😀 typed [[Pond#Diary]] #wet\n",
		}},
		{"d/Pond.md", "^id\n## Lo", "Second", files{"d/Pond.md": "---\nkind: x\n---\n## Log\none ^id\n## Second\n[up](../Shut.md) #wet\n", "Open.md": unsaved}},
		{"d/Pond.md", "^i", "new", files{"Shut.md": "😀 [[Pond#Log]] [[Pond#^new]]\r\n#wet/very\r\n"}},
		{"Open.md", "#we", "damp", files{"Shut.md": "😀 [[Pond#Log]] [[Pond#^id]]\r\n#damp/very\r\n", "Open.md": "---\nkind: y\n---\n😀 typed [[Pond#Log]] #damp\n"}},
		{"Open.md", "ki", "sort", files{"d/Pond.md": strings.Replace(vault["d/Pond.md"], "kind", "sort", 1), "Open.md": strings.Replace(unsaved, "kind", "sort", 1)}},
		{"Open.md", "[[Po", "Lake", files{
			"d/Lake.md": vault["d/Pond.md"], "Open.md": strings.Replace(unsaved, "Pond", "Lake", 1), "b.canvas": strings.Replace(vault["b.canvas"], "Pond", "Lake", 1),
		}},
		{"d/Pond.md", "on", "/Lake", files{"Lake.md": strings.Replace(vault["d/Pond.md"], "../", "", 1)}},
	} {
		e := newEditor(t, s)
		e.initialize(nil)
		e.set("Open.md", unsaved)
		params := e.set(c.path, strings.Replace(e.text(c.path), c.at, c.at+cursor, 1))
		params["newName"] = c.to
		var edit workspaceEdit
		if e.call("textDocument/rename", params, &edit); !e.apply(edit) {
			t.Errorf("renaming to %s gave a wrong version", c.to)
		}
		e.wantTexts(c.want)
	}
	for path, text := range vault {
		if s.ReadFile(path) != text {
			t.Errorf("%s was written", path)
		}
	}
}

func TestARenameInTheExplorerMendsLinksOnce(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"d/A.md": "[b](B.md)\n", "d/B.md": "", "n.md": "[[d/A]] [[B]]\n"})
	will := func(pairs ...string) (edit workspaceEdit) {
		var moved []object
		for pair := range slices.Chunk(pairs, 2) {
			moved = append(moved, object{"oldUri": e.uri(pair[0]), "newUri": e.uri(pair[1])})
		}
		e.call("workspace/willRenameFiles", object{"files": moved}, &edit)
		return edit
	}
	params := e.set("n.md", "[[d/A]] [[B‸]]\n")
	params["newName"] = "C"
	if e.call("textDocument/rename", params, nil); will("d/B.md", "d/C.md").DocumentChanges != nil {
		t.Error("the editor's echo of a rename was given the edits again")
	}
	if will("../out.md", "../out2.md").DocumentChanges != nil || will("d/A.md", "d/B.md").DocumentChanges != nil {
		t.Error("a move that cannot be followed has edits")
	}
	e.await("a warning", func() bool { return len(e.messages) == 1 && strings.Contains(e.messages[0], "exists") })
	e.apply(will("d", "e", "e/B.md", "C.md"))
	e.wantTexts(files{"n.md": "[[A]] [[C]]\n", "d/A.md": "[b](../C.md)\n"})
}

func TestCodeActions(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{
		"Pond.md": "---\naliases: [frog home]\n---\n", "Work.md": "", "l.md": "[[n#Work]]\n", "d/n.md": "# N\n## Work\n",
		".obsidian/app.json": `{"newFileLocation":"folder","newFileFolderPath":"inbox"}`,
	})
	take := func(marked, title string) {
		t.Helper()
		var actions []struct {
			Title   string
			Edit    workspaceEdit
			Command json.RawMessage
		}
		e.call("textDocument/codeAction", e.set("d/n.md", marked), &actions)
		if title == "" && len(actions) == 0 {
			return
		}
		if len(actions) != 1 || actions[0].Title != title {
			t.Fatalf("%q offers %+v, want %q", marked, actions, title)
		}
		if e.apply(actions[0].Edit); actions[0].Command != nil {
			e.call("workspace/executeCommand", actions[0].Command, nil)
		}
	}
	take("the Frog Ho‸me and work\n", "Link the mention of Pond.md")
	e.wantTexts(files{"d/n.md": "the [[Pond|Frog Home]] and work\n"})
	take("pond, a po‸nd\n", "Link the mention of Pond.md")
	e.wantTexts(files{"d/n.md": "pond, a [[pond]]\n"})
	take("‸ponder `pond` [[Pond]] ![[gone.png]] [[../../out]]\n", "")
	take("[[New‸ one]]\n", "Create inbox/New one.md")
	if got := e.places("textDocument/definition", e.set("d/n.md", "[[New‸ one]]\n")); !slices.Equal(got, []string{"inbox/New one.md:0:"}) {
		t.Error(got)
	}
	take("# N\n\n## Work\nun‸saved\n\n## Rest\n", "Extract this section to d/Work.md")
	e.wantTexts(files{"d/n.md": "# N\n\n[[d/Work]]\n\n## Rest\n", "l.md": "[[d/Work#Work]]\n", "d/Work.md": "## Work\nunsaved\n"})
}

func TestDiagnosticsFollowTheVault(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "", "Pond.md": "# Old\n"})
	e.set("n.md", "😀 [[Later]]\n")
	if d := e.awaitDiagnostic("n.md", "Later"); e.cut(e.text("n.md"), d.Range) != "[[Later]]" {
		t.Errorf("%+v", d)
	}
	e.WriteFile("Later.md", "")
	e.awaitNoDiagnostics("n.md")
	e.set("n.md", "[[Pond#New]]\n")
	e.awaitDiagnostic("n.md", "no such heading")
	e.set("Pond.md", "# New\n")
	e.awaitNoDiagnostics("n.md")

	e.Do("POST /v1/reservations/agents", `{"name":"BlueLake"}`).Want(200)
	e.Do("POST /v1/reservations", `{"agent_name":"BlueLake","paths":["P*.md"],"reason":"sorting the log"}`).Want(200)
	if d := e.awaitDiagnostic("Pond.md", "BlueLake has reserved"); !strings.HasSuffix(d.Message, "sorting the log") {
		t.Error(d.Message)
	}
	e.awaitNoDiagnostics("n.md")
	e.Do("POST /v1/reservations/release", `{"agent_name":"BlueLake"}`).Want(200)
	e.awaitNoDiagnostics("Pond.md")

	e.Do("POST /v1/move", `{"from":"Pond.md","to":"Lake.md"}`, "Syncd-Agent", "mover").Want(200)
	e.awaitDiagnostic("Pond.md", "mover moved this note to Lake.md")
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri("Pond.md")}})
	e.awaitNoDiagnostics("Pond.md")
}

func TestAScopedTokenLearnsNothingOfHiddenNotes(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{
		"open/a.md": "# Top\n", "shut/zebra.md": "---\nzebrakey: 1\nkind: zebra\naliases: [stripes]\n---\n# Zebra\n#zebratag #tag [[a#Top]]\n",
	}, func(e *editor) { e.token = e.NewToken(`{"name":"bot","allow":["open"]}`) })
	e.set("shut/zebra.md", "# Zebra\n#zebratag [[a#Top]]\n")
	for _, text := range []string{"[[‸", "[[stripes‸", "#‸", "#ta‸g", "---\n‸\n---\n", "---\nkind: ‸\n---\n", "---\nki‸nd: 1\n---\n", "# To‸p\n", "stripes‸"} {
		for _, method := range []string{"textDocument/completion", "textDocument/references", "textDocument/codeAction", "textDocument/rename", "workspace/symbol"} {
			params := e.set("open/a.md", text)
			params["newName"], params["query"] = "other", "z"
			var reply json.RawMessage
			if err := e.try(method, params, &reply); err != nil || strings.Contains(strings.ToLower(string(reply)), "zebra") {
				t.Errorf("%s at %q: %s, %v", method, text, reply, err)
			}
		}
	}
}
