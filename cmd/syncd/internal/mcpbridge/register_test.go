package mcpbridge_test

import (
	"context"
	"io"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpbridge"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpserver"
)

func TestEachProjectKeepsItsAgentAcrossARestart(t *testing.T) {
	s := daemontest.Start(t, map[string]string{"a.md": "a\n"})
	var endpoint atomic.Value
	announce := func() { endpoint.Store(mcpbridge.Endpoint{URL: s.URL + "/mcp", Token: s.Token, Client: s.Client}) }
	announce()
	in, toBridge := io.Pipe()
	fromBridge, out := io.Pipe()
	ended := make(chan error)
	go func() {
		ended <- mcpbridge.Run(t.Context(), in, out, mcpbridge.Options{
			Connect:    func(context.Context) (mcpbridge.Endpoint, error) { return endpoint.Load().(mcpbridge.Endpoint), nil },
			Repeatable: mcpserver.Repeatable,
		})
	}()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: fromBridge, Writer: toBridge}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = session.Close()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}()
	call := func(tool string, args map[string]any) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			t.Fatal(err)
		} else if result.IsError {
			t.Fatalf("%s: %s", tool, result.Content[0].(*mcp.TextContent).Text)
		}
	}
	call("register_agent", nil) // its name is made up
	call("file_reservation_paths", map[string]any{"paths": []string{"a.md"}})
	call("ensure_project", map[string]any{"human_key": "website"})
	call("register_agent", map[string]any{"project_key": "website", "name": "Wren"})
	s.Restart()
	announce()
	call("read_note", map[string]any{"identifier": "a.md"})
	call("edit_note", map[string]any{"identifier": "a.md", "operation": "append", "content": "only the holder may"})
}
