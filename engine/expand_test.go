package engine

import (
	"fmt"
	"strings"
	"testing"
)

func TestExpandFillsInWhatAPersonSees(t *testing.T) {
	const table = "| file name | rating |\n| --- | --- |\n| [[Books/Walden]] | 7 |"
	const block = "filters: rating > 5\nviews:\n  - order: [file.name, rating]"
	cases := map[string]string{
		"![[Soup]]\n":                            "Intro.\n\n## Steps\nboil\n- a\n  - stir well ^stir\n\n## Notes\nhot\n",
		"a\n![[Soup#Notes]]\nb":                  "a\n\n## Notes\nhot\n\nb",
		"See ![[Soup#Notes]] now":                "See \n\n## Notes\nhot\n\nnow",
		"![[Soup#Notes]]\n![[Soup#Notes]]":       "## Notes\nhot\n\n## Notes\nhot",
		"![[Soup#Notes]] ![[Soup#Notes]]":        "## Notes\nhot\n\n## Notes\nhot",
		"![[Soup#^stir]]":                        "- stir well",
		"Say ![x](Word.md).":                     "Say a|b.",
		"| h |\n|---|\n| ![[Word]] |":            "| h |\n|---|\n| a\\|b |",
		"# ![[Soup]]":                            "# ![[Soup]] *(Not filled in: it takes more than this line)*",
		"> [!note]\n> ![[Soup#Notes]]":           "> [!note]\n> \n> ## Notes\n> hot",
		"1. ![[Soup#Notes]]\n2. b":               "1. ## Notes\n   hot\n2. b",
		"x\r\n\r\n![[Soup#Notes]]\r\n":           "x\r\n\r\n## Notes\r\nhot\r\n",
		"# A\none\n# B\n![[#A]]":                 "# A\none\n# B\n\n# A\none",
		"---\nk: '![[Soup]]'\n---\n![[Word]]":    "---\nk: '![[Soup]]'\n---\na|b",
		"![[Books.base]]":                        table,
		"![[Thoreau]]":                           "| file | rating |\n| --- | --- |\n| [[Books/Walden]] | 7 |",
		"![[Books.base#By]]":                     "| file | rating |\n| --- | --- |",
		"```base\n" + block + "\n```\nend":       table + "\n\nend",
		"~~~base\n" + block:                      table,
		quoted("```base\n" + block + "\n```"):    quoted(table),
		"![[Soup#None]]":                         "![[Soup#None]] *(Not filled in: the note has no such heading or block)*",
		"![[Loop]]":                              "again ![[Loop]] *(Not filled in: it embeds itself)*",
		"![[Books.base#None]]":                   `![[Books.base#None]] *(Not filled in: the base has no view "None"; its views are ["All" "By"])*`,
		"```base\n\nviews: [{limit: x}]\n```":    "```base\n\nviews: [{limit: x}]\n```\n*(Not filled in: line 2, column 17: limit must be a whole number, such as 10)*",
		"![[p.png]] ![[Gone]] [[Soup]]":          "",
		"`![[Soup]]` %% ![[Soup]] %%":            "",
		"````md\n```base\nfilters: a\n```\n````": "",
		"    ```base\n    filters: a\n    ```":   "",
		"%%\n```base\nfilters: a\n```\n%%":       "",
	}
	files := map[string]string{
		"Soup.md": "---\nk: v\n---\nIntro.\n\n## Steps\nboil\n- a\n  - stir well ^stir\n\n## Notes\nhot\n", "Word.md": "a|b\n", "Loop.md": "again ![[Loop]]", "p.png": "png",
		"Books/Walden.md": "---\nrating: 7\nauthor: '[[Thoreau]]'\n---\n", "Thoreau.md": "![[Books.base#By]]",
		"Books.base": "filters: rating\nviews: [{name: All, order: [file.name, rating]}, {name: By, filters: author == this, order: [rating]}]",
	}
	for text := range cases {
		files[hashOf(text)+".md"] = text
	}
	v := newVault(t, files)
	for text, want := range cases {
		if want == "" {
			want = text
		}
		got, err := v.Read(t.Context(), owner, ReadRequest{ID: hashOf(text), Expand: true})
		if v.must(err); got.Content != want || string(got.Bytes) != want || !strings.HasSuffix(want, got.Body) || got.Hash != hashOf(text) {
			t.Errorf("%q\n got %q\nwant %q", text, got.Content, want)
		}
	}
}

func quoted(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }

func TestExpandKeepsToTheSectionAndTheScope(t *testing.T) {
	v := newVault(t, map[string]string{"open/a.md": "# A\n![[b]]\n# B\n![[secret]]\n![[s.base]]\n", "open/b.md": "bee", "secret.md": "zebra", "s.base": ""})
	for section, want := range map[string]string{"A": "bee\n", "B": "![[secret]]\n![[s.base]]\n"} {
		got, err := v.Read(t.Context(), Caller{Allow: []string{"open"}}, ReadRequest{ID: "open/a", Section: section, Expand: true})
		if v.must(err); got.Content != want {
			t.Errorf("got %q, want %q", got.Content, want)
		}
	}
}

func TestExpandEndsAtItsLimitsAndSaysSo(t *testing.T) {
	files := map[string]string{"big.md": strings.Repeat("x", 3<<20), "thrice.md": strings.Repeat("![[big]]\n\n", 3)}
	for i := range 6 {
		files[fmt.Sprintf("chain%d.md", i)] = fmt.Sprintf("![[chain%d]]", i+1)
		files[fmt.Sprintf("tree%d.md", i)] = strings.Repeat(fmt.Sprintf("![[tree%d]]\n\n", i+1), 20)
	}
	v := newVault(t, files)
	for id, want := range map[string]string{"chain0": "nest over 4 deep", "tree0": "over 1000 embeds", "thrice": "over 8 MiB"} {
		got, err := v.Read(t.Context(), owner, ReadRequest{ID: id, Expand: true})
		if v.must(err); !strings.Contains(got.Content, want) || len(got.Content) > 8<<20 {
			t.Errorf("%s gives %d bytes without %q", id, len(got.Content), want)
		}
	}
}
