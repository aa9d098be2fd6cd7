package note

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// parse parses text, and checks all that must hold of any note.
func parse(t *testing.T, text string) *Note {
	t.Helper()
	n := Parse([]byte(text))
	checkInvariants(t, n, []byte(text))
	return n
}

// example is a note and what is to be found in it, as some describe function words it.
type example struct{ name, text, want string }

// runExamples tries each example with each kind of line end.
func runExamples(t *testing.T, describe func(*Note) []string, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			for _, end := range []string{"\n", "\r\n", "\r"} {
				text := strings.ReplaceAll(e.text, "\n", end)
				if got := strings.Join(describe(parse(t, text)), "; "); got != e.want {
					t.Errorf("%q\n got %s\nwant %s", text, got, e.want)
				}
			}
		})
	}
}

func describeEach[T any](list []T, describe func(T) string) []string {
	var words []string
	for _, item := range list {
		words = append(words, describe(item))
	}
	return words
}

// describeLinks gives "!target#anchor|text =type", and <the target as typed> if that differs.
func describeLinks(n *Note) []string {
	return describeEach(n.Links, func(l Link) string {
		s := l.Target
		if l.Embed {
			s = "!" + s
		}
		if l.Anchor != "" {
			s += "#" + l.Anchor
		}
		if l.Text != "" {
			s += "|" + l.Text
		}
		if l.Type != LinksTo {
			s += " =" + l.Type
		}
		if typed := l.TargetSpan.of(n.Text); typed != l.Target {
			s += " <" + strings.Join(strings.Fields(typed), " ") + ">"
		}
		return s
	})
}

func describeProblems(n *Note) []string {
	return describeEach(n.Problems, func(p Problem) string { return fmt.Sprintf("%s@%d", p.Kind, p.Line) })
}

func TestLinks(t *testing.T) {
	runExamples(t, describeLinks, []example{
		{"wiki forms", "[[A]] [[B|b]] [[C#H#S]] [[D#^k]] [[#H]] ![[e.png|300]]", "A; B|b; C#H#S; D#^k; #H; !e.png|300"},
		{"padding", "[[ A # H | a ]]", "A#H|a"},
		{"brackets in and around", "[[Plan [v2]]] [[[A]]] [[x [[B]]", "Plan [v2]; A; B"},
		{"empty or split", "[[]] [[ ]] [[|x]] [[A\nB]] [x]()", ""},
		{"in a table", "| a |\n|---|\n| [[Pond\\|water]] |\n", "Pond|water"},
		{"code stays in its row", "| a |\n|---|\n| ` |\n| [[A]] ` |\n", "A"},
		{"Markdown forms", "[t](Tide%20table.md#Low%20water), [u](<Tide table.md>), [v](50%.md)",
			"Tide table.md#Low water|t <Tide%20table.md>; Tide table.md|u; 50%.md|v"},
		{"escapes", `[a](x\(1.md) [b](R&amp;D.md) [c](C%23.md) [d](it&#39;s.md) [e](%ff.md) [f](a&notes;.md)`,
			`x(1.md|a <x\(1.md>; R&D.md|b <R&amp;D.md>; C#.md|c <C%23.md>; it's.md|d <it&#39;s.md>; %ff.md|e; a&notes;.md|f`},
		{"titles and parentheses", `[a](x(1).md "t [[no]]") [b](y.md 't') [c](z w.md)`, "x(1).md|a; y.md|b"},
		{"over lines of a quote", "> [a](\n> x.md\n> \"t\")", "x.md|a"},
		{"URLs", "[a](https://x.example/a.md) [b](mailto:a@b.example) [c](//x/a) <https://x/[[A]]> [[https://x.example]]", ""},
		{"a colon in a wiki link", "[[Re: tea]]", "Re: tea"},
		{"an image in a link", "[![a](a.png)](b.md)", "b.md|![a](a.png); !a.png|a"},
		{"no link in a link", "[a [b](b.md)](a.md)", "b.md|b"},
		{"a wiki link as destination", "[a]([[A]])\n\n[b]: [[B]]", "A; B"},
		{"references", "[a][One] [one][] ![ONE] [two] [u]\n\n[one]: <a b.md#H> 'title'\n[one]: other.md\n[u]: https://x.example\n",
			"a b.md#H|a; a b.md#H|one; !a b.md#H|ONE; other.md"},
		{"a blank label", "[one][ ]\n\n[one]: a.md\n", "a.md|one"},
		{"an unused definition", "[one]: a.md\n", "a.md"},
		{"footnotes", "a[^1]\n\n[^1]: source\n[^2]: [[A]]", "A"},
		{"a checkbox is no reference", "- [x] done\n\n[x]: a.md", "a.md"},
		{"comments count", "%% [[A]] %%\n\n%%\n[b](B.md)\n%%", "A; B.md|b"},
		{"code spans", "Type `[[Ghost]]` to reach [[Pond]]. ``a ` [[x]]`` ` [[B]]", "Pond; B"},
		{"code blocks", "```\n[[x]]\n```\n\n    [[y]]\n\n- a\n  ~~~\n  [[z]]\n[[A]]", "A"},
		{"deep in a list", "- a\n\t- b\n\t\t- [[A]]\n\n\t\t  [[B]]", "A; B"},
		{"math", "$[[x]]$ $$[[y]]$$\n\n$$\n[[z]]\n\n[[w]]\n$$ [[A]]", "A"},
		{"math closed on its own line", "so $$\n[[x]]\n$$\n\n[[A]]\n\n$$y$$", "A"},
		{"prices are no math", "$5 for [[A]] or $6, [[B]]/$7\n\n$$ [[C]]", "A; B; C"},
		{"HTML comments", "a <!-- [[x]] --> [[A]]\n\n<!--\n\n[[y]]\n--> [[B]]", "A; B"},
		{"HTML elements", "<div title='[[x]]'>\n[[A]]\n</div>\n\n<pre>\n\n[[y]]\n</pre>", "A"},
		{"backslashes", `\[[x]] \[y](y.md) \![[A]] \\[[B]]`, "A; B"},
		{"relations", "- part_of [[A]]\n- \"grows in\" [[B]] (spring) #t\n1. needs [[C|c]]", "A =part_of; B =grows in; C|c =needs"},
		{"prose is no relation", "- see also [[A]]\n- see [[B]] first\n- [[C]]\n- [ ] call [[D]]\n- a: [[E]]\n\nneeds [[F]]", "A; B; C; D; E; F"},
	})
}

