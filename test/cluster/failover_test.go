//go:build cluster

package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/testutil/seeded"
	"github.com/bitloom/bitloom/test/harness"
)

// timeout is the harness's cluster-node-timeout.
const timeout = 2 * time.Second

// patient is for tests in which nothing may wait for a timeout.
var patient = []string{"--cluster-node-timeout", "600000"}

// newShard returns a cluster of one primary, whose replicas are eligible.
func newShard(t *testing.T, replicas int, args ...string) *harness.Cluster {
	t.Helper()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 1, Replicas: replicas, Relays: true, Args: args})
	for _, replica := range c.Nodes[1:] {
		replica.AwaitClusterInfo("cluster_eligible:yes")
	}
	return c
}

func awaitFollowing(t *testing.T, replica, primary *harness.Node) {
	t.Helper()
	harness.Await(t, "the link to the new primary", func() bool {
		info := replica.Do("INFO", "replication").Text
		return strings.Contains(info, "master_link_status:up") && strings.Contains(info, "master_port:"+strings.Split(primary.Front.Addr, ":")[1])
	})
}

func replicate(t *testing.T, primary *harness.Node, replicas int, args ...string) {
	t.Helper()
	awaitReply(t, primary, args...)
	require.Equal(t, fmt.Sprint(replicas), primary.Must("WAIT", fmt.Sprint(replicas), "0").Text)
}

// kept starts a server on the files that a node has kept aside.
func kept(t *testing.T, node *harness.Node) *harness.Client {
	t.Helper()
	node.Client().AwaitInfo("aof_rewrite_in_progress", "0")
	server, err := startIn(t, filepath.Join(node.Dir, "deposed"))
	require.NoError(t, err)
	return server.Connect(t, harness.RESP2)
}

// staysAReplica watches a node for longer than a failover takes.
func staysAReplica(t *testing.T, node *harness.Node) {
	t.Helper()
	time.Sleep(timeout + time.Second)
	assert.Equal(t, "slave", node.Client().Info("role"))
}

func TestAPrimaryThatIsKilledUnderLoadLosesNoConfirmedWrite(t *testing.T) {
	t.Parallel()
	c := newShard(t, 2)
	old, l := c.Nodes[0], startLoad(t, c.Nodes...)
	l.awaitConfirmation(old)
	l.awaitWrites(old)
	old.Kill()
	primary := l.awaitWrites(c.Nodes[1:]...)
	l.awaitConfirmation(primary)
	assert.Equal(t, "0", primary.Client().Info("sync_full"), "its sibling has resumed")

	old.Restart()
	awaitFollowing(t, old, primary)
	l.checkSurvival(primary, isConfirmed)
	l.checkSuccession(old, primary)
}

// A busy machine can delay a failover, so one of several has to be in time.
func TestWritesResumeWithinTheTimeoutPlusTwoSeconds(t *testing.T) {
	t.Parallel()
	c := newShard(t, 2)
	l := startLoad(t, c.Nodes...)
	for range 5 {
		old := l.awaitWrites(c.Nodes...)
		killed := time.Now()
		old.Kill()
		primary := l.awaitWrites(c.Nodes...)
		took := time.Since(killed)
		t.Logf("writes resumed after %v, with a timeout of %v", took, timeout)
		if took <= timeout+2*time.Second {
			return
		}
		old.Restart()
		for _, node := range c.Nodes {
			if node != primary {
				node.AwaitClusterInfo("cluster_eligible:yes")
			}
		}
	}
	t.Error("no failover was in time")
}

func TestAPrimaryWhoseShardsAreAllLockedIsNotReplaced(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, "--busy-reply-threshold", "10")
	primary := c.Nodes[0]
	require.NoError(t, primary.Client().Conn.Send([]string{"EVAL", "redis.call('keys', '*') while true do end", "0"}))
	harness.Await(t, "the script", func() bool { return strings.HasPrefix(primary.Do("GET", "b").Text, "BUSY") })
	staysAReplica(t, c.Nodes[1])
	primary.Must("SCRIPT", "KILL")
	awaitReply(t, primary, "SET", "b", "1")
}

