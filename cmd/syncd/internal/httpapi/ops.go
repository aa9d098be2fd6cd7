package httpapi

import "github.com/syncd/syncd/engine"

// A patchOp tells content that was left out from content that is empty.
type patchOp struct {
	OpFields
	Content *string `json:"content,omitempty" doc:"Needed by the ops that add or replace text; it may be empty"`
}

// OpFields is the engine's op under a name that does not hide its field Op.
type OpFields = engine.Op

// engineOps refuses missing content, which is a script's unset variable and must
// not empty a section.
func engineOps(ops []patchOp) ([]engine.Op, error) {
	converted := make([]engine.Op, len(ops))
	for i, o := range ops {
		converted[i] = o.OpFields
		if o.Content != nil {
			converted[i].Content = *o.Content
			continue
		}
		switch o.Op {
		case "append", "prepend", "replace", "replace_section", "insert_before", "insert_under", "insert_after":
			return nil, refuse(engine.CodeInvalidRequest, `ops[%d]: %s needs content; send "" for none`, i, o.Op)
		}
	}
	return converted, nil
}
