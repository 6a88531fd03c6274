# Without a tag, the commit's time makes a later build the newer package.
VERSION ?= $(or $(shell git describe --tags 2>/dev/null | sed 's/^v//'),0.1.0$(shell TZ=UTC git log -1 --date=format-local:%Y%m%d%H%M --format=+git%cd.%h 2>/dev/null))
OUT ?= rdmacheck-report
BINARY = bin/rdmacheck

# ON, STACK and WAIVERS reach the shell through the environment, so that they stay text.
export ON STACK WAIVERS OUT VERSION

.PHONY: build conformance test test-race test-release lint bench docs dist clean

build:
	CGO_ENABLED=0 go build -ldflags "-s -w -X main.version=$$VERSION" -o $(BINARY) ./cmd/rdmacheck

conformance: build
	@scripts/conformance

test:
	@scripts/setup test
	go test -count=1 -timeout 25m ./...

test-race:
	@scripts/setup test
	go test -race -count=1 -timeout 60m ./...

# Adds the tests that build several distributions.
test-release:
	@scripts/setup release
	go test -tags release -count=1 -timeout 120m ./...

lint:
	@scripts/lint

bench:
	@scripts/setup bench
	go test -run '^$$' -bench . -timeout 60m ./bench

# Rewrites the pages that are generated from the code.
docs:
	go test ./cmd/rdmacheck -run TestGeneratedPages -update

dist:
	scripts/dist

clean:
	rm -rf bin dist
