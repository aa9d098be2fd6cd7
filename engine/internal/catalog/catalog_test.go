package catalog

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// entry reads "path", "path=permalink" or "path==title".
func entry(spec string) *Entry {
	path, rest, declared := strings.Cut(spec, "=")
	e := &Entry{Path: path, Wanted: note.Slug(path)}
	if title, titled := strings.CutPrefix(rest, "="); titled {
		e.OwnTitle = title
	} else if declared {
		e.Wanted, e.Declared = rest, true
	}
	if !name.IsNote(path) {
		e.Kind, e.Wanted = Attachment, ""
	}
	return e.Seal()
}

func of(specs ...string) *Catalog {
	c := New(nil)
	for _, spec := range specs {
		c.Put(entry(spec))
	}
	return c
}

func permalinks(c *Catalog) map[string]string {
	all := map[string]string{}
	for e := range c.All() {
		all[e.Path] = c.Permalink(e)
	}
	return all
}

func TestCollisionsAreSettledByTheFilesAlone(t *testing.T) {
	const copyOf = "a.sync-conflict-20310409-101500-ABCDEFG.md"
	c := of("a_b.md", "a  b.md", "a b.md", "a-b-1.md", "long name.md=a-b", copyOf+"=a", "a.md")
	want := map[string]string{"long name.md": "a-b", "a-b-1.md": "a-b-1", "a b.md": "a-b-2", "a_b.md": "a-b-3", "a  b.md": "a-b-4", "a.md": "a", copyOf: "a-1"}
	if got := permalinks(c); !maps.Equal(got, want) {
		t.Fatal(got)
	}
	if free := c.FreePermalink("a-b", "new.md", func(p string) bool { return p == "a-b-5" }); free != "a-b-6" {
		t.Fatal(free)
	}
}

func TestPermalinksAreUniqueWhateverTheOrderOfEvents(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	names := []string{"a", "A", "a!", "a-1", "a_1", "a-1-1", "a-2", "a-01", "b"}
	c := New(nil)
	for range 3000 {
		earlier := c.Clone()
		before := permalinks(earlier)
		switch path := names[r.IntN(len(names))] + ".md"; r.IntN(3) {
		case 0:
			c.Delete(path)
		case 1:
			c.Put(entry(path))
		default:
			c.Put(entry(path + "=" + names[r.IntN(len(names))]))
		}
		got := permalinks(c)
		if fresh := permalinks(New(slices.Collect(c.All()))); !maps.Equal(got, fresh) || !maps.Equal(before, permalinks(earlier)) || c.Notes() != len(got) {
			t.Fatalf("%v, but a fresh catalog has %v", got, fresh)
		}
		for path, permalink := range got {
			if holder := c.ByPermalink(permalink); holder == nil || holder.Path != path {
				t.Fatalf("%q does not lead to %q in %v", permalink, path, got)
			}
		}
	}
}

func TestResolve(t *testing.T) {
	c := of("Pond.md", "a/Pond.md", "a/n.md", "a/deep/Fern.md", "z/Fern.md", "y/Fern.md", "b/sub/x.md", "sub/x.md", "b/n.md",
		"Cre\u0300me.md", "p.png", "p.png.md", "LICENSE", "LICENSE.md", "k.md=kiln", "t.md==The Title", "u.md==Twice", "v.md==Twice", "q/Case.md", "q/case.md")
	for _, tc := range []struct {
		from   string
		form   note.LinkForm
		target string
		want   string
	}{
		{"a/n.md", note.Wiki, "pond", "Pond.md"},
		{"a/n.md", note.Markdown, "Pond.md", "a/Pond.md"},
		{"a/n.md", note.Markdown, "/Pond.md", "Pond.md"},
		{"a/n.md", note.Wiki, "./Pond", "a/Pond.md"},
		{"a/n.md", note.Wiki, "../Pond", "Pond.md"},
		{"a/n.md", note.Wiki, "../../Pond", ""},
		{"a/n.md", note.Wiki, "./Fern", ""},
		{"a/n.md", note.Wiki, "Fern", "a/deep/Fern.md"},
		{"b/n.md", note.Wiki, "Fern", "y/Fern.md"},
		{"b/n.md", note.Wiki, "eep/Fern", ""},
		{"b/n.md", note.Wiki, "sub/x", "sub/x.md"},
		{"b/n.md", note.Wiki, "CRÈME", "Cre\u0300me.md"},
		{"b/n.md", note.Wiki, "p.png", "p.png"},
		{"b/n.md", note.Wiki, "LICENSE", "LICENSE.md"},
		{"b/n.md", note.Wiki, "kiln", "k.md"},
		{"b/n.md", note.Wiki, "the title", "t.md"},
		{"b/n.md", note.Wiki, "Twice", ""},
		{"b/n.md", note.Wiki, "case", "q/case.md"},
		{"b/n.md", note.Wiki, "", "b/n.md"},
	} {
		got := ""
		if e := c.Resolve(c.Get(tc.from), note.Link{Form: tc.form, Target: tc.target}); e != nil {
			if got = e.Path; tc.target != "" && !slices.Contains(c.LinkKeys(e), LinkKey(tc.target)) {
				t.Errorf("%q would not be found as a backlink of %q", tc.target, got)
			}
		}
		if got != tc.want {
			t.Errorf("%q in %q leads to %q, want %q", tc.target, tc.from, got, tc.want)
		}
	}
}

func TestAnEntrySurvivesEncoding(t *testing.T) {
	e := entry("a/É.md=x")
	e.Doc, e.ID, e.Revision, e.Flags, e.Tags, e.Hash, e.Stat = 1, 2, 3, Racy, []string{"t"}, [32]byte{4}, Stat{5, -6, 7, 8, 0o640}
	data := e.Encode()
	if got, err := Decode(1, data); err != nil || !reflect.DeepEqual(got, e) {
		t.Fatalf("%+v, %v", got, err)
	}
	for n := range data {
		if _, err := Decode(1, data[:n]); err == nil {
			t.Fatalf("the first %d bytes decode", n)
		}
	}
}
