package query

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/analyze"
)

var now = time.Date(2031, 4, 9, 12, 0, 0, 0, time.UTC)

func show(n *Node) string {
	op := strings.Fields("and or not word phrase prefix fuzzy regex line block section task todo done property field null compare modified")[n.Op]
	parts := []string{op}
	if n.Field != Anywhere && n.Field != Value {
		parts[0] = strings.Fields("- content title file path tag category links-to linked-from")[n.Field] + ":" + op
	}
	if n.Cased {
		parts = append(parts, "cased")
	}
	if n.Text != "" {
		parts = append(parts, n.Relation+n.Text)
	}
	if n.Op == Modified {
		parts = append(parts, n.From.Format("2006-01-02T15"), n.To.Format("2006-01-02T15"))
	}
	if n.Op == Fuzzy {
		parts = append(parts, fmt.Sprint(n.Edits))
	}
	for _, c := range n.Children {
		parts = append(parts, show(c))
	}
	if parts[0] == "word" && len(parts) == 2 {
		return parts[1]
	}
	return "<" + strings.Join(parts, " ") + ">"
}

var readings = [][2]string{
	{``, `<and>`},
	{`a b OR c d`, `<or <and a b> <and c d>>`},
	{`a or b`, `<and a or b>`},
	{`a -(b OR "c d")`, `<and a <not <or b <phrase c d>>>>`},
	{`“a b” "say \"hi\""`, `<and <phrase a b> <phrase say "hi">>`},
	{`pre* typo~ mistake~ far~2`, `<and <prefix pre> <fuzzy typo 1> <fuzzy mistake 2> <fuzzy far 2>>`},
	{`/a b\/[/]/ x`, `<and <regex a b\/[/]> x>`},
	{`TAG:#a/b path:"My Notes" file:(x OR -y)`, `<and <tag:word #a/b> <path:phrase My Notes> <or <file:word x> <not <file:word y>>>>`},
	{`section:(a line:(b tag:c))`, `<section <and <content:word a> <line <and <content:word b> <tag:word c>>>>>`},
	{`task:"" task-todo: task-done:x`, `<and <task <and>> <todo <and>> <done <content:word x>>>`},
	{`match-case:(A ignore-case:B)`, `<and <word cased A> B>`},
	{`links-to:[[My Note]]`, `<links-to:phrase My Note>`},
	{`[a] [due date:null] ["x:y": p OR "q]"]`, `<and <property a> <property due date <null>> <property x:y <or p <phrase q]>>>>`},
	{`[n:>=5 < 8] [n:-5] [by:=[[A B]]] [s:/\]/] [s:?]`, `<and <property n <and <compare >=5> <compare <8>>> <property n -5> <property by <compare =A B>> <property s <regex \]>> <property s <compare =?>>>`},
	{`[aliases OR "css OR classes":x] [(a OR b c)] [/^a:l/] [/a/:1] [a/b]`, `<and <or <property aliases x> <property css OR classes x>> <or <property a> <property b c>> <property ^a:l> <property a 1> <property a/b>>`},
	{`[mood::good] [mood::] [a OR b:: >1]`, `<and <field mood good> <field mood> <or <field a <compare >1>> <field b <compare >1>>>>`},
	{`modified:>2026-01-01`, `<modified 2026-01-02T00 10000-01-02T00>`},
	{`modified:2026-02`, `<modified 2026-02-01T00 2026-03-01T00>`},
	{`modified:7d`, `<modified 2031-04-02T12 10000-01-02T00>`},
	{`modified:<1w`, `<modified 0001-01-01T00 2031-04-02T12>`},
	{`modified:yesterday`, `<modified 2031-04-08T00 2031-04-09T00>`},

	// Pasted text.
	{`C++ don't 2026-01-05 a@b.example`, `<and C++ don't 2026-01-05 a@b.example>`},
	{`note: see title: this task: that modified: then`, `<and note: see title: this task: that modified: then>`},
	{`https://a.example/b?c=(d) file:///tmp/x`, `<and https://a.example/b?c=(d) file:///tmp/x>`},
	{`/usr/bin a / b / c`, `<and /usr/bin a b c>`},
	{`"`, `<or>`},
	{`"open (a [b ] c) d)`, `<and "open <and a <property b> c> d>`},
	{`(f(x) [unclosed`, `<and f(x) [unclosed>`},
	{`[text](url) a[0] [[A note]]`, `<and [text](url) a[0] <phrase A note>>`},
	{`--force - **bold** ~~gone~~`, `<and --force **bold** ~~gone~~>`},
	{`OR a OR`, `a`},
	{`OR`, `OR`},
	{`"=>"`, `<regex =>>`},
}

