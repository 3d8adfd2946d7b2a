BIN := $(CURDIR)/.bin
GENERATORS := $(addprefix $(BIN)/,buf sqlc protoc-gen-go protoc-gen-go-grpc protoc-gen-grpc-gateway importprotos)
MODULES := . test
NODE_MODULES := test/typescript/node_modules

.PHONY: build dev test bench lint generate check-generated postgres node chromium

# The workspace would let the tests' dependencies raise the product's.
build:
	GOWORK=off go build -o bin/hamlet ./cmd/hamlet

dev: postgres build
	bin/hamlet dev $(ARGS)

# The end-to-end tests build the binary themselves, which Go's test cache cannot see.
test: postgres node chromium $(NODE_MODULES)
	go test ./...
	go test -count=1 ./test/...

# docs/contributing.md lists the flags: make bench ARGS='-parts search'
bench: postgres
	go test ./test/bench -run '^$$' -bench Targets -benchtime 1x -timeout 0 $(ARGS)

lint: check-generated $(BIN)/golangci-lint
	$(BIN)/buf lint
	$(BIN)/buf format proto --diff --exit-code
	go vet work
	set -e; for module in $(MODULES); do (cd $$module && $(BIN)/golangci-lint run ./...); done
	cd tools && $(BIN)/golangci-lint run ./...

generate: $(GENERATORS)
	$(BIN)/importprotos third_party/proto
	$(BIN)/buf format proto --write
	$(BIN)/buf generate
	$(BIN)/buf build proto --as-file-descriptor-set --exclude-imports --output proto/api.binpb
	set -e; for config in services/*/sqlc.yaml; do $(BIN)/sqlc generate --file $$config; done

check-generated: $(GENERATORS)
	scripts/check-generated

postgres:
	@scripts/install postgres

node:
	@scripts/install node

chromium:
	@scripts/install chromium

$(NODE_MODULES): test/typescript/package-lock.json | node
	PATH="$(BIN):$$PATH" npm ci --prefix test/typescript --no-audit --no-fund
	@touch $@

$(GENERATORS) &: tools/go.mod tools/importprotos/main.go
	CGO_ENABLED=0 GOBIN=$(BIN) go -C tools install tool ./importprotos
	@touch $(GENERATORS)

$(BIN)/golangci-lint: tools/golangci-lint/go.mod
	CGO_ENABLED=0 GOWORK=off GOBIN=$(BIN) go -C tools/golangci-lint install tool
	@touch $@
