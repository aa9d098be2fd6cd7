package edit

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine/internal/note"
)

func set(key, value string) Op {
	return Op{Op: "set_property", Key: key, Value: json.RawMessage(value)}
}
func unset(key string) Op { return Op{Op: "remove_property", Key: key} }
func in(op, section, content string) Op {
	return Op{Op: op, Section: section, Content: content}
}

type patch struct {
	name, from string
	op         Op
	want       string
}

var (
	lineEnds  = []string{"\n", "\r\n", "\r"}
	encodings = []note.Encoding{note.UTF8, note.UTF8BOM, note.UTF16LE, note.UTF16BE, note.Windows1252}
)

func file(t testing.TB, text, eol string, enc note.Encoding) []byte {
	t.Helper()
	data, err := note.Encode(strings.ReplaceAll(text, "\n", eol), enc)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// checkPatches runs each patch in every encoding and with every line end.
func checkPatches(t *testing.T, patches []patch) {
	t.Helper()
next:
	for _, p := range patches {
		for _, eol := range lineEnds {
			for _, enc := range encodings {
				if eol != "\n" && !strings.Contains(p.from, "\n") {
					continue
				}
				got, err := Apply(file(t, p.from, eol, enc), []Op{p.op})
				if want := file(t, p.want, eol, enc); err != nil || string(got) != string(want) {
					t.Errorf("%s: %v\n got %q\nwant %q", p.name, err, got, want)
					continue next
				}
			}
		}
	}
}

func TestBodyOpsChangeOnlyWhatWasAsked(t *testing.T) {
	const nested = "# A\na\n\n## B\nb\n\n# C\nc\n"
	checkPatches(t, []patch{
		{"append", "x\n", in("append", "", "y\r\nz"), "x\ny\nz\n"},
		{"append to nothing", "", in("append", "", "y"), "y\n"},
		{"append with no last newline", "w\nx", in("append", "", "y\n"), "w\nx\ny"},
		{"append nothing", "x", in("append", "", ""), "x"},
		{"prepend under frontmatter", "---\na: 1\n---\nx\n", in("prepend", "", "y"), "---\na: 1\n---\ny\nx\n"},
		{"prepend under an unended fence", "---\na: 1\n---", in("prepend", "", "y"), "---\na: 1\n---\ny"},
		{"append under broken frontmatter", "---\ntopic: tea: green\n---\n## Log\na\n", in("append", "Log", "b"), "---\ntopic: tea: green\n---\n## Log\na\nb\n"},
		{"append above blank lines", nested, in("append", "A", "n"), "# A\na\n\n## B\nb\nn\n\n# C\nc\n"},
		{"append above subsections", nested, Op{Op: "append", Section: "a", Content: "n", Subsections: new(false)}, "# A\na\nn\n\n## B\nb\n\n# C\nc\n"},
		{"prepend in a section", nested, in("prepend", "A#B", "n"), "# A\na\n\n## B\nn\nb\n\n# C\nc\n"},
		{"insert under a last heading", "x\n# A", in("insert_under", "# A", "n"), "x\n# A\nn"},
		{"insert before", nested, in("insert_before", "## B", "n"), "# A\na\n\nn\n## B\nb\n\n# C\nc\n"},
		{"insert after", nested, in("insert_after", "A", "n"), "# A\na\n\n## B\nb\n\nn\n# C\nc\n"},
		{"insert before an underlined heading", "A\n===\n", in("insert_before", "A", "n"), "n\n\nA\n===\n"},
		{"delete", nested, in("delete_section", "A", ""), "# C\nc\n"},
		{"replace with subsections", nested, in("replace_section", "A", "n"), "# A\nn\n# C\nc\n"},
		{"replace without subsections", nested, Op{Op: "replace_section", Section: "A", Content: "n", Subsections: new(false)}, "# A\nn\n## B\nb\n\n# C\nc\n"},
		{"a comment in a fence is no heading", "## Run\n ~~~sh\n# warm up\n ~~~~\ntail\n## Stop\nz\n", in("replace_section", "Run", "ok"), "## Run\nok\n## Stop\nz\n"},
		{"the heading is not repeated", "## Menu\nsoup\n", in("replace_section", "Menu", "## Menu\nstew\n"), "## Menu\nstew\n"},
		{"a subheading of the same name stays", "## Menu\nsoup\n", in("replace_section", "Menu", "### Menu\nstew\n"), "## Menu\n### Menu\nstew\n"},
		{"a heading with a hash", "# Shed\n## Tools #wip\nsaw\n", in("append", "Shed#Tools #wip", "axe"), "# Shed\n## Tools #wip\nsaw\naxe\n"},
		{"occurrence", "## Day\nsun\n## Day\nrain\n", Op{Op: "append", Section: "Day", Occurrence: 2, Content: "n"}, "## Day\nsun\n## Day\nrain\nn\n"},
		{"a block keeps its id", "a\n\nb ^k\n\nc\n", in("replace_section", "^k", "n"), "a\n\nn ^k\n\nc\n"},
		{"appending to a block leaves its id last", "b ^k\n\nc\n", in("append", "^k", "n"), "b ^k\n\nn\n\nc\n"},
		{"delete a block", "- a\n- b ^k\n- c\n", in("delete_section", "^k", ""), "- a\n- c\n"},
		{"delete a block with its sub-items", "- b ^k\n  - s\n- c\n", in("delete_section", "^k", ""), "- c\n"},
		{"delete a block with its lone id", "a\n\n> q\n\n^k\n\nc\n", in("delete_section", "^k", ""), "a\n\n\nc\n"},
		{"insert after a lone id", "> q\n\n^k\n", in("insert_after", "^k", "n"), "> q\n\n^k\n\nn\n"},
		{"insert after sub-items", "- b ^k\n\t- s\n- c\n", in("insert_after", "^k", "- n"), "- b ^k\n\t- s\n- n\n- c\n"},
		{"replace is literal", "fee: TBD\n", Op{Op: "replace", Find: "TBD", Content: "$1 ${x} $$ $&"}, "fee: $1 ${x} $$ $&\n"},
		{"replace across lines", "a\nb\na\nb\n", Op{Op: "replace", Find: "a\nb", Content: "c\nd", Count: new(2)}, "c\nd\nc\nd\n"},
		{"replace in a section", "# A\nx\n# B\nx\n", Op{Op: "replace", Section: "B", Find: "x", Content: "y"}, "# A\nx\n# B\ny\n"},
		{"replace mends frontmatter", "---\na: \"b\n---\n", Op{Op: "replace", Find: `"b`, Content: "b"}, "---\na: b\n---\n"},
		{"task by line", "- [ ] é\n- [ ] é\n", Op{Op: "set_task", Line: 2, Status: "x"}, "- [ ] é\n- [x] é\n"},
		{"task by its whole text first", "- [x] dig bed\n- [x] dig\n", Op{Op: "set_task", Text: "dig", Status: " "}, "- [x] dig bed\n- [ ] dig\n"},
	})
}

func TestRefusalsSayHowToGetItRight(t *testing.T) {
	for _, c := range []struct {
		from       string
		op         Op
		code, says string
		headings   int
	}{
		{"---\ncrop: \"kale\n---\nfrost\n", set("a", "1"), "bad_frontmatter", "mend it", 0},
		{"---\ncrop: \"kale\n---\n", Op{Op: "add_tag", Tag: "a"}, "bad_frontmatter", "mend it", 0},
		{"---\na: &x 1\nb: *x\n---\n", set("a", "2"), "bad_frontmatter", "replace op", 0},
		{"---\na: &x [1]\nb: *x\n---\n", set("a", "[1,2]"), "bad_frontmatter", "anchor", 0},
		{"---\na: b\n---\n", Op{Op: "replace", Find: "b", Content: "b: c"}, "bad_frontmatter", "set_property", 0},
		{"+++\na = 1\n+++\n", set("a", "null"), "bad_frontmatter", "TOML", 0},
		{"+++\n[t]\na = 1\n+++\n", unset("t"), "bad_frontmatter", "tables", 0},
		{"x", set("a", `"`+strings.Repeat("x", 1<<20+1)+`"`), "too_large", "larger than 1 MiB", 0},
		{"x", set("a", ""), "invalid_request", "missing", 0},
		{"x", set("a", strings.Repeat("[", 99)+strings.Repeat("]", 99)), "invalid_request", "nested", 0},
		{"# Shed\n## Tools #wip\nsaw\n", in("replace_section", "Tool", "x"), "section_not_found", `"## Tools #wip"`, 2},
		{"# Shed\n", in("append", "## Shed", "x"), "section_not_found", `"# Shed"`, 1},
		{"a ^k\n", in("append", "^j", "x"), "section_not_found", `"^k"`, 0},
		{"## Day\nsun\n## Day\nrain\n", in("append", "Day", "x"), "ambiguous_section", "lines 1, 3", 2},
		{"# A\n", Op{Op: "append", Section: "A", Occurrence: 2}, "section_not_found", "the last is 1", 1},
		{"x", in("delete_section", "", ""), "invalid_request", "section is missing", 0},
		{"x", Op{Op: "replace", Content: "y"}, "invalid_request", "find is empty", 0},
		{"x", Op{Op: "replace", Find: "y"}, "match_count", "not in the text", 0},
		{"x x", Op{Op: "replace", Find: "x"}, "match_count", "set count to 2", 0},
		{strings.Repeat("x", 1<<12), Op{Op: "replace", Find: "x", Content: strings.Repeat("y", 1<<20), Count: new(1 << 12)}, "too_large", "32 MiB", 0},
		{"- [ ] a\n- [ ] a\n", Op{Op: "set_task", Text: "a", Status: "x"}, "match_count", "line 2", 0},
		{"- [ ] a\n- [ ] b\n", Op{Op: "set_task", Line: 1, Text: "b", Status: "x"}, "match_count", "no task matches", 0},
		{"- [ ] a\n", Op{Op: "set_task", Line: 1, Status: "\n"}, "invalid_request", "one character", 0},
		{"na\xefve\n", in("append", "", "図"), "invalid_request", "UTF-8", 0},
		{"\xef\n", Op{Op: "replace", Find: "ï", Content: "Ã©"}, "invalid_request", "misread", 0},
		{"x", in("append", "", "\xff"), "invalid_request", "not UTF-8", 0},
		{"x", Op{Op: "add_tag", Tag: "a b"}, "invalid_request", "not one tag", 0},
		{"#a", Op{Op: "rename_tag", Tag: "a", NewTag: "b.c"}, "invalid_request", "would not be read", 0},
		{"x", Op{Op: "frob"}, "invalid_request", "replace_section", 0},
	} {
		got, err := Apply([]byte(c.from), []Op{c.op})
		e, ok := errors.AsType[*Error](err)
		if !ok || got != nil || e.Code != c.code || !strings.Contains(e.Detail, c.says) || len(e.Headings) != c.headings {
			t.Errorf("%s on %.60q: got %.60q, %#v; want %s saying %q", c.op.Op, c.from, got, err, c.code, c.says)
		}
	}
}

func TestOpsApplyInOrderOrNotAtAll(t *testing.T) {
	ops := []Op{in("append", "", "## Log"), in("append", "Log", "a"), set("k", "1")}
	if got, err := Apply([]byte("\ufeffx\r\n"), ops); err != nil || string(got) != "\ufeff---\r\nk: 1\r\n---\r\nx\r\n## Log\r\na\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := Apply(nil, append(ops, in("append", "Nope", "a"))); got != nil || err == nil || !strings.HasPrefix(err.Error(), "op 4: ") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLines(t *testing.T) {
	n := note.Parse([]byte("a\r\nb\rc\nd"))
	for spec, want := range map[string]string{
		"1": "a\r\n", "2-3": "b\rc\n", "3-": "c\nd", "4-99": "d",
		"5": "", "5-": "", "0": "", "3-2": "", "": "", "-2": "", "1-x": "",
	} {
		span, err := Lines(n, spec)
		if got := n.Text[span.Start:span.End]; got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v", spec, got, err)
		}
	}
}

func BenchmarkApply(b *testing.B) {
	data := []byte("---\ntitle: Log\ntags: [a, b]\n---\n# Log\n" + strings.Repeat("- a line with a [[Link]] in it\n", 100))
	for _, op := range []Op{in("append", "", "x"), set("status", `"open"`)} {
		b.Run(op.Op, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Apply(data, []Op{op}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
