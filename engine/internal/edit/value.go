package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/note"
)

const maxDepth = 32

// property reads a key and a JSON value, keeping the order of its fields and
// the digits of its numbers.
func property(key string, raw json.RawMessage) (note.Property, error) {
	if key == "" {
		return note.Property{}, invalid("key is missing; give the property's name")
	}
	if !json.Valid(raw) {
		return note.Property{}, invalid("the value of %q is missing or is not JSON; give a string, number, boolean, list, object or null", key)
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	v, ok := decodeValue(dec, maxDepth)
	if !ok {
		return note.Property{}, invalid("the value of %q is nested more than %d deep; flatten it", key, maxDepth)
	}
	return note.Property{Key: key, Value: v}, nil
}

// decodeValue reads one value of JSON that is known to be valid.
func decodeValue(dec *json.Decoder, depth int) (v note.Value, ok bool) {
	token, _ := dec.Token()
	switch t := token.(type) {
	case string:
		return stringValue(t), true
	case json.Number:
		return note.Value{Kind: note.Number, Text: t.String()}, true
	case bool:
		return note.Value{Kind: note.Bool, Text: strconv.FormatBool(t)}, true
	case json.Delim:
		v.Kind = note.List
		if t == '{' {
			v.Kind = note.Map
		}
		for ok = depth > 0; ok && dec.More(); {
			var item note.Value
			if v.Kind == note.List {
				item, ok = decodeValue(dec, depth-1)
				v.Items = append(v.Items, item)
				continue
			}
			key, _ := dec.Token()
			item, ok = decodeValue(dec, depth-1)
			v.Fields = append(v.Fields, note.Property{Key: fmt.Sprint(key), Value: item})
		}
		_, _ = dec.Token()
		return v, ok
	}
	return note.Value{Kind: note.Null}, true
}

func stringValue(s string) note.Value { return note.Value{Kind: note.String, Text: s} }

func isText(v note.Value) bool { return v.Kind == note.String || v.Kind == note.Date }

// sameValue compares as JSON would, to which a date is a string.
func sameValue(a, b note.Value) bool {
	switch {
	case isText(a) && isText(b):
		return a.Text == b.Text
	case a.Kind != b.Kind:
		return false
	case a.Kind == note.List:
		return slices.EqualFunc(a.Items, b.Items, sameValue)
	case a.Kind == note.Map:
		return sameProperties(a.Fields, b.Fields)
	case a.Kind == note.Number && a.Text != b.Text && strings.ContainsAny(a.Text+b.Text, ".eE"):
		x, okA := a.Float()
		y, okB := b.Float()
		return okA && okB && x == y
	}
	return a.Kind == note.Null || a.Text == b.Text
}

func sameProperties(a, b note.Properties) bool {
	values := make(map[string]note.Value, len(a))
	for _, p := range a {
		values[p.Key] = p.Value
	}
	for _, p := range b {
		if v, ok := values[p.Key]; !ok || !sameValue(v, p.Value) {
			return false
		}
	}
	return len(a) == len(b) && len(values) == len(a)
}

var (
	date = lazy.Regexp(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$`)
	// notText is what some YAML reader, 1.1 or 1.2, takes for another type.
	notText = lazy.Regexp(`^(?i:true|false|null|yes|no|on|off|y|n|0[xob][0-9a-f_]+|[0-9][0-9_:.e+-]*|_[0-9_.]*)$`)
)

func printable(r rune) bool { return unicode.IsPrint(r) || r == '\u200d' }

// plain reports whether s reads back as itself with no quotes.
func plain(s string, inFlow bool) bool {
	for i, r := range s {
		if !printable(r) || i == 0 && r < 0x80 && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_/(", r) {
			return false
		}
	}
	if s == "" || strings.HasSuffix(s, " ") || strings.HasSuffix(s, ":") || strings.Contains(s, ": ") || strings.Contains(s, " #") {
		return false
	}
	if inFlow && strings.ContainsAny(s, ",[]{}?:") || strings.Contains(s, "{{") {
		return false
	}
	return date().MatchString(s) || !notText().MatchString(s)
}

// quoted writes s on one line, in the escapes that YAML and TOML share.
func quoted(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\n\r\t", r); {
		case i >= 0:
			b.WriteString(`\` + `"\nrt`[i:i+1])
		case printable(r) || r > 0xffff:
			b.WriteRune(r)
		default:
			fmt.Fprintf(&b, `\u%04X`, r)
		}
	}
	return b.String() + `"`
}

// yamlInline writes v on one line, its strings quoted as in style if they can be.
func yamlInline(v note.Value, style yaml.Style, inFlow bool) string {
	var parts []string
	switch v.Kind {
	case note.Null:
		return "null"
	case note.Bool, note.Number:
		return v.Text
	case note.List:
		for _, item := range v.Items {
			parts = append(parts, yamlInline(item, style, true))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case note.Map:
		for _, f := range v.Fields {
			parts = append(parts, yamlKey(f.Key, true)+": "+yamlInline(f.Value, style, true))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	switch {
	case style&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(v.Text, func(r rune) bool { return !printable(r) }):
		return "'" + strings.ReplaceAll(v.Text, "'", "''") + "'"
	case style&yaml.DoubleQuotedStyle == 0 && plain(v.Text, inFlow):
		return v.Text
	}
	return quoted(v.Text)
}

func yamlKey(key string, inFlow bool) string { return yamlInline(stringValue(key), 0, inFlow) }

// yamlBlock writes what follows the colon of a key that is indented by margin:
// head on the key's line, and tail, each line of which starts with eol.
func yamlBlock(v note.Value, margin, eol string) (head, tail string) {
	if len(v.Items)+len(v.Fields) == 0 {
		return " " + yamlInline(v, 0, false), ""
	}
	var b strings.Builder
	margin += "  "
	for _, item := range v.Items {
		b.WriteString(eol + margin + "- " + yamlInline(item, 0, false))
	}
	for _, f := range v.Fields {
		head, tail := yamlBlock(f.Value, margin, eol)
		b.WriteString(eol + margin + yamlKey(f.Key, false) + ":" + head + tail)
	}
	return "", b.String()
}
