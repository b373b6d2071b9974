//go:build redis

package main

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/internal/base/upstream"
	"github.com/bitloom/bitloom/test/harness"
)

func TestTheListOfRedisCommandsIsThatOfRedis(t *testing.T) {
	listed := upstream.Commands()
	maps.DeleteFunc(listed, func(name, _ string) bool { return strings.Contains(name, ".") }) // RedisBloom's
	var names []string
	for _, name := range harness.Redis(t).Connect(t, harness.RESP2).Do("COMMAND", "LIST").Texts() {
		names = append(names, strings.ToLower(name))
	}
	assert.ElementsMatch(t, names, slices.Collect(maps.Keys(listed)))
}
