package note

import (
	"html"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/name"
)

const (
	maxTarget = 4096 // no path is longer
	maxLabel  = 999  // CommonMark's limit
	maxParens = 32   // nested in a destination
)

// destination is where a link leads. It is zero for a URL.
type destination struct {
	target, anchor   string
	span, anchorSpan Span // as typed
}

// definition is a `[label]: destination`.
type definition struct {
	destination
	whole Span // from its "[" through its destination
	used  bool
}

// addLink records a link whose span starts at its "[", if it has one.
func (p *parser) addLink(form LinkForm, to destination, text string, span Span, embed bool) {
	if to.target == "" && to.anchor == "" {
		return
	}
	if embed && form != HTML && form != CanvasFile {
		span.Start--
	}
	if to.anchor == "" {
		to.anchorSpan = Span{to.span.End, to.span.End}
	}
	add(p, &p.note.Links, span.Start, Link{
		Form: form, Target: to.target, Anchor: to.anchor, Text: text, Type: LinksTo,
		Embed: embed, Line: p.lines.at(span.Start), Span: span, TargetSpan: to.span, AnchorSpan: to.anchorSpan,
		Commented: p.commented(span.Start),
	})
}

// wikiEnd returns the offset after the "[[…]]" at start, or 0. It lies on one
// line, and holds no other "[[".
func wikiEnd(s string, start int) int {
	if !strings.HasPrefix(s[start:], "[[") {
		return 0
	}
	open := false // a single "[" inside, as in [[Plan [v2]]]
	for at := start + 2; at+1 < len(s); at++ {
		switch s[at] {
		case '\r', '\n':
			return 0
		case '[':
			if s[at-1] == '[' {
				return 0
			}
			open = true
		case ']':
			if s[at+1] == ']' && (!open || !strings.HasPrefix(s[at:], "]]]")) {
				return at + 2
			}
			open = false
		}
	}
	return 0
}

