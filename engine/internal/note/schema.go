package note

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The places where a field of a schema is looked for.
const (
	InObservation = "observation"
	InRelation    = "relation"
	InProperty    = "property"
)

// Schema says what the notes of one type should hold.
type Schema struct {
	Entity string // the type
	Mode   string // "warn", "strict" or "off"
	Fields []SchemaField
}

// SchemaField is one thing that a schema asks for.
type SchemaField struct {
	Name, Type, Source string
	Required, Array    bool
	Allowed            []string // of an enum
}

// Type returns the note's type property, or "note".
func (n *Note) Type() string {
	v, _ := n.Properties.Get("type")
	return cmp.Or(strings.TrimSpace(v.Text), "note")
}

// SameType takes "CodingSession", "coding-session" and "coding_session" for one type.
func SameType(a, b string) bool {
	separators := strings.NewReplacer("_", "", "-", "", " ", "")
	return strings.EqualFold(separators.Replace(a), separators.Replace(b))
}

// IsSchema reports whether the note's schema is for other notes.
func (n *Note) IsSchema() bool { return SameType(n.Type(), "schema") }

// Schema returns the schema that the note spells out, or nil.
func (n *Note) Schema() *Schema {
	fields, _ := n.Properties.Get("schema")
	if fields.Kind != Map {
		return nil
	}
	s := &Schema{Entity: n.Type(), Mode: "warn"}
	if n.IsSchema() {
		entity, _ := n.Properties.Get("entity")
		s.Entity = strings.TrimSpace(entity.Text)
	}
	settings, _ := n.Properties.Get("settings")
	switch mode, _ := settings.Fields.Get("validation"); strings.ToLower(mode.Text) {
	case "strict", "error":
		s.Mode = "strict"
	case "off", "false":
		s.Mode = "off"
	}
	for _, p := range fields.Fields {
		s.Fields = append(s.Fields, readSchemaField(p))
	}
	properties, _ := settings.Fields.Get("frontmatter")
	for _, p := range properties.Fields {
		f := readSchemaField(p)
		f.Source = InProperty
		s.Fields = append(s.Fields, f)
	}
	return s
}

// readSchemaField reads "name?(array): type, description", or an enum's list.
func readSchemaField(p Property) SchemaField {
	name, modifier, _ := strings.Cut(p.Key, "(")
	name, optional := strings.CutSuffix(strings.TrimSpace(name), "?")
	if end := strings.IndexAny(modifier, ",)"); end >= 0 {
		optional = optional || strings.HasSuffix(modifier, ")?")
		modifier = strings.TrimSpace(modifier[:end])
	}
	f := SchemaField{Name: name, Source: InObservation, Required: !optional, Array: modifier == "array"}
	switch {
	case modifier == "enum" || p.Value.Kind == List:
		f.Type, f.Allowed = "enum", scalarsOf(p.Value)
		if list, inText := strings.CutPrefix(p.Value.Text, "["); inText { // "[a, b], description"
			list, _, _ = strings.Cut(list, "]")
			f.Allowed = nil
			for item := range strings.SplitSeq(list, ",") {
				f.Allowed = append(f.Allowed, strings.TrimSpace(item))
			}
		}
	case modifier == "object" || p.Value.Kind == Map:
		f.Type = "object"
	default:
		kind, _, _ := strings.Cut(p.Value.Text, ",")
		f.Type = cmp.Or(strings.TrimSpace(kind), "any")
		if first, _ := utf8.DecodeRuneInString(f.Type); unicode.IsUpper(first) {
			f.Source = InRelation
		}
	}
	return f
}

func scalarsOf(v Value) (texts []string) {
	switch v.Kind {
	case Null:
	case List:
		for _, item := range v.Items {
			texts = append(texts, scalarsOf(item)...)
		}
	case Map:
		texts = []string{string(v.appendJSON(nil))}
	default:
		texts = []string{v.Text}
	}
	return texts
}

// In returns the field's values in a note.
func (f SchemaField) In(n *Note) (values []string) {
	switch f.Source {
	case InProperty:
		v, _ := n.Properties.Get(f.Name)
		return scalarsOf(v)
	case InRelation:
		for _, link := range n.Links {
			if strings.EqualFold(link.Type, f.Name) && !link.Commented {
				values = append(values, link.Target)
			}
		}
	default:
		for _, o := range n.Observations {
			if strings.EqualFold(o.Category, f.Name) {
				values = append(values, o.Text)
			}
		}
	}
	return values
}

// Refused returns those of the values that the field's enum does not allow.
func (f SchemaField) Refused(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return len(f.Allowed) == 0 || slices.Contains(f.Allowed, v) })
}
