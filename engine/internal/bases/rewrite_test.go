package bases

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

const naming = `# é
filters:
  and:
    - file.inFolder("A/B/") && file.folder == 'F' && "p.md" != file.path
    - '!file.hasTag(''#t'', "u") && tags.contains("v")'
    - "file.hasLink(\"N#H\") || by == \"[[W|w]]\""
formulas:
  f: >-
    list(note.x).map(value + note["y z"]) +
    link("L").asFile().properties.q + this.r
properties:
  note.x: {displayName: X}
views:
  - order: [file.name, x, formula.f]
    sort: [{property: note.s}]
    groupBy: {property: g}
    groupOrder: ["[[G]]"]
    summaries: {m: Sum}
`

func TestRefsHaveTheirKindAndPlace(t *testing.T) {
	b, err := Parse(naming)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, ref := range b.Refs() {
		if spelled := naming[ref.Start:ref.End]; spelled != ref.Name {
			t.Errorf("%q is at %q", ref.Name, spelled)
		}
		got = append(got, fmt.Sprint([]string{"link", "anchor", "path", "name", "folder", "tag", "prop"}[ref.Kind], ":", ref.Name))
	}
	const want = "folder:A/B folder:F path:p.md tag:t tag:u prop:tags tag:v link:N anchor:H prop:by link:W prop:x prop:y z link:L prop:q prop:r prop:x prop:x prop:s prop:g link:G prop:m"
	if got := strings.Join(got, " "); got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
}

func TestRewriteKeepsTheYAMLAndTheFormulaWhole(t *testing.T) {
	for _, c := range []struct{ text, name, want string }{
		{"filters: link(\"a\") # why\r\n", "b c", "filters: link(\"b c\") # why\r\n"},
		{`filters: link("a") # why`, "b: c", `filters: "link(\"b: c\")" # why`},
		{`filters: 'link(''a'')'`, "it's", `filters: 'link(''it\''s'')'`},
		{`filters: "link(\"\u0061\")"`, `"q"`, `filters: "link(\"\\\"q\\\"\")"`},
		{"filters: |\n  1 +\n  a + note.a\n", "b-c", "filters: |\n  1 +\n  note[\"b-c\"] + note[\"b-c\"]\n"},
		{"filters: a + this.a", "file", `filters: note["file"] + this.note.file`},
		{"views: [{order: [a, note.a]}]", "b, c", `views: [{order: ["b, c", "note.b, c"]}]`},
		{"filters: &f a\nviews: [{filters: *f}]", "b", "filters: &f b\nviews: [{filters: *f}]"},
		{"properties: {a: {}, b: {}}", "b", ""},
	} {
		got, err := Rewrite(c.text, func(Ref) string { return c.name })
		if got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s\n got %s, %v\nwant %s", c.text, got, err, c.want)
		}
	}
}

// FuzzParse holds that no text panics the parser or a run, that every fault is an
// Error, and that a rewrite is carried out or refused.
func FuzzParse(f *testing.F) {
	f.Add(naming)
	for line := range strings.Lines(worked[1:]) {
		formula, _, _ := strings.Cut(line, " → ")
		f.Add(formula)
	}
	v := newVault(shelf)
	f.Fuzz(func(t *testing.T, input string) {
		for _, text := range []string{input, withFormula(input), "filters: " + asJSON(input)} {
			if _, err := v.run(t, text); err != nil {
				if _, ok := errors.AsType[*Error](err); !ok {
					t.Fatal(err)
				}
			}
			b, err := Parse(text)
			if err != nil {
				continue
			}
			refs := b.Refs()
			for _, ref := range refs {
				if ref.Start > ref.End || ref.End > len(text) {
					t.Fatalf("%+v is out of the text", ref)
				}
			}
			if renamed, err := Rewrite(text, func(ref Ref) string { return "é's" + ref.Name }); err == nil && len(refs) > 0 && !strings.Contains(renamed, "é") {
				t.Fatalf("nothing was renamed in %q", renamed)
			}
		}
	})
}
