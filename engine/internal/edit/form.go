package edit

import (
	"reflect"
	"slices"
	"strings"
)

// A PatchOp is an op's JSON form. Unlike [Op], it tells content that was left
// out from content that is empty.
type PatchOp struct {
	OpFields
	Content *string `json:"content,omitempty" doc:"Needed by the ops that add or replace text; it may be empty"`
}

// OpFields is [Op] under a name that does not hide its field Op when embedded.
type OpFields = Op

// Decode returns the ops that forms spell. It refuses a field that its op would
// ignore, which may have been meant to narrow it, and missing content, which is
// a script's unset variable and must not empty a section. All else, an unknown
// op too, is for [Apply] to refuse.
func Decode(forms []PatchOp) ([]Op, error) {
	ops := make([]Op, len(forms))
	for i, form := range forms {
		ops[i] = form.OpFields
		if form.Content != nil {
			ops[i].Content = *form.Content
		}
		kind, known := kindOf(form.Op)
		if !known {
			continue
		}
		err := kind.refuseNoContent(form.Content != nil, nil)
		if err == nil {
			err = kind.refuseIgnored(ops[i], nil)
		}
		if err != nil {
			return nil, invalid("ops[%d]: %v", i, err)
		}
	}
	return ops, nil
}

// Encode returns forms that [Decode] accepts and that do what ops do. The fields
// that an op ignores, which a Go program may have set, are left out.
func Encode(ops []Op) []PatchOp {
	forms := make([]PatchOp, len(ops))
	for i, op := range ops {
		if kind, known := kindOf(op.Op); known {
			for field, value := range reflect.ValueOf(&op).Elem().Fields() {
				if name := jsonName(field); name != "op" && !kind.heeds(ops[i], name) {
					value.SetZero()
				}
			}
		}
		forms[i].OpFields = op
		if Takes(op.Op, "content") {
			forms[i].Content = &op.Content
		}
	}
	return forms
}

// Words are a front end's own names for an op and its fields. A name that is
// not listed is kept, and a field that is listed as "" is never offered.
type Words map[string]string

func (w Words) of(name string) string {
	if word, ok := w[name]; ok {
		return word
	}
	return name
}

func (w Words) list(names []string, separator string) string {
	var words []string
	for _, name := range names {
		if word := w.of(name); word != "" && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return strings.Join(words, separator)
}

// Check makes [Decode]'s checks, and refuses an op that lacks a field it needs,
// for a front end that has its own words for them.
func Check(op Op, hasContent bool, words Words) error {
	kind, known := kindOf(op.Op)
	if !known {
		return noSuchOp(op.Op)
	}
	if err := kind.refuseIgnored(op, words); err != nil {
		return err
	}
	given := givenFields(op)
	for _, need := range kind.needs {
		either := strings.Split(need, "|")
		if !slices.ContainsFunc(either, func(field string) bool { return slices.Contains(given, field) }) {
			return invalid("%s needs %s", words.of(kind.name), words.list(either, " or "))
		}
	}
	return kind.refuseNoContent(hasContent, words)
}

func (k opKind) heeds(op Op, field string) bool {
	return slices.Contains(k.takes, field) && (k.moot == nil || k.moot(op, field) == "")
}

func (k opKind) refuseNoContent(hasContent bool, words Words) error {
	if !hasContent && slices.Contains(k.takes, "content") {
		return invalid(`%s needs %s; send "" for none`, words.of(k.name), words.of("content"))
	}
	return nil
}

func (k opKind) refuseIgnored(op Op, words Words) error {
	for _, field := range givenFields(op) {
		switch {
		case !slices.Contains(k.takes, field):
			return invalid("%s would ignore %s; it takes %s", words.of(k.name), words.of(field), words.list(k.takes, ", "))
		case !k.heeds(op, field):
			return invalid("%s would ignore %s %s", words.of(k.name), words.of(field), k.moot(op, field))
		}
	}
	return nil
}

// givenFields names an op's fields that are neither empty nor the default.
func givenFields(op Op) (names []string) {
	op.Op = ""
	if op.Count != nil && *op.Count == 1 {
		op.Count = nil
	}
	if op.Occurrence == 1 && op.Count == nil { // the first of one
		op.Occurrence = 0
	}
	if op.Subsections != nil && *op.Subsections {
		op.Subsections = nil
	}
	if value := string(op.Value); value == "null" || value == `""` {
		op.Value = nil
	}
	for field, value := range reflect.ValueOf(op).Fields() {
		if !value.IsZero() {
			names = append(names, jsonName(field))
		}
	}
	return names
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
