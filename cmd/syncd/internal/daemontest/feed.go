package daemontest

import (
	"bufio"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/syncd/syncd/engine"
)

// Open sends a request, wants 200, and leaves the reply's body unread.
func (s *Server) Open(route string, headers ...string) *bufio.Reader {
	s.t.Helper()
	res, err := s.Client.Do(s.Request(route, nil, headers...))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { res.Body.Close() })
	if res.StatusCode != http.StatusOK {
		s.t.Fatalf("%s: %s", route, res.Status)
	}
	return bufio.NewReader(res.Body)
}

// Feed is a live feed of changes, which is read only by Next.
type Feed struct{ lines *bufio.Reader }

// Follow opens the feed.
func (s *Server) Follow(headers ...string) Feed {
	s.t.Helper()
	return Feed{s.Open("GET /v1/changes", append(headers, "Accept", "text/event-stream")...)}
}

// Next waits for a change. It returns io.EOF if the daemon ended the feed cleanly.
func (f Feed) Next() (change engine.Change, err error) {
	for {
		line, err := f.lines.ReadString('\n')
		if err != nil {
			return change, err
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			err = json.Unmarshal([]byte(data), &change)
			return change, err
		}
	}
}
