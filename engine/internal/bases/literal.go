package bases

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/syncd/syncd/engine/internal/lazy"
)

// A dot belongs to a number only before a digit, so that 5.isEmpty() is a call.
var numberLiteral = lazy.Regexp(`^\d*(\.\d+)?([eE][+-]?\d+)?`)

func (p *parser) number() float64 {
	text := numberLiteral().FindString(p.text[p.at:])
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		p.fail(p.at, "the number %.20s is too large", text)
	}
	p.at += len(text)
	return n
}

func (p *parser) quoted() string {
	text, offsets, closed := unquote(p.text[p.at:])
	if !closed {
		p.fail(p.at, "this quote is never closed")
	}
	p.at += offsets[len(text)] + 1
	return text
}

// unquote reads the quoted text that s starts with. offsets has where each of its
// bytes is in s, and then where the closing quote is.
func unquote(s string) (_ string, offsets []int, closed bool) {
	var text []byte
	for at := 1; at < len(s); {
		if s[at] == s[0] {
			return string(text), append(offsets, at), true
		}
		meant, spelled := s[at:at+1], 1
		if s[at] == '\\' && at+1 < len(s) {
			meant, spelled = unescape(s[at:])
		}
		for range len(meant) {
			offsets = append(offsets, at)
		}
		text, at = append(text, meant...), at+spelled
	}
	return "", nil, false
}

// unescape reads the escape that s starts with, as JavaScript does.
func unescape(s string) (meant string, spelled int) {
	var units []uint16
	for rest := s; len(rest) >= 6 && rest[:2] == `\u`; rest = rest[6:] {
		unit, err := strconv.ParseUint(rest[2:6], 16, 16)
		if err != nil {
			break
		}
		units = append(units, uint16(unit))
	}
	if len(units) > 0 {
		return string(utf16.Decode(units)), 6 * len(units)
	}
	if i := strings.IndexByte("nrtbf", s[1]); i >= 0 {
		return "\n\r\t\b\f"[i : i+1], 2
	}
	return s[1:2], 2
}

// escape spells text for the inside of a quote.
func escape(text string, quote byte) string {
	return strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`, string(quote), `\`+string(quote)).Replace(text)
}

// A pattern is a regular expression.
type pattern struct {
	*regexp.Regexp
	written string
	global  bool
	size    int // of its program
}

// unicodeEscape matches JavaScript's \u00e9, or else an escaped backslash.
var unicodeEscape = lazy.Regexp(`\\\\|\\u([0-9a-fA-F]{4}|\{[0-9a-fA-F]+\})`)

func (p *parser) pattern() *pattern {
	start, inClass := p.at, false
	for p.at++; p.at < len(p.text) && (inClass || p.text[p.at] != '/'); p.at++ {
		if c := p.text[p.at]; c == '\\' {
			p.at++
		} else if c == '[' || c == ']' {
			inClass = c == '['
		}
	}
	if p.at >= len(p.text) {
		p.fail(start, "this regular expression has no closing /")
	}
	source := unicodeEscape().ReplaceAllStringFunc(p.text[start+1:p.at], func(s string) string {
		if s == `\\` {
			return s
		}
		return `\x{` + strings.Trim(s[2:], "{}") + `}`
	})
	p.at++
	flags := p.word()
	for _, flag := range flags {
		if strings.ContainsRune("ims", flag) {
			source = "(?" + string(flag) + ")" + source
		} else if flag != 'g' && flag != 'u' {
			p.fail(start, "a regular expression's flags are g, i, m, s and u, and not %c", flag)
		}
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		p.fail(start, "%v; lookarounds and backreferences are not available", err)
	}
	size := patternSize(tree)
	if size > 100*(p.at-start)+2000 {
		p.fail(start, "this regular expression repeats too much; use smaller counts")
	}
	return &pattern{Regexp: regexp.MustCompile(source), written: p.text[start:p.at], global: strings.Contains(flags, "g"), size: size}
}

func patternSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += patternSize(sub)
	}
	return size * max(1, tree.Min, tree.Max)
}
