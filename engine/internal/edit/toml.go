package edit

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"go.yaml.in/yaml/v3"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

// tomlText knows the "key = value" lines above the first table. Tables and
// dotted keys are left to the replace op.
type tomlText struct {
	text, eol string
	entries   map[string]tomlEntry
	end       int // after the last such line
}

type tomlEntry struct{ start, value, end int }

func parseTOML(text, eol string) (*tomlText, error) {
	t := &tomlText{text: text, eol: eol, entries: map[string]tomlEntry{}}
	data := []byte(text)
	for i, c := range data {
		if c == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			data[i] = '\n'
		}
	}
	data, _ = note.QuoteTOMLPlaceholders(data)
	var p unstable.Parser
	p.Reset(data)
	for p.NextExpression() && p.Expression().Kind == unstable.KeyValue {
		expr := p.Expression()
		e := tomlEntry{start: int(expr.Raw.Offset), end: int(expr.Raw.Offset + expr.Raw.Length)}
		t.end = nextLine(text, e.end)
		if parts := expr.Key(); parts.Next() && parts.IsLast() {
			key := parts.Node()
			e.value = len(text) - len(strings.TrimLeft(text[key.Raw.Offset+key.Raw.Length:], " \t="))
			t.entries[string(key.Data)] = e
		}
	}
	return t, p.Error()
}

func (t *tomlText) update(key string, old, value note.Value, origins []int) []splice {
	e, ok := t.entries[key]
	if !ok {
		return nil
	}
	if y := t.commentedArray(e); y != nil && len(y.root.Content) == len(old.Items) && len(value.Items) > 0 && allText(value.Items) {
		return []splice{{e.value, e.end, spliced(y.text, y.updateList(y.root, old.Items, value.Items, origins)...)}}
	}
	text := tomlValue(value)
	if isText(value) && old.Kind == note.Date && t.text[e.value] != '"' && t.text[e.value] != '\'' && date().MatchString(value.Text) {
		text = value.Text
	}
	return []splice{{e.value, e.end, text}}
}

// commentedArray reads an array of strings that has comments in it as YAML, which spells
// such a list in the same way. It returns nil for any other value.
func (t *tomlText) commentedArray(e tomlEntry) *yamlText {
	y, err := parseYAML(t.text[e.value:e.end], t.eol)
	if err != nil || y.root.Kind != yaml.SequenceNode || !y.hasComment(y.root, 0, len(y.root.Content)) ||
		slices.ContainsFunc(y.root.Content, func(n *yaml.Node) bool { return n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) == 0 }) {
		return nil
	}
	return y
}

// allText reports whether the items are strings that both languages quote alike.
func allText(items []note.Value) bool {
	return !slices.ContainsFunc(items, func(v note.Value) bool { return !isText(v) || strings.Contains(v.Text, "'") })
}

func (t *tomlText) add(props note.Properties) []splice {
	var b strings.Builder
	for _, p := range props {
		b.WriteString(tomlPair(p) + t.eol)
	}
	return []splice{{t.end, t.end, b.String()}}
}

func (t *tomlText) remove(key string) []splice {
	e, ok := t.entries[key]
	if !ok {
		return nil
	}
	return []splice{{lineStart(t.text, e.start), nextLine(t.text, e.end), ""}}
}

var bareKey = lazy.Regexp(`^[A-Za-z0-9_-]+$`)

func tomlPair(p note.Property) string {
	if !bareKey().MatchString(p.Key) {
		p.Key = quoted(p.Key)
	}
	return p.Key + " = " + tomlValue(p.Value)
}

// tomlValue writes a null, which TOML lacks, as a string: that reads back as
// another value, and the edit is refused.
func tomlValue(v note.Value) string {
	var parts []string
	switch v.Kind {
	case note.Bool, note.Number:
		return v.Text
	case note.List:
		for _, item := range v.Items {
			parts = append(parts, tomlValue(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case note.Map:
		for _, f := range v.Fields {
			parts = append(parts, tomlPair(f))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return quoted(v.Text)
}
