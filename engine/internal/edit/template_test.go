package edit

import (
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

func TestAPlaceholderNeitherBlocksAnEditNorIsChanged(t *testing.T) {
	for _, lines := range []string{
		"created: {{date}}\n", "created: {{date:YYYY-MM-DD HH:mm}} # why\n", "at: {{date}} {{time}}\n", "up: [[{{title}}]]\n", "{{key}}: v\n",
		"k: [{{a}}, b]\n", "k:\n  - {{a}}\n  - b\n", "k:\n  {{a}}\n", "{{more}}\n", "k: {{VALUE:a, b}}\n",
		"k: <% tp.date.now(\"YYYY: #w\") %>\n", "k: \"[[<% tp.date.now(\"YYYY\") %>]]\"\n", "k: '<% f('x') %>'\n",
		"<%* if (a) { %>\nk: v\n<%* } %>\n", "<%*\nlet a = {b: 1}\n\n-%>\n", "k: <%*\nif (a) { tR += \"b: c\" }\n%>\n",
	} {
		with := func(tags string) string { return "---\nfirst: 1\n" + lines + tags + "---\n" }
		if n := note.Parse([]byte(with("tags: [a]\n"))); n.Problems != nil || !slices.Equal(n.Tags, []string{"a"}) {
			t.Errorf("%q has the tags %q and the problems %v", lines, n.Tags, n.Problems)
		}
		checkPatches(t, []patch{
			{lines, with("tags: [a]\n"), Op{Op: "rename_tag", Tag: "a", NewTag: "b"}, with("tags: [b]\n")},
			{lines, with("tags:\n  - a\n"), Op{Op: "add_tag", Tag: "b"}, with("tags:\n  - a\n  - b\n")},
			{lines, with(""), set("z", "1"), with("z: 1\n")},
			{lines, with(""), unset("first"), strings.Replace(with(""), "first: 1\n", "", 1)},
		})
	}
}

func TestEditsBesideAndOfAPlaceholder(t *testing.T) {
	rename := Op{Op: "rename_tag", Tag: "a", NewTag: "b"}
	checkPatches(t, []patch{
		{"in the same list", "---\ntags: [{{x}}, a]\n---\n", rename, "---\ntags: [{{x}}, b]\n---\n"},
		{"in the same string", "---\ntags: a, {{ a }}\n---\n", rename, "---\ntags: b, {{ a }}\n---\n"},
		{"in the same quotes", "---\ntags: \"a <% f(\"x\", a ) %>\"\n---\n", rename, "---\ntags: \"b <% f(\"x\", a ) %>\"\n---\n"},
		{"between items", "---\ntags:\n  - p\n<%* x() %>\n  - a\n---\n", Op{Op: "remove_tag", Tag: "a"}, "---\ntags:\n  - p\n<%* x() %>\n---\n"},
		{"its own key is set", "---\nk: {{date}} # why\n---\n", set("k", `"v"`), "---\nk: v # why\n---\n"},
		{"its own key is removed", "---\nk: \"<% f(\"x\") %>\"\nl: 1\n---\n", unset("k"), "---\nl: 1\n---\n"},
		{"TOML", "+++\ndate = {{ .Date }}\ntags = [\"a\"]\n+++\n", rename, "+++\ndate = {{ .Date }}\ntags = [\"b\"]\n+++\n"},
	})
}

func TestAPlaceholderIsAValueAndNoName(t *testing.T) {
	n := note.Parse([]byte("---\ntitle: {{title}}\npermalink: <% p %>\naliases: x, <% f(a, b) %>\ntags: a, <% f(b, c) %> y/{{date}}\n---\n"))
	if title, _ := n.Properties.Get("title"); title.Text != "{{title}}" || n.Title+n.Permalink != "" || !slices.Equal(append(n.Aliases, n.Tags...), []string{"x", "a"}) {
		t.Errorf("%+v", n)
	}
}

func TestAStrayByteStaysAndTheRestIsUTF8(t *testing.T) {
	const stray = "café [[Über]] it\x92\n"
	n := note.Parse([]byte(stray))
	if !strings.HasPrefix(n.Text, "café") || n.Links[0].Target != "Über" || n.Problems[0].Kind != "encoding" {
		t.Errorf("%+v", n)
	}
	for want, ops := range map[string][]Op{
		stray + "naïve 図\n":        {in("append", "", "naïve 図")},
		"---\nk: é\n---\n" + stray: {set("k", `"é"`)},
		"thé [[Über]] it\x92\n":    {{Op: "replace", Find: "café", Content: "thé"}},
		"it\x92\nx\n":              {{Op: "replace", Find: "café [[Über]] "}, in("append", "", "x")},
		"café [[Über]] it’\n":      {{Op: "replace", Find: "\U0010ff92", Content: "’"}},
	} {
		if got, err := Apply([]byte(stray), ops); err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if got, err := Apply([]byte("é ü \x92\x92"), []Op{{Op: "replace", Find: "ü"}}); err == nil || !strings.Contains(err.Error(), "misread") {
		t.Errorf("got %q, %v", got, err)
	}
}
