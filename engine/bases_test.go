package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/slice"
)

func (v *testVault) table(c Caller, req TableRequest) Table {
	v.t.Helper()
	table, err := v.Table(v.t.Context(), c, req)
	v.must(err)
	return table
}

func pathsOfRows(table Table) []string {
	return slice.Map(table.Rows, func(row TableRow) string { return row.Path })
}

// What a scoped caller gets must be what the owner would, if the hidden files did not exist.
func TestNoFormulaReachesAHiddenFile(t *testing.T) {
	files := map[string]string{
		"open/a.md": "---\nup: '[[secret]]'\ncover: '[[secret.png]]'\nstatus: done\n---\n[[b]] #tag", "open/b.md": "[[secret]]",
	}
	without := newVault(t, files)
	files["shut/secret.md"], files["shut/secret.png"], files["shut/s.base"] = "---\nstatus: done\n---\n[[a]] [[b]] #tag", "png", ""
	with, bot := newVault(t, files), Caller{Allow: []string{"open"}}
	for _, formula := range []string{
		"true", `status == "done"`, `file.hasProperty("status")`, `file.hasTag("tag")`, `file.inFolder("shut")`, `file.hasLink("a")`, `file.hasLink("shut/secret")`,
		`file("shut/secret.md").size`, `file("secret").properties`, "up.asFile()", `up.linksTo(file)`, `up == link("shut/secret")`,
		"file.backlinks", "file.links.map(value.asFile().path)", "this.file.hasLink(file)", `image("secret.png")`,
	} {
		for _, base := range []string{"filters: %q\nviews: [{image: cover, order: [up], summaries: {status: Filled}}]", "formulas: {x: %q}\nviews: [{order: [formula.x]}]"} {
			req := TableRequest{Base: fmt.Sprintf(base, formula), This: "open/a"}
			got, want := with.table(bot, req), without.table(owner, req)
			got.Revision = want.Revision
			gotJSON, _ := json.Marshal(got)
			if wantJSON, _ := json.Marshal(want); string(gotJSON) != string(wantJSON) {
				t.Errorf("%s\n got %s\nwant %s", req.Base, gotJSON, wantJSON)
			}
		}
	}
	for _, req := range []TableRequest{{Path: "shut/s.base"}, {Path: "s"}, {Base: "filters: a", This: "shut/secret"}} {
		wantCode(t, failure(with.Table(t.Context(), bot, req)), CodeNotFound)
	}
	if list, err := with.Bases(t.Context(), bot, Page{}); err != nil || list.Total != 0 {
		t.Errorf("%+v, %v", list, err)
	}
}

func TestTheIndexLosesNoRowOfAnyText(t *testing.T) {
	texts := []string{
		"done", "Done", "running shoes", "C++", "HTTPServer", "Crème brûlée", "紫蘇の育て方", "a 紫 b", "🌲", "?!", "ΟΔΟΣ", "true", "a b c d e f",
		strings.Repeat("long", 100), "data:image/png;base64,AAAA", "https://example.org/a?b",
	}
	files := map[string]string{}
	for i, text := range texts {
		files[fmt.Sprintf("%02d.md", i)] = fmt.Sprintf("---\nÉtat: %q\n---\n", text)
		files[fmt.Sprintf("%02d list.md", i)] = fmt.Sprintf("---\nétat: [%q]\n---\n", text)
	}
	v := newVault(t, files)
	for i, text := range texts {
		table := v.table(owner, TableRequest{Base: fmt.Sprintf("filters: %q", fmt.Sprintf("état == %q", text))})
		wantStrings(t, pathsOfRows(table), fmt.Sprintf("%02d list.md", i), fmt.Sprintf("%02d.md", i))
	}
}

