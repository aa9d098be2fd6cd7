package note

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v3"
)

// tomlTree builds YAML nodes from TOML's expressions. The library's decoder
// would lose the order of the keys and the places of the values.
type tomlTree struct {
	tables map[tomlKey]*yaml.Node // those that later keys may add to
}

type tomlKey struct {
	parent *yaml.Node
	name   string
}

// unmarshalTOML decodes data into v, a *yaml.Node, with byte offsets for columns.
func unmarshalTOML(data []byte, v any) error {
	root := v.(*yaml.Node)
	root.Kind = yaml.MappingNode
	tree := tomlTree{tables: map[tomlKey]*yaml.Node{}}
	var p unstable.Parser
	p.Reset(data)
	for current := root; p.NextExpression(); {
		if e := p.Expression(); e.Kind == unstable.KeyValue {
			tree.set(current, e)
		} else {
			current = tree.header(root, e)
		}
	}
	var fault *unstable.ParserError
	if errors.As(p.Error(), &fault) {
		// Highlight is a part of data.
		return &syntaxError{max(0, min(cap(data)-cap(fault.Highlight), len(data)-1)), fault.Message}
	}
	return p.Error()
}

// walk follows a dotted key, and returns the table that holds its last part.
func (t tomlTree) walk(table *yaml.Node, e *unstable.Node) (parent, key *yaml.Node) {
	for parts := e.Key(); parts.Next(); {
		if key != nil {
			if table = t.child(table, key, yaml.MappingNode); table.Kind == yaml.SequenceNode {
				table = table.Content[len(table.Content)-1]
			}
		}
		key = &yaml.Node{Kind: yaml.ScalarNode, Value: string(parts.Node().Data), Column: int(parts.Node().Raw.Offset)}
	}
	return table, key
}

// child returns the table or array of tables at a key. A key that is used in two
// ways is added twice, and so is reported as repeated.
func (t tomlTree) child(parent, key *yaml.Node, kind yaml.Kind) *yaml.Node {
	n := t.tables[tomlKey{parent, key.Value}]
	if n == nil || kind == yaml.SequenceNode && n.Kind != kind {
		n = &yaml.Node{Kind: kind, Column: key.Column}
		t.tables[tomlKey{parent, key.Value}] = n
		parent.Content = append(parent.Content, key, n)
	}
	return n
}

func (t tomlTree) header(root *yaml.Node, e *unstable.Node) *yaml.Node {
	parent, key := t.walk(root, e)
	table := &yaml.Node{Kind: yaml.MappingNode, Column: key.Column}
	if e.Kind == unstable.ArrayTable {
		array := t.child(parent, key, yaml.SequenceNode)
		array.Content = append(array.Content, table)
	} else if n := t.child(parent, key, yaml.MappingNode); n.Kind == yaml.MappingNode {
		return n
	} else {
		parent.Content = append(parent.Content, key, table)
	}
	return table
}

func (t tomlTree) set(table *yaml.Node, e *unstable.Node) {
	parent, key := t.walk(table, e)
	parent.Content = append(parent.Content, key, t.value(e.Value(), key.Column))
}

func (t tomlTree) value(e *unstable.Node, offset int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: string(e.Data), Column: offset}
	switch e.Kind {
	case unstable.String:
		n.Style, n.Column = yaml.DoubleQuotedStyle, int(e.Raw.Offset)
	case unstable.Integer, unstable.Float:
		n.Value = strings.ReplaceAll(n.Value, "_", "")
		if number, err := strconv.ParseInt(n.Value, 0, 64); err == nil {
			n.Value = fmt.Sprint(number)
		}
	case unstable.Array:
		n.Kind = yaml.SequenceNode
		for items := e.Children(); items.Next(); {
			n.Content = append(n.Content, t.value(items.Node(), offset))
		}
	case unstable.InlineTable:
		n.Kind = yaml.MappingNode
		for fields := e.Children(); fields.Next(); {
			t.set(n, fields.Node())
		}
	}
	return n
}

// startsTOMLKey takes a table with all its keys as one top-level key.
func startsTOMLKey(line, previous string) bool {
	if strings.HasPrefix(line, "[") {
		return true
	}
	return !strings.HasPrefix(previous, "[") && strings.Contains(line, "=") && !isBlank(line[0])
}
