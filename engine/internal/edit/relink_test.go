package edit

import (
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

func allTo(n *note.Note, target string) (changes []Retarget) {
	for _, l := range n.Links {
		changes = append(changes, Retarget{Link: l, Target: target})
	}
	return changes
}

func TestRelinkChangesOnlyTheTarget(t *testing.T) {
	for _, c := range []struct{ from, target, want string }{
		{"[[a/Kiln#Heat|hot]] ![[Kiln#^k1]] [k](/a/Kiln.md)", "/b/Oven.md", "[[/b/Oven.md#Heat|hot]] ![[/b/Oven.md#^k1]] [k](/b/Oven.md)"},
		{"| a |\n|---|\n| [[Pond\\|water]] |\n", "Lake", "| a |\n|---|\n| [[Lake\\|water]] |\n"},
		{"Type `[[Ghost]]` to reach [[Pond]].", "Lake", "Type `[[Ghost]]` to reach [[Lake]]."},
		{"[t](T%20t.md#Low%20water \"tip\") [u](<T t.md>)", "5% (é) #1.md", "[t](5%25%20(é)%20%231.md#Low%20water \"tip\") [u](<5%25 (é) %231.md>)"},
		{"[t](%C3%A0.md)", "é).md", "[t](%C3%A9%29.md)"},
		{"\xef [t](a.md)", "図.md", "\xef [t](%E5%9B%B3.md)"},
		{"[a][r] [b][r]\n\n[r]: a.md\n", "b c.md", "[a][r] [b][r]\n\n[r]: b%20c.md\n"},
		{fm("a: '[[x]]'\nb: [\"[[x|y]]\"]\nc: |\n  [[x]]"), `it's "so"`, fm("a: '[[it''s \"so\"]]'\nb: [\"[[it's \\\"so\\\"|y]]\"]\nc: |\n  [[it's \"so\"]]")},
		{fm("a: b: c\nup: '[[x]]'"), "it's", fm("a: b: c\nup: '[[it''s]]'")},
		{fm("a: [[x]]\nc: see [[x]]"), "y z", fm("a: [[y z]]\nc: see [[y z]]")},
		{fm("a: [[x's|it's]] # why\nc: it's [[x]]"), "y's: z", fm("a: '[[y''s: z|it''s]]' # why\nc: 'it''s [[y''s: z]]'")},
		{"+++\nup = \"[[x]]\"\n+++\n", `a "b"`, "+++\nup = \"[[a \\\"b\\\"]]\"\n+++\n"},
		{`<img src="a.png?raw=1"> <a href='a b.md#H'> <img src=a srcset="a 2x,b">`, "it's &c.png", `<img src="it%27s%20%26c.png?raw=1"> <a href='it%27s %26c.png#H'> <img src=it%27s%20%26c.png srcset="it%27s%20%26c.png 2x,it%27s%20%26c.png">`},
		{`[<img src="a.png">](a.png)`, "b.png", `[<img src="b.png">](b.png)`},
		{"[[b]]\n\n[b]: b.md \"B\"\n", "c d", "[[c d]]\n\n[b]: c%20d \"B\"\n"},
		{fm("with: [[b]], [[c]]"), "it's: x", fm("with: [[it's: x]], [[it's: x]]")},
		{"[[x]]", "C#", ""},
		{"` [[x]]", "a`b", ""},
		{"\xef [[x]]", "図", ""},
	} {
		n := note.Parse([]byte(c.from))
		if got, err := Relink(n, allTo(n, c.target)); string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q to %q: got %q, %v", c.from, c.target, got, err)
		}
	}
}