func TestATableFollowsEditsAndPropertyTypes(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": "---\nisbn: 123\n---\n", "x/Books.base": "views: [{order: [isbn]}, {name: None, filters: 'false'}]\nfilters: isbn"})
	isbn := func() (any, []string) {
		table := v.table(owner, TableRequest{Path: "Books"})
		return table.Rows[0].Values["isbn"], table.Warnings
	}
	v.write("a.md", "---\nisbn: 456\n---\n")
	if got, _ := isbn(); got != 456.0 {
		t.Errorf("after an edit, got %#v", got)
	}
	v.write(".obsidian/types.json", `{"types": {"isbn": "text"}}`)
	if got, _ := isbn(); got != "456" {
		t.Errorf("as text, got %#v", got)
	}
	v.write(".obsidian/types.json", `{`)
	if got, warnings := isbn(); got != 456.0 || len(warnings) != 1 || !strings.Contains(warnings[0], "types.json") {
		t.Errorf("with broken types, got %#v and %q", got, warnings)
	}
	if table := v.table(owner, TableRequest{Path: "![[Books.base#None]]"}); table.View != "None" || table.Total != 0 {
		t.Errorf("%+v", table)
	}
	v.write("y/Books.base", "")
	wantCode(t, failure(v.Table(t.Context(), owner, TableRequest{Path: "Books"})), CodeAmbiguous)
}

func TestATablesPagesShareARevisionATimeAndTheirRandomNumbers(t *testing.T) {
	files := map[string]string{}
	for i := range 30 {
		files[fmt.Sprintf("%02d.md", i)] = ""
	}
	v := newVault(t, files)
	req := TableRequest{Page: Page{Limit: 7}, Base: "formulas: {r: random(), t: number(now())}\nviews: [{order: [formula.r, formula.t], sort: [formula.r]}]"}
	var rows []TableRow
	for more := true; more; more = req.Cursor != "" {
		table := v.table(owner, req)
		rows, req.Cursor = append(rows, table.Rows...), table.NextCursor
		v.do(owner, Put{Path: fmt.Sprintf("new %d.md", len(rows))})
		for start := time.Now().UnixMilli(); time.Now().UnixMilli() == start; { // until now() would differ
		}
	}
	for i, row := range rows[1:] {
		if before := rows[i].Values; row.Values["formula.t"] != before["formula.t"] || row.Values["formula.r"].(float64) <= before["formula.r"].(float64) {
			t.Fatalf("%v comes after %v", row, rows[i])
		}
	}
	if paths := slices.Compact(slices.Sorted(slices.Values(pathsOfRows(Table{Rows: rows})))); len(paths) != 30 || len(rows) != 30 {
		t.Errorf("%d rows: %q", len(rows), paths)
	}
	req.Cursor = "nonsense"
	wantCode(t, failure(v.Table(t.Context(), owner, req)), CodeInvalidRequest)
}

func TestWhatABaseNamesIsNoLinkToABase(t *testing.T) {
	const base = "filters: file.hasLink('a')\n"
	v := newVault(t, map[string]string{"a.md": "", "link.md": "[[a]]", "saved.base": base, "block.md": "```base\n" + base + "```\n"})
	wantStrings(t, pathsOfRows(v.table(owner, TableRequest{Path: "saved"})), "link.md")
}

func TestBacklinksInATableAreThoseOfLinks(t *testing.T) {
	files := map[string]string{
		"Pond.md": "[[Pond]]", "a/Twin.md": "", "b/Twin.md": "", "p.png": "", "Straße.md": "", "odd.md.md": "", "titled.md": "---\ntitle: Lake\n---\n",
	}
	targets := slices.Collect(maps.Keys(files))
	for i, link := range []string{
		"[[Pond]]", "[[pOND|x]]", "[[Pond.md]]", "[[Pond.md.md]]", "[[wrong/Pond]]", "[x](../Pond.md)", "[x](./Pond.md)", "[[Twin]]", "[[b/Twin]]",
		"![[p.png]]", "[[p]]", "[[STRASSE]]", "[[odd]]", "[[odd.md]]", "[[Lake]]", "[[titled]]",
	} {
		files[fmt.Sprintf("a/%d.md", i)], files[fmt.Sprintf("b/%d.md", i)] = link, link
	}
	v := newVault(t, files)
	for _, target := range targets {
		links, err := v.Links(t.Context(), owner, target)
		v.must(err)
		var want []string
		for _, l := range links.Incoming {
			if l.Path != target {
				want = append(want, l.Path)
			}
		}
		table := v.table(owner, TableRequest{Base: "filters: this.file.backlinks.contains(file)", This: target})
		if got := pathsOfRows(table); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", target, got, want)
		}
	}
}
