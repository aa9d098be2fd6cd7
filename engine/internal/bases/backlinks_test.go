package bases

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/catalog"
	"github.com/syncd/syncd/engine/internal/note"
)

// A meteredVault counts the links and the index's entries that it hands out.
type meteredVault struct {
	*testVault
	items int
}

func (v *meteredVault) Links(e *catalog.Entry) ([]note.Link, error) {
	links, err := v.testVault.Links(e)
	v.items += len(links)
	return links, err
}

func (v *meteredVault) Linking(key string) ([]*catalog.Entry, error) {
	found, err := v.testVault.Linking(key)
	v.items += len(found)
	return found, err
}

// ring returns n notes that each link to the next, and Hub.md, which links to them all.
// The notes' paths are made by format, from their numbers.
func ring(format string, n int) map[string]string {
	files := map[string]string{}
	var hub strings.Builder
	for i := range n {
		files[fmt.Sprintf(format, i)] = fmt.Sprintf("[next](../"+format+") [hub](../Hub.md)", (i+1)%n)
		fmt.Fprintf(&hub, "[note]("+format+")\n", i)
	}
	files["Hub.md"] = hub.String()
	return files
}

func TestEveryFilesBacklinksCostByTheNumberOfLinks(t *testing.T) {
	b, err := Parse("filters: file.backlinks.length == 2")
	if err != nil {
		t.Fatal(err)
	}
	for _, format := range []string{"d%d/README.md", "d/n%d.md"} {
		cost := func(n int) int {
			v := &meteredVault{testVault: newVault(ring(format, n))}
			if table, err := b.Run(t.Context(), b.Views[0], Request{Vault: v}); err != nil || table.Total != n {
				t.Fatalf("%s: got %+v, %v; want %d rows", format, table, err, n)
			}
			return v.items
		}
		if small, large := cost(100), cost(400); large > 5*small {
			t.Errorf("%s: read %d items for 100 notes, and %d for 400", format, small, large)
		}
	}
}

func TestBacklinksAreTheOtherFilesThatHaveALink(t *testing.T) {
	random, files := rand.New(rand.NewPCG(3, 3)), map[string]string{}
	forms := []string{"[[README]]", "[[d%d/README]]", "[x](../d%d/README.md)", "[x](n%d.md)", "[[n%d#Top]]", "[[gone%d/README]]", "[[#Top]]"}
	for i := range 40 {
		path := fmt.Sprintf([]string{"d%d/README.md", "n%d.md"}[i%2], i/2)
		for range 1 + random.IntN(6) {
			files[path] += strings.ReplaceAll(forms[random.IntN(len(forms))], "%d", fmt.Sprint(random.IntN(20))) + "\n"
		}
	}
	v := newVault(files)
	for _, row := range v.mustRun(t, "formulas: {from: file.backlinks.map(value.path).join(' ')}\nviews: [{order: [formula.from]}]").Rows {
		var want []string
		for from := range v.All() {
			if from.Path != row.Path && slices.ContainsFunc(v.notes[from].Links, func(l note.Link) bool { return v.Resolve(from, l) == v.Get(row.Path) }) {
				want = append(want, from.Path)
			}
		}
		if row.Values[0] != strings.Join(want, " ") {
			t.Errorf("%s: got %v, want %v", row.Path, row.Values[0], want)
		}
	}
}
