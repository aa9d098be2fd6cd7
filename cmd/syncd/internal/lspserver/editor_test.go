package lspserver_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"

	"github.com/syncd/syncd/cmd/syncd/internal/client"
	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/cmd/syncd/internal/lspserver"
)

type (
	files  = map[string]string
	object = map[string]any

	position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	extent struct {
		Start position `json:"start"`
		End   position `json:"end"`
	}
	location struct {
		URI   string
		Range extent
	}
	textEdit struct {
		Range   extent
		NewText string
	}
	workspaceEdit struct {
		DocumentChanges []struct {
			TextDocument struct {
				URI     string
				Version *int
			}
			Edits                []textEdit
			Kind, OldURI, NewURI string
		}
	}
	diagnostic struct {
		Range         extent
		Code, Message string
	}
)

// An editor is a client that counts positions by itself, as the specification says.
type editor struct {
	*daemontest.Server
	t     *testing.T
	conn  jsonrpc2.Conn
	unit  string
	token string
	ended chan error

	mu          sync.Mutex
	daemonURL   string
	texts       files
	versions    map[string]int
	diagnostics map[string][]diagnostic
	messages    []string
	offers      int
	onOffer     func(workspaceEdit) bool // nil applies it
}

// cursor marks a place in a test's text.
const cursor = "‸"

func startEditor(t *testing.T, vault files, options ...func(*editor)) *editor {
	t.Helper()
	e := newEditor(t, daemontest.Start(t, vault), options...)
	e.initialize(nil)
	return e
}

func newEditor(t *testing.T, s *daemontest.Server, options ...func(*editor)) *editor {
	e := &editor{
		Server: s, t: t, unit: "utf-16", token: s.Token, daemonURL: s.URL, ended: make(chan error, 1),
		texts: files{}, versions: map[string]int{}, diagnostics: map[string][]diagnostic{},
	}
	for _, option := range options {
		option(e)
	}
	serverIn, editorOut := io.Pipe()
	editorIn, serverOut := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		e.ended <- lspserver.Run(context.Background(), serverIn, serverOut, lspserver.Options{Connect: e.connect})
		_ = serverOut.Close()
	}()
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{editorIn, editorOut}))
	e.conn.Go(context.Background(), e.hear)
	t.Cleanup(func() {
		_ = editorOut.Close()
		<-done
	})
	return e
}

func (e *editor) connect(context.Context, lspserver.Search) (*lspserver.Vault, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	api, err := client.New(client.Options{URL: e.daemonURL, Token: e.token})
	return &lspserver.Vault{API: api, Dir: e.Dir, Locate: func(file string) (string, bool) {
		path, err := filepath.Rel(e.Dir, file)
		return filepath.ToSlash(path), err == nil && filepath.IsLocal(path)
	}}, err
}

func (e *editor) initialize(settings object) {
	e.t.Helper()
	var result struct {
		Capabilities struct{ PositionEncoding string }
	}
	e.call("initialize", object{"rootUri": uri.File(e.Dir), "initializationOptions": settings, "capabilities": object{
		"general":      object{"positionEncodings": []string{"utf-7", e.unit}},
		"workspace":    object{"applyEdit": true, "workspaceEdit": object{"documentChanges": true, "resourceOperations": []string{"rename"}}},
		"textDocument": object{"documentSymbol": object{"hierarchicalDocumentSymbolSupport": true}},
	}}, &result)
	if result.Capabilities.PositionEncoding != e.unit {
		e.t.Fatalf("the server counts in %s", result.Capabilities.PositionEncoding)
	}
	e.notify("initialized", object{})
}

func (e *editor) hear(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	var p struct {
		URI, Message string
		Diagnostics  []diagnostic
		Edit         workspaceEdit
	}
	if err := json.Unmarshal(req.Params(), &p); err != nil {
		e.t.Error(err)
	}
	e.mu.Lock()
	switch req.Method() {
	case "textDocument/publishDiagnostics":
		e.diagnostics[e.path(p.URI)] = p.Diagnostics
	case "workspace/applyEdit":
		e.offers++
		onOffer := e.onOffer
		e.mu.Unlock()
		jsonrpc2.Async(ctx)
		if onOffer != nil {
			return object{"applied": onOffer(p.Edit)}, nil
		}
		return object{"applied": e.apply(p.Edit)}, nil
	default:
		e.messages = append(e.messages, p.Message)
	}
	e.mu.Unlock()
	return nil, nil
}

func (e *editor) try(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var raw jsonrpc2.RawMessage
	if _, err := e.conn.Call(ctx, method, params, &raw); err != nil || result == nil || len(raw) == 0 {
		return err
	}
	return json.Unmarshal(raw, result)
}

