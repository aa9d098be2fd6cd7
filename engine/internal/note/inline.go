package note

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxBrackets is how many unclosed "[" are remembered.
const maxBrackets = 16

// inlineMarks are the bytes at which something other than text can start.
var inlineMarks = [256]bool{'\\': true, '`': true, '$': true, '<': true, '[': true, ']': true, '#': true}

// bracket is a "[" that may turn out to open a link.
type bracket struct {
	at     int
	image  bool
	inside bool // a link lies within it, so it cannot be one
}

// inlineScanner finds the links and tags in one block's text, in one pass. Any
// search for a closing mark that fails is remembered, and so is not repeated.
type inlineScanner struct {
	*parser
	src     string // the text up to the end of the block
	start   int
	escaped int // offset of the last character that a backslash took

	brackets [maxBrackets]bracket
	open     int

	lastBackticks          map[int]int // for each length, where the last run of it starts
	noComments, noEquation bool
}

func (p *parser) scanInline(block Span) {
	s := inlineScanner{parser: p, src: p.text[:block.End], start: block.Start, escaped: -1}
	for src, at := s.src, block.Start; at < len(src); {
		if !inlineMarks[src[at]] {
			at++
			continue
		}
		switch src[at] {
		case '\\':
			if at++; at < len(src) && isPunctuation(src[at]) {
				s.escaped = at
				at++
			}
		case '`':
			at = s.codeSpan(at)
		case '$':
			at = s.math(at)
		case '<':
			at = s.html(at, s.addAttribute)
		case '[':
			at = s.openBracket(at)
		case ']':
			at = s.closeBracket(at)
		case '#':
			at = s.tag(at)
		}
	}
}

// Each method below is given the offset of its mark, and returns the offset at
// which to go on.

func (s *inlineScanner) codeSpan(at int) int {
	length := run(s.src[at:], '`')
	after := at + length
	if s.lastBackticks != nil && s.lastBackticks[length] < after {
		return after
	}
	for start, n := nextBackticks(s.src, after); n > 0; start, n = nextBackticks(s.src, start+n) {
		if n == length {
			return start + n
		}
	}
	s.lastBackticks = map[int]int{}
	for start, n := nextBackticks(s.src, after); n > 0; start, n = nextBackticks(s.src, start+n) {
		s.lastBackticks[n] = start
	}
	return after
}

func nextBackticks(s string, from int) (start, length int) {
	i := strings.IndexByte(s[from:], '`')
	if i < 0 {
		return 0, 0
	}
	return from + i, run(s[from+i:], '`')
}

// math passes "$$…$$", or "$…$" within a line. So that prices stay text, the
// single form has no space inside either mark and no digit after it.
func (s *inlineScanner) math(at int) int {
	src := s.src
	if strings.HasPrefix(src[at:], "$$") {
		if !s.noEquation {
			if i := strings.Index(src[at+2:], "$$"); i >= 0 {
				return at + i + 4
			}
			s.noEquation = true
		}
		return at + 2
	}
	if at+1 == len(src) || isSpace(src[at+1]) {
		return at + 1
	}
	for end := at + 1; end < len(src) && !isLineEnd(src[end]) && src[end] != '`'; end++ {
		if src[end] == '\\' && end+1 < len(src) && isPunctuation(src[end+1]) {
			end++
		} else if src[end] == '$' {
			if isSpace(src[end-1]) || end+1 < len(src) && isDigit(src[end+1]) {
				break
			}
			return end + 1
		}
	}
	return at + 1
}

// html passes a comment, a tag or an autolink. found, unless nil, is given each
// attribute of a tag.
func (s *inlineScanner) html(at int, found func(attribute)) int {
	rest := s.src[at:]
	if strings.HasPrefix(rest, "<!--") && !s.noComments {
		if i := strings.Index(rest[2:], "-->"); i >= 0 {
			return at + i + 5
		}
		s.noComments = true
	}
	if end := tagEnd(s.src, at, s.quoteDepth, nil); end > 0 {
		if found != nil {
			tagEnd(s.src, at, s.quoteDepth, func(a attribute) {
				a.tag = Span{at, end}
				found(a)
			})
		}
		return end
	}
	return at + max(1, autolink(rest))
}

