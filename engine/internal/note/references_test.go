package note

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// settings are the places that a piece of Markdown can lie in.
var settings = map[string]func(string) string{
	"alone":         func(s string) string { return s },
	"in a list":     func(s string) string { return "- item\n\n\t" + strings.ReplaceAll(s, "\n", "\n\t") },
	"in a quote":    func(s string) string { return "> " + strings.ReplaceAll(s, "\n", "\n> ") },
	"in a callout":  func(s string) string { return "> [!tip] T\n>\n> " + strings.ReplaceAll(s, "\n", "\n> ") },
	"in a footnote": func(s string) string { return "x[^n]\n\n[^n]: first\n\n    " + strings.ReplaceAll(s, "\n", "\n    ") },
}

// everywhere returns each example in each setting.
func everywhere(examples ...example) (all []example) {
	for _, e := range examples {
		for where, put := range settings {
			all = append(all, example{e.name + " " + where, put(e.text), e.want})
		}
	}
	return all
}

var references = []example{
	{"src and href", `<img src="pics/c.png"> <A HREF='b.md#H'>b</a> <audio src=a.mp3>`, "!pics/c.png; b.md#H; !a.mp3"},
	{"a tag over lines", "<p>\n<img width=3\n  src=\"c.png\"\n  alt=c>\n</p>", "!c.png"},
	{"other attributes", `<video poster="p.png" data="no"><object data="d.pdf"><img srcset="a.png, b.png 2x,c.png 3x" data-src="no">`, "!p.png; !d.pdf; !a.png; !b.png; !c.png"},
	{"escapes in HTML", `<img src="R&amp;D%20x.png">`, "!R&D x.png <R&amp;D%20x.png>"},
	{"a query", `<img src="c.png?raw=true"> [a](b.png?w=1#x) [c](Why?.md) [d](a.b?c=d.md)`, "!c.png; b.png#x|a; Why?.md|c; a.b?c=d.md|d"},
	{"HTML that is no link", "`<img src=a>` <!-- <img src=b> --> \\<img src=c> <img src=\"https://x.example/a\"> <img src=\"data:a\"> <a href=\"\"> <a href=\"#\"> <img src=\"d\"", ""},
	{"a definition beside a wikilink", "[[b]]\n\n[b]: b.md \"B\"\n[//begin]: # \"comment\"", "b; b.md"},
	{"a footnote's paragraphs", "[^1]: one\n\n    [[A]]\n\n        [[code]]\n[^2]: [b](B.md)\n\n[[C]]", "A; B.md|b; C"},
}

func TestEveryReferenceIsALink(t *testing.T) {
	runExamples(t, describeLinks, everywhere(references...))
	runExamples(t, describeLinks, []example{
		{"frontmatter that does not parse", "---\nup: '[[A]]'\nwith: [[b]], [[c|d]]\nsee:\n  - [[e]] and\n  # [[no]]\nz: '[[F]]' # [[no]]\n---\n[[G]]", "A =up; b =with; c|d =with; e =see; F =z; G"},
		{"the same in TOML", "+++\nup = '[[A]]'\nwith = [[b]], [[c]]\n+++\n", "A =up; b =with; c =with"},
	})
}

func TestEveryReferenceInACanvasIsALink(t *testing.T) {
	addresses := func(n *Note) string {
		return fmt.Sprint(describeEach(n.Links, func(l Link) string { return l.Target + "#" + l.Anchor }))
	}
	for _, e := range references {
		text := []byte(`{"nodes":[{"text":` + strconv.Quote(e.text) + `}]}`)
		n := ParseCanvas(text)
		if checkInvariants(t, n, text); addresses(n) != addresses(parse(t, e.text)) {
			t.Errorf("%s: a card has %s", e.name, addresses(n))
		}
	}
	text := []byte(`{"edges":[{"id":"e","label":"feeds"}],"nodes":[{"background":"p.png"},{"background":"https://x.example/p.png"}]}`)
	n := ParseCanvas(text)
	if checkInvariants(t, n, text); addresses(n) != "[p.png#]" || fmt.Sprint(strings.Fields(n.SearchText())) != "[feeds p.png]" {
		t.Errorf("the links are %s, and the search text is %q", addresses(n), n.SearchText())
	}
}

