.PHONY: build dist test race invariants fuzz lint check docs bench pgo cluster

build:
	CGO_ENABLED=0 go build -trimpath -o bin/bitloom ./cmd/bitloom

VERSION = $(shell sed -n 's/^[[:space:]]*Version = "\(.*\)"$$/\1/p' internal/server/server.go)
TARGETS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
SHA256 = $(if $(shell command -v sha256sum),sha256sum,shasum -a 256)

# An archive for each target, with the licences, and their checksums. For one: make dist TARGETS=linux-arm64
dist:
	rm -rf dist
	set -e; for target in $(TARGETS); do \
		name=bitloom-$(VERSION)-$$target; \
		export CGO_ENABLED=0 GOOS=$${target%-*} GOARCH=$${target#*-}; \
		go build -trimpath -ldflags=-s -o dist/$$name/bitloom ./cmd/bitloom; \
		cmd/bitloom/notices.sh ./cmd/bitloom > dist/$$name/NOTICES; \
		git ls-files LICENSE README.md CHANGELOG.md docs examples 'test/bench/*.md' | tar -cf - -T - | tar -xf - -C dist/$$name; \
		tar -C dist --numeric-owner -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(SHA256) *.tar.gz > SHA256SUMS

# Runs etcd and six nodes, on ports 7001 to 7008, until Ctrl-C. It needs etcd and redis-cli.
cluster: build
	examples/cluster/run.sh bin/bitloom bin/cluster

test:
	go test ./...

race:
	go test -race -short ./...

# Poisons recycled memory, and has the structures check themselves.
invariants:
	go test -tags invariants ./...

# Runs each fuzz target in turn. For example: make fuzz FUZZTIME=2m PACKAGES=./internal/persist/rdb
FUZZTIME = 30s
PACKAGES = ./internal/... ./pkg/...
fuzz:
	set -e; packages=$$(go list $(PACKAGES)); for package in $$packages; do \
		listed=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$listed" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x $$package; \
		done; \
	done

lint:
	go vet -tags redis,redisbloom,clients,cluster,cgroup,invariants ./...
	GOLANGCI_LINT_CACHE=$(CURDIR)/bin/lint-cache golangci-lint run --build-tags redis,redisbloom,clients,cluster,cgroup,invariants ./...

# Everything, with real Redis and real clients. It installs them first.
check:
	.ci/run

docs:
	go generate ./internal/tools/docs

# Needs Linux, two cores and redis-server 8.8. For example:
#   make bench ARGS='-run BITOP -valkey /path/to/valkey-server -redisbloom /path/to/redisbloom.so'
bench:
	go run ./test/bench $(ARGS)

# Records the profile that guides the compiler, from mixed traffic and the main counting rows. The peer
# is only there to be agreed with, but the rows with filters need ARGS='-redisbloom /path/to/redisbloom.so'.
PGO_ROWS = ^Mixed|^(SETBIT|GETBIT|PFADD|[BC]F|CMS|TOPK).*(depth 64|32 conn.|items a second.)$$
pgo:
	set -e; profiles=$$(mktemp -d); trap 'rm -r $$profiles' EXIT; \
	export GOFLAGS="$$GOFLAGS -trimpath" BITLOOM_PROFILE_DIR=$$profiles; \
	go run ./test/bench -rounds 2 -run '$(PGO_ROWS)' $(ARGS); \
	go run ./test/bench -rounds 1 -draw 12 -seed 1 $(ARGS); \
	go tool pprof -proto $$profiles/*.prof > cmd/bitloom/default.pgo
