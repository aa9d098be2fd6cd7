# Search by meaning. See docs/meaning.md.

LLAMA_SERVER ?= llama-server

.PHONY: test-llama bench-vectors

test-llama: ## Embed, search and rerank against llama.cpp's real server
	@command -v "$(LLAMA_SERVER)" >/dev/null || { echo "$(LLAMA_SERVER) not found: install llama.cpp, or set LLAMA_SERVER to its llama-server"; exit 1; }
	SYNCD_TEST_LLAMA="$(LLAMA_SERVER)" go test -count=1 -v ./cmd/syncd/internal/llamatest

bench-vectors: ## Time, memory and recall of a scan of 100,000 passages
	go test -run '^$$' -bench Scan ./engine/internal/meaning
