version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errchkjson
    - errorlint
    - exptostd
    - forbidigo
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - protogetter
    - revive
    - sloglint
    - testifylint
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - github.com/hamlet/hamlet/internal/testkit/stacktest.RequireCode # It returns what it has checked.
    staticcheck:
      checks: [all, -ST1000] # revive already asks for package comments.
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^testing\.(T|B|TB)\.Skip
          msg: a test whose dependency is missing fails
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB"}]
        - name: early-return
        - name: error-return
        - name: exported
          arguments: [disableChecksOnMethods] # An RPC is documented in its proto.
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unused-parameter
        - name: var-naming
    depguard:
      rules:
        only-the-stack-joins-parts:
          files: ["**/services/**", "**/gateway/**", "**/mcp-bridge/**", "**/internal/**", "!**/internal/stack/**", "!**/internal/dev/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/hamlet/hamlet/services/community$, desc: parts talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/services/search$, desc: parts talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/services/approvals$, desc: parts talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/services/webhook$, desc: parts talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/gateway$, desc: parts talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/mcp-bridge$, desc: parts talk over gRPC}
        the-edge-has-no-state:
          files: ["**/gateway/**", "**/mcp-bridge/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: database/sql, desc: the edge has no database}
            - {pkg: github.com/jackc, desc: the edge has no database}
            - {pkg: github.com/hamlet/hamlet/internal/database, desc: the edge has no database}
            - {pkg: github.com/nats-io, desc: the edge has no NATS}
            - {pkg: github.com/hamlet/hamlet/internal/events, desc: the edge has no NATS}
        features-stand-alone:
          files: ["**/services/community/internal/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/hamlet/hamlet/services/community/internal/access
            - github.com/hamlet/hamlet/services/community/internal/db
            - github.com/hamlet/hamlet/services/community/internal/write
          deny:
            - {pkg: github.com/hamlet/hamlet/services/community/internal, desc: "a feature imports db, access and write, and no other feature"}
  exclusions:
    generated: strict
    presets:
      - std-error-handling # Nothing can be done about a failed Close of a reader, or a failed print.

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/hamlet/hamlet]

run:
  allow-parallel-runners: true
  build-tags: [deploy, chaos]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
