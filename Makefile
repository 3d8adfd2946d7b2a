BIN := $(CURDIR)/.bin
GENERATORS := $(addprefix $(BIN)/,buf sqlc protoc-gen-go protoc-gen-go-grpc protoc-gen-grpc-gateway importprotos)
MODULES := . test
NODE_MODULES := test/clients/node_modules
PYTHON_CLIENT := $(BIN)/python/bin/python
EMBEDDING := ./services/search/internal/embedding
SLOW_PACKAGES = $(sort $(dir $(shell grep -rl --include '*_test.go' -e '^func TestLoad' -e '^func TestModel' .)))

BINARY := bin/hamlet
VERSION = $(shell git describe --tags --always --dirty 2>/dev/null)
DIST := dist
RELEASES := test/e2e/testdata/releases
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

.PHONY: build dist dev test test-all test-race test-deploy chaos bench bench-embedding bench-markdown keep-release lint generate snapshots check-generated postgres node chromium

# The workspace would let the tests' dependencies raise the product's.
build:
	CGO_ENABLED=0 GOWORK=off go build -trimpath -o $(BINARY) \
		-ldflags '-s -w -X github.com/hamlet/hamlet/internal/platform/version.release=$(VERSION)' ./cmd/hamlet

dist:
	scripts/dist $(DIST) $(or $(VERSION),devel) $(PLATFORMS)

dev: postgres build
	$(BINARY) dev $(ARGS)

# The tests build the binary themselves, which Go's test cache cannot see. Many of them mostly wait, so more run
# at once than there are cores. Less frequent garbage collection speeds up the linker and the tests alike.
GO_TEST := GOGC=400 go run ./internal/testkit/pgtest/withpostgres go test -vet=off -count=1 -p 3 -parallel 4

# The slowest packages come first, so that they do not run alone at the end.
test: postgres
	$(GO_TEST) -skip '^Test(Load|Model)' ./test/api ./services/community ./test/e2e ./...

# The rest need Node.js, Python or a browser, make thousands of posts or calls (TestLoad…), or download the embedding model (TestModel…).
test-all: test node chromium $(NODE_MODULES) $(PYTHON_CLIENT)
	$(GO_TEST) ./test/browser ./test/clients ./test/bench
	$(GO_TEST) -run '^Test(Load|Model)' $(SLOW_PACKAGES)

# These have the most concurrency, and most of their tests run the whole product in their own process.
RACE_PACKAGES := ./internal/platform/... ./internal/app/... ./internal/text/... ./services/... ./gateway/... ./mcp-bridge

# FuzzGrowth counts allocations, and under the race detector sync.Pool drops what it is given.
test-race: postgres
	@scripts/install cc
	CGO_ENABLED=1 $(GO_TEST) -race -timeout 30m -skip '^(TestLoad|TestModel|FuzzGrowth)' $(RACE_PACKAGES)

chaos: postgres
	@scripts/install pgbouncer
	PATH="$$PATH:/usr/sbin" go test -count=1 -timeout 1h -v -tags chaos ./test/chaos $(ARGS)

# These are apart because they need a Kubernetes API server and more, and take minutes.
test-deploy: postgres
	@scripts/install deploy-tools
	PATH="$$PATH:$(BIN)/deploy/bin" go test -count=1 -timeout 30m -tags deploy ./test/deploy $(ARGS)

# docs/benchmarks.md lists the flags: make bench ARGS='-parts search'
bench: postgres $(if $(ARGS),,bench-embedding bench-markdown)
	go test ./test/bench -run '^$$' -bench Targets -benchtime 1x -timeout 0 $(ARGS)

bench-markdown:
	go test ./internal/text/markdown -run '^$$' -bench Growth -benchtime 1x

bench-embedding:
	python3 -m venv $(BIN)/onnx
	$(BIN)/onnx/bin/pip install --quiet --requirement $(EMBEDDING)/testdata/requirements.txt
	go test $(EMBEDDING) -run '^$$' -bench Embed -python $(BIN)/onnx/bin/python

keep-release: postgres $(GENERATORS)
	go test -count=1 ./test/e2e -run TestThisReleaseCanBeKept -keep $(or $(NAME),$(error name the release: NAME=v1.2.3))
	$(BIN)/buf build proto --exclude-source-info --output $(RELEASES)/$(NAME)/api.binpb

lint: check-generated $(BIN)/golangci-lint
	$(BIN)/buf lint
	$(BIN)/buf format proto --diff --exit-code
	set -e; for api in $(RELEASES)/*/api.binpb; do $(BIN)/buf breaking proto --against $$api; done
	go vet -tags deploy,chaos work
	set -e; for module in $(MODULES); do (cd $$module && $(BIN)/golangci-lint run ./...); done
	cd tools && $(BIN)/golangci-lint run ./...

generate: $(GENERATORS)
	$(BIN)/importprotos third_party/proto
	$(BIN)/buf format proto --write
	$(BIN)/buf generate
	$(BIN)/buf build proto --as-file-descriptor-set --exclude-imports --output proto/api.binpb
	set -e; for config in services/*/sqlc.yaml; do $(BIN)/sqlc generate --file $$config; done

# These files are made from the running product, and tests fail when they are out of date.
snapshots: postgres
	$(GO_TEST) ./internal/app/stack ./mcp-bridge -run 'TestTheReferenceIsCurrent|TestToolsList' -update

check-generated: $(GENERATORS)
	scripts/check-generated

postgres:
	@scripts/install postgres

node:
	@scripts/install node

chromium:
	@scripts/install chromium

$(NODE_MODULES): test/clients/package-lock.json | node
	PATH="$(BIN):$$PATH" npm ci --prefix test/clients --no-audit --no-fund
	@touch $@

$(PYTHON_CLIENT): test/clients/requirements.txt
	@scripts/install python
	python3 -m venv --clear --copies $(BIN)/python
	$(BIN)/python/bin/pip install --quiet --requirement $< || { rm -r $(BIN)/python; exit 1; }
	@touch $@

$(GENERATORS) &: tools/go.mod tools/importprotos/main.go
	CGO_ENABLED=0 GOBIN=$(BIN) go -C tools install tool ./importprotos
	@touch $(GENERATORS)

$(BIN)/golangci-lint: tools/golangci-lint/go.mod
	CGO_ENABLED=0 GOWORK=off GOBIN=$(BIN) go -C tools/golangci-lint install tool
	@touch $@
