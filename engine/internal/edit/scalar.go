package edit

import (
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

// A scalar is a value in the frontmatter, and how it is quoted.
type scalar struct {
	note.Span
	style  yaml.Style
	inFlow bool
}

// scalars are a frontmatter's values, in order.
type scalars struct {
	text    string
	all     []scalar
	toQuote map[note.Span]bool
	toml    tomlQuotes
}

var topLevelKey = lazy.Regexp(`[\r\n][^\s#\]}-]`)

// readScalars reads n's YAML, one top-level key at a time if it is broken.
func readScalars(n *note.Note) *scalars {
	sc := &scalars{text: n.Text, toQuote: map[note.Span]bool{}}
	if n.Frontmatter.End == 0 || n.Text[0] == '+' {
		return sc
	}
	inner := betweenFences(n.Text[:n.Frontmatter.End])
	if !sc.read(inner.Start, inner.End) {
		from := inner.Start
		for _, m := range topLevelKey().FindAllStringIndex(n.Text[inner.Start:inner.End], -1) {
			sc.read(from, inner.Start+m[0]+1)
			from = inner.Start + m[0] + 1
		}
		sc.read(from, inner.End)
	}
	return sc
}

func (sc *scalars) read(from, to int) bool {
	y, err := parseYAML(sc.text[from:to], "")
	if err != nil {
		return false
	}
	var walk func(n *yaml.Node, inFlow bool)
	walk = func(n *yaml.Node, inFlow bool) {
		if n.Kind == yaml.ScalarNode {
			sc.all = append(sc.all, scalar{note.Span{Start: from + y.bare(n), End: from + y.end(n)}, n.Style &^ yaml.TaggedStyle, inFlow})
		}
		for _, child := range n.Content {
			walk(child, isFlow(n))
		}
	}
	walk(y.root, false)
	return true
}

// holding returns the value that holds all of span.
func (sc *scalars) holding(span note.Span) (scalar, bool) {
	i := sort.Search(len(sc.all), func(i int) bool { return sc.all[i].End >= span.End })
	if i < len(sc.all) && sc.all[i].Start <= span.Start {
		return sc.all[i], true
	}
	return scalar{}, false
}

// needsQuotes reports whether the unquoted value in could not hold a new target.
func needsQuotes(in scalar, isLink bool, target string) bool {
	if isLink {
		return !plain(target+"a", true)
	}
	return !plain("a"+target+"a", in.inFlow)
}

// escape spells s, a new target for l, for the value that holds it. An unquoted
// value that cannot hold it is marked for quotes.
func (sc *scalars) escape(l note.Link, s splice) splice {
	in, held := sc.holding(l.Span)
	switch {
	case sc.text[0] == '+':
		in.style = yaml.LiteralStyle
		if sc.toml.inBasicString(sc.text, s.start) {
			in.style = yaml.DoubleQuotedStyle
		}
	case !held:
		in.Span = l.Span // "key: [[Note]]", which YAML reads as a list in a list
	}
	if in.style == 0 && (sc.toQuote[in.Span] || needsQuotes(in, !held, s.text)) {
		sc.toQuote[in.Span], in.style = true, yaml.SingleQuotedStyle
	}
	switch in.style {
	case yaml.SingleQuotedStyle:
		s.text = strings.ReplaceAll(s.text, "'", "''")
	case yaml.DoubleQuotedStyle:
		q := quoted(s.text)
		s.text = q[1 : len(q)-1]
	}
	return s
}

// quotes returns the splices that quote the marked values. Those that fall in a
// replaced target give way to it.
func (sc *scalars) quotes() (splices []splice) {
	for span := range sc.toQuote {
		splices = append(splices, splice{span.Start, span.Start, "'"}, splice{span.End, span.End, "'"})
		for i := span.Start; i < span.End; i++ {
			if sc.text[i] == '\'' {
				splices = append(splices, splice{i, i + 1, "''"})
			}
		}
	}
	return splices
}

// tomlQuotes follows the quotes of each TOML line, going on from the last offset asked about.
type tomlQuotes struct {
	at   int
	open byte
}

// inBasicString reports whether an offset is inside "quotes".
func (q *tomlQuotes) inBasicString(text string, offset int) bool {
	if offset < q.at {
		*q = tomlQuotes{at: lineStart(text, offset)}
	}
	for ; q.at < offset; q.at++ {
		switch c := text[q.at]; {
		case c == q.open || c == '\r' || c == '\n':
			q.open = 0
		case q.open == '"' && c == '\\' && !endsLine(text[:q.at+2]):
			q.at++
		case q.open == 0 && (c == '"' || c == '\''):
			q.open = c
		}
	}
	return q.open == '"'
}
