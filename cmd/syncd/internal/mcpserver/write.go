package mcpserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/syncd/syncd/engine"
)

func writeTools() []tool {
	return []tool{
		define("write_note", replaces, "Create a note, or with a title that ends in .base or .canvas such a file. If it exists, nothing is written unless overwrite is true; prefer edit_note for changes.", writeNote),
		define("edit_note", replaces, "Change part of a note, leaving the rest as it is. Edits made at the same time all take effect.", editNote),
		define("move_note", replaces, "Move or rename a note, file or folder, and repair the links to it. It never replaces another.", moveNote),
		define("delete_note", replaces, "Delete a note or a folder. restore_note and undo_changes bring it back.", deleteNote),
	}
}

func refactorTools() []tool {
	return []tool{
		define("rename_tag", replaces, "Rename a tag, and those nested under it, in every note. One undo_changes takes it back.", renameTag),
		define("refactor", replaces, refactorAbout, refactor),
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
	effects
}

func outcomeOf(r engine.Result) outcome {
	o := outcome{
		noteName: noteName{Title: r.Title, Permalink: r.Permalink, FilePath: r.Path},
		Checksum: r.Hash, Action: r.Action, Revision: r.Revision, Indexed: r.Indexed, DryRun: r.DryRun,
		Updated: r.Updated[:min(len(r.Updated), 20)], Others: len(r.Updated), effects: effectsOf(r),
	}
	if r.DryRun {
		o.Diff = shownDiff(r.Diff)
	}
	return o
}

// shownDiff returns as much of a diff as fits in a reply.
func shownDiff(diff string) string {
	p := partOf(diff, 0)
	if p.Truncated {
		return p.Content + "[the rest of the diff is left out]\n"
	}
	return p.Content
}

func (o outcome) String() string {
	text := fmt.Sprintf("%s: %s\npermalink: %s\nchecksum: %s\nrevision: %d\n", o.Action, o.FilePath, o.Permalink, o.Checksum, o.Revision)
	if o.Others > 0 {
		text += fmt.Sprintf("%d other files changed: %s\n", o.Others, strings.Join(o.Updated, "; "))
	}
	return o.withCaveats(text)
}

// ofMany is String for a write that is about no one note.
func (o outcome) ofMany() string {
	if o.Others == 0 {
		return o.withCaveats("unchanged: no note needed it\n")
	}
	return o.withCaveats(fmt.Sprintf("%s (%d in all): %s\nrevision: %d\n", o.Action, o.Others, strings.Join(o.Updated, "; "), o.Revision))
}

func (o outcome) withCaveats(text string) string {
	text += o.lines()
	if o.DryRun {
		return dryRunNotice + text + o.Diff
	}
	if !o.Indexed {
		text += unindexedNotice
	}
	return text
}

type writeArgs struct {
	Title     string   `json:"title"`
	Content   *string  `json:"content,omitempty" jsonschema:"Markdown; link to other notes with [[Title]]"`
	Template  string   `json:"template,omitempty" jsonschema:"Its name; content follows it"`
	Directory string   `json:"directory,omitempty" jsonschema:"The folder; the top of the vault by default"`
	Tags      []string `json:"tags,omitempty"`
	NoteType  string   `json:"note_type,omitempty" jsonschema:"Stored as the type property"`
	Metadata  object   `json:"metadata,omitempty" jsonschema:"More frontmatter properties"`
	Overwrite bool     `json:"overwrite,omitempty"`
	writing
}

func (args writeArgs) content() string  { return *cmp.Or(args.Content, new("")) }
func (args writeArgs) template() string { return strings.TrimSpace(args.Template) }

func (args writeArgs) check() error {
	if args.Content == nil && args.template() == "" {
		return invalid("content is missing; this tool needs title, and content or template")
	}
	return nil
}

func (args writeArgs) folder() string {
	return strings.Trim(strings.TrimPrefix(args.Directory+"/", "./"), "/")
}

func (args writeArgs) create() engine.Create {
	properties := object{}
	maps.Copy(properties, args.Metadata)
	if args.NoteType != "" {
		properties["type"] = marshal(args.NoteType)
	}
	return engine.Create{
		Title: args.Title, Folder: args.folder(), Content: args.content(), Template: args.template(), Tags: words(args.Tags),
		Properties: properties, Overwrite: args.Overwrite, IfMatch: args.ifMatch(),
	}
}

func writeNote(c *call, args writeArgs) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	if err := args.check(); err != nil {
		return reply{}, err
	}
	var result engine.Result
	if isDocument(args.Title) {
		result, err = c.writeDocument(t, args)
	} else {
		result, err = c.write(t, args.writing, args.create())
	}
	return t.written(args, result, err)
}

