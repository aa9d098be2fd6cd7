package note

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// ShownText returns a heading's text as a reader sees it: links give their
// words, and images, HTML tags, emphasis, a block ID and a "{#id}" are left out.
func ShownText(heading string) string {
	if id := blockID(heading, Span{0, len(heading)}); id != "" {
		heading = heading[:strings.LastIndexByte(heading, '^')]
	}
	heading, _ = cutCustomID(heading)
	return strings.TrimSpace(withoutMarkup(heading, true))
}

// cutCustomID takes the "{#id}" of Pandoc, Hugo and others off a heading's end.
func cutCustomID(heading string) (text, id string) {
	if i := strings.LastIndex(heading, " {#"); i >= 0 && strings.HasSuffix(heading, "}") && !strings.Contains(heading[i+1:], " ") {
		return heading[:i], heading[i+len(" {#") : len(heading)-1]
	}
	return heading, ""
}

// headingSlug returns the anchor that GitHub gives a heading: its words in lower
// case, with a dash for each space and no other punctuation but "-" and "_".
func headingSlug(heading string) string {
	if _, id := cutCustomID(heading); id != "" {
		return id
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ' || r == '-':
			return '-'
		case unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc):
			return unicode.ToLower(r)
		}
		return -1
	}, withoutMarkup(heading, false))
}

// withoutMarkup returns the words of one line of Markdown. GitHub knows no
// wikilinks, so they stay as they are unless wiki is set.
func withoutMarkup(text string, wiki bool) string {
	if !strings.ContainsAny(text, "\\`<[&*_~") {
		return text
	}
	s := inlineScanner{parser: &parser{text: text}, src: text}
	out := make([]byte, 0, len(text))
	var openers []int // where in out each "[" is
	for at, next := 0, 0; at < len(text); at = next {
		next = at + 1
		shown := text[at:next]
		switch c := text[at]; c {
		case '\\':
			if next < len(text) && isPunctuation(text[next]) {
				shown, next = text[next:next+1], next+1
			}
		case '`':
			next = s.codeSpan(at)
			shown = strings.Trim(text[at:next], "`")
		case '<':
			if next = s.html(at, nil); autolink(text[at:]) > 0 {
				shown = text[at+1 : next-1]
			} else if next > at+1 {
				shown = ""
			}
		case '&':
			next = at + max(1, entityLength(text[at:]))
			shown = decodeEntity(text[at:next])
		case '*', '_', '~':
			next = at + run(text[at:], c)
			if shown = text[at:next]; isEmphasis(text, Span{at, next}) {
				shown = ""
			}
		case '[':
			if end := wikiEnd(text, at); end == 0 {
				openers = append(openers, len(out))
			} else if shown, next = text[at:end], end; wiki {
				shown = shown[strings.IndexByte(shown, '|')+1:]
				shown = strings.TrimSuffix(strings.TrimPrefix(shown, "[["), "]]")
			}
		case ']':
			if len(openers) == 0 {
				break
			}
			opener := openers[len(openers)-1]
			openers = openers[:len(openers)-1]
			if _, end := inlineDestination(text, next); max(end, labelEnd(text, next)) > 0 {
				shown, next = "", max(end, labelEnd(text, next))
				if opener > 0 && out[opener-1] == '!' {
					out = out[:opener-1]
				} else if len(out)-opener <= maxLabel { // or nested links would be moved again and again
					out = append(out[:opener], out[opener+1:]...)
				}
			}
		}
		out = append(out, shown...)
	}
	return string(out)
}

// isEmphasis reports whether a run of "*", "_" or "~" opens or closes emphasis.
// An underscore does so only at the edge of a word, and with another to pair.
func isEmphasis(text string, marks Span) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:marks.Start])
	after, _ := utf8.DecodeRuneInString(text[marks.End:])
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	if text[marks.Start] != '_' {
		return !unicode.IsSpace(before) || !unicode.IsSpace(after)
	}
	const reach = 256 // of the search for the other, which keeps a long line linear
	if inWord(before) {
		return !inWord(after) && strings.Contains(" "+text[max(0, marks.Start-reach):marks.Start], " _")
	}
	return inWord(after) && strings.Contains(text[marks.End:min(len(text), marks.End+reach)]+" ", "_ ")
}
