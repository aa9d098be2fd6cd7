package edit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/syncd/syncd/engine/internal/note"
)

// yamlText is parsed YAML that can say which bytes each node came from. The
// parser gives only a line and a column for where a node starts.
type yamlText struct {
	text, eol string
	root      *yaml.Node // an empty one if the text has only comments
	starts    map[*yaml.Node]int
	// placeholders gives the end of each that was read as plain text, by its start.
	placeholders map[int]int
}

// yamlBreaks are what the parser counts lines by.
const yamlBreaks = "\r\n\u0085\u2028\u2029"

func parseYAML(text, eol string) (*yamlText, error) {
	root, placeholders, err := note.DecodeYAML(text)
	if err != nil {
		return nil, err
	}
	y := &yamlText{text: text, eol: eol, root: root, starts: map[*yaml.Node]int{}, placeholders: map[int]int{}}
	for _, s := range placeholders {
		y.placeholders[s.Start] = s.End
	}
	var offsets []int32 // of each character
	lines := []int{0}   // the first character of each line
	for i, r := range text {
		offsets = append(offsets, int32(i))
		if strings.ContainsRune(yamlBreaks, r) && !strings.HasPrefix(text[i:], "\r\n") {
			lines = append(lines, len(offsets))
		}
	}
	offsets = append(offsets, int32(len(text)))
	var place func(*yaml.Node)
	place = func(n *yaml.Node) {
		line := min(max(n.Line, 1), len(lines))
		y.starts[n] = int(offsets[min(lines[line-1]+max(n.Column, 1)-1, len(offsets)-1)])
		for _, child := range n.Content {
			place(child)
		}
	}
	place(y.root)
	return y, nil
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// absent reports whether n is the null of a key or dash with nothing after it.
func absent(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}

// past returns the first offset from at that holds no comment and none of chars.
func (y *yamlText) past(at int, chars string) int {
	for at < len(y.text) {
		switch {
		case y.text[at] == '#':
			at = lineStop(y.text, at)
		case strings.IndexByte(chars, y.text[at]) >= 0:
			at++
		default:
			return at
		}
	}
	return at
}

// bare returns where n starts, after its anchor and tag.
func (y *yamlText) bare(n *yaml.Node) int {
	at := y.starts[n]
	if n.Anchor == "" && n.Style&yaml.TaggedStyle == 0 {
		return at
	}
	for next := at; next < len(y.text) && (y.text[next] == '&' || y.text[next] == '!'); next = y.past(at, " \t") {
		at = next + max(strings.IndexAny(y.text[next:], " \t\r\n"), 1)
	}
	if absent(n) {
		return at
	}
	return y.past(at, " \t\r\n")
}

// end returns the offset just after n's last character.
func (y *yamlText) end(n *yaml.Node) int {
	at := y.bare(n)
	switch n.Kind {
	case yaml.AliasNode:
		return min(at+1+len(n.Value), len(y.text))
	case yaml.ScalarNode:
		return y.scalarEnd(n, at)
	}
	// The pair in "[a: b]" is a flow mapping with no braces.
	closed := isFlow(n) && (len(n.Content) == 0 || y.starts[n.Content[0]] > at)
	at++
	if len(n.Content) > 0 {
		at = y.end(n.Content[len(n.Content)-1])
	}
	if closed {
		at = y.past(at, " \t\r\n,:") + 1
	}
	return min(at, len(y.text))
}

func (y *yamlText) scalarEnd(n *yaml.Node, at int) int {
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && at < len(y.text) {
		quote := y.text[at]
		for at++; at < len(y.text); at++ {
			if end, ok := y.placeholders[at]; ok {
				at = end - 1
			} else if quote == '"' && y.text[at] == '\\' || quote == '\'' && strings.HasPrefix(y.text[at:], "''") {
				at++
			} else if y.text[at] == quote {
				return at + 1
			}
		}
		return len(y.text)
	}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		at = lineStop(y.text, at)
	}
	// Unquoted text differs from its source only in white space.
	for _, word := range strings.FieldsFunc(n.Value, func(r rune) bool { return strings.ContainsRune(" \t"+yamlBreaks, r) }) {
		if i := strings.Index(y.text[at:], word); i >= 0 {
			at += i + len(word)
		}
	}
	return at
}

// maxIndent bounds the white space that is copied for each new item.
const maxIndent = 128

// margin returns the white space that indents the line that holds offset.
func (y *yamlText) margin(offset int) string {
	line := y.text[lineStart(y.text, offset):]
	return line[:min(len(line)-len(strings.TrimLeft(line, " ")), maxIndent)]
}
