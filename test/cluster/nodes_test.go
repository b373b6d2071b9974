//go:build cluster

package cluster

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

func TestRedisCLICreatesGrowsChecksAndShrinksACluster(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{})
	for range 6 {
		c.StartNode()
	}
	first := c.Nodes[0]
	assert.Contains(t, c.Manage(append([]string{"create", "--cluster-replicas", "1"}, c.Addrs()...)...), "All 16384 slots covered")

	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs()[:1]})
	defer client.Close()
	for i := range 300 {
		require.NoError(t, client.SetBit(t.Context(), fmt.Sprint("login:", i), 7, 1).Err())
	}
	assert.Regexp(t, `(?s)300 keys in 3 masters.*All nodes agree`, c.Manage("check", first.Addr))

	require.NoError(t, client.ForEachMaster(t.Context(), func(ctx context.Context, primary *redis.Client) error {
		return primary.FunctionLoad(ctx, "#!lua name=l\nredis.register_function('one', function() return 1 end)").Err()
	}))
	primary, replica, spare := c.StartNode(), c.StartNode(), c.StartNode()
	c.Manage("add-node", primary.Addr, first.Addr)
	c.Manage("add-node", spare.Addr, first.Addr, "--cluster-slave", "--cluster-master-id", primary.ID)
	c.Manage("add-node", replica.Addr, first.Addr, "--cluster-slave", "--cluster-master-id", first.ID)
	assert.Equal(t, "1", primary.Must("FCALL", "one", "0").Text)
	harness.Await(t, "the copy", func() bool { return replica.Do("DBSIZE").Text == first.Do("DBSIZE").Text })

	for _, node := range []*harness.Node{replica, primary, spare} {
		c.Manage("del-node", first.Addr, node.ID)
		assert.Equal(t, 1, strings.Count(node.Must("CLUSTER", "NODES").Text, "\n"))
		assert.Equal(t, "0", node.Must("DBSIZE").Text)
	}
	assert.Regexp(t, `(?s)300 keys in 3 masters.*All nodes agree`, c.Manage("check", first.Addr))
	assert.Equal(t, 6, strings.Count(first.Must("CLUSTER", "NODES").Text, "\n"))
}

// With two primaries, the key b is on the first and a is on the second.

func TestOnlyAReadOnlyClientReadsFromAReplica(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1, Relays: true})
	primary, replica := c.Nodes[0].Client(), c.Nodes[2].Client()
	toFirst, toSecond := "MOVED 3300 "+c.Nodes[0].Front.Addr, "MOVED 15495 "+c.Nodes[1].Front.Addr
	assert.Equal(t, toSecond, primary.Do("GET", "a").Text)
	assert.Contains(t, primary.Do("EVAL", "return redis.call('get', 'a')", "0").Text, "non local key")
	primary.Do("SET", "b", "1")
	require.Equal(t, "1", primary.Do("WAIT", "1", "0").Text)

	assert.Equal(t, toFirst, replica.Do("GET", "b").Text)
	replica.Do("READONLY")
	assert.Equal(t, "1", replica.Do("GET", "b").Text)
	assert.Equal(t, "1", replica.Do("EVAL_RO", "return redis.call('get', KEYS[1])", "1", "b").Text)
	assert.Equal(t, "1", replica.Do("CLUSTER", "COUNTKEYSINSLOT", "3300").Text)
	assert.Equal(t, toFirst, replica.Do("SET", "b", "2").Text)
	assert.Equal(t, toSecond, replica.Do("GET", "a").Text)
	assert.Contains(t, replica.Do("FLUSHALL").Text, "READONLY")
	replica.Do("READWRITE")
	assert.Equal(t, toFirst, replica.Do("GET", "b").Text)

	require.NoError(t, c.Nodes[2].Stop())
	harness.Await(t, "the replica's absence", func() bool { return strings.Contains(primary.Do("CLUSTER", "NODES").Text, "slave,fail") })
	assert.Len(t, primary.Do("CLUSTER", "SLOTS").Elems[0].Elems, 3)
	primary.Do("SET", "b", "3")
	c.Nodes[2].Restart()
	replica = c.Nodes[2].Client()
	replica.Do("READONLY")
	harness.Await(t, "the replica", func() bool { return replica.Do("GET", "b").Text == "3" })
	harness.Await(t, "its presence", func() bool { return len(primary.Do("CLUSTER", "SLOTS").Elems[0].Elems) == 4 })
}

