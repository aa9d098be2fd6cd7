package lspserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/syncd/syncd/engine"
)

// An editor is what the client can do.
type editor struct {
	unit           engine.Unit
	appliesEdits   bool
	versionsEdits  bool
	renamesFiles   bool
	preparesRename bool
	nestsSymbols   bool
	showsMarkdown  bool
}

func isTrue(b *bool) bool { return b != nil && *b }

func editorOf(can protocol.ClientCapabilities) editor {
	e := editor{unit: engine.Unit(protocol.PositionEncodingKindUTF16)}
	if can.General != nil { // the list is in order of preference
		if i := slices.IndexFunc(can.General.PositionEncodings, func(k protocol.PositionEncodingKind) bool { return k != "" && engine.Unit(k).Known() }); i >= 0 {
			e.unit = engine.Unit(can.General.PositionEncodings[i])
		}
	}
	if w := can.Workspace; w != nil {
		e.appliesEdits = isTrue(w.ApplyEdit)
		if edits := w.WorkspaceEdit; edits != nil {
			e.versionsEdits = isTrue(edits.DocumentChanges) || len(edits.ResourceOperations) > 0 // Neovim gives only the latter
			e.renamesFiles = slices.Contains(edits.ResourceOperations, protocol.ResourceOperationKindRename)
		}
	}
	if text := can.TextDocument; text != nil {
		e.preparesRename = text.Rename != nil && isTrue(text.Rename.PrepareSupport)
		e.nestsSymbols = text.DocumentSymbol != nil && isTrue(text.DocumentSymbol.HierarchicalDocumentSymbolSupport)
		e.showsMarkdown = text.Hover != nil && slices.Contains(text.Hover.ContentFormat, protocol.MarkupKindMarkdown)
	}
	return e
}

func (s *server) initialize(p *protocol.InitializeParams) *protocol.InitializeResult {
	s.editor = editorOf(p.Capabilities)
	folders, _ := p.WorkspaceFolders.Get()
	if root := p.RootURI; root != nil { //nolint:staticcheck // older editors send nothing else
		folders = append(folders, protocol.WorkspaceFolder{URI: *root})
	}
	for _, folder := range folders {
		if folder.URI.IsFile() {
			s.folders = append(s.folders, folder.URI.FsPath())
		}
	}
	if err := s.configure(p.InitializationOptions); err != nil {
		s.warn("%v", err)
	}
	s.mu.Lock()
	s.spawn(s.followChanges)
	s.spawn(s.poll)
	s.mu.Unlock()

	yes := protocol.Boolean(true)
	var rename protocol.RenameProvider = yes
	if s.editor.preparesRename {
		rename = &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	anyFile := protocol.FileOperationFilter{Scheme: new("file"), Pattern: protocol.FileOperationPattern{Glob: "**/*"}}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "syncd", Version: protocol.NewOptional(s.opts.Version)},
		Capabilities: protocol.ServerCapabilities{
			PositionEncoding: protocol.PositionEncodingKind(s.editor.unit),
			// Each question carries the whole text to the daemon, so parts of it would save little.
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull),
				WillSaveWaitUntil: new(true), Save: &protocol.SaveOptions{IncludeText: new(true)},
			},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: []string{"[", "#", "^", "("}},
			HoverProvider:      yes, DefinitionProvider: yes, ReferencesProvider: yes,
			DocumentSymbolProvider: yes, WorkspaceSymbolProvider: yes, CodeActionProvider: yes,
			RenameProvider:         rename,
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{createCommand, extractCommand}},
			Workspace: &protocol.WorkspaceOptions{FileOperations: &protocol.FileOperationOptions{
				WillRename: protocol.FileOperationRegistrationOptions{Filters: []protocol.FileOperationFilter{anyFile}},
			}},
		},
	}
}

// configure takes {"merge": false}, bare or under "syncd".
func (s *server) configure(raw protocol.LSPAny) error {
	if raw.Kind() != '{' { // Lua's empty table is sent as a list
		return nil
	}
	var settings struct {
		Merge *bool
		Syncd struct{ Merge *bool }
	}
	if err := json.Unmarshal(raw, &settings); err != nil {
		return fmt.Errorf(`the settings are not understood; the only one is {"syncd": {"merge": false}}: %w`, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.merging = *cmp.Or(settings.Syncd.Merge, settings.Merge, &s.merging)
	s.wakeAll()
	return nil
}
