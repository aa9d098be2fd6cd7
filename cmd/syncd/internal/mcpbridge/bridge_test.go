package mcpbridge

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// A flaky daemon logs each call with its agent, and dies in the first of each tool named "dies-…".
type flaky struct {
	mu    sync.Mutex
	run   int
	calls []string
}

func (d *flaky) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var m message
	_ = json.NewDecoder(r.Body).Decode(&m)
	switch session := fmt.Sprint("run-", d.run); {
	case m.Method == "initialize":
		w.Header().Set("Mcp-Session-Id", session)
	case r.Header.Get("Mcp-Session-Id") != session:
		http.NotFound(w, r)
		return
	case m.ID == nil:
		w.WriteHeader(http.StatusAccepted)
		return
	default:
		first := !strings.Contains(fmt.Sprint(d.calls), m.tool())
		if d.calls = append(d.calls, m.tool()+"/"+r.Header.Get("Syncd-Agent")); first && strings.HasPrefix(m.tool(), "dies-") {
			d.run++
			panic(http.ErrAbortHandler)
		}
	}
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"structuredContent":{"name":"Wren"}}}`+"\n", m.ID)
}

func TestTheBridgeOutlivesTheDaemonAndRepeatsNoWrite(t *testing.T) {
	daemon := &flaky{}
	server := httptest.NewServer(daemon)
	defer server.Close()
	in, toBridge := io.Pipe()
	fromBridge, out := io.Pipe()
	ended := make(chan error)
	go func() {
		ended <- Run(t.Context(), in, out, Options{
			Connect: func(context.Context) (Endpoint, error) {
				return Endpoint{URL: server.URL, Client: server.Client()}, nil
			},
			Repeatable: func(tool string) bool { return strings.HasSuffix(tool, "read") },
		})
	}()
	replies := bufio.NewScanner(fromBridge)
	exchange := func(line, want string) {
		t.Helper()
		fmt.Fprintln(toBridge, line)
		if !replies.Scan() || !json.Valid(replies.Bytes()) || !strings.Contains(replies.Text(), want) {
			t.Fatalf("%s: got %s, want %s", line, replies.Text(), want)
		}
	}
	call := func(tool string) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":%q}}`, tool)
	}
	exchange(`{broken`, `"code":-32700`)
	exchange(call("early"), "begin with initialize")
	exchange(`{"jsonrpc":"2.0","id":"a","method":"initialize"}`, `"id":"a","result"`)
	exchange(call("register_agent"), "Wren")
	exchange(call("dies-in-write"), "outcome_unknown")
	exchange(call("dies-in-read"), "Wren")
	daemon.mu.Lock()
	daemon.run++
	daemon.mu.Unlock()
	exchange(call("write"), "Wren")
	toBridge.Close()
	if err := <-ended; err != nil {
		t.Fatal(err)
	}
	if got, want := fmt.Sprint(daemon.calls), "[register_agent/ dies-in-write/ register_agent/Wren dies-in-read/Wren register_agent/Wren dies-in-read/Wren register_agent/Wren write/Wren]"; got != want {
		t.Fatalf("the daemon saw %s, want %s", got, want)
	}
}
