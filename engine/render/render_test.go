package render

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/syncd/syncd/engine"
)

func openVault(t testing.TB, files map[string]string) *engine.Engine {
	t.Helper()
	dir := t.TempDir()
	for path, content := range files {
		full := filepath.Join(dir, path)
		if err := os.MkdirAll(filepath.Dir(full), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(full, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return openDir(t, dir)
}

func openDir(t testing.TB, dir string) *engine.Engine {
	t.Helper()
	e, err := engine.Open(engine.Options{Name: "v", Dir: dir, StateDir: t.TempDir(), NoWatch: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	if err := e.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	return e
}

func viewOf(t testing.TB, e *engine.Engine) *engine.View {
	t.Helper()
	v, err := e.View(t.Context(), engine.Caller{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { v.Close() })
	return v
}

func rendered(t testing.TB, e *engine.Engine, id string) RenderedNote {
	t.Helper()
	n, err := Note(t.Context(), viewOf(t, e), Request{ID: id, Vault: "v"})
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// renderText renders Markdown that links to no file.
func renderText(t testing.TB, source string) (body, notice string) {
	n := (&page{ctx: t.Context()}).renderNote(engine.Note{Summary: engine.Summary{Path: "n.md"}, Content: source}, "")
	return n.HTML, n.Notice
}

var noise = regexp.MustCompile(` data-line="\d+"|\n|&amp;v=\w+`)

func TestObsidiansSyntax(t *testing.T) {
	const soil = `<a href="#/note/ref/Soil.md">`
	cases := []struct{ name, source, want string }{
		{"wikilink", "[[soil]]", soil + "soil</a>"},
		{"wikilink with text and a heading", "[[Soil#pH & lime|acid]]", `<a href="#/note/ref/Soil.md?at=pH+%26+lime">acid</a>`},
		{"wikilink in a table", "|a|\n|-|\n|[[Soil\\|earth]]|", "<td>" + soil + "earth</a></td>"},
		{"wikilink with brackets", "[[Plan [v2]]]", `<a href="#/note/Plan%20%5Bv2%5D.md">Plan [v2]</a></p>`},
		{"wikilink that leads nowhere", "[[Ghost]]", `<span class="md-missing" title="This link leads nowhere">Ghost</span>`},
		{"wikilink in code", "`[[Soil]]`", "<code>[[Soil]]</code>"},
		{"Markdown link", "[*s*](ref/Soil.md)", soil + "<em>s</em></a>"},
		{"Markdown link with a bare percent", "[v](50%.md)", `<a href="#/note/50%25.md">v</a>`},
		{"reference link", "[s][1]\n\n[1]: Soil", soil + "s</a>"},
		{"one target in two forms", "[[Twin]]\n[t](Twin)", `<a href="#/note/Twin.md">Twin</a><br><a href="#/note/cases/Twin.md">t</a>`},
		{"outside link", "[e](https://example.com/a)", `<a href="https://example.com/a" rel="noreferrer noopener" target="_blank">e</a>`},
		{"image with a width", "![[a b.png|300]]", `<img src="/v1/files/a%20b.png?vault=v" alt="a b.png" width="300">`},
		{"image with text and a size", "![bed|30x20](a%20b.png)", `alt="bed" width="30" height="20">`},
		{"inline image", "![d](data:image/png;base64,AAAA)", `<img src="data:image/png;base64,AAAA" alt="d">`},
		{"remote image", "![cat](https://example.com/c.png)", `<a class="md-remote" href="https://example.com/c.png"`},
		{"embedded note", "![[Twin]]", "<p>root twin</p></div>"},
		{"embedded section", "![[Soil#PH lime]]", "</div><h2>pH &amp; lime</h2><p>sour</p><h3>Deeper</h3><p>still</p></div>"},
		{"embedded block", "![[Soil#^clay]]", "</div><p>heavy</p></div>"},
		{"embedded section that is not there", "![[Soil#Nope]]", `<span class="md-attachment"><a href=`},
		{"callout", "> [!Tip] Go *now*\n> body", `<div class="md-callout" data-callout="tip"><div class="md-callout-title">Go <em>now</em></div><p>body</p></div>`},
		{"folded callout with no title", "> [!faq]-\n> body", `<details class="md-callout" data-callout="faq"><summary class="md-callout-title">Faq</summary><p>body</p></details>`},
		{"task", "- [x] dug", `<li class="md-task md-done"><span class="md-box md-checked" role="img" aria-label="done">✓</span> dug</li>`},
		{"task with another status", "- [/] half", `<span class="md-box md-checked">/</span> half`},
		{"observation", "- [soil] clay", "<li>[soil] clay</li>"},
		{"highlight", "a ==b *c*== d == e", "a <mark>b <em>c</em></mark> d == e"},
		{"tag", "#a/b #12 c#d", `<a class="md-tag" href="#/search?tag=a%2Fb">#a/b</a> #12 c#d`},
		{"tag in emphasis", "_#a_ ==#a==", `<em><a class="md-tag" href="#/search?tag=a">#a</a></em> <mark><a class="md-tag" href="#/search?tag=a">#a</a></mark>`},
		{"comment", "a %%b\nc%% d", "<p>a  d</p>"},
		{"comment over paragraphs", "a\n%%\nb\n\n# c\n%%\nd", "<p>a</p><p>d</p>"},
		{"comment in code", "```\n%% a %%\n```", "%% a %%"},
		{"math", "$a_1 * b_2 *c$ costs $5 or $6", `<code class="md-math">a_1 * b_2 *c</code> costs $5 or $6`},
		{"block ID", "text ^My-id", `<p data-block="my-id">text</p>`},
		{"block ID on its own line", "- a\n\n^list", `<ul data-block="list">`},
		{"block ID straight after an embed", "![[a b.png]]^pic", `<p data-block="pic"><img src="/v1/files/a%20b.png?vault=v" alt="a b.png"></p>`},
		{"block ID under a table", "|a|\n|-|\n|b|\n^t", `<table data-block="t"><thead><tr><th>a</th></tr></thead><tbody><tr><td>b</td></tr></tbody>`},
		{"block ID of a callout", "> [!tip]\n> a\n\n^c", `data-callout="tip" data-block="c">`},
		{"heading that is not there", "[[Soil#🔥]]", `?at=%F0%9F%94%A5" class="md-missing"`},
		{"embedded heading that shares its key", "![[Code#C++]]", "</div><h1>C++</h1><p>classes " + soil + "s</a></p></div>"},
		{"wikilink between HTML tags", "<div>\n[[Soil]] %%no%%\n</div>", "<div>" + soil + "Soil</a> </div>"},
		{"comment in a callout", "> [!tip]\n> a\n> %%\n> b\n>\n> %%\n> c", "<p>a</p><p>c</p></div>"},
		{"comment that closes at the start of a line", "a %%b\n%% c\n\nd", "<p>a  c</p><p>d</p>"},
		{"math over lines", "> $$\n> a < b\n> $$\n\nc", `<pre class="md-math">a &lt; b</pre></blockquote><p>c</p>`},
		{"math that is never closed", "$$\n\n[[Soil]]", "<p>$$</p><p>" + soil},
		{"dollars in two cells", "|a|b|\n|-|-|\n|5$|6$|", "<td>5$</td><td>6$</td>"},
		{"footnote", "a[^1]\n\n[^1]: b", `<li id="fn:1">`},
		{"tag that is never closed", "set <title> and <IFRAME/>\n\nrest", "set &lt;title&gt; and &lt;IFRAME/&gt;</p><p>rest</p>"},
		{"type parameters", "List<String>, Map<K, V>, Vec<U> and <center>c</center><br>", "List&lt;String&gt;, Map&lt;K, V&gt;, Vec&lt;U&gt; and c<br>"},
		{"inline footnote", "a^[see *[[Soil]]* [1]] b", `<a href="#fn:1" class="footnote-ref">1</a></sup> b</p><div class="footnotes"><hr><ol><li id="fn:1"><p>see <em>` + soil + "Soil</a></em> [1]"},
		{"inline footnote before another", "a^[one] b[^x]\n\n[^x]: two", `<li id="fn:2"><p>two`},
		{"inline footnote that is never closed", "2^[n and ^[] x", "<p>2^[n and ^[] x</p>"},
		{"coloured code", "```Go\nreturn \"<a>\" // b\n```", `<span class="md-keyword">return</span> <span class="md-string">&#34;&lt;a&gt;&#34;</span> <span class="md-comment">// b`},
		{"code of an unknown language", "```dataview\nLIST <b>\n```", "<pre><code><span>LIST &lt;b&gt;</span></code></pre>"},
		{"embedded base", "![[All.base#Top]]", `<div class="md-base" data-base="All.base" data-view="Top" data-this="cases/`},
		{"base in a code block", "```base\nviews: []\n```", `.md"><pre>views: []</pre></div>`},
		{"script", "a <script>b</script> c", "<p>a  c</p>"},
		{"frontmatter and CR", "---\ra: b\r---\r# H\rtext", "<h1>H</h1><p>text</p>"},
	}
	files := map[string]string{
		"ref/Soil.md":  "heavy ^clay\n\n## pH & lime\nsour\n### Deeper\nstill\n## Next\nno\n",
		"Code.md":      "# C\npointers\n# C++\nclasses [s][1]\n# Notes\n[1]: ref/Soil.md\n",
		"Plan [v2].md": "", "50%.md": "", "a b.png": "", "All.base": "", "Twin.md": "root twin", "cases/Twin.md": "",
	}
	for i, c := range cases {
		files[fmt.Sprintf("cases/%d.md", i)] = c.source
	}
	e := openVault(t, files)
	for i, c := range cases {
		if got := noise.ReplaceAllString(rendered(t, e, fmt.Sprintf("cases/%d.md", i)).HTML, ""); !strings.Contains(got, c.want) {
			t.Errorf("%s:\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestBlocksCarryTheirLineInTheFile(t *testing.T) {
	e := openVault(t, map[string]string{"n.md": "---\r\na: b\r\n---\r\n# H\r\n\r\ntext\r\n\r\n- item\r\n\r\n|a|\r\n|-|\r\n|b|\r\n\r\n```sh\r\nls\r\npwd\r\n```\r\n"})
	got := rendered(t, e, "n").HTML
	for _, want := range []string{`<h1 data-line="4">`, `<p data-line="6">`, `<li data-line="8">`, `<tr data-line="12">`, `<span data-line="16">`} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestPropertiesAreShownAsTyped(t *testing.T) {
	const soil = `<a href="#/note/Soil.md">`
	cases := [][2]string{
		{"1.10", "1.10"}, {"01234", "01234"}, {"12345678901234567890", "12345678901234567890"}, {"", "—"}, {`"<b>"`, "&lt;b&gt;"},
		{`"see [[Soil|earth]]"`, "see " + soil + "earth</a>"}, {"[[Soil]]", soil + "Soil</a>"}, {`"[dirt](Soil.md)"`, soil + "dirt</a>"},
		{`"[site](https://example.com/a_(b))"`, `href="https://example.com/a_(b)" rel="noreferrer noopener" target="_blank">site</a>`},
		{`[a, "[[Ghost]]"]`, `<span class="md-chip">a</span><span class="md-chip"><span class="md-missing"`},
	}
	text := "---\n"
	for i, c := range cases {
		text += fmt.Sprintf("p%d: %s\n", i, c[0])
	}
	shown := rendered(t, openVault(t, map[string]string{"n.md": text + "---\n", "Soil.md": ""}), "n").Shown
	for i, c := range cases {
		if !strings.Contains(shown[i].HTML, c[1]) || shown[i].Line != i+2 {
			t.Errorf("%s: got %+v, want %s", c[0], shown[i], c[1])
		}
	}
}

func TestEmbedsAreBounded(t *testing.T) {
	files := map[string]string{
		"self.md": "me ![[self]]", "wide.md": strings.Repeat("![[fan]]\n\n", 50), "fan.md": strings.Repeat("![[leaf]]\n\n", 50), "leaf.md": "x",
		"heavy.md": strings.Repeat("![[big]]\n\n", 5), "big.md": "```\n" + strings.Repeat(strings.Repeat("-", 1023)+"\n", 900),
	}
	files["huge.md"] = "# a\nx\n# b\n" + strings.Repeat(" ", maxRead/4)
	files["parts.md"] = strings.Repeat("![[huge#a]]\n\n", 6)
	for i := range 10 {
		files[fmt.Sprintf("deep%d.md", i)] = fmt.Sprintf("![[deep%d]]", i+1)
	}
	e := openVault(t, files)
	for id, want := range map[string]int{"self": 0, "deep0": maxEmbedDepth, "wide": maxEmbeds, "heavy": 2, "parts": 4} {
		if got := strings.Count(rendered(t, e, id).HTML, `class="md-embed"`); got != want {
			t.Errorf("%s has %d embeds, want %d", id, got, want)
		}
	}
}

func TestTangledMarkdownIsPlainText(t *testing.T) {
	const n = 50_000
	for name, source := range map[string]string{
		"quotes":      strings.Repeat(">", n),
		"lists":       strings.Repeat("- ", n) + "a",
		"links":       strings.Repeat("[a](", n),
		"emphasis":    strings.Repeat("*a_ ", n),
		"lazy lines":  "a\n" + strings.Repeat("    - *a_ \n", n),
		"comments":    "a " + strings.Repeat("<!--", n),
		"definitions": strings.Repeat("[a]: b\n", n),
		"footnotes":   strings.Repeat("[^a]\n\n", n),
		"table":       strings.Repeat("|a", 5000) + "\n" + strings.Repeat("|-", 5000) + "\n" + strings.Repeat("a\n", 5000),
		"length":      strings.Repeat("é", maxText),
	} {
		if body, notice := renderText(t, source+"\n<b>"); notice == "" || !strings.HasPrefix(body, `<pre class="md-plain">`) || strings.Contains(body, "<b>") {
			t.Errorf("%s: notice %q, body %.80s", name, notice, body)
		}
	}
	long := strings.Repeat("- [[A note]] with *some* `marks` and [a link](https://example.com)\n", 2000) +
		"\n|a|b|\n|-|-|\n" + strings.Repeat("|[[A\\|b]]|**c**|\n", 1000)
	if _, notice := renderText(t, long); notice != "" {
		t.Errorf("a long ordinary note: %s", notice)
	}
}

var hostile = []string{
	`<script>alert(1)</script>`, `<img src=x onerror=alert(1)>`, `<svg onload=alert(1)><a xlink:href="javascript:alert(1)">x</a></svg>`,
	`[a](javascript:alert(1))`, `[a](JaVa&#x53;cript:alert(1))`, `<a href="data:text/html,x">a</a>`, `<javascript:alert(1)>`,
	`<iframe src="https://example.com"></iframe>`, `<style>*{display:none}</style><p style="position:fixed">a</p>`,
	`<form action="/v1/undo"><button class="primary" id="view">Undo</button></form><div class="toast">a</div>`,
	`<img src="https://example.com/a.png"><img src="//example.com/a.png"><video src="https://example.com/a" poster="https://example.com/b">`,
	`<img src="/signin?code=a"><img src="/v1/files/../../signin?vault=v"><img src="/v1/files/%2e%2e/status?vault=v"><a href="/signin?code=a">a</a>`,
	`![a](data:image/svg+xml;base64,AAAA)`, `[[a|<img src=x onerror=alert(1)>]]`, `> [!"><script>alert(1)</script>] t`,
	`<math><mtext><table><mglyph><style><img src=x onerror=alert(1)>`, `<meta http-equiv="refresh" content="0;https://example.com"><base href="https://example.com">`,
	"a^[b *c] d* ^[<script>]\n\n```html\n</code><script>\n```\n```base\n</pre><script>\n```",
	"- [<] a\n\n$$\n</pre><script>\n$$\n%%\n==a== #t ^b",
}

var (
	inertElement = regexp.MustCompile(`^(html|head|body|h[1-6r]|p|div|span|w?br|blockquote|pre|code|kbd|samp|var|em|strong|[biusqa]|del|ins|mark|su[bp]|small|` +
		`abbr|cite|[uod]l|li|d[td]|table|caption|thead|tbody|tfoot|t[rhd]|details|summary|figure|figcaption|ruby|r[tp]|img|audio|video)$`)
	inertAttribute = regexp.MustCompile(`(?s)^(class=(md-|footnote)|id=fn|href=(#|https?:|mailto:|tel:|obsidian:)|src=(/v1/files/[^.%]|data:image/[^s])|` +
		`(data-[a-z]+|title|alt|role|aria-label|align|start|colspan|rowspan|width|height|open|controls|rel|target)=)`)
)

// The HTML is read back by a parser that follows the browsers' algorithm.
func FuzzNothingRunsOrLoads(f *testing.F) {
	for _, source := range hostile {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		body, _ := renderText(t, source)
		root, err := html.Parse(strings.NewReader(body))
		if err != nil {
			t.Skip(err) // nested deeper than the parser goes
		}
		for n := range root.Descendants() {
			if n.Type == html.ElementNode && !inertElement.MatchString(n.Data) {
				t.Errorf("<%s> in %s", n.Data, body)
			}
			for _, a := range n.Attr {
				if !inertAttribute.MatchString(a.Key + "=" + a.Val) {
					t.Errorf("%s=%q in %s", a.Key, a.Val, body)
				}
			}
		}
	})
}

func BenchmarkRender(b *testing.B) {
	source := strings.Repeat("## Beds\n\nSome *text* with a [[link]], a #tag and `code`.\n\n- [ ] a task\n\n", 100)
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		renderText(b, source)
	}
}
