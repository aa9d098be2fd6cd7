package mcpserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/syncd/syncd/engine"
)

func writeTools() []tool {
	return []tool{
		define("write_note", replaces, "Create a note. If it exists, nothing is written unless overwrite is true; prefer edit_note for changes.", writeNote),
		define("edit_note", replaces, "Change part of a note, leaving the rest as it is. Edits made at the same time all take effect.", editNote),
		define("move_note", replaces, "Move or rename a note, file or folder, and repair the links to it. It never replaces another.", moveNote),
		define("delete_note", replaces, "Delete a note or a folder. restore_note and undo_changes bring it back.", deleteNote),
	}
}

// An outcome is what every tool that writes replies.
type outcome struct {
	noteName
	Checksum string   `json:"checksum"`
	Action   string   `json:"action"`
	Revision uint64   `json:"revision,omitempty"`
	Indexed  bool     `json:"indexed"`
	DryRun   bool     `json:"dry_run,omitempty"`
	Diff     string   `json:"diff,omitempty"`
	Updated  []string `json:"updated,omitempty"` // the first of them
	Others   int      `json:"updated_count,omitempty"`
}

func outcomeOf(r engine.Result) outcome {
	o := outcome{noteName{r.Title, r.Permalink, r.Path}, r.Hash, r.Action, r.Revision, r.Indexed, r.DryRun, "", r.Updated[:min(len(r.Updated), 20)], len(r.Updated)}
	if p := partOf(r.Diff, 0); r.DryRun {
		if o.Diff = p.Content; p.Truncated {
			o.Diff += "[the rest of the diff is left out]\n"
		}
	}
	return o
}

func (o outcome) String() string {
	text := fmt.Sprintf("%s: %s\npermalink: %s\nchecksum: %s\nrevision: %d\n", o.Action, o.FilePath, o.Permalink, o.Checksum, o.Revision)
	if o.Others > 0 {
		text += fmt.Sprintf("%d other files changed: %s\n", o.Others, strings.Join(o.Updated, "; "))
	}
	if o.DryRun {
		return "A dry run; nothing was changed.\n" + text + o.Diff
	}
	if !o.Indexed {
		text += "It is saved, but searches may not show it yet.\n"
	}
	return text
}

