// Package mcpbridge carries MCP messages between stdio and the daemon.
//
// It writes nothing but protocol to its output, answers every request once, and
// outlives the daemon: it opens a new session unnoticed. It sends a call again
// only if the first surely did not arrive, or if repeating it does no harm.
package mcpbridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// maxCalls bounds the requests that are under way at once.
const maxCalls = 64

// Endpoint is a daemon's /mcp.
type Endpoint struct {
	URL, Token string
	Header     http.Header // sent with every request
	Client     *http.Client
}

// Options say how to reach the daemon.
type Options struct {
	// Connect finds or starts the daemon. It is called again whenever that one is gone.
	Connect func(context.Context) (Endpoint, error)
	// Repeatable reports whether a tool may be called twice.
	Repeatable func(tool string) bool
}

type bridge struct {
	Options
	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex // held while a session is being opened
	endpoint *Endpoint  // nil once it is lost
	session  *session
	greeting []byte         // the client's initialize request
	agents   []registration // one for each project, the latest last
}

// A message is what the bridge needs to know of one from the client.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	raw    []byte
}

// params are those of a message that its HTTP headers repeat.
type params struct {
	Name, URI string
	Meta      struct {
		Version string `json:"io.modelcontextprotocol/protocolVersion"` // from 2026-07-28 on
	} `json:"_meta"`
}

func (m message) params() (p params) {
	_ = json.Unmarshal(m.Params, &p) // the daemon reports bad ones
	return p
}

func (m message) tool() string {
	if m.Method != "tools/call" {
		return ""
	}
	return m.params().Name
}

// Run relays messages until in ends and all are answered, or ctx ends.
func Run(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	endpoint, err := opts.Connect(ctx)
	if err != nil {
		return err
	}
	b := &bridge{Options: opts, out: out, endpoint: &endpoint}
	var calls sync.WaitGroup
	defer b.leave()
	defer calls.Wait()
	slots := make(chan struct{}, maxCalls)
	lines, ended := readLines(ctx, in)
	for {
		var m message
		select {
		case <-ctx.Done():
			return nil
		case err := <-ended:
			return err
		case m.raw = <-lines:
		}
		switch err := json.Unmarshal(m.raw, &m); {
		case err != nil:
			b.fail(json.RawMessage("null"), jsonrpc.CodeParseError, "a line must be one JSON-RPC message: "+err.Error())
		case m.Method == "", m.Method == "notifications/initialized":
			// The daemon asks nothing, and the bridge has finished the handshake itself.
		case m.Method == "initialize":
			b.greet(ctx, m)
		default:
			if m.params().Meta.Version != "" {
				b.greetUnasked()
			}
			slots <- struct{}{}
			calls.Go(func() {
				defer func() { <-slots }()
				b.relay(ctx, m)
			})
		}
	}
}

// readLines may outlive Run: nothing portable interrupts a read of stdin.
func readLines(ctx context.Context, in io.Reader) (<-chan []byte, <-chan error) {
	lines, ended := make(chan []byte), make(chan error, 1)
	go func() {
		for r := bufio.NewReader(in); ; {
			line, err := r.ReadBytes('\n')
			if line = bytes.TrimSpace(line); len(line) > 0 {
				select {
				case lines <- line:
				case <-ctx.Done():
					return
				}
			}
			if errors.Is(err, io.EOF) {
				ended <- nil
				return
			} else if err != nil {
				ended <- err
				return
			}
		}
	}()
	return lines, ended
}

func (b *bridge) relay(ctx context.Context, m message) {
	var err error
	for range 4 {
		var s *session
		var reply []byte
		if s, err = b.current(ctx); err != nil {
			break
		}
		if reply, _, err = s.post(ctx, m.raw); err == nil {
			b.noteAgent(m, reply)
			b.answer(m.ID, reply)
			return
		}
		if !errors.Is(err, errNotDelivered) && !errors.Is(err, errNoAnswer) || ctx.Err() != nil {
			break
		}
		b.drop(s)
		if tool := m.tool(); errors.Is(err, errNoAnswer) && tool != "" && !b.Repeatable(tool) {
			b.send(m.ID, "result", outcomeUnknown(tool))
			return
		}
	}
	b.fail(m.ID, jsonrpc.CodeInternalError, err.Error())
}

func outcomeUnknown(tool string) *mcp.CallToolResult {
	text := fmt.Sprintf("outcome_unknown: the daemon stopped before it answered, so %s may or may not have taken effect. It was not repeated.\n"+
		"Next: check with read_note, note_history or list_file_reservations before you call it again.", tool)
	return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

// answer passes on a reply, and any notifications that come before it.
func (b *bridge) answer(id json.RawMessage, reply []byte) {
	for messages := json.NewDecoder(bytes.NewReader(reply)); id != nil; {
		var m json.RawMessage
		var line bytes.Buffer
		if messages.Decode(&m) != nil || json.Compact(&line, m) != nil {
			b.fail(id, jsonrpc.CodeInternalError, "the daemon's answer is not JSON")
			return
		}
		b.writeLine(line.Bytes())
		if !messages.More() {
			return
		}
	}
}

func (b *bridge) fail(id json.RawMessage, code int64, text string) {
	b.send(id, "error", &jsonrpc.Error{Code: code, Message: text})
}

func (b *bridge) send(id json.RawMessage, field string, value any) {
	if encoded, err := json.Marshal(value); err == nil && id != nil {
		b.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,%q:%s}`, id, field, encoded))
	}
}

func (b *bridge) writeLine(line []byte) {
	b.writing.Lock()
	defer b.writing.Unlock()
	_, _ = b.out.Write(append(line, '\n')) // a client that has gone closes stdin too
}
