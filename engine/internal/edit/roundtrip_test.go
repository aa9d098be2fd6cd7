package edit

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/merge"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

func generatedFrontmatter(r *rand.Rand) string {
	switch r.IntN(12) {
	case 0, 1:
		return ""
	case 2:
		return "---\n{k0: [p, q], \"k1\": v}\n---\n"
	case 3:
		return pick(r, "---\n# only this\n---\n", "---\n\n---\n")
	}
	text := pick(r, "---\n", "--- \n")
	for i := range 1 + r.IntN(4) {
		text += pick(r, "", "", "\n", "# é: note\n") + fmt.Sprintf("k%d:", i) + pick(r,
			"", " ", " # why", " v", "   é v  # why", " 7", " 2031-04-09", " 'it''s [[Kiln]]'", ` "a \" [[Kiln#H|t]]"`, ` "[k](a%20b.md)"`,
			" two\n  lines", "\n  below", " \"a\n  # b\"", " |\n  a\n\n  # [[Kiln]]", " >- # why\n  a\n  ---", " !!str 7", " &x v",
			" []", " [p, q]", " [ p,'[[Kiln]]', ]", " [\n  p, # why\n  q\n]", " {a: 1}", " [a: b]",
			"\n- p\n- q", "\n  - p # why\n  # more\n  -\n  - \"[[Kiln]]\"", "\n  - a: 1\n    b: 2\n  - - p\n    - q", "\n  a: 1\n  b:\n    - p") + "\n"
	}
	return text + pick(r, "", "", "\n", "# end\n") + "---\n"
}

func generatedNote(t *testing.T, r *rand.Rand) []byte {
	text := generatedFrontmatter(r)
	for range r.IntN(10) {
		text += pick(r, "# A\n", "## A\n", "### A\n", "## B #c\n", "##\n", "\nA\n===\n", "\nB\n---\n", "\n", "naïve  \n", "\npara ^k\n\n", "- [ ] do\n", "```\n# no [[Kiln]]\n```\n",
			"[[Kiln]] ![[a/Kiln#^k|300]] [[#A]]\n", "[t](a%20b.md#H%20i) ![u](<a b.png> \"tip\")\n", "\n[x][r] [r]\n\n[r]: Kiln.md\n\n", "\n| a |\n|---|\n| [[Kiln\\|t]] [v](k.md) |\n\n")
	}
	if r.IntN(3) == 0 {
		text = strings.TrimSuffix(text, "\n")
	}
	eol := pick(r, lineEnds...)
	if eol == "\n" && r.IntN(4) == 0 {
		text = strings.Replace(text, "\n", "\r\n", 1+r.IntN(6))
	}
	return file(t, text, eol, pick(r, encodings...))
}

type tally struct{ notes, properties, sections, links, respelled int }

// roundTrips checks that the edits which should cancel out leave data as it is.
func (c *tally) roundTrips(t *testing.T, label string, data []byte, newName string) {
	t.Helper()
	c.notes++
	n := note.Parse(data)
	if frontmatterProblem(n) == nil {
		c.properties++
		with, err := Apply(data, []Op{set("a new key", `["x: y", 7]`)})
		if _, ok := note.Parse(with).Properties.Get("a new key"); err != nil || !ok {
			t.Fatalf("%s: setting a property gave %q, %v", label, with, err)
		}
		want := data
		if inner := betweenFences(n.Text[:n.Frontmatter.End]); n.Frontmatter.End > 0 && inner.Start == inner.End {
			want, _ = note.Encode(n.Text[n.Frontmatter.End:], n.Encoding) // a block with no lines left goes
		}
		if got, err := Apply(with, []Op{unset("a new key")}); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("%s: set and remove gave %q, %v", label, got, err)
		}
	}
	var sections []string
	for _, h := range n.Headings {
		sections = append(sections, strings.Repeat("#", h.Level)+" "+h.Text)
	}
	for _, b := range n.Blocks {
		if b.ID != "" {
			sections = append(sections, "^"+b.ID)
		}
	}
	seen := map[string]int{}
	for _, section := range sections {
		c.sections++
		seen[section]++
		span, err := Section(n, section, seen[section])
		if err != nil {
			t.Fatalf("%s: %v", label, err)
		}
		op := Op{Op: "replace_section", Section: section, Occurrence: seen[section], Content: n.Text[span.Start:span.End]}
		if got, err := Apply(data, []Op{op}); err != nil || !bytes.Equal(got, data) {
			t.Fatalf("%s: writing %q back gave %q, %v", label, section, got, err)
		}
	}
	got, moved := relinkAndBack(t, n, newName)
	if c.links += moved; !bytes.Equal(got, data) {
		c.respelled++
		t.Logf("%s: respelled\n%s", label, merge.Diff("before", "after", n.Text, note.Parse(got).Text))
	}
}

// generatedCount is all with SYNCD_TEST_LONG set, and otherwise a third of it.
func generatedCount(all int) int {
	if os.Getenv("SYNCD_TEST_LONG") != "" {
		return all
	}
	return all / 3
}

func TestRoundTripsOnGeneratedNotes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	var c tally
	for range generatedCount(1000) {
		data := generatedNote(t, r)
		c.roundTrips(t, fmt.Sprintf("%q", data), data, pick(r, awkwardNames...))
	}
	if c.properties != c.notes || c.respelled > 0 || c.sections < c.notes || c.links < c.notes {
		t.Errorf("%+v", c)
	}
}

// A link that comes back may be spelled another way ("%28" as "("), so real
// notes that differ in bytes after relinking are counted, not failed.
func TestRoundTripsOnARealVault(t *testing.T) {
	dir := os.Getenv("SYNCD_TEST_VAULT")
	if dir == "" {
		t.Skip("set SYNCD_TEST_VAULT to a vault's folder, which is only read")
	}
	var c tally
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || !name.IsNote(d.Name()) {
			return err
		}
		data, err := os.ReadFile(path)
		if err == nil {
			t.Run(d.Name(), func(t *testing.T) { c.roundTrips(t, path, data, awkwardNames[c.notes%len(awkwardNames)]) })
		}
		return err
	})
	if err != nil || c.notes == 0 {
		t.Fatalf("read %d notes: %v", c.notes, err)
	}
	t.Logf("%+v", c)
}
