package eviction

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

const mib = 1 << 20

func TestMain(m *testing.M) { harness.Main(m) }

func start(t *testing.T, maxMemory int, policy string) (*harness.Process, *harness.Client) {
	t.Helper()
	server := harness.Bitloom(t, "--maxmemory", strconv.Itoa(maxMemory), "--maxmemory-policy", policy)
	return server, server.Connect(t, harness.RESP2)
}

// fill writes about total bytes in values of the given size, and counts those refused.
func fill(t *testing.T, client *harness.Client, total, size int, options ...string) (refused int) {
	t.Helper()
	content := strings.Repeat("v", size)
	for batch := range total / mib {
		commands := make([][]string, mib/size)
		for i := range commands {
			commands[i] = append([]string{"SET", strconv.Itoa(size) + ":" + strconv.Itoa(batch*mib+i), content}, options...)
		}
		for _, reply := range client.Pipeline(commands...) {
			if err := reply.Err(); err != nil {
				require.ErrorContains(t, err, "OOM command not allowed")
				refused++
			}
		}
	}
	return refused
}

func TestEveryPolicyTakesAllWritesAndHoldsTheDataAtTheLimit(t *testing.T) {
	_, client := start(t, 2*mib, "noeviction")
	for policy := range strings.FieldsSeq("allkeys-lru allkeys-lfu allkeys-lrm allkeys-random " +
		"volatile-lru volatile-lfu volatile-lrm volatile-random volatile-ttl") {
		client.Pipeline([]string{"FLUSHALL"}, []string{"CONFIG", "RESETSTAT"}, []string{"CONFIG", "SET", "maxmemory-policy", policy})
		assert.Zero(t, fill(t, client, 3*mib, 300, "EX", "1000"), policy)
		assert.InEpsilon(t, 2*mib, client.InfoInt("used_memory_dataset"), 0.05, policy)
		assert.Equal(t, strconv.Itoa(3*(mib/300)-client.InfoInt("evicted_keys")), client.Do("DBSIZE").Text, policy)
	}
}

func TestWithNothingToEvictWritesAreRefusedWhileReadsAndDeletesGoOn(t *testing.T) {
	for _, policy := range []string{"noeviction", "volatile-lru"} {
		_, client := start(t, 2*mib, policy)
		client.Do("SET", "large", strings.Repeat("v", mib))
		assert.Positive(t, fill(t, client, 2*mib, 300), policy)
		require.ErrorContains(t, client.Do("INCR", "hits").Err(), "OOM", policy)
		assert.Len(t, client.Do("GET", "large").Text, mib, policy)
		assert.Equal(t, "1", client.Do("DEL", "large").Text, policy)
		assert.Equal(t, "1", client.Do("INCR", "hits").Text, policy)
		assert.Zero(t, client.InfoInt("evicted_keys"), policy)
	}
}
