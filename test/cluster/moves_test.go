//go:build cluster

package cluster

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

// The keys of these tests have the tag {b}, whose slot is on the first of two primaries.
const movingSlot = "3300"

// changeOfMap is in a request to etcd only if that writes the map.
const changeOfMap = `"members"`

const everyType = `SET {b}short text EX 10000
SETBIT {b}sparse 4000000000 1
PEXPIRE {b}sparse 99999999
PFADD {b}hll a b c
HSET {b}hash a 1 b 2
HEXPIRE {b}hash 1000 FIELDS 1 a
SADD {b}set a 1
RPUSH {b}list a b
ZADD {b}zset 1 a 2 b
XADD {b}stream 1-1 a 1
XGROUP CREATE {b}stream g 0
XREADGROUP GROUP g ann STREAMS {b}stream >
ID.ASSIGN {b}ids ann bob
BF.MADD {b}bloom ann bob
BF.RESERVE {b}window 0.01 100 WINDOW 86400
BF.ADD {b}window ann
CF.ADD {b}cuckoo ann
CMS.INITBYDIM {b}countmin 20 3
CMS.INCRBY {b}countmin ann 2
TOPK.RESERVE {b}topk 3
TOPK.ADD {b}topk ann
TDIGEST.CREATE {b}tdigest
TDIGEST.ADD {b}tdigest 1 5 9`

func fillSlot(t *testing.T, node *harness.Node) {
	t.Helper()
	var commands [][]string
	for line := range strings.Lines(everyType) {
		commands = append(commands, strings.Fields(line))
	}
	for _, reply := range node.Client().Pipeline(commands...) {
		require.NoError(t, reply.Err())
	}
}

// noise is a dense bitmap.
func noise(random *rand.Rand, length int) string {
	bytes := make([]byte, length)
	for i := range bytes {
		bytes[i] = byte(random.Uint32())
	}
	return string(bytes)
}

func moveSlot(from, to *harness.Node) harness.Reply {
	return from.Do("CLUSTER", "SETSLOT", movingSlot, "MIGRATING", to.ID)
}

// startMove returns a function that waits for the outcome, which is empty if the source has died.
func startMove(t *testing.T, from, to *harness.Node) (outcome func() string) {
	t.Helper()
	conn := from.Client().Conn
	require.NoError(t, conn.Send([]string{"CLUSTER", "SETSLOT", movingSlot, "MIGRATING", to.ID}))
	return func() string {
		reply, _ := conn.Receive()
		return reply.Text
	}
}

// holdAt starts a move, and returns once the relay has held back a request of it.
func holdAt(t *testing.T, relay *harness.Relay, text string, from, to *harness.Node) (release func(), outcome func() string) {
	t.Helper()
	reached, release := relay.HoldAt(text)
	t.Cleanup(release)
	outcome = startMove(t, from, to)
	harness.Await(t, text, func() bool {
		select {
		case <-reached:
			return true
		default:
			return false
		}
	})
	return release, outcome
}

// awaitNoKeys goes by INFO, which also counts the keys that are hidden.
func awaitNoKeys(t *testing.T, node *harness.Node) {
	t.Helper()
	harness.Await(t, "the deletion of leftovers", func() bool { return !strings.Contains(node.Do("INFO", "keyspace").Text, "db0") })
}

func assertShowsNothing(t *testing.T, node *harness.Node) {
	t.Helper()
	assert.Equal(t, "0", node.Must("DBSIZE").Text)
	assert.Empty(t, node.Must("KEYS", "*").Elems)
	assert.Empty(t, node.Must("SCAN", "0", "COUNT", "1000").Elems[1].Elems)
	assert.True(t, node.Must("RANDOMKEY").IsNull())
	assert.Empty(t, node.Must("CLUSTER", "GETKEYSINSLOT", movingSlot, "10").Elems)
	assert.Regexp(t, "^(MOVED|CLUSTERDOWN)", node.Do("GET", "{b}short").Text)
}

