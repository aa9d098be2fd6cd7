package edit

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// joinProperties returns into's text with from's properties added. Lists are joined,
// and into wins any other clash. It keeps its title and its permalink even if it
// declares none, since links and ids go by those.
func joinProperties(into, from *note.Note) (text string, dropped []string, err error) {
	if err := needSound(from); err != nil {
		return "", nil, err
	}
	n := into
	for k, p := range from.Properties {
		p.Value = withBareLinks(from, p)
		i := indexOf(n.Properties, p.Key)
		switch {
		case i >= 0 && (isEmpty(p.Value) || sameValue(withBareLinks(n, n.Properties[i]), p.Value)):
			continue
		case slices.Contains([]string{"title", "permalink"}, strings.ToLower(p.Key)):
			dropped = append(dropped, p.Key)
			continue
		case i < 0:
			text, err = copyProperty(n, from, k, p)
		default:
			value, ok := joinValues(p.Key, withBareLinks(n, n.Properties[i]), p.Value)
			if !ok {
				dropped = append(dropped, p.Key)
				continue
			}
			if sameValue(value, withBareLinks(n, n.Properties[i])) {
				continue
			}
			text, err = setProperties(n, note.Property{Key: p.Key, Value: value})
		}
		if err != nil {
			return "", nil, err
		}
		n = note.Parse([]byte(text))
	}
	return n.Text, dropped, nil
}

func isEmpty(v note.Value) bool { return v.Text == "" && len(v.Items)+len(v.Fields) == 0 }

// withBareLinks returns a property's value with each unquoted [[link]], which YAML
// reads as a list in a list, as the text that it is meant for.
func withBareLinks(n *note.Note, p note.Property) note.Value {
	var mend func(v note.Value) note.Value
	mend = func(v note.Value) note.Value {
		if len(v.Items) == 1 && len(v.Items[0].Items) == 1 {
			if link := "[[" + v.Items[0].Items[0].Text + "]]"; strings.Contains(n.Text[:n.Frontmatter.End], link) && v.Items[0].Items[0].Kind != note.Number {
				return stringValue(link)
			}
		}
		v.Items = slices.Clone(v.Items)
		for i, item := range v.Items {
			v.Items[i] = mend(item)
		}
		return v
	}
	return mend(p.Value)
}

// joinValues returns one value that holds both, if there is one.
func joinValues(key string, kept, added note.Value) (note.Value, bool) {
	if isEmpty(kept) {
		return added, true
	}
	if kept.Kind == note.Map || added.Kind == note.Map {
		return kept, false
	}
	if isTagsKey(key) {
		has := map[string]bool{}
		var tags []string
		mapTags(kept, func(tag string) string { has[strings.ToLower(tag)] = true; return tag })
		mapTags(added, func(tag string) string {
			if !has[strings.ToLower(tag)] {
				has[strings.ToLower(tag)], tags = true, append(tags, tag)
			}
			return tag
		})
		return withTags(kept, tags), true
	}
	if kept.Kind != note.List && added.Kind != note.List && !strings.EqualFold(key, "aliases") {
		return kept, false
	}
	joined := note.Value{Kind: note.List, Items: slices.Clone(itemsIn(kept))}
	for _, item := range itemsIn(added) {
		if !slices.ContainsFunc(joined.Items, func(had note.Value) bool { return sameValue(had, item) }) {
			joined.Items = append(joined.Items, item)
		}
	}
	if len(joined.Items) == len(itemsIn(kept)) {
		return kept, true
	}
	return joined, true
}

// itemsIn takes one value for a list of one.
func itemsIn(v note.Value) []note.Value {
	if v.Kind == note.List {
		return v.Items
	}
	return []note.Value{v}
}

// copyProperty adds from's k-th property to n: as the very lines that spell it, with
// their quotes, comments and placeholders, if those say the same there, and else as p.
func copyProperty(n, from *note.Note, k int, p note.Property) (string, error) {
	if err := needSound(n); err != nil {
		return "", err
	}
	end := betweenFences(from.Text[:from.Frontmatter.End]).End
	if k+1 < len(from.Properties) {
		end = startOfLine(from.Text, from.Properties[k+1].Line)
	}
	lines := withLineEnd(from.Text[min(end, startOfLine(from.Text, p.Line)):end], note.LineEnd(n.Text))
	block, err := rewrite(n, p.Key, append(slices.Clone(n.Properties), from.Properties[k]), func(s syntax) []splice {
		added := s.add(note.Properties{p})
		added[0].text = lines
		return added
	})
	if err != nil {
		return setProperties(n, p)
	}
	return block + n.Text[n.Frontmatter.End:], nil
}

func startOfLine(text string, line int) (at int) {
	for ; line > 1; line-- {
		at = nextLine(text, at)
	}
	return at
}
