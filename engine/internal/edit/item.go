package edit

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// A listEdit is a property seen as a list, and the item to add or remove.
type listEdit struct {
	key   string
	old   note.Value
	items []note.Value
	item  note.Value
}

func readListEdit(n *note.Note, op Op) (listEdit, error) {
	p, err := property(op.Key, op.Value)
	if err == nil {
		err = needSound(n)
	}
	if err != nil {
		return listEdit{}, err
	}
	if p.Value.Kind == note.Null || p.Value.Kind == note.List || isText(p.Value) && blank(p.Value.Text) {
		return listEdit{}, invalid("value is not one item; give a string, number, boolean or object, with one op for each")
	}
	e := listEdit{key: p.Key, item: p.Value}
	if i := indexOf(n.Properties, p.Key); i >= 0 {
		e.old = n.Properties[i].Value
	}
	switch old := asLink(e.old); {
	case old.Kind == note.Map:
		return listEdit{}, refuse("bad_frontmatter", "%.100q is a map, not a list; replace it with set_property", p.Key)
	case old.Kind == note.List:
		e.items = slices.Clone(old.Items)
	case !blank(old.Text):
		e.items = []note.Value{old}
	}
	return e, nil
}

// asLink reads a [[link]] without quotes, which to YAML is a list in a list.
func asLink(v note.Value) note.Value {
	if len(v.Items) == 1 && len(v.Items[0].Items) == 1 && isText(v.Items[0].Items[0]) {
		return stringValue("[[" + v.Items[0].Items[0].Text + "]]")
	}
	return v
}

// is reports whether v is the item. 7 is "7", as both read the same.
func (e listEdit) is(v note.Value) bool {
	v = asLink(v)
	return sameValue(v, e.item) || v.Text != "" && v.Text == e.item.Text
}

// inString reports whether the list is tags or aliases in one string, "a, b".
func (e listEdit) inString() bool {
	names := isTagsKey(e.key) || strings.EqualFold(e.key, "aliases") || strings.EqualFold(e.key, "alias")
	return names && e.old.Kind == note.String && !blank(e.old.Text)
}

// names returns the aliases in such a string.
func (e listEdit) names() (names []string) {
	for name := range strings.SplitSeq(note.MaskPlaceholders(e.old.Text), ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, note.Unmask(name))
		}
	}
	return names
}

func (e listEdit) set(n *note.Note, items []note.Value) (string, error) {
	return setProperties(n, note.Property{Key: e.key, Value: note.Value{Kind: note.List, Items: items}})
}

// addItem puts an item last, unless the list has it. A single value becomes a list.
func addItem(n *note.Note, op Op) (string, error) {
	e, err := readListEdit(n, op)
	switch {
	case err != nil:
		return "", err
	case e.inString() && isTagsKey(e.key):
		return addTags(n, e.item.Text)
	case slices.ContainsFunc(e.items, e.is), e.inString() && slices.Contains(e.names(), e.item.Text):
		return n.Text, nil
	case e.inString() && e.item.Kind != note.Map && !strings.Contains(e.item.Text, ","):
		return setProperties(n, note.Property{Key: e.key, Value: stringValue(strings.TrimRight(e.old.Text, ", ") + ", " + e.item.Text)})
	case e.inString():
		e.items = nil
		for _, name := range e.names() {
			e.items = append(e.items, stringValue(name))
		}
	}
	return e.set(n, append(e.items, e.item))
}

// removeItem removes every item that is the value. The key stays.
func removeItem(n *note.Note, op Op) (string, error) {
	e, err := readListEdit(n, op)
	switch {
	case err != nil:
		return "", err
	case slices.ContainsFunc(e.items, e.is):
		return e.set(n, slices.DeleteFunc(e.items, e.is))
	case e.inString() && isTagsKey(e.key):
		return removeTag(n, e.item.Text)
	case e.inString() && slices.Contains(e.names(), e.item.Text):
		rest := slices.DeleteFunc(e.names(), func(name string) bool { return name == e.item.Text })
		return setProperties(n, note.Property{Key: e.key, Value: stringValue(strings.Join(rest, ", "))})
	}
	return n.Text, nil
}