func TestTags(t *testing.T) {
	runExamples(t, func(n *Note) []string { return n.Tags }, []example{
		{"not in code", "#paint\n```css\ncolor: #c0ffee\n```\nand ` #bada55`", "paint"},
		{"characters", "#a/b_c-d, #日本語。 #café #🌱 #👩‍🌾 #हिन्दी #y1984 #1984 #", "a/b_c-d; 日本語; café; 🌱; 👩‍🌾; हिन्दी; y1984"},
		{"after white space only", "a#x (#y) \\#z &#39; a\u3000#b\n>#c\n\n<b>#w</b>", "b; c"},
		{"not in URLs, attributes or math", "https://x.example/#x [a](#y) [a](<b #z>) [[a #v]] <i style=\"color: #fff\"> $a #w$\n\n<style>\na { color: #abc }\n</style>", ""},
		{"first in emphasis", "**#a** *#b c* ==#d== ~~#e~~ _#f_g_ **_#h_** __#i j__", "a; b; d; e; f_g; h; i"},
		{"not after a mark that opens nothing", "a *#x *#y\n\n=#z= \\*#w* a==#v== _#1_", ""},
		{"up to the underscore that closes", "_#s_-x _#1_-_#2_ _#not_closed and snake_case", "s"},
		{"in a heading", "## Tools #wip ##", "wip"},
		{"once each, as first typed", "---\ntags: Oak\n---\n#oak #Elm #ELM", "Oak; Elm"},
		{"after a BOM", "\ufeff---\ntags: [moss]\n---\nx\n", "moss"},
		{"as a list", "---\ntags:\n  - fern\n  - '#moss'\n  -\n  - 2031\n---\nx\n", "fern; moss; 2031"},
		{"as one string", "---\ntags: oak, elm ash\nTag: '#yew'\n---\n", "oak; elm; ash; yew"},
	})
}