func (s *inlineScanner) openBracket(at int) int {
	image := at > s.start && s.src[at-1] == '!' && s.escaped != at-1
	if end := wikiEnd(s.src, at); end > 0 {
		s.addWikiLink(Span{at, end}, image)
		return end
	}
	if s.open == maxBrackets {
		s.open = copy(s.brackets[:], s.brackets[1:])
	}
	s.brackets[s.open] = bracket{at: at, image: image}
	s.open++
	return at + 1
}

func (s *inlineScanner) closeBracket(at int) int {
	if s.open == 0 {
		return at + 1
	}
	s.open--
	opener := s.brackets[s.open]
	if opener.inside && !opener.image {
		return at + 1
	}
	text := s.src[opener.at+1 : at]
	form := Markdown
	to, end := inlineDestination(s.src, at+1)
	if end == 0 {
		form = Reference
		if to, end = s.reference(s.src, text, at+1); end == 0 {
			return at + 1
		}
	}
	if !opener.image {
		for i := range s.open {
			s.brackets[i].inside = true
		}
	}
	s.addLink(form, to, text, Span{opener.at, end}, opener.image)
	return end
}

func (s *inlineScanner) tag(at int) int {
	n := 0
	if s.startsWord(at) {
		n = TagLength(s.src[at+1:])
	} else if end := s.emphasisEnd(at); end > at {
		n = TagLength(s.src[at+1 : end]) // a closing "_" could be part of a tag
	}
	if n > 0 {
		span := Span{at + 1, at + 1 + n}
		add(s.parser, &s.note.BodyTags, at, Tag{Name: span.of(s.src), Line: s.lines.at(at), Span: span})
	}
	return at + 1 + n
}

// emphasisEnd returns where the text of an emphasis, a highlight or a strikethrough that
// starts at at ends, or else 0. Its mark must start a word, and be closed.
func (s *inlineScanner) emphasisEnd(at int) int {
	before := s.src[s.start:at]
	opening := len(strings.TrimRight(before, "*_=~"))
	if opening == len(before) || !s.startsWord(s.start+opening) {
		return 0
	}
	last := before[len(before)-1:]
	mark := before[len(strings.TrimRight(before, last)):]
	if len(mark) > 3 || (last == "=" || last == "~") && len(mark) != 2 {
		return 0
	}
	// The search ends at the next mark that is not inside a word, so all of them together are one pass.
	for from := at; ; {
		found := strings.Index(s.src[from:], mark)
		if found < 0 || isSpace(s.src[from+found-1]) {
			return 0
		}
		from += found + len(mark)
		if next, _ := utf8.DecodeRuneInString(s.src[from:]); last != "_" || !unicode.IsLetter(next) && !unicode.IsNumber(next) {
			return from - len(mark)
		}
	}
}

// startsWord reports whether at follows white space, or starts a line's text or a cell.
func (s *inlineScanner) startsWord(at int) bool {
	if r, _ := utf8.DecodeLastRuneInString(s.src[:at]); at == 0 || unicode.IsSpace(r) {
		return true
	}
	if s.inRow && s.src[at-1] == '|' && s.escaped != at-1 {
		return true
	}
	before := strings.TrimRight(s.src[:at], "> \t")
	return before == "" || isLineEnd(before[len(before)-1]) || at == s.start && s.src[at-1] == '>' && len(before) < at-1
}

// TagLength returns the length of the tag that s, the text after a "#", starts
// with, or 0 if that is no tag.
func TagLength(s string) int {
	length, digits := len(s), true
	for i, r := range s {
		if unicode.IsDigit(r) {
			continue
		}
		if !isTagRune(r) {
			length = i
			break
		}
		digits = false
	}
	if digits {
		return 0
	}
	return length
}

func isTagRune(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || r == '_' || r == '-' || r == '/'
	}
	const nonJoiner, joiner = 0x200c, 0x200d
	return unicode.IsLetter(r) || unicode.IsMark(r) || unicode.IsNumber(r) || r == nonJoiner || r == joiner ||
		r >= 0x2190 && r < 0x2c00 && unicode.Is(unicode.So, r) || // the older emoji
		r >= 0x1f000 && r < 0x1fb00 || r >= 0xe0020 && r < 0xe0080 // the rest, and regional flags' letters
}
