// Package query parses the search language. Text that people paste is never a
// syntax error: Parse refuses only a broken regex, an operator with a bad
// value, and a query past the limits, and then names the column.
package query

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// The limits of a query.
const (
	MaxSize  = 8 << 10
	MaxDepth = 64
)

// Op is what a node asks.
type Op uint8

// The operators.
const (
	And Op = iota // of Children; with none it matches everything
	Or            // of Children; with none it matches nothing
	Not           // of its child

	// These match text in their Field.
	Word   // Text, or one of its English forms
	Phrase // exactly the words of Text
	Prefix // the same, with the last word unfinished
	Fuzzy  // a word within Edits of Text
	Regex

	// These hold if their child does within one such part of a note.
	Line
	Block
	Section
	Task
	TaskTodo
	TaskDone

	Property    // the key Text, or one that Regexp matches, exists, and its value satisfies the child, if any
	InlineField // the same, of a "key:: value" in the body
	Null        // the property has no value
	Compare     // the property's value stands in Relation to Text, or to the time that it names
	Modified    // the file changed in the half-open range From to To
	TaskField   // a task passes Test; it is always below a Task
)

// Field is where text is looked for.
type Field uint8

// The fields.
const (
	Anywhere Field = iota // the text, the title and the file's name
	Content
	Title
	File
	Path
	Tag
	Category
	LinksTo
	LinkedFrom
	Value  // of the enclosing Property or InlineField
	OfTask // a date or the priority of the enclosing Task
)

// Node is a query, or a part of one.
type Node struct {
	Op       Op
	Children []*Node

	Field Field
	Text  string
	// Start and End are the bytes of the query that a leaf was read from.
	Start, End int

	Cased  bool
	Edits  int
	Regexp *regexp.Regexp
	// Dated says that Text is a time such as "today", which lasts from From to To.
	Dated    bool
	Relation string // "<", "<=", "=", ">=" or ">"
	From, To time.Time
	Test     TaskTest
}

// Error says what is wrong with a query, and where.
type Error struct {
	Column int // in characters, from 1
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Reason) }

// Free reports whether n is plain text to look for, as opposed to a filter.
func (n *Node) Free() bool {
	switch n.Op {
	case And, Or:
		for _, c := range n.Children {
			if !c.Free() {
				return false
			}
		}
		return len(n.Children) > 0
	case Word, Phrase, Prefix, Fuzzy:
		return n.Field == Anywhere && !n.Cased
	}
	return false
}

// Split parts a query into its free text and the filters beside it. A note
// matches the query if it matches all of both.
func (n *Node) Split() (free, filters []*Node) {
	switch {
	case n.Op == And:
		for _, c := range n.Children {
			a, b := c.Split()
			free, filters = append(free, a...), append(filters, b...)
		}
		return free, filters
	case n.Free():
		return []*Node{n}, nil
	}
	return nil, []*Node{n}
}

// Leaves returns the nodes without children in the trees given, in order.
func Leaves(nodes ...*Node) []*Node {
	var leaves []*Node
	for _, n := range nodes {
		if len(n.Children) == 0 {
			leaves = append(leaves, n)
		}
		leaves = append(leaves, Leaves(n.Children...)...)
	}
	return leaves
}

// FreeText returns the query's free text without any syntax.
func (n *Node) FreeText() string {
	free, _ := n.Split()
	var texts []string
	for _, leaf := range Leaves(free...) {
		texts = append(texts, leaf.Text)
	}
	return strings.Join(texts, " ")
}
