package harness

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bitloom/bitloom/internal/base/hashslot"
)

// ClusterOptions say what NewCluster starts.
type ClusterOptions struct {
	Primaries int
	Replicas  int // of each primary
	// EtcdMembers is 1 by default.
	EtcdMembers int
	EtcdArgs    []string
	// Args are more flags for every node. They override a cluster-node-timeout of 2000.
	Args []string
	// Relays puts relays around each node.
	Relays bool
	// Prefix, if set, gives each node its Options.Prefix.
	Prefix func() []string
}

// A Cluster is a real etcd and Bitloom nodes, for one test.
type Cluster struct {
	Etcd *Etcd
	// Nodes has the primaries, and then a replica of each in turn.
	Nodes []*Node

	tb      testing.TB
	options ClusterOptions
}

// A Node is a server of a Cluster. Its Addr is its own, and stays the same across restarts.
type Node struct {
	*Process
	ID string
	// Front is at the address that the node announces, so it carries its replicas' links, other nodes and
	// redirected clients. ToEtcd has a relay to each member of etcd. Both need ClusterOptions.Relays.
	Front  *Relay
	ToEtcd []*Relay

	tb      testing.TB
	options Options
	killed  bool
}

// NewCluster returns once every slot is served and every replica's link is up. The primaries have equal
// ranges of slots, in order. If the test fails, it shows the nodes' logs.
func NewCluster(tb testing.TB, o ClusterOptions) *Cluster {
	tb.Helper()
	etcd, err := StartEtcd(tb.TempDir(), max(o.EtcdMembers, 1), o.EtcdArgs...)
	require.NoError(tb, err, "this test needs etcd and etcdctl")
	tb.Cleanup(etcd.Stop)
	c := &Cluster{Etcd: etcd, tb: tb, options: o}
	for i := range o.Primaries * (1 + o.Replicas) {
		node := c.StartNode()
		if i < o.Primaries {
			node.Must("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*hashslot.Count/o.Primaries), strconv.Itoa((i+1)*hashslot.Count/o.Primaries-1))
		}
		node.Meet(c.Nodes[0])
		if i >= o.Primaries {
			node.Must("CLUSTER", "REPLICATE", c.Nodes[i%o.Primaries].ID)
		}
	}
	for i, node := range c.Nodes {
		node.Must("CLUSTER", "NODES") // which reads the latest map
		node.AwaitClusterInfo("cluster_state:ok")
		if i >= o.Primaries {
			node.Client().AwaitInfo("master_link_status", "up")
		}
	}
	return c
}

// StartNode adds to Nodes a server that has met no other. It keeps a log in a directory of its own.
func (c *Cluster) StartNode(args ...string) *Node {
	c.tb.Helper()
	port, err := FreePort()
	require.NoError(c.tb, err)
	node, urls := &Node{tb: c.tb}, c.Etcd.URLs()
	base := []string{"--cluster-enabled", "yes", "--cluster-node-timeout", "2000", "--shutdown-timeout", "0"}
	if c.options.Relays {
		node.Front = NewRelay(c.tb, "127.0.0.1:"+port)
		base = append(base, "--cluster-announce-port", strings.TrimPrefix(node.Front.Addr, "127.0.0.1:"))
		for _, member := range c.Etcd.Members {
			relay := NewRelay(c.tb, member.Addr)
			node.ToEtcd, urls = append(node.ToEtcd, relay), strings.Replace(urls, member.Addr, relay.Addr, 1)
		}
	}
	node.options = BitloomOptions(c.tb, slices.Concat(base, []string{"--cluster-etcd", urls}, c.options.Args, args)...)
	node.options.Dir, node.options.Port = c.tb.TempDir(), port
	if c.options.Prefix != nil {
		node.options.Prefix = c.options.Prefix()
	}
	node.Restart()
	c.tb.Cleanup(node.finish)
	c.Nodes = append(c.Nodes, node)
	return node
}

// Addrs returns the nodes' own addresses.
func (c *Cluster) Addrs() (addrs []string) {
	for _, node := range c.Nodes {
		addrs = append(addrs, node.Addr)
	}
	return addrs
}

// Manage runs redis-cli --cluster, which must succeed, and returns what it printed.
func (c *Cluster) Manage(args ...string) string {
	c.tb.Helper()
	output, err := exec.CommandContext(c.tb.Context(), "redis-cli", slices.Concat([]string{"--cluster"}, args, []string{"--cluster-yes"})...).CombinedOutput()
	require.NoError(c.tb, err, "%s", output)
	return string(output)
}

// Restart runs a node that has been stopped or killed, with more flags for this run only, and reads its ID.
func (n *Node) Restart(args ...string) {
	n.tb.Helper()
	options := n.options
	options.Args = slices.Concat(options.Args, args)
	process, err := Start(options)
	require.NoError(n.tb, err)
	n.Process, n.killed = process, false
	n.ID = n.Do("CLUSTER", "MYID").Text
}

// Kill ends the node at once.
func (n *Node) Kill() {
	n.Signal(os.Kill)
	output, _ := n.Wait()
	n.killed = true
	n.tb.Logf("the log of %s, until it was killed:\n%s", n.Addr, output)
}

func (n *Node) finish() {
	if n.killed {
		return
	}
	n.Signal(syscall.SIGCONT)
	assert.NoError(n.tb, n.Stop()) //nolint:testifylint // the log below explains a failure
	if output, _ := n.Wait(); n.tb.Failed() {
		n.tb.Logf("the log of %s:\n%s", n.Addr, output)
	}
}

// Client opens a RESP2 connection that is closed when the test ends.
func (n *Node) Client() *Client { return n.Connect(n.tb, RESP2) }

// Do sends one command on a connection of its own.
func (n *Node) Do(args ...string) Reply {
	n.tb.Helper()
	conn, err := Dial(n.Addr, RESP2)
	require.NoError(n.tb, err)
	defer conn.Close()
	return NewClient(n.tb, conn).Do(args...)
}

// Must is Do for a command that must not fail.
func (n *Node) Must(args ...string) Reply {
	n.tb.Helper()
	reply := n.Do(args...)
	require.NoError(n.tb, reply.Err(), args)
	return reply
}

// Meet makes both nodes members.
func (n *Node) Meet(other *Node) {
	n.tb.Helper()
	host, port, _ := net.SplitHostPort(other.Addr)
	n.Must("CLUSTER", "MEET", host, port)
}

// AwaitClusterInfo returns once CLUSTER INFO contains text.
func (n *Node) AwaitClusterInfo(text string) {
	n.tb.Helper()
	Await(n.tb, text+" on "+n.Addr, func() bool { return strings.Contains(n.Do("CLUSTER", "INFO").Text, text) })
}

// CutFromEtcd cuts all of ToEtcd.
func (n *Node) CutFromEtcd() {
	for _, relay := range n.ToEtcd {
		relay.Cut()
	}
}

// MendEtcd undoes CutFromEtcd.
func (n *Node) MendEtcd() {
	for _, relay := range n.ToEtcd {
		relay.Mend()
	}
}
