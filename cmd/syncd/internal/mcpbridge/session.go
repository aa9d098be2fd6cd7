package mcpbridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

var (
	errNotDelivered = errors.New("cannot reach the syncd daemon")
	errNoAnswer     = errors.New("the syncd daemon did not answer")
)

// A session is one MCP session with one run of the daemon.
type session struct {
	Endpoint
	id, version, agent string
}

func (b *bridge) greet(ctx context.Context, m message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.greeting = m.raw
	if reply, err := b.open(ctx); err != nil {
		b.fail(m.ID, jsonrpc.CodeInternalError, err.Error())
	} else {
		b.answer(m.ID, reply)
	}
}

// greetUnasked stands in for a client of 2026-07-28 or later, which has no handshake.
// Its connection still needs a session, to keep the agents that it registers.
func (b *bridge) greetUnasked() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.greeting == nil {
		b.greeting = []byte(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"","version":""}}}`)
	}
}

func (b *bridge) current(ctx context.Context) (*session, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.session == nil && b.greeting != nil {
		if _, err := b.open(ctx); err != nil {
			return nil, err
		}
	}
	if b.session == nil {
		return nil, errors.New("there is no session; begin with initialize")
	}
	return b.session, nil
}

func (b *bridge) drop(s *session) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.session == s {
		b.session, b.endpoint = nil, nil
	}
}

// open makes the client's handshake with whichever daemon runs now. The caller holds b.mu.
func (b *bridge) open(ctx context.Context) (reply []byte, err error) {
	for attempt := range 5 {
		time.Sleep(time.Duration(attempt) * 200 * time.Millisecond) // a daemon that is stopping can still be found
		if b.endpoint == nil {
			endpoint, err := b.Connect(ctx)
			if err != nil {
				return nil, err
			}
			b.endpoint = &endpoint
		}
		if reply, err = b.shakeHands(ctx); err == nil {
			return reply, nil
		}
		b.endpoint = nil
		if !errors.Is(err, errNotDelivered) && !errors.Is(err, errNoAnswer) || ctx.Err() != nil {
			break
		}
	}
	return nil, err
}

func (b *bridge) shakeHands(ctx context.Context) ([]byte, error) {
	s := &session{Endpoint: *b.endpoint}
	if len(b.agents) > 0 { // for a daemon that refuses to register it again
		s.agent = b.agents[len(b.agents)-1].name
	}
	reply, id, err := s.post(ctx, b.greeting)
	var agreed struct {
		Result *struct{ ProtocolVersion string }
	}
	if err != nil || json.Unmarshal(reply, &agreed) != nil || agreed.Result == nil {
		return reply, err
	}
	s.id, s.version = id, agreed.Result.ProtocolVersion
	if _, _, err := s.post(ctx, []byte(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)); err != nil {
		return nil, err
	}
	if err := b.registerAgain(ctx, s); err != nil {
		return nil, err
	}
	b.session = s
	return reply, nil
}

// leave lets the daemon forget the session now, rather than when it times out.
func (b *bridge) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if b.session != nil {
		if resp, err := b.session.do(ctx, http.MethodDelete, nil); err == nil {
			_ = resp.Body.Close()
		}
	}
}

func (s *session) do(ctx context.Context, method string, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, s.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	var m message
	_ = json.Unmarshal(body, &m) // a DELETE has none
	p := m.params()
	headers := map[string]string{
		"Authorization": "Bearer " + s.Token, "Content-Type": "application/json", "Accept": "application/json, text/event-stream",
		"Mcp-Session-Id": s.id, "Mcp-Protocol-Version": s.version, "Syncd-Agent": s.agent,
	}
	if p.Meta.Version != "" {
		headers["Mcp-Protocol-Version"], headers["Mcp-Method"], headers["Mcp-Name"] = p.Meta.Version, m.Method, cmp.Or(p.Name, p.URI)
	}
	maps.Copy(req.Header, s.Header)
	for name, value := range headers {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	return s.Client.Do(req)
}

func (s *session) post(ctx context.Context, body []byte) (reply []byte, sessionID string, err error) {
	resp, err := s.do(ctx, http.MethodPost, body)
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return nil, "", fmt.Errorf("%w: %w", errNotDelivered, err)
	}
	if err == nil {
		defer resp.Body.Close()
		reply, err = io.ReadAll(resp.Body)
	}
	if err != nil {
		return nil, "", fmt.Errorf("%w: %w", errNoAnswer, err)
	}
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream") { // as for subscriptions/listen, which ends at once
		return eventData(reply), "", nil
	}
	var parsed struct{ JSONRPC, Detail string }
	_ = json.Unmarshal(reply, &parsed) // else it is plain text
	switch detail := cmp.Or(parsed.Detail, string(bytes.TrimSpace(reply))); {
	case parsed.JSONRPC != "", resp.StatusCode == http.StatusAccepted:
		return reply, resp.Header.Get("Mcp-Session-Id"), nil
	case resp.StatusCode == http.StatusNotFound, resp.StatusCode == http.StatusUnauthorized && s.id != "":
		// A restart has ended the session, and may have changed the owner's token.
		return nil, "", fmt.Errorf("%w: %s", errNotDelivered, detail)
	case resp.StatusCode < 300 || resp.StatusCode == http.StatusInternalServerError:
		return nil, "", fmt.Errorf("%w: %s", errNoAnswer, resp.Status)
	default:
		return nil, "", fmt.Errorf("the syncd daemon refused (%s): %s", resp.Status, detail)
	}
}

// eventData returns the messages of a stream that has ended, one after another.
func eventData(stream []byte) (messages []byte) {
	for line := range bytes.Lines(stream) {
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			messages = append(messages, data...)
		}
	}
	return messages
}
