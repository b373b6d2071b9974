//go:build redis

package configuration

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

// An outline is the part of COMMAND INFO that clients act on.
type outline struct {
	Arity, Keys       string
	Flags, Categories []string
}

func outlineOf(info harness.Reply) outline {
	flags := slices.DeleteFunc(info.Elems[2].Texts(), func(flag string) bool {
		return !slices.Contains(strings.Fields("write readonly denyoom admin pubsub fast no_auth no_multi movablekeys"), flag)
	})
	slices.Sort(flags)
	keys := strings.Join(info.Texts()[3:6], " ")
	if slices.Contains(flags, "pubsub") {
		keys = "" // Redis gives the positions of shard channels, which only a cluster needs
	}
	return outline{info.Elems[1].Text, keys, flags, slices.Sorted(slices.Values(info.Elems[6].Texts()))}
}

// beyondRedis matches Bitloom's own commands, RedisBloom's, and those newer than Redis 8.8.
var beyondRedis = regexp.MustCompile(`^(bm|id|bf|cf|cms|topk)\.|^bitrangeintarray$`)

func TestCommandsAreDescribedAsInRedis(t *testing.T) {
	bitloom, redis := harness.Bitloom(t).Connect(t, harness.RESP2), harness.Redis(t).Connect(t, harness.RESP2)
	for _, name := range bitloom.Do("COMMAND", "LIST").Texts() {
		want := redis.Do("COMMAND", "INFO", name).Elems[0]
		if !beyondRedis.MatchString(name) && assert.False(t, want.IsNull(), "Redis has no %s", name) {
			assert.Equal(t, outlineOf(want), outlineOf(bitloom.Do("COMMAND", "INFO", name).Elems[0]), name)
		}
	}
}

func TestEverySettingOfRedisIsKnownAndHasItsDefault(t *testing.T) {
	bitloom, redis := harness.Bitloom(t).Connect(t, harness.RESP2), harness.Redis(t).Connect(t, harness.RESP2)
	settings := redis.Do("CONFIG", "GET", "*").Texts()
	require.NotEmpty(t, settings)
	for want := range slices.Chunk(settings, 2) {
		if name := want[0]; name != "dir" && name != "port" {
			assert.Equal(t, want, bitloom.Do("CONFIG", "GET", name).Texts())
		}
	}
}