func TestAReplicaRedirectsReadsUntilItHasItsCopy(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 1, Relays: true})
	primary, node := c.Nodes[0], c.StartNode()
	primary.Must("SET", "b", "1")
	primary.Must("SETBIT", "seen:{0}", "7", "1")
	node.Meet(primary)
	_, release := primary.Front.HoldAt("PSYNC")
	defer release()
	node.Must("CLUSTER", "REPLICATE", primary.ID)
	reader := node.Client()
	reader.Do("READONLY")
	assert.Equal(t, "MOVED 3300 "+primary.Front.Addr, reader.Do("GET", "b").Text)
	assert.Equal(t, "1", reader.Do(harness.Across(1, "BITCOUNT seen:{*}")...).Text, "it asks its primary")
	release()
	harness.Await(t, "the copy", func() bool { return reader.Do("GET", "b").Text == "1" })
}

func TestAMessageReachesEveryNodeOnceAndInOrder(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1})
	var listeners []*harness.Client
	for _, node := range c.Nodes {
		listener := node.Client()
		listener.Do("SUBSCRIBE", "news")
		listeners = append(listeners, listener)
	}
	for _, publisher := range c.Nodes {
		var burst [][]string
		for i := range 200 {
			burst = append(burst, []string{"PUBLISH", "news", fmt.Sprint(publisher.Addr, i)})
		}
		publisher.Client().Pipeline(burst...)
		for _, listener := range listeners {
			for _, sent := range burst {
				require.Equal(t, []string{"message", "news", sent[2]}, receive(t, listener).Texts())
			}
		}
	}

	onReplica := c.Nodes[2].Client()
	onReplica.Do("SSUBSCRIBE", "b")
	assert.Equal(t, "MOVED 3300 "+c.Nodes[0].Addr, c.Nodes[2].Do("SPUBLISH", "b", "hello").Text)
	c.Nodes[0].Must("SPUBLISH", "b", "hello")
	assert.Equal(t, []string{"smessage", "b", "hello"}, receive(t, onReplica).Texts())

	c.Nodes[3].Kill()
	c.Nodes[0].Must("PUBLISH", "news", "still")
	assert.Equal(t, "still", receive(t, listeners[1]).Texts()[2])
	c.Nodes[0].AwaitClusterInfo("cluster_messages_dropped:1")
}

func receive(t *testing.T, c *harness.Client) harness.Reply {
	t.Helper()
	reply, err := c.Conn.Receive()
	require.NoError(t, err)
	return reply
}

func TestThoseWhoWaitInASlotAreToldWhenItLeaves(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Args: []string{"--cluster-require-full-coverage", "no"}})
	node := c.Nodes[0]
	leaving, staying, listener := node.Client(), node.Client(), node.Client()
	require.NoError(t, leaving.Conn.Send([]string{"BLPOP", "b", "0"}))
	require.NoError(t, staying.Conn.Send([]string{"BLPOP", "c", "0"}))
	listener.Do("SSUBSCRIBE", "b")
	node.Client().AwaitInfo("blocked_clients", "2")

	assert.Contains(t, c.Nodes[1].Do("CLUSTER", "DELSLOTS", "3300").Text, "send the command there")
	node.Must("CLUSTER", "DELSLOTS", "3300")
	assert.Equal(t, "CLUSTERDOWN Hash slot not served", receive(t, leaving).Text)
	assert.Equal(t, []string{"sunsubscribe", "b", "0"}, receive(t, listener).Texts())
	c.Nodes[1].Must("CLUSTER", "ADDSLOTS", "3300")
	node.Must("CLUSTER", "NODES")
	assert.Equal(t, "MOVED 3300 "+c.Nodes[1].Addr, listener.Do("SSUBSCRIBE", "b").Text)
	assert.Equal(t, "1", listener.Do("RPUSH", "c", "x").Text, "it is no longer a subscriber")
	assert.Equal(t, []string{"c", "x"}, receive(t, staying).Texts())
}
