VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
LINT_VERSION := v2.12.2
FUZZTIME ?= 10m

.PHONY: build demo test check lint fmt vet fuzz bench dist

build:
	CGO_ENABLED=0 go build -ldflags '-X main.version=$(VERSION)' -o bin/syncd ./cmd/syncd

# Serves a copy, so that trying a write leaves the checkout clean.
demo: build
	@test -d .demo/demo || { mkdir -p .demo && cp -R fixtures/demo .demo/demo; }
	@printf '%s\n' 'Serving a copy of the demo vault, in .demo/demo. In another terminal, try:' '' \
		'  export SYNCD_STATE=$(CURDIR)/.demo/state' \
		'  bin/syncd search compost' \
		'  bin/syncd search "[rating:>6]"' \
		'  bin/syncd open' ''
	@bin/syncd serve .demo/demo --state .demo/state

# Vetting has its own target. Some tests mostly wait, so more packages than cores run at
# once, and the longest start first. GOGC spends memory for time, in the linker too, and
# GORACE spares each package a second's sleep as it exits.
LONGEST_TESTS := ./cmd/syncd/internal/web ./cmd/syncd/internal/torture ./engine ./cmd/syncd
test:
	GOGC=400 GORACE=atexit_sleep_ms=0 go test -race -vet=off -timeout 20m -p $$(($$(getconf _NPROCESSORS_ONLN) + 1)) $(LONGEST_TESTS) ./...

check: fmt vet lint check-release test

fmt:
	@files=$$(gofmt -l .); test -z "$$files" || { echo "run gofmt -w on: $$files"; exit 1; }

vet:
	go vet -tags torture ./...
	go build -C .ci/vet -o '$(CURDIR)/bin/vet'
	go vet -C .ci/vet
	go vet -C .ci/release
	GOOS=darwin bin/vet ./...
	GOOS=windows bin/vet ./...

lint:
	@command -v golangci-lint >/dev/null || \
		{ echo 'run: go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)'; exit 1; }
	golangci-lint run ./...
	cd .ci/vet && golangci-lint run
	cd .ci/release && golangci-lint run

fuzz:
	go test -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME) ./engine/internal/note
	go test -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME) -fuzzminimizetime 20x ./engine/internal/query
	go test -run '^$$' -fuzz FuzzParse -fuzztime $(FUZZTIME) -fuzzminimizetime 20x ./engine/internal/bases

# VAULT names a vault to measure on a copy of; BENCH passes more flags.
bench: build
	go run ./fixtures/bench --syncd bin/syncd $(if $(VAULT),--vault "$(VAULT)") $(BENCH)

dist:
	.ci/dist

include $(wildcard .ci/*.mk)
