package bases

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// testVault is a real catalog of really parsed notes. Its index gives no more than it must.
type testVault struct {
	*catalog.Catalog
	notes map[*catalog.Entry]*note.Note
	loads int
}

var (
	testZone = time.FixedZone("", 2*3600)
	testNow  = time.Date(2025, 5, 27, 14, 30, 5, 250e6, testZone)
)

var shelf = map[string]string{
	"Books/Walden.md":   "---\nauthor: \"[[Thoreau]]\"\nrating: 7\nread: 2025-01-31\ndone: true\nstatus: Done\ntags: [book/essay]\nmy key: {a: 1}\nisbn: 0123\npages: \"352\"\n---\n#Nature [[Emma#Plot|her]] ![[pond.png]]\n",
	"Books/Emma.md":     "---\nauthor: [\"[[People/Austen|Jane]]\"]\nrating: 9\nread: 2024-12-01\ndone: false\nstatus: Reading\ntags: book\n---\n[[Nowhere]] [[#Plot]]\n",
	"Books/Book 10.md":  "---\nauthor: \"[[Austen]]\"\nrating: 2\nstatus: Done\n---\n",
	"Books/Book 9.md":   "---\nrating: many\n---\n[[Walden]]",
	"People/Thoreau.md": "---\nborn: 1817-07-12\n---\n[[Walden]] [[Emma]]",
	"People/Austen.md":  "",
	"pond.png":          "png",
}

func newVault(files map[string]string) *testVault {
	v := &testVault{notes: map[*catalog.Entry]*note.Note{}}
	for i, path := range slices.Sorted(maps.Keys(files)) {
		n := note.Parse([]byte(files[path]))
		stamp := testNow.AddDate(0, 0, -3).UnixNano()
		e := &catalog.Entry{
			Path: path, ID: uint64(i), Doc: uint32(i), Tags: n.Tags, Flags: catalog.HasLinks | catalog.HasProperties, Wanted: path,
			Stat: catalog.Stat{Size: int64(len(files[path])), Mtime: stamp, Ctime: stamp},
		}
		if !name.IsNote(path) {
			e.Kind, e.Flags = catalog.Attachment, 0
		}
		v.notes[e.Seal()] = n
	}
	v.Catalog = catalog.New(slices.Collect(maps.Keys(v.notes)))
	return v
}

func (v *testVault) Files() iter.Seq[*catalog.Entry] { return v.All() }

func (v *testVault) Properties(e *catalog.Entry) (note.Properties, error) {
	v.loads++
	return v.notes[e].Properties, nil
}

func (v *testVault) Links(e *catalog.Entry) ([]note.Link, error) {
	v.loads++
	return v.notes[e].Links, nil
}

func (v *testVault) where(holds func(*note.Note) bool) ([]*catalog.Entry, error) {
	return slices.DeleteFunc(slices.Collect(v.All()), func(e *catalog.Entry) bool { return !holds(v.notes[e]) }), nil
}

func (v *testVault) Linking(key string) ([]*catalog.Entry, error) {
	return v.where(func(n *note.Note) bool {
		return slices.ContainsFunc(n.Links, func(l note.Link) bool { return l.Target != "" && catalog.LinkKey(l.Target) == key })
	})
}

func (v *testVault) SurelyLinking(*catalog.Entry) ([]*catalog.Entry, error) { return nil, nil }

func (v *testVault) WithProperty(key, text string) ([]*catalog.Entry, error) {
	return v.where(func(n *note.Note) bool {
		value, ok := n.Properties.Get(key)
		return ok && (text == "" || value.Text == text || slices.ContainsFunc(value.Items, func(item note.Value) bool { return item.Text == text }))
	})
}

// run works out a base's first view, with Thoreau as this.
func (v *testVault) run(t testing.TB, text string) (*Table, error) {
	b, err := Parse(text)
	if err != nil {
		return nil, err
	}
	types := map[string]string{"isbn": "text", "pages": "number", "Author": "multitext"}
	return b.Run(t.Context(), b.Views[0], Request{Vault: v, This: v.Get("People/Thoreau.md"), Now: testNow, Types: types, Limit: 100})
}

func (v *testVault) mustRun(t testing.TB, text string) *Table {
	t.Helper()
	table, err := v.run(t, text)
	if err != nil {
		t.Fatalf("%s\n%v", text, err)
	}
	return table
}

func names(table *Table) string {
	var out []string
	for _, row := range table.Rows {
		out = append(out, name.TrimNote(name.Base(row.Path)))
	}
	return strings.Join(out, ", ")
}

func asJSON(v any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err.Error()
	}
	return strings.TrimSpace(out.String())
}

// withFormula is a base that shows one formula, for Walden.
func withFormula(formula string) string {
	return "filters: file.name == 'Walden'\nformulas:\n  twice: rating * 2\n  x: " + asJSON(formula) + "\nviews: [{order: [formula.x]}]"
}
