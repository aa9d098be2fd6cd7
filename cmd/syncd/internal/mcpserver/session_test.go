package mcpserver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func send(s *Server, id, body string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set(sessionHeader, id)
	s.ServeHTTP(w, r)
	return w
}

func TestSessionsAreBoundedInNumberAndSize(t *testing.T) {
	s := New(nil, nil, "", nil)
	s.handler = http.NotFoundHandler() // in the SDK's place
	for range 2*maxSessions + 10 {
		s.touch(s.begin("busy", ""), true)
	}
	id := send(s, "", `{"method":"initialize","params":{"clientInfo":{"name":"`+strings.Repeat("x", 1<<20)+`"}}}`).Header().Get(sessionHeader)
	if sessions, name := len(s.byID), len(s.find(id).client); sessions != maxSessions+1 || name != maxClientName {
		t.Errorf("%d sessions are kept, and %d bytes of a name", sessions, name)
	}
}

func TestAClientCancelsOnlyItsOwnCall(t *testing.T) {
	calls := make(chan context.Context, 1)
	finish := make(chan struct{})
	s := New(nil, nil, "", nil)
	mine, other := s.begin("false/nobody", ""), s.begin("false/nobody", "")
	s.handler = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.ContentLength < 40 { // the call, which is shorter than a cancellation
			calls <- r.Context().Value(originKey{}).(origin).wanted
			<-finish
		}
	})
	go send(s, mine.id, `{"id":7,"method":"tools/call"}`)
	defer close(finish)
	wanted := <-calls
	const cancellation = `{"method":"notifications/cancelled","params":{"requestId":7}}`
	send(s, other.id, cancellation)
	if wanted.Err() != nil {
		t.Error("another session cancelled the call")
	}
	send(s, mine.id, cancellation)
	if wanted.Err() == nil {
		t.Error("the call was not cancelled")
	}
}
