# The promise to programs in docs/compatibility.md.

.PHONY: check-release pin-release

check-release: ## Fail if anything that a pinned release offered is removed or changed
	go test -C .ci/release
	go run -C .ci/release . '$(CURDIR)'

pin-release: ## Record this tree, or the one in TREE, as the release NAME
	@test -n '$(NAME)' || { echo 'name the release: make pin-release NAME=v1.1.0'; exit 1; }
	go run -C .ci/release . -pin '$(NAME)' '$(abspath $(or $(TREE),.))'
