package note

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"
)

func describeProperties(n *Note) []string {
	text, err := json.Marshal(n.Properties)
	if err != nil {
		return []string{err.Error()}
	}
	return append([]string{string(text)}, describeProblems(n)...)
}

func TestFrontmatter(t *testing.T) {
	runExamples(t, describeProperties, []example{
		{"YAML 1.2", "---\nz: no\ny: on\nx: True\nw: ~\nv: 1_000\nu: '7'\nt: !!str 7\ns: 2031-04-09\n---\n",
			`{"z":"no","y":"on","x":true,"w":null,"v":"1_000","u":"7","t":"7","s":"2031-04-09"}`},
		{"numbers", "---\na: [7.50, 007, 0x1f, +1, .5, 12345678901234567890123, .inf, 1e999, 1.2.3]\n---\n",
			`{"a":[7.50,7,31,1,0.5,12345678901234567890123,".inf","1e999","1.2.3"]}`},
		{"nested, with aliases", "---\na: &x {b: [1, {c: d}]}\ne: *x\n---", `{"a":{"b":[1,{"c":"d"}]},"e":{"b":[1,{"c":"d"}]}}`},
		{"blanks after the fences", "--- \t\na: 1\n---  \n", `{"a":1}`},
		{"an indented fence is text", "---\na: |\n  x\n  ---\n  y\nb: 1\n---\n", `{"a":"x\n---\ny\n","b":1}`},
		{"empty", "---\n---\n", `{}`},
		{"only a comment", "---\n# c\n---\n", `{}`},
		{"not at the top", "\n---\na: 1\n---\n", `{}`},
		{"never closed", "---\na: 1\n", `{}`},
		{"JSON is no frontmatter", "{\n\"a\": 1\n}\n\n", `{}`},
		{"TOML", "+++\nz = 'x'\nn = 1_000\nd = 2031-04-09\nl = [true, {a.b = 1.5}]\n[t]\nk = 1\n[[r]]\nk = 1\n[[r]]\n[r.s]\n+++\n",
			`{"z":"x","n":1000,"d":"2031-04-09","l":[true,{"a":{"b":1.5}}],"t":{"k":1},"r":[{"k":1},{"s":{}}]}`},

		{"an open quote", "---\na: 1\ncrop: \"kale\nb:\n- 2\n---\nfrost\n", `{"a":1,"b":[2]}; frontmatter@3`},
		{"a template", "---\na: 1\ncreated: {{date}}\nb: 2\n---\n", `{"a":1,"created":"{{date}}","b":2}`},
		{"a colon", "---\ntopic: tea: green\nb: 2\n---\n", `{"b":2}; frontmatter@2`},
		{"a repeated key", "---\na: 1\nb: 2\na: 3\n---\n", `{"a":1,"b":2}; frontmatter@4`},
		{"a repeated inner key", "---\na:\n  x: 1\n  x: 2\nb: 2\n---\n", `{"b":2}; frontmatter@4`},
		{"a cycle", "---\na: &x [*x, *x]\nb: 2\n---\n", `{"b":2}; frontmatter@2`},
		{"prose", "---\njust words\n---\n", `{}; frontmatter@2`},
		{"a second document", "---\na: 1\n--- x\nb: 2\n---\n", `{"a":1,"b":2}; frontmatter@3`},
		{"a NUL", "---\na: \x00\nb: 2\n---\n", `{"b":2}; frontmatter@2`},
		{"broken TOML", "+++\na = 1\nb = {{date}\nc = 3\n+++\n", `{"a":1,"c":3}; frontmatter@3`},
		{"a repeated TOML key", "+++\na = 1\na = 2\n+++\n", `{"a":1}; frontmatter@3`},
	})
}

func TestFrontmatterOverTheLimitKeepsItsSmallKeys(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for _, large := range []string{bomb, "a: " + strings.Repeat("x", MaxFrontmatter) + "\n"} {
		n := Parse([]byte("---\n" + large + "title: Kept\n---\n[[A]]"))
		if n.Title != "Kept" || len(n.Links) != 1 || len(n.Problems) != 1 || !strings.Contains(n.Problems[0].Message, "1 MiB") {
			t.Errorf("title %q, links %v, problems %v", n.Title, n.Links, n.Problems)
		}
	}
}