func TestReadings(t *testing.T) {
	for _, c := range readings {
		if n, err := Parse(c[0], now); err != nil {
			t.Errorf("%s: %v", c[0], err)
		} else if got := show(n); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestErrorsNameTheColumn(t *testing.T) {
	for text, column := range map[string]int{
		`é /a(/`:                              3,
		`/[a/`:                                1,
		`[a:/+/]`:                             4,
		`/(abcdefghijklmnop){1000}/`:          1,
		`[a:/(abcdef){999}/] /(abcdef){999}/`: 21,
		`-/(/`:                                2,
		`line:(a -match-case:/(/)`:            21,
		`x modified:soon`:                     12,
		`modified:2026-13-01`:                 10,
		`modified:99999999999y`:               10,
		`[rating:>]`:                          9,
		`tag:""`:                              5,
		strings.Repeat("(", 65) + "a":         66,
		strings.Repeat("line:", 65) + "a":     326,
		strings.Repeat("a", MaxSize+1):        MaxSize + 1,
	} {
		_, err := Parse(text, now)
		if bad := (*Error)(nil); !errors.As(err, &bad) || bad.Column != column {
			t.Errorf("%.40s: got %v, want an error at column %d", text, err, column)
		}
	}
	if _, err := Parse(strings.Repeat("(", MaxDepth)+"a", now); err != nil {
		t.Errorf("%d levels: %v", MaxDepth, err)
	}
}

func TestFreeTextLeavesOutFilters(t *testing.T) {
	n, _ := Parse(`why "raised beds" tag:x -clay (soil OR loam) [a:b] title:c`, now)
	if _, filters := n.Split(); n.FreeText() != "why raised beds soil loam" || len(filters) != 4 {
		t.Errorf("got %q and %d filters", n.FreeText(), len(filters))
	}
}

func BenchmarkUnclosedBrackets(b *testing.B) {
	text := strings.Repeat("[ /[ ", MaxSize/5)
	for b.Loop() {
		_, _ = Parse(text, now)
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range readings {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := Parse(text, now)
		if err == nil {
			checkTree(t, text, n)
			return
		}
		bad := (*Error)(nil)
		if !errors.As(err, &bad) || bad.Column < 1 || bad.Column > utf8.RuneCountInString(text)+1 {
			t.Fatalf("the error is %#v", err)
		}
		// Without an operator, a regex or deep nesting, nothing may be refused.
		if len(text) <= MaxSize && !strings.ContainsAny(text, ":/") && strings.Count(text, "(")+strings.Count(text, "-") <= MaxDepth {
			t.Fatalf("plain text is refused: %v", err)
		}
	})
}

// checkTree holds a tree to what evaluation assumes of it.
func checkTree(t *testing.T, text string, n *Node) {
	isText := n.Op >= Word && n.Op <= Fuzzy
	switch {
	case n.Start < 0 || n.Start > n.End || n.End > len(text),
		(n.Op == Not || n.Op >= Line && n.Op <= TaskDone) && len(n.Children) != 1,
		isText && n.Field.HasWords() && len(analyze.Words(n.Text)) == 0,
		n.Op == Regex && (n.Regexp == nil || n.Field == LinksTo || n.Field == LinkedFrom):
		t.Fatalf("a bad node: %+v", n)
	}
	for _, c := range n.Children {
		checkTree(t, text, c)
	}
}
