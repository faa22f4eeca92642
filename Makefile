LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint-$(LINT_VERSION)/golangci-lint
APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
APIDIFF := .tools/apidiff-$(APIDIFF_VERSION)/apidiff
# The release whose exported API has to keep working.
RELEASE := a5d9b4a
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: build tools setup demo test lint api race fuzz bench drills release

build:
	go build -o bin/ ./cmd/playwitness

setup demo test:
	go run ./cmd/dev $@

race: setup
	go test -race -timeout 30m ./tester ./tester/viewer ./tester/sweep/... ./adapter/web/internal/... ./store/... ./examples/host ./cmd/playwitness/internal/mcp
	go test -race ./adapter/web -run 'Conformance|AtOnce|Cancelling|Closing|LeavesNothing|Hangs|WorkersRun'
	go test -race ./cmd/playwitness -run 'Agent|Joined|Tools|ByHand' # the tests of MCP

lint: setup $(LINT)
	go vet -tags drills ./...
	$(LINT) run --build-tags drills
	npx tsc -p .

tools: $(LINT) $(APIDIFF)

$(LINT):
	GOBIN=$(abspath $(dir $@)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

api: $(APIDIFF)
	bash .ci/api $(abspath $(APIDIFF)) $(RELEASE)

$(APIDIFF):
	GOBIN=$(abspath $(dir $@)) go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

# A count, since Go 1.26 may fail a run at the end of a duration (go.dev/issue/75804).
FUZZTIME := 50000x
fuzz:
	@grep -rHo --include='*_test.go' --exclude-dir=node_modules '^func Fuzz[A-Za-z]*' . | while IFS=': ' read -r file _ name; do \
		go test "$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) || exit 1; done

bench: setup
	go test -p 1 -run '^$$' -bench . ./...

drills: setup race fuzz release
	go test -p 1 -tags drills -timeout 2h -run '^TestDrill' -v ./...

release:
	for system in linux darwin windows; do GOOS=$$system go vet -tags drills ./... || exit 1; done
	@for platform in $(PLATFORMS); do echo "$$platform"; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -trimpath -o "bin/$${platform%/*}-$${platform#*/}/" ./cmd/playwitness || exit 1; done
