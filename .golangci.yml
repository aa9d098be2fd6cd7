version: "2"
run:
  build-tags: [torture]
linters:
  enable: [copyloopvar, depguard, errorlint, misspell, unconvert]
  exclusions:
    presets: [std-error-handling]
  settings:
    misspell:
      ignore-rules: [cancelled, colour]
    depguard:
      rules:
        only-index-imports-bluge:
          files: ["!**/index/*.go"]
          deny:
            - {pkg: github.com/blugelabs, desc: only index imports Bluge}
        only-kv-imports-badger:
          files: ["!**/kv/*.go"]
          deny:
            - {pkg: github.com/dgraph-io/badger, desc: only kv imports Badger}
        leaves-know-nothing-above:
          files: ["**/watcher/*.go", "**/index/*.go", "**/kv/*.go", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd, desc: "watcher, index and kv know neither engine nor each other"}
        front-ends-go-through-engine:
          files: ["**/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/index, desc: call engine}
            - {pkg: github.com/syncd/syncd/kv$, desc: call engine}
