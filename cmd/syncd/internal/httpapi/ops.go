package httpapi

import (
	"reflect"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

// A patchOp tells content that was left out from content that is empty.
type patchOp struct {
	OpFields
	Content *string `json:"content,omitempty" doc:"Needed by the ops that add or replace text; it may be empty"`
}

// OpFields is the engine's op under a name that does not hide its field Op.
type OpFields = engine.Op

var inSection = []string{"content", "section", "occurrence", "subsections"}

// opTakes lists the fields that each op heeds.
var opTakes = map[string][]string{
	"append": inSection, "prepend": inSection, "replace_section": inSection,
	"insert_before": inSection, "insert_under": inSection, "insert_after": inSection,
	"delete_section":  {"section", "occurrence", "subsections"},
	"replace":         {"find", "content", "count", "section", "occurrence"},
	"set_task":        {"line", "text", "status", "occurrence"},
	"set_property":    {"key", "value"},
	"remove_property": {"key"},
	"add_tag":         {"tag"},
	"remove_tag":      {"tag"},
	"rename_tag":      {"tag", "new_tag"},
}

// engineOps refuses a field that its op would ignore, and missing content, which
// is a script's unset variable and must not empty a section.
func engineOps(ops []patchOp) ([]engine.Op, error) {
	converted := make([]engine.Op, len(ops))
	for i, o := range ops {
		op := o.OpFields
		takes, known := opTakes[op.Op] // the engine refuses the others
		if o.Content != nil {
			op.Content = *o.Content
		} else if slices.Contains(takes, "content") {
			return nil, refuse(engine.CodeInvalidRequest, `ops[%d]: %s needs content; send "" for none`, i, op.Op)
		}
		for _, name := range givenFields(op) {
			if known && !slices.Contains(takes, name) {
				return nil, refuse(engine.CodeInvalidRequest, "ops[%d]: %s would ignore %s; it takes %s", i, op.Op, name, strings.Join(takes, ", "))
			}
			if name == "subsections" && op.Op == "delete_section" && strings.HasPrefix(strings.TrimLeft(op.Section, " #"), "^") {
				return nil, refuse(engine.CodeInvalidRequest, "ops[%d]: delete_section would ignore subsections for a block; to keep its sub-items, use replace_section with empty content", i)
			}
			if (name == "occurrence" || name == "subsections") && op.Section == "" && slices.Contains(takes, "section") {
				return nil, refuse(engine.CodeInvalidRequest, "ops[%d]: %s would ignore %s without section; give section too, or leave it out", i, op.Op, name)
			}
		}
		converted[i] = op
	}
	return converted, nil
}

// givenFields names an op's fields that are neither blank nor the default.
func givenFields(op engine.Op) (names []string) {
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
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			names = append(names, name)
		}
	}
	return names
}