func TestLinksInProperties(t *testing.T) {
	runExamples(t, describeLinks, []example{
		{"quoted", "---\né: \"[[A|a]]\"\nb: ['[[B]]', \"[c](C.md)\"]\nd:\n  e: see [[D]] # [[no]]\n---\n", "A|a =é; B =b; C.md|c =b; D =d"},
		{"escaped", "---\na: '[[It''s]] [[B]]'\nb: \"\\t[[Caf\\u00e9 \\\"x\\\"]]\"\n---\n", `It's =a <It''s>; B =a; Café "x" =b <Caf\u00e9 \"x\">`},
		{"folded", "---\na: >- # [[no]]\n  x [[Long\n  name]]\n\n  [[B]]\nb: \"[[C\\\n  D]]\"\n---\n", `Long name =a <Long name>; B =a; CD =b <C\ D>`},
		{"anchored", "---\na: &x !!str \"[[A]]\"\nb: *x\n---\n", "A =a"},
		{"without quotes", "---\na: [[A b|c]]\nb:\n  - [[B]]\nc: [[1, 2]]\nd: [[3]]\n---\n", "A b|c =a; B =b"},
		{"after a line separator", "---\na: \"x\u2028y\"\nb: \"[[B]]\"\n---\n", "B =b"},
		{"in a key that is dropped", "---\na: \"[[A]]\"\nb: [\"[[B]]\", {[x]}]\na: \"[[C]]\"\n---\n", "A =a; B =b; C =a"},
		{"TOML", "+++\na = ['[[A]]', \"[[\\u0042]]\"]\nb = '''\n[[it''s]]'''\n+++\n", `A =a; B =a <\u0042>; it''s =b`},
	})
}

func TestNames(t *testing.T) {
	n := parse(t, "---\nTitle: 007\npermalink: a/b\naliases: one, two words\nALIAS: ['x, y']\n---\n")
	if n.Title != "007" || n.Permalink != "a/b" || !slices.Equal(n.Aliases, []string{"one", "two words", "x, y"}) {
		t.Errorf("title %q, permalink %q, aliases %q", n.Title, n.Permalink, n.Aliases)
	}
}

func TestDates(t *testing.T) {
	for typed, want := range map[string]string{
		"2031-04-09":                "2031-04-09T00:00:00Z",
		"2031-04-09T08:30":          "2031-04-09T08:30:00Z",
		"2031-04-09 08:30:05.5":     "2031-04-09T08:30:05.5Z",
		"2031-04-09T08:30:05Z":      "2031-04-09T08:30:05Z",
		"2031-04-09T08:30:05+02:00": "2031-04-09T06:30:05Z",
		"2031-04-09 08:30:05 -0100": "2031-04-09T09:30:05Z",
		"2031-02-30":                "",
		"2031-04-09 sowing":         "",
	} {
		v, _ := parse(t, "---\nd: "+typed+"\n---\n").Properties.Get("d")
		got := ""
		if moment, ok := v.Time(); ok {
			got = moment.UTC().Format(time.RFC3339Nano)
		}
		if got != want || v.Text != typed || (v.Kind == Date) != (want != "") {
			t.Errorf("%s is %+v at %q, want %q", typed, v, got, want)
		}
	}
}

// checkPlainYAML checks that the short cut, if it takes text, reads it as the library does.
func checkPlainYAML(t *testing.T, text string) (taken bool) {
	t.Helper()
	var got, want yaml.Node
	if !decodePlainYAML(text, &got) {
		return false
	}
	var describe func(n *yaml.Node) string
	describe = func(n *yaml.Node) string {
		return fmt.Sprintf("(%d at %d %+v %s)", n.Kind, n.Column, scalar(n).Kind, append(describeEach(n.Content, describe), n.Value))
	}
	if err := decodeYAML([]byte(text), &want); err != nil {
		t.Fatalf("%q was taken, but: %v", text, err)
	}
	for i := range max(len(got.Content), len(want.Content)) {
		if len(got.Content) != len(want.Content) || describe(got.Content[i]) != describe(want.Content[i]) {
			t.Fatalf("%q\n got %s\nwant %s", text, describe(&got), describe(&want))
		}
	}
	return true
}

func TestPlainYAMLAgreesWithTheLibrary(t *testing.T) {
	starts := []string{"a: ", "b c: ", "d:", "d:", "- ", "  - ", "  - ", " ", ""}
	pieces := []string{"x", "x", "1", "é", "'y'", `"z"`, "[]", " ", ":", "#", "-", ",", "[", "}", "'", "\"", "\\", "&", "?", "\t", "\u00a0", "null"}
	random, taken := rand.New(rand.NewPCG(3, 4)), 0
	for range 30_000 {
		text := ""
		for range 1 + random.IntN(3) {
			text += starts[random.IntN(len(starts))]
			for range random.IntN(4) {
				text += pieces[random.IntN(len(pieces))]
			}
			text += []string{"\n", "\r\n"}[random.IntN(2)]
		}
		if checkPlainYAML(t, text) {
			taken++
		}
	}
	if taken < 1000 {
		t.Errorf("only %d texts took the short cut", taken)
	}
}
