package edit

import (
	"fmt"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

const (
	table    = "| a |\n|---|\n| 1 |\n"
	settings = "%% kanban:settings\n```\n{}\n```\n%%\n"
)

func swap(find, content string) Op { return Op{Op: "replace", Find: find, Content: content} }

func TestABlockKeepsItsIDAndItsPlace(t *testing.T) {
	const nested = "- x\n\t- a ^p\n\t\t- [ ] kid\n"
	checkPatches(t, []patch{
		{"a nested item", nested, in("replace_section", "^p", "\t- c"), "- x\n\t- c ^p\n\t\t- [ ] kid\n"},
		{"given without its indent", nested, in("replace_section", "^p", "- c"), "- x\n\t- c ^p\n\t\t- [ ] kid\n"},
		{"given without its marker", nested, in("replace_section", "^p", "c"), "- x\n\t- c ^p\n\t\t- [ ] kid\n"},
		{"given with a sub-item", "- a ^p\n", in("replace_section", "^p", "- c\n  - d"), "- c ^p\n  - d\n"},
		{"emptied", nested, in("replace_section", "^p", ""), "- x\n\t- [ ] kid\n"},
		{"deleted", nested + "\t- b\n", in("delete_section", "^p", ""), "- x\n\t- b\n"},
		{"a sibling before", nested, in("insert_before", "^p", "- n"), "- x\n\t- n\n\t- a ^p\n\t\t- [ ] kid\n"},
		{"a sibling after", nested + "\t- b\n", in("append", "^p", "- n"), nested + "\t- n\n\t- b\n"},
		{"a sub-item", nested, in("append", "^p", "\t\t- n"), "- x\n\t- a ^p\n\t\t- n\n\t\t- [ ] kid\n"},
		{"in a callout", "> [!tip]\n> - a ^p\n>   - [ ] kid\n", in("replace_section", "^p", "- c"), "> [!tip]\n> - c ^p\n>   - [ ] kid\n"},
		{"deleted in a quote", "> - a ^p\n>   - kid\n> - b\n", in("delete_section", "^p", ""), "> - b\n"},
		{"a quote's paragraph", "> a\n>\n> b ^p\n>\n> c\n", in("insert_after", "^p", "n"), "> a\n>\n> b ^p\n>\n> n\n>\n> c\n"},
		{"a whole callout", "> [!tip]\n> a ^p\n", in("replace_section", "^p", "n"), "n ^p\n"},
		{"a footnote's paragraph", "[^1]: a\n\n    b ^p\n\n    c\n", in("replace_section", "^p", "n"), "[^1]: a\n\n    n ^p\n\n    c\n"},
		{"a row above the id", table + "^t\n", in("append", "^t", "| 2 |"), table + "| 2 |\n^t\n"},
		{"a row above a parted id", table + "\n^t\n", in("append", "^t", "| 2 |"), table + "| 2 |\n\n^t\n"},
		{"a row for the section", "# A\n" + table + "^t\n", in("append", "A", "| 2 |"), "# A\n" + table + "| 2 |\n^t\n"},
		{"a row in a quote", "> | a |\n> |---|\n> ^t\n", in("append", "^t", "| 2 |"), "> | a |\n> |---|\n> | 2 |\n> ^t\n"},
		{"a row for a callout's table", "> [!tip]\n> | a |\n> |---|\n", in("append", "", "| 2 |"), "> [!tip]\n> | a |\n> |---|\n> | 2 |\n"},
		{"a row in a list", "- x\n\n  | a |\n  |---|\n  ^t\n", in("append", "^t", "| 2 |"), "- x\n\n  | a |\n  |---|\n  | 2 |\n  ^t\n"},
		{"a wider marker", "> - a ^p\n>   - [ ] kid\n", in("replace_section", "^p", "1. c"), "> 1. c ^p\n>    - [ ] kid\n"},
		{"at a comment's end", "%%\n\na ^k\n%%\n", in("replace_section", "^k", "n"), "%%\n\nn ^k\n%%\n"},
		{"a sentence below the id", table + "^t\n", in("append", "^t", "n"), table + "^t\n\nn\n"},
		{"a table replaced", table + "^t\n", in("replace_section", "^t", "| b |\n|---|"), "| b |\n|---|\n^t\n"},
		{"more of a quote", "> q\n\n^q\n", in("append", "^q", "> n"), "> q\n> n\n\n^q\n"},
		{"a sentence after a quote", "> q\n\n^q\n", in("append", "^q", "n"), "> q\n\n^q\n\nn\n"},
		{"more of a list", "- a\n\n^l\n", in("append", "^l", "- n"), "- a\n- n\n\n^l\n"},
		{"code takes a lone id", "a ^k\n", in("replace_section", "^k", "```\nx\n```"), "```\nx\n```\n\n^k\n"},
		{"the section's last id", "# A\na ^k\n", in("append", "A", "n"), "# A\na ^k\n\nn\n"},
		{"the section's first id", "# A\na ^k\n", in("prepend", "A", "n"), "# A\nn\n\na ^k\n"},
	})
}

func TestNewTextIsPartedFromWhatWouldTakeItIn(t *testing.T) {
	var patches []patch
	for _, c := range [][3]string{
		{table, "n", "\nn"}, {"- a\n", "n", "\nn"}, {"> a\n", "n", "\nn"}, {"> [!tip]\n> a\n", "n", "\nn"}, {"[^1]: a b\n", "n", "\nn"},
		{"<div>\n", "- [ ] n", "\n- [ ] n"}, {"a\n", "---", "\n---"}, {"$$\nx\n$$\n", "---", "\n---"}, {"a\n", "2. n", "\n2. n"}, {"a\n", "[r]: b.md", "\n[r]: b.md"},
		{"> a\n", "> [!tip]", "\n> [!tip]"}, {table, table, "\n" + table}, {"a `\n", "[[n]] `", "\n[[n]] `"},
		{table, "see [[a|b]]", "\nsee [[a|b]]"}, {"a | b\n-|-\n", "see [[a|b]]", "\nsee [[a|b]]"},
		// These continue what they follow.
		{"a | b\n-|-\n", "1 | 2", "1 | 2"},
		{"a\n", "n", "n"}, {"- a\n", "- n", "- n"}, {"- a\n", "\t- n", "\t- n"}, {"- a\n", "  n", "  n"}, {"1. a\n", "2. n", "2. n"}, {"> a\n", "> n", "> n"}, {table, "| 2 |", "| 2 |"},
	} {
		want := "## T\n" + c[0] + strings.TrimSuffix(c[2], "\n") + "\n"
		for _, op := range []Op{in("append", "T", c[1]), in("append", "", c[1]), in("insert_after", "T", c[1])} {
			patches = append(patches, patch{op.Op + " after " + c[0], "## T\n" + c[0], op, want})
		}
	}
	for _, c := range [][2]string{{"n", "---\nx\n"}, {"n", "===\n"}, {"- n", "x\n"}, {"> n", "> [!tip]\n"}, {"n", "2. x\n"}, {"n", "    code\n"}, {table[:len(table)-1], "x\n"}, {"<div>", "- [ ] x\n"}} {
		for _, op := range []Op{in("prepend", "A", c[0]), in("insert_under", "A", c[0])} {
			patches = append(patches, patch{op.Op + " above " + c[1], "## A\n" + c[1], op, "## A\n" + c[0] + "\n\n" + c[1]})
		}
	}
	checkPatches(t, append(patches,
		patch{"in a quote", "> ## A\n> ---\n", in("prepend", "A", "n"), "> ## A\n> n\n>\n> ---\n"},
		patch{"in a list", "- ## A\n  ---\n", in("prepend", "A", "n"), "- ## A\n  n\n\n  ---\n"},
		patch{"above code", "# A\n    code\n", in("prepend", "A", "- n"), "# A\n   - n\n\n    code\n"},
		patch{"a deletion", "a\n# A\nB\n===\n", in("delete_section", "A", ""), "a\n\nB\n===\n"},
		patch{"a rule is no frontmatter", "a\n\n---\n", in("prepend", "", "---"), "\n---\na\n\n---\n"},
		patch{"frontmatter may be given", "a\n", in("prepend", "", "---\nk: v\n---"), "---\nk: v\n---\na\n"},
	))
}

func TestAHeadingInsideSomethingEndsNoSectionOutsideIt(t *testing.T) {
	for _, c := range []struct{ inner, old, appended string }{
		{"%%\n## Old\no\n%%\n", "o\n", "%%\n## Old\no\nn\n%%\n"},
		{"> ## Old\n> o\n", "> o\n", "> ## Old\n> o\n> n\n"},
		{"> [!tip]\n> ## Old\n> o\n", "> o\n", "> [!tip]\n> ## Old\n> o\n> n\n"},
		{"- ## Old\n  o\n", "  o\n", "- ## Old\n  o\n  n\n"},
		{"[^1]: a\n\n    ## Old\n    o\n", "    o\n", "[^1]: a\n\n    ## Old\n    o\n    n\n"},
	} {
		text := "## A\nx\n\n" + c.inner + "\ny\n### S\n## B\nv\n"
		n := note.Parse([]byte(text))
		for section, want := range map[string]string{"A": "x\n\n" + c.inner + "\ny\n### S\n", "Old": c.old, "A#S": ""} {
			if span, err := Section(n, section, 0); err != nil || text[span.Start:span.End] != want {
				t.Errorf("%s of %q reads %q, %v", section, text, text[span.Start:span.End], err)
			}
		}
		checkPatches(t, []patch{
			{c.inner, text, in("replace_section", "A", "n"), "## A\nn\n## B\nv\n"},
			{c.inner, text, in("delete_section", "A", ""), "## B\nv\n"},
			{c.inner, text, Op{Op: "append", Section: "A", Content: "n", Subsections: new(false)}, strings.Replace(text, "y\n", "y\nn\n", 1)},
			{c.inner, text, in("append", "Old", "n"), strings.Replace(text, c.inner, c.appended, 1)},
		})
	}
}

func TestABoardsSettingsStayLast(t *testing.T) {
	const lane, head = "## Done\n\n- [ ] a\n", "---\nkanban-plugin: board\n---\n"
	board := lane + "\n\n" + settings
	checkPatches(t, []patch{
		{"append", board, in("append", "Done", "- [ ] n"), lane + "- [ ] n\n\n\n" + settings},
		{"append to the note", board, in("append", "", "- [ ] n"), lane + "- [ ] n\n\n\n" + settings},
		{"replace", board, in("replace_section", "Done", "- [ ] n"), "## Done\n- [ ] n\n\n" + settings},
		{"delete", board, in("delete_section", "Done", ""), settings},
		{"a new lane", board, in("insert_after", "Done", "## New"), lane + "\n\n## New\n" + settings},
		{"above the archive", head + lane + "\n***\n\n## Archive\n", in("append", "Done", "- [ ] n"), head + lane + "- [ ] n\n\n***\n\n## Archive\n"},
	})
}

func TestAnEditThatCannotBeMadeSafeIsRefused(t *testing.T) {
	const two = "## A\nx\n\n## B\n- [ ] t\n"
	checkRefusals(t, []refusal{
		{two, in("append", "A", "```"), "invalid_request", "line 4, which is a heading, would become code"},
		{two, in("replace_section", "A", "%% n"), "invalid_request", "part of a comment"},
		{two, in("insert_before", "B", "<!-- n"), "invalid_request", "line 4"},
		{"```\nx\n", in("append", "", "- [ ] n"), "invalid_request", "which is a task, would be read there as code"},
		{"%%\nx\n", in("append", "", "n"), "invalid_request", "part of a comment"},
		{two, swap("x", "```"), "invalid_request", "line 4, which is a heading, would become code"},
		{two, regex("^x", "%%"), "invalid_request", "part of a comment"},
		{two, swap("x\n\n", "x"), "invalid_request", "line 4"},
		{"%%\na\n%%\n\nb\n", swap("%%\na", "a"), "invalid_request", "line 5"},
		{"- a\n\t- [ ] t\n", swap("- a\n", ""), "invalid_request", "a task, would become code"},
		{"## A\n---\n", swap("## A", "A"), "invalid_request", "a rule, would become a heading"},
		{table, swap("| a |", "| a | b |"), "invalid_request", "a table's row"},
		{"a ^k\n## B\n", swap("## B", "b"), "invalid_request", "block id"},
	})
}

func TestReplaceMaySpellAnySyntax(t *testing.T) {
	checkPatches(t, []patch{
		{"a heading's level", "## A\nx\n", swap("## A", "A"), "A\nx\n"},
		{"an underline", "A\n===\n", swap("===", "x"), "A\nx\n"},
		{"a parent", "- a\n  - [ ] t\n", swap("- a\n", ""), "  - [ ] t\n"},
		{"a fence is closed", "```\na\n# B\n```\nc\n```\n", swap("a\n", "a\n```\n"), "```\na\n```\n# B\n```\nc\n```\n"},
		{"a comment is opened up", "%%\n# A\n%%\nb\n", Op{Op: "replace", Find: "%%\n", Count: new(2)}, "# A\nb\n"},
		{"a table is mended", "| a |\n|-|-|\n| 1 |\n", swap("|-|-|", "|-|"), "| a |\n|-|\n| 1 |\n"},
		{"frontmatter is closed", "---\n# why\nk: v\n--\n", swap("v\n--", "v\n---"), "---\n# why\nk: v\n---\n"},
	})
	const text = "a\n# B\nc\n\nd\n"
	if got, err := Apply([]byte(text), []Op{swap("a", "%%\na"), swap("c", "c\n%%")}); err != nil || string(got) != "%%\na\n# B\nc\n%%\n\nd\n" {
		t.Errorf("two replaces that make one comment gave %q, %v", got, err)
	}
	if got, err := Apply([]byte(text), []Op{swap("a", "%%\na"), swap("c", "e")}); err == nil {
		t.Errorf("two replaces that leave a comment open gave %q", got)
	}
}

// BenchmarkPatchOfALargeNote includes the two parses that every patch has cost:
// of the old text, and of the new for the index.
func BenchmarkPatchOfALargeNote(b *testing.B) {
	for _, c := range []struct{ name, entry string }{
		{"journal", "## Day %d\n\nSowed [[Kale]] in the north bed. #garden\n\n- [ ] water it\n\n"},
		{"comments", "## Day %d\n\nSowed [[Kale]] in the north bed. #garden\n\n%%%%\nwater it\n%%%%\n\n"},
		{"paragraph", "Day %d: sowed [[Kale]] in the north bed.\n"},
	} {
		data := []byte("# Log\n")
		for i := 0; len(data) < 1<<20; i++ {
			data = fmt.Appendf(data, c.entry, i)
		}
		for _, op := range []Op{in("append", "Log", "- n"), swap("Day 9999", "Day off")} {
			b.Run(c.name+"/"+op.Op, func(b *testing.B) {
				for b.Loop() {
					got, err := Apply(data, []Op{op})
					if err != nil {
						b.Fatal(err)
					}
					note.Parse(got)
				}
			})
		}
	}
}
