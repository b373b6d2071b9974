//go:build cluster

package cluster

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/test/harness"
)

const mapKey = "/bitloom/default/map"

func freePort(t *testing.T) string {
	t.Helper()
	port, err := harness.FreePort()
	require.NoError(t, err)
	return port
}

func meet(node *harness.Node, addr string) string {
	host, port, _ := net.SplitHostPort(addr)
	return node.Do("CLUSTER", "MEET", host, port).Text
}

func etcdctl(t *testing.T, c *harness.Cluster, args ...string) string {
	t.Helper()
	output, err := c.Etcd.Ctl(args...)
	require.NoError(t, err)
	return strings.TrimSpace(output)
}

func etcdRevision(t *testing.T, c *harness.Cluster) string {
	t.Helper()
	_, revision, _ := strings.Cut(etcdctl(t, c, "get", "any", "-w", "fields"), `"Revision" : `)
	return strings.Fields(revision)[0]
}

func TestNodesCompactEtcdUnlessItHasAnotherProgramsKeys(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"/a", "/bitloom0"} { // on either side of the nodes' own
		t.Run(key, func(t *testing.T) {
			t.Parallel()
			c := harness.NewCluster(t, harness.ClusterOptions{Args: []string{"--cluster-node-timeout", "100"}})
			etcdctl(t, c, "put", key, "old")
			read := []string{"get", key, "--rev", etcdRevision(t, c)}
			node := c.StartNode()
			node.Meet(node)
			time.Sleep(3 * time.Second)
			assert.Contains(t, etcdctl(t, c, read...), "old")
			etcdctl(t, c, "del", key)
			harness.Await(t, "a compaction", func() bool {
				time.Sleep(200 * time.Millisecond)
				output, _ := c.Etcd.Ctl(read...)
				return strings.Contains(output, "has been compacted")
			})
		})
	}
}

func TestAMemberWithTheWrongEtcdSaysSoAndKeepsItsData(t *testing.T) {
	t.Parallel()
	c, foreign := harness.NewCluster(t, harness.ClusterOptions{Primaries: 1}), harness.NewCluster(t, harness.ClusterOptions{Primaries: 1})
	node := c.Nodes[0]
	node.Must("SET", "a", "kept")
	foreignMap := etcdctl(t, foreign, "get", mapKey)
	for message, args := range map[string][]string{
		"connection refused":                      {"--cluster-etcd", "http://127.0.0.1:" + freePort(t)},
		"etcd holds another cluster of this name": {"--cluster-etcd", foreign.Etcd.URLs()},
		"etcd has no map of this cluster":         {"--cluster-name", "misspelled"},
	} {
		require.NoError(t, node.Stop())
		node.Restart(args...)
		node.AwaitClusterInfo(message)
		assert.Regexp(t, "^CLUSTERDOWN .*"+message, node.Do("GET", "a").Text)
		assert.Regexp(t, "^CLUSTERDOWN .*"+message, node.Do("FLUSHALL").Text)
	}
	assert.Equal(t, foreignMap, etcdctl(t, foreign, "get", mapKey))
	require.NoError(t, node.Stop())
	_, err := startIn(t, node.Dir, enabled...)
	require.ErrorContains(t, err, "set cluster-etcd")

	node.Restart()
	harness.Await(t, "the data", func() bool { return node.Do("GET", "a").Text == "kept" })
}

