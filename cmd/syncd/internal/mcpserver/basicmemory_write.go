package mcpserver

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/syncd/syncd/engine"
)

// basicAttempts is how often a write that depends on what it read starts again
// because the note has changed since.
const basicAttempts = 20

var unsafeInName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[-/\\<>:"|?*]+`) })

// fileName returns the name, without ".md", under which Basic Memory saves a title.
func (b *BasicMemory) fileName(title string) string {
	name := strings.Trim(unsafeInName().ReplaceAllString(strings.TrimSpace(title), "-"), "-")
	if b.KebabFileNames {
		return engine.Slug(name + ".md")
	}
	return name
}

func basicWrite(c *call, args writeArgs) (reply, error) {
	if isDocument(args.Title) {
		return withoutNullError(writeNote(c, args))
	}
	t, err := c.open(args.Project)
	if err != nil {
		return reply{}, err
	}
	if err := args.check(); err != nil {
		return reply{}, err
	}
	result, err := c.basicCreate(t, args)
	return withoutNullError(t.written(args, result, err))
}

func withoutNullError(r reply, err error) (reply, error) {
	r.data = slices.DeleteFunc(membersOf(r.data), func(m member) bool { return m.name == "error" && string(m.value) == "null" })
	return r, err
}

// basicCreate gives a new note a type and its project's permalink, and lets an
// overwritten one keep the properties that the call does not name.
func (c *call) basicCreate(t target, args writeArgs) (result engine.Result, err error) {
	inContent := mapped(engine.MarkupOf(strings.TrimLeft(args.content(), "\r\n")).Keys, strings.ToLower)
	asked := args.create()
	asked.FileName = c.basic.fileName(args.Title)
	if len(asked.Tags) > 0 && !slices.Contains(inContent, "tags") { // they replace the old ones, and may hold spaces
		asked.Properties["tags"], asked.Tags = marshal(asked.Tags), nil
	}
	names := func(key string) bool {
		return asked.Properties[key] != nil || slices.Contains(inContent, strings.ToLower(key))
	}

	fresh := asked
	fresh.Overwrite, fresh.Properties = false, maps.Clone(asked.Properties)
	if !names("type") && asked.Template == "" { // which may have a type of its own
		fresh.Properties["type"] = marshal("note")
	}
	if !names("permalink") && c.basic.ProjectInPermalinks {
		fresh.Properties["permalink"] = marshal(engine.Slug(path.Join(t.name, asked.Folder, cmp.Or(asked.FileName, "Untitled")+".md")))
	}
	for range basicAttempts {
		if result, err = c.write(t, args.writing, fresh); codeOf(err) != engine.CodeNoteExists || !args.Overwrite {
			return result, err
		}
		var old engine.Note
		if old, err = t.Read(t.ctx, t.caller, engine.ReadRequest{ID: refusalOf(err).Path}); codeOf(err) == engine.CodeNotFound {
			continue
		} else if err != nil {
			return result, err
		}
		again := keeping(old, asked, names, len(inContent) == 0 && asked.Template == "")
		if result, err = c.write(t, args.writing, again); codeOf(err) != engine.CodeHashMismatch || asked.IfMatch != "" {
			return result, err
		}
	}
	return result, err
}

// keeping returns the overwrite of old that keeps the properties which the call does
// not name. If it brings no frontmatter, old's stays as it was typed and is edited in place.
func keeping(old engine.Note, w engine.Create, names func(key string) bool, inPlace bool) engine.Create {
	w.IfMatch, w.Properties = cmp.Or(w.IfMatch, old.Hash), maps.Clone(w.Properties)
	had := membersOf(old.Properties)
	if had.get("type") == nil && !names("type") && w.Template == "" {
		w.Properties["type"] = marshal("note")
	}
	if front := strings.TrimSuffix(old.Content, old.Body); inPlace && front != "" {
		if !strings.HasSuffix(front, "\n") {
			front += "\n"
		}
		w.Content = front + w.Content
		return w
	}
	for _, m := range had {
		if !names(m.name) {
			w.Properties[m.name] = m.value
		}
	}
	return w
}

func basicEdit(c *call, args editArgs) (r reply, err error) {
	var kept []string
	for key := range args.Metadata {
		if slices.Contains([]string{"title", "type", "permalink"}, strings.ToLower(key)) {
			kept = append(kept, key)
			delete(args.Metadata, key)
		}
	}
	slices.Sort(kept)
	r, err = c.editOrAdd(args)
	if len(kept) > 0 {
		r.notice = "metadata leaves " + strings.Join(kept, ", ") + " alone."
		if codeOf(err) == engine.CodeInvalidRequest && len(args.Metadata) == 0 {
			err = withNext(err, r.notice)
		}
	}
	return r, err
}

// editOrAdd is edit_note, except that it adds the note or the heading that is missing.
func (c *call) editOrAdd(args editArgs) (r reply, err error) {
	for range basicAttempts {
		r, err = editNote(c, args)
		var result engine.Result
		switch code, op := codeOf(err), args.Operation; {
		case strings.TrimSpace(args.Where) != "":
			return r, err
		case code == engine.CodeNotFound && (op == "append" || op == "prepend") && args.Section+args.ifMatch() == "":
			result, err = c.addNote(args)
		case code == engine.CodeSectionNotFound && op == "replace_section" && args.Occurrence <= 1 && isPlainHeading(args.Section):
			result, err = c.addSection(args)
		default:
			return withFileCreated(r, false), err
		}
		// Another writer may have added it meanwhile, and then it is there to edit.
		if code := codeOf(err); code != engine.CodeNoteExists && (code != engine.CodeHashMismatch || args.ifMatch() != "") {
			data := edited{outcomeOf(result), args.Operation}
			return withFileCreated(reply{data: data, text: data.String()}, result.Action == "created"), err
		}
	}
	return r, err
}

func withFileCreated(r reply, created bool) reply {
	data := membersOf(r.data)
	data.set("fileCreated", created)
	r.data = data
	return r
}

func (c *call) addNote(args editArgs) (engine.Result, error) {
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return engine.Result{}, err
	}
	folder, title := path.Split(id)
	if engine.IsNote(title) {
		title = strings.TrimSuffix(title, path.Ext(title))
	}
	metadata := maps.Clone(args.Metadata)
	maps.DeleteFunc(metadata, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	return c.basicCreate(t, writeArgs{Title: title, Directory: folder, Content: args.Content, Metadata: metadata, writing: args.writing})
}

// isPlainHeading is false of Parent#Child and of ^block-id, which do not say what to add.
func isPlainHeading(section string) bool {
	text := strings.TrimLeft(strings.TrimSpace(section), "#")
	return text != "" && text[0] != '^' && !strings.ContainsAny(strings.TrimRight(text, "#"), "#\r\n")
}

func (c *call) addSection(args editArgs) (engine.Result, error) {
	t, id, err := c.address(args.Project, args.Identifier)
	if err != nil {
		return engine.Result{}, err
	}
	heading := strings.TrimSpace(args.Section)
	if !strings.HasPrefix(heading, "#") {
		heading = "## " + heading
	}
	n, err := t.Read(t.ctx, t.caller, engine.ReadRequest{ID: id})
	if err != nil {
		return engine.Result{}, err
	}
	text := strings.TrimSpace(strings.TrimLeft(heading, "#"))
	hashes := heading[:len(heading)-len(strings.TrimLeft(heading, "#"))]
	if slices.ContainsFunc(n.Headings, func(h engine.Heading) bool { return h.Text == text && h.Level == len(hashes) }) {
		return engine.Result{}, &engine.Error{Code: engine.CodeNoteExists, Detail: "the heading was added meanwhile; call again"}
	}
	ops, err := args.ops() // the first is the replacement, and the others are the metadata's
	if err != nil {
		return engine.Result{}, err
	}
	body := ops[0].Content
	if first, rest, _ := strings.Cut(body, "\n"); strings.TrimSpace(first) == hashes+" "+text {
		body = rest
	}
	ops[0] = engine.Op{Op: "append", Content: hashes + " " + text + "\n" + body}
	if strings.TrimSpace(n.Body) != "" && !strings.HasSuffix(strings.ReplaceAll(n.Body, "\r", ""), "\n\n") {
		ops[0].Content = "\n" + ops[0].Content
	}
	return c.write(t, args.writing, engine.Patch{ID: n.Path, Ops: ops, IfMatch: cmp.Or(args.ifMatch(), n.Hash)})
}

// missingIsFalse is for a move or a delete, whose reply has a flag of this name.
func missingIsFalse(flag string) reshape {
	return func(c *call, args members, r reply, err error) (reply, error) {
		data := membersOf(r.data)
		if _, noProject := c.open(args.text("project")); codeOf(err) == engine.CodeNotFound && noProject == nil {
			refusal := refusalOf(err)
			data = nil
			data.set(flag, false)
			for _, name := range []string{"title", "permalink", "file_path"} {
				data.set(name, nil)
			}
			data.set("error", refusal.Detail)
			r, err = reply{text: flag + ": false\n" + refusal.Detail}, nil
			if len(refusal.Suggestions) > 0 {
				r.notice = "Did you mean: " + strings.Join(refusal.Suggestions, "; ")
			}
			if flag == "moved" {
				data.set("source", args.text("identifier"))
			}
		}
		if flag == "moved" {
			data.set("destination", cmp.Or(data.text("file_path"), args.text("destination_path"), args.text("destination_folder")))
		}
		r.data = data
		return r, err
	}
}
