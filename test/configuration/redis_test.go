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
	return outline{info.Elems[1].Text, keys, flags, categoriesOf(info)}
}

// beyondRedis matches Bitloom's own commands, RedisBloom's, and those newer than Redis 8.8.
var beyondRedis = regexp.MustCompile(`^(bm|id|bf|cf|cms|topk|tdigest)\.|^(bitrangeintarray|client\|capa|object\|tier)$|` +
	`^cluster\|(catchup|count|deliver|feed|follow|import|join|moveslots|peer|republish|seal)$`)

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

// optionCalls are those whose options name keys, or change what is done to them.
var optionCalls = []string{
	"SET a1 v GET", "SET a1 get", "SET a1 v NX PX 1 get", "SET a1 v IFEQ x", "SET a1 v IFDNE x GET", "DELEX a1 IFNE x",
	"BITFIELD a1 GET u8 0 OVERFLOW SAT GET u8 8", "BITFIELD a1 GET u8 0 SET u8 0 1", "BITFIELD a1 INCRBY u8 0 1", "BITFIELD a1 GET u8",
	"EVAL s 0 a1", "EVAL s -1 a1", "EVAL s x a1", "EVAL_RO s 3 a1 a2",
	"GEORADIUS a1 1 2 3 m STORE a2", "GEORADIUS a1 1 2 3 m COUNT 1 STOREDIST a2", "GEORADIUSBYMEMBER a1 store 3 m STORE a2",
	"SORT a1 STORE a2", "SORT a1 STORE a3 LIMIT 0 1 STORE a2", "SORT a1 BY store GET store a2", "SORT a1 BY w* GET #",
	`MIGRATE h 1  0 0 KEYS a1 a2`, `MIGRATE h 1  0 0 COPY AUTH keys KEYS a1`, `MIGRATE h 1  0 0 AUTH2 u keys KEYS a2`,
}

func TestEveryCommandNeedsThePermissionsThatItDoesInRedis(t *testing.T) {
	bitloom, redis := withKeyRules(t, harness.Bitloom(t)), withKeyRules(t, harness.Redis(t))
	var calls [][]string
	for _, line := range optionCalls {
		calls = append(calls, strings.Split(line, " "))
	}
	for _, name := range slices.DeleteFunc(bitloom.Do("COMMAND", "LIST").Texts(), beyondRedis.MatchString) {
		if info := redis.Do("COMMAND", "INFO", name).Elems[0]; len(info.Elems[9].Elems) == 0 {
			calls = append(calls, callsOf(info)...)
		}
	}
	for _, call := range calls {
		ask := append([]string{"COMMAND", "GETKEYSANDFLAGS"}, call...)
		want := redis.Do(ask...)
		if !strings.Contains(want.Text, "Invalid arguments") { // Redis checks no key of such a call, which fails anyway
			assert.Equal(t, want.Raw, bitloom.Do(ask...).Raw, "%q", call)
			assert.Equal(t, verdicts(redis, call), verdicts(bitloom, call), "%q", call)
		}
	}
}
