package edit

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/syncd/syncd/engine/internal/lazy"
	"github.com/syncd/syncd/engine/internal/name"
	"github.com/syncd/syncd/engine/internal/note"
)

// tagWord is one tag in a property's text, with what parts it from the one before.
var tagWord = lazy.Regexp(`([,\s\pZ]*)(#*)([^,\s\pZ]+)`)

func isTagsKey(key string) bool {
	return strings.EqualFold(key, "tags") || strings.EqualFold(key, "tag")
}

func partsTags(r rune) bool { return r == ',' || unicode.IsSpace(r) }

// BareTag returns a tag as a person typed it, without its "#".
func BareTag(tag string) string { return strings.TrimLeft(strings.TrimSpace(tag), "#") }

func cleanTag(tag string) (string, error) {
	clean := BareTag(tag)
	if clean == "" || strings.ContainsFunc(clean, partsTags) || strings.ContainsFunc(clean, unicode.IsControl) {
		return "", invalid("%.100q is not one tag; give a name with no spaces or commas, such as \"home/garden\"", tag)
	}
	return clean, nil
}

// maxTag bounds a tag that an edit brings in. One that a note has may be longer.
const maxTag = 1024

func newTag(tag string) (string, error) {
	tag, err := cleanTag(tag)
	if len(tag) > maxTag {
		return "", invalid("a tag may be %d bytes at most, and %.40q… has %d; choose a shorter name", maxTag, tag, len(tag))
	}
	return tag, err
}

// propertyTags returns the frontmatter's tags, folded.
func propertyTags(n *note.Note) map[string]bool {
	has := map[string]bool{}
	for _, p := range n.Properties {
		if isTagsKey(p.Key) {
			mapTags(p.Value, func(tag string) string { has[name.FoldTag(tag)] = true; return tag })
		}
	}
	return has
}

// mapTags returns v with each tag replaced by change's result, or dropped if
// that is "", and whether any was.
func mapTags(v note.Value, change func(tag string) string) (_ note.Value, changed bool) {
	if v.Kind == note.List {
		list := note.Value{Kind: note.List}
		for _, item := range v.Items {
			item, did := mapTags(item, change)
			changed = changed || did
			if !did || item.Text != "" || item.Items != nil {
				list.Items = append(list.Items, item)
			}
		}
		return list, changed
	}
	if v.Kind == note.Null || v.Kind == note.Map {
		return v, false
	}
	var b strings.Builder
	for _, m := range tagWord().FindAllStringSubmatch(note.MaskPlaceholders(v.Text), -1) {
		tag := m[3]
		if !note.IsMasked(tag) {
			tag = change(tag)
		}
		changed = changed || tag != m[3]
		if tag != "" {
			if b.Len() > 0 {
				b.WriteString(m[1])
			}
			b.WriteString(m[2] + tag)
		}
	}
	if changed {
		return stringValue(note.Unmask(b.String())), true
	}
	return v, false
}

func addTags(n *note.Note, tags ...string) (string, error) {
	p := note.Property{Key: "tags"}
	if i := slices.IndexFunc(n.Properties, func(p note.Property) bool { return isTagsKey(p.Key) }); i >= 0 {
		p = n.Properties[i]
	}
	if p.Value.Kind == note.Map {
		return "", refuse("bad_frontmatter", "%q is a map, not a list of tags; replace it with set_property", p.Key)
	}
	has := propertyTags(n)
	var added []string
	for _, tag := range tags {
		tag, err := newTag(tag)
		if err != nil {
			return "", err
		}
		if !has[name.FoldTag(tag)] {
			has[name.FoldTag(tag)], added = true, append(added, tag)
		}
	}
	return setProperties(n, note.Property{Key: p.Key, Value: withTags(p.Value, added)})
}

// withTags adds tags to a list or a string, each with a "#" if the last one has it.
func withTags(v note.Value, tags []string) note.Value {
	if len(tags) == 0 {
		return v
	}
	if v.Kind == note.List || v.Kind == note.Null || blank(v.Text) {
		items, hash := slices.Clone(v.Items), ""
		if len(items) > 0 && strings.HasPrefix(items[len(items)-1].Text, "#") {
			hash = "#"
		}
		for _, tag := range tags {
			items = append(items, stringValue(hash+tag))
		}
		return note.Value{Kind: note.List, Items: items}
	}
	gap, hash := ", ", ""
	for i, m := range tagWord().FindAllStringSubmatch(note.MaskPlaceholders(v.Text), -1) {
		hash = m[2]
		if i > 0 {
			gap = m[1]
		}
	}
	var b strings.Builder
	b.WriteString(strings.TrimRightFunc(v.Text, partsTags))
	for _, tag := range tags {
		b.WriteString(gap + hash + tag)
		if b.Len() > note.MaxFrontmatter {
			break // it will be refused, and a long gap would multiply
		}
	}
	return stringValue(b.String())
}

// A tagChange returns what takes a tag's place in the frontmatter, or "" to drop it.
type tagChange func(tag string, hasComment bool) string

// changeItems is mapTags for a property. If that is a list, origins has the index that each item had.
func changeItems(n *note.Note, p note.Property, change tagChange) (v note.Value, origins []int, changed bool) {
	if p.Value.Kind != note.List {
		v, changed = mapTags(p.Value, func(tag string) string { return change(tag, false) })
		return v, nil, changed
	}
	y, list := yamlValue(n, p.Key)
	v.Kind = note.List
	for i := range p.Value.Items {
		hasComment := list != nil && i < len(list.Content) && y.tailOf(list, i).comment != ""
		one, did := mapTags(note.Value{Kind: note.List, Items: p.Value.Items[i : i+1]}, func(tag string) string { return change(tag, hasComment) })
		changed = changed || did
		if one.Items != nil {
			v.Items, origins = append(v.Items, one.Items...), append(origins, i)
		}
	}
	return v, origins, changed
}

