# The Windows build under Wine, which .ci/wine sets up. See docs/testing.md.

# -v has each test that is skipped give its name and its reason.
WINE_TEST := .ci/wine test -v -timeout 20m
# The engine's tests in which a write meets another write, a save or a scan, and those of cloud folders and upgrades.
WINE_ENGINE_FILES := $(addprefix engine/,$(addsuffix _test.go,race editorrace fresh longwrite longwrite_late reconcile renames renames_race cloud upgrade))
WINE_ENGINE_TESTS = $(shell sed -n 's/^func \(Test[A-Za-z0-9]*\).*/\1/p' $(WINE_ENGINE_FILES) | paste -sd '|' -)

.PHONY: test-windows test-windows-short bench-windows

test-windows: ## Run the tests that bear on Windows, and the real syncd.exe, under Wine (installs Debian's)
	.ci/wine build
	$(WINE_TEST) ./watcher ./engine/internal/vault ./kv/... $(addprefix ./cmd/syncd/internal/,doctor service torture)
	$(WINE_TEST) -run '^($(WINE_ENGINE_TESTS))$$' ./engine

test-windows-short: ## The same for the two packages that call Windows most, which need little compiling
	$(WINE_TEST) -short ./watcher ./engine/internal/vault

bench-windows: ## Time a save five folders deep under Wine, in a copy of VAULT
	.ci/wine build
	SYNCD_TEST_VAULT="$(VAULT)" .ci/wine test -run '^$$' -bench WindowsDeepSave -benchtime 300x ./cmd/syncd/internal/torture
