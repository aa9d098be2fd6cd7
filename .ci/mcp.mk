.PHONY: test-mcp-client torture-agents

test-mcp-client: ## Call every MCP tool with the official TypeScript client (needs Node 20)
	go build -o bin/syncd ./cmd/syncd
	cd .ci/mcp-client && npm install --no-package-lock --no-audit --no-fund && node check.js ../../bin/syncd

torture-agents: ## Ten MCP clients compete for a minute, in a copy of SYNCD_TEST_VAULT if it is set
	go test -tags torture -count=1 -v ./cmd/syncd/internal/mcpbridge
