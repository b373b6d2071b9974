//go:build cluster

package cluster

import (
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

const countedParts = 32

// fillParts writes harness.PartedData, and returns what each counting command says of the whole.
func fillParts(t *testing.T, node *harness.Node) map[string]string {
	t.Helper()
	client, plain := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{node.Addr}}), harness.Bitloom(t).Connect(t, harness.RESP2)
	defer client.Close()
	pipe := client.Pipeline()
	for _, write := range harness.PartedData(seeded.Rand(t), countedParts) {
		plain.Do(write...)
		var words []any
		for _, word := range write {
			words = append(words, word)
		}
		pipe.Do(t.Context(), words...)
	}
	_, err := pipe.Exec(t.Context())
	require.NoError(t, err)
	want := map[string]string{}
	for _, line := range harness.CountingCommands {
		want[line] = plain.Do(harness.Whole(line)...).Raw
	}
	return want
}

func TestEveryNodeCountsAcrossAllOrFails(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 3})
	want, spare := fillParts(t, c.Nodes[0]), c.StartNode()
	spare.Meet(c.Nodes[0])
	spare.Must("CLUSTER", "REPLICATE", c.Nodes[0].ID)
	for _, node := range c.Nodes {
		for line, whole := range want {
			assert.Equal(t, whole, node.Do(harness.Across(countedParts, line)...).Raw, line)
		}
	}
	const line = "BITCOUNT a:{*}"
	count, asker, last := harness.Across(countedParts, line), c.Nodes[0].Client(), c.Nodes[2]
	assert.Contains(t, asker.Do(harness.Across(1, "BM.COUNT OR visitors:{*}")...).Text, "WRONGTYPE", "part 0 is on the last node")

	last.Signal(syscall.SIGSTOP)
	require.ErrorContains(t, asker.Do(count...).Err(), "CLUSTERDOWN")
	last.Signal(syscall.SIGCONT)
	harness.Await(t, "the thaw", func() bool { return asker.Do(count...).Raw == want[line] })
	last.Must("CLIENT", "KILL", "TYPE", "normal")
	assert.Equal(t, want[line], asker.Do(count...).Raw, "an idle connection is replaced")
	last.Kill()
	assert.ErrorContains(t, asker.Do(count...).Err(), "CLUSTERDOWN")
}

func TestCountsStayExactWhilePartsKeepMoving(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 3, Args: patient})
	want := fillParts(t, c.Nodes[0])
	var asking sync.WaitGroup
	var done atomic.Bool
	var asked atomic.Int64
	for _, node := range c.Nodes {
		conn := node.Client().Conn
		asking.Go(func() {
			for !done.Load() {
				for line, whole := range want {
					reply, err := conn.Do(harness.Across(countedParts, line)...)
					asked.Add(1)
					if !assert.NoError(t, err) || !assert.Equal(t, whole, reply.Raw, line) { //nolint:testifylint // this is not the test's goroutine
						return
					}
				}
			}
		})
	}
	defer asking.Wait()
	defer done.Store(true)
	for i := 0; (i < 30 || asked.Load() < 300) && !t.Failed(); i++ {
		c.Nodes[i%3].Must("CLUSTER", "MOVESLOTS", c.Nodes[(i+1)%3].ID, "0", "5460")
	}
}

func TestOnlyANodeMayCountKeysThatItsUserCannotRead(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Args: []string{
		"--masteruser", "node", "--masterauth", "pw", "--user", "node", "on", ">pw", "+psync", "+replconf", "+ping", "+cluster",
		"--user", "ada", "on", "nopass", "+@read", "+cluster", "~a:*",
	}})
	want, ada := fillParts(t, c.Nodes[0]), c.Nodes[0].Client()
	ada.Do("AUTH", "ada", "x")
	assert.Equal(t, want["BITCOUNT a:{*}"], ada.Do(harness.Across(countedParts, "BITCOUNT a:{*}")...).Raw)
	require.ErrorContains(t, ada.Do(harness.Across(countedParts, "BITCOUNT b:{*}")...).Err(), "NOPERM")
	assert.ErrorContains(t, ada.Do(strings.Fields("CLUSTER COUNT 2 BITCOUNT b:{*}")...).Err(), "NOPERM")
}
