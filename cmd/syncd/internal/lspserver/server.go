// Package lspserver speaks the Language Server Protocol to one editor, as a client of
// the daemon. It knows no Markdown: it keeps the editor's texts, sends them with each
// question, and translates the answers.
//
// It guarantees that a file which the editor holds is changed only through the editor,
// that no change on disk is brought into a buffer twice, and that a file outside the
// vault is never sent anywhere.
//
// Notifications are handled in order, on the goroutine that reads them. A request runs
// beside later messages, on the texts as they were when it came. Each open document
// has a goroutine for its merges and diagnostics (watch.go).
package lspserver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// Options say how to reach the daemon.
type Options struct {
	Version string
	NoMerge bool // never edit a buffer for a change on disk, whatever the editor's settings say
	// Connect finds the vault, again whenever the daemon is lost. No two calls overlap.
	Connect func(context.Context, Search) (*Vault, error)
}

type server struct {
	opts  Options
	conn  jsonrpc2.Conn
	link  link
	life  context.Context
	tasks sync.WaitGroup
	exit  context.CancelFunc

	// These are set by initialize, before anything else runs.
	editor  editor
	folders []string

	initialized, shutDown bool // belong to the goroutine that reads
	orderly               atomic.Bool

	requests   sync.Map   // the cancel function of each running request, by its id
	publishing sync.Mutex // keeps a closed document's diagnostics from following their removal

	mu        sync.Mutex
	documents map[uri.URI]*document // by the canonical URI
	merging   bool                  // the editor's setting
	typed     bool                  // a buffer has changed since all documents were last woken
	renamed   renaming
	ended     bool // no more tasks may start
}

// Run serves until the editor says exit or closes in.
func Run(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	s := &server{opts: opts, documents: map[uri.URI]*document{}, merging: true, link: newLink()}
	s.life, s.exit = context.WithCancel(ctx)
	s.orderly.Store(true)
	s.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(stdio{in, out}), jsonrpc2.WithCodec(codec{}))
	s.conn.Go(s.life, func(ctx context.Context, req *jsonrpc2.Request) (any, error) {
		result, err := s.handle(ctx, req)
		if err != nil && !req.IsCall() { // jsonrpc2 would end the connection
			s.log("%s was not understood: %v", req.Method(), err)
			return nil, nil
		}
		return result, err
	})
	var err error
	select {
	case <-s.life.Done():
	case <-s.conn.Done():
		if err = s.conn.Err(); errors.Is(err, io.EOF) || s.life.Err() != nil {
			err = nil
		}
	}
	s.exit()
	s.mu.Lock()
	s.ended = true
	s.mu.Unlock()
	s.tasks.Wait()
	if !s.orderly.Load() {
		return errors.New("the editor said exit before shutdown")
	}
	return err
}

// spawn starts a task that Run waits for. The caller holds s.mu.
func (s *server) spawn(task func()) {
	if !s.ended {
		s.tasks.Go(task)
	}
}

type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

// codec is the library's own, which it keeps for a dispatcher that lets
// notifications overtake one another.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (s *server) handle(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	switch method := req.Method(); {
	case method == protocol.MethodExit:
		s.orderly.Store(s.shutDown)
		s.exit()
		return nil, nil
	case !req.IsCall():
		if s.initialized && !s.shutDown {
			return nil, s.notice(req)
		}
		return nil, nil
	case s.shutDown, s.initialized && method == protocol.MethodInitialize:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "%s is out of order; start another server", method)
	case method == protocol.MethodInitialize:
		params, err := decode[protocol.InitializeParams](req)
		if err != nil {
			return nil, err
		}
		s.initialized = true
		return s.initialize(params), nil
	case !s.initialized:
		return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.ErrorCodesServerNotInitialized), "send initialize first")
	case method == protocol.MethodShutdown:
		s.shutDown = true
		return nil, nil
	}
	return s.answer(ctx, req)
}