func TestTasksAndObservations(t *testing.T) {
	runExamples(t, func(n *Note) []string {
		return slices.Concat(
			describeEach(n.Tasks, func(k Task) string { return fmt.Sprintf("%d[%s]%s", k.Line, k.Status, k.Text) }),
			describeEach(n.Observations, func(o Observation) string {
				return fmt.Sprintf("%d %s: %s %v (%s)", o.Line, o.Category, o.Text, o.Tags, o.Context)
			}))
	}, []example{
		{"told apart", "- [map](m.md) east\n- [[Pond]] deep\n- [12:05:00] hi\n- [x] dug\n- [soil] clay\n", "4[x]dug; 5 soil: clay [] ()"},
		{"any marker and depth", "* [ ] a\n\t+ [/] b\n\t\t1) [✓] c  \n\n> - [-] d\n> more", "1[ ]a; 2[/]b; 3[✓]c; 5[-]d"},
		{"empty", "- [ ] \n", "1[ ]"},
		{"neither", "[ ] a\n\n- [x]b\n- [] c\n- [!note] d\n- [soil]\n- e\n\n  [ ] f\n- [ref] g\n```\n- [ ] h\n```\n[ref]: a.md", ""},
		{"tags and context", "- [decision] raise #big beds #garden (wet (very) year) ^k\n  #later", "1 decision: raise #big beds [big garden] (wet (very) year)"},
		{"a link's parentheses are no context", "- [see] the [map](m.md)", "1 see: the [map](m.md) [] ()"},
	})
}

func TestHeadings(t *testing.T) {
	runExamples(t, func(n *Note) []string {
		return describeEach(n.Headings, func(h Heading) string {
			return fmt.Sprintf("%d-%d h%d %s", h.Line, LineAt(n.Text, h.Span.End-1), h.Level, h.Text)
		})
	}, []example{
		{"ATX", "# A\n  ## B ##\n### C#\n#\n####### x\n#y", "1-1 h1 A; 2-2 h2 B; 3-3 h3 C#; 4-4 h1 "},
		{"underlined", "A\n===\nB\nC\n--\n\n---\n- x\n---", "1-2 h1 A; 3-5 h2 B C"},
		{"after frontmatter", "---\n# comment\na: 1\n---\n# A", "5-5 h1 A"},
		{"not in a fence", "## Run\n ~~~sh\n# warm up\n ~~~~\ntail\n## Stop\nz\n", "1-1 h2 Run; 6-6 h2 Stop"},
		{"a rule under a table", "a|b\n-|-\nc|d\n---", ""},
	})
}

func TestBlocks(t *testing.T) {
	runExamples(t, func(n *Note) []string {
		return describeEach(n.Blocks, func(b Block) string {
			return strings.TrimSpace(fmt.Sprintf("%d-%d %s", b.Line, LineAt(n.Text, b.Span.End-1), b.ID))
		})
	}, []example{
		{"paragraphs", "a\nb ^one\n\nx^2\n\n![[A]]^two", "1-2 one; 4-4; 6-6 two"},
		{"list items", "- a ^one\n  - b\n    c\n- d", "1-1 one; 2-3; 4-4"},
		{"alone after a block", "```\na ^no\n```\n^one\n\n> q\n> r\n\n^two\n\na|b\n-|-\n\n^three", "1-3 one; 6-7 two; 11-12 three"},
		{"alone after a list", "p\n\n- a\n- b\n\n^all", "1-1; 3-3; 3-4 all; 4-4"},
		{"in a quote", "> - a ^item\n>\n> b ^whole\n\nc", "1-1 item; 1-3 whole; 5-5"},
		{"on a heading", "# A ^one\n\n# B\n\n^two", "1-1 one; 3-3 two"},
		{"with nothing before", "^one", "1-1 one"},
	})
}

func TestConflictMarkers(t *testing.T) {
	const conflict = "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> main\n"
	runExamples(t, describeProblems, []example{
		{"in the body", "x\n" + conflict, "sync_conflict@2"},
		{"in frontmatter", "---\n" + conflict + "---\n", "frontmatter@2; sync_conflict@2"},
		{"in code", "```\n" + conflict + "```\n", ""},
		{"incomplete", "A\n=======\n>>>>>>> deep\n<<<<<<< HEAD\n", ""},
	})
}