func TestACommentHoldsLinksButNoTasks(t *testing.T) {
	runExamples(t, func(n *Note) []string {
		return append(describeEach(n.Tasks, func(k Task) string { return k.Text }),
			describeEach(n.Links, func(l Link) string { return fmt.Sprint(l.Target, " ", l.Commented) })...)
	}, everywhere(
		example{"over lines", "%%\n- [ ] old [[A]]\n%%\n\n- [ ] new [[B]]", "new [[B]]; A true; B false"},
		example{"within a line", "- [ ] a %% ![[A]] %%[[B]]", "a %% ![[A]] %%[[B]]; A true; B false"},
		example{"marks in code", "`%%`\n\n- [ ] a\n\n`%%`", "a"},
	))
}

func TestInlineFields(t *testing.T) {
	runExamples(t, func(n *Note) []string {
		return append(describeEach(n.Fields, func(f Field) string { return f.Key + "=" + f.Value }),
			describeEach(n.Observations, func(o Observation) string { return "observation " + o.Category })...)
	}, everywhere(
		example{"a field is no observation", "- [due:: 2026-12-30] x\n- [soil] clay", "due=2026-12-30; observation soil"},
		example{"lines", "mood:: good\n**Day rating**::7 ^id\nempty::\n\n- [ ] who:: [[Ada]]", "mood=good; Day rating=7; empty=; who=[[Ada]]"},
		example{"in brackets", "I felt [mood:: [[Good]]] and (at:: home (late)), a:: no", "mood=[[Good]]; at=home (late)"},
		example{"in a table", "|a|\n|-|\n|[n:: 1]|", "n=1"},
		example{"none", "`a:: b` [[c::d]] $e::f$\nso, it is:: g\n[h:: i\n\n```\nj:: k\n```", ""},
	))
}

func TestATagMayFillACell(t *testing.T) {
	runExamples(t, func(n *Note) []string { return n.Tags }, everywhere(
		example{"a table", "|#head|b|\n|-|-|\n|#leek|a\\|#no|\n\na|#no", "head; leek"},
	))
}

// The slugs are those that github-slugger 2.0.0 gives the headings' words.
func TestAnAnchorMayBeSpelledAsShownOrAsOnGitHub(t *testing.T) {
	n := parse(t, "## Seed list\n## Seed list\n## Seed list 1\n## [Acme](https://acme.example)\n## About [[Pond|the water]]\n"+
		"## What's `new_thing`, _really_ &amp; why?\n## 🚀 Größe ![i](i.png)\n## Own {#mine}\n## <b>Bold</b> move ^id\n\n<a name=\"old\"></a> text ^ab12\n\n`<a id=code>`\n")
	for anchor, want := range map[string]string{
		"Seed list": "1 typed", "seed-list": "1 slug", "Seed-List-1": "2 slug", "seed-list-1-1": "3 slug", "seed-list-2": "",
		"Acme": "4 shown", "Acme https acme example": "4 typed", "About the water": "5 shown", "about-pondthe-water": "5 slug",
		"whats-new_thing-really--why": "6 slug", "-größe-": "7 slug", "mine": "8 slug", "Own": "8 shown", "Bold move": "9 shown",
		"old": "11", "code": "", "^group=ab12": "11", "^area=AB12": "11", "^group=zz": "", "^other=ab12": "",
	} {
		got := ""
		place, found := n.Find(anchor)
		if found {
			got = strconv.Itoa(place.Line)
		}
		if parts, _ := n.Anchors().Follow(anchor); len(parts) == 1 {
			got += [...]string{AsTyped: " typed", AsShown: " shown", AsSlug: " slug"}[parts[0].Style]
		}
		if got != want || found != n.Anchors().Has(anchor) {
			t.Errorf("%q leads to %q, want %q", anchor, got, want)
		}
	}
}
