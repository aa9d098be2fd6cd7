package query

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/syncd/syncd/engine/internal/task"
)

// Parse reads a query. Now gives "modified:7d" its meaning, and dates their
// time zone. A blank query matches everything; one of punctuation alone, nothing.
func Parse(text string, now time.Time) (*Node, error) {
	p := &parser{text: text, end: len(text), now: now}
	if len(text) > MaxSize {
		return nil, p.errorAt(MaxSize, "a query may have at most 8 KiB; shorten it")
	}
	n, err := p.alternatives(setting{})
	switch {
	case err != nil:
		return nil, err
	case n != nil:
		return n, nil
	case strings.TrimSpace(text) == "":
		return &Node{Op: And}, nil
	case strings.TrimSpace(text) == "OR":
		return &Node{Op: Word, Text: "OR", Start: strings.Index(text, "OR"), End: strings.Index(text, "OR") + 2}, nil
	}
	return &Node{Op: Or}, nil
}

// A parser's methods return a nil node for text that asks nothing.
type parser struct {
	text      string
	pos, end  int
	now       time.Time
	regexSize int // of the regexes so far
	repeated  int // bytes of values read, once for each of their names
}

// setting is what a part of the query inherits from the operators around it.
type setting struct {
	field   Field
	taskKey task.Key // if field is OfTask
	cased   bool
	depth   int
	grouped bool // a ")" ends it
}

func (p *parser) errorAt(pos int, format string, args ...any) error {
	return &Error{Column: utf8.RuneCountInString(p.text[:pos]) + 1, Reason: fmt.Sprintf(format, args...)}
}

func (p *parser) rest() string { return p.text[p.pos:p.end] }

// endsTerm reports whether a term may end before rest.
func endsTerm(rest string) bool {
	r, _ := utf8.DecodeRuneInString(rest)
	return rest == "" || r == ')' || unicode.IsSpace(r)
}

func (p *parser) alternatives(s setting) (*Node, error) {
	var either, all []*Node
	for {
		p.pos = p.end - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
		rest := p.rest()
		switch {
		case rest == "" || rest[0] == ')' && s.grouped:
			return join(Or, add(either, join(And, all))), nil
		case rest[0] == ')':
			p.pos++
		case strings.HasPrefix(rest, "OR") && (endsTerm(rest[2:]) || rest[2] == '(' || rest[2] == '"'):
			p.pos += 2
			either, all = add(either, join(And, all)), nil
		default:
			n, err := p.term(s)
			if err != nil {
				return nil, err
			}
			all = add(all, n)
		}
	}
}

func add(nodes []*Node, n *Node) []*Node {
	if n == nil {
		return nodes
	}
	return append(nodes, n)
}

func join(op Op, nodes []*Node) *Node {
	switch len(nodes) {
	case 0:
		return nil
	case 1:
		return nodes[0]
	}
	return &Node{Op: op, Children: nodes}
}

// term reads one term. The rest must not be empty, or start with a space or ")".
func (p *parser) term(s setting) (*Node, error) {
	if s.depth > MaxDepth {
		return nil, p.errorAt(p.pos, "a query may nest at most %d levels; remove some parentheses", MaxDepth)
	}
	inner := s
	inner.depth++
	rest := p.rest()
	switch {
	case rest[0] == '(':
		p.pos++
		inner.grouped = true
		n, err := p.alternatives(inner)
		p.pos = min(p.pos+1, p.end)
		return n, err
	case rest[0] == '-' && !endsTerm(rest[1:]) && rest[1] != '-' && !isNegativeValue(rest, s):
		p.pos++
		n, err := p.term(inner)
		if n == nil || err != nil {
			return nil, err
		}
		return &Node{Op: Not, Children: []*Node{n}}, nil
	case s.field == OfTask:
		return p.taskValue(s.taskKey)
	case s.field == Value:
		if n, ok, err := p.comparison(); ok {
			return n, err
		}
	case s.field == Anywhere || s.field == Content:
		if n, ok, err := p.property(inner); ok {
			return n, err
		}
		if n, ok, err := p.operator(inner); ok {
			return n, err
		}
	}
	if n, ok, err := p.caseOperator(inner); ok {
		return n, err
	}
	return p.leaf(s)
}

// isNegativeValue tells [balance:-5] and done:-1d from a negation.
func isNegativeValue(rest string, s setting) bool {
	return (s.field == Value || s.field == OfTask) && rest[1]-'0' < 10
}

var (
	fields = map[string]Field{"content": Content, "title": Title, "file": File, "path": Path, "tag": Tag,
		"category": Category, "links-to": LinksTo, "linked-from": LinkedFrom}
	parts = map[string]Op{"line": Line, "block": Block, "section": Section, "task": Task,
		"task-todo": TaskTodo, "task-done": TaskDone}
)

// operatorName returns what stands before a colon, and what follows it.
func (p *parser) operatorName() (name, value string) {
	rest := p.rest()
	colon := strings.IndexByte(rest[:min(len(rest), len("ignore-case:"))], ':')
	if colon < 0 {
		return "", ""
	}
	return strings.ToLower(rest[:colon]), rest[colon+1:]
}

func (p *parser) caseOperator(s setting) (n *Node, ok bool, err error) {
	name, value := p.operatorName()
	if name != "match-case" && name != "ignore-case" || endsTerm(value) {
		return nil, false, nil
	}
	p.pos, s.cased = p.end-len(value), name == "match-case"
	n, err = p.term(s)
	return n, true, err
}

// operator reads "name:value". With a space after the colon it is prose, not
// an operator, and so is a file:// URL.
func (p *parser) operator(s setting) (n *Node, ok bool, err error) {
	name, value := p.operatorName()
	field, isField := fields[name]
	op, isPart := parts[name]
	_, isOfTask := taskKeys[name]
	anyTask := op >= TaskTodo || op == Task && (value == "" || value[0] == ')')
	if !isField && !isPart && !isOfTask && name != "modified" || endsTerm(value) && !anyTask || strings.HasPrefix(value, "//") {
		return nil, false, nil
	}
	p.pos = p.end - len(value)
	start := p.pos
	if name == "modified" {
		n, err = p.modified()
		return n, true, err
	}
	if isOfTask {
		n, err = p.taskOperator(name, s)
		return n, true, err
	}
	if s.field = field; isPart {
		s.field = Content
	}
	if !endsTerm(value) {
		if n, err = p.term(s); err != nil {
			return nil, true, err
		}
	}
	switch {
	case n == nil && op >= Task:
		n = &Node{Op: And}
	case n == nil:
		return nil, true, p.errorAt(start, "%s: needs something to look for, as in %[1]s:garden", name)
	}
	if isPart {
		n = &Node{Op: op, Children: []*Node{n}}
	}
	return n, true, nil
}
