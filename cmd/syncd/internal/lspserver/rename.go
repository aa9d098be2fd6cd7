package lspserver

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

// A renaming is a file's move that the editor was just given, with its links mended.
// VS Code and Helix then ask about it as if it came from their explorer.
type renaming struct {
	engine.MovedFile
	at time.Time
}

const (
	// echoTime is how long that question is waited for.
	echoTime = 10 * time.Second
	// lateChanges is how long a refactoring waits for the editor to tell of its other
	// buffers. Neovim holds their changes back for 150 ms, even past a request.
	lateChanges = 250 * time.Millisecond
)

func (c *call) prepareRename(ctx context.Context, p *protocol.PrepareRenameParams) (any, error) {
	subject, err := ask[engine.Subject](ctx, c, "subject", p.TextDocument.URI, p.Position)
	if err != nil || subject.Kind == "missing" {
		return nil, err
	}
	return &protocol.PrepareRenamePlaceholder{Range: rangeOf(subject.Extent), Placeholder: subject.Name}, nil
}

func (c *call) rename(ctx context.Context, p *protocol.RenameParams) (any, error) {
	subject, err := ask[engine.Subject](ctx, c, "subject", p.TextDocument.URI, p.Position)
	if err != nil {
		return nil, err
	}
	to := strings.TrimSpace(p.NewName)
	if to == "" {
		return nil, errors.New("give a new name")
	}
	var w engine.Write
	switch subject.Kind {
	case "heading", "block":
		w = engine.RenameHeading{ID: subject.Path, Section: subject.Section, Occurrence: subject.Occurrence, To: to}
	case "tag":
		w = engine.RenameTag{From: subject.Name, To: to}
	case "property":
		w = engine.RenameProperty{From: subject.Name, To: to}
	case "note", "file":
		if !c.editor.renamesFiles {
			return nil, fmt.Errorf("this editor does not let a server rename files; save, and run: syncd mv %q NEW-PATH", subject.Path)
		}
		if subject.Kind == "note" && !engine.IsNote(to) && !strings.HasSuffix(to, "/") {
			to += path.Ext(subject.Path) // or a folder of that name would take the note in
		}
		if dir := path.Dir(subject.Path); !strings.Contains(to, "/") && dir != "." {
			to = dir + "/" + to
		}
		w = engine.Move{From: subject.Path, To: strings.TrimPrefix(to, "/"), FileFirst: true}
	default:
		return nil, fmt.Errorf("the link to %q leads nowhere, so there is nothing to rename; edit the link", subject.Name)
	}
	preview, err := c.preview(ctx, w)
	if err != nil {
		return nil, err
	}
	edit, atlas := c.editsOf(preview), c.atlas()
	for _, move := range preview.Moved {
		edit.DocumentChanges = append(edit.DocumentChanges, &protocol.RenameFile{Kind: "rename", OldURI: atlas.uri(move.From), NewURI: atlas.uri(move.To)})
		c.mu.Lock()
		c.renamed = renaming{MovedFile: move, at: time.Now()}
		c.mu.Unlock()
	}
	return edit, nil
}

// willRenameFiles mends the links to files that the editor is about to move itself.
func (c *call) willRenameFiles(ctx context.Context, p *protocol.RenameFilesParams) (any, error) {
	if err := c.reach(ctx); err != nil {
		return nil, err
	}
	c.mu.Lock()
	given := c.renamed
	c.renamed = renaming{}
	c.mu.Unlock()
	var moves []engine.Write
	for _, file := range p.Files {
		from, wasInside := c.locate(file.OldURI)
		to, isInside := c.locate(file.NewURI)
		isEcho := given.MovedFile == engine.MovedFile{From: from, To: to} && time.Since(given.at) < echoTime
		if wasInside && isInside && !isEcho {
			moves = append(moves, engine.Move{From: from, To: to})
		}
	}
	if len(moves) == 0 {
		return nil, nil
	}
	preview, err := c.preview(ctx, moves...)
	if client.Code(err) == engine.CodeNotFound && len(moves) == 1 {
		return nil, nil // the vault skips it, so no link leads to it
	}
	for i, move := range preview.Moved {
		if asked := moves[min(i, len(moves)-1)].(engine.Move); move.To != asked.To && len(preview.Moved) == len(moves) {
			err = fmt.Errorf("they would lead to %q, and not to %q", move.To, asked.To)
		}
	}
	if err != nil { // the editor moves the file whatever the answer, and hides an error
		c.warn("the links to what you moved were not mended: %v", err)
		return nil, nil
	}
	return c.editsOf(preview), nil
}

func (c *call) locate(address string) (path string, inside bool) {
	parsed, err := uri.Parse(address)
	if err != nil || !parsed.IsFile() {
		return "", false
	}
	return c.vault.Locate(parsed.FsPath())
}

// preview plans writes over every open buffer, since that is what the edits will be applied to.
func (c *call) preview(ctx context.Context, writes ...engine.Write) (preview engine.Preview, err error) {
	sleep(ctx, lateChanges)
	c.buffers = c.newCall().buffers
	body := struct {
		Writes  []engine.StoredWrite `json:"writes"`
		Unsaved []engine.Unsaved     `json:"unsaved,omitempty"`
		Unit    engine.Unit          `json:"unit"`
	}{Unsaved: c.texts(func(buffer) bool { return true }), Unit: c.editor.unit}
	for _, w := range writes {
		stored, err := engine.EncodeWrite(w)
		if err != nil {
			return preview, err
		}
		body.Writes = append(body.Writes, stored)
	}
	if err := c.send(ctx, bufferRoute("preview", body), &preview); err != nil {
		return preview, err
	}
	notes := preview.Warnings
	for _, s := range preview.Skipped {
		notes = append(notes, fmt.Sprintf("%s was left alone: %s", s.Path, s.Reason))
	}
	if len(notes) > 0 {
		c.warn("%s", strings.Join(notes, "\n"))
	}
	return preview, c.checkUnchanged(preview)
}

// checkUnchanged refuses edits for a buffer that has changed while they were planned.
// Neovim checks the version of only the first file in an edit.
func (c *call) checkUnchanged(preview engine.Preview) error {
	then, now := c.atlas(), c.newCall()
	now.vault = c.vault
	open := now.atlas().open
	for _, file := range preview.Edited {
		if was, wasOpen := then.open[file.Path]; wasOpen && open[file.Path].version != was.version {
			return protocol.ErrContentModified
		}
	}
	return nil
}

func (c *call) editsOf(preview engine.Preview) *protocol.WorkspaceEdit {
	edit, atlas := &protocol.WorkspaceEdit{}, c.atlas()
	for _, file := range preview.Edited {
		var version *int32
		if b, isOpen := atlas.open[file.Path]; isOpen {
			version = &b.version
		}
		c.editor.addEdits(edit, atlas.uri(file.Path), version, file.Edits)
	}
	return edit
}
