.PHONY: test-moment

test-moment: ## Compare every date format with Moment.js itself (needs Node 20)
	cd .ci/moment && npm install --no-package-lock --no-audit --no-fund
	SYNCD_TEST_MOMENT='$(CURDIR)/.ci/moment/format.js' go test -count=1 -v ./engine/internal/moment
