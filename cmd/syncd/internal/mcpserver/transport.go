package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/cmd/syncd/internal/auth"
	"github.com/syncd/syncd/engine"
)

const (
	sessionHeader = "Mcp-Session-Id"
	maxBody       = 2 * engine.MaxNoteSize
)

// An origin is what the HTTP request behind a message says of it.
type origin struct {
	identity     auth.Identity
	vault, agent string
	session      *session        // with no id, it lasts for this request only
	wanted       context.Context // ends if the client cancels the request
	menu         *mcp.Server
	basic        *BasicMemory // nil unless it came through the adapter
}

type originKey struct{}

// An envelope is what sessions need to know of a message.
type envelope struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		ClientInfo struct{ Name string } `json:"clientInfo"`
		RequestID  json.RawMessage       `json:"requestId"`
	} `json:"params"`
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost && r.Method != http.MethodDelete { // the server never speaks first
		w.Header().Set("Allow", "POST, DELETE")
		http.Error(w, "syncd sends no notifications; POST MCP messages here", http.StatusMethodNotAllowed)
		return
	}
	from, err := s.originOfRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	user := fmt.Sprint(from.identity.Owner, "/", from.identity.Caller.Name)
	if id := r.Header.Get(sessionHeader); id != "" {
		from.session = s.find(id)
		if from.session == nil {
			http.Error(w, "the session has ended; begin another", http.StatusNotFound)
			return
		} else if from.session.user != user {
			http.Error(w, "the session is another token's", http.StatusForbidden)
			return
		}
	}
	if r.Method == http.MethodDelete {
		if from.session == nil {
			http.Error(w, "name the session to end in "+sessionHeader, http.StatusBadRequest)
			return
		}
		s.end(from.session)
		w.WriteHeader(http.StatusNoContent)
		return
	}

	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("a message may have %d bytes", maxBody), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, "cannot read the message: "+err.Error(), http.StatusBadRequest)
		return
	}
	var m envelope
	_ = json.Unmarshal(body, &m) // the SDK reports a bad one
	switch {
	case from.session != nil:
		s.touch(from.session, m.Method == "tools/call")
	case m.Method == "initialize", m.Method == "server/discover":
		// 2026-07-28 has no sessions, but a client that sends the id back keeps its agent.
		from.session = s.begin(user, fmt.Sprintf("%.*s", maxClientName, m.Params.ClientInfo.Name))
		w.Header().Set(sessionHeader, from.session.id)
	default:
		from.session = &session{}
	}
	if m.Method == "notifications/cancelled" {
		s.cancel(from.session, string(m.Params.RequestID))
	}
	wanted, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer s.track(from.session, string(m.ID), cancel)()
	from.wanted = wanted

	r = r.Clone(context.WithValue(r.Context(), originKey{}, from))
	r.Body = io.NopCloser(bytes.NewReader(body))
	// The request is authenticated already, perhaps by a cookie. The SDK wants
	// to see some token before it asks identify.
	r.Header.Set("Authorization", "Bearer checked")
	s.handler.ServeHTTP(w, r)
}

func (s *Server) originOfRequest(r *http.Request) (origin, error) {
	query := r.URL.Query()
	from := origin{identity: auth.From(r.Context()), vault: query.Get("vault"), agent: r.Header.Get("Syncd-Agent")}
	names, err := ParseGroups(query.Get("tools"))
	if err == nil {
		from.basic, err = basicMemoryOf(r)
	}
	if err == nil {
		from.menu = s.menuOf(names, from.basic != nil)
	}
	return from, err
}

// newHandler returns the SDK's part: one message, with no memory of any other.
func newHandler() http.Handler {
	menu := func(r *http.Request) *mcp.Server { return r.Context().Value(originKey{}).(origin).menu }
	streamable := mcp.NewStreamableHTTPHandler(menu, &mcp.StreamableHTTPOptions{
		Stateless:                    true,
		JSONResponse:                 true,
		MaxRequestBodyBytes:          maxBody,
		PropagateRequestCancellation: true,
		DisableLocalhostProtection:   true, // the daemon checks Host and Origin against its settings
	})
	return sdkauth.RequireBearerToken(identify, &sdkauth.RequireBearerTokenOptions{AllowMissingExpiration: true})(streamable)
}

// identify hands each message its own request's origin.
func identify(ctx context.Context, _ string, _ *http.Request) (*sdkauth.TokenInfo, error) {
	return &sdkauth.TokenInfo{Extra: map[string]any{"origin": ctx.Value(originKey{})}}, nil
}

func originOf(extra *mcp.RequestExtra) origin { return extra.TokenInfo.Extra["origin"].(origin) }