func TestRelinkChangesAnAnchor(t *testing.T) {
	for _, c := range []struct{ from, anchor, want string }{
		{"[[a#b|c]] [[#b]] [d](a.md#b 't') [e](<a.md#b>) <a href='#b'>", "X y#Z", "[[a#X y#Z|c]] [[#X y#Z]] [d](a.md#X%20y#Z 't') [e](<a.md#X y#Z>) <a href='#X%20y#Z'>"},
		{"[r] [r]\n\n[r]: a.md#^b\n", "^c", "[r] [r]\n\n[r]: a.md#^c\n"},
		{fm("up: '[[a#b]]'"), "it's", fm("up: '[[a#it''s]]'")},
		{`{"nodes":[{"subpath":"#b","file":"a.md"},{"text":"\n[[a#b]]"}]}`, `"c"`, `{"nodes":[{"subpath":"#\"c\"","file":"a.md"},{"text":"\n[[a#\"c\"]]"}]}`},
		{"[[a#b]]", "c|d", ""},
		{"[[a]]", "c", ""},
	} {
		n := note.Parse([]byte(c.from))
		if c.from[0] == '{' {
			n = note.ParseCanvas([]byte(c.from))
		}
		var changes []Retarget
		for _, l := range n.Links {
			changes = append(changes, Retarget{Link: l, Target: l.Target, Anchor: c.anchor})
		}
		if got, err := Relink(n, changes); string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q to %q: got %q, %v", c.from, c.anchor, got, err)
		}
	}
}

var awkwardNames = []string{"a b/My Note", "x (1)", "x) (", "50%", "a%20b", `say "hi"`, "it's", "C# #1", "Crème 図 😀", "a&amp;b", "a, b", "$5 {x}", "<b>", "why?"}

// relinkAndBack points n's links at name and back, and returns the bytes after
// that and the number of links moved.
func relinkAndBack(t *testing.T, n *note.Note, name string) ([]byte, int) {
	t.Helper()
	parse := note.Parse
	if n.Canvas {
		parse = note.ParseCanvas
	}
	step := func(from *note.Note, target func(i int) string) *note.Note {
		var changes []Retarget
		for i, l := range from.Links {
			changes = append(changes, Retarget{Link: l, Target: target(i)})
		}
		data, err := Relink(from, changes)
		to := parse(data)
		if err != nil || len(to.Links) != len(n.Links) {
			t.Fatalf("to %q: %v, %d links of %d\n%.2000s", name, err, len(to.Links), len(n.Links), from.Text)
		}
		for i, l := range to.Links {
			if was := n.Links[i]; l.Target != target(i) || l.Form != was.Form || l.Anchor != was.Anchor || l.Embed != was.Embed || l.Text != was.Text && !strings.Contains(l.Text, "](") {
				t.Fatalf("to %q: %+v became %+v", name, was, l)
			}
		}
		return to
	}
	moved := 0
	there := step(n, func(i int) string { return awkwardTarget(n, n.Links[i], name) })
	for _, l := range n.Links {
		if l.Target != "" {
			moved++
		}
	}
	return step(there, func(i int) string { return n.Links[i].Target }).Bytes(), moved
}

func awkwardTarget(n *note.Note, l note.Link, name string) string {
	switch {
	case l.Target == "":
		return ""
	case l.Form == note.CanvasFile:
		return strings.ReplaceAll(name, "#", "") + ".md"
	case l.Form != note.Wiki:
		return name + ".md"
	case n.Encoding == note.Windows1252:
		name = strings.NewReplacer("図", "z", "😀", "e").Replace(name)
	}
	return strings.ReplaceAll(name, "#", "")
}

func TestRelinkAndBackInUnquotedProperties(t *testing.T) {
	n := note.Parse([]byte(fm("a: [[x]]\nb:\n  - [[x#H|t]]\nc: see [[x]] and [t](x.md)\nd: [[[x]], [[y]]]")))
	for _, name := range awkwardNames {
		if _, moved := relinkAndBack(t, n, name); moved < 4 {
			t.Errorf("%q: moved %d", name, moved)
		}
	}
}

func TestRelinkAndBackInACanvas(t *testing.T) {
	const canvas = `{"nodes":[
	{"id":"1","type":"file","file":"a/Kiln.md","subpath":"#Heat"},
	{"id":"2","type":"text","text":"\"q\"\n![[Kiln#^k|t]] [k](a%20b.md#H) [u](<a b.md>)"}]}`
	for _, name := range awkwardNames {
		if got, moved := relinkAndBack(t, note.ParseCanvas([]byte(canvas)), name); string(got) != canvas || moved != 4 {
			t.Errorf("%q: moved %d, got %s", name, moved, got)
		}
	}
}
