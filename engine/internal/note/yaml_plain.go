package note

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// decodePlainYAML decodes the frontmatter that most notes have, keys with a
// scalar or a list of scalars and one to a line, several times faster than the
// library. It reports false for anything else, and at the least doubt.
func decodePlainYAML(text string, root *yaml.Node) bool {
	most := 2 * strings.Count(text, "\n")
	if most == 0 || most > 1024 || !isPlainText(text) {
		return false
	}
	nodes, content := make([]yaml.Node, 0, most), make([]*yaml.Node, 0, most)
	next := func() *yaml.Node {
		nodes = nodes[:len(nodes)+1]
		return &nodes[len(nodes)-1]
	}
	var list *yaml.Node // the last key's value, if items may follow
	listIndent := 0
	for start := 0; start < len(text); {
		end := start + strings.IndexByte(text[start:], '\n')
		line := strings.TrimRight(text[start:end], " \r")
		if indent := run(line, ' '); list != nil && strings.HasPrefix(line[indent:], "- ") {
			if list.Kind != yaml.SequenceNode {
				list.Kind, list.Column, listIndent = yaml.SequenceNode, start+indent, indent
			}
			item := next()
			if indent != listIndent || !decodePlainValue(line[indent+2:], start+indent+2, item) {
				return false
			}
			list.Content = append(list.Content, item)
		} else {
			name, rest, ok := strings.Cut(line, ":")
			key, value := next(), next()
			if !ok || len(name) > 128 || name == "" || !isLetter(name[0]) || name[len(name)-1] == ' ' || !decodePlainValue(name, start, key) {
				return false
			}
			if list = nil; rest == "" {
				list, value.Kind, value.Column = value, yaml.ScalarNode, start+len(line)
			} else if rest[0] != ' ' || !decodePlainValue(rest[1:], start+len(name)+2, value) {
				return false
			}
			content = append(content, key, value)
		}
		start = end + 1
	}
	*root = yaml.Node{Kind: yaml.MappingNode, Content: content}
	return true
}

// isPlainText reports whether text is whole lines, free of tabs and of the
// characters that YAML refuses or takes for line ends.
func isPlainText(text string) bool {
	for _, r := range text {
		if r < ' ' && r != '\n' && r != '\r' || r >= 0x7f && (r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff) {
			return false
		}
	}
	return strings.HasSuffix(text, "\n")
}

func decodePlainValue(s string, offset int, n *yaml.Node) bool {
	n.Kind, n.Value, n.Column = yaml.ScalarNode, s, offset
	switch c := s[0]; {
	case s == "[]":
		n.Kind, n.Style, n.Value = yaml.SequenceNode, yaml.FlowStyle, ""
		return true
	case c == '"' || c == '\'':
		if len(s) < 2 || strings.IndexByte(s[1:], c) != len(s)-2 || strings.Contains(s, `\`) {
			return false
		}
		n.Style, n.Value = yaml.DoubleQuotedStyle, s[1:len(s)-1]
		return true
	case isLetter(c) || isDigit(c) || c >= 0x80:
		return !strings.Contains(s, ": ") && !strings.Contains(s, " #") && s[len(s)-1] != ':'
	}
	return false
}