func TestHasAnchor(t *testing.T) {
	n := parse(t, "# Shed\n## Tools: saw & file\n### Care\n## Größe\ntext ^Key-1\n")
	for anchor, want := range map[string]bool{
		"": true, "shed": true, "Tools saw file": true, "Shed#Care": true, "GRÖSSE": true, "^key-1": true,
		"Tool": false, "Care#Shed": false, "Größe#Care": false, "^key": false, "^Shed": false,
	} {
		if n.Anchors().Has(anchor) != want {
			t.Errorf("Has(%q) is %v", anchor, !want)
		}
	}
}

// hostile are texts on which a careless parser takes quadratic time, when repeated.
var hostile = []string{
	">", "- ", "> - ", "[a](", "[a](<", "[a](b \"", "[a](b (", "*a_ ", "[a]: b\n", "[", "[[", "[[a", "]", "![", "[a][", "`a``", "$a ", "$$\n", "a\n$$b ",
	"<!--", "<a b=\"", "<a b='\"", "<a:", "</", " #", ">#", "\\", "a|b\n-|-|-\n", "- [a] (", " #a", "- a\n", "\n", "\t", "^a\n\n", "&a",
	"[^a]: ", "[^", "[a::", "(a:: b", "a::", "<a src=b ", "<a src=b>", "%% a", "a:: `b",
}

func TestHostileTextHidesNothingAfterIt(t *testing.T) {
	for _, unit := range hostile {
		n := Parse([]byte("x\n" + strings.Repeat(unit, 100_000/len(unit)) + "\n\n--> $$\n\n[[End]]\n"))
		if len(n.Links) == 0 || n.Links[len(n.Links)-1].Target != "End" {
			t.Errorf("the link after a run of %q is lost", unit)
		}
	}
}

func TestAFullListIsReportedOnce(t *testing.T) {
	p := newParser([]byte("a\nb"))
	list := make([]bool, maxFacts-1)
	for range 3 {
		add(p, &list, 2, true)
	}
	if got := describeProblems(p.note); len(list) != maxFacts || !slices.Equal(got, []string{"too_large@2"}) {
		t.Errorf("%d facts, problems %v", len(list), got)
	}
}

func TestCanvas(t *testing.T) {
	const text = `{"nodes":[
{"id":"a1","type":"text","text":"# Caf\u00e9s\nsee [[Say \"hi\"|x]], [b](a\/b.md) \ud83c\udf31 ` + "`[[no]]`" + `","x":1},
{"id":"b2","type":"file","subpath":"#Beds","file":"Plans/Garden.md"},
{"id":"c3","type":"group","label":"Spring"}],
"edges":[{"id":"e","fromNode":"a1","file":"no.md"}]}`
	n := ParseCanvas([]byte(text))
	checkInvariants(t, n, []byte(text))
	if got, want := strings.Join(describeLinks(n), "; "), `Say "hi"|x <Say \"hi\">; a/b.md|b <a\/b.md>; !Plans/Garden.md#Beds`; got != want {
		t.Errorf("links are %s, want %s", got, want)
	}
	want := "# Cafés see [[Say \"hi\"|x]], [b](a/b.md) 🌱 `[[no]]` Plans/Garden.md Spring"
	if got := strings.Join(strings.Fields(n.SearchText()), " "); got != want || n.Problems != nil {
		t.Errorf("search text is %q, problems %v", got, n.Problems)
	}

	broken := ParseCanvas([]byte(text[:60]))
	if !slices.Equal(describeProblems(broken), []string{"unreadable@2"}) || broken.SearchText() != text[:60] {
		t.Errorf("a cut canvas gives %v and %q", broken.Problems, broken.SearchText())
	}
}

func TestLinksThatShareADefinitionAreBounded(t *testing.T) {
	n := Parse([]byte(strings.Repeat("[a] ", 17_000) + "\n\n[a]: " + strings.Repeat("x", 4088)))
	if len(n.Links) != 64<<20/(4088+len("a")+len(LinksTo)) || len(n.Problems) != 1 || n.Problems[0].Kind != "too_large" {
		t.Errorf("%d links, and the problems %v", len(n.Links), n.Problems)
	}
}