// written is write_note's reply. A note that exists is no error there.
func (t target) written(args writeArgs, result engine.Result, err error) (reply, error) {
	if code := codeOf(err); args.template() != "" && (code == engine.CodeNotFound || code == engine.CodeAmbiguous) {
		err = withNext(err, "Call again with one of the candidates as template, or with none.")
	}
	data := struct {
		outcome
		Error *string `json:"error"`
		Next  string  `json:"next,omitempty"`
	}{outcome: outcomeOf(result)}
	if exists, ok := errors.AsType[*engine.Error](err); ok && exists.Code == engine.CodeNoteExists {
		data.Action, data.Error, data.Title, data.FilePath = "conflict", new("NOTE_ALREADY_EXISTS"), args.Title, exists.Path
		data.Next, data.Checksum = "Change it with edit_note, or call again with overwrite=true to replace it.", exists.Hash
		if isDocument(exists.Path) {
			data.Next = "Call again with overwrite=true to replace it."
		}
		if n, err := t.Read(t.ctx, t.caller, engine.ReadRequest{ID: exists.Path}); err == nil {
			data.noteName, data.Checksum = nameOf(n.Summary), n.Hash
		}
		return reply{data: data, text: fmt.Sprintf("conflict: %s already exists, and nothing was written. %s", data.FilePath, data.Next)}, nil
	}
	return reply{data: data, text: data.String()}, err
}

func moveNote(c *call, args struct {
	Identifier        string `json:"identifier" jsonschema:"A note, a file or a folder"`
	DestinationPath   string `json:"destination_path,omitempty" jsonschema:"The new path"`
	DestinationFolder string `json:"destination_folder,omitempty" jsonschema:"Or the folder to move it into; / is the top"`
	IsDirectory       bool   `json:"is_directory,omitempty"`
	writing
}) (reply, error) {
	to, folder := strings.TrimPrefix(args.DestinationPath, "/"), args.DestinationFolder
	switch noPath := strings.TrimSpace(to) == ""; {
	case noPath == (strings.TrimSpace(folder) == ""):
		return reply{}, invalid(`give either destination_path or destination_folder; the top of the vault is the folder "/"`)
	case noPath:
		to = strings.Trim(strings.TrimPrefix(folder+"/", "./"), "/") + "/"
	}
	t, id, err := c.addressToRemove(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	from, slash := strings.CutSuffix(id, "/")
	asFolder := slash || args.IsDirectory
	// In these cases the engine would move the note that the name also fits.
	if asFolder && t.knows(from) && (!t.hasFolder(from) || engine.IsNote(to) || args.ifMatch() != "") {
		return reply{}, withNext(invalid("%.200q is given as a folder, but this call fits only the file of that name, and nothing was moved", id),
			"For the file, call again with its file_path and without is_directory. A folder takes no expected_hash and no destination that ends in .md.")
	}
	result, err := c.write(t, args.writing, engine.Move{From: from, To: to, FileFirst: !asFolder, IfMatch: args.ifMatch()})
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
	t, id, err := c.addressToRemove(args.Project, args.Identifier)
	if err != nil {
		return reply{}, err
	}
	if strings.HasSuffix(id, "/") && !args.IsDirectory {
		return reply{}, withNext(invalid("%.200q names a folder, and nothing was deleted", id),
			"Call again with is_directory=true to delete all that is in it, or with a note's file_path.")
	}
	var w engine.Write = engine.Delete{ID: strings.TrimSuffix(id, "/"), Folder: args.IsDirectory, IfMatch: args.ifMatch()}
	if !args.IsDirectory && t.hasDocument(id) {
		w = engine.DeleteFile{Path: id, IfMatch: args.ifMatch()}
	}
	result, err := c.write(t, args.writing, w)
	data := struct {
		Deleted bool `json:"deleted"`
		outcome
	}{result.Action == "deleted" && !result.DryRun, outcomeOf(result)}
	return reply{data: data, text: data.String()}, err
}

func renameTag(c *call, args struct {
	Tag       string `json:"tag"`
	NewTag    string `json:"new_tag"`
	AgentName string `json:"agent_name,omitempty"`
	DryRun    bool   `json:"dry_run,omitempty"`
	inVault
}) (reply, error) {
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	result, err := c.write(t, writing{AgentName: args.AgentName, DryRun: args.DryRun}, engine.RenameTag{From: args.Tag, To: args.NewTag})
	data := outcomeOf(result)
	return reply{data: data, text: data.ofMany()}, err
}