func TestAMoveTakesEveryTypeAndLateChangesToTheTargetsLogAndReplica(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1, Relays: true, Args: []string{"--cluster-node-timeout", "15000"}})
	source, target, sourceReplica, targetReplica := c.Nodes[0], c.Nodes[1], c.Nodes[2], c.Nodes[3]
	fillSlot(t, source)
	source.Must("SET", "{b}dense", noise(seeded.Rand(t), 2<<20))
	source.Must("SET", "{b}doomed", "x")
	target.Must("CONFIG", "SET", "proto-max-bulk-len", "1mb") // which is for clients alone
	waiter, listener := source.Client(), source.Client()
	require.NoError(t, waiter.Conn.Send([]string{"BLPOP", "{b}queue", "0"}))
	listener.Do("SSUBSCRIBE", "b")
	source.Client().AwaitInfo("blocked_clients", "1")

	release, outcome := holdAt(t, target.Front, "SEAL", source, target) // the first, before which nobody is held
	harness.Await(t, "some keys", func() bool { return strings.Contains(target.Do("INFO", "keyspace").Text, "db0") })
	assertShowsNothing(t, target)
	source.Must("DEL", "{b}doomed")
	source.Must("SETBIT", "{b}sparse", "7", "1")
	source.Must("XACK", "{b}stream", "g", "1-1")
	source.Must("RENAME", "{b}list", "{b}renamed")
	want := source.Client().Contents()
	release()
	require.Equal(t, "OK", outcome())

	assert.Equal(t, strconv.Itoa(len(want)), strings.TrimPrefix(strings.Split(targetReplica.Client().Info("db0"), ",")[0], "keys="))
	assert.Equal(t, "MOVED 3300 "+target.Front.Addr, receive(t, waiter).Text)
	assert.Equal(t, "sunsubscribe", receive(t, listener).Texts()[0])
	assert.Equal(t, want, target.Client().Contents())
	assert.Less(t, target.Client().InfoInt("total_net_input_bytes"), 3<<20, "the sparse bitmap is 500 MB long")
	for _, node := range []*harness.Node{target, targetReplica} {
		assert.Less(t, node.Client().InfoInt("used_memory_dataset"), 8<<20)
	}
	assertShowsNothing(t, source)
	assertShowsNothing(t, sourceReplica)
	awaitNoKeys(t, source)
	awaitNoKeys(t, sourceReplica)
	reader := targetReplica.Client()
	reader.Pipeline([]string{"CLUSTER", "NODES"}, []string{"READONLY"})
	assert.Equal(t, want, reader.Contents())

	require.Equal(t, "OK", moveSlot(target, source).Text)
	require.NoError(t, targetReplica.Stop())
	source.Front.Drop()
	target.Client().AwaitInfo("connected_slaves", "0")
	received := target.Client().InfoInt("total_net_input_bytes")
	assert.Contains(t, moveSlot(source, target).Text, "only 0 of 1 replicas")
	assert.Less(t, target.Client().InfoInt("total_net_input_bytes"), received+1<<20, "it is refused before the keys are sent")
	assert.Equal(t, want, source.Client().Contents())
}

// ownerAmong waits until the two agree, and returns first the one that has the slot.
func ownerAmong(t *testing.T, a, b *harness.Node) (owner, other *harness.Node) {
	t.Helper()
	harness.Await(t, "one owner", func() bool {
		for _, pair := range [][2]*harness.Node{{a, b}, {b, a}} {
			owner, other = pair[0], pair[1]
			if owner.Do("EXISTS", "b").Err() == nil && other.Do("EXISTS", "b").Text == "MOVED 3300 "+owner.Front.Addr {
				return true
			}
		}
		return false
	})
	return owner, other
}

