package note

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A template's frontmatter holds placeholders, which YAML and TOML take for
// syntax. Where the block does not parse as it stands, it is read again with
// each placeholder as plain text. So valid frontmatter never changes its meaning.

// Placeholders returns where text has a {{placeholder}}, which lies within a
// line, or a Templater <% tag %>, which may run over several.
func Placeholders(text string) (found []Span) {
	if !strings.Contains(text, "{{") && !strings.Contains(text, "<%") {
		return nil // as for most notes, and much faster than the loop
	}
	unclosedTags := false
	for at := 0; at+1 < len(text); at++ {
		length := -1
		switch rest := text[at+2:]; text[at : at+2] {
		case "{{":
			if i := strings.IndexAny(rest, "{}\r\n"); i >= 0 && strings.HasPrefix(rest[i:], "}}") {
				length = i
			}
		case "<%":
			if !unclosedTags {
				length = strings.Index(rest, "%>")
				unclosedTags = length < 0
			}
		}
		if length >= 0 {
			found = append(found, Span{at, at + length + 4})
			at += length + 3
		}
	}
	return found
}

// isPlaceholder reports whether s is one placeholder and nothing else.
func isPlaceholder(s string) bool {
	return slices.Equal(Placeholders(s), []Span{{0, len(s)}})
}

// masked is where the stand-ins for ASCII start: private-use characters, which
// mean nothing to YAML. The one after them marks a "#" that masking put in.
const (
	masked       = 0xf0000
	addedComment = "#" + string(rune(masked+0x80))
)

// MaskPlaceholders returns text with a stand-in for each ASCII character of its
// placeholders, which makes each a part of one word. [Unmask] undoes it.
func MaskPlaceholders(text string) string {
	var b strings.Builder
	at := 0
	for _, s := range Placeholders(text) {
		b.WriteString(text[at:s.Start] + mask(s.of(text)))
		at = s.End
	}
	if at == 0 || IsMasked(text) {
		return text
	}
	return b.String() + text[at:]
}

func mask(s string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 {
			return masked + r
		}
		return r
	}, s)
}

func isStandIn(r rune) bool { return r >= masked && r <= masked+0x80 }

// IsMasked reports whether s holds a part of a masked placeholder.
func IsMasked(s string) bool { return strings.ContainsFunc(s, isStandIn) }

// Unmask undoes [MaskPlaceholders].
func Unmask(s string) string {
	return strings.Map(func(r rune) rune {
		if isStandIn(r) {
			return r - masked
		}
		return r
	}, strings.ReplaceAll(s, addedComment, ""))
}

// DecodeYAML returns the root of the one document in text, with the library's
// lines and columns, or an empty node. It also returns the placeholders that it
// had to read as plain text.
func DecodeYAML(text string) (root *yaml.Node, placeholders []Span, err error) {
	if root, err = decodeDocument(text); err == nil && hasTextKeys(root) {
		return root, nil, nil
	}
	if placeholders = Placeholders(text); placeholders == nil || IsMasked(text) {
		return root, nil, err
	}
	if root, err = decodeDocument(maskYAML(text, placeholders)); err == nil {
		eachNode(root, func(n *yaml.Node) { n.Value = Unmask(n.Value) })
	}
	return root, placeholders, err
}

// hasTextKeys is false for "{{date}}", which to YAML is a map whose key is a map.
func hasTextKeys(root *yaml.Node) bool {
	ok := true
	eachNode(root, func(n *yaml.Node) {
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			ok = ok && n.Content[i].Kind == yaml.ScalarNode
		}
	})
	return ok
}

func eachNode(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		eachNode(child, visit)
	}
}

// maskYAML masks placeholders, and keeps the line and column of all else. One
// that has its lines to itself, and is no key's value, becomes a comment.
func maskYAML(text string, placeholders []Span) string {
	var b strings.Builder
	at, owed := 0, 0 // line ends that were masked, and are given back at the next one
	copyUpTo := func(end int) {
		between := text[at:end]
		if i := strings.IndexAny(between, "\r\n"); i >= 0 && owed > 0 {
			between, owed = between[:i]+strings.Repeat("\n", owed)+between[i:], 0
		}
		b.WriteString(between)
	}
	for _, s := range placeholders {
		copyUpTo(s.Start)
		if standsAlone(text, s) {
			b.WriteString(addedComment)
		}
		b.WriteString(mask(s.of(text)))
		at, owed = s.End, owed+LineAt(s.of(text), s.End-s.Start)-1
	}
	copyUpTo(len(text))
	return b.String()
}

func standsAlone(text string, s Span) bool {
	before, after := strings.TrimRight(text[:s.Start], " \t"), skipBlanks(text, s.End)
	if before != "" && !isLineEnd(before[len(before)-1]) || after < len(text) && !isLineEnd(text[after]) {
		return false
	}
	isValue := len(before) < s.Start && strings.HasSuffix(strings.TrimRight(before, " \t\r\n"), ":")
	return !isValue || strings.HasPrefix(s.of(text), "<%*") // which runs code, and writes nothing
}

// QuoteTOMLPlaceholders returns data with each placeholder that stands for a
// whole value, as in "date = {{date}}", made a string of the same length. It also
// returns the text of each, by its offset.
func QuoteTOMLPlaceholders(data []byte) ([]byte, map[int]string) {
	text, values := string(data), map[int]string{}
	for _, s := range Placeholders(text) {
		rest := strings.TrimLeft(text[s.End:], " \t")
		if strings.HasSuffix(strings.TrimRight(text[:s.Start], " \t"), "=") && (rest == "" || isLineEnd(rest[0]) || rest[0] == '#') {
			if len(values) == 0 {
				data = bytes.Clone(data)
			}
			values[s.Start] = s.of(text)
			copy(data[s.Start:], "'"+strings.Repeat("x", s.End-s.Start-2)+"'")
		}
	}
	return data, values
}

// unmarshalTemplateTOML is unmarshalTOML for a block that may hold placeholders.
func unmarshalTemplateTOML(data []byte, v any) error {
	if err := unmarshalTOML(data, v); err == nil {
		return nil
	}
	root := v.(*yaml.Node)
	*root = yaml.Node{}
	data, values := QuoteTOMLPlaceholders(data)
	err := unmarshalTOML(data, root)
	eachNode(root, func(n *yaml.Node) {
		if text, ok := values[n.Column]; ok && n.Kind == yaml.ScalarNode {
			n.Value = text
		}
	})
	return err
}
