package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func (v *testVault) heldView(c Caller) *View {
	v.t.Helper()
	view, err := v.View(v.t.Context(), c)
	v.must(err)
	v.t.Cleanup(view.Close)
	return view
}

func TestABuffersRangesFitItsText(t *testing.T) {
	const text = `---
été: "[[Pond#Plants|p]]"
'a b': 1
---
# Über #top
![[ Pond # Plants \| x ]] [a](Pond.md#Low%20water "t") [b](<Pond.md# Plants >) [[#Sub]] [[Pond]] ^one

Sub
---
- see [r] #日本

^list
# Next
[r]: Pond#^depth
`
	want := []string{
		"frontmatter ---\nété: \"[[Pond#Plants|p]]\"\n'a b': 1\n---\n", "key été été", "key a b a b",
		"link [[Pond#Plants|p]] <Pond> <Plants>", `link ![[ Pond # Plants \| x ]] <Pond> <Plants>`,
		`link [a](Pond.md#Low%20water "t") <Pond.md> <Low%20water>`, "link [b](<Pond.md# Plants >) <Pond.md> <Plants>",
		"link [[#Sub]] <> <Sub>", "link [[Pond]] <Pond> <>", "link [r] <Pond> <^depth>",
		"heading # Über #top <" + text[strings.Index(text, "# Über"):strings.Index(text, "# Next")] + ">",
		"heading Sub\n--- <Sub\n---\n- see [r] #日本\n\n^list\n>", "heading # Next <# Next\n[r]: Pond#^depth\n>",
		"tag top top", "tag 日本 日本",
		"block one one <" + strings.Split(text, "\n")[5] + "\n>", "block list list <- see [r] #日本\n>",
	}
	view := newVault(t, nil).heldView(Caller{})
	for _, bom := range []string{"", "\ufeff"} {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			given := bom + strings.ReplaceAll(text, "\n", lineEnd)
			b, err := view.Parse(t.Context(), "New.md", given)
			if err != nil {
				t.Fatal(err)
			}
			at := func(r Range) string { return strings.ReplaceAll(given[r.Start:r.End], lineEnd, "\n") }
			got := []string{"frontmatter " + at(b.Frontmatter)}
			for _, k := range b.Keys {
				got = append(got, "key "+k.Name+" "+at(k.Range))
			}
			for _, l := range b.Links {
				got = append(got, fmt.Sprintf("link %s <%s> <%s>", at(l.Range), at(l.TargetRange), at(l.AnchorRange)))
			}
			for _, h := range b.Headings {
				got = append(got, fmt.Sprintf("heading %s <%s>", at(h.Range), at(h.Section)))
			}
			for _, tag := range b.Tags {
				got = append(got, "tag "+tag.Name+" "+at(tag.Range))
			}
			for _, block := range b.Blocks {
				got = append(got, fmt.Sprintf("block %s %s <%s>", block.ID, at(block.Range), at(block.Block)))
			}
			if !slices.Equal(got, want) {
				t.Errorf("with %q and %q:\n got %q\nwant %q", bom, lineEnd, got, want)
			}
		}
	}
}

// Saving the text is the oracle: the buffer's links must be what the index then has.
func TestABuffersLinksAreThoseOfTheSavedNote(t *testing.T) {
	const text = "# New\n[[Pond#Plants]] [[Pond#No]] [[Pond#^no]] [[Ghost]] [[Diary]] [[Diary#No]] [t](Twin) [[../Twin]] [[#New]] [[#Old]] [[a/Draft#Old]] [[m.pdf#page=2]]\n"
	for _, c := range []Caller{{}, {Deny: []string{"private"}}} {
		v := newVault(t, map[string]string{"Pond.md": "# Plants", "private/Diary.md": "", "Twin.md": "", "a/Twin.md": "", "a/Draft.md": "# Old", "m.pdf": ""})
		view := v.heldView(c)
		v.write("a/Draft.md", text)
		v.sync()
		saved, err := v.Read(t.Context(), c, ReadRequest{ID: "a/Draft.md"})
		v.must(err)
		problems, err := v.Problems(t.Context(), c, ProblemsRequest{Kind: "broken_link"})
		v.must(err)
		v.write("Ghost.md", "too late for the view")
		v.sync()

		b, err := view.Parse(t.Context(), "a/Draft.md", text)
		v.must(err)
		var links []Link
		var got, want []string
		for _, l := range b.Links {
			if links = append(links, l.Link); l.Problem != "" {
				got = append(got, l.Problem)
			}
		}
		for _, p := range problems.Problems {
			want = append(want, p.Message)
		}
		if len(want) < 6 || !slices.Equal(got, want) || !reflect.DeepEqual(links, saved.Links) || b.Snapshot != view.Snapshot() {
			t.Errorf("for %+v:\n got %q\nwant %q\n got %+v\nwant %+v", c, got, want, links, saved.Links)
		}
	}
}

func TestABufferNeedNotBeOnDisk(t *testing.T) {
	v := newVault(t, map[string]string{"a/Pond.md": ""})
	b, err := v.heldView(Caller{}).Parse(t.Context(), "a/b/New.md", "---\nx: [\n---\n# H\n[[../Pond]] [[#H]] [[#No]]")
	v.must(err)
	var got []string
	for _, l := range b.Links {
		got = append(got, fmt.Sprint(*l.Resolved, " ", l.Problem != ""))
	}
	if want := []string{"a/Pond.md false", "a/b/New.md false", "a/b/New.md true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(b.Problems) != 1 || b.Problems[0].Kind != "frontmatter" || len(v.disk()) != 1 {
		t.Errorf("problems %v, files %v", b.Problems, v.disk())
	}
}

func TestABadBufferIsRefused(t *testing.T) {
	view := newVault(t, nil).heldView(Caller{Deny: []string{"private"}})
	for _, c := range []struct {
		path, text string
		want       Code
	}{
		{"../a.md", "", CodeInvalidPath}, {"", "", CodeInvalidPath}, {"private/a.md", "", CodeForbidden},
		{"a.png", "", CodeInvalidRequest}, {"a.md", "\xff", CodeInvalidRequest}, {"a.md", strings.Repeat("x", 32<<20+1), CodeTooLarge},
	} {
		_, err := view.Parse(t.Context(), c.path, c.text)
		wantCode(t, err, c.want)
	}
}
