package render

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/syncd/syncd/engine"
	"github.com/syncd/syncd/engine/internal/note"
)

// shown lists, sorted, the links, tags, block IDs and headings in a page's HTML,
// without those of the notes that it embeds.
func shown(t *testing.T, markup string) (facts []string) {
	root, err := html.Parse(strings.NewReader(markup))
	if err != nil {
		t.Fatal(err)
	}
	var visit func(*html.Node)
	visit = func(n *html.Node) {
		attr := map[string]string{}
		for _, a := range n.Attr {
			attr[a.Key] = a.Val
		}
		address, _ := url.Parse(strings.TrimPrefix(attr["href"]+attr["src"], "#"))
		if address == nil || address.Host != "" {
			address = new(url.URL)
		}
		switch kind, path, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(address.Path, "/v1"), "/"), "/"); {
		case kind == "search":
			facts = append(facts, "tag "+address.Query().Get("tag"))
		case kind == "note" && attr["class"] == "md-missing":
			facts = append(facts, "link "+path+"#"+address.Query().Get("at")+" broken")
		case kind == "note":
			facts = append(facts, "link "+path+"#"+address.Query().Get("at"))
		case kind == "file", kind == "files":
			facts = append(facts, "link "+path)
		case attr["class"] == "md-missing":
			facts = append(facts, "link nowhere")
		case len(n.Data) == 2 && n.Data[0] == 'h' && attr["data-line"] != "":
			facts = append(facts, n.Data+" on line "+attr["data-line"])
		}
		if id := attr["data-block"]; id != "" {
			facts = append(facts, "block "+id)
		}
		for child := range n.ChildNodes() {
			if visit(child); attr["class"] == "md-embed" {
				break // after its title, which is the link
			}
		}
	}
	visit(root)
	slices.Sort(facts)
	return facts
}

// indexed lists the same for a note's body as the index has it, without what is commented out.
func indexed(t *testing.T, v *engine.View, n engine.Note) (facts []string) {
	parsed := note.Parse(n.Bytes)
	_, markup := note.ParseMarkup(parsed.Text)
	add := func(offset int, fact string) {
		hidden := slices.ContainsFunc(markup.Comments, func(c note.Span) bool { return c.Start <= offset && offset < c.End })
		if !hidden && offset >= parsed.Frontmatter.End {
			facts = append(facts, fact)
		}
	}
	for i, l := range n.Links {
		if p := parsed.Links[i]; p.Form == note.Definition || p.Form == note.HTML && !shownAttribute(parsed, p) {
			continue // a page shows nothing of it
		}
		fact := "link nowhere"
		if l.Resolved != nil {
			fact = "link " + *l.Resolved
			if strings.HasSuffix(fact, ".md") {
				to, err := v.Read(t.Context(), engine.ReadRequest{ID: *l.Resolved})
				if err != nil {
					t.Fatal(err)
				}
				if fact += "#" + l.Anchor; !note.Parse(to.Bytes).Anchors().Has(l.Anchor) {
					fact += " broken"
				}
			}
		}
		add(parsed.Links[i].Span.Start, fact)
	}
	for _, tag := range parsed.BodyTags {
		add(tag.Span.Start, "tag "+tag.Name)
	}
	for _, b := range parsed.Blocks {
		if b.ID != "" {
			last := len(strings.TrimRight(parsed.Text[:b.Span.End], " \t\r\n")) - 1
			add(last, "block "+strings.ToLower(b.ID))
		}
	}
	for i, h := range n.Headings {
		add(parsed.Headings[i].Span.Start, fmt.Sprintf("h%d on line %d", h.Level, h.Line))
	}
	slices.Sort(facts)
	return facts
}

// without returns the items of a that b lacks, counting repeats.
func without(a, b []string) []string {
	a = slices.Clone(a)
	for _, item := range b {
		if i := slices.Index(a, item); i >= 0 {
			a = slices.Delete(a, i, i+1)
		}
	}
	return a
}

// agree checks every note of a vault, and returns how many notes and facts it compared.
func agree(t *testing.T, e *engine.Engine, showText bool) (notes, facts int) {
	v := viewOf(t, e)
	for page := (engine.Page{Limit: 1000}); ; page.Offset += page.Limit {
		list, err := v.List(t.Context(), engine.ListRequest{Page: page})
		if err != nil {
			t.Fatal(err)
		}
		if len(list.Notes) == 0 {
			return notes, facts
		}
		for _, listed := range list.Notes {
			n, err := v.Read(t.Context(), engine.ReadRequest{ID: listed.Path})
			if err != nil {
				t.Fatal(err)
			}
			out, err := Note(t.Context(), v, Request{ID: n.Path})
			if err != nil || strings.Contains(out.HTML, `class="md-plain"`) {
				t.Errorf("%s is not formatted: %v %s", n.Path, err, out.Notice)
				continue
			}
			got, want := shown(t, out.HTML), indexed(t, v, n)
			if notes, facts = notes+1, facts+len(want); !slices.Equal(got, want) {
				t.Errorf("%s: only on the page %q, only in the index %q", n.Path, without(got, want), without(want, got))
				if showText {
					t.Logf("%q\n%s", n.Content, out.HTML)
				}
			}
		}
	}
}

