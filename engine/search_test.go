package engine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func searchFor(t *testing.T, e *Engine, c Caller, req SearchRequest) SearchResult {
	t.Helper()
	result, err := e.Search(t.Context(), c, req)
	if err != nil {
		t.Fatalf("%s: %v", req.Query, err)
	}
	return result
}

// hitNames returns the hits' file names without ".md", in order.
func hitNames(result SearchResult) (names []string) {
	for _, hit := range result.Hits {
		names = append(names, strings.TrimSuffix(path.Base(hit.Path), ".md"))
	}
	return names
}

func TestSearchFindsWhatPeopleType(t *testing.T) {
	v := newVault(t, map[string]string{
		"ids.md":     "LOT-0731 max_depth pkg/io host:81\n",
		"apart.md":   "0731 lot, depth max, io pkg, 81 host\n",
		"ja.md":      "明日は図書館で勉強する\n",
		"th.md":      "ฉันชอบกินข้าว 도서관에서\n",
		"miller.md":  "the miller's wheel\n",
		"nfc.md":     "jalape\u00f1o\n",
		"nfd.md":     "jalapen\u0303o Straße\n",
		"cpp.md":     "C++ parseHeader a => b\n",
		"sharp.md":   "C# <!-- hidden --> 🌱\n",
		"hamlet.md":  "To be, or not\nto be\n",
		"blob.md":    "![](data:image/png;base64,AAAA+egret+BBBB) heron\n",
		"drawing.md": "bittern ^a1\n```compressed-json\n" + strings.Repeat("N4KAkARALgngDgUwgLgAQQQ+curlew+DwMYEMA2AlgCYBOuA7hADTgQBuCpAzoQPYB2Kq\n\n", 20) + "```\n",
		"old.md":     "na\xefve\n",
		"escaped.md": "---\nplace: \"caf\\u00e9\"\nsize: 7.0\nwhen: 2031-04-09T23:30:00-05:00\nup: \"[[a/Kiln|it]]\"\nkids: [{age: 3}, {age: 9}]\n---\n[[Ghost]]\n",
		"map.canvas": `{"nodes":[{"id":"a","type":"text","text":"sundial","x":0,"y":0,"width":9,"height":9}]}`,
	})
	cases := map[string]string{
		"図書館": "ja", "勉強": "ja", "館": "ja", "る": "ja", "図館": "", "กิน": "th", "서관": "th",
		"miller's": "miller", "miller’s": "miller", "miller": "miller", `"`: "",
		"jalapeno": "nfc nfd", "JALAPEÑO": "nfc nfd", "match-case:jalapeño": "nfc nfd", "strasse": "nfd", "naive": "old",
		"C++": "cpp", "c#": "sharp", "parseheader": "cpp", "header": "cpp", "parse_header": "cpp", `"header a"`: "cpp", `"c++ parse"`: "cpp",
		`"=>"`:   "cpp",
		"hidden": "sharp", "🌱": "sharp", `"to be or not to be"`: "hamlet", "heron": "blob", "egret": "", "/egret/": "",
		"bittern": "drawing", "curlew": "", "line:(curlew)": "", "/curlew/": "drawing", "line:(/curlew/ -curlew)": "drawing",
		"[place:cafe]": "escaped", "[size:7]": "escaped", "[when:2031-04-09]": "escaped", "[when:>2031-04-10T04:00Z]": "escaped",
		"[up:=Kiln]": "escaped", "[up:=it]": "", "[kids.age:>8]": "escaped", "[kids.age:>9]": "", "links-to:ghost": "escaped",
		"sundial": "map.canvas", "width": "",
	}
	for _, id := range strings.Fields("LOT-0731 max_depth pkg/io host:81") {
		cases[id], cases[`"`+id+`"`], cases["lot -"+id] = "ids", "ids", "apart"
	}
	for q, want := range cases {
		if got := strings.Join(hitNames(searchFor(t, v.Engine, Caller{}, SearchRequest{Query: q, Sort: "path"})), " "); got != want {
			t.Errorf("%s finds %q, want %q", q, got, want)
		}
	}
}

