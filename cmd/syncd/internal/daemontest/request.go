package daemontest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/syncd/syncd/engine"
)

// Reply is a whole HTTP reply.
type Reply struct {
	Status int
	Header http.Header
	Body   string

	t       testing.TB
	request string
}

// Request builds a request such as "GET /v1/tags" with the owner's token. The
// body is a string, an io.Reader, nil, or a value to send as JSON. Headers are
// names and values in turn; an empty Authorization sends none.
func (s *Server) Request(route string, body any, headers ...string) *http.Request {
	s.t.Helper()
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case string:
		content = strings.NewReader(body)
	case io.Reader:
		content = body
	default:
		data, err := json.Marshal(body)
		if err != nil {
			s.t.Fatal(err)
		}
		content = bytes.NewReader(data)
	}
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequest(method, s.URL+strings.ReplaceAll(path, " ", "%20"), content)
	if err != nil {
		s.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+s.Token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	if req.Header.Get("Authorization") == "" {
		req.Header.Del("Authorization")
	}
	if host := req.Header.Get("Host"); host != "" {
		req.Host = host
	}
	return req
}

// Do sends a [Server.Request], and fails the test if the reply's status is not one
// that its route declares. It may be called from any goroutine.
func (s *Server) Do(route string, body any, headers ...string) Reply {
	s.t.Helper()
	reply := Reply{t: s.t, request: route}
	res, err := s.Client.Do(s.Request(route, body, headers...))
	if err != nil {
		s.t.Errorf("%.200s: %.500v", route, err)
		return reply
	}
	defer res.Body.Close()
	s.checkDeclared(res)
	data, err := io.ReadAll(res.Body)
	if err != nil {
		s.t.Errorf("%.200s: %v", route, err)
	}
	reply.Status, reply.Header, reply.Body = res.StatusCode, res.Header, string(data)
	return reply
}

// Want fails the test unless the reply has this status.
func (r Reply) Want(status int) Reply {
	r.t.Helper()
	if r.Status != status {
		r.t.Errorf("%.200s: status %d, want %d: %.500s", r.request, r.Status, status, r.Body)
	}
	return r
}

// WantProblem fails the test unless the reply is a problem of this status and code.
func (r Reply) WantProblem(status int, code engine.Code) engine.Error {
	r.t.Helper()
	failure := As[engine.Error](r.Want(status))
	if kind := r.Header.Get("Content-Type"); failure.Code != code || failure.Detail == "" || kind != "application/problem+json" {
		r.t.Errorf("%.200s: got %s %.500s, want the problem %s", r.request, kind, r.Body, code)
	}
	return failure
}

// As decodes a reply's JSON.
func As[T any](r Reply) (v T) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Body), &v); err != nil {
		r.t.Errorf("%.200s: %v in %.500s", r.request, err, r.Body)
	}
	return v
}

// NewToken makes a named token from a request's JSON, and returns its secret.
func (s *Server) NewToken(request string) string {
	s.t.Helper()
	return As[struct{ Token string }](s.Do("POST /v1/tokens", request).Want(http.StatusCreated)).Token
}

// Agree fails the test unless the files, Badger and Bluge agree.
func (s *Server) Agree() {
	s.t.Helper()
	reply := s.Do("POST /v1/verify", nil).Want(http.StatusOK)
	if !As[engine.Verdict](reply).OK {
		s.t.Errorf("the files and the stores differ: %s", reply.Body)
	}
}
