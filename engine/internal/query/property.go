package query

import "strings"

// property reads [key] or [key:value]. Brackets that are not closed, or that
// run on into more text as a link's do, are text.
func (p *parser) property(s setting) (n *Node, ok bool, err error) {
	rest := p.rest()
	if rest[0] != '[' || strings.HasPrefix(rest, "[[") {
		return nil, false, nil
	}
	size := bracketsEnd(rest)
	if size < 0 || !endsTerm(rest[size:]) && rest[size] != '[' {
		return nil, false, nil
	}
	start := p.pos
	inside := &parser{text: p.text, pos: start + 1, end: start + size - 1, now: p.now, regexSize: p.regexSize}
	key, isQuoted := inside.quoted()
	before, value, hasValue := strings.Cut(inside.rest(), ":")
	if !isQuoted {
		key = strings.TrimSpace(before)
	}
	if key == "" {
		return nil, false, nil
	}
	p.pos += size
	n = &Node{Op: Property, Text: key, Start: start, End: p.pos}
	if hasValue && strings.TrimSpace(value) != "" {
		inside.pos = inside.end - len(value)
		s.field, s.grouped = Value, false
		child, err := inside.alternatives(s)
		if err != nil {
			return nil, true, err
		}
		p.regexSize = inside.regexSize
		if child == nil { // punctuation alone, as in [status:?]
			child = &Node{Op: Compare, Relation: "=", Field: Value, Text: strings.Trim(value, ` "`)}
		}
		n.Children = []*Node{child}
	}
	return n, true, nil
}

// bracketsEnd returns the length of the [...] that s starts with, or -1.
func bracketsEnd(s string) int {
	depth, falseStarts := 0, 0 // each false start may read to the end, so few are allowed
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"':
			if strings.IndexByte("[:( -=<>", s[i-1]) < 0 || falseStarts > 3 {
				continue
			}
			quote := parser{text: s, pos: i, end: len(s)}
			if _, ok := quote.quoted(); ok {
				i = quote.pos - 1
			} else {
				falseStarts++
			}
		case '/':
			if strings.IndexByte(":( -", s[i-1]) < 0 || falseStarts > 3 {
				continue
			}
			if end := regexEnd(s[i:]); end > 0 && i+end < len(s) && strings.IndexByte("]) ", s[i+end]) >= 0 {
				i += end - 1
			} else {
				falseStarts++
			}
		}
	}
	return -1
}

// relation reads <, <=, =, >= or >, if one is next.
func (p *parser) relation() string {
	for _, r := range [...]string{"<=", ">=", "<", ">", "="} {
		if strings.HasPrefix(p.rest(), r) {
			p.pos += len(r)
			return r
		}
	}
	return ""
}

// comparison reads "null", or a relation and its operand.
func (p *parser) comparison() (n *Node, ok bool, err error) {
	start := p.pos
	if rest, ok := strings.CutPrefix(p.rest(), "null"); ok && endsTerm(rest) {
		p.pos += len("null")
		return &Node{Op: Null, Field: Value, Start: start, End: p.pos}, true, nil
	}
	n = &Node{Op: Compare, Field: Value, Relation: p.relation(), Start: start}
	if n.Relation == "" {
		return nil, false, nil
	}
	p.pos = p.end - len(strings.TrimLeft(p.rest(), " "))
	if n.Text, ok = p.quoted(); !ok {
		if n.Text, ok = p.wikilink(); !ok {
			n.Text = p.bare()
		}
	}
	if n.End = p.pos; n.Text == "" && !ok {
		return nil, true, p.errorAt(start, "%s needs a number, a date or text after it, as in [rating:%[1]s5]", n.Relation)
	}
	return n, true, nil
}
