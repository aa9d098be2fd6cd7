package edit

import (
	"encoding/json"
	"fmt"
	"regexp"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/syncd/syncd/engine/internal/note"
)

// Retarget points a link of a note at Target, which is plain text with nothing
// escaped, such as "a/My Note.md".
type Retarget struct {
	Link   note.Link
	Target string
}

// Relink returns the bytes of n, a note or a canvas, with only the targets of
// the given links changed, each escaped for its form and place. It refuses a
// target that a link cannot spell, such as one with "#" in a [[wikilink]].
func Relink(n *note.Note, changes []Retarget) ([]byte, error) {
	targets := make(map[note.Span]string, len(changes))
	front := quotedScalars(n)
	var splices []splice
	for _, c := range changes {
		l := c.Link
		// Reference links can share one definition.
		if other, seen := targets[l.TargetSpan]; seen && other != c.Target {
			return nil, invalid("the link at line %d is given two targets, %q and %q", l.Line, other, c.Target)
		} else if seen || c.Target == l.Target {
			continue
		}
		if l.Form == note.Wiki && (strings.ContainsAny(c.Target, "#|\r\n") || strings.Contains(c.Target, "]]") || strings.Contains(c.Target, "[[")) {
			return nil, invalid(`the wikilink at line %d cannot lead to %q; choose a name without "#", "|", "[[" or "]]"`, l.Line, c.Target)
		}
		targets[l.TargetSpan] = c.Target
		s := splice{l.TargetSpan.Start, l.TargetSpan.End, c.Target}
		if l.Form == note.Markdown || l.Form == note.Reference {
			s.text = destination(n, l.TargetSpan, c.Target)
		}
		switch {
		case n.Canvas:
			splices = append(splices, splice{s.start, s.end, jsonEscaped(s.text)})
		case s.start < n.Frontmatter.End:
			splices = append(splices, front.escape(s)...)
		default:
			splices = append(splices, s)
		}
	}
	if splices == nil {
		return n.Bytes(), nil
	}
	data, err := encode(spliced(n.Text, splices...), n.Encoding)
	if err == nil {
		err = checkLinks(n, data, targets)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

// checkLinks refuses data unless it has n's links, changed only as targets says.
func checkLinks(n *note.Note, data []byte, targets map[note.Span]string) error {
	parse := note.Parse
	if n.Canvas {
		parse = note.ParseCanvas
	}
	after := parse(data)
	for i, was := range n.Links {
		target, changed := targets[was.TargetSpan]
		if !changed {
			target = was.Target
		}
		if i < len(after.Links) {
			l := after.Links[i]
			// A Markdown link's text may hold an image that was retargeted too.
			sameText := l.Text == was.Text || l.Form != note.Wiki && strings.Contains(was.Text, "[")
			if l.Target == target && l.Form == was.Form && l.Anchor == was.Anchor && l.Embed == was.Embed && sameText {
				continue
			}
		}
		return invalid("the link at line %d would not be read as leading to %q; choose a name with less punctuation, or edit the link by hand", was.Line, target)
	}
	if len(after.Links) != len(n.Links) || len(after.Properties) != len(n.Properties) || frontmatterProblem(n) == nil && frontmatterProblem(after) != nil {
		return invalid("a new link target would change how the text around it is read; choose a name with less punctuation, or edit the link by hand")
	}
	return nil
}

var (
	entity       = regexp.MustCompile(`&#?\w+;`)
	encodedRune  = regexp.MustCompile(`%[C-Fc-f][0-9A-Fa-f]%[89ABab]`)
	simpleParens = regexp.MustCompile(`^([^()]|\([^()]*\))*$`)
)

// destination spells target for a Markdown link, following the old one at span:
// spaces stay bare in <angle brackets>, and letters are encoded only if they were.
func destination(n *note.Note, span note.Span, target string) string {
	before := n.Text[:span.Start]
	angled := strings.HasSuffix(before, "<") || n.Canvas && strings.EqualFold(before[max(len(before)-6, 0):], `\u003c`)
	unsafe := "%#?:<>[]\\\"|`$"
	if !angled {
		if unsafe += " "; !simpleParens.MatchString(target) {
			unsafe += "()"
		}
	}
	if entity.MatchString(target) {
		unsafe += "&"
	}
	_, err := note.Encode(target, n.Encoding)
	asciiOnly := err != nil || encodedRune.MatchString(n.Text[span.Start:span.End])
	var b strings.Builder
	for i, r := range target {
		edge := r == ' ' && (i == 0 || i == len(target)-1)
		if !edge && !strings.ContainsRune(unsafe, r) && unicode.IsPrint(r) && (r < utf8.RuneSelf || !asciiOnly) {
			b.WriteRune(r)
			continue
		}
		for _, c := range []byte(string(r)) {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

func jsonEscaped(s string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return b.String()[1 : b.Len()-len("\"\n")]
}

// A scalar is a value in the frontmatter, and how it is quoted.
type scalar struct {
	note.Span
	style  yaml.Style
	inFlow bool
}

// scalars are a frontmatter's values, in order.
type scalars struct {
	text string
	all  []scalar
}

var topLevelKey = regexp.MustCompile(`[\r\n][^\s#\]}-]`)

// quotedScalars reads n's YAML, one top-level key at a time if it is broken.
func quotedScalars(n *note.Note) *scalars {
	sc := &scalars{text: n.Text}
	if n.Frontmatter.End == 0 || n.Text[0] == '+' {
		return sc
	}
	inner := betweenFences(n.Text[:n.Frontmatter.End])
	if !sc.read(inner.Start, inner.End) {
		from := inner.Start
		for _, m := range topLevelKey.FindAllStringIndex(n.Text[inner.Start:inner.End], -1) {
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

// escape returns the splices that make s inside the value that holds it.
func (sc *scalars) escape(s splice) []splice {
	in := scalar{style: yaml.LiteralStyle}
	if i := sort.Search(len(sc.all), func(i int) bool { return sc.all[i].End > s.start }); i < len(sc.all) && sc.all[i].Start <= s.start {
		in = sc.all[i]
	} else if sc.text[0] == '+' && inBasicString(sc.text[lineStart(sc.text, s.start):s.start]) {
		in.style = yaml.DoubleQuotedStyle
	}
	switch in.style {
	case yaml.SingleQuotedStyle:
		s.text = strings.ReplaceAll(s.text, "'", "''")
	case yaml.DoubleQuotedStyle:
		q := quoted(s.text)
		s.text = q[1 : len(q)-1]
	}
	return []splice{s}
}

// inBasicString reports whether the start of a TOML line ends inside "quotes".
func inBasicString(line string) bool {
	var open byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case open == '"' && c == '\\':
			i++
		case c == open:
			open = 0
		case open == 0 && (c == '"' || c == '\''):
			open = c
		}
	}
	return open == '"'
}
