package note

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// bareAddress finds a URL or a mail address that is typed with no brackets.
var bareAddress = lazy.Regexp(`(?:[A-Za-z][A-Za-z0-9+.-]*://|\bwww\.|[\w.+-]+@\w)\S*`)

// Prose returns, in order, the stretches of a note that are plain words: its
// properties' values and its body, without links, addresses, tags, block IDs,
// code, math and HTML tags. A link could be made of any part of one.
func Prose(text string) []Span {
	p := textParser(&Note{Text: text})
	p.markup = new(Markup)
	n := p.parse()
	words := p.propertyValues()
	for _, in := range p.inlines {
		words = append(words, in.Span)
	}
	var others []Span
	for _, span := range words {
		others = append(others, p.notWords(span)...)
		for _, at := range bareAddress().FindAllStringIndex(span.of(text), -1) {
			others = append(others, Span{span.Start + at[0], span.Start + at[1]})
		}
	}
	for _, tag := range n.BodyTags {
		others = append(others, tag.Span)
	}
	for _, id := range p.markup.BlockIDs {
		others = append(others, id.Span)
	}
	return subtract(words, others)
}

// propertyValues returns what follows each key, but for the keys whose values are
// names that nothing could link from.
func (p *parser) propertyValues() (values []Span) {
	keys := keysOf(p.note.Properties, p.markup.Keys)
	for i, key := range keys {
		if key.Span.empty() || slices.Contains([]string{"permalink", "tags", "tag"}, strings.ToLower(key.Name)) {
			continue
		}
		end := p.note.Frontmatter.End
		if i+1 < len(keys) {
			end = max(key.Span.End, keys[i+1].Span.Start)
		}
		values = append(values, Span{key.Span.End, end})
	}
	return values
}

// notWords returns the links of any kind, the code, the math and the HTML in one block's text.
func (p *parser) notWords(block Span) (spans []Span) {
	s := inlineScanner{parser: p, src: p.text[:block.End], start: block.Start}
	var opened []int
	for at := block.Start; at < block.End; {
		start, next := at, at+1
		switch s.src[at] {
		case '\\':
			if next < block.End && isPunctuation(s.src[next]) {
				next++
			}
		case '`':
			next = s.codeSpan(at)
		case '$':
			next = s.math(at)
		case '<':
			next = s.html(at, nil)
		case '[':
			if end := wikiEnd(s.src, at); end > 0 {
				next = end
			} else {
				opened = append(opened, at)
			}
		case ']':
			if last := len(opened) - 1; last >= 0 {
				if end := p.linkEnd(s.src, opened[last], at); end > 0 {
					start, next = opened[last], end
				}
				opened = opened[:last]
			}
		}
		if next > start+1 {
			spans = append(spans, Span{start, next})
		}
		at = next
	}
	return spans
}

// linkEnd returns the offset after the link or the footnote's mark whose brackets
// are at open and shut, or 0 if they make neither.
func (p *parser) linkEnd(src string, open, shut int) int {
	if _, end := inlineDestination(src, shut+1); end > 0 {
		return end
	}
	if src[open+1] == '^' {
		return shut + 1
	}
	_, end := p.reference(src, src[open+1:shut], shut+1)
	return end
}

// subtract returns what is left of spans, which are in order, without holes.
func subtract(spans, holes []Span) (left []Span) {
	slices.SortFunc(holes, func(a, b Span) int { return a.Start - b.Start })
	for _, span := range spans {
		for ; len(holes) > 0 && holes[0].Start < span.End; holes = holes[1:] {
			if holes[0].Start > span.Start {
				left = append(left, Span{span.Start, holes[0].Start})
			}
			span.Start = max(span.Start, holes[0].End)
		}
		if span.Start < span.End {
			left = append(left, span)
		}
	}
	return left
}