func TestTheReplicaWithTheMostWritesTakesOver(t *testing.T) {
	t.Parallel()
	c := newShard(t, 2)
	old, behind, ahead := c.Nodes[0], c.Nodes[1], c.Nodes[2]
	if ahead.ID < behind.ID { // which would win a tie
		behind, ahead = ahead, behind
	}
	behind.Must("CLIENT", "PAUSE", "600000", "WRITE")
	replicate(t, old, 1, "SET", "b", "first") // its link may apply what it is reading
	time.Sleep(100 * time.Millisecond)
	replicate(t, old, 1, "SET", "b", "confirmed")
	old.Kill()
	assert.Equal(t, "confirmed", awaitReply(t, ahead, "GET", "b").Text)
}

func TestTwoEpochsNeverBothAcknowledgeWrites(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct{ frozen, cutFromReplicas bool }{
		"frozen": {frozen: true}, "cut from etcd": {}, "cut from etcd and its replicas": {cutFromReplicas: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newShard(t, 1)
			old, primary, l := c.Nodes[0], c.Nodes[1], startLoad(t, c.Nodes...)
			blocked, listener := old.Client(), old.Client()
			listener.Do("SSUBSCRIBE", "b")
			require.NoError(t, blocked.Conn.Send([]string{"BLPOP", "list", "0"}))
			old.Client().AwaitInfo("total_blocking_keys", "1")
			queued, reader := old.Client(), old.Client()
			queued.Pipeline([]string{"MULTI"}, []string{"FLUSHALL"})
			reader.Do("READONLY")
			l.awaitConfirmation(old)
			if fault.cutFromReplicas {
				old.Front.Cut()
				awaitReply(t, old, "SET", "stranded", "1")
			}
			old.CutFromEtcd() // so that even one that is frozen must find out by its own clock
			if fault.frozen {
				old.Signal(syscall.SIGSTOP)
			}
			l.awaitWrites(primary)
			require.NoError(t, reader.Conn.Send([]string{"SCARD", "b"})) // which a frozen node may read before any timer runs
			old.Signal(syscall.SIGCONT)
			assert.Contains(t, receive(t, reader).Text, "CLUSTERDOWN")
			l.awaitRefusal(old, "CLUSTERDOWN")
			for _, command := range []string{"GET b", "FLUSHALL", "EVAL return(redis.call('del','b')) 0", "BM.ACROSS 0 3 BITCOUNT day:{*}"} {
				assert.Contains(t, old.Do(strings.Fields(command)...).Text, "CLUSTERDOWN", command)
			}
			assert.Contains(t, queued.Do("EXEC").Text, "CLUSTERDOWN")
			assert.Equal(t, "0", old.Do("WAIT", "1", "1").Text)
			assert.Contains(t, receive(t, blocked).Text, "CLUSTERDOWN")

			old.MendEtcd()
			old.Front.Mend()
			awaitFollowing(t, old, primary)
			l.awaitRefusal(old, "MOVED 3300 "+primary.Front.Addr)
			assert.Equal(t, []string{"sunsubscribe", "b", "0"}, receive(t, listener).Texts())
			l.checkSurvival(primary, isConfirmed)
			l.checkSuccession(old, primary)
			if fault.cutFromReplicas {
				assert.Equal(t, "0", primary.Do("EXISTS", "stranded").Text)
				assert.Equal(t, "1", kept(t, old).Do("GET", "stranded").Text)
			}
		})
	}
}

func TestAWriteThatOutlastsTheLeaseIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, "--busy-reply-threshold", "10")
	old, writer, blocked := c.Nodes[0], c.Nodes[0].Client(), c.Nodes[0].Client()
	require.NoError(t, blocked.Conn.Send([]string{"BLPOP", "b", "0"}))
	old.Client().AwaitInfo("total_blocking_keys", "1")
	const script = `local began = redis.call('time')[1]
		while redis.call('time')[1] - began < 5 do end
		return redis.call('rpush', KEYS[1], 'lost')`
	require.NoError(t, writer.Conn.Send([]string{"EVAL", script, "1", "b"}))
	harness.Await(t, "the script", func() bool { return strings.HasPrefix(old.Do("GET", "b").Text, "BUSY") })
	scriptEnds := time.After(5 * time.Second)
	old.CutFromEtcd()
	old.Signal(syscall.SIGSTOP)
	awaitReply(t, c.Nodes[1], "SET", "b", "kept")
	<-scriptEnds
	old.Signal(syscall.SIGCONT)
	reply, err := writer.Conn.Receive()
	require.Error(t, err, "it was answered with %v", reply)
	reply, _ = blocked.Conn.Receive()
	assert.Empty(t, reply.Elems, "a pop has been acknowledged")
}

