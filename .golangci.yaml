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
    - lll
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
    lll:
      line-length: 140
      tab-width: 4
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
        # Imports run one way. Each rule lists all of Hamlet that a layer may import.
        api:
          files: ["${config-path}/internal/api/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/hamlet/hamlet/internal/api
            - github.com/hamlet/hamlet/proto
          deny:
            - {pkg: github.com/hamlet/hamlet, desc: "api is the lowest layer"}
        text:
          files: ["${config-path}/internal/text/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/hamlet/hamlet/internal/text
            - github.com/hamlet/hamlet/proto
          deny:
            - {pkg: github.com/hamlet/hamlet, desc: "text is the lowest layer"}
        auth:
          files: ["${config-path}/internal/auth/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/hamlet/hamlet/internal/api
            - github.com/hamlet/hamlet/internal/auth
            - github.com/hamlet/hamlet/proto
          deny:
            - {pkg: github.com/hamlet/hamlet, desc: "auth builds only on api"}
        platform:
          files: ["${config-path}/internal/platform/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/hamlet/hamlet/internal/api
            - github.com/hamlet/hamlet/internal/auth
            - github.com/hamlet/hamlet/internal/platform
            - github.com/hamlet/hamlet/internal/text
            - github.com/hamlet/hamlet/proto
          deny:
            - {pkg: github.com/hamlet/hamlet, desc: "platform builds only on api, auth and text"}
        importer:
          files: ["${config-path}/internal/importer/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/hamlet/hamlet/internal/api
            - github.com/hamlet/hamlet/internal/text
            - github.com/hamlet/hamlet/internal/importer
            - github.com/hamlet/hamlet/proto
          deny:
            - {pkg: github.com/hamlet/hamlet, desc: "an importer is a client of the API"}
        components:
          files: ["${config-path}/services/**", "${config-path}/gateway/**", "${config-path}/mcp-bridge/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/hamlet/hamlet/internal/app, desc: it lies above the components}
            - {pkg: github.com/hamlet/hamlet/internal/importer, desc: it lies above the components}
            - {pkg: github.com/hamlet/hamlet/internal/testkit, desc: it is for tests}
            - {pkg: github.com/hamlet/hamlet/services/community$, desc: components talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/services/search$, desc: components talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/services/approvals$, desc: components talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/services/webhook$, desc: components talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/gateway$, desc: components talk over gRPC}
            - {pkg: github.com/hamlet/hamlet/mcp-bridge$, desc: components talk over gRPC}
        only-tests-use-the-testkit:
          files: ["${config-path}/cmd/**", "${config-path}/internal/app/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: github.com/hamlet/hamlet/internal/testkit, desc: it is for tests}
        the-edge-has-no-state:
          files: ["**/gateway/**", "**/mcp-bridge/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: database/sql, desc: the edge has no database}
            - {pkg: github.com/jackc, desc: the edge has no database}
            - {pkg: github.com/hamlet/hamlet/internal/platform/database, desc: the edge has no database}
            - {pkg: github.com/nats-io, desc: the edge has no NATS}
            - {pkg: github.com/hamlet/hamlet/internal/platform/events, desc: the edge has no NATS}
        features-stand-alone:
          files: ["**/services/community/internal/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/hamlet/hamlet/services/community/internal/access
            - github.com/hamlet/hamlet/services/community/internal/admission
            - github.com/hamlet/hamlet/services/community/internal/db
            - github.com/hamlet/hamlet/services/community/internal/gate
            - github.com/hamlet/hamlet/services/community/internal/images
            - github.com/hamlet/hamlet/services/community/internal/keys
            - github.com/hamlet/hamlet/services/community/internal/notify
            - github.com/hamlet/hamlet/services/community/internal/offboarding
            - github.com/hamlet/hamlet/services/community/internal/questions
            - github.com/hamlet/hamlet/services/community/internal/ratelimit
            - github.com/hamlet/hamlet/services/community/internal/secret
            - github.com/hamlet/hamlet/services/community/internal/slugs
            - github.com/hamlet/hamlet/services/community/internal/standings
            - github.com/hamlet/hamlet/services/community/internal/users
            - github.com/hamlet/hamlet/services/community/internal/write
          deny:
            - {pkg: github.com/hamlet/hamlet/services/community/internal, desc: "a feature imports these shared packages, and no other feature"}
  exclusions:
    generated: strict
    rules:
      - {linters: [lll], source: '`env:"'} # A struct tag cannot be broken.
      - {linters: [lll], path: '^mcp-bridge/(server|community|network)\.go$', source: '^[^\t/]'} # Nor can a line of the instructions to agents.
      - {linters: [lll], path: '_test\.go$'} # A row of a test's table reads best on one line.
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
