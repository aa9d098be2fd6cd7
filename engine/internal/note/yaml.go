package note

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// unmarshalYAML decodes data into v, a *yaml.Node, with byte offsets for columns.
func unmarshalYAML(data []byte, v any) error {
	root := v.(*yaml.Node)
	if decodePlainYAML(string(data), root) {
		return nil
	}
	return decodeYAML(data, root)
}

func decodeYAML(data []byte, root *yaml.Node) error {
	decoded, _, err := DecodeYAML(string(data))
	if err != nil {
		return yamlError(data, err)
	}
	*root = *decoded
	newYAMLCursor(data).locate(root)
	return nil
}

// decodeDocument returns the root of the one document in text, or an empty node.
func decodeDocument(text string) (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&document)
	if err == nil {
		if err = decoder.Decode(new(yaml.Node)); err == nil {
			err = errors.New("it holds a second document")
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return nil, err
	case len(document.Content) == 0:
		return new(yaml.Node), nil
	}
	return document.Content[0], nil
}

// yamlError moves the line number out of the library's message, where it counts
// from the fence and not from the top of the file.
func yamlError(data []byte, err error) error {
	message, offset := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, rest, _ := strings.Cut(rest, ": ")
		if line, err := strconv.Atoi(number); err == nil {
			message, offset = rest, newYAMLCursor(data).seek(line, 1)
		}
	}
	if strings.HasPrefix(message, "mapping values are not allowed") {
		message += ` (put a value that holds ": " in quotes)`
	}
	return &syntaxError{min(offset, len(data)-1), message}
}

// yamlCursor turns the library's lines and columns, met in order, into offsets.
type yamlCursor struct {
	data             []byte
	at, line, column int
}

func newYAMLCursor(data []byte) *yamlCursor {
	return &yamlCursor{data: data, at: len(data) - len(bytes.TrimPrefix(data, []byte(bomUTF8))), line: 1, column: 1}
}

func (c *yamlCursor) locate(n *yaml.Node) {
	n.Column = c.seek(n.Line, n.Column)
	for _, child := range n.Content {
		c.locate(child)
	}
}

func (c *yamlCursor) seek(line, column int) int {
	for c.at < len(c.data) && (c.line < line || c.line == line && c.column < column) {
		r, size := utf8.DecodeRune(c.data[c.at:])
		c.at += size
		c.column++
		if r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			c.line, c.column = c.line+1, 1
		}
	}
	return c.at
}

func startsYAMLKey(line, _ string) bool {
	if line == "" || strings.IndexByte(" \t#]}", line[0]) >= 0 {
		return false
	}
	return line[0] != '-' || len(line) > 1 && !isBlank(line[1])
}

// scalar types a value by YAML 1.2's core schema, and knows dates besides. The
// library's own guess follows YAML 1.1 in part: it reads 1_000 as a number.
func scalar(n *yaml.Node) Value {
	v := Value{Kind: String, Text: n.Value}
	if n.Style&^yaml.TaggedStyle != 0 || n.Style != 0 && n.Tag == "!!str" {
		return v
	}
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		return Value{}
	case "true", "True", "TRUE":
		return Value{Kind: Bool, Text: "true"}
	case "false", "False", "FALSE":
		return Value{Kind: Bool, Text: "false"}
	}
	if _, ok := v.Float(); ok {
		v.Kind = Number
	} else if _, ok := v.Time(); ok {
		v.Kind = Date
	}
	return v
}
