package bases

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An expression is a formula or a filter's statement, and the text that it came from.
type expression struct {
	root   *node
	source scalar
}

type op uint8

const (
	opLiteral  op = iota // value
	opList               // of args
	opObject             // args are keys and values in turn
	opFile               // the row's file
	opThis               // the file that the base is shown in
	opVariable           // value, index, acc or values
	opProperty           // of the row, or of args[0]
	opFormula            // likewise
	opField              // args[0].name
	opIndex              // args[0][args[1]]
	opCall               // name(args)
	opMethod             // args[0].name(args[1:])
	opUnary              // name args[0]
	opBinary             // args[0] name args[1]
	opPrefix             // "note" or "formula", until the name after it is read
)

// A node is a part of an expression. Its offsets count in the expression's text.
type node struct {
	op    op
	name  string
	value value
	args  []*node

	start, end int
	nameAt     int   // where name is written, if it is not in quotes
	key        *node // the text that gives name, in x["name"]
}

func (n *node) walk(visit func(*node)) {
	visit(n)
	for _, arg := range n.args {
		arg.walk(visit)
	}
}

// operators are the binary ones, from the loosest to the tightest.
var operators = [][]string{{"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}}

// formerNames are what the first releases of Bases called some methods.
var formerNames = map[string]string{"empty": "isEmpty", "taggedWith": "hasTag"}

// A parser descends through one expression. It fails by panicking with an *Error.
type parser struct {
	source    scalar
	text      string
	at, depth int
	variables []string // those in reach
}

func parseExpression(source scalar, isSummary bool) *expression {
	p := &parser{source: source, text: source.Value}
	if len(p.text) > maxExpression {
		p.fail(0, "a formula may be at most %d KiB; split it into several", maxExpression>>10)
	}
	if isSummary {
		p.variables = []string{"values"}
	}
	root := &node{}
	if p.skipSpace(); p.at < len(p.text) {
		root = p.binary(0)
	}
	if p.skipSpace(); strings.HasPrefix(p.text[p.at:], "=") {
		p.fail(p.at, `write "==" to compare`)
	} else if p.at < len(p.text) {
		p.expected("an operator such as && or +")
	}
	return &expression{root, source}
}

func (p *parser) fail(at int, format string, args ...any) {
	panic(p.source.errorAt(at, format, args...))
}

func (p *parser) expected(what string) {
	if p.skipSpace(); p.at == len(p.text) {
		p.fail(p.at, "the formula ends where %s should follow", what)
	}
	p.fail(p.at, "expected %s before %.20q", what, p.text[p.at:])
}

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace))
}

// take passes over a sign, if it is next.
func (p *parser) take(sign string) bool {
	p.skipSpace()
	found := strings.HasPrefix(p.text[p.at:], sign)
	if found {
		p.at += len(sign)
	}
	return found
}

func (p *parser) need(sign string) {
	if !p.take(sign) {
		p.expected(`"` + sign + `"`)
	}
}

func (p *parser) binary(level int) *node {
	if level == len(operators) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for {
		i := slices.IndexFunc(operators[level], p.take)
		if i < 0 {
			return left
		}
		right := p.binary(level + 1)
		left = &node{op: opBinary, name: operators[level][i], args: []*node{left, right}, start: left.start, end: right.end}
	}
}

func (p *parser) unary() *node {
	if p.depth++; p.depth > maxDepth {
		p.fail(p.at, "the formula nests more than %d deep; split it into several", maxDepth)
	}
	defer func() { p.depth-- }()
	p.skipSpace()
	if start := p.at; p.take("!") || p.take("-") || p.take("+") {
		operand := p.unary()
		return &node{op: opUnary, name: p.text[start : start+1], args: []*node{operand}, start: start, end: operand.end}
	}
	n := p.primary()
	for {
		switch {
		case p.take("."):
			n = p.afterDot(n)
		case p.take("["):
			n = p.afterBracket(n)
		default:
			return p.whole(n)
		}
	}
}

func (p *parser) afterDot(owner *node) *node {
	p.skipSpace()
	n := &node{start: owner.start, nameAt: p.at}
	if n.name = p.word(); n.name == "" {
		p.expected("a name")
	}
	if n.end = p.at; p.take("(") {
		n.op, n.args = opMethod, append([]*node{p.whole(owner)}, p.arguments(n.name)...)
		n.end = p.at
		return n
	}
	return member(owner, n)
}

