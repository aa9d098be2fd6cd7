package edit

import (
	"errors"
	"strings"
	"testing"
)

func regex(find, content string) Op {
	return Op{Op: "replace", Find: find, Content: content, Regex: true, All: true}
}

func item(op, key, value string) Op { return Op{Op: op + "_item", Key: key, Value: []byte(value)} }

type refusal struct {
	from       string
	op         Op
	code, says string
}

func checkRefusals(t *testing.T, refusals []refusal) {
	t.Helper()
	for _, c := range refusals {
		got, err := Apply([]byte(c.from), []Op{c.op})
		if e, ok := errors.AsType[*Error](err); !ok || e.Code != c.code || !strings.Contains(e.Detail, c.says) {
			t.Errorf("%s on %.80q: got %.80q, %v; want %s saying %q", c.op.Op, c.from, got, err, c.code, c.says)
		}
	}
}

func TestReplaceAllAndByRegex(t *testing.T) {
	checkPatches(t, []patch{
		{"all", "a a\na\n", Op{Op: "replace", Find: "a", Content: "$1", All: true}, "$1 $1\n$1\n"},
		{"all of none", "a\n", Op{Op: "replace", Find: "b", All: true}, "a\n"},
		{"groups", "é 2031-04\n2032-05\n", regex(`(\d+)-(?P<m>\d+)`, "${m}/${1} $$"), "é 04/2031 $\n05/2032 $\n"},
		{"a backslash and a digit", "a\n", regex(`(a)()`, `${1}\${2}1 \3`), "a\\1 \\3\n"},
		{"to the end of a line", "a: 1\na: 2\n", regex(`^a: .*$`, "b"), "b\nb\n"},
		{"the start of each line", "a\nb\n", regex(`^`, "- "), "- a\n- b\n"},
		{"across lines", "a\nb\nc\n", regex(`(a\nb)\n`, "${1}\n\n"), "a\nb\n\nc\n"},
		{"in a section", "# A\nx\n# B\nx\n", Op{Op: "replace", Section: "B", Find: ".", Content: "y", Regex: true}, "# A\nx\n# B\ny\n"},
	})
	checkRefusals(t, []refusal{
		{"a", regex("(a", ""), "invalid_request", "missing closing ): `(a`"},
		{"a", regex("(a)", "$1st"), "invalid_request", "$1st"},
		{"a", regex("(a)", `<\1>`), "invalid_request", "write ${1}"},
		{"a", regex("(?P<m>a)", `\g<m>`), "invalid_request", "write ${m}"},
		{"a", regex("a", "costs $5"), "invalid_request", "$$ for a dollar"},
		{"a\nb", Op{Op: "replace", Find: ".", Regex: true}, "match_count", "set count to 2"},
		{"a", Op{Op: "replace", Find: "b", Regex: true}, "match_count", "matches nothing"},
		{strings.Repeat("x", 1<<16), regex(".+", strings.Repeat("$0 ", 1<<12)), "too_large", "32 MiB"},
	})
}

func TestItemsKeepTheirListsStyle(t *testing.T) {
	var patches []patch
	for _, c := range []struct{ from, op, value, want string }{
		{"k: [a,b]", "add", `"[[X]]"`, `k: [a,b,"[[X]]"]`},
		{"k:\n- 'a' # why", "add", `"b"`, "k:\n- 'a' # why\n- 'b'"},
		{"k: []", "add", `7`, "k: [7]"},
		{"k:", "add", `"a"`, "k:\n  - a"},
		{"k: a, b", "add", `"c"`, "k:\n  - a, b\n  - c"},
		{"k: [[A]]", "add", `"[[B]]"`, "k:\n  - \"[[A]]\"\n  - \"[[B]]\""},
		{"k: {{date}}", "add", `"a"`, "k:\n  - \"{{date}}\"\n  - a"},
		{"k:\n  - [[A]]", "add", `"[[A]]"`, "k:\n  - [[A]]"},
		{"k: [a]", "add", `"a"`, "k: [a]"},
		{"tags: a b", "add", `"c"`, "tags: a b c"},
		{"aliases: a b, c", "add", `"d"`, "aliases: a b, c, d"},
		{"aliases: a, b", "add", `"c, d"`, "aliases:\n  - a\n  - b\n  - c, d"},
		{"k: [a, b, a]", "remove", `"a"`, "k: [b]"},
		{"k:\n  - a # one\n  - b # two\n  - c # three", "remove", `"b"`, "k:\n  - a # one\n  - c # three"},
		{"k:\n  - [[A]]\n  - b", "remove", `"[[A]]"`, "k:\n  - b"},
		{"k:\n  - '7'", "remove", `7`, "k: []"},
		{"k: a", "remove", `"a"`, "k: []"},
		{"k: [a]", "remove", `"b"`, "k: [a]"},
		{"tags: a, b", "remove", `"a"`, "tags: b"},
		{"aliases: a b, c", "remove", `"c"`, "aliases: a b"},
	} {
		key, _, _ := strings.Cut(c.from, ":")
		patches = append(patches, patch{c.from, "---\n" + c.from + "\n---\n", item(c.op, key, c.value), "---\n" + c.want + "\n---\n"})
	}
	checkPatches(t, append(patches,
		patch{"a new list", "x\n", item("add", "k", `"a"`), "---\nk:\n  - a\n---\nx\n"},
		patch{"no list", "x\n", item("remove", "k", `"a"`), "x\n"},
		patch{"TOML", "+++\nk = [\"a\"]\n+++\n", item("add", "k", `"b"`), "+++\nk = [\"a\", \"b\"]\n+++\n"},
	))
	checkRefusals(t, []refusal{
		{"---\nk: {a: 1}\n---\n", item("add", "k", `"a"`), "bad_frontmatter", "not a list"},
		{"", item("add", "k", `["a", "b"]`), "invalid_request", "one op for each"},
		{"", item("remove", "k", ""), "invalid_request", "missing"},
	})
}

func TestReplaceFindsAnAccentHoweverItIsSpelled(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	for _, c := range []struct {
		from string
		op   Op
		want string
	}{
		{decomposed + " " + composed + " " + decomposed, Op{Op: "replace", Find: composed, Content: "x", All: true}, "x x x"},
		{composed + "\n", Op{Op: "replace", Find: decomposed, Content: "x"}, "x\n"},
		{decomposed + " " + composed, Op{Op: "replace", Find: composed, Content: "x"}, decomposed + " x"},
	} {
		if got, err := Apply([]byte(c.from), []Op{c.op}); string(got) != c.want {
			t.Errorf("%+q became %+q, not %+q: %v", c.from, got, c.want, err)
		}
	}
	checkRefusals(t, []refusal{{decomposed, regex(composed, "x"), "match_count", "NFD"}})
}