func (p *parser) addWikiLink(span Span, embed bool) {
	inner, text, piped := strings.Cut(p.text[span.Start+2:span.End-2], "|")
	if piped {
		inner = strings.TrimSuffix(inner, `\`)
	}
	if len(inner) > maxTarget || hasScheme(inner) && strings.HasPrefix(inner[strings.IndexByte(inner, ':'):], "://") {
		return
	}
	target, anchor, _ := strings.Cut(inner, "#")
	to := destination{anchor: strings.Trim(anchor, " \t"), span: Span{span.Start + 2, span.Start + 2 + len(target)}.trim(p.text)}
	to.target = to.span.of(p.text)
	if end := span.Start + 2 + len(inner); anchor != "" {
		to.anchorSpan = Span{end - len(anchor), end}.trim(p.text)
	}
	p.addLink(Wiki, to, strings.Trim(text, " \t"), span, embed)
}

// hasScheme reports whether s starts as a URL does.
func hasScheme(s string) bool {
	for i := 0; i < len(s) && i <= 32; i++ {
		if c := s[i]; !isLetter(c) && (i == 0 || !isDigit(c) && c != '+' && c != '-' && c != '.') {
			return c == ':' && i > 0
		}
	}
	return false
}

// skipSpace passes white space in a paragraph, and with each line end the quote
// markers that open the next line.
func skipSpace(s string, at int) int {
	if at = skipBlanks(s, at); at < len(s) && isLineEnd(s[at]) {
		for at < len(s) && (isSpace(s[at]) || s[at] == '>') {
			at++
		}
	}
	return at
}

// inlineDestination reads `(destination "title")` at an offset, and returns the
// offset after it, or 0.
func inlineDestination(s string, at int) (destination, int) {
	if !strings.HasPrefix(s[at:], "(") {
		return destination{}, 0
	}
	span, end := destinationSpan(s, skipSpace(s, at+1))
	if end == 0 {
		return destination{}, 0
	}
	if at = skipSpace(s, end); at > end {
		if after := titleEnd(s, at); after > 0 {
			at = skipSpace(s, after)
		}
	}
	if !strings.HasPrefix(s[at:], ")") {
		return destination{}, 0
	}
	return newDestination(s, span), at + 1
}

// destinationSpan returns the destination at start without its angle brackets,
// and the offset after it, or 0.
func destinationSpan(s string, start int) (Span, int) {
	if strings.HasPrefix(s[start:], "[[") {
		return Span{}, 0 // a wiki link, which counts by itself
	}
	if strings.HasPrefix(s[start:], "<") {
		end := indexUnescaped(s, start+1, "<>\r\n")
		if end < 0 || s[end] != '>' {
			return Span{}, 0
		}
		return Span{start + 1, end}.trim(s), end + 1
	}
	at, depth := start, 0
	for ; at < len(s) && s[at] > ' ' && (s[at] != ')' || depth > 0); at++ {
		switch s[at] {
		case '\\':
			if at+1 < len(s) && isPunctuation(s[at+1]) {
				at++
			}
		case '(':
			if depth++; depth > maxParens {
				return Span{}, 0
			}
		case ')':
			depth--
		}
	}
	if depth > 0 {
		return Span{}, 0
	}
	return Span{start, at}, at
}

// titleEnd returns the offset after the link title at start, or 0.
func titleEnd(s string, start int) int {
	if start == len(s) {
		return 0
	}
	switch s[start] {
	case '"', '\'':
		return indexUnescaped(s, start+1, s[start:start+1]) + 1
	case '(':
		if end := indexUnescaped(s, start+1, "()"); end >= 0 && s[end] == ')' {
			return end + 1
		}
	}
	return 0
}

// indexUnescaped returns the offset of the first of chars that no backslash takes, or -1.
func indexUnescaped(s string, at int, chars string) int {
	for ; at < len(s); at++ {
		if s[at] == '\\' && at+1 < len(s) && isPunctuation(s[at+1]) {
			at++
		} else if !isLetter(s[at]) && strings.IndexByte(chars, s[at]) >= 0 {
			return at
		}
	}
	return -1
}

func newDestination(s string, span Span) destination { return readDestination(s, span, true) }

// readDestination splits an address into its target and its anchor. Backslashes
// escape in Markdown, and not in HTML.
func readDestination(s string, span Span, backslashes bool) destination {
	typed := span.of(s)
	if len(typed) > maxTarget || IsURL(typed) {
		return destination{}
	}
	var anchor Span
	for i := range len(typed) {
		if typed[i] == '#' && (i == 0 || (typed[i-1] != '\\' || !backslashes) && entityLength(typed[i-1:]) == 0) {
			anchor, span.End = Span{span.Start + i + 1, span.End}, span.Start+i
			break
		}
	}
	span.End -= queryLength(span.of(s))
	span = span.trim(s)
	return destination{target: decode(span.of(s), backslashes), anchor: decode(anchor.of(s), backslashes), span: span, anchorSpan: anchor.trim(s)}
}

// queryLength returns the length of the "?raw=true" that an address ends in, or
// 0. Any other question mark is a part of a name, as in "Why?.md".
func queryLength(address string) int {
	file, query, _ := strings.Cut(address, "?")
	if !strings.Contains(query, "=") || !strings.Contains(name.Base(file), ".") || name.IsNote(query) {
		return 0
	}
	return len(query) + 1
}

// decode reads entities, percent signs and, if asked, backslashes. A "%" that
// starts no escape, as in "50%.md", stays.
func decode(s string, backslashes bool) string {
	if !strings.ContainsAny(s, `\&%`) {
		return s
	}
	decoded := make([]byte, 0, len(s))
	for at := 0; at < len(s); at++ {
		c := s[at]
		if c == '\\' && backslashes && at+1 < len(s) && isPunctuation(s[at+1]) {
			at++
			c = s[at]
		} else if n := entityLength(s[at:]); n > 0 {
			decoded = append(decoded, decodeEntity(s[at:at+n])...)
			at += n - 1
			continue
		} else if c == '%' && at+2 < len(s) {
			if b, err := strconv.ParseUint(s[at+1:at+3], 16, 8); err == nil {
				at, c = at+2, byte(b)
			}
		}
		decoded = append(decoded, c)
	}
	if !utf8.Valid(decoded) {
		return s
	}
	return string(decoded)
}

// entityLength returns the length of the "&name;" or "&#12;" at the start of s, or 0.
func entityLength(s string) int {
	if s[0] != '&' {
		return 0
	}
	for i := 1; i < len(s) && i < 34; i++ {
		if s[i] == ';' && i > 2 {
			return i + 1
		}
		if !isLetter(s[i]) && !isDigit(s[i]) && (i > 1 || s[i] != '#') {
			break
		}
	}
	return 0
}

func decodeEntity(entity string) string {
	// Browsers also read the "&not" of "&notes;", which Markdown does not.
	if s := html.UnescapeString(entity); s == ";" || !strings.HasSuffix(s, ";") {
		return s
	}
	return entity
}

// labelEnd returns the offset after the "[label]" at start, or 0.
func labelEnd(s string, start int) int {
	if !strings.HasPrefix(s[start:], "[") {
		return 0
	}
	if end := indexUnescaped(s, start+1, "[]"); end >= 0 && s[end] == ']' && end-start-1 <= maxLabel {
		return end + 1
	}
	return 0
}

func labelKey(label string) string {
	return name.Fold(strings.Join(strings.Fields(joinLines(label)), " "))
}

// definition reads the `[label]: destination "title"` that a paragraph starts
// with, and returns the offset at which its last line ends, or 0.
func (p *parser) definition(paragraph Span) int {
	s := p.text[:paragraph.End]
	colon := labelEnd(s, paragraph.Start)
	if colon == 0 || !strings.HasPrefix(s[colon:], ":") || s[paragraph.Start+1] == '^' { // a footnote, nested too deeply to be one
		return 0
	}
	key, start := labelKey(s[paragraph.Start+1:colon-1]), skipSpace(s, colon+1)
	span, end := destinationSpan(s, start)
	if key == "" || end <= start {
		return 0
	}
	whole := Span{paragraph.Start, end}
	endsLine := func(at int) bool {
		at = skipBlanks(s, at)
		return at == len(s) || isLineEnd(s[at])
	}
	if title := skipSpace(s, end); title > end {
		if after := titleEnd(s, title); after > 0 && endsLine(after) {
			end = after
		}
	}
	if !endsLine(end) {
		return 0
	}
	if p.definitions == nil {
		p.definitions = map[string]*definition{}
	}
	d := &definition{destination: newDestination(s, span), whole: whole}
	if add(p, &p.defined, whole.Start, d); p.definitions[key] == nil {
		p.definitions[key] = d
	}
	return end
}

// addUnusedDefinitions makes a link of each definition that no link stands for.
// Foam and others write one for every wikilink, for renderers that know none.
func (p *parser) addUnusedDefinitions() {
	for _, d := range p.defined {
		if !d.used {
			p.addLink(Definition, d.destination, "", d.whole, false)
		}
	}
}

// reference looks up the link whose "[text]" ends at an offset, and returns the
// offset after the link, or 0.
func (p *parser) reference(s, text string, at int) (destination, int) {
	if p.definitions == nil {
		return destination{}, 0
	}
	label := text
	if end := labelEnd(s, at); end > 0 {
		if named := s[at+1 : end-1]; strings.TrimSpace(named) != "" {
			label = named
		}
		at = end
	}
	if len(label) <= maxLabel && indexUnescaped(label, 0, "[") < 0 {
		if d := p.definitions[labelKey(label)]; d != nil {
			d.used = true
			return d.destination, at
		}
	}
	return destination{}, 0
}