func TestSearchRanksAndSorts(t *testing.T) {
	filler := strings.Repeat("and so on ", 100)
	v := newVault(t, map[string]string{
		"body.md":          "otter otter otter otter\n",
		"heading.md":       "## An otter\n" + filler,
		"The otter's.md":   filler,
		"alias.md":         "---\naliases: [River otter]\n---\n" + filler,
		"typed.md":         "running " + filler,
		"form.md":          "runs runs runs\n",
		"exact.md":         "---\ntitle: Tide table\n---\n" + filler,
		"Table of tide.md": "# Tide table\ntide table, tide table\n",
		"rare.md":          "newt " + filler,
		"together.md":      "Bees first.\n\nThe queen was marked blue.\n\nThen we had tea.\n",
		"spread.md":        "The queen first.\n\nBees were marked.\n\nThen blue tea.\n",
		"grammar.md":       "What was the why of it, and when was the how?\n",
		"b1.md":            "---\nrating: 10\nread: 2030-01-02\n---\n",
		"b2.md":            "---\nrating: 9\nread: 2031-01-01\n---\n",
		"b3.md":            "---\nrating: 7\n---\n",
	})
	for i, name := range []string{"b3.md", "b1.md", "b2.md"} {
		if err := os.Chtimes(filepath.Join(v.Dir(), name), time.Time{}, time.Now().AddDate(0, 0, -10*i)); err != nil {
			t.Fatal(err)
		}
	}
	v.sync()
	for _, c := range []struct {
		req  SearchRequest
		want string
	}{
		{SearchRequest{Query: "otter"}, "alias,The otter's,heading,body"},
		{SearchRequest{Query: "otter", Match: "any"}, "alias,The otter's,heading,body"},
		{SearchRequest{Query: "running"}, "typed,form"},
		{SearchRequest{Query: `"running"`}, "typed"},
		{SearchRequest{Query: "tide table"}, "exact,Table of tide"},
		{SearchRequest{Query: "so OR newt", Page: Page{Limit: 1}}, "rare"},
		{SearchRequest{Query: "When was the queen marked blue?", Match: "any", Page: Page{Limit: 3}}, "together,spread,grammar"},
		{SearchRequest{Query: "queen's newt -had", Match: "any", Filter: "-so"}, "spread"},
		{SearchRequest{Query: "[rating]"}, "b1,b2,b3"},
		{SearchRequest{Query: "[rating]", Sort: "[rating]"}, "b3,b2,b1"},
		{SearchRequest{Query: "[rating]", Sort: "[read]"}, "b1,b2,b3"},
		{SearchRequest{Query: "[rating]", Sort: "-[read]"}, "b2,b1,b3"},
		{SearchRequest{Query: "[rating]", Sort: "modified"}, "b3,b1,b2"},
		{SearchRequest{Query: "[rating] modified:15d", Sort: "-path"}, "b3,b1"},
		{SearchRequest{Query: "tide", Sort: "title"}, "Table of tide,exact"},
	} {
		if got := strings.Join(hitNames(searchFor(t, v.Engine, Caller{}, c.req)), ","); got != c.want {
			t.Errorf("%+v gives %s, want %s", c.req, got, c.want)
		}
	}
	hit := searchFor(t, v.Engine, Caller{}, SearchRequest{Query: "[rating:10]", Fields: []string{"read", "none", "rating"}}).Hits[0]
	if want := `{"read":"2030-01-02","rating":10}`; string(hit.Fields) != want {
		t.Errorf("the fields are %s, want %s", hit.Fields, want)
	}
}

func TestSnippetsShowTheMatch(t *testing.T) {
	long := strings.Repeat("é", 400)
	v := newVault(t, map[string]string{
		"ja.md":   "明日は図書館で勉強する\n",
		"beds.md": "---\r\ntopic: kale\r\n---\r\nFirst line.\r\n## Plan\r\nKale alone\r\n  - [ ] net the KALE beds #pest\r\n",
		"long.md": long + " needle " + long,
	})
	for q, want := range map[string]string{
		"図書館":                       "1//明日は[図書館]で勉強する",
		"館":                         "1//明日は図書[館]で勉強する",
		"勉強":                        "1//明日は図書館で[勉強]する",
		"kale":                      "6/Plan/[Kale] alone",
		"bed kale":                  "7/Plan/- [ ] net the [KALE] [beds] #pest",
		`"not" OR /n.t/ -図 -needle`: "7/Plan/- [ ] [net] the KALE beds #pest",
		"tag:pest":                  "7/Plan/- [ ] net the KALE beds #[pest]",
		`task:""`:                   "7/Plan/- [ ] net the KALE beds #pest",
		"file:beds":                 "4//First line.",
		"needle":                    "1//[needle]",
	} {
		s := searchFor(t, v.Engine, Caller{}, SearchRequest{Query: q}).Hits[0].Snippets[0]
		for _, m := range slices.Backward(s.Matches) {
			s.Text = s.Text[:m[0]] + "[" + s.Text[m[0]:m[1]] + "]" + s.Text[m[1]:]
		}
		if got := fmt.Sprintf("%d/%s/%s", s.Line, s.Heading, s.Text); got != want {
			t.Errorf("%s shows %q, want %q", q, got, want)
		}
	}
}