func (e *editor) call(method string, params, result any) {
	e.t.Helper()
	if err := e.try(method, params, result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

func (e *editor) notify(method string, params any) {
	// The notice of an edit that was applied may still be on its way when the test ends.
	if err := e.conn.Notify(context.Background(), method, params); err != nil && e.t.Context().Err() == nil {
		e.t.Errorf("%s: %v", method, err)
	}
}

func (e *editor) uri(path string) uri.URI { return uri.File(filepath.Join(e.Dir, path)) }

func (e *editor) path(address string) string {
	path, _ := filepath.Rel(e.Dir, uri.MustParse(address).FsPath())
	return filepath.ToSlash(path)
}

// set gives a buffer a text, opening it if need be, and returns the parameters for its cursor.
func (e *editor) set(path, marked string) object {
	before, after, _ := strings.Cut(marked, cursor)
	e.mu.Lock()
	_, isOpen := e.texts[path]
	e.texts[path] = before + after
	e.versions[path]++
	document := object{"uri": e.uri(path), "version": e.versions[path]}
	e.mu.Unlock()
	if isOpen {
		e.notify("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"text": before + after}}})
	} else {
		document["languageId"], document["text"] = "markdown", before+after
		e.notify("textDocument/didOpen", object{"textDocument": document})
	}
	lines := lineEnd.Split(before, -1)
	at := position{Line: len(lines) - 1, Character: e.width(lines[len(lines)-1])}
	return object{"textDocument": object{"uri": e.uri(path)}, "position": at, "range": extent{at, at}, "context": object{}}
}

// open opens a file, and waits until the server has looked at it.
func (e *editor) open(path string) {
	e.t.Helper()
	e.set(path, e.text(path))
	e.await("the first diagnostics", func() bool { return e.diagnostics[path] != nil })
}

func (e *editor) save(path string) {
	e.t.Helper()
	document := object{"uri": e.uri(path)}
	var edits []textEdit
	if e.call("textDocument/willSaveWaitUntil", object{"textDocument": document, "reason": 1}, &edits); len(edits) > 0 {
		e.set(path, e.edited(e.text(path), edits...))
	}
	e.WriteFile(path, e.text(path))
	e.notify("textDocument/didSave", object{"textDocument": document, "text": e.text(path)})
}

// text returns a buffer's text, or what it would be if the file were opened.
func (e *editor) text(path string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	if text, isOpen := e.texts[path]; isOpen {
		return text
	}
	data, _ := os.ReadFile(filepath.Join(e.Dir, path))
	return strings.TrimPrefix(string(data), "\ufeff")
}

var lineEnd = regexp.MustCompile(`\r\n|\r|\n`)

func (e *editor) width(text string) int {
	return map[string]int{"utf-8": len(text), "utf-16": len(utf16.Encode([]rune(text))), "utf-32": len([]rune(text))}[e.unit]
}

func (e *editor) offset(text string, p position) int {
	start := 0
	if p.Line > 0 {
		start = lineEnd.FindAllStringIndex(text, -1)[p.Line-1][1]
	}
	line := lineEnd.Split(text[start:], 2)[0]
	for i := range line + "." {
		if e.width(line[:i]) == p.Character {
			return start + i
		}
	}
	e.t.Errorf("%+v is no place in %q", p, text)
	return start
}

func (e *editor) cut(text string, r extent) string {
	return text[e.offset(text, r.Start):e.offset(text, r.End)]
}

func (e *editor) edited(text string, edits ...textEdit) string {
	result := text
	for _, edit := range slices.Backward(edits) {
		result = result[:e.offset(text, edit.Range.Start)] + edit.NewText + result[e.offset(text, edit.Range.End):]
	}
	return result
}

// apply makes an edit in buffers, unless it is for another version of one.
func (e *editor) apply(edit workspaceEdit) bool {
	for _, change := range edit.DocumentChanges {
		if change.Kind == "rename" {
			e.set(e.path(change.NewURI), e.text(e.path(change.OldURI)))
			continue
		}
		path := e.path(change.TextDocument.URI)
		e.mu.Lock()
		version, isOpen := e.versions[path]
		e.mu.Unlock()
		if isOpen && (change.TextDocument.Version == nil || *change.TextDocument.Version != version) {
			return false
		}
		e.set(path, e.edited(e.text(path), change.Edits...))
	}
	return true
}

// await holds the editor's lock for each try.
func (e *editor) await(what string, holds func() bool) {
	e.t.Helper()
	for deadline := time.Now().Add(40 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		e.mu.Lock()
		if holds() {
			e.mu.Unlock()
			return
		}
		if time.Now().After(deadline) {
			defer e.mu.Unlock()
			e.t.Fatalf("gave up waiting for %s; buffers %q, diagnostics %+v, messages %q", what, e.texts, e.diagnostics, e.messages)
		}
		e.mu.Unlock()
	}
}

func (e *editor) awaitText(path, want string) {
	e.t.Helper()
	e.await(want, func() bool { return e.texts[path] == want })
}

// awaitDiagnostic returns the one whose message has part in it.
func (e *editor) awaitDiagnostic(path, part string) (found diagnostic) {
	e.t.Helper()
	e.await(part, func() bool {
		i := slices.IndexFunc(e.diagnostics[path], func(d diagnostic) bool { return strings.Contains(d.Message, part) })
		if i >= 0 {
			found = e.diagnostics[path][i]
		}
		return i >= 0
	})
	return found
}

func (e *editor) awaitNoDiagnostics(path string) {
	e.t.Helper()
	e.await("no diagnostics", func() bool { return len(e.diagnostics[path]) == 0 })
}

func (e *editor) wantTexts(want files) {
	e.t.Helper()
	for path, text := range want {
		if got := e.text(path); got != text {
			e.t.Errorf("%s holds %q, want %q", path, got, text)
		}
	}
}