func TestMeetingTheWrongNodeChangesNothing(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 1})
	member, node := c.Nodes[0], c.StartNode()
	before := etcdctl(t, c, "get", mapKey)
	assert.Contains(t, meet(node, "127.0.0.1:"+freePort(t)), "connection refused")
	assert.Contains(t, meet(node, harness.Bitloom(t).Addr), "cluster support disabled")
	assert.Contains(t, meet(node, harness.Bitloom(t, enabled...).Addr), "has no cluster-etcd")
	assert.Contains(t, meet(node, c.StartNode("--cluster-name", "other").Addr), "not have the same cluster-etcd and cluster-name")
	assert.Contains(t, meet(node, harness.Bitloom(t, "--requirepass", "secret").Addr), "masterauth")
	dir := t.TempDir()
	withoutFiles := []string{"--dir", dir, "--appendonly", "no", "--save", ""}
	assert.Contains(t, meet(c.StartNode(withoutFiles...), c.StartNode(withoutFiles...).Addr), "each node needs a directory of its own")

	node.Must("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
	node.Must("SET", "a", "kept")
	assert.Contains(t, meet(node, member.Addr), "already belong to "+member.Addr)
	assert.Contains(t, meet(member, node.Addr), "already belong to "+member.Addr)
	node.Must("CLUSTER", "DELSLOTSRANGE", "0", "16383")
	assert.Contains(t, meet(node, member.Addr), "has keys in slot 15495")
	assert.Equal(t, "1", node.Must("DBSIZE").Text)
	assert.Equal(t, before, etcdctl(t, c, "get", mapKey))
}

func TestAServerThatWasAloneBringsItsDataIntoACluster(t *testing.T) {
	t.Parallel()
	c, dir := harness.NewCluster(t, harness.ClusterOptions{}), t.TempDir()
	alone, err := startIn(t, dir, enabled...)
	require.NoError(t, err)
	alone.Connect(t, harness.RESP2).Do("SET", "a", "kept")
	require.NoError(t, alone.Stop())
	old, added := c.StartNode("--dir", dir), c.StartNode()
	c.Manage("add-node", added.Addr, old.Addr)
	assert.Equal(t, "kept", old.Do("GET", "a").Text)
	assert.Equal(t, "MOVED 15495 "+old.Addr, added.Do("GET", "a").Text)
}

func TestWithoutAQuorumShardsWithNoReplicaServeAndNothingChanges(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, EtcdMembers: 2})
	node := c.Nodes[0]
	c.Etcd.Kill(1)
	node.AwaitClusterInfo("has no quorum")
	node.Must("SET", "b", "kept")
	assert.Regexp(t, "^ERR .*etcd at ", node.Do("CLUSTER", "DELSLOTS", "3300").Text)
	require.NoError(t, c.Etcd.Restart(1))
	node.AwaitClusterInfo("cluster_etcd:ok")
	assert.Equal(t, "kept", node.Do("GET", "b").Text)
	harness.Await(t, "a change", func() bool { // a member of etcd may take seconds more to answer reads
		node.Do("CLUSTER", "DELSLOTS", "1")
		return strings.Contains(c.Nodes[1].Do("CLUSTER", "INFO").Text, "cluster_slots_assigned:16383")
	})
}

func TestARestoredOrEmptiedEtcdIsRefusedUntilTheMapIsRepublished(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2})
	first, second := c.Nodes[0], c.Nodes[1]
	data, backup := c.Etcd.Members[0].Dir, filepath.Join(t.TempDir(), "backup")
	c.Etcd.Kill(0)
	require.NoError(t, os.CopyFS(backup, os.DirFS(data)))
	require.NoError(t, c.Etcd.Restart(0))
	require.NoError(t, c.Etcd.AwaitQuorum())
	first.Must("CLUSTER", "DELSLOTS", "3300")
	second.Must("CLUSTER", "ADDSLOTS", "3300")
	second.Must("SET", "b", "kept")
	assert.Contains(t, second.Do("CLUSTER", "REPUBLISH").Text, "not older")
	first.Must("CLUSTER", "NODES")

	for _, loss := range []struct{ message, from string }{{"as after a restore", backup}, {"etcd has no map", t.TempDir()}} {
		c.Etcd.Kill(0)
		require.NoError(t, os.RemoveAll(data))
		require.NoError(t, os.CopyFS(data, os.DirFS(loss.from)))
		require.NoError(t, c.Etcd.Restart(0))
		require.NoError(t, first.Stop())
		first.Restart()
		first.AwaitClusterInfo(loss.message)
		second.AwaitClusterInfo(loss.message)
		assert.Contains(t, first.Do("SET", "b", "lost").Text, "CLUSTERDOWN")
		assert.Contains(t, second.Do("CLUSTER", "DELSLOTS", "3300").Text, loss.message)
		assert.Equal(t, "kept", second.Do("GET", "b").Text)

		second.Must("CLUSTER", "REPUBLISH")
		harness.Await(t, "the redirection", func() bool { return first.Do("GET", "b").Text == "MOVED 3300 "+second.Addr })
		awaitReply(t, first, "GET", "c") // a restarted primary changes the map before it serves
		second.Must("CLUSTER", "NODES")
	}
}

