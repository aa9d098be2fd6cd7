package note

import (
	"html"
	"strings"
)

// attribute is one attribute of an HTML tag.
type attribute struct {
	tag, whole  Span
	name, value Span // the value is without its quotes
}

// tagEnd returns the offset after the opening or closing tag at start, or 0, and
// gives each attribute to visit, unless that is nil. Each later line of the tag
// may open with the markers of the quotes that it lies in.
func tagEnd(s string, start, quotes int, visit func(attribute)) int {
	tag, closing := strings.CutPrefix(s[start+1:], "/")
	n := elementName(tag)
	if n == 0 {
		return 0
	}
	for at := len(s) - len(tag) + n; ; {
		next := skipMargin(s, at, quotes)
		switch {
		case strings.HasPrefix(s[next:], ">"):
			return next + 1
		case closing:
			return 0
		case strings.HasPrefix(s[next:], "/>"):
			return next + 2
		case next == at:
			return 0
		}
		a, ok := readAttribute(s, next)
		if !ok {
			return 0
		}
		if at = a.whole.End; visit != nil {
			visit(a)
		}
	}
}

// skipMargin passes white space, and after each line end that many quote markers.
func skipMargin(s string, at, quotes int) int {
	for markers := 0; at < len(s); at++ {
		switch c := s[at]; {
		case isLineEnd(c):
			markers = quotes
		case c == '>' && markers > 0:
			markers--
		case !isBlank(c):
			return at
		}
	}
	return at
}

func readAttribute(s string, start int) (a attribute, ok bool) {
	at := start
	for at < len(s) && (isLetter(s[at]) || s[at] == '_' || s[at] == ':' || at > start && (isDigit(s[at]) || s[at] == '.' || s[at] == '-')) {
		at++
	}
	a.name, a.whole = Span{start, at}, Span{start, at}
	equals := skipWhite(s, at)
	if at == start || !strings.HasPrefix(s[equals:], "=") {
		return a, at > start
	}
	if at = skipWhite(s, equals+1); at == len(s) {
		return a, false
	}
	if quote := s[at]; quote == '"' || quote == '\'' {
		i := strings.IndexByte(s[at+1:], quote)
		a.value, a.whole.End = Span{at + 1, at + 1 + i}, at+i+2
		return a, i >= 0
	}
	i := strings.IndexAny(s[at:], " \t\r\n\"'=<>`")
	a.value, a.whole.End = Span{at, at + i}, at+i
	return a, i > 0
}

// addAttribute records the link that an attribute holds, or the name that it
// gives its element.
func (s *inlineScanner) addAttribute(a attribute) {
	value := a.value.trim(s.src)
	if value.empty() {
		return
	}
	element := s.src[a.tag.Start+1:]
	element = element[:elementName(element)]
	is := func(name string) bool { return strings.EqualFold(a.name.of(s.src), name) }
	switch {
	case is("href"):
		s.addLink(HTML, readDestination(s.src, value, false), "", a.whole, false)
	case is("src"), is("poster"), is("data") && strings.EqualFold(element, "object"):
		s.addLink(HTML, readDestination(s.src, value, false), "", a.whole, true)
	case is("srcset"):
		s.addSourceSet(value)
	case is("id"), is("name") && strings.EqualFold(element, "a"):
		add(s.parser, &s.note.Elements, a.tag.Start, Element{ID: html.UnescapeString(value.of(s.src)), Line: s.lines.at(a.tag.Start), Span: a.tag})
	}
}

// addSourceSet records each image of "a.png, b.png 2x". Its span is its address.
func (s *inlineScanner) addSourceSet(set Span) {
	src := s.src[:set.End]
	for at := set.Start; at < set.End; at++ {
		address := Span{skipWhite(src, at), 0}
		for at = address.Start; at < set.End && !isSpace(src[at]); {
			at++
		}
		address.End = address.Start + len(strings.TrimRight(src[address.Start:at], ","))
		s.addLink(HTML, readDestination(src, address, false), "", address, true)
		for address.End == at && at < set.End && src[at] != ',' { // its size
			at++
			address.End++
		}
	}
}