func (s *server) notice(req *jsonrpc2.Request) error {
	switch req.Method() {
	case protocol.MethodCancelRequest:
		return notice(req, s.cancel)
	case protocol.MethodTextDocumentDidOpen:
		return s.didOpen(req)
	case protocol.MethodTextDocumentDidChange:
		return notice(req, s.didChange)
	case protocol.MethodTextDocumentDidSave:
		return notice(req, s.didSave)
	case protocol.MethodTextDocumentDidClose:
		return notice(req, s.didClose)
	case protocol.MethodWorkspaceDidChangeConfiguration:
		return notice(req, func(p *protocol.DidChangeConfigurationParams) error { return s.configure(p.Settings) })
	}
	return nil
}

func (s *server) answer(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	switch req.Method() {
	case protocol.MethodTextDocumentCompletion:
		return answer(ctx, s, req, (*call).completion)
	case protocol.MethodTextDocumentDefinition:
		return answer(ctx, s, req, (*call).definition)
	case protocol.MethodTextDocumentHover:
		return answer(ctx, s, req, (*call).hover)
	case protocol.MethodTextDocumentReferences:
		return answer(ctx, s, req, (*call).references)
	case protocol.MethodTextDocumentDocumentSymbol:
		return answer(ctx, s, req, (*call).documentSymbols)
	case protocol.MethodWorkspaceSymbol:
		return answer(ctx, s, req, (*call).workspaceSymbols)
	case protocol.MethodTextDocumentPrepareRename:
		return answer(ctx, s, req, (*call).prepareRename)
	case protocol.MethodTextDocumentRename:
		return answer(ctx, s, req, (*call).rename)
	case protocol.MethodWorkspaceWillRenameFiles:
		return answer(ctx, s, req, (*call).willRenameFiles)
	case protocol.MethodTextDocumentCodeAction:
		return answer(ctx, s, req, (*call).codeActions)
	case protocol.MethodWorkspaceExecuteCommand:
		return answer(ctx, s, req, (*call).executeCommand)
	case protocol.MethodTextDocumentWillSaveWaitUntil:
		return answer(ctx, s, req, (*call).willSave)
	}
	return jsonrpc2.MethodNotFoundHandler(ctx, req)
}

func decode[P any](req *jsonrpc2.Request) (*P, error) {
	params := new(P)
	if err := protocol.Unmarshal(req.Params(), params); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the parameters of %s are not valid: %v", req.Method(), err)
	}
	return params, nil
}

func notice[P any](req *jsonrpc2.Request, heed func(*P) error) error {
	params, err := decode[P](req)
	if err != nil {
		return err
	}
	return heed(params)
}

// answer takes the texts as they are, and only then lets the next message be read.
func answer[P any](ctx context.Context, s *server, req *jsonrpc2.Request, do func(*call, context.Context, *P) (any, error)) (any, error) {
	params, err := decode[P](req)
	if err != nil {
		return nil, err
	}
	c := s.newCall()
	work, cancel := context.WithCancel(s.life)
	defer cancel()
	s.requests.Store(req.ID(), cancel)
	defer s.requests.Delete(req.ID())
	jsonrpc2.Async(ctx)
	result, err := do(c, work, params)
	_, coded := errors.AsType[*jsonrpc2.Error](err)
	switch {
	case work.Err() != nil:
		return nil, protocol.ErrRequestCancelled
	case err == nil:
		return result, nil
	case errors.Is(err, errOutside):
		return nil, nil
	case coded:
		return nil, err
	}
	return nil, jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
}

// cancel stands in for the library's CancelHandler, which panics: it derives a context
// from one that the library may have recycled.
func (s *server) cancel(p *protocol.CancelParams) error {
	var id jsonrpc2.ID
	switch given := p.ID.(type) {
	case protocol.Integer:
		id = jsonrpc2.NewNumberID(int64(given))
	case protocol.String:
		id = jsonrpc2.NewStringID(string(given))
	}
	if cancel, running := s.requests.Load(id); running {
		cancel.(context.CancelFunc)()
	}
	return nil
}

// notify sends a notification. If that fails the editor is gone, and Run is ending.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.life, method, params) }

func (s *server) log(format string, args ...any) {
	s.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: protocol.MessageTypeWarning, Message: fmt.Sprintf(format, args...)})
}

// warn shows the person a message.
func (s *server) warn(format string, args ...any) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: "syncd: " + fmt.Sprintf(format, args...)})
}