func TestTheLatestMapCanBeRepublishedOverTheOneBefore(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2, Relays: true})
	ahead, behind := c.Nodes[0], c.Nodes[1]
	behind.CutFromEtcd()
	ahead.Must("CLUSTER", "DELSLOTS", "1")
	etcdctl(t, c, "del", mapKey)
	etcdctl(t, c, "compact", "--physical", etcdRevision(t, c))
	behind.ToEtcd[0].Drop()
	behind.MendEtcd()
	awaitReply(t, behind, "CLUSTER", "REPUBLISH") // which gives both the same version
	ahead.AwaitClusterInfo("as after a restore")
	ahead.Must("CLUSTER", "REPUBLISH")
	behind.AwaitClusterInfo("cluster_slots_assigned:16383")
}

func TestAReplicaDoesNotCopyAStrangerAtItsPrimarysAddress(t *testing.T) {
	t.Parallel()
	c := harness.NewCluster(t, harness.ClusterOptions{Primaries: 1, Replicas: 1, Args: []string{"--cluster-node-timeout", "600000"}})
	primary, replica := c.Nodes[0], c.Nodes[1].Client()
	primary.Client().Pipeline([]string{"SET", "a", "kept"}, []string{"WAIT", "1", "0"})
	primary.Kill()
	primary.Restart("--dir", t.TempDir())
	harness.Await(t, "the refusal", func() bool { return strings.Contains(replica.Do("INFO").Text, "This is node "+primary.ID) })
	assert.Equal(t, "1", replica.Do("DBSIZE").Text)
}

func TestACopyOfADirectoryDoesNotBecomeTheNodeUntilThatHasStopped(t *testing.T) {
	t.Parallel()
	c, dir := harness.NewCluster(t, harness.ClusterOptions{Primaries: 2}), t.TempDir()
	original := c.Nodes[0]
	original.Must("SET", "b", "kept")
	require.NoError(t, os.CopyFS(dir, os.DirFS(original.Dir)))
	original.Must("CONFIG", "SET", "cluster-announce-hostname", "first.example")
	harness.Await(t, "the new name", func() bool { return strings.Contains(c.Nodes[1].Do("CLUSTER", "NODES").Text, ",first.example") })

	twin := c.StartNode("--dir", dir)
	twin.AwaitClusterInfo("the server at " + original.Addr + " has this node's id")
	assert.Contains(t, twin.Do("SET", "b", "lost").Text, "CLUSTERDOWN")
	require.NoError(t, original.Stop())
	harness.Await(t, "the new address", func() bool { return c.Nodes[1].Do("GET", "b").Text == "MOVED 3300 "+twin.Addr })
	assert.Equal(t, "kept", twin.Do("GET", "b").Text)
}

