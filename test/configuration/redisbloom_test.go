//go:build redisbloom

package configuration

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bitloom/bitloom/test/harness"
)

// RedisBloom takes any permission on a key for any command. Bitloom wants what Redis wants of
// SADD for those that write, and of SMEMBERS for those that give the content away.
func TestFiltersNeedTheirPermissionsInRedisBloomOrMore(t *testing.T) {
	bitloom, redis := withKeyRules(t, harness.Bitloom(t)), withKeyRules(t, harness.RedisBloom(t))
	names := redis.Do("COMMAND", "LIST", "FILTERBY", "MODULE", "bf").Texts()
	assert.Contains(t, names, "bf.add")
	for _, name := range names {
		ours, want := bitloom.Do("COMMAND", "INFO", name).Elems[0], categoriesOf(redis.Do("COMMAND", "INFO", name).Elems[0])
		if name == "cf.compact" { // it changes the filter
			want = []string{"@cuckoo", "@write"}
		}
		assert.Equal(t, want, categoriesOf(ours), name)

		call := callsOf(ours)[0]
		model := call
		switch {
		case name == "cms.merge" || name == "tdigest.merge":
			model = []string{"SUNIONSTORE", "a1", "a3"}
		case slices.Contains(want, "@write"):
			model = []string{"SADD", "a1", "a2"}
		case name == "topk.list" || strings.HasSuffix(name, ".scandump"), strings.HasPrefix(name, "tdigest.") && name != "tdigest.info":
			model = []string{"SMEMBERS", "a1"}
		}
		assert.Equal(t, verdicts(redis, model), verdicts(bitloom, call), name)
	}
}
