// Package embedtest is a model server for tests, on loopback, that can be made
// to fail. Its vectors count words: they know nothing of meaning, but texts that
// share words are near each other.
package embedtest

import (
	"encoding/json"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"
)

// Dims is the length of the server's vectors.
const Dims = 1024

// Call is a request, and the reply that it is about to get.
type Call struct {
	Request *http.Request
	Rerank  bool
	Model   string
	Texts   []string // the inputs, or the documents

	Status int
	Header http.Header
	Items  []Item
	Body   string // if set, it is sent in place of Items
}

// Item is the result for one text.
type Item struct {
	Index     int       `json:"index"`
	Embedding []float32 `json:"embedding,omitempty"`
	Score     float32   `json:"relevance_score"`
}

// Server serves /v1/embeddings and /v1/rerank.
type Server struct {
	URL string // the base, with /v1

	mu    sync.Mutex
	alter func(*Call)
	texts []string
}

// Start starts a server, which stops when the test ends.
func Start(t testing.TB) *Server {
	s := &Server{}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Alter has fn, which may block, change each reply from now on; nil ends that.
func (s *Server) Alter(fn func(*Call)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.alter = fn
}

// Take returns the texts that have come since the last call, sorted.
func (s *Server) Take() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	texts := s.texts
	s.texts = nil
	slices.Sort(texts)
	return texts
}

// Vector returns the server's vector for a text.
func Vector(text string) []float32 {
	v := make([]float32, Dims)
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }) {
		v[crc32.ChecksumIEEE([]byte(word))%Dims]++
	}
	return v
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model, Query     string
		Input, Documents []string
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" && r.URL.Path != "/v1/rerank" {
		http.NotFound(w, r)
		return
	}
	call := &Call{Request: r, Rerank: r.URL.Path == "/v1/rerank", Model: request.Model,
		Texts: append(request.Input, request.Documents...), Status: http.StatusOK, Header: w.Header()}
	query := Vector(request.Query)
	for i, text := range call.Texts {
		item := Item{Index: i, Embedding: Vector(text)}
		if call.Rerank {
			for d, count := range item.Embedding {
				item.Score += min(count, query[d])
			}
			item.Embedding = nil
		}
		call.Items = append(call.Items, item)
	}
	s.mu.Lock()
	s.texts = append(s.texts, call.Texts...)
	alter := s.alter
	s.mu.Unlock()
	if alter != nil {
		alter(call)
	}
	w.WriteHeader(call.Status)
	switch {
	case call.Body != "" || call.Status != http.StatusOK:
		_, _ = w.Write([]byte(call.Body))
	case call.Rerank:
		_ = json.NewEncoder(w).Encode(map[string][]Item{"results": call.Items})
	default:
		_ = json.NewEncoder(w).Encode(map[string][]Item{"data": call.Items})
	}
}
