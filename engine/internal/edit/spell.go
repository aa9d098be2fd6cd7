package edit

// This file spells what an editor offers to insert, as an edit would spell it.

import (
	"strings"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A Speller spells other targets and anchors for one link of a note.
type Speller struct {
	n     *note.Note
	link  note.Link
	front *scalars // nil unless the link is in a quoted property
}

// NewSpeller returns the speller for a link of n.
func NewSpeller(n *note.Note, link note.Link) Speller {
	s := Speller{n: n, link: link}
	if link.Span.Start < n.Frontmatter.End && !link.Loose {
		front := readScalars(n)
		if in, held := front.holding(link.Span); held && in.style != 0 {
			s.front = front
		}
	}
	return s
}

// A value starts after a key, a dash, or a list's bracket or comma, and ends with one of those or its line.
var (
	beforeValue = lazy.Regexp(`^[^"']*(?:[:=-]\s+|\[\s*)$|^[^"']*\[(?:[^"']|"[^"]*"|'[^']*')*,\s*$`)
	afterValue  = lazy.Regexp(`^\s*(?:$|[,\]#])`)
)

// LacksQuotes reports whether the link is a whole value in the frontmatter with no
// quotes around it, which Obsidian does not read as a link.
func (s Speller) LacksQuotes() bool {
	text, span := s.n.Text, s.link.Span
	if span.Start >= s.n.Frontmatter.End {
		return false
	}
	_, held := readScalars(s.n).holding(span)
	return !held && beforeValue().MatchString(text[lineStart(text, span.Start):span.Start]) && afterValue().MatchString(text[span.End:lineStop(text, span.End)])
}

// Target returns a target as it must be typed, and false if the link cannot hold it.
func (s Speller) Target(target string) (string, bool) {
	s.link.Target = ""
	return s.spell(Retarget{Link: s.link, Target: target, Anchor: s.link.Anchor})
}

// Anchor is Target for the anchor of a link that has one.
func (s Speller) Anchor(anchor string) (string, bool) {
	s.link.Anchor = "#"
	return s.spell(Retarget{Link: s.link, Target: s.link.Target, Anchor: anchor})
}

func (s Speller) spell(c Retarget) (string, bool) {
	parts, err := c.splices(s.n)
	if err != nil || len(parts) != 1 {
		return "", false
	}
	if s.front != nil {
		parts[0] = s.front.escape(s.link, parts[0])
	}
	return parts[0].text, true
}

// Label returns the "|text" that makes a wikilink show other words, or "" if it cannot hold them.
func (s Speller) Label(text string, inTable bool) string {
	if strings.ContainsAny(text, "|[]\r\n") {
		return ""
	}
	if s.front != nil {
		text = s.front.escape(s.link, splice{s.link.TargetSpan.End, s.link.TargetSpan.End, text}).text
	}
	if inTable {
		return `\|` + text
	}
	return "|" + text
}

// HeadingAnchors returns for each heading the shortest anchor that leads to it, or
// "" if none does. A Markdown link gets GitHub's.
func HeadingAnchors(n *note.Note, form note.LinkForm) []string {
	o, anchors := outlineOf(n), make([]string, len(n.Headings))
	for i := range anchors {
		tries := []string{o.anchors.Slug(i)}
		if form == note.Wiki {
			tries = append(o.paths(i), tries...)
		}
		for _, anchor := range tries {
			if o.leadsTo(anchor, i) {
				anchors[i] = anchor
				break
			}
		}
	}
	return anchors
}

// HeadingWords returns where the i-th heading's text is, without its marks.
func HeadingWords(n *note.Note, i int) note.Span { return wordsOf(n, n.Headings[i]) }

// SectionName returns the section and the occurrence by which a write names the i-th heading.
func SectionName(n *note.Note, i int) (section string, occurrence int) {
	h := n.Headings[i]
	section = strings.Repeat("#", h.Level) + " " + h.Text
	for _, p := range sectionsNamed(n, n.Sections(), section, func(s string) string { return s }) {
		if p.heading.Line <= h.Line {
			occurrence++
		}
	}
	return section, occurrence
}

// SpellKey returns a new property's key, with what parts it from its value.
func SpellKey(key string, toml bool) string {
	if toml {
		return strings.TrimSuffix(tomlPair(note.Property{Key: key, Value: stringValue("")}), `""`)
	}
	return yamlKey(key, false) + ": "
}

// SpellValue returns a scalar as a property must spell it.
func SpellValue(v note.Value, toml, inBrackets bool) string {
	if toml {
		return tomlValue(v)
	}
	return yamlInline(v, 0, inBrackets)
}

// IsTagsKey reports whether a property holds tags.
func IsTagsKey(key string) bool { return isTagsKey(key) }

// TagsIn returns where the tags are in a part of a tags property, without "#".
func TagsIn(n *note.Note, part note.Span) (spans []note.Span) {
	has := propertyTags(n)
	for _, m := range looseTag().FindAllStringIndex(n.Text[part.Start:part.End], -1) {
		if span := (note.Span{Start: part.Start + m[0], End: part.Start + m[1]}); has[name.Fold(n.Text[span.Start:span.End])] {
			spans = append(spans, span)
		}
	}
	return spans
}

// looseTag is a word among the punctuation of a list.
var looseTag = lazy.Regexp(`[^,\s\pZ\[\]"'#:=]+`)
