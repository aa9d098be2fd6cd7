package bases

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
)

func TestViewsFilterSortGroupAndLimit(t *testing.T) {
	const books = "filters: file.inFolder('Books')\n"
	for text, want := range map[string]string{
		"": "Book 10, Book 9, Emma, Walden, Austen, Thoreau, pond.png",
		"filters: {or: [rating > 8, {and: [file.hasTag('book'), done]}]}":                            "Emma, Walden",
		"filters: {not: [file.inFolder('Books'), file.ext == 'png']}":                                "Austen, Thoreau",
		"filters: rating > 2\nviews: [{type: plugin, filters: {and: [rating < 9]}}]":                 "Walden",
		books + "views: [{sort: [{property: file.name}]}]":                                           "Book 9, Book 10, Emma, Walden",
		books + "views: [{sort: [{property: read, direction: DESC}]}]":                               "Walden, Emma, Book 10, Book 9",
		books + "views: [{sort: [{column: status}, {property: rating, direction: DESC}], limit: 3}]": "Walden, Book 10, Emma",
		books + "views: [{groupBy: {property: status, direction: DESC}, sort: [rating]}]":            "Emma, Book 10, Walden, Book 9",
		books + "views: [{groupBy: {property: author}, sort: [rating]}]":                             "Book 10, Emma, Walden, Book 9",
		books + "views: [{groupBy: {property: status}, groupOrder: [null, Done]}]":                   "Book 9, Book 10, Walden",
		books + "views: [{groupBy: {property: status}, groupOrder: []}]":                             "",
	} {
		if got := names(newVault(shelf).mustRun(t, text)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestSummaries(t *testing.T) {
	for summary, want := range map[string]string{
		"rating: Average": "6", "rating: Min": "2", "rating: Max": "9", "rating: Sum": "18", "rating: Range": "7", "rating: Median": "7",
		"rating: Stddev": "2.943920288775949", "read: Earliest": `"2024-12-01"`, "read: Latest": `"2025-01-31"`, "read: Range": `"P61D"`,
		"done: Checked": "1", "done: Unchecked": "1", "status: Empty": "4", "status: Filled": "3", "author: Unique": "2", "rating: third": "0.857",
	} {
		table := newVault(shelf).mustRun(t, "summaries: {third: (values.mean() / values.length).round(3)}\nviews: [{summaries: {"+summary+"}}]")
		if got := asJSON(table.Summaries[0].Value); got != want {
			t.Errorf("%s: got %s, want %s", summary, got, want)
		}
	}
}

func TestAFilterThatFailsForAFileSaysSo(t *testing.T) {
	table := newVault(shelf).mustRun(t, "filters: {not: [rating * 2 < 10, '!rating']}")
	if names(table) != "Emma, Walden" || len(table.Warnings) != 1 || !strings.Contains(table.Warnings[0], `line 1, column 17: "rating * 2 < 10" fails for "Books/Book 9.md"`) {
		t.Errorf("got %s, and %q", names(table), table.Warnings)
	}
}

func TestFaultsAndLimitsNameTheirPlace(t *testing.T) {
	const hundreds = `"x".repeat(500).split("")`
	for text, want := range map[string]string{
		"filters: rating >":                                             "line 1, column 18: the formula ends",
		"filters:\n  and:\n    - 'é == ''a'' b'":                        "line 3, column 19: expected an operator",
		"filters: |\n  a &&\n  b = 1":                                   `line 3, column 5: write "=="`,
		"filters: a.nope()":                                             "line 1, column 12: there is no function nope()",
		"filters: if(a)":                                                "needs 2",
		"filters: formula.x":                                            `no formula "x"`,
		"filters: !done":                                                "put the whole formula in quotes",
		"filters: ! done":                                               "put the whole formula in quotes",
		"filters: /(?=a)/.matches(b)":                                   "lookarounds",
		"filters: {xor: []}":                                            "line 1, column 11: a filter is",
		"filters: &a {and: [*a]}":                                       "nest more than",
		"a: 1\nviews: [":                                                "it is not YAML",
		"views: [{limit: few}]":                                         "limit must be",
		"views: [{summaries: {a: Mode}}]":                               `no summary "Mode"`,
		"formulas:\n  a: formula.b\n  b: 1 + formula.a":                 "line 3, column 10: formulas refer to each other in a cycle: a → b → a",
		"filters: " + strings.Repeat("(", 99):                           "nests more than",
		strings.Repeat(" ", MaxSize+1):                                  "at most 256 KiB",
		withFormula(`"ab".repeat(1e15)`):                                "line 4, column 7: this makes a value of over 1 MiB",
		withFormula(hundreds + `.reduce([acc, acc], 1)`):                "over 1 MiB",
		withFormula(hundreds + `.reduce(acc + acc, "a")`):               "over 1 MiB",
		withFormula(hundreds + `.reduce([acc], 1)`):                     "nested more than",
		withFormula(`"a".repeat(9999).replace(/a/g, "b".repeat(9999))`): "over 1 MiB",
		withFormula(hundreds + ".filter(" + hundreds + ".filter(" + hundreds + ".length))"): "million steps",
	} {
		var err error
		// The clock stands still, so a slow machine does not meet the limit on time first.
		synctest.Test(t, func(t *testing.T) { _, err = newVault(shelf).run(t, text) })
		if bad, ok := errors.AsType[*Error](err); !ok || !strings.Contains(bad.Error(), want) {
			t.Errorf("%.80s\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestOnlyWhatCouldMatchIsLoaded(t *testing.T) {
	for filter, want := range map[string]int{
		`file.name == "Emma"`:            0,
		`status == "Reading"`:            1,
		`born && file.size`:              1,
		`list(author).contains(this)`:    2,
		`file.hasTag("nature") && !done`: 1,
		`this.file.links.filter(file.links.contains(value)).length > 1`: 4,
	} {
		v := newVault(shelf)
		if v.mustRun(t, "filters: "+asJSON(filter)); v.loads != want {
			t.Errorf("%s loaded %d times, want %d", filter, v.loads, want)
		}
	}
}

func TestFilesWithTooFewOfTheLinksAreNotLoaded(t *testing.T) {
	files := map[string]string{"People/Thoreau.md": "[[a]] [[b]] [[c]]", "a.md": "", "b.md": "", "c.md": "", "all.md": "[[c]] [[b]] [[a]]"}
	for i := range 60 {
		files[fmt.Sprint(i, ".md")] = []string{"[[a]]", "[[a]] [[b]]", "[[b]] [[c]]"}[i%3]
	}
	v := newVault(files)
	table := v.mustRun(t, "filters: this.file.links.filter(file.links.contains(value)).length > 2")
	if names(table) != "all, Thoreau" || v.loads > 4 { // and b and c, which may link to themselves
		t.Errorf("%d loads gave %s", v.loads, names(table))
	}
}

func TestNarrowingLosesNoRow(t *testing.T) {
	atoms := strings.Split(`rating > 5; rating.isEmpty(); status == "Done"; "Reading" == status; status != "Done"; rating == "7"; tags == "BOOK"; done == false; `+
		`author == this; author == "[[Austen]]"; author.contains(link("Austen")); author.contains("x"); author.containsAll([]); list(author).containsAny(this, link("Austen")); `+
		`file.hasLink("Nowhere"); file.hasLink("Emma"); file.links.contains(this.file); this.file.hasLink(file); file.hasTag("book"); file.tags.contains("nature"); `+
		`file.inFolder("People"); file.hasProperty("born"); formula.shared > 0; formula.shared == 1; this.formula.shared; file.size > 3; read == "2025-01-31"; status == null`, "; ")
	random := rand.New(rand.NewPCG(1, 1))
	var draw func(depth int) string
	draw = func(depth int) string {
		if depth == 0 {
			return atoms[random.IntN(len(atoms))]
		}
		forms := []string{"(A) && (B)", "(A) || (B)", "!(A)", "if(A, B)", "(A) == (B)", "(A) != (B)", "[A, B, formula.shared].filter(value).length > 1", "A"}
		return strings.NewReplacer("A", draw(depth-1), "B", draw(depth-1)).Replace(forms[random.IntN(len(forms))])
	}
	const formulas = "formulas: {shared: this.file.links.filter(list(file.links).containsAny(value)).length}\n"
	files := maps.Clone(shelf) // and copies, since a small group of files is never sifted
	for path, text := range shelf {
		for i := range 5 {
			files[fmt.Sprintf("%s %d.md", path, i)] = text
		}
	}
	v := newVault(files)
	for i := range 600 {
		filter := `{or: [` + asJSON(draw(i%3)) + `, {and: [` + asJSON(draw(0)) + `, ` + asJSON(draw(1)) + `]}]}`
		narrowed := names(v.mustRun(t, formulas+"filters: "+filter))
		if scanned := names(v.mustRun(t, formulas+"filters: {not: [{not: ["+filter+"]}]}")); narrowed != scanned {
			t.Fatalf("%s\nnarrowed %s\n scanned %s", filter, narrowed, scanned)
		}
	}
}

func TestTheFirstRowsOfALongViewAreThoseOfAFullSort(t *testing.T) {
	random, files := rand.New(rand.NewPCG(2, 2)), map[string]string{}
	for i := range 400 {
		files[fmt.Sprint(i, ".md")] = fmt.Sprintf("---\na: %d\nb: %d\n---\n", random.IntN(3), random.IntN(150))
	}
	v := newVault(files)
	for _, sort := range []string{"[]", "[a]", "[b]", "[a, {property: b, direction: DESC}]"} {
		all := v.mustRun(t, "views: [{sort: "+sort+"}]")
		for _, limit := range []int{1, 3, 12} {
			got := v.mustRun(t, fmt.Sprintf("views: [{sort: %s, limit: %d}]", sort, limit))
			if want := names(&Table{Rows: all.Rows[:limit]}); names(got) != want {
				t.Errorf("%s: got %s, want %s", sort, names(got), want)
			}
		}
	}
}
