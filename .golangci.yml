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
            - {pkg: github.com/syncd/syncd/watcher, desc: call engine}

        # Each rule below is one layer, and names the packages above it, which alone
        # may import it. So a new package starts at the bottom: to lift it, add it to
        # the braces of each layer that it needs. docs/design.md has the picture.
        engine-face:
          files: ["**/engine/internal/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine$, desc: a part is handed what it needs and never the Engine}
            - {pkg: github.com/syncd/syncd/engine/render}
            - {pkg: github.com/syncd/syncd/engine/reserve}
        engine-upkeep:
          files: ["**/engine/internal/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/upkeep$}
        engine-calls:
          files: ["**/engine/internal/**", "!**/engine/internal/upkeep/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/read$}
            - {pkg: github.com/syncd/syncd/engine/internal/write$}
        engine-reconcile:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/reconcile$}
            - {pkg: github.com/syncd/syncd/engine/internal/lookup$}
        engine-commit:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write,reconcile,lookup}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/commit$}
        engine-stores:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write,reconcile,lookup,commit}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/derived$}
            - {pkg: github.com/syncd/syncd/engine/internal/sighting$}
            - {pkg: github.com/syncd/syncd/engine/internal/lock$}
        engine-context:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write,reconcile,lookup,commit,derived,sighting,lock}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/env$}
            - {pkg: github.com/syncd/syncd/engine/internal/scope$}
        engine-fault:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write,reconcile,lookup,commit,derived,sighting,lock,env,scope}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/fault$}
        engine-search:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write,reconcile,lookup,commit,derived,sighting,lock,env,scope,fault}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/search$}
            - {pkg: github.com/syncd/syncd/engine/internal/meaning$}
        engine-view:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write,reconcile,lookup,commit,derived,sighting,lock,env,scope,fault,search,meaning}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/view$}
            - {pkg: github.com/syncd/syncd/engine/internal/embed$}
            - {pkg: github.com/syncd/syncd/engine/internal/query$}
            - {pkg: github.com/syncd/syncd/engine/internal/overwrite$}
            - {pkg: github.com/syncd/syncd/engine/internal/review$}
            - {pkg: github.com/syncd/syncd/engine/internal/edit$}
        engine-bases:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write,reconcile,lookup,commit,derived,sighting,lock,env,scope,fault,search,meaning,view,embed,query,overwrite,review,edit}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/bases$}
        engine-files:
          files: ["**/engine/internal/**", "!**/crashtest/*", "!**/engine/internal/{upkeep,read,write,reconcile,lookup,commit,derived,sighting,lock,env,scope,fault,search,meaning,view,embed,query,overwrite,review,edit,bases}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/catalog$}
            - {pkg: github.com/syncd/syncd/engine/internal/merge$}
            - {pkg: github.com/syncd/syncd/engine/internal/vault$}
            - {pkg: github.com/syncd/syncd/engine/internal/history$}
        engine-notes:
          files: ["**/engine/internal/**", "!**/engine/internal/{upkeep,read,write,reconcile,lookup,commit,derived,sighting,lock,env,scope,fault,search,meaning,view,embed,query,overwrite,review,edit,bases,catalog,merge,vault,history}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/engine/internal/note$}
            - {pkg: github.com/syncd/syncd/engine/internal/ignore$}
            - {pkg: github.com/syncd/syncd/engine/internal/settings$}
            - {pkg: github.com/syncd/syncd/engine/internal/template$}
        daemon-daemon:
          files: ["**/cmd/syncd/internal/**", "!**/cmd/syncd/internal/daemontest/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/cmd/syncd/internal/daemon$}
            - {pkg: github.com/syncd/syncd/cmd/syncd/internal/lspserver$}
        daemon-front-ends:
          files: ["**/cmd/syncd/internal/**", "!**/cmd/syncd/internal/{daemontest,daemon}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/cmd/syncd/internal/mcpserver$}
            - {pkg: github.com/syncd/syncd/cmd/syncd/internal/reserveapi$}
            - {pkg: github.com/syncd/syncd/cmd/syncd/internal/web$}
        daemon-http:
          files: ["**/cmd/syncd/internal/**", "!**/cmd/syncd/internal/{daemontest,daemon,mcpserver,reserveapi,web}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/cmd/syncd/internal/httpapi$}
        daemon-state:
          files: ["**/cmd/syncd/internal/**", "!**/cmd/syncd/internal/{daemontest,daemon,mcpserver,reserveapi,web,httpapi}/**", "!$test"]
          deny:
            - {pkg: github.com/syncd/syncd/cmd/syncd/internal/vaults$}
            - {pkg: github.com/syncd/syncd/cmd/syncd/internal/auth$}
