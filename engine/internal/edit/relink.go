package edit

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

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
	front := readScalars(n)
	var splices []splice
	size := 0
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
		if size += len(s.text); size > maxText {
			return nil, tooLarge()
		}
		switch {
		case n.Canvas:
			splices = append(splices, splice{s.start, s.end, jsonEscaped(s.text)})
		case s.start < n.Frontmatter.End:
			splices = append(splices, front.escape(l, s))
		default:
			splices = append(splices, s)
		}
	}
	if splices == nil {
		return n.Bytes(), nil
	}
	data, err := encode(spliced(n.Text, append(splices, front.quotes()...)...), n.Encoding)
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
