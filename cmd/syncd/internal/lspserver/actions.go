package lspserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/engine"
)

// A new note is written by the daemon, which never replaces a file. Not every editor
// can be asked to make one.
const (
	createCommand  = "syncd.createNote"
	extractCommand = "syncd.extractSection"
)

// commandArgument is the one argument of either command.
type commandArgument struct {
	Path       string `json:"path"` // of the new note
	From       string `json:"from,omitempty"`
	Section    string `json:"section,omitempty"`
	Occurrence int    `json:"occurrence,omitempty"`
}

func (c *call) codeActions(ctx context.Context, p *protocol.CodeActionParams) (any, error) {
	found, err := ask[engine.ActionList](ctx, c, "actions", p.TextDocument.URI, p.Range.Start)
	if err != nil {
		return nil, err
	}
	here, _ := c.vault.Locate(p.TextDocument.URI.FsPath())
	actions := []protocol.CommandOrCodeAction{}
	for _, a := range found.Actions {
		var action *protocol.CodeAction
		switch {
		case a.Kind == "create":
			action = commandAction("Create "+a.Path, protocol.CodeActionKindQuickFix, createCommand, commandArgument{Path: a.Path})
		case a.Kind == "link":
			edit := c.editsOf(engine.Preview{Edited: []engine.EditedFile{{Path: here, Edits: []engine.TextEdit{*a.Edit}}}})
			action = &protocol.CodeAction{Title: "Link the mention of " + a.Path, Kind: new(protocol.CodeActionKindRefactorRewrite), Edit: edit}
		case a.Kind == "extract" && c.editor.appliesEdits:
			action = commandAction("Extract this section to "+a.Path, protocol.CodeActionKindRefactorExtract, extractCommand,
				commandArgument{Path: a.Path, From: here, Section: a.Section, Occurrence: a.Occurrence})
		default:
			continue
		}
		covers := func(only protocol.CodeActionKind) bool {
			return strings.HasPrefix(string(*action.Kind)+".", string(only)+".")
		}
		if len(p.Context.Only) == 0 || slices.ContainsFunc(p.Context.Only, covers) {
			actions = append(actions, action)
		}
	}
	return actions, nil
}

func commandAction(title string, kind protocol.CodeActionKind, command string, argument commandArgument) *protocol.CodeAction {
	data, _ := json.Marshal(argument) // only ever text and a number
	return &protocol.CodeAction{Title: title, Kind: &kind, Command: protocol.Command{Title: title, Command: command, Arguments: []protocol.LSPAny{data}}}
}

func (c *call) executeCommand(ctx context.Context, p *protocol.ExecuteCommandParams) (any, error) {
	var argument commandArgument
	if p.Command != createCommand && p.Command != extractCommand || len(p.Arguments) != 1 || json.Unmarshal(p.Arguments[0], &argument) != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "send the command of a code action as it came")
	}
	if err := c.reach(ctx); err != nil {
		return nil, err
	}
	if p.Command == extractCommand {
		return nil, c.extract(ctx, argument)
	}
	return nil, c.create(ctx, engine.Unsaved{Path: argument.Path})
}

func (c *call) create(ctx context.Context, note engine.Unsaved) error {
	var made engine.Result
	_, err := c.vault.API.Call(ctx, client.Request{
		Method: http.MethodPut, Path: "/v1/notes/" + note.Path, Header: map[string]string{"If-None-Match": "*"}, Body: strings.NewReader(note.Text),
	}, &made)
	if err == nil && made.Action != "created" { // the token may only propose
		return fmt.Errorf("%s was %s, and is not there yet; nothing else was changed", note.Path, made.Action)
	}
	return err
}

// extract has the section on disk before it leaves the buffer.
func (c *call) extract(ctx context.Context, a commandArgument) error {
	preview, err := c.preview(ctx, engine.Extract{ID: a.From, Section: a.Section, Occurrence: a.Occurrence, To: a.Path})
	if err != nil {
		return err
	}
	if len(preview.Created) != 1 {
		return errors.New("the extraction would make no note; ask for the code action again")
	}
	if err := c.create(ctx, preview.Created[0]); err != nil {
		return err
	}
	// The new note stays even so: an editor that fails may have made some of the edits.
	if err := c.apply(ctx, new("Extract a section"), c.editsOf(preview)); err != nil {
		return fmt.Errorf("%s has a copy of the section, but the editor did not take it out of this note: %w", a.Path, err)
	}
	return nil
}
