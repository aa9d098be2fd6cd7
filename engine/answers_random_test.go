package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// A muddle makes random changes to a vault in which few names are used for
// everything, so that most changes alter what other notes' links mean.
type muddle struct {
	*testVault
	r *rand.Rand
}

func (m muddle) pick(from ...string) string { return from[m.r.IntN(len(from))] }

func (m muddle) name() string {
	return m.pick("a", "b", "c", "d", "e", "f", "same", "same-1", "same-2")
}

func (m muddle) folder() string { return m.pick("", "", "x/", "x/y/", "z/", "Private/") }

func (m muddle) path() string {
	return m.folder() + m.name() + m.pick(".md", ".md", ".md", ".md", ".md", ".png", " (conflicted copy).md")
}

func (m muddle) text() string {
	text := "---\n"
	for _, line := range []string{
		"title: " + m.name(), "permalink: " + m.pick("same", "same", "same-1", "b"), "aliases: [" + m.name() + "]",
		m.pick("rank: 1", "Rank: high", "rank: [1]\nRANK: true"), "type: plant", m.pick("broken: \"", "when: {{date}} [", "schema: a"),
	} {
		if m.r.IntN(4) == 0 {
			text += line + "\n"
		}
	}
	if m.r.IntN(12) == 0 {
		text = "---\ntype: schema\nentity: plant\nschema: {" + m.pick("sown", "sown?") + ": string}\nsettings: {validation: strict}\n"
	}
	text += "---\n# " + m.pick("One", "Two") + "\n"
	for range m.r.IntN(3) {
		text += m.pick(
			"[["+m.name()+"]]", "[["+m.name()+"]]", "[["+m.name()+"#One]]", "[["+m.folder()+m.name()+"]]", "![["+m.name()+".png]]", "[[#Two]]",
			"[text]("+m.pick("x/y", "z/", "/Private", "empty", ".hidden/a")+")", "[[{{title}}]]",
		) + "\n"
	}
	return text
}

func (m muddle) change() {
	paths := slices.DeleteFunc(slices.Sorted(maps.Keys(m.disk())), func(path string) bool { return path[0] == '.' })
	switch old, kind := m.pick(paths...), m.r.IntN(20); {
	case kind < 5:
		m.write(m.path(), m.text())
	case kind < 8:
		m.write(old, m.text())
	case kind < 11:
		m.write(old, strings.NewReplacer("# One", "# Two", "# Two", "# One").Replace(m.read(old)))
	case kind < 14:
		m.remove(old)
	case kind < 16:
		text := m.read(old)
		m.remove(old)
		m.write(m.path(), text)
	case kind < 17:
		m.remove(m.pick("z", "x/y", "empty", ".hidden"))
	case kind < 18: // neither this nor the rest makes a revision
		m.must(os.MkdirAll(m.abs(m.pick("empty", ".hidden/a")), 0o777))
	default:
		m.write(".obsidian/templates.json", `{"folder": "`+m.pick("x", "z")+`"}`)
	}
}

// wholeAnswers holds the lists about a whole vault, an item a line.
type wholeAnswers struct{ problems, orphans, unlinked, properties []string }

// asked follows the cursors of each list.
func (m muddle) asked(view *View) (got wholeAnswers) {
	ctx := m.t.Context()
	pages := func(into *[]string, ask func(Page) (Paged, error)) {
		for page := (Page{Limit: 7}); ; {
			paged, err := ask(page)
			m.must(err)
			if page.Cursor = paged.NextCursor; page.Cursor == "" {
				if paged.Total != len(*into) {
					m.t.Fatalf("the total is %d, of %q", paged.Total, *into)
				}
				return
			}
		}
	}
	pages(&got.problems, func(page Page) (Paged, error) {
		list, err := view.Problems(ctx, ProblemsRequest{Page: page})
		for _, p := range list.Problems {
			got.problems = append(got.problems, p.Path+": "+p.Message)
		}
		return list.Paged, err
	})
	slices.Sort(got.problems)
	for kind, into := range map[string]*[]string{"": &got.orphans, "unlinked": &got.unlinked} {
		pages(into, func(page Page) (Paged, error) {
			list, err := view.OrphansOf(ctx, OrphansRequest{Page: page, Kind: kind})
			for _, n := range list.Notes {
				*into = append(*into, n.Path)
			}
			return list.Paged, err
		})
	}
	pages(&got.properties, func(page Page) (Paged, error) {
		list, err := view.Properties(ctx, page)
		for _, p := range list.Properties {
			got.properties = append(got.properties, fmt.Sprint(p.Name, p.Count, p.Types))
		}
		return list.Paged, err
	})
	slices.Sort(got.properties)
	return got
}

