package edit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

// Retarget points a link of a note at Target, which is plain text with nothing
// escaped, such as "a/My Note.md". Anchor, unless it is "", likewise replaces the
// anchor that the link has.
type Retarget struct {
	Link   note.Link
	Target string
	Anchor string
}

// Relink returns the bytes of n, a note, canvas or base, with only the targets and
// anchors of the given links changed, each escaped for its form and place. It
// refuses one that a link cannot spell, such as a target with "#" in a [[wikilink]].
func Relink(n *note.Note, changes []Retarget) ([]byte, error) {
	splices, err := relinkBases(n, changes)
	if err != nil {
		return nil, err
	}
	if n.Base {
		return encode(spliced(n.Text, splices...), n.Encoding)
	}
	wanted := make(map[note.Span]Retarget, len(changes))
	front := readScalars(n)
	size := 0
	for _, c := range changes {
		l := c.Link
		c.Anchor = cmp.Or(c.Anchor, l.Anchor)
		// Reference links can share one definition.
		if other, seen := wanted[l.TargetSpan]; seen && (other.Target != c.Target || other.Anchor != c.Anchor) {
			return nil, invalid("the link at line %d is given two targets, %q and %q", l.Line, other.address(), c.address())
		} else if seen || l.OfBase || c.Target == l.Target && c.Anchor == l.Anchor {
			continue
		}
		wanted[l.TargetSpan] = c
		parts, err := c.splices(n)
		if err != nil {
			return nil, err
		}
		for _, s := range parts {
			size += len(s.text)
			if size > maxText {
				return nil, tooLarge()
			}
			switch {
			case n.Canvas:
				s.text = jsonEscaped(s.text)
			case s.start < n.Frontmatter.End && !l.Loose:
				s = front.escape(l, s)
			}
			splices = append(splices, s)
		}
	}
	if splices == nil {
		return n.Bytes(), nil
	}
	data, err := encode(spliced(n.Text, append(splices, front.quotes()...)...), n.Encoding)
	if err == nil {
		err = checkLinks(n, data, wanted)
	}
	if err != nil {
		return nil, err
	}
	return data, nil
}

func (c Retarget) address() string { return strings.TrimSuffix(c.Target+"#"+c.Anchor, "#") }

// splices spells the new target and anchor for the link's form.
func (c Retarget) splices(n *note.Note) (splices []splice, err error) {
	l := c.Link
	spell := func(span note.Span, text string) string {
		if l.Form == note.Wiki || l.Form == note.CanvasFile {
			return text
		}
		return destination(n, l, span, text)
	}
	breaksWiki := func(text, marks string) bool {
		return l.Form == note.Wiki && (strings.ContainsAny(text, marks) || strings.Contains(text, "]]") || strings.Contains(text, "[["))
	}
	if c.Target != l.Target {
		if breaksWiki(c.Target, "#|\r\n") {
			return nil, invalid(`the wikilink at line %d cannot lead to %q; choose a name without "#", "|", "[[" or "]]"`, l.Line, c.Target)
		}
		splices = append(splices, splice{l.TargetSpan.Start, l.TargetSpan.End, spell(l.TargetSpan, c.Target)})
	}
	if c.Anchor != l.Anchor {
		if l.Anchor == "" || breaksWiki(c.Anchor, "|\r\n") {
			return nil, invalid(`the link at line %d cannot lead to %q; choose a name without "|", "[[" or "]]"`, l.Line, c.address())
		}
		headings := strings.Split(c.Anchor, "#")
		for i, heading := range headings {
			headings[i] = spell(l.AnchorSpan, heading)
		}
		splices = append(splices, splice{l.AnchorSpan.Start, l.AnchorSpan.End, strings.Join(headings, "#")})
	}
	return splices, nil
}

// checkLinks refuses data unless it has n's links, changed only as wanted says.
func checkLinks(n *note.Note, data []byte, wanted map[note.Span]Retarget) error {
	parse := note.Parse
	if n.Canvas {
		parse = note.ParseCanvas
	}
	after := parse(data)
	links := slices.DeleteFunc(slices.Clone(n.Links), func(l note.Link) bool { return l.OfBase }) // a base checks its own
	for i, was := range links {
		want, changed := wanted[was.TargetSpan]
		if !changed {
			want = Retarget{Target: was.Target, Anchor: was.Anchor}
		}
		if i < len(after.Links) {
			l := after.Links[i]
			// A Markdown link's text may hold an image that was retargeted too.
			sameText := l.Text == was.Text || l.Form != note.Wiki && strings.ContainsAny(was.Text, "[<")
			if l.Target == want.Target && l.Form == was.Form && l.Anchor == want.Anchor && l.Embed == was.Embed && sameText {
				continue
			}
		}
		return invalid("the link at line %d would not be read as leading to %q; choose a name with less punctuation, or edit the link by hand", was.Line, want.address())
	}
	if len(after.Links) != len(links) || len(after.Properties) != len(n.Properties) || frontmatterProblem(n) == nil && frontmatterProblem(after) != nil {
		return invalid("a new link target would change how the text around it is read; choose a name with less punctuation, or edit the link by hand")
	}
	return nil
}

var (
	entity       = lazy.Regexp(`&#?\w+;`)
	encodedRune  = lazy.Regexp(`%[C-Fc-f][0-9A-Fa-f]%[89ABab]`)
	simpleParens = lazy.Regexp(`^([^()]|\([^()]*\))*$`)
)

// destination spells a target or an anchor for a link in Markdown or HTML,
// following the old one at span: spaces stay bare in <angle brackets> or where an
// attribute had them, and letters are encoded only if they were.
func destination(n *note.Note, l note.Link, span note.Span, target string) string {
	before := n.Text[:l.TargetSpan.Start]
	angled := strings.HasSuffix(before, "<") || n.Canvas && strings.EqualFold(before[max(len(before)-6, 0):], `\u003c`)
	unsafe := "%#?:<>[]\\\"|`$"
	if l.Form == note.HTML {
		unsafe += "'&=,"
		if !strings.Contains(n.Text[span.Start:span.End], " ") {
			unsafe += " "
		}
	} else if !angled {
		unsafe += " "
		if !simpleParens().MatchString(target) {
			unsafe += "()"
		}
	}
	if entity().MatchString(target) {
		unsafe += "&"
	}
	_, err := note.Encode(target, n.Encoding)
	asciiOnly := err != nil || encodedRune().MatchString(n.Text[span.Start:span.End])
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