func TestAFencedPrimaryNeitherExpiresNorEvicts(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, "--cluster-allow-reads-when-down", "yes")
	primary := c.Nodes[0]
	c.Nodes[1].Must("CONFIG", "SET", "cluster-replica-no-failover", "yes")
	awaitReply(t, primary, "SET", "b", "kept")
	awaitReply(t, primary, "SET", "brief", "1", "PX", "4000")
	primary.CutFromEtcd()
	primary.AwaitClusterInfo("cluster_state:fail")
	before := primary.Client().Info("db0")
	primary.Must("CONFIG", "SET", "maxmemory-policy", "allkeys-random", "maxmemory", "1")
	harness.Await(t, "the key's end", func() bool { return primary.Must("GET", "brief").IsNull() })
	assert.Equal(t, []string{"b"}, primary.Must("KEYS", "*").Texts())
	time.Sleep(timeout / 4) // for the sweeper
	assert.Equal(t, strings.Split(before, ",")[0], strings.Split(primary.Client().Info("db0"), ",")[0])

	primary.MendEtcd()
	awaitNoKeys(t, primary)
}

func TestColdBitmapsSurviveOnBothSidesOfAFailover(t *testing.T) {
	t.Parallel()
	c, day := newShard(t, 1, "--cold-after", "1"), noise(seeded.Rand(t), 1<<20)
	old, primary := c.Nodes[0], c.Nodes[1]
	replicate(t, old, 1, "SET", "b", day)
	for _, node := range c.Nodes {
		node.Client().AwaitInfo("bitmaps_cold", "1")
	}
	files, _ := filepath.Glob(filepath.Join(old.Dir, "coldbitmaps", "*"))
	require.Len(t, files, 1)
	awaitReply(t, old, "BGREWRITEAOF") // after which only the cold file has the bits
	old.Client().AwaitInfo("aof_rewrite_in_progress", "0")
	old.Front.Cut()
	awaitReply(t, old, "SET", "stranded", "1")
	old.Kill()
	old.Front.Drop()
	old.Front.Mend()
	awaitReply(t, primary, "APPEND", "b", "new")

	old.Restart()
	awaitFollowing(t, old, primary)
	for _, node := range c.Nodes {
		assert.Zero(t, strings.Compare(day+"new", node.Client().Pipeline([]string{"READONLY"}, []string{"GET", "b"})[1].Text))
	}
	harness.Await(t, "the old file's deletion", func() bool {
		_, err := os.Stat(files[0])
		return err != nil
	})
	aside := kept(t, old)
	assert.Equal(t, "1", aside.Do("GET", "stranded").Text)
	assert.Zero(t, strings.Compare(day, aside.Do("GET", "b").Text))
}

func TestAPrimaryThatIsCutOnlyFromItsReplicaGoesOnAndThatFallsTooFarBehind(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, "--cluster-replica-validity-factor", "1")
	old, replica, l := c.Nodes[0], c.Nodes[1], startLoad(t, c.Nodes...)
	l.awaitConfirmation(old)
	old.Front.Cut()
	replica.AwaitClusterInfo("cluster_eligible:no, it lags")
	l.awaitWrites(old)
	old.Kill()
	old.Front.Drop()
	old.Front.Mend()
	staysAReplica(t, replica)

	old.Restart()
	l.awaitWrites(old)
	awaitFollowing(t, replica, old)
	l.checkSurvival(old, isAny)
	assert.Empty(t, l.acknowledgedBy(replica))
	assert.Equal(t, "1", kept(t, replica).Do("EXISTS", "b").Text)
}

