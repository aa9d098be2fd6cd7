package note

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// maxFieldKey bounds the search back from a "::" for the start of its key.
const maxFieldKey = 200

// scanFields records the inline fields in one block's text, as Dataview reads
// them: each "[key:: value]" and "(key:: value)", or if a line has none, the line
// itself as "key:: value". Code, math, HTML tags and wikilinks hold none.
func (p *parser) scanFields(block inline) {
	if !strings.Contains(block.of(p.text), "::") {
		return
	}
	s := inlineScanner{parser: p, src: p.text[:block.End], start: block.Start}
	for at := block.Start; at < block.End; {
		at = skipSpace(s.src, s.fieldsOfLine(at, block.item && at == block.Start))
	}
}

// fieldsOfLine reads from start to the end of a line, and returns that offset.
func (s *inlineScanner) fieldsOfLine(start int, item bool) int {
	src, found := s.src, len(s.note.Fields)
	opener, first := -1, -1 // the last bracket that opened, and the line's first "::"
	var key string          // of the field in brackets that is open
	var value, depth int    // where its value starts, and how many of its brackets are open
	at := start
	for at < len(src) && !isLineEnd(src[at]) {
		next := at + 1
		switch c := src[at]; {
		case c == '\\' && next < len(src) && isPunctuation(src[next]):
			next++
		case c == '`':
			next = s.codeSpan(at)
		case c == '$':
			next = s.math(at)
		case c == '<':
			next = s.html(at, nil)
		case c == '[' && wikiEnd(src, at) > 0:
			next = wikiEnd(src, at)
		case depth > 0 && c == src[opener]:
			depth++
		case depth > 0 && (c == ']' && src[opener] == '[' || c == ')' && src[opener] == '('):
			if depth--; depth == 0 {
				s.addField(key, Span{value, at})
				opener = -1
			}
		case depth > 0:
		case c == '[' || c == '(':
			opener = at
		case strings.HasPrefix(src[at:], "::"):
			if next++; first < 0 {
				first = at
			}
			if opener >= 0 {
				if key = fieldKey(src[opener+1 : at]); key != "" {
					value, depth = next, 1
				}
			}
		}
		at = next
	}
	if first >= 0 && len(s.note.Fields) == found {
		before := src[start:first]
		if box, rest, ok := strings.Cut(before, "] "); ok && item && strings.HasPrefix(box, "[") && len([]rune(box)) == 2 {
			before = rest
		}
		if key := fieldKey(before); key != "" {
			value := Span{first + 2, at}
			if id := blockID(src, value); id != "" {
				value.End = value.trim(src).End - len(id) - 1
			}
			s.addField(key, value)
		}
	}
	return at
}

func (s *inlineScanner) addField(key string, value Span) {
	span := Span{value.Start - len("::"), value.End}.trim(s.src)
	add(s.parser, &s.note.Fields, value.Start, Field{Key: key, Value: value.trim(s.src).of(s.src), Line: s.lines.at(span.Start), Span: span})
}

// Typed returns the field's value as a property's would be: a number, a date, a
// boolean, nothing or text.
func (f Field) Typed() Value { return scalar(&yaml.Node{Value: f.Value}) }

// fieldKey returns the key that s spells, without its emphasis, or "" if it is
// more than words.
func fieldKey(s string) string {
	if len(s) > maxFieldKey {
		return ""
	}
	s = strings.Trim(s, " \t*_~=%")
	if strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && !unicode.IsDigit(r) && !isTagRune(r) }) {
		return ""
	}
	return s
}
