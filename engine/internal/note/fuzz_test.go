package note

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

const everything = "---\ntitle: A\ntags: [a, b]\nr: &x \"[[Caf\\u00e9|x]]\"\ns: *x\nt: >\n  [[B]]\nu: [[C]]\nd: 2031-04-09\n---\n" +
	"# H #t\nU\n--\n- [ ] a [[B#c|d]] ^x\n\t- [soil] clay #a (b)\n1. rel [[X]]\n\n^l\n\n> q ![a](b%20c.md 't') [r] `c` $m$ <a b='c'>\n\n" +
	"[r]: <a long name, which the record holds but once&amp;.md>\n\na|b\n-|-\n[[T\\|u]]|[r]\n```\nx\n```\n$$\ny\n$$\n<!-- c -->\n"

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		everything, strings.ReplaceAll(everything, "\n", "\r\n"), strings.ReplaceAll(everything, "\n", "\r"),
		"---\na: \"x\nb: {{c}}\na: '[[it''s]]'\n---\n", "+++\na = ['[[A]]', {b = 1}]\n[[c.d]]\ne = \"\"\"\n[[\\u0042]]\"\"\"\n+++\n",
		`{"nodes":[{"text":"[[a\"b]]\n\ud83c\udf31"},{"file":"a.md","subpath":"#b"}]}`,
		"\xff\xfe#\x00a\x00", "\xef\xbb\xbf\xe9 [[a]]", "a: b c\nd:\n  - 'e'\n  - \"f\"\ng: []\nh:\n", "<<<<<<< a\n=======\n>>>>>>> b\n",
		"---\nw: [[a#b]], [[c]]\n---\n> <img id=i\n> src='a%20b.png?x=1#c' srcset='d.png 2x,e.png'>\n\n[^1]: a:: b\n\n    [c:: (d)] %% [[e]] %%\n\n[u]: <f#g>\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		checkInvariants(t, Parse(data), data)
		checkInvariants(t, ParseCanvas(data), data)
		text, _ := Decode(data)
		checkPlainYAML(t, loneReturns.Replace(text))
	})
}

func checkInvariants(t *testing.T, n *Note, data []byte) {
	t.Helper()
	if !bytes.Equal(n.Bytes(), data) {
		t.Fatalf("%q comes back as %q", data, n.Bytes())
	}
	search := n.SearchText()
	if !utf8.ValidString(n.Text) || !utf8.ValidString(search) || len(search) != len(n.Text) || LineAt(search, len(search)) != LineAt(n.Text, len(search)) {
		t.Fatalf("%q has the text %q and the search text %q", data, n.Text, search)
	}
	if _, err := json.Marshal(n.Properties); err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	checkSpans(t, n)
	checkRecord(t, n)
}

// checkSpans checks that each span holds what its fact says.
func checkSpans(t *testing.T, n *Note) {
	t.Helper()
	must := func(ok bool, fact any) {
		t.Helper()
		if !ok {
			t.Fatalf("in %q, wrong: %+v", n.Text, fact)
		}
	}
	text := func(fact any, s Span, line int) string {
		t.Helper()
		must(0 <= s.Start && s.Start <= s.End && s.End <= len(n.Text) && utf8.ValidString(s.of(n.Text)), fact)
		must(line == 0 || line == LineAt(n.Text, s.Start), fact)
		return s.of(n.Text)
	}
	wholeLines := func(s Span) bool {
		return s.Start >= n.Frontmatter.End && !s.empty() && (s.Start == 0 || isLineEnd(n.Text[s.Start-1])) && (s.End == len(n.Text) || isLineEnd(n.Text[s.End-1]))
	}
	for _, h := range n.Headings {
		first, _, _ := strings.Cut(h.Text, " ")
		must(strings.Contains(text(h, h.Span, h.Line), first) && wholeLines(h.Span) && h.Level >= 1 && h.Level <= 6, h)
	}
	for _, b := range n.Blocks {
		text(b, b.Span, b.Line)
		must(wholeLines(b.Span) && (b.ID == "" || strings.Contains(n.Text[b.Span.Start:], "^"+b.ID)), b)
	}
	for _, tag := range n.BodyTags {
		must(text(tag, tag.Span, tag.Line) == tag.Name && n.Text[tag.Span.Start-1] == '#', tag)
	}
	for _, k := range n.Tasks {
		must(text(k, k.Span, k.Line) == k.Text && text(k, Span{k.StatusSpan.Start - 1, k.StatusSpan.End + 1}, k.Line) == "["+k.Status+"]", k)
	}
	for _, o := range n.Observations {
		s := text(o, o.Span, o.Line)
		must(s[0] == '[' && strings.Contains(s, o.Category) && strings.Contains(s, o.Text) && strings.Contains(s, o.Context), o)
	}
	for _, l := range n.Links {
		whole, typed, anchor := text(l, l.Span, l.Line), text(l, l.TargetSpan, 0), text(l, l.AnchorSpan, 0)
		must(l.Form == Reference || l.Span.Start <= l.TargetSpan.Start && l.TargetSpan.End <= l.Span.End, l)
		if quoted := n.Canvas || l.Span.Start < n.Frontmatter.End; quoted {
			must(strings.ContainsAny(typed, "\\'%&\r\n\u0085\u2028\u2029") || typed == l.Target, l)
			continue
		}
		if l.Form != HTML && l.Form != Definition {
			must(strings.HasPrefix(whole, "![") == l.Embed && strings.ContainsAny(whole[len(whole)-1:], "])"), l)
		}
		for spelled, want := range map[string]string{typed: l.Target, anchor: l.Anchor} {
			must(l.Form == Wiki && spelled == want || l.Form != Wiki && decode(spelled, l.Form != HTML) == want, l)
		}
	}
	for _, p := range n.Problems {
		must(p.Line >= 1 && p.Line <= LineAt(n.Text, len(n.Text)), p)
	}
}

func checkRecord(t *testing.T, n *Note) {
	t.Helper()
	rec := n.AppendRecord([]byte("before"))[len("before"):]
	back, err := FromRecord(rec)
	text, textErr := RecordText(rec)
	properties, propertiesErr := RecordProperties(rec)
	frontmatter, headings, outlineErr := RecordOutline(rec)
	if err := errors.Join(err, textErr, propertiesErr, outlineErr); err != nil {
		t.Fatalf("%q: %v", n.Text, err)
	}
	if !reflect.DeepEqual(back, n) || string(text) != n.SearchText() || !reflect.DeepEqual(properties, n.Properties) ||
		frontmatter != n.Frontmatter || !reflect.DeepEqual(headings, n.Headings) {
		t.Fatalf("the record of\n%#v gives\n%#v", n, back)
	}
}

func TestADamagedRecordNeverPanics(t *testing.T) {
	rec := parse(t, everything).AppendRecord(nil)
	for i := range rec {
		if _, err := FromRecord(rec[:i]); !errors.Is(err, ErrRecord) {
			t.Fatalf("cut to %d bytes: %v", i, err)
		}
		for _, flip := range []byte{0x01, 0x40, 0x80, 0xff} {
			damaged := bytes.Clone(rec)
			damaged[i] ^= flip
			if _, err := FromRecord(damaged); i == 0 && err == nil {
				t.Fatal("another version was read")
			}
		}
	}
}

// loneReturns turns CR line ends into LF, as is done before frontmatter is decoded.
var loneReturns = strings.NewReplacer("\r\n", "\r\n", "\r", "\n")