func TestAReplicaThatIsAwayForLongerThanTheBacklogLastsFallsBehind(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, "--cluster-replica-validity-factor", "1", "--repl-backlog-ttl", "1")
	primary := c.Nodes[0]
	primary.Front.Cut()
	primary.Front.Drop()
	primary.Client().AwaitInfo("repl_backlog_active", "0")
	awaitReply(t, primary, "SET", "b", "1")
	c.Nodes[1].AwaitClusterInfo("cluster_eligible:no, it lags")
}

func TestAHaltedReplicaDoesNotTakeOver(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1)
	old, replica := c.Nodes[0], c.Nodes[1]
	old.Front.Garble("SETBIT", "NOSUCH")
	awaitReply(t, old, "SETBIT", "b", "7", "1")
	replica.AwaitClusterInfo("cluster_eligible:no, its link has halted")
	old.Kill()
	staysAReplica(t, replica)
}

func TestARestartedPrimaryDoesNotOverwriteItsReplica(t *testing.T) {
	t.Parallel()
	for _, data := range []string{"no data", "older data"} {
		t.Run(data, func(t *testing.T) {
			t.Parallel()
			c, backup := newShard(t, 1, patient...), t.TempDir()
			old, primary := c.Nodes[0], c.Nodes[1]
			replicate(t, old, 1, "SET", "b", "older")
			require.NoError(t, os.CopyFS(backup, os.DirFS(old.Dir)))
			if data == "no data" {
				require.NoError(t, os.RemoveAll(filepath.Join(backup, "appendonlydir")))
			}
			replicate(t, old, 1, "SET", "b", "newer")
			old.Kill()
			old.Restart("--dir", backup)
			require.Error(t, old.Do("SET", "b", "lost").Err())
			assert.Equal(t, "newer", awaitReply(t, primary, "GET", "b").Text)
			awaitFollowing(t, old, primary)
			assert.Equal(t, "newer", old.Client().Pipeline([]string{"READONLY"}, []string{"GET", "b"})[1].Text)
		})
	}
}

func TestAWholeShardRestarts(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, patient...)
	primary, replica := c.Nodes[0], c.Nodes[1]
	restart := func(between func()) {
		replica.Kill()
		primary.Kill()
		between()
		primary.Restart()
		replica.Restart()
	}
	replicate(t, primary, 1, "SET", "b", "kept")
	restart(func() {})
	assert.Equal(t, "kept", awaitReply(t, primary, "GET", "b").Text)

	replicate(t, primary, 1, "SET", "b", "kept")
	replica.Client().AwaitInfo("aof_rewrite_in_progress", "0")
	restart(func() { require.NoError(t, os.RemoveAll(filepath.Join(primary.Dir, "appendonlydir"))) })
	assert.Equal(t, "kept", awaitReply(t, replica, "GET", "b").Text)
}

func TestAReplicaWithNoFailoverTakesOverOnlyWhenTold(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1)
	old, replica := c.Nodes[0], c.Nodes[1]
	replica.Must("CONFIG", "SET", "cluster-slave-no-failover", "yes")
	replicate(t, old, 1, "SET", "b", "kept")
	old.Kill()
	staysAReplica(t, replica)
	assert.Equal(t, "ERR Master is down or failed, please use CLUSTER FAILOVER FORCE", replica.Do("CLUSTER", "FAILOVER").Text)

	require.NoError(t, os.RemoveAll(filepath.Join(old.Dir, "appendonlydir")))
	old.Restart()
	staysAReplica(t, replica)
	assert.Contains(t, old.Do("GET", "b").Text, "CLUSTERDOWN This primary has restarted")
	replica.Must("CLUSTER", "FAILOVER", "FORCE")
	assert.Equal(t, "kept", awaitReply(t, replica, "GET", "b").Text)
}

