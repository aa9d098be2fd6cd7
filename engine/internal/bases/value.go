package bases

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// A value is nil, a bool, a float64, a string, or one of tag, list, *object, date,
// duration, *link, *file, *pattern and markup. None is changed once it is made.
type value = any

type (
	// A tag is text that compares without case or "#".
	tag  string
	list []value

	object struct {
		keys   []string
		values list
	}

	// markup is what html(), icon() or image() made.
	markup struct {
		kind, text string
		link       *link // of an image
	}
)

// get finds a key as a note's property is found: case counts only between keys that differ in nothing else.
func (o *object) get(key string) value {
	i := slices.Index(o.keys, key)
	if i < 0 {
		i = slices.IndexFunc(o.keys, func(k string) bool { return strings.EqualFold(k, key) })
	}
	if i < 0 {
		return nil
	}
	return o.values[i]
}

func typeOf(v value) string {
	switch v := v.(type) {
	case bool:
		return "boolean"
	case float64:
		return "number"
	case string, tag:
		return "string"
	case list:
		return "list"
	case *object:
		return "object"
	case date:
		return "date"
	case duration:
		return "duration"
	case *link:
		return "link"
	case *file:
		return "file"
	case *pattern:
		return "regexp"
	case markup:
		return v.kind
	}
	return "null"
}

func isEmpty(v value) bool {
	switch v := v.(type) {
	case string:
		return v == ""
	case tag:
		return v == ""
	case list:
		return len(v) == 0
	case *object:
		return len(v.keys) == 0
	}
	return v == nil
}

func isTruthy(v value) bool {
	switch v := v.(type) {
	case bool:
		return v
	case float64:
		return v != 0 && !math.IsNaN(v)
	case duration:
		return v.milliseconds() != 0
	}
	return !isEmpty(v)
}

// toString is a value as text. Null is no text.
func toString(v value) string {
	switch v := v.(type) {
	case bool:
		return strconv.FormatBool(v)
	case float64:
		return formatNumber(v)
	case string:
		return v
	case tag:
		return string(v)
	case list:
		return strings.Join(texts(v), ", ")
	case *object:
		fields := texts(v.values)
		for i, key := range v.keys {
			fields[i] = key + ": " + fields[i]
		}
		return "{" + strings.Join(fields, ", ") + "}"
	case date:
		return v.String()
	case duration:
		return v.String()
	case *link:
		return v.String()
	case *file:
		return v.Path
	case *pattern:
		return v.written
	case markup:
		return v.text
	}
	return ""
}

func texts(items list) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = toString(item)
	}
	return out
}

func formatNumber(n float64) string {
	switch size := math.Abs(n); {
	case n == 0:
		return "0"
	case math.IsInf(n, 0):
		return strings.TrimPrefix(strconv.FormatFloat(n, 'g', -1, 64), "+") + "inity"
	case size >= 1e21 || size < 1e-6:
		return strings.Replace(strconv.FormatFloat(n, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

func parseNumber(text string) (float64, bool) {
	return note.Value{Text: strings.TrimSpace(text)}.Float()
}

// weigh estimates a value's size in bytes. It gives up past limit or maxDepth, and
// so ends soon even on a list that holds itself many times over.
func weigh(v value, limit, depth int) int {
	const slot = 16
	size := slot
	switch v := v.(type) {
	case string:
		size += len(v)
	case tag:
		size += len(v)
	case markup:
		size += len(v.text)
	case *link:
		size += len(v.Target) + len(v.Anchor) + len(v.Text)
	case *pattern:
		size += len(v.written)
	case *object:
		for _, key := range v.keys {
			size += len(key)
		}
		size += weigh(v.values, limit-size, depth)
	case list:
		if depth > maxDepth {
			return max(limit, 0) + 1
		}
		for i := 0; i < len(v) && size <= limit; i++ {
			size += weigh(v[i], limit-size, depth+1)
		}
	}
	return size
}

// property returns a note's property as a value of the type that the vault gives it.
// One that does not fit its type is left as it was written.
func (r *run) property(f *file, key string, v note.Value) value {
	declared := r.types[name.Fold(key)]
	switch {
	case v.Kind == note.Null:
		return nil
	case declared == "multitext" || declared == "aliases" || declared == "tags":
		items := v.Items
		if v.Kind != note.List {
			items = []note.Value{v}
		}
		out := make(list, 0, len(items))
		for _, item := range items {
			if declared == "tags" && item.Kind != note.Null && item.Kind < note.List && !isWikilink(item.Text) {
				out = append(out, tag(strings.TrimPrefix(item.Text, "#")))
			} else if item.Kind != note.Null && (v.Kind != note.String || v.Text != "") {
				out = append(out, r.fromNote(f, item))
			}
		}
		return out
	case declared == "text" && v.Kind < note.List && !isWikilink(v.Text):
		return v.Text
	case declared == "number":
		if n, ok := v.Float(); ok {
			return n
		}
	case declared == "checkbox" && (v.Text == "true" || v.Text == "false"):
		return v.Text == "true"
	case declared == "date" || declared == "datetime":
		if d, ok := parseDate(v.Text, r.now.Location()); ok && declared == "datetime" && d.form == dayOnly {
			return date{d.Time, onTheClock}
		}
	}
	return r.fromNote(f, v)
}

func (r *run) fromNote(f *file, v note.Value) value {
	switch v.Kind {
	case note.Null:
		return nil
	case note.Bool:
		return v.Text == "true"
	case note.Number:
		n, _ := v.Float()
		return n
	case note.List:
		items := make(list, len(v.Items))
		for i, item := range v.Items {
			items[i] = r.fromNote(f, item)
		}
		return items
	case note.Map:
		o := &object{}
		for _, field := range v.Fields {
			o.keys, o.values = append(o.keys, field.Key), append(o.values, r.fromNote(f, field.Value))
		}
		return o
	}
	if isWikilink(v.Text) {
		return parseLink(v.Text, f)
	}
	if d, ok := parseDate(v.Text, r.now.Location()); ok {
		return d
	}
	return v.Text
}
