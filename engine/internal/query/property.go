package query

import (
	"strings"
	"time"

	"github.com/syncd/syncd/engine/internal/when"
)

// property reads [key], [key:value] or [key::value]. Brackets that are not closed, or that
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
	keys, err := inside.keys()
	if keys == nil || err != nil {
		return nil, err != nil, err
	}
	p.pos += size
	op := Property
	value := strings.TrimPrefix(inside.rest(), ":")
	if after, ok := strings.CutPrefix(value, ":"); ok {
		op, value = InlineField, after
	}
	var children []*Node
	for _, key := range Leaves(keys) {
		// Each key has a value of its own, since a node is compiled in its place.
		if strings.TrimSpace(value) != "" {
			inside.pos = inside.end - len(value)
			s.field, s.grouped = Value, false
			child, err := inside.alternatives(s)
			if err != nil {
				return nil, true, err
			}
			if child == nil { // punctuation alone, as in [status:?]
				child = &Node{Op: Compare, Relation: "=", Field: Value, Text: strings.Trim(value, ` "`)}
			}
			children = []*Node{child}
		}
		if p.repeated += len(value); p.repeated > 4*MaxSize {
			return nil, true, p.errorAt(start, "the names and the value in these brackets are too many together; use a regex for the names")
		}
		*key = Node{Op: op, Text: key.Text, Regexp: key.Regexp, Children: children, Start: start, End: p.pos}
	}
	p.regexSize = inside.regexSize
	return keys, true, nil
}

// keys reads what stands before the colon in brackets: names, "quoted names" and
// /regexes/, joined by OR and perhaps in parentheses. A name may hold spaces.
func (p *parser) keys() (*Node, error) {
	var either []*Node
	grouped := false
	if inner, ok := strings.CutPrefix(strings.TrimLeft(p.rest(), " "), "("); ok && strings.Contains(inner, " OR ") {
		p.pos, grouped = p.end-len(inner), true
	}
	for more := true; more; {
		p.pos = p.end - len(strings.TrimLeft(p.rest(), " "))
		key := &Node{Op: Property, Start: p.pos}
		var closed bool
		if end := regexEnd(p.rest()); end > 0 && (endsTerm(p.rest()[end:]) || p.rest()[end] == ':') {
			key.Text, closed = p.rest()[1:end-1], true
			if err := p.compile(key); err != nil {
				return nil, err
			}
			p.pos += end
		} else {
			key.Text, closed = p.quoted()
		}
		before, _, _ := strings.Cut(p.rest(), ":")
		before, _, more = strings.Cut(before, " OR ")
		if p.pos += len(before); more {
			p.pos += len(" OR ")
		}
		if before = strings.TrimSpace(before); grouped && !more {
			before = strings.TrimSpace(strings.TrimSuffix(before, ")"))
		}
		if !closed {
			key.Text = before
		}
		if key.Text != "" {
			either = append(either, key)
		}
	}
	return join(Or, either), nil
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
			if strings.IndexByte("[:( -", s[i-1]) < 0 || falseStarts > 3 {
				continue
			}
			if end := regexEnd(s[i:]); end > 0 && i+end < len(s) && strings.IndexByte("]): ", s[i+end]) >= 0 {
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
	p.readTime(n)
	return n, true, nil
}

// readTime notes the time that a value's text names, if that depends on the
// present, as "today" and "+7d" do. An instant that is whole days away stands
// for its day.
func (p *parser) readTime(n *Node) {
	span, ok := when.Parse(n.Text, p.now)
	if _, fixed := when.Period(strings.ToUpper(n.Text), time.UTC); !ok || fixed {
		return
	}
	if clock := time.TimeOnly; span.IsInstant() && !span.From.Equal(p.now) && span.From.Format(clock) == p.now.Format(clock) {
		span = when.Day(span.From)
	}
	n.Dated, n.From, n.To = true, span.From, span.To
}
