package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// The judge has footnotes without the step that drops those which are not cited.
var judge = goldmark.New(goldmark.WithExtensions(extension.Table, extension.TaskList),
	goldmark.WithParserOptions(parser.WithBlockParsers(util.Prioritized(extension.NewFootnoteBlockParser(), 999)))).Parser()

// A fact is how goldmark reads one line.
type fact struct {
	at      int
	text    string
	kind    string // such as "h2", "task" or "row"
	within  string // its containers
	id      bool   // it ends a block with an id
	comment bool
}

var trailingID = regexp.MustCompile(`(^|\s)\^[\w-]+$`)

// judged returns the facts of the body that starts at an offset. goldmark knows
// neither block ids nor comments, so they are looked for in what it takes for prose.
func judged(text string, body int) (facts []fact) {
	source := []byte(text[body:])
	_ = ast.Walk(judge.Parse(gtext.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || n.Type() != ast.TypeBlock {
			return ast.WalkContinue, nil
		}
		kind, within := n.Kind().String(), ""
		switch n := n.(type) {
		case *ast.Heading:
			kind = fmt.Sprint("h", n.Level)
		case *ast.Paragraph, *ast.TextBlock:
			kind = "prose"
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			kind = "code"
		case *east.TableCell:
			kind = "row"
		}
		for p := n.Parent(); p != nil; p = p.Parent() {
			if k := p.Kind(); k == ast.KindBlockquote || k == ast.KindListItem || k == east.KindFootnote {
				within += "/" + k.String()
			}
		}
		for i := range n.Lines().Len() {
			line := n.Lines().At(i)
			f := fact{at: body + line.Start, text: strings.TrimSpace(string(line.Value(source))), kind: kind, within: within}
			if _, ok := n.FirstChild().(*east.TaskCheckBox); ok && i == 0 {
				f.kind = "task"
			}
			endsBlock := i == n.Lines().Len()-1 && (kind == "prose" || kind == "row" && n.Parent().NextSibling() == nil)
			if f.id = endsBlock && trailingID.MatchString(f.text); f.text != "" {
				facts = append(facts, f)
			}
		}
		return ast.WalkContinue, nil
	})
	slices.SortStableFunc(facts, func(a, b fact) int { return a.at - b.at })
	open := false
	for i, f := range facts {
		facts[i].comment = open
		if f.kind != "code" && (open || strings.HasPrefix(f.text, "%%")) && strings.Count(f.text, "%%")%2 == 1 {
			open = !open
		}
	}
	return facts
}

// trialContents are what the ops add. Each line with text has "NEW", and kinds says how
// it has to be read. A row may be a row or, with no table to join, prose.
var trialContents = []struct{ text, kinds string }{
	{"NEW sentence", "prose"}, {"- [ ] NEW task", "task"}, {"### NEW heading\nNEW text", "h3 prose"}, {"| NEW |", "row|prose"},
	{"> [!tip] NEW\n> NEW", "prose prose"}, {"```\nNEW\n```", "code"}, {"| NEW |\n|---|\n| NEW |", "row row"}, {"---", ""},
	{"2. NEW\n   - [ ] NEW", "prose task"}, {"%%\nNEW\n%%", "prose"},
}

func isNew(f fact) bool { return strings.Contains(f.text, "NEW") }

type opTally struct{ notes, tried, refused int }

// try applies an op that may take away the lines of gone, and has the judge compare the rest.
func (c *opTally) try(t *testing.T, label string, n *note.Note, old []fact, op Op, gone note.Span, kinds string) {
	t.Helper()
	c.tried++
	data, err := new(Budget).Apply(n.Bytes(), n, []Op{op}, Circumstances{})
	if _, refused := errors.AsType[*Error](err); refused {
		c.refused++
		t.Logf("refused: %s: %s %q %q: %v", label, op.Op, op.Section, op.Content, err)
		return
	}
	after := note.Parse(data)
	facts := judged(after.Text, after.Frontmatter.End)
	fail := func(format string, args ...any) {
		t.Helper()
		t.Errorf("%s: %s %q %q gave %.400q: %s", label, op.Op, op.Section, op.Content, after.Text, fmt.Sprintf(format, args...))
	}
	var added []fact
	want := slices.DeleteFunc(slices.Clone(old), func(f fact) bool { return gone.Start <= f.at && f.at < gone.End })
	// A bare mark may be old or new. A misplaced comment shows in the lines after it.
	isMark := func(f fact) bool {
		return f.text == "%%" || op.Op == "replace_section" && f.text == op.Section
	}
	got := slices.DeleteFunc(slices.Clone(facts), func(f fact) bool {
		if isNew(f) {
			added = append(added, f)
		}
		return isNew(f) || isMark(f)
	})
	want = slices.DeleteFunc(want, isMark)
	if len(got) != len(want) {
		fail("%d lines are left, not %d", len(got), len(want))
		return
	}
	for i := range want {
		if want[i].at = got[i].at; op.Op == "set_task" || op.Op == "replace" {
			want[i].text = got[i].text
		}
		if got[i] != want[i] {
			fail("%+v became %+v", want[i], got[i])
			return
		}
	}
	if !slices.EqualFunc(added, strings.Fields(kinds), func(f fact, kind string) bool { return strings.Contains(kind, f.kind) }) {
		fail("the new text is read as %+v", added)
	}
	if op.Op == "replace_section" && op.Section[0] == '^' && !slices.ContainsFunc(facts, func(f fact) bool { return f.id && strings.HasSuffix(f.text, op.Section) }) {
		fail("the id is lost")
	}
}

