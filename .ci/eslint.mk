.PHONY: lint-js

lint-js: ## Run ESLint on the JavaScript files that are newer than the first release (needs Node 20.19)
	cd .ci/eslint && npm install --no-package-lock --no-audit --no-fund
	.ci/eslint/node_modules/.bin/eslint --config .ci/eslint/config.js --max-warnings 0 .