// changeTags maps the tags of every tags property. One that is left with none
// goes, unless it is written "[…]".
func changeTags(n *note.Note, change tagChange) (string, error) {
	for _, p := range n.Properties {
		if !isTagsKey(p.Key) {
			continue
		}
		v, origins, changed := changeItems(n, p, change)
		if !changed {
			continue
		}
		var text string
		var err error
		if v.Text == "" && v.Items == nil && (v.Kind != note.List || !inBrackets(n, p.Key)) {
			text, err = removeProperty(n, p.Key)
		} else {
			text, err = setWithOrigins(n, origins, note.Property{Key: p.Key, Value: v})
		}
		if err != nil {
			return "", err
		}
		n = note.Parse([]byte(text))
	}
	return n.Text, nil
}

// changeTagsAmidFaults is changeTags for YAML that does not parse as a whole. Each
// tags property that is sound is edited as if it stood alone, which is how it was read.
func changeTagsAmidFaults(n *note.Note, change tagChange) (string, error) {
	_, markup := note.ParseMarkup(n.Text)
	inner, fence := betweenFences(n.Text[:n.Frontmatter.End]), "---"+note.LineEnd(n.Text)
	var splices []splice
	for i, p := range n.Properties {
		if !isTagsKey(p.Key) {
			continue
		}
		start := max(inner.Start, lineStart(n.Text, markup.Keys[i].Span.Start))
		end := nextLine(n.Text, start)
		for end < inner.End && strings.IndexByte(" \t\r\n-#]", n.Text[end]) >= 0 {
			end = nextLine(n.Text, end)
		}
		alone := note.Parse([]byte(fence + n.Text[start:end] + fence))
		if !sameProperties(alone.Properties, n.Properties[i:i+1]) {
			return changeTags(n, change) // which names the fault
		}
		text, err := changeTags(alone, change)
		if err != nil {
			return "", err
		}
		splices = append(splices, splice{start, end, strings.TrimSuffix(strings.TrimPrefix(text, fence), fence)})
	}
	return spliced(n.Text, splices...), nil
}

// yamlValue returns the node of a key's value, or nil if the frontmatter is not sound YAML.
func yamlValue(n *note.Note, key string) (*yamlText, *yaml.Node) {
	inner := betweenFences(n.Text[:n.Frontmatter.End])
	y, err := parseYAML(n.Text[inner.Start:inner.End], "")
	if err != nil || y.find(key) < 0 {
		return nil, nil
	}
	return y, y.root.Content[y.find(key)+1]
}

func inBrackets(n *note.Note, key string) bool {
	_, value := yamlValue(n, key)
	return n.Text[0] == '+' || value != nil && isFlow(value)
}

func removeTag(n *note.Note, tag string) (string, error) {
	tag, err := cleanTag(tag)
	if err == nil {
		err = needSound(n)
	}
	if err != nil {
		return "", err
	}
	folded := name.FoldTag(tag)
	return changeTags(n, func(t string, _ bool) string {
		if name.FoldTag(t) == folded {
			return ""
		}
		return t
	})
}

// renameTag renames a tag and those nested under it, in the body and the frontmatter.
func renameTag(n *note.Note, from, to string) (string, error) {
	from, err := cleanTag(from)
	if err == nil {
		to, err = newTag(to)
	}
	if err != nil {
		return "", err
	}
	if read := note.Parse([]byte("#" + to)).BodyTags; len(read) != 1 || read[0].Name != to {
		return "", invalid(`%.100q would not be read as a tag; use letters, digits, "_", "-" and "/", and not digits alone`, to)
	}
	rename := func(tag string) string { return renameUnder(tag, from, to, name.FoldTag) }
	var splices []splice
	size := 0
	for _, t := range n.BodyTags {
		if renamed := rename(t.Name); renamed != t.Name {
			size += len(renamed)
			if size > maxText {
				return "", tooLarge()
			}
			splices = append(splices, splice{t.Span.Start, t.Span.End, renamed})
		}
	}
	if splices != nil {
		n = note.Parse([]byte(spliced(n.Text, splices...)))
	}
	has, size := propertyTags(n), 0
	changeAll := changeTags
	if frontmatterProblem(n) != nil && !n.FrontmatterTooLarge() && n.Text[0] == '-' {
		changeAll = changeTagsAmidFaults
	}
	text, err := changeAll(n, func(tag string, hasComment bool) string {
		if size > note.MaxFrontmatter {
			return tag
		}
		renamed := rename(tag)
		if f := name.FoldTag(renamed); has[f] && !hasComment && f != name.FoldTag(tag) && name.FoldTag(rename(renamed)) == f {
			return "" // the note has the new name already, and no comment is lost
		}
		if renamed != tag {
			size += len(renamed)
		}
		return renamed
	})
	if size > note.MaxFrontmatter {
		return "", frontmatterTooLarge()
	}
	return text, err
}

// RenameCardTags returns a canvas's bytes with a tag renamed in its text cards, or nil
// if none has it. The names have been checked, and are without "#".
func RenameCardTags(canvas *note.Note, from, to string) ([]byte, error) {
	var splices []splice
	size := 0
	for _, t := range note.CardTags(canvas) {
		if renamed := renameUnder(t.Name, from, to, name.FoldTag); renamed != t.Name {
			size += len(renamed)
			if size > maxText {
				return nil, tooLarge()
			}
			splices = append(splices, splice{t.Span.Start, t.Span.End, jsonEscaped(renamed)})
		}
	}
	if splices == nil {
		return nil, nil
	}
	return encode(spliced(canvas.Text, splices...), canvas.Encoding)
}
