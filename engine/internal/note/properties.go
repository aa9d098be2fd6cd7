package note

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxValueDepth bounds how deep lists and maps nest, which also stops an alias
// that refers to itself.
const maxValueDepth = 64

// propertyReader turns decoded nodes into values, and finds the links in them.
// The nodes' Column is their byte offset in the text that was decoded.
type propertyReader struct {
	*parser
	lang  syntax
	spare int // bytes that aliases may still expand to
	base  int // where the decoded text starts in the note
	err   *syntaxError
}

// place says where in the tree a node is.
type place struct {
	key     string // the top-level key
	depth   int
	aliased bool
}

// read returns the properties in whole lines of frontmatter, which begin at
// start in the note, and records their links.
func (r *propertyReader) read(lines []byte, start int) (Properties, *syntaxError) {
	root, err := r.lang.decode(lines)
	if err != nil || root.Kind == 0 {
		return nil, err
	}
	if root.Kind != yaml.MappingNode {
		return nil, &syntaxError{root.Column, `it is not a set of "key: value" lines`}
	}
	r.base, r.err = start, nil
	links := r.note.Links
	properties := r.fields(root, place{})
	if r.err != nil {
		r.note.Links = links
		return nil, r.err
	}
	return properties, nil
}

func (r *propertyReader) fail(n *yaml.Node, message string) {
	if r.err == nil {
		r.err = &syntaxError{n.Column, message}
	}
}

func (r *propertyReader) fields(n *yaml.Node, at place) Properties {
	if len(n.Content) == 0 {
		return nil
	}
	fields := make(Properties, 0, len(n.Content)/2)
	seen := make(map[string]bool, len(n.Content)/2)
	for i := 0; i+1 < len(n.Content) && r.err == nil; i += 2 {
		key := n.Content[i]
		if key.Kind != yaml.ScalarNode {
			r.fail(key, "a key is not text (put a template's {{…}} in quotes)")
		} else if seen[key.Value] {
			r.fail(key, fmt.Sprintf("the key %.80q is repeated", key.Value))
		}
		seen[key.Value] = true
		if r.spend(key, at); at.depth == 0 {
			at.key = key.Value
			r.addKey(key)
		}
		fields = append(fields, Property{Key: key.Value, Value: r.value(n.Content[i+1], at), Line: r.lines.at(r.base + key.Column)})
	}
	return fields
}

// spend counts a node that an alias repeats against the limit.
func (r *propertyReader) spend(n *yaml.Node, at place) {
	if at.aliased {
		if r.spare -= len(n.Value) + 2; r.spare < 0 {
			r.fail(n, errTooLarge().message)
		}
	}
}

func (r *propertyReader) value(n *yaml.Node, at place) Value {
	if at.depth++; at.depth > maxValueDepth {
		r.fail(n, fmt.Sprintf("it nests more than %d levels deep, or an alias refers to itself", maxValueDepth))
	}
	if r.spend(n, at); r.err != nil {
		return Value{}
	}
	switch n.Kind {
	case yaml.AliasNode:
		at.aliased = true
		return r.value(n.Alias, at)
	case yaml.MappingNode:
		return Value{Kind: Map, Fields: r.fields(n, at)}
	case yaml.SequenceNode:
		r.bareLink(n, at)
		list := Value{Kind: List, Items: slices.Grow([]Value(nil), len(n.Content))}
		for _, item := range n.Content {
			if list.Items = append(list.Items, r.value(item, at)); r.err != nil {
				break
			}
		}
		return list
	}
	if !at.aliased && strings.ContainsAny(n.Value, "]<") {
		r.addLinksIn(r.spelling(n), at.key, scanAllInline)
	}
	return scalar(n)
}

func scanAllInline(p *parser) { p.scanInline(Span{0, len(p.text)}) }

// bareLink records a [[link]] typed without quotes, which YAML reads as a list in a list.
func (r *propertyReader) bareLink(n *yaml.Node, at place) {
	if at.aliased || len(n.Content) != 1 || n.Content[0].Kind != yaml.SequenceNode || len(n.Content[0].Content) != 1 {
		return
	}
	item, start := n.Content[0].Content[0], r.base+n.Column
	if link := "[[" + item.Value + "]]"; item.Kind == yaml.ScalarNode && scalar(item).Kind != Number && strings.HasPrefix(r.text[start:], link) {
		r.addLinksIn(quoted{value: link, start: start}, at.key, scanAllInline)
	}
}

// spelling finds where a scalar's text starts: after any anchor, tag and comment,
// and after its opening quotes or the header of its block.
func (r *propertyReader) spelling(n *yaml.Node) quoted {
	s := r.text[:r.note.Frontmatter.End]
	at := min(r.base+n.Column, len(s))
	passUntil := func(stop func(byte) bool) {
		for at < len(s) && !stop(s[at]) {
			at++
		}
	}
	for at < len(s) && strings.IndexByte("&!#", s[at]) >= 0 {
		if s[at] == '#' {
			passUntil(isLineEnd)
		}
		passUntil(isSpace)
		at = skipWhite(s, at)
	}
	q := quoted{value: n.Value}
	switch {
	case at == len(s):
	case s[at] == '|' || s[at] == '>':
		passUntil(isLineEnd)
	case s[at] == '"' || s[at] == '\'':
		width, toml := 1, r.lang.name == "TOML"
		if toml && run(s[at:], s[at]) >= 3 {
			width = 3
		}
		if !toml || s[at] == '"' { // nothing is escaped in TOML's single quotes
			q.quote = s[at]
		}
		at += width
	}
	q.start = at
	return q
}
