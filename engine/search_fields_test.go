package engine

import (
	"strings"
	"testing"
	"time"
)

func TestSearchReadsDatesNamesFieldsAndAnchors(t *testing.T) {
	day := func(n int) string { return time.Now().AddDate(0, 0, n).Format(time.DateOnly) }
	v := newVault(t, map[string]string{
		"far.md":     "---\ndue: 2999-01-01\naliases: [x]\n---\n",
		"past.md":    "---\ndue: 2001-01-01T10:00\ncssclasses: wide\n---\n",
		"soon.md":    "---\ndue: " + day(3) + "\nalias: y\n---\n",
		"word.md":    "---\ndue: today\nmood: good\n---\n",
		"mood.md":    "mood:: good\nDay rating:: 10\n\n- [ ] dig [due:: 2001-01-01] (who:: [[Ada]])\n- [ ] sow\n",
		"glum.md":    "> I was [mood:: bad], not good (day-rating:: 2)\n",
		"Pond.md":    "## Seed list\n## Fish\ntext ^b\n",
		"seeds.md":   "[[Pond#Seed list]]",
		"slug.md":    "[a](Pond.md#seed-list)",
		"fish.md":    "[[Pond#fish]] [[Pond#^b]] [[Pond#Gone]] [[Ghost#Up]]",
		"whole.md":   "[[Pond]] [[Ghost]]",
		"tr.md":      "#İş/Ev\n\n|a|\n|-|\n|#leek|\n",
		"ar.md":      "البيت والكتاب علي\n",
		"zk.md":      "zettelkasten kettel\n\n%%\n- [ ] old\n%%\n",
		"map.canvas": `{"nodes":[],"edges":[{"id":"e","label":"feeds"}]}`,
		"Fish.base":  "filters: 'file.hasLink(\"Pond\")'\nviews: [{type: table, name: sundial}]\n",
	})
	for q, want := range map[string]string{
		"[due:<today]": "past", "[due:<banana]": "", "[due:>banana]": "word", "[due:>today]": "far soon", "[due:>today <=+7d]": "soon",
		"[due:<now]": "past", "[due:today]": "word", "[due:=today]": "word", `[due:<"March 2002"]`: "past", "[due:>+1d <+5d]": "soon",
		"[aliases OR cssclasses]": "far past", "[aliases OR cssclasses:wide]": "past", "[/^alias/]": "far soon", "[/^ALIAS/:y]": "soon",
		"[due] -[/^alias/]": "past word",
		"[mood::good]":      "mood", "[mood::]": "glum mood", "[mood:good]": "word", "[mood::-good]": "glum", "[day-rating::>9]": "mood",
		"[Day rating::2]": "glum", "[due::<today]": "mood", "[who::=[[Ada]]]": "mood", "[/^mo/::bad OR good]": "glum mood",
		"task:(dig [due::2001])": "mood", "task:(sow [due::2001])": "",
		`links-to:"Pond#Seed list"`: "seeds slug", "links-to:[[Pond#seed-list|x]]": "seeds slug", "links-to:Pond#^b": "fish",
		"links-to:Pond#gone": "fish", "links-to:Ghost#up": "fish", "links-to:Pond": "fish seeds slug whole",
		"tag:iş": "tr", "tag:İŞ/ev": "tr", "tag:is*": "tr", "tag:leek": "tr", `task:old`: "",
		"بيت": "ar", "البيت": "ar", "کتاب": "ar", "علی": "ar", "بیت": "ar", "يت": "",
		"feeds": "map.canvas", "sundial": "", "file:base": "", "file:fish -nothing": "fish",
	} {
		if got := strings.Join(hitNames(searchFor(t, v.Engine, Caller{}, SearchRequest{Query: q, Sort: "path"})), " "); got != want {
			t.Errorf("%s finds %q, want %q", q, got, want)
		}
	}
	for q, want := range map[string]string{"zettel": "zettel*", "zettelkaste": "zettelkasten", "zettelkatsen": "zettelkasten"} {
		if got := searchFor(t, v.Engine, Caller{}, SearchRequest{Query: q}).Suggestion; got != want {
			t.Errorf("%s suggests %q, want %q", q, got, want)
		}
	}
	if s := searchFor(t, v.Engine, Caller{}, SearchRequest{Query: "[due::]"}).Hits[0].Snippets; s[0].Line != 4 {
		t.Errorf("a field's snippets are %+v", s)
	}
}

func TestAnInlineFieldIsNoObservationAndACommentHoldsNoTask(t *testing.T) {
	files := inEveryPlace("- [due:: 2026-12-30] x\n\n%%\n- [ ] old\n%%\n\n|#leek|\n|-|")
	delete(files, "card.canvas")
	files["crlf.md"] = strings.ReplaceAll(files["plain.md"], "\n", "\r\n")
	v := newVault(t, files)
	for path, text := range files {
		n, err := v.Read(t.Context(), owner, ReadRequest{ID: path})
		v.must(err)
		want := Field{Key: "due", Value: "2026-12-30", Line: 1 + strings.Count(text[:strings.Index(text, "due")], "\n")}
		if len(n.Fields) != 1 || n.Fields[0] != want || len(n.Observations)+len(n.Tasks) > 0 || strings.Join(n.Tags, " ") != "leek" {
			t.Errorf("%s: %+v", path, n)
		}
	}
}
