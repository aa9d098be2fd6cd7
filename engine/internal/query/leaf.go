package query

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/analyze"
	"github.com/syncd/syncd/engine/internal/note"
)

// maxRegexSize bounds a query's regexes with their repeats written out, and so
// what they can cost for each byte of text.
const maxRegexSize = 10_000

// HasWords reports whether the field matches words rather than whole strings.
func (f Field) HasWords() bool { return f <= Title || f == Value }

func (p *parser) leaf(s setting) (*Node, error) {
	n := &Node{Op: Word, Field: s.field, Cased: s.cased, Start: p.pos}
	var ok bool
	if n.Text, ok = p.regex(s); ok {
		n.Op, n.End = Regex, p.pos
		return n, p.compile(n)
	}
	if n.Text, ok = p.quoted(); ok {
		n.Op = Phrase
	} else if n.Text, ok = p.wikilink(); ok {
		n.Op = Phrase
	} else {
		n.Text = p.bare()
		n.readSuffix()
	}
	if n.End = p.pos; s.field == Value && (n.Op == Word || n.Op == Phrase) {
		p.readTime(n)
	}
	switch {
	case strings.TrimSpace(n.Text) == "":
		return nil, nil
	case s.field == Tag && n.Op != Prefix:
		return n.eachTag(), nil
	case !s.field.HasWords() || len(analyze.Words(n.Text)) > 0:
		return n, nil
	case n.Op != Phrase:
		return nil, nil
	}
	// Quoted punctuation has no words to match, so it is looked for as it stands.
	n.Op, n.Text = Regex, regexp.QuoteMeta(strings.ToValidUTF8(n.Text, "\uFFFD"))
	return n, p.compile(n)
}

// eachTag reads tag:a,b and tag:"a b" as a tags property is read: as two tags.
func (n *Node) eachTag() *Node {
	all := &Node{Op: And}
	for _, tag := range note.SplitTags(n.Text) {
		one := *n
		one.Text = tag
		all.Children = append(all.Children, &one)
	}
	if len(all.Children) < 2 {
		return n
	}
	return all
}

// bare reads up to a space, or a ")" that it has not opened itself.
func (p *parser) bare() string {
	start, open := p.pos, 0
	for p.pos < p.end {
		rest := p.rest()
		if rest[0] == '(' {
			open++
		} else if rest[0] == ')' && open > 0 {
			open--
		} else if endsTerm(rest) {
			break
		}
		_, size := utf8.DecodeRuneInString(rest)
		p.pos += size
	}
	return p.text[start:p.pos]
}

// readSuffix makes a word a prefix* or a typo~, unless the mark is Markdown's
// *emphasis* or ~~strikethrough~~.
func (n *Node) readSuffix() {
	if stem, ok := strings.CutSuffix(n.Text, "*"); ok && stem != "" && !strings.Contains(stem, "*") {
		n.Op, n.Text = Prefix, stem
		return
	}
	stem, edits, ok := strings.Cut(n.Text, "~")
	if !ok || !n.Field.HasWords() || edits != "" && edits != "1" && edits != "2" {
		return
	}
	words := analyze.Words(stem)
	if len(words) != 1 || words[0].Run {
		return
	}
	n.Op, n.Text, n.Cased, n.Edits = Fuzzy, stem, false, DefaultEdits(words[0].Text)
	if edits != "" {
		n.Edits = int(edits[0] - '0')
	}
}

// DefaultEdits returns how many typing mistakes a word of this length may hold.
func DefaultEdits(word string) int {
	if utf8.RuneCountInString(word) <= 5 {
		return 1
	}
	return 2
}

// quoted reads "text" or “text”. A quote that is never closed is not one.
func (p *parser) quoted() (string, bool) {
	rest := p.rest()
	first, size := utf8.DecodeRuneInString(rest)
	if first != '"' && first != '“' {
		return "", false
	}
	var text []byte
	for i := size; i < len(rest); i++ {
		switch {
		case rest[i] == '\\' && i+1 < len(rest) && (rest[i+1] == '"' || rest[i+1] == '\\'):
			i++
		case rest[i] == '"':
			p.pos += i + 1
			return string(text), true
		case first == '“' && strings.HasPrefix(rest[i:], "”"):
			p.pos += i + len("”")
			return string(text), true
		}
		text = append(text, rest[i])
	}
	return "", false
}

func (p *parser) wikilink() (string, bool) {
	rest, ok := strings.CutPrefix(p.rest(), "[[")
	if !ok {
		return "", false
	}
	inside, _, ok := strings.Cut(rest, "]]")
	if ok {
		p.pos += len(inside) + len("[[]]")
	}
	return inside, ok
}

// regex reads /pattern/. A path such as /usr/bin is none, because its second
// slash does not end the term.
func (p *parser) regex(s setting) (string, bool) {
	rest := p.rest()
	end := regexEnd(rest)
	if end < 0 || !endsTerm(rest[end:]) || s.field == LinksTo || s.field == LinkedFrom {
		return "", false
	}
	p.pos += end
	return rest[1 : end-1], true
}

// regexEnd returns the length of the /pattern/ that s starts with, or -1.
func regexEnd(s string) int {
	if len(s) < 3 || s[0] != '/' || s[1] == '/' || s[1] == ' ' {
		return -1
	}
	inClass, firstInClass := false, -1
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case '[':
			inClass = true
		case ']':
			inClass = false
		case '/':
			if !inClass {
				return i + 1
			}
			if firstInClass < 0 {
				firstInClass = i + 1
			}
		}
	}
	return firstInClass // a class that is never closed: let the regex be refused
}

func (p *parser) compile(n *Node) error {
	flags := "(?im)"
	if n.Cased {
		flags = "(?m)"
	}
	tree, err := syntax.Parse(flags+n.Text, syntax.Perl)
	if err == nil {
		if p.regexSize += regexSize(tree); p.regexSize > maxRegexSize {
			return p.errorAt(n.Start, "the regexes are too large; use fewer, or smaller repeat counts")
		}
		n.Regexp, err = regexp.Compile(flags + n.Text)
	}
	if bad := (*syntax.Error)(nil); errors.As(err, &bad) {
		return p.errorAt(n.Start, "the regex is broken: %s in %q; mend it (the syntax is RE2), or put it in quotes to search for the text",
			bad.Code, strings.TrimPrefix(bad.Expr, flags))
	}
	return err
}

func regexSize(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += regexSize(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(1, re.Min, re.Max)
	}
	return size
}