// everyOp applies every op at every section and block, with each content that pick gives.
func (c *opTally) everyOp(t *testing.T, label, text string, pick func() []int) {
	t.Helper()
	c.notes++
	n := note.Parse([]byte(withLineEnd(text, "\n")))
	old := judged(n.Text, n.Frontmatter.End)
	sections := []string{""}
	for _, h := range n.Headings {
		sections = append(sections, strings.Repeat("#", h.Level)+" "+h.Text)
	}
	for _, b := range n.Blocks {
		if b.ID != "" {
			sections = append(sections, "^"+b.ID)
		}
	}
	seen := map[string]int{}
	for _, section := range sections {
		ops, p := []string{"append", "prepend"}, place{}
		if seen[section]++; section != "" {
			var err error
			if p, err = locate(n, section, seen[section]); err != nil {
				t.Fatalf("%s: %v", label, err)
			}
			ops = append(ops, "insert_before", "insert_under", "insert_after", "replace_section")
			c.try(t, label, n, old, Op{Op: "delete_section", Section: section, Occurrence: seen[section]}, note.Span{Start: p.heading.Span.Start, End: p.end}, "")
			c.try(t, label, n, old, Op{Op: "replace", Section: section, Occurrence: seen[section], Find: `\bthe\b`, Content: "a", All: true, Regex: true}, note.Span{}, "")
		}
		for _, op := range ops {
			var gone note.Span
			if op == "replace_section" {
				gone = p.text
			}
			for _, i := range pick() {
				c.try(t, label, n, old, Op{Op: op, Section: section, Occurrence: seen[section], Content: trialContents[i].text}, gone, trialContents[i].kinds)
			}
		}
	}
	if i := slices.IndexFunc(n.Tasks, func(task note.Task) bool { return task.Status == " " }); i >= 0 {
		c.try(t, label, n, old, Op{Op: "set_task", Line: n.Tasks[i].Line, Status: "x"}, note.Span{}, "")
	}
	for _, op := range []Op{set("k", "1"), unset("tags"), item("add", "topics", `"[[X]]"`), item("remove", "tags", `"a"`), {Op: "add_tag", Tag: "b"}, {Op: "remove_tag", Tag: "a"}, {Op: "rename_tag", Tag: "a", NewTag: "c"}} {
		c.try(t, label, n, old, op, note.Span{}, "")
	}
}

// generatedBody is blocks that touch, or not, some of them inside a container.
func generatedBody(r *rand.Rand) string {
	text := pick(r, "", "", "---\ntags: [a]\ncreated: {{date}}\n---\n")
	for i := range 1 + r.IntN(6) {
		block := pick(r, "# H@\n", "## H@\n", "## H@\n", "\nH@\n===\n", "the text\n", "the text ^b@\n\n", "\n---\n\n", "\n- [ ] the task\n- b ^b@\n  - [ ] kid\n- c\n",
			"\n1. a ^b@\n2. b\n", "\n- a\n\n^b@\n\n", "\n"+table, "\n"+table+"^b@\n\n", "\n"+table+"\n^b@\n\n", "```\n# the code\n```\n", "\n> q\n\n^b@\n\n")
		block = strings.ReplaceAll(block, "@", fmt.Sprint(i))
		switch r.IntN(14) {
		case 0:
			block = "\n> [!note]\n" + marginOf("> ").around(block) + "\n"
		case 1:
			block = "\n- item\n" + marginOf("\t").around(block) + "\n"
		case 2:
			block = "\n[^" + fmt.Sprint(i) + "]: a note\n" + marginOf("    ").around(block) + "\n"
		case 3:
			block = "\n%%\n" + block + "\n%%\n\n"
		}
		text += block + pick(r, "", "\n")
	}
	return pick(r, text, text, strings.TrimRight(text, "\n"))
}

func TestEveryOpKeepsTheTextAroundItOnGeneratedNotes(t *testing.T) {
	r := rand.New(rand.NewPCG(14, 14))
	var c opTally
	for c.notes < generatedCount(300) {
		text := generatedBody(r)
		c.everyOp(t, fmt.Sprintf("%q", text), text, func() []int { return []int{r.IntN(len(trialContents))} })
	}
	// Refusing everything would keep the rule too.
	if t.Logf("%+v", c); c.refused*25 > c.tried {
		t.Error("over 4% of the ops were refused")
	}
}

func TestEveryOpKeepsTheTextAroundItOnARealVault(t *testing.T) {
	dir := os.Getenv("SYNCD_TEST_VAULT")
	if dir == "" {
		t.Skip("set SYNCD_TEST_VAULT to a vault's folder, which is only read")
	}
	var c opTally
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() || !name.IsNote(d.Name()) {
			return err
		}
		data, err := os.ReadFile(path)
		text, _ := note.Decode(data)
		// The contents take turns.
		c.everyOp(t, path, strings.ReplaceAll(text, "NEW", "new"), func() []int { return []int{(c.tried + c.notes) % len(trialContents)} })
		return err
	})
	if t.Logf("%+v", c); err != nil || c.notes == 0 {
		t.Fatalf("read %d notes: %v", c.notes, err)
	}
}
