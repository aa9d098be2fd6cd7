package main

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
)

// A schema is the part of a JSON Schema that a program can depend on.
type schema struct {
	Ref        string             `json:"$ref,omitempty"`
	Type       typeSet            `json:"type,omitempty"` // none is any
	Format     string             `json:"format,omitempty"`
	Pattern    string             `json:"pattern,omitempty"`
	Enum       []any              `json:"enum,omitempty"`
	Default    any                `json:"default,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Others     *schema            `json:"additionalProperties,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	OneOf      []*schema          `json:"oneOf,omitempty"`
	AnyOf      []*schema          `json:"anyOf,omitempty"`

	Minimum   *float64 `json:"minimum,omitempty"`
	Maximum   *float64 `json:"maximum,omitempty"`
	MinLength *float64 `json:"minLength,omitempty"`
	MaxLength *float64 `json:"maxLength,omitempty"`
	MinItems  *float64 `json:"minItems,omitempty"`
	MaxItems  *float64 `json:"maxItems,omitempty"`

	never bool // the schema false, which nothing fits
}

type schemaFields schema

func (s *schema) UnmarshalJSON(data []byte) error {
	if text := string(data); text == "true" || text == "false" {
		s.never = text == "false"
		return nil
	}
	return json.Unmarshal(data, (*schemaFields)(s))
}

func (s *schema) MarshalJSON() ([]byte, error) {
	if s.never {
		return []byte("false"), nil
	}
	return json.Marshal((*schemaFields)(s))
}

// A typeSet is one type's name or a list of them.
type typeSet []string

func (t *typeSet) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// covers reports whether every value of the other types is one of these.
func (t typeSet) covers(other typeSet) bool {
	if slices.Contains(t, "number") {
		t = append(slices.Clone(t), "integer")
	}
	return len(t) == 0 || len(other) > 0 && len(missing(other, t)) == 0
}

// A direction is the way that a value travels. A request may come to accept more.
// A reply may gain fields and enum values, but keeps the types that readers expect.
type direction bool

const request, reply direction = true, false

// A schemaComparison compares schemas by their shape; their names do not count.
type schemaComparison struct {
	found        *breaks
	direction    direction
	old, current map[string]*schema // what $ref refers to
	open         [][2]*schema       // being compared, so that recursive schemas end
}

func resolve(s *schema, named map[string]*schema) *schema {
	if s != nil && s.Ref != "" {
		s = named[path.Base(s.Ref)]
	}
	if s == nil {
		return &schema{}
	}
	return s
}

func (c schemaComparison) compare(where string, was, is *schema) {
	if was == nil && (is == nil || c.direction == reply) {
		return
	}
	was, is = resolve(was, c.old), resolve(is, c.current)
	if was.never || slices.Contains(c.open, [2]*schema{was, is}) {
		return
	}
	c.open = append(slices.Clip(c.open), [2]*schema{was, is})
	if is.never {
		c.found.add(where, "removed")
		return
	}
	if len(was.OneOf)+len(was.AnyOf)+len(is.OneOf)+len(is.AnyOf) > 0 {
		c.compareForms(where, was, is)
		return
	}
	if c.direction == request && !is.Type.covers(was.Type) || c.direction == reply && !was.Type.covers(is.Type) {
		c.found.add(where, "type changed from %v to %v", was.Type, is.Type)
		return
	}
	if len(is.Enum) > 0 {
		for _, value := range missing(texts(was.Enum), texts(is.Enum)) {
			c.found.add(where, "the value %s is removed", value)
		}
	}
	if c.direction == request {
		c.compareRequest(where, was, is)
	} else {
		c.compareReply(where, was, is)
	}
	eachKept(c.found, where+".", was.Properties, is.Properties, c.compare)
	c.compare(where+"[]", was.Items, is.Items)
	c.compare(where+".*", was.Others, is.Others)
}

// compareForms wants each form that a value had to fit one that it has now. Where
// none does, it reports the breaks of the nearest.
func (c schemaComparison) compareForms(where string, was, is *schema) {
	forms := func(s *schema) []*schema {
		if all := slices.Concat(s.OneOf, s.AnyOf); len(all) > 0 {
			return all
		}
		return []*schema{s}
	}
	for _, old := range forms(was) {
		var attempts []breaks
		for _, current := range forms(is) {
			attempt := c
			attempt.found = &breaks{}
			attempt.compare(where, old, current)
			attempts = append(attempts, *attempt.found)
		}
		*c.found = append(*c.found, slices.MinFunc(attempts, func(a, b breaks) int { return len(a) - len(b) })...)
	}
}

func (c schemaComparison) compareRequest(where string, was, is *schema) {
	for _, name := range missing(is.Required, was.Required) {
		c.found.add(where+"."+name, "newly required")
	}
	if len(was.Enum) == 0 && len(is.Enum) > 0 {
		c.found.add(where, "newly limited to %v", is.Enum)
	}
	if was.Default != nil && fmt.Sprint(was.Default) != fmt.Sprint(is.Default) {
		c.found.add(where, "default changed from %v to %v", was.Default, is.Default)
	}
	if is.Pattern != "" && is.Pattern != was.Pattern {
		c.found.add(where, "must newly match %s", is.Pattern)
	}
	if is.Format != "" && is.Format != was.Format && is.Format != "int64" && is.Format != "double" { // the widest numbers
		c.found.add(where, "format changed from %q to %q", was.Format, is.Format)
	}
	for _, bound := range []struct {
		name    string
		was, is *float64
		tighter float64 // the sign of a change that accepts less
	}{
		{"minimum", was.Minimum, is.Minimum, +1}, {"maximum", was.Maximum, is.Maximum, -1},
		{"minLength", was.MinLength, is.MinLength, +1}, {"maxLength", was.MaxLength, is.MaxLength, -1},
		{"minItems", was.MinItems, is.MinItems, +1}, {"maxItems", was.MaxItems, is.MaxItems, -1},
	} {
		if bound.is != nil && (bound.was == nil || (*bound.is-*bound.was)*bound.tighter > 0) {
			c.found.add(where, "%s tightened to %v", bound.name, *bound.is)
		}
	}
}

func (c schemaComparison) compareReply(where string, was, is *schema) {
	for _, name := range missing(was.Required, is.Required) {
		if is.Properties[name] != nil { // otherwise it is reported as removed
			c.found.add(where+"."+name, "no longer always sent")
		}
	}
	if was.Format != "" && was.Format != is.Format {
		c.found.add(where, "format changed from %q to %q", was.Format, is.Format)
	}
}

func texts(values []any) (texts []string) {
	for _, value := range values {
		texts = append(texts, fmt.Sprint(value))
	}
	return texts
}