// leaderOf waits until the first or second shard has a primary that serves, and any replica could take over.
func leaderOf(t *testing.T, c *harness.Cluster, shard int) (leader *harness.Node) {
	t.Helper()
	harness.Await(t, "a primary", func() bool {
		leader = nil
		for i := shard; i < len(c.Nodes); i += 2 {
			if node := c.Nodes[i]; node.Do("EXISTS", []string{"c", "a"}[shard]).Err() == nil {
				leader = node
			} else if !strings.Contains(node.Do("CLUSTER", "INFO").Text, "cluster_eligible:yes") {
				return false
			}
		}
		return leader != nil
	})
	return leader
}

func TestEitherEndMayDieAtEachStepOfAMove(t *testing.T) {
	t.Parallel()
	for name, replicas := range map[string]int{"and go on from its log": 0, "and leave its place to a replica": 1} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: replicas, Relays: true, Args: patient})
			fillSlot(t, c.Nodes[0])
			replicate(t, c.Nodes[0], replicas, "SET", "{b}dense", noise(seeded.Rand(t), 300<<10))
			holder := 0
			for _, step := range []string{"IMPORT", "{b}short", "SEAL", changeOfMap, "CATCHUP"} {
				for _, killSource := range []bool{true, false} {
					holder = killInAMove(t, c, holder, step, killSource)
				}
			}
		})
	}
}

// killInAMove kills one end of a move from a shard, and then makes a move that works. It returns the shard that then has the slot.
func killInAMove(t *testing.T, c *harness.Cluster, from int, step string, killSource bool) (holder int) {
	t.Helper()
	source, target := leaderOf(t, c, from), leaderOf(t, c, 1-from)
	name, relay, victim := fmt.Sprint(step, " ", killSource), target.Front, target
	if step == changeOfMap {
		relay = source.ToEtcd[0]
	}
	if killSource {
		victim = source
	}
	want := source.Client().Contents()
	release, outcome := holdAt(t, relay, step, source, target)
	victim.Kill()
	victim.Restart()
	if killSource {
		source = leaderOf(t, c, from)
	} else {
		target = leaderOf(t, c, 1-from)
	}
	release() // only now, when the victim's shard serves again
	said := outcome()

	owner, other := ownerAmong(t, source, target)
	assert.Equal(t, step == "CATCHUP", owner == target, name)
	if !killSource {
		assert.Equal(t, owner == target, said == "OK", "%s: %s", name, said)
	}
	assertShowsNothing(t, other)
	awaitNoKeys(t, other)
	require.Equal(t, want, owner.Client().Contents(), name)

	owner.Must("INCR", "{b}count")
	want = owner.Client().Contents()
	require.Equal(t, "OK", moveSlot(owner, other).Text, name)
	require.Equal(t, want, other.Client().Contents(), name)
	return slices.Index(c.Nodes, other) % 2
}

func TestAReplicaThatMissesAMoveNeverCountsTheSlotAsEmpty(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1, Relays: true})
	source, target, replica := c.Nodes[0], c.Nodes[1], c.Nodes[2]
	replicate(t, source, 1, "SETBIT", "{b}{0}", "7", "1")
	reader := replica.Client()
	reader.Do("READONLY")
	require.Equal(t, "1", reader.Do("BITCOUNT", "{b}{0}").Text)
	replica.CutFromEtcd()
	require.Equal(t, "OK", moveSlot(source, target).Text)
	harness.Await(t, "the deletion on the replica", func() bool {
		deleted := !strings.Contains(replica.Do("INFO", "keyspace").Text, "db0")
		require.Regexp(t, "^(1$|MOVED)", reader.Do("BITCOUNT", "{b}{0}").Text)
		return deleted
	})
	assert.Contains(t, reader.Do(harness.Across(1, "BITCOUNT {b}{*}")...).Text, "TRYAGAIN")
	replica.MendEtcd()
	harness.Await(t, "the new map", func() bool { return reader.Do(harness.Across(1, "BITCOUNT {b}{*}")...).Text == "1" })
}

