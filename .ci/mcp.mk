.PHONY: test-mcp-client test-mcp-conformance mcp-client torture-agents

mcp-client:
	go build -o bin/syncd ./cmd/syncd
	cd .ci/mcp-client && npm install --no-package-lock --no-audit --no-fund

test-mcp-client: mcp-client ## Call every MCP tool with the official TypeScript client, and count the tool list (needs Node 20)
	cd .ci/mcp-client && node check.js ../../bin/syncd && node tool-list.js ../../bin/syncd

test-mcp-conformance: mcp-client ## Run the MCP project's conformance suite (needs Node 22)
	cd .ci/mcp-client && node conformance.js ../../bin/syncd

torture-agents: ## Ten MCP clients compete for a minute, in a copy of SYNCD_TEST_VAULT if it is set
	go test -tags torture -count=1 -v ./cmd/syncd/internal/mcpbridge