func TestAPlannedFailoverLosesNothingAndCopiesNothing(t *testing.T) {
	t.Parallel()
	c := newShard(t, 2, patient...)
	old, l := c.Nodes[0], startLoad(t, c.Nodes...)
	assert.Equal(t, "ERR You should send CLUSTER FAILOVER to a replica", old.Do("CLUSTER", "FAILOVER").Text)
	assert.Equal(t, "ERR syntax error", c.Nodes[1].Do("CLUSTER", "FAILOVER", "NOW").Text)
	c.Nodes[1].Must("CONFIG", "SET", "cluster-replica-no-failover", "yes")
	old.Must("CONFIG", "RESETSTAT")
	for _, primary := range []*harness.Node{c.Nodes[1], c.Nodes[2], c.Nodes[0]} {
		blocked, listener := old.Client(), old.Client()
		listener.Do("SSUBSCRIBE", "b")
		require.NoError(t, blocked.Conn.Send([]string{"BLPOP", "{b}list", "0"}))
		old.Client().AwaitInfo("total_blocking_keys", "1")
		l.awaitWrites(old)
		primary.Must("CLUSTER", "FAILOVER")
		l.awaitWrites(primary)
		assert.Equal(t, "MOVED 3300 "+primary.Front.Addr, receive(t, blocked).Text)
		assert.Equal(t, []string{"sunsubscribe", "b", "0"}, receive(t, listener).Texts())
		for _, node := range c.Nodes {
			if node != primary {
				awaitFollowing(t, node, primary)
			}
		}
		assert.Equal(t, "0", primary.Client().Info("sync_full"))
		assert.NoDirExists(t, filepath.Join(old.Dir, "deposed"))
		old = primary
	}
	l.checkSurvival(old, isAny)
	assert.Empty(t, l.mishaps)
}

func TestAReplicaThatCannotCatchUpTakesOverOnlyByForce(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, patient...)
	old, primary, l := c.Nodes[0], c.Nodes[1], startLoad(t, c.Nodes...)
	l.awaitConfirmation(old)
	old.Front.Cut()
	primary.Must("CLUSTER", "FAILOVER")
	time.Sleep(time.Second)
	l.awaitWrites(old)
	primary.Must("CLUSTER", "FAILOVER", "FORCE")
	l.awaitWrites(primary)
	awaitFollowing(t, old, primary)
	l.checkSurvival(primary, isConfirmed)
	l.checkSuccession(old, primary)
	assert.DirExists(t, filepath.Join(old.Dir, "deposed"))
}

func TestATakeoverDoesNotWaitForTheTimeout(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, patient...)
	old, primary := c.Nodes[0], c.Nodes[1]
	replicate(t, old, 1, "SET", "b", "kept")
	old.Signal(syscall.SIGSTOP)
	primary.Must("CLUSTER", "FAILOVER", "TAKEOVER")
	assert.Equal(t, "kept", awaitReply(t, primary, "GET", "b").Text)
	old.Signal(syscall.SIGCONT)
	awaitFollowing(t, old, primary)
}

func TestTroubleInEtcdCausesNoFailover(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 1, Replicas: 1, EtcdMembers: 3, Args: []string{"--cluster-node-timeout", "4000"}})
	primary, replica, l := c.Nodes[0], c.Nodes[1], startLoad(t, c.Nodes...)
	before := etcdctl(t, c, "get", mapKey)
	l.awaitConfirmation(primary)

	leases := strings.Fields(etcdctl(t, c, "lease", "list"))[3:] // after "found 2 leases"
	require.NotEmpty(t, leases)
	for _, lease := range leases {
		etcdctl(t, c, "lease", "revoke", lease)
	}
	etcdctl(t, c, "compact", "--physical", etcdRevision(t, c))
	leader := c.Etcd.Leader()
	require.NotEqual(t, -1, leader)
	c.Etcd.Kill(leader)
	time.Sleep(5 * time.Second)
	l.awaitWrites(primary)

	c.Etcd.Kill((leader + 1) % 3)
	l.awaitRefusal(primary, "CLUSTERDOWN")
	primary.AwaitClusterInfo("cluster_state:fail")
	require.NoError(t, c.Etcd.Restart(leader))
	l.awaitWrites(primary)
	l.checkSurvival(primary, isAny)
	assert.Empty(t, l.acknowledgedBy(replica))
	// A member of etcd may take seconds more to answer reads.
	var after string
	harness.Await(t, "etcd to answer", func() bool {
		var err error
		after, err = c.Etcd.Ctl("get", mapKey, "--command-timeout", "1s")
		return err == nil
	})
	assert.Equal(t, before, strings.TrimSpace(after))
	harness.Await(t, "a planned failover", func() bool {
		return strings.Contains(replica.Do("CLUSTER", "FAILOVER").Text, "send CLUSTER FAILOVER to a replica")
	})
}

