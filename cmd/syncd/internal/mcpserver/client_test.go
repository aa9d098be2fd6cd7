package mcpserver_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

type args = map[string]any

// A client is the SDK's, connected to a real daemon.
type client struct {
	*mcp.ClientSession
	t       *testing.T
	outputs map[string]*jsonschema.Resolved // every reply is held to its tool's
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func connect(t *testing.T, s *daemontest.Server, token string) client {
	t.Helper()
	return connectTo(t, s.URL+"/mcp", token, "")
}

// connectTo speaks a version of the protocol, or for "" the newest.
func connectTo(t *testing.T, url, token, version string) client {
	t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(token)}}
	return connectBy(t, transport, version)
}

func connectBy(t *testing.T, transport mcp.Transport, version string) client {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "tester", Version: "1"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	c := client{session, t, map[string]*jsonschema.Resolved{}}
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		var schema *jsonschema.Schema
		if data, _ := json.Marshal(tool.OutputSchema); json.Unmarshal(data, &schema) == nil && schema != nil {
			if c.outputs[tool.Name], err = schema.Resolve(nil); err != nil {
				t.Fatal(err)
			}
		}
	}
	return c
}

func start(t *testing.T, files map[string]string, options ...daemontest.Option) (*daemontest.Server, client) {
	t.Helper()
	s := daemontest.Start(t, files, options...)
	return s, connect(t, s, s.Token)
}

// A result has the fields of any tool's reply that the tests look at.
type result struct {
	Title, Permalink, Checksum, Action, Error, Content, Code, Next, Match, Notice, Name, By, Kind, Path string

	FilePath           string `json:"file_path"`
	Total, Released    int
	Truncated, Moved   bool
	Results, Versions  []result
	Messages, Problems []result
	Granted, Conflicts []json.RawMessage
	Outline            []json.RawMessage

	failed     bool
	text, json string
}

func (c client) try(tool string, a args) (r result) {
	c.t.Helper()
	got, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: a})
	if err != nil {
		c.t.Errorf("%s: %v", tool, err)
		return r
	}
	data, _ := json.Marshal(got.StructuredContent)
	if schema := c.outputs[tool]; schema != nil {
		if err := schema.Validate(got.StructuredContent); err != nil {
			c.t.Errorf("%s breaks its output schema: %v in %s", tool, err, data)
		}
	}
	if err := json.Unmarshal(data, &r); err != nil || data[0] != '{' {
		c.t.Errorf("%s: %v in %s", tool, err, data)
	}
	r.failed, r.text, r.json = got.IsError, got.Content[0].(*mcp.TextContent).Text, string(data)
	if a["output_format"] == "json" && !json.Valid([]byte(r.text)) {
		c.t.Errorf("%s: the text is not JSON: %s", tool, r.text)
	}
	return r
}

func (c client) call(tool string, a args) result {
	c.t.Helper()
	r := c.try(tool, a)
	if r.failed {
		c.t.Errorf("%s %v: %s", tool, a, r.text)
	}
	return r
}

func (c client) refused(tool string, a args, wants ...string) {
	c.t.Helper()
	r := c.try(tool, a)
	for _, want := range wants {
		if !r.failed || !strings.Contains(r.text, want) {
			c.t.Errorf("%s %v: want an error with %q, got %s", tool, a, want, r.text)
		}
	}
}

func equal(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %q, want %q", fmt.Sprint(got), want)
	}
}
