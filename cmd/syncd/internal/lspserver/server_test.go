package lspserver_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
)

func wantCode(t *testing.T, err error, want jsonrpc2.Code) {
	t.Helper()
	if failure, ok := errors.AsType[*jsonrpc2.Error](err); !ok || failure.Code != want {
		t.Errorf("got %v, want the code %d", err, want)
	}
}

func TestTheLifecycleIsTheSpecifications(t *testing.T) {
	t.Parallel()
	s := daemontest.Start(t, nil)
	e := newEditor(t, s)
	wantCode(t, e.try("workspace/symbol", object{"query": ""}, nil), -32002)
	e.initialize(nil)
	wantCode(t, e.try("initialize", object{}, nil), -32600)
	wantCode(t, e.try("textDocument/formatting", object{}, nil), -32601)
	wantCode(t, e.try("textDocument/hover", object{"position": "here"}, nil), -32602)
	wantCode(t, e.try("workspace/executeCommand", object{"command": "other"}, nil), -32602)
	params := e.set("n.md", "# A‸\n# B\n")
	params["newName"] = "B"
	wantCode(t, e.try("textDocument/rename", params, nil), -32803)
	e.notify("$/unknown", object{})
	e.notify("$/cancelRequest", object{"id": []int{}})
	e.notify("textDocument/didChange", object{"contentChanges": 1})
	e.call("shutdown", nil, nil)
	wantCode(t, e.try("workspace/symbol", object{"query": ""}, nil), -32600)
	if e.notify("exit", nil); <-e.ended != nil {
		t.Error("an orderly exit failed")
	}
	e = newEditor(t, s)
	if e.notify("exit", nil); <-e.ended == nil {
		t.Error("an exit without a shutdown succeeded")
	}
}

func TestAFileOutsideTheVaultIsLeftAlone(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"Pond.md": "# A\n", "n.md": ""})
	for _, path := range []string{"../README.md", ".obsidian/x.md", "notes.txt"} {
		params := e.set(path, "# A\n[[Gone]] [[Pond‸]]\n")
		params["newName"] = "B"
		for _, method := range []string{"completion", "definition", "hover", "references", "documentSymbol", "prepareRename", "rename", "codeAction"} {
			var reply json.RawMessage
			if e.call("textDocument/"+method, params, &reply); len(reply) > 0 && string(reply) != "null" {
				t.Errorf("%s in %s: %s", method, path, reply)
			}
		}
	}
	params := e.set("Pond.md", "on‸ itself")
	params["newName"] = "Lake"
	var edit workspaceEdit
	if e.call("textDocument/rename", params, &edit); len(edit.DocumentChanges) != 1 {
		t.Errorf("a rename reached outside: %+v", edit)
	}
	e.awaitLook()
	e.await("diagnostics of the vault's notes alone", func() bool { return len(e.diagnostics) == 2 && len(e.messages) == 0 })
}

func TestACancelledRequestEndsAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	var holding atomic.Bool
	held, release := make(chan struct{}), make(chan struct{})
	e := newEditor(t, daemontest.Start(t, files{"Pond.md": ""}, daemontest.Intercept(func(point string) error {
		if point == "view" && holding.CompareAndSwap(true, false) {
			close(held)
			<-release
		}
		return nil
	})))
	defer close(release)
	e.initialize(nil)
	e.open("Pond.md") // so that the feed has made its own query
	e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.uri("Pond.md")}})
	e.call("workspace/symbol", object{"query": ""}, nil)
	id, err := e.conn.Call(context.Background(), "workspace/symbol", object{"query": ""}, nil)
	if err != nil {
		t.Fatal(err)
	}
	last, _ := id.Number()

	holding.Store(true)
	ended := make(chan error)
	go func() { ended <- e.try("workspace/symbol", object{"query": "po"}, nil) }()
	<-held
	e.call("workspace/symbol", object{"query": "po"}, nil)
	e.notify("$/cancelRequest", object{"id": last + 1})
	wantCode(t, <-ended, -32800)
}

func TestItOutlivesTheDaemon(t *testing.T) {
	t.Parallel()
	e := startEditor(t, files{"n.md": "a\n", "Pond.md": ""})
	e.open("n.md")
	e.set("n.md", "A\n")
	e.Stop()
	e.WriteFile("n.md", "a\nmeanwhile\n")
	e.Restart()
	e.mu.Lock()
	e.daemonURL = e.URL
	e.mu.Unlock()
	if items := e.complete("other.md", "[[po‸"); len(items) != 1 {
		t.Errorf("%+v", items)
	}
	e.awaitText("n.md", "A\nmeanwhile\n")
	e.agentAppends("x")
	e.awaitText("n.md", "A\nmeanwhile\nx\n")
}
