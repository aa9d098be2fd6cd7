package mcpserver

import (
	"cmp"
	"encoding/json"
	"io"
	"path"
	"strings"

	"github.com/syncd/syncd/engine"
)

// isDocument reports whether a name is a base's or a canvas's: text that agents
// read and write whole, though it is no note.
func isDocument(name string) bool {
	ext := strings.ToLower(path.Ext(strings.TrimSpace(name)))
	return ext == ".base" || ext == ".canvas"
}

func (t target) hasDocument(id string) bool {
	if !isDocument(id) {
		return false
	}
	r, _, err := t.OpenFile(t.ctx, t.caller, id)
	if err != nil {
		return false
	}
	defer r.Close()
	return true
}

func (t target) readDocument(id string, args readArgs) (reply, error) {
	if args.Section+args.Lines != "" || args.Outline {
		return reply{}, invalid("%.200q has no sections, lines or outline to ask for; read it whole", id)
	}
	r, file, err := t.OpenFile(t.ctx, t.caller, id)
	if err != nil {
		return reply{}, err
	}
	defer r.Close()
	if file.Size > engine.MaxNoteSize {
		return reply{}, &engine.Error{Code: engine.CodeTooLarge, Detail: "it is over 32 MiB; GET /v1/files/{path} gives any file"}
	}
	content, err := io.ReadAll(io.LimitReader(r, engine.MaxNoteSize))
	text, _ := engine.DecodeText(content)
	data := struct {
		FilePath string `json:"file_path"`
		Checksum string `json:"checksum"`
		part
	}{file.Path, file.Hash, partWithin(text, args.Offset, cmp.Or(args.textLimit, maxText))}
	return reply{data: data, text: "file_path: " + file.Path + "\nchecksum: " + file.Hash + "\n\n" + data.String()}, err
}

// writeDocument refuses what Obsidian could not open.
func (c *call) writeDocument(t target, args writeArgs) (engine.Result, error) {
	if len(args.Tags)+len(args.Metadata)+len(args.NoteType+args.template()) > 0 {
		return engine.Result{}, invalid("a base or a canvas has no tags, note_type, template or metadata; leave them out")
	}
	name := strings.TrimSpace(args.Title)
	if strings.EqualFold(path.Ext(name), ".canvas") {
		if err := json.Unmarshal([]byte(args.content()), &struct{ Nodes, Edges []object }{}); err != nil {
			return engine.Result{}, invalid(`a canvas is JSON such as {"nodes": [], "edges": []}, and nothing was written: %v`, err)
		}
	} else if err := t.checkBase(args.content()); err != nil {
		return engine.Result{}, withNext(err, "Nothing was written. Mend the base's YAML, and call again.")
	}
	put := func(ifMatch string) (engine.Result, error) {
		file := strings.TrimPrefix(args.folder()+"/"+name, "/")
		return c.write(t, args.writing, engine.PutFile{Path: file, Content: strings.NewReader(args.content()), IfMatch: ifMatch})
	}
	if args.Overwrite && args.ifMatch() != "" {
		return put(args.ifMatch())
	}
	result, err := put("")
	if codeOf(err) == engine.CodeHashMismatch { // it exists
		if args.Overwrite {
			return put("*")
		}
		exists := *refusalOf(err)
		exists.Code = engine.CodeNoteExists
		return result, &exists
	}
	return result, err
}

func (t target) checkBase(text string) error {
	view, err := t.View(t.ctx, t.caller)
	if err != nil {
		return err
	}
	defer view.Close()
	if _, err := view.Table(t.ctx, engine.TableRequest{Page: engine.Page{Limit: 1}, Base: text}); codeOf(err) == engine.CodeInvalidQuery {
		return err
	}
	return nil // it parses; whether it can be worked out here is another matter
}