func TestAFullNodeGivesSlotsAway(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2})
	source, target := c.Nodes[0], c.Nodes[1]
	fillSlot(t, source)
	source.Must("SET", "{b}dense", noise(seeded.Rand(t), 4<<20))
	want := source.Client().Contents()
	source.Must("CONFIG", "SET", "maxmemory", "2mb")
	require.ErrorContains(t, source.Do("SET", "c", "1").Err(), "OOM")
	require.Equal(t, "OK", moveSlot(source, target).Text)
	assert.Equal(t, want, target.Client().Contents())
	awaitReply(t, source, "SET", "c", "1")
}

func TestASourceThatCannotTellWhoOwnsASlotServesNothingOfIt(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Relays: true})
	source, target := c.Nodes[0], c.Nodes[1]
	fillSlot(t, source)
	want := source.Client().Contents()
	release, outcome := holdAt(t, source.ToEtcd[0], changeOfMap, source, target)
	assert.Contains(t, source.Do("SET", "{b}short", "lost").Text, "TRYAGAIN")
	assert.Equal(t, "0", source.Do("EXISTS", "c").Text, "other slots go on")
	release()
	said := outcome()
	owner, other := ownerAmong(t, source, target)
	assert.Equal(t, owner == target, said == "OK", said)
	assert.Equal(t, want, owner.Client().Contents())
	awaitNoKeys(t, other)
}

func TestANewEpochAFlushOrAFullTargetCancelsAMove(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Relays: true})
	source, target := c.Nodes[0], c.Nodes[1]
	fillSlot(t, source)
	source.Must("SET", "{b}dense", noise(seeded.Rand(t), 4<<20))
	want := source.Client().Contents()
	for _, upset := range []struct {
		node           *harness.Node
		command, cause string
	}{{source, "CLUSTER BUMPEPOCH", "cancelled"}, {target, "CLUSTER BUMPEPOCH", "cancelled"}, {target, "FLUSHALL", "flushed"}} {
		release, outcome := holdAt(t, target.Front, "SEAL", source, target)
		upset.node.Must(strings.Fields(upset.command)...)
		release()
		assert.Contains(t, outcome(), upset.cause)
		awaitNoKeys(t, target)
	}
	target.Must("CONFIG", "SET", "maxmemory", "2mb")
	assert.Contains(t, moveSlot(source, target).Text, "OOM")
	awaitNoKeys(t, target)
	assert.Equal(t, want, source.Client().Contents())

	for request, refusal := range map[string]string{
		"SETSLOT 15495 MIGRATING " + target.ID: "not the owner", "SETSLOT 3300 MIGRATING " + source.ID: "the node that has them",
		"SETSLOT 3300 MIGRATING nobody": "don't know about node", "SETSLOT 3300 IMPORTING " + target.ID: "already the owner",
		"SETSLOT 3300 NODE " + target.ID: "MIGRATING there", "SETSLOT 16384 STABLE": "out of range", "SETSLOT 1 SIDEWAYS": "Invalid",
		"MOVESLOTS " + target.ID + " 8000 9000": "not the owner", "MOVESLOTS " + target.ID + " 2 1": "greater than", "SEAL 1": "No slots",
	} {
		assert.Contains(t, source.Do(strings.Fields("CLUSTER "+request)...).Text, refusal, request)
	}
}

func TestAFlushThatAMoveCouldNotNoticeIsRefused(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Relays: true})
	source, target := c.Nodes[0], c.Nodes[1]
	fillSlot(t, source)
	want := source.Client().Contents()
	release, outcome := holdAt(t, source.ToEtcd[0], changeOfMap, source, target)
	assert.Contains(t, source.Do("FLUSHALL").Text, "TRYAGAIN")
	assert.Contains(t, target.Do("FLUSHDB").Text, "TRYAGAIN")
	release()
	require.Equal(t, "OK", outcome())
	source.Must("FLUSHALL")
	assert.Equal(t, want, target.Client().Contents())
	target.Must("FLUSHALL")
}

