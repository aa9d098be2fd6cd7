package mcpbridge_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/syncd/syncd/cmd/syncd/internal/daemontest"
	"github.com/syncd/syncd/cmd/syncd/internal/mcpbridge"
)

func TestAClientOf20260728NeedsNoHandshake(t *testing.T) {
	s := daemontest.Start(t, map[string]string{"é.md": "newts\n"})
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	for _, tc := range []struct{ method, params, want string }{
		{"server/discover", "", `"supportedVersions":["2026-07-28"`},
		{"tools/call", `"name":"read_note","arguments":{"identifier":"é"},`, "newts"},
		{"resources/read", `"uri":"memory://vault/é.md",`, "newts"},
		{"subscriptions/listen", `"notifications":{"toolsListChanged":true},`, "\"notifications\":{}}}\n" + `{"jsonrpc":"2.0","id":1,"result"`},
	} {
		var out strings.Builder
		in := strings.NewReader(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s%s}}`, tc.method, tc.params, meta))
		err := mcpbridge.Run(t.Context(), in, &out, mcpbridge.Options{Connect: func(context.Context) (mcpbridge.Endpoint, error) {
			return mcpbridge.Endpoint{URL: s.URL + "/mcp", Token: s.Token, Client: s.Client}, nil
		}})
		if err != nil || !strings.Contains(out.String(), tc.want) {
			t.Errorf("%s: %v %s", tc.method, err, out.String())
		}
	}
}
