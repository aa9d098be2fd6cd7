package edit

import (
	"slices"
	"strings"

	"github.com/syncd/syncd/engine/internal/note"
)

// An opKind is one row of the table of ops. Fields go by their JSON names.
type opKind struct {
	name string
	// takes lists the fields that the op heeds. [Apply] passes over the others,
	// and [Decode] and [Check] refuse them.
	takes []string
	// needs lists the fields that apply refuses to go without, so that [Check]
	// can say so in a front end's words. "a|b" is either of the two.
	needs []string
	// moot, if set, says why a field that the op takes makes no difference beside
	// the others that are given. It returns "" if the field does.
	moot func(op Op, field string) string
	// apply returns the note's text after the op.
	apply func(n *note.Note, op Op) (string, error)
	// applyIn stands in for apply in an op that depends on the day or the vault's settings.
	applyIn func(n *note.Note, op Op, c Circumstances) (string, error)
	// revise stands in for apply in an op that can say which stretches it changed.
	revise func(n *note.Note, op Op) (revision, error)
	// place stands in for apply in an op that adds or removes whole lines.
	place func(n *note.Note, op Op) (placement, error)
}

var (
	textInSection = []string{"content", "section", "occurrence", "subsections"}
	aSection      = []string{"section"}
)

// opKinds is the table of ops: all that any front end knows of them.
var opKinds = []opKind{
	{name: "append", takes: textInSection, moot: mootWithoutSection, place: addText},
	{name: "prepend", takes: textInSection, moot: mootWithoutSection, place: addText},
	{name: "replace", takes: []string{"find", "content", "count", "all", "regex", "section", "occurrence"}, needs: []string{"find"}, moot: mootInReplace, revise: replace},
	{name: "replace_section", takes: textInSection, needs: aSection, moot: mootWithoutSection, place: editSection},
	{name: "insert_before", takes: textInSection, needs: aSection, moot: mootWithoutSection, place: editSection},
	{name: "insert_under", takes: textInSection, needs: aSection, moot: mootWithoutSection, place: editSection},
	{name: "insert_after", takes: textInSection, needs: aSection, moot: mootWithoutSection, place: editSection},
	{name: "delete_section", takes: []string{"section", "occurrence", "subsections"}, needs: aSection, moot: mootInDeletion, place: editSection},
	{name: "set_property", takes: []string{"key", "value"}, apply: setOneProperty},
	{name: "remove_property", takes: []string{"key"}, apply: func(n *note.Note, op Op) (string, error) { return removeProperty(n, op.Key) }},
	{name: "add_item", takes: []string{"key", "value"}, apply: addItem},
	{name: "remove_item", takes: []string{"key", "value"}, apply: removeItem},
	{name: "add_tag", takes: []string{"tag"}, apply: func(n *note.Note, op Op) (string, error) { return addTags(n, op.Tag) }},
	{name: "remove_tag", takes: []string{"tag"}, apply: func(n *note.Note, op Op) (string, error) { return removeTag(n, op.Tag) }},
	{name: "rename_tag", takes: []string{"tag", "new_tag"}, apply: func(n *note.Note, op Op) (string, error) { return renameTag(n, op.Tag, op.NewTag) }},
	{name: "set_task", takes: []string{"line", "text", "status", "occurrence"}, needs: []string{"line|text", "status"}, apply: setTask},
	{name: CompleteTask, takes: []string{"line", "text", "status", "occurrence"}, needs: []string{"line|text"}, applyIn: completeTask},
}

func kindOf(name string) (opKind, bool) {
	i := slices.IndexFunc(opKinds, func(k opKind) bool { return k.name == name })
	if i < 0 {
		return opKind{}, false
	}
	return opKinds[i], true
}

// Takes reports whether the op of that name heeds the field of that JSON name.
func Takes(op, field string) bool {
	kind, _ := kindOf(op)
	return slices.Contains(kind.takes, field)
}

func noSuchOp(name string) error {
	var names []string
	for _, kind := range opKinds {
		names = append(names, kind.name)
	}
	last := len(names) - 1
	return invalid("there is no op %q; use %s or %s", name, strings.Join(names[:last], ", "), names[last])
}

func mootWithoutSection(op Op, field string) string {
	if op.Section == "" && (field == "occurrence" || field == "subsections") {
		return "without section; give section too, or leave it out"
	}
	return ""
}

func mootInReplace(op Op, field string) string {
	if op.All && field == "count" {
		return "beside all; give one of the two"
	}
	return mootWithoutSection(op, field)
}

func mootInDeletion(op Op, field string) string {
	if field == "subsections" && strings.HasPrefix(strings.TrimLeft(op.Section, " #"), "^") {
		return "for a block; to keep its sub-items, use replace_section with empty content"
	}
	return mootWithoutSection(op, field)
}

func setOneProperty(n *note.Note, op Op) (string, error) {
	p, err := property(op.Key, op.Value)
	if err != nil {
		return "", err
	}
	return setProperties(n, p)
}
