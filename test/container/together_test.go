//go:build cgroup && cluster

package container

import (
	"context"
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/testutil/race"
	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

var laps = flag.Int("laps", 1, "how often each kind of event strikes the cluster")

// Clients use every type on two shards, whose bitmaps do not fit in memory, while slots move and nodes
// save, change places and are killed. A server with no limit and no cluster then repeats what the clients
// did, and must give the same replies and end with the same data. The long form is
//
//	go test -race -tags cgroup,cluster,invariants ./test/container -run Together -laps 10 -timeout 1h
func TestEverythingTogether(t *testing.T) {
	random := seeded.Rand(t)
	c := newStruckCluster(t, random)
	days := []string{day(t, dayLength, 3), day(t, dayLength, 30), noise(random.Int(), dayLength), day(t, dayLength/2, 10)}
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	defer clients.Wait()
	defer stop()
	for part := range parts {
		tenant := &tenant{Rand: seeded.Stream(t, part), t: t, tag: "{" + itoa(part) + "}", days: days, addrs: c.Addrs(), calm: &c.calm}
		c.tenants = append(c.tenants, tenant)
		clients.Go(func() { tenant.run(ctx) })
	}
	events := slices.Repeat([]func(){c.moveSlot, c.moveSlot, c.save, c.killReplica, c.killPrimary, c.changePlaces}, *laps)
	random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
	for _, event := range events {
		c.awaitWork()
		event()
		c.settle()
	}
	c.awaitWork()
	stop()
	clients.Wait()

	oracle := harness.Bitloom(t, "--save", "").Connect(t, harness.RESP2)
	require.NoError(t, oracle.Do("FUNCTION", "LOAD", library).Err())
	for _, tenant := range c.tenants {
		tenant.repeatOn(oracle)
	}
	want := lasting(oracle.Contents())
	question := strings.Fields("BM.ACROSS 0 " + itoa(parts-1) + " BM.SERIES 3 {*}day0 {*}day1 {*}day2 WINDOW 2")
	compare := func() {
		c.settle()
		got, cold := map[string]string{}, 0
		for _, shard := range c.shards {
			contents, replica := shard.primary.Client().Contents(), shard.replica.Client()
			replica.Do("READONLY")
			require.Equal(t, contents, replica.Contents())
			maps.Copy(got, contents)
			cold += replica.InfoInt("bitmaps_cold_disk")
		}
		require.Equal(t, want, lasting(got))
		assert.Equal(t, oracle.Do(question...).Raw, c.Nodes[0].Must(question...).Raw)
		assert.Positive(t, cold)
	}
	compare()
	for _, node := range c.Nodes {
		node.Kill()
	}
	for _, node := range c.Nodes {
		node.Restart()
	}
	compare()
}

// lasting leaves out the windowed filters, whose bytes depend on the clock. Their replies are compared.
func lasting(contents map[string]string) map[string]string {
	maps.DeleteFunc(contents, func(key, _ string) bool { return strings.Contains(key, "window") })
	return contents
}

type shard struct{ primary, replica *harness.Node }

// A struckCluster is two shards, and the events that strike them.
type struckCluster struct {
	*harness.Cluster
	t       *testing.T
	random  *rand.Rand
	shards  [2]shard
	tenants []*tenant
	calm    sync.RWMutex // is locked while a primary is being killed
}

func newStruckCluster(t *testing.T, random *rand.Rand) *struckCluster {
	t.Helper()
	limit := 96 * mib
	// What cannot go cold must fit even when one shard has every tenant.
	args := []string{"--cold-after", "2", "--cluster-node-timeout", "30000", "--maxmemory", "14mb", "--cold-min-size", "8kb"}
	if race.Enabled { // its shadow memory is several times the heap
		limit *= 16
	}
	confine := func() []string {
		group, err := harness.NewCgroup(limit)
		require.NoError(t, err)
		t.Cleanup(func() {
			kills, err := group.Kills()
			require.NoError(t, err)
			assert.Zero(t, kills, "kills by the kernel")
			require.NoError(t, group.Remove())
		})
		return group.Prefix()
	}
	c := &struckCluster{t: t, random: random}
	c.Cluster = harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1, Args: args, Prefix: confine})
	for i := range c.shards {
		c.shards[i] = shard{c.Nodes[i], c.Nodes[i+2]}
		c.Nodes[i].Must("FUNCTION", "LOAD", library)
	}
	return c
}

func (c *struckCluster) anyShard() *shard { return &c.shards[c.random.IntN(2)] }

// awaitWork returns once every client has got some more done.
func (c *struckCluster) awaitWork() {
	for _, tenant := range c.tenants {
		goal := tenant.batches.Load() + 2
		await(c.t, "work on "+tenant.tag, func() bool { return tenant.batches.Load() >= goal || c.t.Failed() })
	}
	require.False(c.t, c.t.Failed())
}

// settle waits until each shard has a primary that serves, and a replica that has what that had.
func (c *struckCluster) settle() {
	for i := range c.shards {
		s := &c.shards[i]
		await(c.t, "a shard to settle", func() bool {
			if info(s.primary, "role") != "master" {
				s.primary, s.replica = s.replica, s.primary
			}
			return info(s.primary, "role") == "master" && info(s.replica, "master_link_status") == "up" &&
				strings.Contains(s.primary.Do("CLUSTER", "INFO").Text, "cluster_state:ok") &&
				strings.Contains(s.replica.Do("CLUSTER", "INFO").Text, "cluster_eligible:yes")
		})
		s.catchUp(c.t)
	}
}

func (s *shard) catchUp(t *testing.T) {
	t.Helper()
	primary, replica := s.primary.Client(), s.replica.Client()
	offset := primary.InfoInt("master_repl_offset")
	await(t, "the replica to catch up", func() bool { return replica.InfoInt("master_repl_offset") >= offset })
}

func info(node *harness.Node, field string) string {
	_, rest, _ := strings.Cut(node.Do("INFO", "replication").Text, "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

func (c *struckCluster) moveSlot() {
	key := pick(c.random, c.tenants...).tag
	from, to := c.shards[0].primary, c.shards[1].primary
	if strings.HasPrefix(from.Do("EXISTS", key).Text, "MOVED") {
		from, to = to, from
	}
	slot := itoa(hashslot.Of([]byte(key)))
	from.Must("CLUSTER", "MOVESLOTS", to.ID, slot, slot)
}

// save does not wait, so that the next event may strike a snapshot or a rewrite.
func (c *struckCluster) save() {
	for _, node := range c.Nodes {
		assert.Regexp(c.t, "Background|BGSAVE", node.Do(pick(c.random, command{"BGSAVE", "SCHEDULE"}, command{"BGREWRITEAOF"})...).Text)
	}
}

func (c *struckCluster) killReplica() {
	replica := c.anyShard().replica
	replica.Kill()
	replica.Restart()
}

func (c *struckCluster) killPrimary() {
	c.calm.Lock()
	defer c.calm.Unlock()
	s := c.anyShard()
	s.catchUp(c.t)
	c.awaitWork()
	time.Sleep(time.Duration(c.random.IntN(100)) * time.Millisecond)
	s.primary.Kill()
	s.primary.Restart()
	c.settle()
	c.awaitWork()
}

func (c *struckCluster) changePlaces() {
	s := c.anyShard()
	// A failover is given up if the replica does not catch up in time.
	await(c.t, "the failover", func() bool {
		s.replica.Do("CLUSTER", "FAILOVER")
		time.Sleep(100 * time.Millisecond)
		return info(s.replica, "role") == "master"
	})
	s.primary, s.replica = s.replica, s.primary
}