// workedOut makes the same lists note by note, from queries that keep nothing.
func (m muddle) workedOut(view *View) (want wholeAnswers) {
	ctx := m.t.Context()
	list, err := view.List(ctx, ListRequest{Page: Page{Limit: 1000}, Sort: "path"})
	m.must(err)
	linksIn, linksOut, properties := map[string]bool{}, map[string]bool{}, map[string]*PropertyCount{}
	for _, listed := range list.Notes {
		n, err := view.Read(ctx, ReadRequest{ID: listed.Path})
		m.must(err)
		inspection, err := view.Inspect(ctx, Editing{Path: n.Path, Text: n.Content})
		m.must(err)
		for _, f := range inspection.Findings {
			want.problems = append(want.problems, n.Path+": "+f.Message)
		}
		for _, link := range n.Links {
			if link.Resolved != nil && *link.Resolved != n.Path {
				linksIn[*link.Resolved], linksOut[n.Path] = true, true
			}
		}
		m.countProperties(n, properties)
	}
	for _, n := range list.Notes {
		if !linksIn[n.Path] {
			if want.unlinked = append(want.unlinked, n.Path); !linksOut[n.Path] {
				want.orphans = append(want.orphans, n.Path)
			}
		}
	}
	for _, p := range properties {
		want.properties = append(want.properties, fmt.Sprint(p.Name, p.Count, slices.Compact(slices.Sorted(slices.Values(p.Types)))))
	}
	want.problems = append(want.problems, m.breaches(view)...)
	slices.Sort(want.problems)
	slices.Sort(want.properties)
	return want
}

func (m muddle) countProperties(n Note, counts map[string]*PropertyCount) {
	var values map[string]any
	m.must(json.Unmarshal(n.Properties, &values))
	types := map[string]string{"string": "text", "float64": "number", "bool": "boolean", "[]interface {}": "list", "map[string]interface {}": "object"}
	counted := map[string]bool{}
	for _, spelling := range slices.Backward(slices.Sorted(maps.Keys(values))) { // "rank" is written before "RANK"
		key := strings.ToLower(spelling)
		if counts[key] == nil {
			counts[key] = &PropertyCount{Name: spelling}
		}
		if counts[key].Types = append(counts[key].Types, types[fmt.Sprintf("%T", values[spelling])]); !counted[key] {
			counted[key] = true
			counts[key].Count++
		}
	}
}

func (m muddle) breaches(view *View) (problems []string) {
	var templates struct{ Folder string }
	m.must(json.Unmarshal([]byte(m.read(".obsidian/templates.json")), &templates))
	report, err := view.Schemas(m.t.Context(), SchemasRequest{})
	m.must(err)
	for _, n := range report.Notes {
		for _, f := range n.Fields {
			if n.Strict && f.Finding != "" && !strings.HasPrefix(n.Path, templates.Folder+"/") {
				problems = append(problems, n.Path+": "+f.Finding)
			}
		}
	}
	return problems
}

func TestWholeVaultAnswersEqualThoseWorkedOutNoteByNote(t *testing.T) {
	for seed := range uint64(2) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := muddle{layVault(t, map[string]string{".obsidian/templates.json": `{"folder": "z"}`}), rand.New(rand.NewPCG(seed, 20))}
			for range 20 {
				m.write(m.path(), m.text())
			}
			m.open()
			check := func(step int, view *View) {
				t.Helper()
				if got, want := fmt.Sprintf("%q", m.asked(view)), fmt.Sprintf("%q", m.workedOut(view)); got != want {
					t.Fatalf("at step %d, got\n%s\nwant\n%s\nin %q", step, got, want, m.disk())
				}
			}
			var earlier *View
			for step := range 30 {
				for range 1 + m.r.IntN(2) {
					m.change()
				}
				m.sync()
				if step == 20 { // every doc gets another number
					_, err := m.Reindex(t.Context(), owner)
					m.must(err)
				}
				view, err := m.View(t.Context(), []Caller{owner, owner, outsider}[m.r.IntN(3)])
				m.must(err)
				check(step, view)
				if step%5 != 0 {
					view.Close()
					continue
				}
				if earlier != nil { // an old revision is asked after a newer one
					check(step, earlier)
					earlier.Close()
				}
				earlier = view
			}
			earlier.Close()
		})
	}
}

func TestAnswersAreTheSameWhenManyNotesAreReadAtOnce(t *testing.T) {
	m := muddle{layVault(t, map[string]string{".obsidian/templates.json": `{"folder": "z"}`}), rand.New(rand.NewPCG(1, 21))}
	for i := range 300 { // more than one goroutine's share
		m.write(fmt.Sprintf("%sn%d.md", m.folder(), i), m.text())
	}
	m.open()
	view, err := m.View(t.Context(), owner)
	m.must(err)
	defer view.Close()
	if got, want := fmt.Sprintf("%q", m.asked(view)), fmt.Sprintf("%q", m.workedOut(view)); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