func (p *parser) afterBracket(owner *node) *node {
	key := p.binary(0)
	p.need("]")
	if name, ok := key.value.(string); ok {
		return member(owner, &node{name: name, key: key, start: owner.start, end: p.at})
	}
	return &node{op: opIndex, args: []*node{p.whole(owner), key}, start: owner.start, end: p.at}
}

// member completes n, which is a name after owner.
func member(owner, n *node) *node {
	switch {
	case owner.op == opPrefix && owner.name == "formula":
		n.op, n.args = opFormula, owner.args
	case owner.op == opPrefix:
		n.op, n.args = opProperty, owner.args
	case owner.op == opThis && (n.name == "note" || n.name == "formula"):
		n.op, n.args = opPrefix, []*node{owner}
	case owner.op == opThis && n.name != "file":
		n.op, n.args = opProperty, []*node{owner}
	default:
		n.op, n.args = opField, []*node{owner}
	}
	return n
}

// whole turns a prefix that no name follows into a value.
func (p *parser) whole(n *node) *node {
	if n.op != opPrefix {
		return n
	}
	if n.name == "formula" {
		p.fail(n.start, `name a formula, as in formula.age or formula["my age"]`)
	}
	n.op, n.name = opField, "properties"
	if n.args == nil {
		n.args = []*node{{op: opFile}}
	}
	return n
}

func (p *parser) primary() *node {
	n := &node{start: p.at, nameAt: p.at}
	var first byte
	if p.at < len(p.text) {
		first = p.text[p.at]
	}
	switch {
	case first == '"' || first == '\'':
		n.value = p.quoted()
	case first == '/':
		n.value = p.pattern()
	case isDigit(first) || first == '.' && p.at+1 < len(p.text) && isDigit(p.text[p.at+1]):
		n.value = p.number()
	case p.take("("):
		n = p.binary(0)
		p.need(")")
		return n
	case p.take("["):
		n.op = opList
		p.series("]", func() { n.args = append(n.args, p.binary(0)) })
	case p.take("{"):
		n.op = opObject
		p.series("}", func() { n.args = append(n.args, p.objectKey(), p.binary(0)) })
	default:
		return p.named(n)
	}
	n.end = p.at
	return n
}

func (p *parser) objectKey() *node {
	p.skipSpace()
	key := &node{start: p.at}
	if word := p.word(); word != "" {
		key.value = word
	} else if rest := p.text[p.at:]; strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "'") {
		key.value = p.quoted()
	} else {
		p.expected("a key")
	}
	p.need(":")
	return key
}

// named reads what starts with a word.
func (p *parser) named(n *node) *node {
	if n.name = p.word(); n.name == "" {
		p.expected("a value")
	}
	switch n.end = p.at; {
	case p.take("("):
		n.op, n.args = opCall, p.arguments("")
		n.end = p.at
		if method, ok := formerNames[n.name]; ok {
			n.name = method
		}
		if globals[n.name] == nil && methods[n.name] != nil && len(n.args) > 0 {
			n.op = opMethod // the first releases wrote contains(a, b)
		}
	case n.name == "true" || n.name == "false":
		n.value = n.name == "true"
	case n.name == "null":
	case n.name == "file":
		n.op = opFile
	case n.name == "this":
		n.op = opThis
	case n.name == "note" || n.name == "formula":
		n.op = opPrefix
	case slices.Contains(p.variables, n.name):
		n.op = opVariable
	default:
		n.op = opProperty
	}
	return n
}

// arguments reads up to the ")". The first argument of some methods has variables of its own.
func (p *parser) arguments(method string) (args []*node) {
	outer := p.variables
	switch method {
	case "filter", "map":
		p.variables = append(slices.Clip(outer), "value", "index")
	case "reduce":
		p.variables = append(slices.Clip(outer), "value", "index", "acc")
	}
	p.series(")", func() {
		args = append(args, p.binary(0))
		p.variables = outer
	})
	p.variables = outer
	return args
}

// series reads items between commas, and the bracket that closes them.
func (p *parser) series(closer string, item func()) {
	for !p.take(closer) {
		item()
		if !p.take(",") {
			p.need(closer)
			return
		}
	}
}

func (p *parser) word() string {
	start := p.at
	p.at += wordLength(p.text[start:])
	return p.text[start:p.at]
}

// wordLength measures the name that s starts with. Any symbol beyond ASCII may be in one.
func wordLength(s string) int {
	for i, r := range s {
		if r != '_' && r != '$' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < utf8.RuneSelf || unicode.IsSpace(r) || unicode.IsPunct(r)) {
			return i
		}
	}
	return len(s)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
