.PHONY: build test race lint check docs bench pgo

build:
	CGO_ENABLED=0 go build -trimpath -o bin/bitloom ./cmd/bitloom

test:
	go test ./...

race:
	go test -race -short ./...

lint:
	go vet -tags redis,redisbloom,clients ./...
	golangci-lint run --build-tags redis,redisbloom,clients ./...

# Everything, with real Redis and real clients. It installs them first.
check:
	.ci/run

docs:
	go generate ./internal/docs

# Needs Linux, two cores and redis-server 8.8. For example:
#   make bench ARGS='-run BITOP -valkey /path/to/valkey-server -redisbloom /path/to/redisbloom.so'
bench:
	go run ./test/bench $(ARGS)

# Records the profile that guides the compiler, from the benchmark's main rows.
pgo:
	set -e; profiles=$$(mktemp -d); trap 'rm -r $$profiles' EXIT; \
	GOFLAGS=-trimpath BITLOOM_PROFILE_DIR=$$profiles go run ./test/bench -rounds 1 -run '^[A-Z].*(depth 64|MULTI|items a second)' $(ARGS); \
	go tool pprof -proto $$profiles/*.prof > cmd/bitloom/default.pgo