func TestAPrimaryThatDiesWhileEtcdIsDownIsReplacedAfterwards(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, "--cluster-replica-validity-factor", "1", "--cluster-allow-reads-when-down", "yes")
	old := c.Nodes[0]
	replicate(t, old, 1, "SET", "b", "kept")
	c.Etcd.Kill(0)
	old.AwaitClusterInfo("cluster_state:fail")
	assert.Contains(t, old.Do("SET", "b", "lost").Text, "CLUSTERDOWN")
	assert.Equal(t, "kept", old.Do("GET", "b").Text)
	old.Kill()
	require.NoError(t, c.Etcd.Restart(0))
	assert.Equal(t, "kept", awaitReply(t, c.Nodes[1], "GET", "b").Text)
}

func TestAFullEtcdIsNamedAndCausesNoFailover(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 1, Replicas: 1, EtcdArgs: []string{"--quota-backend-bytes", "1000000"}})
	primary := c.Nodes[0]
	replicate(t, primary, 1, "SET", "b", "kept")
	harness.Await(t, "a full etcd", func() bool {
		_, err := c.Etcd.Ctl("put", "ballast", strings.Repeat("x", 100_000))
		return err != nil
	})
	primary.AwaitClusterInfo("database space exceeded")
	assert.Contains(t, primary.Do("SET", "b", "lost").Text, "CLUSTERDOWN")
	etcdctl(t, c, "del", "ballast")
	etcdctl(t, c, "compact", "--physical", etcdRevision(t, c))
	etcdctl(t, c, "defrag")
	etcdctl(t, c, "alarm", "disarm")
	assert.Equal(t, "kept", awaitReply(t, primary, "GET", "b").Text)
}

func TestAPrimaryWhoseLastReplicaHasLeftNeedsNoEtcd(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1)
	primary := c.Nodes[0]
	c.Nodes[1].Must("CLUSTER", "RESET")
	harness.Await(t, "the end of its claim", func() bool { return etcdctl(t, c, "get", "--prefix", "/bitloom/default/shards/") == "" })
	time.Sleep(timeout / 4) // for etcd's answer to reach it
	primary.CutFromEtcd()
	time.Sleep(timeout)
	primary.Must("SET", "b", "1")
}

func TestReplicasGoByTheTimeoutThatThePrimaryHasNow(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1, patient...)
	old := c.Nodes[0]
	old.Must("CONFIG", "SET", "cluster-node-timeout", "2000")
	harness.Await(t, "the new claim", func() bool {
		return strings.Contains(etcdctl(t, c, "get", "--prefix", "/bitloom/default/shards/"), `"timeout":2000000000}`)
	})
	old.CutFromEtcd()
	awaitReply(t, c.Nodes[1], "SET", "b", "kept")
	assert.Contains(t, old.Do("SET", "b", "lost").Text, "CLUSTERDOWN")
}

func TestAnEmptiedEtcdStopsAShardWithReplicasUntilTheMapIsRepublished(t *testing.T) {
	t.Parallel()
	c := newShard(t, 1)
	primary := c.Nodes[0]
	replicate(t, primary, 1, "SET", "b", "kept")
	etcdctl(t, c, "del", "--prefix", "/bitloom/")
	primary.AwaitClusterInfo("cluster_state:fail")
	primary.Must("CLUSTER", "REPUBLISH")
	assert.Equal(t, "kept", awaitReply(t, primary, "GET", "b").Text)
	primary.Kill()
	assert.Equal(t, "kept", awaitReply(t, c.Nodes[1], "GET", "b").Text)
}