func TestHiddenNotesLeaveNoTraceInASearch(t *testing.T) {
	files := map[string]string{"open/a.md": "heron pond [[plan]]\n", "open/b.md": "pond pond reeds\n"}
	alone := newVault(t, files)
	files["secret/plan.md"], files["secret/c.md"] = "heron herons walrus [[b]]\n", "reed "+strings.Repeat("pond ", 50)
	both := newVault(t, files)
	for _, q := range []string{"pond", "heron OR reed", "-reeds", "", "walrus", "walrsu", "herno", "wal*", "walrs~", "/wal/", "linked-from:plan", "links-to:plan"} {
		summary := func(r SearchResult) (scores []any) {
			for _, hit := range r.Hits {
				scores = append(scores, hit.Path, hit.Score)
			}
			return append(scores, r.Total, r.Suggestion)
		}
		want := summary(searchFor(t, alone.Engine, Caller{}, SearchRequest{Query: q}))
		if got := summary(searchFor(t, both.Engine, Caller{Deny: []string{"secret"}}, SearchRequest{Query: q})); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %v, want %v", q, got, want)
		}
	}
	if got := searchFor(t, both.Engine, Caller{}, SearchRequest{Query: `walrsu "herno pond" -x`}).Suggestion; got != `walrus "heron pond" -x` {
		t.Errorf("the owner's suggestion is %q", got)
	}
}

func TestSearchPagesHoldOneOrderAndOneRevision(t *testing.T) {
	files := map[string]string{}
	for i := range 70 {
		files[fmt.Sprint(i, ".md")] = strings.Repeat("moss ", 1+i%5) + strings.Repeat("fern ", i%3)
	}
	v := newVault(t, files)
	for i, req := range []SearchRequest{{Query: "moss"}, {Query: "moss fern", Match: "any"}, {Query: "moss", Sort: "-title"}} {
		req.Limit = 1000
		whole := searchFor(t, v.Engine, Caller{}, req)
		var got []string
		for req.Limit = 9; ; {
			page := searchFor(t, v.Engine, Caller{}, req)
			if got = append(got, hitNames(page)...); page.Revision != whole.Revision || page.Total != whole.Total {
				t.Fatalf("a page has %+v, want %+v", page.Paged, whole.Paged)
			}
			if req.Cursor == "" {
				v.write(fmt.Sprint("new", i, ".md"), "moss fern")
				v.sync()
			}
			if req.Cursor = page.NextCursor; req.Cursor == "" {
				break
			}
		}
		if !slices.Equal(got, hitNames(whole)) {
			t.Errorf("%s: the pages give %v, want %v", req.Query, got, hitNames(whole))
		}
	}
}

func TestSearchRefusesBadRequestsByName(t *testing.T) {
	v := newVault(t, map[string]string{"a.md": `say "x" OR \ y`})
	for _, c := range []struct {
		req    SearchRequest
		code   Code
		column int
	}{
		{SearchRequest{Query: "a /(/"}, CodeInvalidQuery, 3},
		{SearchRequest{Filter: "modified:soon"}, CodeInvalidQuery, 10},
		{SearchRequest{Sort: "rating"}, CodeInvalidRequest, 0},
		{SearchRequest{Match: "some"}, CodeInvalidRequest, 0},
		{SearchRequest{Mode: "magic"}, CodeInvalidRequest, 0},
	} {
		_, err := v.Search(t.Context(), Caller{}, c.req)
		if e := (*Error)(nil); !errors.As(err, &e) || e.Code != c.code || e.Column != c.column {
			t.Errorf("%+v: got %#v", c.req, err)
		}
	}
	for text, want := range map[string]int{`say "x" OR \`: 1, `nothing" OR "say`: 0, `nothing\" OR say \`: 0} {
		if got := searchFor(t, v.Engine, Caller{}, SearchRequest{Query: QuoteQuery(text)}).Total; got != want {
			t.Errorf("%s finds %d notes, want %d", QuoteQuery(text), got, want)
		}
	}
}

func TestSearchDocExamples(t *testing.T) {
	demo, files := os.DirFS("../fixtures/demo"), map[string]string{}
	err := fs.WalkDir(demo, ".", func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := fs.ReadFile(demo, path)
		files[path] = string(data)
		return err
	})
	doc, docErr := os.ReadFile("../docs/search.md")
	if err = errors.Join(err, docErr); err != nil {
		t.Fatal(err)
	}
	v, queries := newVault(t, files), ""
	for _, row := range regexp.MustCompile("(?m)^\\| `([^`]+)` \\| [^|\n]+ \\| ([^|\n]+) \\|\r?$").FindAllStringSubmatch(string(doc), -1) {
		queries += row[1] + "\n"
		if got := strings.Join(hitNames(searchFor(t, v.Engine, Caller{}, SearchRequest{Query: row[1], Sort: "path"})), ", "); got != row[2] {
			t.Errorf("`%s` finds %s; the page says %s", row[1], got, row[2])
		}
	}
	for operator := range strings.FieldsSeq(`" OR - ( / * ~ file: path: content: tag: line: block: section: task: task-todo: task-done:
		match-case: ignore-case: [ :null :> title: modified: links-to: linked-from: category:`) {
		if !strings.Contains(queries, operator) {
			t.Errorf("the page has no example of %s", operator)
		}
	}
}
