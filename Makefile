LINT_VERSION := v2.15.0
LINT := .tools/golangci-lint-$(LINT_VERSION)/golangci-lint
APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
APIDIFF := .tools/apidiff-$(APIDIFF_VERSION)/apidiff
# The release whose exported API has to keep working.
RELEASE := a5d9b4a
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

# Installs Debian packages, for whatever the machine lacks.
SUDO := $(shell [ "$$(id -u)" = 0 ] || echo sudo)
APT = $(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends

.PHONY: build browser setup demo test lint api race fuzz bench drills release

build:
	go build -o bin/ ./cmd/playwitness

browser:
	@go run ./adapter/web/internal/setup || { $(APT) chromium-headless-shell fonts-dejavu-core fonts-liberation && go run ./adapter/web/internal/setup; }

setup: browser
	@command -v love >/dev/null && command -v Xvfb >/dev/null || { $(APT) love xvfb xauth libgl1-mesa-dri libglx-mesa0 libgl1; }
	@command -v chromium >/dev/null && command -v xdotool >/dev/null || { $(APT) chromium xdotool; }
	@command -v ps >/dev/null || { $(APT) procps; }
	@command -v npm >/dev/null || { $(APT) nodejs npm; }
	@[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund

# Plays a copy of a bundled game, changes one line of it, and plays again. Then keeps
# a route through another, and shows one change that it survives and one that loses it.
demo: build browser
	rm -rf .demo && mkdir .demo && cp examples/lantern/*.html examples/lantern/*.js examples/lantern/*.yaml .demo
	bin/playwitness play .demo --backend scout --turns 12
	sed 's/lanternRadius: 150/lanternRadius: 260/' examples/lantern/settings.js > .demo/settings.js
	bin/playwitness play .demo --backend scout --turns 12 --change "The lantern lights more of the room."
	@echo "See the pictures, before and after, with: bin/playwitness view .demo --backend scout"
	go run ./examples/route .demo/homeward
	sed 's/speed: 240/speed: 204/' examples/platformer/public/settings.js > .demo/homeward/settings.js
	bin/playwitness route run --project .demo/homeward
	sed 's/jump: 660/jump: 400/' examples/platformer/public/settings.js > .demo/homeward/settings.js
	bin/playwitness route run --project .demo/homeward --repair-for 10s; test $$? = 1

test: setup
	go test -timeout 15m ./...

# Of the slow suites, only the tests that are about concurrency run again.
race: setup
	go test -race -timeout 30m ./tester ./tester/viewer ./tester/sweep/... ./adapter/web/internal/... ./store/... ./examples/host ./cmd/playwitness/internal/mcp
	go test -race ./adapter/web -run 'Conformance|AtOnce|Cancelling|Closing|LeavesNothing|Hangs|WorkersRun'
	go test -race ./cmd/playwitness -run 'Agent|Joined|Tools|ByHand' # the tests of MCP

lint: setup $(LINT)
	go vet -tags drills ./...
	$(LINT) run --build-tags drills
	npx tsc -p .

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

drills: setup fuzz release
	go test -p 1 -tags drills -timeout 2h -run '^TestDrill' -v ./...

release:
	@for platform in $(PLATFORMS); do echo "$$platform"; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} go build -trimpath -o "bin/$${platform%/*}-$${platform#*/}/" ./cmd/playwitness || exit 1; done
