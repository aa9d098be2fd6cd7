package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"testing"

	"github.com/syncd/syncd/engine/internal/slice"
)

// A pager asks for a page of some list, and returns its items as JSON.
type pager func(v *testVault, page Page) (Paged, []string, error)

func asJSON[T any](items []T) []string {
	return slice.Map(items, func(item T) string {
		data, _ := json.Marshal(item)
		return string(data)
	})
}

func problemPages(v *testVault, page Page) (Paged, []string, error) {
	list, err := v.Problems(v.t.Context(), owner, ProblemsRequest{Page: page})
	return list.Paged, asJSON(list.Problems), err
}

// tablePages gives each row with all that the page says of the whole table.
func tablePages(base string) pager {
	return func(v *testVault, page Page) (Paged, []string, error) {
		table, err := v.Table(v.t.Context(), owner, TableRequest{Page: page, Base: base})
		whole := asJSON([]any{table.Columns, table.GroupBy, table.Summaries, table.Warnings})
		return table.Paged, slice.Map(asJSON(table.Rows), func(row string) string { return fmt.Sprint(row, whole) }), err
	}
}

// rest follows a cursor to the end of its list.
func (next pager) rest(v *testVault, limit int, cursor Cursor) (all []string, err error) {
	for cursor != "" {
		paged, items, err := next(v, Page{Limit: limit, Cursor: cursor})
		if err != nil {
			return nil, err
		}
		all, cursor = append(all, items...), paged.NextCursor
	}
	return all, nil
}

func TestPagesNeverShiftWhenSomethingOutsideTheViewChanges(t *testing.T) {
	for name, c := range map[string]struct {
		files  map[string]string
		list   pager
		change func(*testVault)
	}{
		"a linked folder is made": {map[string]string{"a.md": "[x](img/)"}, problemPages, func(v *testVault) { v.write("img/p.png", "") }},
		"an ignored file goes": {
			map[string]string{".syncdignore": "*.pdf", "a.md": "[[x.pdf]]", "x.pdf": ""}, problemPages, func(v *testVault) { v.remove("x.pdf") },
		},
		"a note becomes a template": {
			map[string]string{"A/t.md": "[[{{x}}]]"}, problemPages, func(v *testVault) { v.write(".obsidian/templates.json", `{"folder":"A"}`) },
		},
		"a property gets a type": {
			nil, tablePages("views: [{sort: [{property: p}]}]"), func(v *testVault) { v.write(".obsidian/types.json", `{"types":{"p":"number"}}`) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{}
			maps.Copy(files, c.files)
			for i := range 6 {
				files[fmt.Sprintf("n%d.md", i)] = fmt.Sprintf("---\np: '-%d'\n---\n[[gone]]", i)
			}
			v := newVault(t, files, noWatch)
			_, want, err := c.list(v, Page{})
			v.must(err)
			first, _, err := c.list(v, Page{Limit: 2})
			v.must(err)
			c.change(v)
			wantCode(t, failure(c.list.rest(v, 2, first.NextCursor)), CodeRevisionConflict)

			// Once a second page is read the list is kept, whoever starts it again.
			v = newVault(t, files, noWatch)
			first, _, err = c.list(v, Page{Limit: 2})
			v.must(err)
			second, _, err := c.list(v, Page{Limit: 2, Cursor: first.NextCursor})
			v.must(err)
			c.change(v)
			_, _, err = c.list(v, Page{Limit: 2})
			v.must(err)
			got, err := c.list.rest(v, 2, second.NextCursor)
			v.must(err)
			wantStrings(t, got, want[4:]...)
		})
	}
}

func TestALaterPageCostsTheSameHoweverLongItsList(t *testing.T) {
	vaultOf := func(t *testing.T, n int) *testVault {
		files := map[string]string{"Hub.md": ""}
		for i := range n {
			files[fmt.Sprintf("d/n%d.md", i)] = fmt.Sprintf("---\ntitle: T%d\nn: %d\nup: '[[%s]]'\n---\nThe hub #t%d [[Hub#Gone]]", i, i%7, []string{"Hub", "hub", "x"}[i%3], i)
		}
		return newVault(t, files, noWatch)
	}
	for name, list := range map[string]pager{
		"problems":     problemPages,
		"sorted table": tablePages("views: [{order: [file.name, n], sort: [{property: n}], summaries: {n: Sum}}]"),
		"grouped table that warns": tablePages("filters: {or: ['n.lower()', 'true']}\n" +
			"views: [{order: [n], groupBy: {property: up}, sort: [{property: n, direction: DESC}], limit: 500}]"),
		"mentions": func(v *testVault, page Page) (Paged, []string, error) {
			list, err := v.Mentions(t.Context(), owner, MentionsRequest{Page: page, ID: "Hub"})
			return list.Paged, asJSON(list.Mentions), err
		},
		"tags": func(v *testVault, page Page) (Paged, []string, error) {
			list, err := v.Tags(t.Context(), owner, page)
			return list.Paged, asJSON(list.Tags), err
		},
		"notes": func(v *testVault, page Page) (Paged, []string, error) {
			list, err := v.List(t.Context(), owner, ListRequest{Page: page, Sort: "title"})
			return list.Paged, asJSON(list.Notes), err
		},
	} {
		t.Run(name, func(t *testing.T) {
			cost := func(v *testVault) float64 {
				_, want, err := list(v, Page{Limit: 1000})
				v.must(err)
				first, got, err := list(v, Page{Limit: 7})
				v.must(err)
				rest, err := list.rest(v, 7, first.NextCursor)
				v.must(err)
				wantStrings(t, append(got, rest...), want...)
				return testing.AllocsPerRun(5, func() { _, _, _ = list(v, Page{Limit: 7, Cursor: first.NextCursor}) })
			}
			if few, many := cost(vaultOf(t, 30)), cost(vaultOf(t, 600)); many > 2*few {
				t.Errorf("a page takes %v allocations among 30 notes, and %v among 600", few, many)
			}
		})
	}
}

func TestATableThatIsTooCostlyToSortWholeCanBePaged(t *testing.T) {
	files := map[string]string{}
	for i := range 100 {
		files[fmt.Sprintf("%010d.md", i)] = fmt.Sprintf("---\nn: %d\n---\n", i/2)
	}
	v := newVault(t, files, noWatch)
	list := tablePages("formulas: {long: file.name.repeat(75000)}\nviews: [{sort: [{property: n}, {property: formula.long}]}]")
	_, _, err := list(v, Page{Limit: 100})
	wantCode(t, err, CodeInvalidQuery)
	first, _, err := list(v, Page{Limit: 2})
	v.must(err)
	_, want, err := list(v, Page{Limit: 2, Offset: 2})
	v.must(err)
	_, got, err := list(v, Page{Limit: 2, Cursor: first.NextCursor})
	v.must(err)
	wantStrings(t, got, want...)
}
