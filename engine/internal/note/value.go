package note

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
)

// Kind is the type of a property's value.
type Kind uint8

// The kinds of value.
const (
	Null Kind = iota
	Bool
	Number
	String
	Date // a date or a date and time, kept as typed
	List
	Map
)

// Value is a property's value.
type Value struct {
	Kind   Kind
	Text   string // a scalar's text: "true", "7.5", "2031-04-09"
	Items  []Value
	Fields Properties
}

// Property is one key of the frontmatter, or of a map within it.
type Property struct {
	Key   string
	Value Value
	Line  int
}

// Properties are keys in the order that the file has them.
type Properties []Property

// Get returns the value of a key. Letter case counts only between keys that
// differ in nothing else.
func (p Properties) Get(key string) (v Value, ok bool) {
	for i := range p {
		if p[i].Key == key {
			return p[i].Value, true
		}
		if !ok && strings.EqualFold(p[i].Key, key) {
			v, ok = p[i].Value, true
		}
	}
	return v, ok
}

// Float returns the number that a scalar spells, in quotes or not.
func (v Value) Float() (float64, bool) {
	s := v.Text
	if len(s) > 2 && s[0] == '0' && (s[1] == 'x' || s[1] == 'o') && !strings.Contains(s, "_") {
		n, err := strconv.ParseUint(s, 0, 64)
		return float64(n), err == nil
	}
	if s == "" || strings.Trim(s, "0123456789+-.eE") != "" {
		return 0, false
	}
	f, err := strconv.ParseFloat(s, 64)
	return f, err == nil
}

// Time returns the moment that a scalar spells, in quotes or not: a date, perhaps
// with a time and a zone. Without a zone it is in UTC.
func (v Value) Time() (time.Time, bool) {
	s, layout := v.Text, time.DateOnly
	if len(s) < len(layout) || s[4] != '-' || s[7] != '-' {
		return time.Time{}, false
	}
	if clock := s[len(layout):]; clock != "" {
		if strings.IndexByte("Tt ", clock[0]) < 0 {
			return time.Time{}, false
		}
		zone := strings.TrimLeft(clock[1:], "0123456789:.")
		layout += clock[:1] + "15:04"
		if strings.Count(clock[:len(clock)-len(zone)], ":") > 1 {
			layout += ":05"
		}
		if rest, spaced := strings.CutPrefix(zone, " "); spaced {
			layout, zone = layout+" ", rest
		}
		switch len(zone) {
		case 0:
		case len("+01"):
			layout += "Z07"
		case len("+0100"):
			layout += "Z0700"
		default:
			layout += "Z07:00"
		}
	}
	t, err := time.Parse(layout, s)
	return t, err == nil
}

// MarshalJSON writes an object with the keys in the file's order.
func (p Properties) MarshalJSON() ([]byte, error) { return p.appendJSON(nil), nil }

// MarshalJSON writes the value as its own kind; a date is a string, as typed.
func (v Value) MarshalJSON() ([]byte, error) { return v.appendJSON(nil), nil }

func (p Properties) appendJSON(b []byte) []byte {
	b = append(b, '{')
	for i, property := range p {
		if i > 0 {
			b = append(b, ',')
		}
		b = property.Value.appendJSON(append(appendJSONString(b, property.Key), ':'))
	}
	return append(b, '}')
}

func (v Value) appendJSON(b []byte) []byte {
	switch v.Kind {
	case Null:
		return append(b, "null"...)
	case Bool, Number:
		if json.Valid([]byte(v.Text)) { // as typed, so that a long ID loses no digit
			return append(b, v.Text...)
		}
		f, _ := v.Float()
		return strconv.AppendFloat(b, f, 'f', -1, 64)
	case List:
		b = append(b, '[')
		for i, item := range v.Items {
			if i > 0 {
				b = append(b, ',')
			}
			b = item.appendJSON(b)
		}
		return append(b, ']')
	case Map:
		return v.Fields.appendJSON(b)
	}
	return appendJSONString(b, v.Text)
}

func appendJSONString(b []byte, s string) []byte {
	text, _ := json.Marshal(s) // a string always can be
	return append(b, text...)
}
