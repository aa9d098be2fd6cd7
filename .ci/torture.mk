# The long forms of the tests in docs/guarantees.md. They run side by side, which
# is part of the test, and take under half an hour.

TORTURE := go test -count=1 -timeout 29m -parallel 4 -tags torture -v
TORTURE_PARTS := $(addprefix torture-,kill soak daemon engine)

.PHONY: torture $(TORTURE_PARTS)

torture: ## Kill, damage, starve and overload the real binary; SYNCD_TEST_SEED repeats a run
	@$(MAKE) --no-print-directory --keep-going --jobs --output-sync $(TORTURE_PARTS) torture-agents

torture-kill:
	$(TORTURE) -run '^TestKill' ./cmd/syncd/internal/torture

torture-soak:
	$(TORTURE) -run '^TestSoak' ./cmd/syncd/internal/torture

torture-daemon:
	$(TORTURE) -skip '^Test(Kill|Soak)' ./cmd/syncd/internal/torture

torture-engine:
	SYNCD_SWEEP=full $(TORTURE) -run 'Operation|TheSweep' ./engine
	SYNCD_TEST_LONG=1 $(TORTURE) -run 'Settled|ManyMoves' ./engine
	SYNCD_TEST_LONG=1 $(TORTURE) -run Damage ./kv ./engine/internal/history
	SYNCD_TEST_QUERIES=10000 $(TORTURE) -run RandomQueries ./engine