func TestAFailoverAbortsAMove(t *testing.T) {
	t.Parallel()
	for name, replica := range map[string]int{"of the source": 2, "of the target": 3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1, Relays: true, Args: patient})
			source, target := c.Nodes[0], c.Nodes[1]
			source.Must("SET", "b", "kept")
			release, outcome := holdAt(t, target.Front, "SEAL", source, target)
			c.Nodes[replica].Must("CLUSTER", "FAILOVER")
			assert.Contains(t, outcome(), "have not moved")
			release()
			c.Nodes[replica].Client().AwaitInfo("role", "master")

			if replica == 2 {
				source = c.Nodes[2]
			} else {
				target = c.Nodes[3]
			}
			assert.Equal(t, "kept", awaitReply(t, source, "GET", "b").Text)
			awaitReply(t, source, "CLUSTER", "MOVESLOTS", target.ID, "3300", "3300")
			assert.Equal(t, "kept", awaitReply(t, target, "GET", "b").Text)
		})
	}
}

func TestEitherEndOfAMoveMayDieAndBeReplaced(t *testing.T) {
	t.Parallel()
	for _, step := range []string{"SEAL", changeOfMap, "CATCHUP"} {
		for victim, name := range []string{"source", "target"} {
			t.Run(step+" "+name, func(t *testing.T) {
				t.Parallel()
				c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1, Relays: true})
				source, target, relay := c.Nodes[0], c.Nodes[1], c.Nodes[1].Front
				if step == changeOfMap {
					relay = source.ToEtcd[0]
				}
				c.Nodes[2+victim].AwaitClusterInfo("cluster_eligible:yes")
				fillSlot(t, source)
				replicate(t, source, 1, "SET", "b", "confirmed")
				want := source.Client().Contents()
				release, _ := holdAt(t, relay, step, source, target)
				c.Nodes[victim].Kill()
				c.Nodes[2+victim].Client().AwaitInfo("role", "master")
				release()
				c.Nodes[victim].Restart()

				owner := soleOwner(t, c.Nodes)
				assert.Equal(t, want, owner.Client().Contents())
				loser := 1 // the shard
				if step == "CATCHUP" {
					loser = 0
				}
				awaitNoKeys(t, c.Nodes[loser])
				awaitNoKeys(t, c.Nodes[2+loser])
			})
		}
	}
}

// soleOwner waits until one node serves the moving slot, and all others redirect there.
func soleOwner(t *testing.T, nodes []*harness.Node) *harness.Node {
	t.Helper()
	var at int
	harness.Await(t, "one owner", func() bool {
		at = slices.IndexFunc(nodes, func(node *harness.Node) bool { return node.Do("EXISTS", "b").Err() == nil })
		return at >= 0 && !slices.ContainsFunc(nodes, func(node *harness.Node) bool {
			return node != nodes[at] && node.Do("EXISTS", "b").Text != "MOVED 3300 "+nodes[at].Front.Addr
		})
	})
	return nodes[at]
}

func TestAPrimaryThatHasRestartedEmptyMovesNoSlot(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1, Args: []string{"--cluster-replica-no-failover", "yes"}})
	source, target, replica := c.Nodes[0], c.Nodes[1], c.Nodes[2]
	replicate(t, source, 1, "SET", "b", "kept")
	source.Kill()
	require.NoError(t, os.RemoveAll(filepath.Join(source.Dir, "appendonlydir")))
	source.Restart()
	harness.Await(t, "the refusal", func() bool {
		reply := moveSlot(source, target)
		require.Error(t, reply.Err())
		return strings.HasPrefix(reply.Text, "CLUSTERDOWN This primary has restarted")
	})
	replica.Must("CLUSTER", "FAILOVER", "FORCE")
	assert.Equal(t, "kept", awaitReply(t, replica, "GET", "b").Text)
}

func TestAServerOutsideTheClusterDoesNotStandInForATargetsReplica(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Replicas: 1})
	source, target := c.Nodes[0], c.Nodes[1]
	source.Must("SET", "b", "kept")
	host, port, _ := strings.Cut(target.Addr, ":")
	harness.Bitloom(t, "--replicaof", host, port).Connect(t, harness.RESP2).AwaitInfo("master_link_status", "up")
	c.Nodes[3].Kill()
	assert.Contains(t, moveSlot(source, target).Text, "only 0 of 1 replicas")
}