func TestTLSAndPasswordsTowardsEtcdAndBetweenNodes(t *testing.T) {
	t.Parallel()
	file := func(contents []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, contents, 0o600))
		return path
	}
	pair := harness.SelfSigned(t, "127.0.0.1")
	certificate, _, _ := bytes.Cut(pair, []byte("-----BEGIN PRIVATE"))
	pem, authority, stranger := file(pair), file(certificate), file(harness.SelfSigned(t, "127.0.0.1"))
	c := harness.NewCluster(t, harness.ClusterOptions{
		EtcdArgs: []string{"--cert-file", pem, "--key-file", pem, "--trusted-ca-file", authority, "--client-cert-auth", "--bcrypt-cost", "4"},
		Args: strings.Fields(strings.ReplaceAll(`--cluster-etcd-ca-cert-file PEM --cluster-etcd-cert-file PEM --cluster-etcd-key-file PEM
			--cluster-etcd-user bitloom --cluster-etcd-password opensesame
			--tls-cluster yes --tls-cert-file PEM --tls-key-file PEM --tls-ca-cert-file PEM --masteruser node --masterauth between
			--user node on >between +psync +replconf +ping +cluster`, "PEM", pem)),
	})
	for _, args := range []string{
		"user add root:root", "user grant-role root root", "user add bitloom:opensesame", "role add bitloom",
		"role grant-permission bitloom --prefix readwrite /bitloom/", "user grant-role bitloom bitloom", "auth enable",
	} {
		etcdctl(t, c, strings.Fields(args)...)
	}
	ports := []string{freePort(t), freePort(t)}
	primary, replica := c.StartNode("--tls-port", ports[0]), c.StartNode("--tls-port", ports[1])
	primary.Must("CLUSTER", "ADDSLOTSRANGE", "0", "16383")
	c.Manage("add-node", "127.0.0.1:"+ports[1], "127.0.0.1:"+ports[0], "--cluster-slave", "--tls", "--cert", pem, "--key", pem, "--cacert", pem)
	listener := replica.Client()
	listener.AwaitInfo("master_link_status", "up")
	assert.Equal(t, ports[0], listener.Info("master_port"))
	assert.Contains(t, primary.Do("CLIENT", "LIST", "TYPE", "replica").Text, "user=node")
	listener.Do("SUBSCRIBE", "news")
	primary.Must("PUBLISH", "news", "hello")
	assert.Equal(t, "hello", receive(t, listener).Texts()[2])

	assert.Equal(t, "MOVED 15495 "+primary.Addr, replica.Do("GET", "a").Text)
	secure, err := exec.Command("redis-cli", "-p", ports[1], "--tls", "--cert", pem, "--key", pem, "--cacert", pem, "GET", "a").Output()
	require.NoError(t, err)
	assert.Contains(t, string(secure), "MOVED 15495 127.0.0.1:"+ports[0])

	wrongPassword := c.StartNode("--cluster-etcd-password", "guess")
	c.StartNode("--cluster-etcd-ca-cert-file", stranger).AwaitClusterInfo("certificate")
	wrongPassword.AwaitClusterInfo("authentication failed")

	// etcd forgets its tokens when it restarts.
	c.Etcd.Kill(0)
	require.NoError(t, c.Etcd.Restart(0))
	harness.Await(t, "a new login", func() bool { return primary.Do("CLUSTER", "BUMPEPOCH").Err() == nil })
}

func TestTheScriptStartsAClusterAndKeepsItsData(t *testing.T) {
	t.Parallel()
	var ports []string
	for range 8 {
		ports = append(ports, freePort(t))
	}
	dir := t.TempDir()
	for _, want := range []string{"1", "2"} {
		script := exec.Command("../../examples/cluster/run.sh", harness.BitloomOptions(t).Path, dir)
		script.Env, script.Stderr = append(os.Environ(), "PORTS="+strings.Join(ports, " ")), t.Output()
		output, err := script.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, script.Start())
		for lines := bufio.NewScanner(output); !strings.Contains(lines.Text(), "The cluster is up"); {
			require.True(t, lines.Scan(), "the script has ended")
		}
		harness.Await(t, "a write", func() bool {
			reply, _ := exec.Command("redis-cli", "-c", "-p", ports[0], "INCR", "runs").Output()
			return strings.TrimSpace(string(reply)) == want
		})
		require.NoError(t, script.Process.Signal(syscall.SIGTERM))
		_, _ = io.Copy(io.Discard, output)
		require.NoError(t, script.Wait())
	}
}
