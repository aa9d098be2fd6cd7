package mcpserver

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

type editArgs struct {
	Identifier           string  `json:"identifier" jsonschema:"A path, permalink, title or memory:// URL"`
	Operation            string  `json:"operation" jsonschema:"append, prepend, find_replace, replace_section, insert_before_section, insert_after_section (right under the heading), delete_section, set_task (content is the new status, such as x) or set_metadata"`
	Content              *string `json:"content,omitempty" jsonschema:"The new text"`
	Section              string  `json:"section,omitempty" jsonschema:"A heading, or Parent#Child; append, prepend and find_replace take one too"`
	Occurrence           int     `json:"occurrence,omitempty" jsonschema:"Which of several equal headings, or for set_task tasks, from 1"`
	FindText             string  `json:"find_text,omitempty" jsonschema:"The exact text to replace, or the task's text"`
	ExpectedReplacements *int    `json:"expected_replacements,omitempty" jsonschema:"How often find_text occurs; 1 by default"`
	ReplaceSubsections   *bool   `json:"replace_subsections,omitempty" jsonschema:"true by default; false ends the section at its first subsection"`
	Metadata             object  `json:"metadata,omitempty" jsonschema:"Frontmatter properties to set; null removes one"`
	writing
}

// operations lists the arguments that each operation heeds, beside metadata.
// Subsections make no difference to text that is added at a heading.
var operations = map[string][]string{
	"append":                {"content", "section", "occurrence", "replace_subsections"},
	"prepend":               {"content", "section", "occurrence", "replace_subsections"},
	"find_replace":          {"content", "find_text", "expected_replacements", "section", "occurrence"},
	"replace_section":       {"content", "section", "occurrence", "replace_subsections"},
	"insert_before_section": {"content", "section", "occurrence", "replace_subsections"},
	"insert_after_section":  {"content", "section", "occurrence", "replace_subsections"},
	"delete_section":        {"section", "occurrence", "replace_subsections"},
	"set_task":              {"content", "find_text", "occurrence"},
	"set_metadata":          {},
}

// check refuses an argument that the operation would ignore. A blank or a
// default says nothing, since some models fill in every argument.
func (args editArgs) check() error {
	takes, ok := operations[args.Operation]
	if !ok {
		return invalid("there is no operation %.80q; use %s", args.Operation, strings.Join(slices.Sorted(maps.Keys(operations)), ", "))
	}
	inSection, count := strings.TrimSpace(args.Section) != "", *cmp.Or(args.ExpectedReplacements, new(1))
	given := map[string]bool{
		"content":               args.Content != nil && strings.TrimSpace(*args.Content) != "",
		"section":               inSection,
		"occurrence":            args.Occurrence != 0 && (args.Occurrence != 1 || count > 1),
		"find_text":             strings.TrimSpace(args.FindText) != "",
		"expected_replacements": count != 0 && count != 1,
		"replace_subsections":   inSection && args.ReplaceSubsections != nil && !*args.ReplaceSubsections,
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] && !slices.Contains(takes, name) {
			return withNext(invalid("%s would ignore %s, and nothing was changed; it takes %s", args.Operation, name, strings.Join(slices.Concat(takes, []string{"metadata"}), ", ")),
				"Call again without it, or with an operation that takes it. find_replace changes a piece of text, within section if you give one.")
		}
	}
	if given["replace_subsections"] && args.Operation == "delete_section" && strings.HasPrefix(strings.TrimLeft(args.Section, " #"), "^") {
		return invalid("delete_section would ignore replace_subsections for a block, and nothing was changed; to keep its sub-items, call replace_section with empty content")
	}
	if given["occurrence"] && !inSection && args.Operation != "set_task" {
		return invalid("%s would ignore occurrence, which picks among equal headings, and nothing was changed; give section too, or leave it out and make any find_text longer", args.Operation)
	}
	return nil
}

func (args editArgs) ops() (ops []engine.Op, err error) {
	if err := args.check(); err != nil {
		return nil, err
	}
	op := engine.Op{
		Op: args.Operation, Content: *cmp.Or(args.Content, new("")),
		Section: strings.TrimSpace(args.Section), Occurrence: args.Occurrence, Subsections: args.ReplaceSubsections,
	}
	switch args.Operation {
	case "find_replace":
		op.Op, op.Find, op.Count = "replace", args.FindText, args.ExpectedReplacements
	case "set_task":
		op = engine.Op{Op: "set_task", Text: args.FindText, Status: op.Content, Occurrence: args.Occurrence}
	case "insert_before_section":
		op.Op = "insert_before"
	case "insert_after_section":
		op.Op = "prepend"
	case "set_metadata":
		op.Op = ""
	}
	switch {
	case strings.HasSuffix(args.Operation, "_section") && op.Section == "":
		return nil, invalid("%s needs section, a heading of the note", args.Operation)
	case (op.Op == "replace" || op.Op == "set_task") && args.FindText == "":
		return nil, invalid("%s needs find_text", args.Operation)
	case args.Content == nil && op.Op != "" && op.Op != "delete_section":
		return nil, invalid("%s needs content", args.Operation)
	case op.Op == "" && len(args.Metadata) == 0:
		return nil, invalid("set_metadata needs metadata")
	case op.Op != "" && (op.Content != "" || len(args.Metadata) == 0 || op.Op != "append" && op.Op != "prepend"):
		ops = append(ops, op)
	}
	for _, key := range slices.Sorted(maps.Keys(args.Metadata)) {
		if value := args.Metadata[key]; string(value) == "null" {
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
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	result, err := c.write(t, args.writing, engine.Patch{ID: id, Ops: ops, IfMatch: args.ifMatch()})
	if codeOf(err) == engine.CodeNotFound {
		err = withNext(err, "Call search_notes to find the note, or write_note to create it.")
	}
	data := struct {
		outcome
		Operation string `json:"operation"`
	}{outcomeOf(result), args.Operation}
	return reply{data: data, text: data.String()}, err
}