func TestAReplicaThatWasFrozenDuringAMoveNeverCountsTheSlotAsEmpty(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1, Relays: true})
	source, target, replica := c.Nodes[0], c.Nodes[1], c.Nodes[2]
	replicate(t, source, 1, "SETBIT", "{b}{0}", "7", "1")
	reader := replica.Client()
	reader.Do("READONLY")
	replica.Signal(syscall.SIGSTOP)
	replica.CutFromEtcd()
	require.Equal(t, "OK", moveSlot(source, target).Text)
	awaitNoKeys(t, source)
	replica.Signal(syscall.SIGCONT)
	awaitNoKeys(t, replica)
	assert.Contains(t, reader.Do("BITCOUNT", "{b}{0}").Text, "MOVED")
}

func TestColdBitmapsMoveBetweenNodesThatCannotHoldThemInMemory(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Args: []string{"--maxmemory", "16mb", "--cold-after", "86400"}})
	source, target, day := c.Nodes[0], c.Nodes[1], noise(seeded.Rand(t), 1<<20)
	for i := range 40 {
		source.Must("SET", fmt.Sprint("{b}day:", i), day[i:])
	}
	source.Must("RESTORE", "{b}old", "0", source.Must("DUMP", "{b}day:0").Text, "IDLETIME", "100000")
	require.Equal(t, "cold", source.Must("OBJECT", "TIER", "{b}day:0").Text)
	require.Equal(t, "OK", moveSlot(source, target).Text)

	for i := range 40 {
		require.Equal(t, 0, strings.Compare(day[i:], target.Must("GET", fmt.Sprint("{b}day:", i)).Text), i)
	}
	assert.Zero(t, target.Client().InfoInt("evicted_keys"))
	harness.Await(t, "the old day on disk", func() bool { return target.Must("OBJECT", "TIER", "{b}old").Text == "cold" })
	awaitNoKeys(t, source)
}

func TestRedisCLIReshardsAndRebalancesUnderLoad(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Args: []string{"--appendonly", "no"}})
	first, added := c.Nodes[0], c.StartNode()
	c.Manage("add-node", added.Addr, first.Addr)
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs(), MaxRedirects: 16})
	defer client.Close()
	const keys = 2000
	stop, rounds := make(chan struct{}), make(chan int)
	go func() {
		for round := 1; ; round++ {
			pipeline := client.Pipeline()
			for i := range keys {
				pipeline.Incr(t.Context(), fmt.Sprint("visits:", i))
			}
			_, err := pipeline.Exec(t.Context())
			select {
			case <-stop:
				assert.NoError(t, err)
				rounds <- round
				return
			case <-time.After(20 * time.Millisecond):
				assert.NoError(t, err)
			}
		}
	}()
	c.Manage("reshard", first.Addr, "--cluster-from", "all", "--cluster-to", added.ID, "--cluster-slots", "100")
	first.Must("CLUSTER", "MOVESLOTS", added.ID, "1000", "5000")
	first.Must("CLUSTER", "MOVESLOTS", c.Nodes[1].ID, "5001", "8191")
	added.Must("CLUSTER", "MOVESLOTS", first.ID, "1050", "5000")
	c.Manage("rebalance", first.Addr, "--cluster-weight", first.ID+"=5000", c.Nodes[1].ID+"=11384", added.ID+"=0")
	close(stop)
	want := strconv.Itoa(<-rounds)
	for i := range keys {
		require.Equal(t, want, client.Get(t.Context(), fmt.Sprint("visits:", i)).Val())
	}
	c.Manage("del-node", first.Addr, added.ID) // only now: as on Redis, a deleted node redirects no client whose map is old
	assert.Regexp(t, `(?s)2000 keys in 2 masters.*All nodes agree.*All 16384 slots covered`, c.Manage("check", first.Addr))
}
