package mcpserver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

type editArgs struct {
	Identifier           string  `json:"identifier,omitempty" jsonschema:"A path, permalink, title or memory:// URL"`
	Where                string  `json:"where,omitempty" jsonschema:"Or a search: edits every note that it finds"`
	Operation            string  `json:"operation" jsonschema:"append, prepend, find_replace, replace_section, insert_before_section, insert_after_section (right under the heading), delete_section, complete_task, set_task (content is the new status, such as x), set_metadata, or add_item and remove_item (metadata is {list: item})"`
	Content              *string `json:"content,omitempty" jsonschema:"The new text"`
	Section              string  `json:"section,omitempty" jsonschema:"A heading, or Parent#Child; append, prepend and find_replace take one too"`
	Occurrence           int     `json:"occurrence,omitempty" jsonschema:"Which of several equal headings, or for set_task tasks, from 1"`
	FindText             string  `json:"find_text,omitempty" jsonschema:"The exact text to replace, or the task's text"`
	ExpectedReplacements *int    `json:"expected_replacements,omitempty" jsonschema:"How often find_text occurs; 1 by default"`
	All                  bool    `json:"all,omitempty" jsonschema:"Replace any number of matches"`
	Regex                bool    `json:"regex,omitempty" jsonschema:"find_text is RE2; content may hold ${1}"`
	ReplaceSubsections   *bool   `json:"replace_subsections,omitempty" jsonschema:"true by default; false ends the section at its first subsection"`
	Metadata             object  `json:"metadata,omitempty" jsonschema:"Frontmatter properties to set; null removes one"`
	writing
}

// operations gives the engine's op for each of edit_note's operations.
var operations = map[string]string{
	"append":                "append",
	"prepend":               "prepend",
	"find_replace":          "replace",
	"replace_section":       "replace_section",
	"insert_before_section": "insert_before",
	"insert_after_section":  "insert_under",
	"delete_section":        "delete_section",
	"set_task":              "set_task",
	"complete_task":         "complete_task",
	"set_metadata":          "set_property",
	"add_item":              "add_item",
	"remove_item":           "remove_item",
}

// argumentFor gives edit_note's name for each field of an op that it names
// otherwise, or "" if it has no such argument.
var argumentFor = map[string]string{
	"find": "find_text", "text": "find_text", "status": "content", "line": "",
	"count": "expected_replacements", "subsections": "replace_subsections", "key": "metadata", "value": "metadata",
}

// op puts the arguments into the fields of an op. It leaves out the blanks that
// the op has no use for, since some models fill in every argument.
func (args editArgs) op(name string) engine.Op {
	op := engine.Op{
		Op: name, Content: *cmp.Or(args.Content, new("")), Find: args.FindText, Count: args.ExpectedReplacements, All: args.All, Regex: args.Regex,
		Section: strings.TrimSpace(args.Section), Occurrence: args.Occurrence, Subsections: args.ReplaceSubsections,
	}
	if engine.OpTakes(name, "status") {
		op.Text, op.Status, op.Find, op.Content = op.Find, op.Content, "", ""
	}
	if !engine.OpTakes(name, "content") {
		op.Content = strings.TrimSpace(op.Content)
	}
	if !engine.OpTakes(name, "find") {
		op.Find = strings.TrimSpace(op.Find)
	}
	if (op.All || !engine.OpTakes(name, "count")) && op.Count != nil && *op.Count == 0 {
		op.Count = nil
	}
	if op.Section == "" {
		op.Subsections = nil
	}
	return op
}

func (args editArgs) ops() (ops []engine.Op, err error) {
	name, ok := operations[args.Operation]
	if !ok {
		return nil, invalid("there is no operation %.80q; use %s", args.Operation, strings.Join(slices.Sorted(maps.Keys(operations)), ", "))
	}
	op, words := args.op(name), maps.Clone(argumentFor)
	words[name] = args.Operation
	if err := engine.CheckOp(op, args.Content != nil, words); err != nil {
		return nil, withNext(err, "Nothing was changed. Call again with the arguments that the operation takes, or with another operation. "+
			"find_replace changes a piece of text, within section if you give one.")
	}
	// Metadata becomes ops of its own, and an edit that adds no text is only there to carry it.
	onlyMetadata := engine.OpTakes(name, "value") || len(args.Metadata) > 0 && op.Content == "" && (name == "append" || name == "prepend" || name == "insert_under")
	switch {
	case !onlyMetadata:
		ops = append(ops, op)
	case len(args.Metadata) == 0:
		return nil, invalid("%s needs metadata", args.Operation)
	}
	for _, key := range slices.Sorted(maps.Keys(args.Metadata)) {
		if value := args.Metadata[key]; name == "add_item" || name == "remove_item" {
			ops = append(ops, engine.Op{Op: name, Key: key, Value: value})
		} else if string(value) == "null" {
			ops = append(ops, engine.Op{Op: "remove_property", Key: key})
		} else {
			ops = append(ops, engine.Op{Op: "set_property", Key: key, Value: value})
		}
	}
	return ops, nil
}

func editNote(c *call, args editArgs) (reply, error) {
	ops, err := args.ops()
	if err != nil {
		return reply{}, err
	}
	switch noNote := strings.TrimSpace(args.Identifier) == ""; {
	case noNote == (strings.TrimSpace(args.Where) == ""):
		return reply{}, invalid("give either identifier, for one note, or where, for every note that a search finds")
	case noNote:
		return editWhere(c, args, ops)
	}
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	if t.hasDocument(id) {
		return reply{}, withNext(invalid("%.200q is written whole, and nothing was changed", id),
			"Call read_note, and then write_note with overwrite=true and its checksum as expected_hash.")
	}
	result, err := c.write(t, args.writing, engine.Patch{ID: id, Ops: ops, IfMatch: args.ifMatch()})
	if codeOf(err) == engine.CodeNotFound {
		err = withNext(err, "Call search_notes to find the note, or write_note to create it.")
	}
	data := edited{outcomeOf(result), args.Operation}
	return reply{data: data, text: data.String()}, err
}

// edited is edit_note's reply.
type edited struct {
	outcome
	Operation string `json:"operation"`
}

func editWhere(c *call, args editArgs, ops []engine.Op) (reply, error) {
	if args.ifMatch() != "" {
		return reply{}, invalid("expected_hash is one note's, and where names many; leave it out, or give identifier")
	}
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	result, err := c.write(t, args.writing, engine.PatchWhere{Query: args.Where, Ops: ops})
	data := edited{outcomeOf(result), args.Operation}
	return reply{data: data, text: data.ofMany()}, err
}
