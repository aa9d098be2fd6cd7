package lspserver

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

// errOutside ends a request about a file that is no note of the vault. Its answer is null.
var errOutside = errors.New("the file is outside the vault")

// A call is one request's view of the editor: its buffers as they were when the request came.
type call struct {
	*server
	buffers []buffer // by file
	vault   *Vault
}

func (s *server) newCall() *call {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &call{server: s, vault: s.link.vault.Load()}
	for _, d := range s.documents {
		c.buffers = append(c.buffers, d.buffer)
	}
	slices.SortFunc(c.buffers, func(a, b buffer) int { return strings.Compare(a.file, b.file) })
	return c
}

// reach connects, unless the call has a vault.
func (c *call) reach(ctx context.Context) (err error) {
	if c.vault == nil {
		c.vault, err = c.connect(ctx, true)
	}
	if errors.Is(err, ErrNoVault) {
		return errOutside
	}
	return err
}

// send makes a request that may be repeated, and repeats it once if the daemon has been replaced.
func (c *call) send(ctx context.Context, req client.Request, reply any) error {
	_, err := c.vault.API.Call(ctx, req, reply)
	if code := client.Code(err); err == nil || ctx.Err() != nil || code != "" && code != engine.CodeUnauthorized && code != engine.CodeVaultUnavailable {
		return err
	}
	c.link.vault.CompareAndSwap(c.vault, nil)
	c.vault = nil
	if err := c.reach(ctx); err != nil {
		return err
	}
	_, err = c.vault.API.Call(ctx, req, reply)
	return err
}

func bufferRoute(name string, body any) client.Request {
	return client.Request{Method: http.MethodPost, Path: "/v1/buffer/" + name, JSON: body}
}

// isHidden reports whether the daemon refused a path as one that it skips, or that the token may not see.
func isHidden(err error) bool {
	return client.Code(err) == engine.CodeInvalidPath || client.Code(err) == engine.CodeForbidden
}

// ask puts a question about a place in a document.
func ask[Reply any](ctx context.Context, c *call, route string, document uri.URI, at protocol.Position) (reply Reply, err error) {
	i := slices.IndexFunc(c.buffers, func(b buffer) bool { return b.key == document })
	if i < 0 {
		return reply, errOutside
	}
	if err := c.reach(ctx); err != nil {
		return reply, err
	}
	editing, inside := c.editing(c.buffers[i])
	if !inside {
		return reply, errOutside
	}
	editing.At = engine.Position{Line: int(at.Line), Column: int(at.Character)}
	if err = c.send(ctx, bufferRoute(route, editing), &reply); isHidden(err) {
		err = errOutside
	}
	return reply, err
}

func (c *call) editing(b buffer) (engine.Editing, bool) {
	path, inside := c.vault.Locate(b.file)
	others := c.texts(func(other buffer) bool { return other.key != b.key && !other.saved })
	return engine.Editing{Path: path, Text: b.text, Unit: c.editor.unit, Unsaved: others}, inside
}

// texts returns the wanted buffers, of those in the vault.
func (c *call) texts(wanted func(buffer) bool) (texts []engine.Unsaved) {
	for _, b := range c.buffers {
		if wanted(b) {
			if path, inside := c.vault.Locate(b.file); inside {
				texts = append(texts, engine.Unsaved{Path: path, Text: b.text})
			}
		}
	}
	return texts
}

// An atlas turns the vault's paths into URIs as the editor spells them. An editor that
// came into the vault through a symlink would otherwise open a note a second time.
type atlas struct {
	root string
	open map[string]buffer
}

func (c *call) atlas() atlas {
	a := atlas{root: c.vault.Dir, open: map[string]buffer{}}
	spelled := func(file string) (path string, inside bool) {
		if path, inside = c.vault.Locate(file); path == "." {
			a.root = file
		} else if root, found := strings.CutSuffix(file, string(filepath.Separator)+filepath.FromSlash(path)); inside && found {
			a.root = root
		}
		return path, inside
	}
	for _, folder := range c.folders {
		spelled(folder)
	}
	for _, b := range c.buffers {
		if path, inside := spelled(b.file); inside {
			a.open[path] = b
		}
	}
	return a
}

func (a atlas) uri(path string) uri.URI {
	if b, isOpen := a.open[path]; isOpen {
		return b.uri
	}
	return uri.File(filepath.Join(a.root, filepath.FromSlash(path)))
}

func (a atlas) location(l engine.Place) protocol.Location {
	return protocol.Location{URI: a.uri(l.Path), Range: rangeOf(l.Extent)}
}

func rangeOf(e engine.Extent) protocol.Range {
	at := func(p engine.Position) protocol.Position {
		return protocol.Position{Line: uint32(p.Line), Character: uint32(p.Column)}
	}
	return protocol.Range{Start: at(e.Start), End: at(e.End)}
}

func textEdits(edits []engine.TextEdit) []protocol.TextEdit {
	list := make([]protocol.TextEdit, len(edits))
	for i, e := range edits {
		list[i] = protocol.TextEdit{Range: rangeOf(e.Extent), NewText: e.Text}
	}
	return list
}

// addEdits adds one file's edits. version is nil for a file that is not open.
func (e editor) addEdits(to *protocol.WorkspaceEdit, file uri.URI, version *int32, edits []engine.TextEdit) {
	if !e.versionsEdits {
		if to.Changes == nil {
			to.Changes = map[uri.URI][]protocol.TextEdit{}
		}
		to.Changes[file] = textEdits(edits)
		return
	}
	change := &protocol.TextDocumentEdit{}
	change.TextDocument.URI, change.TextDocument.Version = file, version
	for _, edit := range textEdits(edits) {
		change.Edits = append(change.Edits, &edit)
	}
	to.DocumentChanges = append(to.DocumentChanges, change)
}

// apply asks the editor to make an edit, and returns its reason if it does not.
func (s *server) apply(ctx context.Context, label *string, edit *protocol.WorkspaceEdit) error {
	var result protocol.ApplyWorkspaceEditResult
	if _, err := s.conn.Call(ctx, protocol.MethodWorkspaceApplyEdit, &protocol.ApplyWorkspaceEditParams{Label: label, Edit: *edit}, &result); err != nil {
		return err
	}
	if !result.Applied {
		return errors.New(*cmp.Or(result.FailureReason, new("it gave no reason")))
	}
	return nil
}
