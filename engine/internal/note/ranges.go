package note

import "go.yaml.in/yaml/v3"

// Key is where a top-level property's name is spelled.
type Key struct {
	Name string
	Line int
	Span Span // without its quotes
}

// addKey records where a top-level key is spelled, if the markup is asked for.
func (r *propertyReader) addKey(key *yaml.Node) {
	if r.markup == nil {
		return
	}
	at := r.base + key.Column
	k := Key{Name: key.Value, Line: r.lines.at(at), Span: Span{at, at}}
	if place := r.spelling(key).align(r.text); place != nil {
		k.Span = place(Span{0, len(key.Value)})
	}
	r.markup.Keys = append(r.markup.Keys, k)
}

// keysOf returns one key for each property. Broken frontmatter is read more than
// once, so seen can hold repeats, and keys that were then dropped.
func keysOf(properties Properties, seen []Key) []Key {
	spans := make(map[Key]Span, len(seen))
	for _, k := range seen {
		spans[Key{Name: k.Name, Line: k.Line}] = k.Span
	}
	keys := make([]Key, len(properties))
	for i, p := range properties {
		keys[i] = Key{Name: p.Key, Line: p.Line}
		keys[i].Span = spans[keys[i]]
	}
	return keys
}