var tricky = []string{
	"[[Note]] ![[Note]] [[Note#C++]] [[Note#🔥]] [[Note#🎉]] [[Note#^b]] [[Note#^no]] [[#Own]] [[Ghost]]",
	"[[Note [v2]]] [[[Note]]] [[a[[Note]] [[]] [[ ]] [[|x]] [[#]] \\[[Note]] \\![[Note]] [[Note\\|x]]",
	"[[https://example.com]] https://example.com/[[Note]] www.example.com/#a [x]([[Note]])",
	"[a](Note.md#C) [b](<Note.md> 't') [c](No%74e) [d](Ghost.md) ![e](p.png) [![f](p.png)](Note) [g](#Own) [h]() ![i](#)",
	"[a][r] [r] [r][] ![a][r] [b][none]\n\n[r]: Note.md",
	"`[[Note]] #a` ``a ` [[Note]]`` ` [[Note]] #b",
	"$[[Note]] #a$ $5 [[Note]] #b $6 $a\\$ [[Note]]$ $a `b$ #c",
	"$$\n[[Note]] #a\n$$ [[Note]] #b", "$$\n\n[[Note]] #a", "a $$\n[[Note]]\n$$ #a",
	"#a #1 #1a #a/b #🔥 #é a#b (#c) *#d* **x** #e. \\#f &#35;g #h#i\n#j\n\u00a0#k",
	"|a|b|\n|-|-|\n|[[Note|x]]|#a #b|\n|[[Note\\|y]]| ![[p.png\\|20]] |\n^t",
	"<div>\n[[Note]] #a [b](Note.md) ![[p.png]]\n</div>", "<span title=\"[[Note]] #a\">[[Note]] #b</span> <!-- [[Note]] -->",
	"<!-- #a --> [[Note]]", "<pre>\n[[Note]]\n</pre> #a",
	"![[p.png]]^id", "[[Note]]^id", "a^no", "a ^one\nb", "a\n^Two", "*a* ^x_y", "`a` ^id  ", "a ^x\n\n^y", "^first",
	"- a ^i\n  - b ^j\n- c\n\n^list\n\n- d", "1. a\n\n   b ^p", "- [ ] a #t ^task", "- ^empty",
	"> a ^p\n>\n> b ^q", "> [!tip] T [[Note]] #a ^p\n>\n> b\n\n^q", "```\na ^no\n```\n^code", "$$\na\n$$\n^math", "<div>a</div>\n\n^html",
	"# H ^h\n## [[Note]] #a ##\nSet\n===\n#no\n####### seven", "> # Quoted\n\n- ## Listed",
	"a %%[[Note]] #a%% [[Note]] %% #b", "%%\n# H\n\n[[Note]] ^a\n\n%% #b\n\n# I", "`%%` [[Note]] `%%`", "%% a %% b ^id",
	"<img src=\"p.png\" width=20> <a href='Note.md#C'>a</a> <IMG alt=x SRC=Ghost.png> <a href=\"Note#no\">b</a> `<img src=p.png>`",
	"<p align=center>\n<img\n  src=\"p.png\">\n<video controls><source src='p.png'></video>\n</p>", "a <img\nsrc=p.png> %% <img src=p.png> %%",
	"|a|b|\n|-|-|\n|#leek|<img src=p.png>|", "a[^1]\n\n[^1]: b\n\n    [[Note]] #a\n\n    - [c](Note.md)\n\n[[Ghost]]", "[[Note]] [a](Note.md#c-1)\n\n[Note]: Note.md",
	"a[^1]\n\n[^1]: [[Note]] #a ^f", "    [[Note]] #a\n\n~~~\n#b\n~~~", "==[[Note]]== ~~#no #a~~ _[[Note]]_",
}

func TestThePageAgreesWithTheIndex(t *testing.T) {
	files := map[string]string{"Note.md": "# C\n# C++\n# 🎉\ntext ^b\n", "Note [v2].md": "", "p.png": ""}
	for i, text := range tricky {
		for j, variant := range []string{
			text,
			"\ufeff---\r\nup: \"[[Note]]\"\r\n---\r\n" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n\r\n# Own\r\n",
			"> " + strings.ReplaceAll(text, "\n", "\n> ") + "\n",
			"- item\n\n\t" + strings.ReplaceAll(text, "\n", "\n\t") + "\n",
		} {
			files[fmt.Sprintf("%d-%d.md", i, j)] = variant
		}
	}
	if notes, facts := agree(t, openVault(t, files), true); notes != len(files)-1 || facts < notes {
		t.Errorf("compared only %d facts in %d notes", facts, notes)
	}
}

func TestThePageAgreesWithTheIndexOfARealVault(t *testing.T) {
	dir := os.Getenv("SYNCD_TEST_VAULT")
	if dir == "" {
		t.Skip("set SYNCD_TEST_VAULT to a folder of notes")
	}
	notes, facts := agree(t, openDir(t, dir), false)
	t.Logf("compared %d facts in %d notes", facts, notes)
}

func TestAnAnchorLeadsToItsLine(t *testing.T) {
	v := viewOf(t, openVault(t, map[string]string{"n.md": "---\r\na: b\r\n---\r\n# C\r\n## Sub\r\n# C++\r\n## Sub\r\n# 🎉\r\n# 🔥\r\ntext ^Id\r\n"}))
	for anchor, want := range map[string]int{"C": 4, "c++": 6, "C!": 4, "Sub": 5, "C#Sub": 5, "🔥": 9, "🎉": 8, "^id": 10, "🌊": 0, "Sub#C": 0, "^no": 0, "": 0} {
		n, err := Note(t.Context(), v, Request{ID: "n", Anchor: anchor})
		if err != nil || n.AnchorLine != want || want > 0 && !strings.Contains(n.HTML, `data-line="`+strconv.Itoa(want)+`"`) {
			t.Errorf("%q leads to line %d, want %d (%v)", anchor, n.AnchorLine, want, err)
		}
	}
}
