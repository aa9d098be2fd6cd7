# The long forms of the tests in docs/guarantees.md. All but growth run side by side, which
# is part of the test. They take under half an hour.

TORTURE_PARTS := $(addprefix torture-,kill damage soak load machine editors engine)
TORTURE := cd cmd/syncd/internal/torture && SYNCD_TEST_BINARY='$(CURDIR)/bin/torture/syncd' \
	'$(CURDIR)/bin/torture/tests' -test.v -test.timeout 28m -test.parallel 6
LONG_TEST := go test -count=1 -timeout 28m -v

.PHONY: torture torture-build torture-growth $(TORTURE_PARTS)

torture: torture-growth ## Kill, damage, starve and overload the real binary; SYNCD_TEST_SEED repeats a run
	@$(MAKE) --no-print-directory --keep-going --jobs $(TORTURE_PARTS) torture-agents

torture-build:
	go build -o bin/torture/syncd ./cmd/syncd
	go test -c -tags torture -o bin/torture/tests ./cmd/syncd/internal/torture

torture-kill: torture-build
	$(TORTURE) -test.run '^TestKill'

torture-damage: torture-build
	$(TORTURE) -test.run '^TestDamage'

torture-soak: torture-build
	$(TORTURE) -test.run '^TestSoak'

# It runs alone. The daemon frees its spare buffers after a second or two without work,
# so on a starved machine only the slow, large inputs would pay for new ones at each call.
torture-growth: torture-build
	$(TORTURE) -test.run '^TestLoadLimitsAreApproachedLinearly'

# Needs syncthing.
torture-load: torture-build
	$(TORTURE) -test.run '^Test(Load|TwoMachines)' -test.skip '^TestLoadLimitsAreApproachedLinearly'

torture-machine: torture-build
	$(TORTURE) -test.skip '^Test(Kill|Damage|Soak|Load|TwoMachines|Editors)'

# Needs Debian's vim, neovim, emacs-nox, exfat-fuse and exfatprogs, and names the one that
# is missing. Without root it skips exFAT and the files of another owner, and says so.
torture-editors: torture-build
	$(TORTURE) -test.run '^TestEditors'

torture-engine: torture-build
	SYNCD_SWEEP=full SYNCD_TEST_LONG=1 SYNCD_TEST_QUERIES=5000 $(LONG_TEST) \
		-run 'Operation|TheSweep|Settled|ManyMoves|RandomQueries|UndoingAny|Damage|Clock|OnGeneratedNotes' ./engine ./kv ./engine/internal/history ./engine/internal/edit
