package note

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

var markupCases = []struct{ name, text, want string }{
	{"a comment", "a %%b\nc%% d %% e", "%%b\nc%%"},
	{"a comment over blocks", "%%\n\n# $a$\n%% $b$", "%%\n\n# $a$\n%%|$b$"},
	{"a comment within a line stays in its block", "a %% b\n\nc %% d", ""},
	{"a comment that is never closed", "%% a\n\nb", "%% a\n\nb"},
	{"the same in a quote", "> %% a\n\nb", "%% a"},
	{"marks in code, links and escapes", "`%%` [[a%%]] [b](c%%) \\%% <i a='%%'>\n```\n%%\n```", ""},
	{"math and prices", "$a$ $5 or $6 $$b$$\n\n$$\nc\n$$ d", "$a$|$$b$$|$$\nc\n$$"},
	{"block IDs", "a ^one\n\n![[p]]^two\n\n# H ^three\nb^no", "^one|^two|^three"},
	{"YAML keys", "---\né: 1\n\"a\\\"b\": {c: 2}\n'd': 3\n---\n", `é|a\"b|d`},
	{"keys on one line", "---\n{a: b, b: a}\n---\n", "a|b"},
	{"keys of broken frontmatter", "---\na: 1\nb: [\na: 2\nc: 3\n---\n", "a|c"},
	{"TOML keys", "+++\na = 1\n\"b c\" = 2\n[t]\nd = 3\n+++\n", "a|b c|t"},
}

func TestMarkupIsFound(t *testing.T) {
	for _, c := range markupCases {
		_, m := ParseMarkup(c.text)
		var got []string
		for _, spans := range [][]Span{m.Comments, m.Math} {
			for _, s := range spans {
				got = append(got, s.of(c.text))
			}
		}
		for _, id := range m.BlockIDs {
			got = append(got, id.Span.of(c.text))
		}
		for _, k := range m.Keys {
			got = append(got, k.Span.of(c.text))
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// Asking for the markup changes no fact, every span lies in the text, and Find agrees with Has.
func FuzzMarkup(f *testing.F) {
	for _, c := range markupCases {
		f.Add(c.text)
	}
	f.Add("> a ^p\n>\n> b ^q\n\n- c\n\n^l\n\n|a|\n|-|\n^t")
	f.Add("# C\n## D\n# C++\nx ^b\n\n[[#C++#D]] [[#D#C]] [[##C#]] [[#^B]] [[#^]] [a](<# C >) [r]\n\n[r]: #D")
	f.Fuzz(func(t *testing.T, text string) {
		want := Parse([]byte(text))
		if want.Encoding != UTF8 {
			t.Skip()
		}
		n, m := ParseMarkup(text)
		if !reflect.DeepEqual(n, want) {
			t.Fatalf("got %+v, want %+v", n, want)
		}
		spans := append(m.Comments, m.Math...)
		for _, id := range m.BlockIDs {
			if !slices.ContainsFunc(n.Blocks, func(b Block) bool { return b.Span == id.Block && "^"+b.ID == id.Span.of(text) }) {
				t.Errorf("no block is %+v", id)
			}
		}
		for _, k := range m.Keys {
			spans = append(spans, k.Span)
		}
		for _, l := range n.Links {
			place, found := n.Find(l.Anchor)
			if found != n.Anchors().Has(l.Anchor) {
				t.Errorf("Find(%q) is %t, and Has is not", l.Anchor, found)
			}
			spans = append(spans, place.Span, l.AnchorSpan)
		}
		for _, s := range spans {
			if s.Start < 0 || s.Start > s.End || s.End > len(text) {
				t.Errorf("%v is not in the text", s)
			}
		}
	})
}
