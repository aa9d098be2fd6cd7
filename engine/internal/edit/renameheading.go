package edit

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

// maxHeading bounds a new heading or block ID, which every link to it repeats.
const maxHeading = 1000

var (
	blockName     = lazy.Regexp(`^[A-Za-z0-9-]+$`)
	headingMarks  = lazy.Regexp(`^#{1,6}[ \t]+`)
	headingSuffix = lazy.Regexp(`(?: \{#\S+\})?(?:[ \t]\^[A-Za-z0-9-]+)?$`)
)

// RenameSection returns n's bytes with a heading or a block's ID renamed, and the
// trail for the links to it, none of which it changes.
func RenameSection(n *note.Note, section string, occurrence int, to string) ([]byte, *Trail, error) {
	to = strings.TrimSpace(to)
	if to == "" || len(to) > maxHeading || !utf8.ValidString(to) || strings.ContainsFunc(to, unicode.IsControl) {
		return nil, nil, invalid("%.100q cannot be a name; give one line of UTF-8, of at most %d bytes", to, maxHeading)
	}
	p, err := locate(n, section, occurrence)
	if err != nil {
		return nil, nil, err
	}
	var text string
	ids := map[string]string{}
	if p.blockID == "" {
		text, err = renameHeading(n, slices.IndexFunc(n.Headings, func(h note.Heading) bool { return h.Line == p.heading.Line }), to)
	} else {
		to = strings.TrimPrefix(to, "^")
		text, err = renameBlock(n, p, to)
		if first, _ := n.Find("^" + p.blockID); first.Line == p.heading.Line { // links lead to the first of repeats
			ids[strings.ToLower(p.blockID)] = to
		}
	}
	if err != nil {
		return nil, nil, err
	}
	data, err := encode(text, n.Encoding)
	if err != nil {
		return nil, nil, err
	}
	trail := inPlace(n, note.Parse(data))
	trail.ids = ids
	return data, trail, nil
}

func renameHeading(n *note.Note, i int, to string) (string, error) {
	h := n.Headings[i]
	if marks := headingMarks().FindString(to); marks != "" {
		if strings.Count(marks, "#") != h.Level {
			return "", invalid("the heading is of level %d, and renaming keeps that; give the new name without #", h.Level)
		}
		to = to[len(marks):]
	}
	if note.HeadingKey(to) == "" {
		return "", invalid("no link could name a heading %.100q; give it a letter or a digit", to)
	}
	if strings.Count(to, "%%")%2 == 1 || strings.Count(to, "<!--") > strings.Count(to, "-->") {
		return "", invalid("%.100q would leave a comment open; close it, or leave its mark out", to)
	}
	if inner := note.Parse([]byte("# " + to)); strings.Count(to, "[[") != strings.Count(to, "]]") || strings.Contains(to, "[[") && inner.Links == nil && !strings.Contains(to, "`") {
		return "", invalid("%.100q has a [[ or a ]] that is no link; take it out", to)
	}
	span := wordsOf(n, h)
	if headingSuffix().FindString(to) == "" { // links lead to an ID at its end, so that stays
		to += headingSuffix().FindString(h.Text)
	}
	key := note.HeadingKey(to)
	if k := slices.IndexFunc(n.Headings, func(o note.Heading) bool { return note.HeadingKey(o.Text) == key }); k >= 0 && key != note.HeadingKey(h.Text) {
		return "", invalid("the note has a heading %.100q at line %d already, and a link could not tell the two apart; choose another name", n.Headings[k].Text, n.Headings[k].Line)
	}
	s := splice{span.Start, span.End, to}
	if h.Text == "" {
		s.text = " " + to
	}
	text := spliced(n.Text, s)
	want := contentsOf(n.Text)
	want.headings[i] = to
	got := contentsOf(text)
	want.links, got.links = nil, nil
	if !want.equal(got) {
		underlined := lineStop(n.Text, h.Span.Start) < len(strings.TrimRight(n.Text[:h.Span.End], "\r\n"))
		if marked := note.Parse([]byte("# " + to)).Headings; underlined && len(marked) == 1 && marked[0].Text == to {
			return "", invalid("the heading is underlined, and %.100q would not be read as a heading above that line; write it as %.100q without the underline, and rename again", to, strings.Repeat("#", h.Level)+" "+h.Text)
		}
		return "", invalid("%.100q would not be read as just that heading; choose a name with less punctuation", to)
	}
	return text, nil
}

// wordsOf returns a heading's text, without the marks around or under it.
func wordsOf(n *note.Note, h note.Heading) note.Span {
	lines := strings.TrimRight(n.Text[h.Span.Start:h.Span.End], "\r\n")
	underline := lineStart(lines, len(lines))
	if underline == 0 {
		start := strings.IndexByte(lines, '#') + h.Level
		start += h.Span.Start + max(0, strings.Index(lines[start:], h.Text))
		return note.Span{Start: start, End: start + len(h.Text)}
	}
	lines = strings.TrimRight(lines[:underline], " \t\r\n")
	firstWord, _, _ := strings.Cut(h.Text, " ")
	return note.Span{Start: h.Span.Start + max(0, strings.Index(lines, firstWord)), End: h.Span.Start + len(lines)}
}

func renameBlock(n *note.Note, p place, to string) (string, error) {
	if !blockName().MatchString(to) {
		return "", invalid("%.100q cannot be a block's ID; use Latin letters, digits and dashes", to)
	}
	if other, taken := n.Find("^" + to); taken && !strings.EqualFold(to, p.blockID) {
		return "", invalid("the note has a block ^%s at line %d already; choose another ID", to, other.Line)
	}
	_, markup := note.ParseMarkup(n.Text)
	for _, id := range markup.BlockIDs {
		if n.Text[id.Span.Start+1:id.Span.End] == p.blockID && id.Span.End > p.text.Start {
			return spliced(n.Text, splice{id.Span.Start + 1, id.Span.End, to}), nil
		}
	}
	return "", invalid("the ID ^%s cannot be renamed where it stands; edit the text with the replace op", p.blockID)
}