func writeNote(c *call, args struct {
	Title     string   `json:"title"`
	Content   string   `json:"content" jsonschema:"Markdown; link to other notes with [[Title]]"`
	Directory string   `json:"directory,omitempty" jsonschema:"The folder; the top of the vault by default"`
	Tags      []string `json:"tags,omitempty"`
	NoteType  string   `json:"note_type,omitempty" jsonschema:"Stored as the type property"`
	Metadata  object   `json:"metadata,omitempty" jsonschema:"More frontmatter properties"`
	Overwrite bool     `json:"overwrite,omitempty"`
	writing
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	properties := object{}
	if maps.Copy(properties, args.Metadata); args.NoteType != "" {
		properties["type"] = marshal(args.NoteType)
	}
	folder := strings.Trim(strings.TrimPrefix(args.Directory+"/", "./"), "/")
	result, err := c.write(t, args.writing, engine.Create{
		Title: args.Title, Folder: folder, Content: args.Content, Tags: words(args.Tags),
		Properties: properties, Overwrite: args.Overwrite, IfMatch: args.ifMatch(),
	})
	data := struct {
		outcome
		Error *string `json:"error"`
		Next  string  `json:"next,omitempty"`
	}{outcome: outcomeOf(result)}
	if exists, ok := errors.AsType[*engine.Error](err); ok && exists.Code == engine.CodeNoteExists {
		data.Action, data.Error, data.Title, data.FilePath = "conflict", new("NOTE_ALREADY_EXISTS"), args.Title, exists.Path
		data.Next = "Change it with edit_note, or call again with overwrite=true to replace it."
		if n, err := t.Read(t.ctx, t.caller, engine.ReadRequest{ID: exists.Path}); err == nil {
			data.noteName, data.Checksum = nameOf(n.Summary), n.Hash
		}
		return reply{data: data, text: fmt.Sprintf("conflict: %s already exists, and nothing was written. %s", data.FilePath, data.Next)}, nil
	}
	return reply{data: data, text: data.String()}, err
}

type editArgs struct {
	Identifier           string  `json:"identifier" jsonschema:"A path, permalink, title or memory:// URL"`
	Operation            string  `json:"operation" jsonschema:"append, prepend, find_replace, replace_section, insert_before_section, insert_after_section (right under the heading), delete_section, set_task (content is the new status, such as x) or set_metadata"`
	Content              *string `json:"content,omitempty" jsonschema:"The new text"`
	Section              string  `json:"section,omitempty" jsonschema:"A heading, or Parent#Child; append and prepend take one too"`
	Occurrence           int     `json:"occurrence,omitempty" jsonschema:"Which of several equal headings, from 1"`
	FindText             string  `json:"find_text,omitempty" jsonschema:"The exact text to replace, or the task's text"`
	ExpectedReplacements *int    `json:"expected_replacements,omitempty" jsonschema:"How often find_text occurs; 1 by default"`
	ReplaceSubsections   *bool   `json:"replace_subsections,omitempty" jsonschema:"true by default"`
	Metadata             object  `json:"metadata,omitempty" jsonschema:"Frontmatter properties to set; null removes one"`
	writing
}

func (args editArgs) ops() (ops []engine.Op, err error) {
	op := engine.Op{Op: args.Operation, Content: *cmp.Or(args.Content, new("")), Section: args.Section, Occurrence: args.Occurrence}
	needsSection := true
	switch args.Operation {
	case "append", "prepend":
		needsSection = false
	case "find_replace":
		op, needsSection = engine.Op{Op: "replace", Find: args.FindText, Content: op.Content, Count: args.ExpectedReplacements}, false
	case "set_task":
		op, needsSection = engine.Op{Op: "set_task", Text: args.FindText, Status: op.Content}, false
	case "replace_section":
		op.Subsections = args.ReplaceSubsections
	case "insert_before_section":
		op.Op = "insert_before"
	case "insert_after_section":
		op.Op = "prepend"
	case "delete_section":
	case "set_metadata":
		op.Op, needsSection = "", false
	default:
		return nil, invalid("there is no operation %.80q; use append, prepend, find_replace, replace_section, insert_before_section, insert_after_section, delete_section, set_task or set_metadata", args.Operation)
	}
	switch {
	case needsSection && strings.TrimSpace(args.Section) == "":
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

func moveNote(c *call, args struct {
	Identifier        string  `json:"identifier" jsonschema:"A note, a file or a folder"`
	DestinationPath   string  `json:"destination_path,omitempty" jsonschema:"The new path"`
	DestinationFolder *string `json:"destination_folder,omitempty" jsonschema:"Or the folder to move it into; / is the top"`
	IsDirectory       bool    `json:"is_directory,omitempty"`
	writing
}) (reply, error) {
	to, folder := strings.TrimPrefix(args.DestinationPath, "/"), *cmp.Or(args.DestinationFolder, new(""))
	switch {
	case to != "" && folder != "", to == "" && args.DestinationFolder == nil:
		return reply{}, invalid("give either destination_path or destination_folder")
	case to == "":
		to = strings.Trim(strings.TrimPrefix(folder+"/", "./"), "/") + "/"
	}
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	result, err := c.write(t, args.writing, engine.Move{From: strings.TrimSuffix(id, "/"), To: to, FileFirst: !args.IsDirectory && !strings.HasSuffix(id, "/"), IfMatch: args.ifMatch()})
	data := struct {
		Moved bool `json:"moved"`
		outcome
		Source string `json:"source"`
	}{result.Action == "moved" && !result.DryRun, outcomeOf(result), result.From}
	return reply{data: data, text: data.String()}, err
}

func deleteNote(c *call, args struct {
	Identifier  string `json:"identifier" jsonschema:"A note, or with is_directory a folder"`
	IsDirectory bool   `json:"is_directory,omitempty"`
	writing
}) (reply, error) {
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	result, err := c.write(t, args.writing, engine.Delete{ID: strings.TrimSuffix(id, "/"), Folder: args.IsDirectory, IfMatch: args.ifMatch()})
	data := struct {
		Deleted bool `json:"deleted"`
		outcome
	}{result.Action == "deleted" && !result.DryRun, outcomeOf(result)}
	return reply{data: data, text: data.String()}, err
}
