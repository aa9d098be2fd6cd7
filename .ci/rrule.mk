.PHONY: test-rrule

test-rrule: ## Compare recurring tasks with the rrule package that the Tasks plugin uses (needs Node 20)
	cd .ci/rrule && npm install --no-package-lock --no-audit --no-fund
	SYNCD_TEST_RRULE='$(CURDIR)/.ci/rrule/next.js' go test -count=1 -v -run RRuleJS ./engine/internal/task
