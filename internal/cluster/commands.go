package cluster

import (
	"context"
	"net"
	"strings"

	"github.com/bitloom/bitloom/internal/command"
)

const errDisabled command.Error = "ERR This instance has cluster support disabled"

// A Host is the connection of a session.
type Host interface {
	// Secure reports whether it uses TLS.
	Secure() bool
	LocalAddr() net.Addr
	Closed() bool
}

// Family returns CLUSTER. Outside cluster mode n is nil, and each subcommand says so.
func (n *Node) Family() command.Family {
	const (
		admin    = command.Admin
		usesKeys = command.NeedsData | command.LocksMoreKeys
	)
	return command.Family{Group: "cluster", Commands: []command.Command{
		{Name: "cluster", Arity: -2, Summary: "Reports on the cluster, or changes it.", Subcommands: n.ifEnabled([]command.Command{
			{Name: "info", Arity: 2, Run: n.info, Summary: "Says whether the cluster is up, and how large it is."},
			{Name: "myid", Arity: 2, Run: n.myID, Summary: "Returns this node's id."},
			{Name: "myshardid", Arity: 2, Run: n.myShardID, Summary: "Returns the id of this node's shard."},
			{Name: "nodes", Arity: 2, Flags: command.Alone, Run: n.nodes, Summary: "Lists the nodes, with their roles and slots."},
			{Name: "shards", Arity: 2, Run: n.shards, Summary: "Lists the shards, with their slots and nodes."},
			{Name: "slots", Arity: 2, Run: n.slots, Summary: "Lists the ranges of slots, with their nodes."},
			{Name: "replicas", Arity: 3, Flags: admin, Run: n.replicas, Syntax: "node-id", Summary: "Lists a primary's replicas."},
			{Name: "slaves", Arity: 3, Flags: admin, Run: n.replicas, Syntax: "node-id", Summary: "Another name for CLUSTER REPLICAS."},
			{Name: "links", Arity: 2, Run: links, Summary: "Returns an empty list, since there is no cluster bus."},
			{Name: "count-failure-reports", Arity: 3, Flags: admin, Run: n.countFailureReports,
				Syntax: "node-id", Summary: "Returns 1 if a node is out of touch with etcd, and otherwise 0."},

			{Name: "keyslot", Arity: 3, Run: keySlot, Syntax: "key", Summary: "Returns a key's slot."},
			{Name: "countkeysinslot", Arity: 3, Flags: usesKeys, Run: countKeysInSlot, Syntax: "slot", Summary: "Counts this node's keys in a slot."},
			{Name: "getkeysinslot", Arity: 4, Flags: usesKeys, Run: getKeysInSlot, Syntax: "slot count", Summary: "Lists this node's keys in a slot."},
			{Name: "slot-stats", Arity: -4, Flags: command.NeedsData | command.Alone | command.AllShardsInTransaction, Run: n.slotStats,
				Syntax: "SLOTSRANGE first last|ORDERBY key-count [LIMIT count] [ASC|DESC]", Summary: "Counts the keys in each of this node's slots."},

			{Name: "addslots", Arity: -3, Flags: admin, Run: n.administer(n.addSlots(readSlots)),
				Syntax: "slot [slot ...]", Summary: "Takes slots that have no owner."},
			{Name: "addslotsrange", Arity: -4, Flags: admin, Run: n.administer(n.addSlots(readRanges)),
				Syntax: "first last [first last ...]", Summary: "Takes ranges of slots that have no owner."},
			{Name: "delslots", Arity: -3, Flags: admin, Run: n.administer(n.deleteSlots(readSlots)),
				Syntax: "slot [slot ...]", Summary: "Leaves slots without an owner."},
			{Name: "delslotsrange", Arity: -4, Flags: admin, Run: n.administer(n.deleteSlots(readRanges)),
				Syntax: "first last [first last ...]", Summary: "Leaves ranges of slots without an owner."},
			{Name: "flushslots", Arity: 2, Flags: admin, Run: n.administer(n.flushSlots), Summary: "Gives up all the slots of an empty node."},
			{Name: "setslot", Arity: -4, Flags: admin, Run: n.administer(n.setSlot), Syntax: "slot IMPORTING node-id|MIGRATING node-id|NODE node-id|STABLE",
				Summary: "With MIGRATING, moves a slot and its keys to another primary."},
			{Name: "moveslots", Arity: -5, Flags: admin, Run: n.administer(n.moveSlots),
				Syntax: "node-id first last [first last ...]", Summary: "Moves ranges of slots and their keys to another primary, all or none."},
			{Name: "set-config-epoch", Arity: 3, Flags: admin, Run: n.administer(n.setEpoch), Syntax: "epoch", Summary: "Gives a new node its epoch."},
			{Name: "bumpepoch", Arity: 2, Flags: admin, Run: n.administer(n.bumpEpoch), Summary: "Gives this node's shard the highest epoch."},

			{Name: "meet", Arity: -4, Flags: admin, Run: n.administer(n.meet),
				Syntax: "host port [bus-port]", Summary: "Makes this node and another members of the cluster in etcd."},
			{Name: "replicate", Arity: 3, Flags: admin, Run: n.administer(n.replicate), Syntax: "node-id", Summary: "Makes this node a replica."},
			{Name: "failover", Arity: -2, Flags: admin, Run: n.administer(n.failover), Syntax: "[FORCE|TAKEOVER]", Summary: "Makes this replica its shard's primary."},
			{Name: "follow", Arity: -4, Flags: admin, Run: n.administer(n.followSource), Syntax: "<host port first last [first last ...]|NO ONE>",
				Summary: "Takes slots and copies them from a primary of another cluster, or ends that for all nodes."},
			{Name: "forget", Arity: 3, Flags: admin, Run: n.administer(n.forget), Syntax: "node-id", Summary: "Takes a node out of the cluster."},
			{Name: "republish", Arity: 2, Flags: admin, Run: n.administer(n.republish),
				Summary: "Puts this node's map back into an etcd that has lost it, or was restored."},
			{Name: "reset", Arity: -2, Flags: admin, Run: n.administer(n.reset), Syntax: "[HARD|SOFT]", Summary: "Makes the node leave its cluster and give up its slots."},
			{Name: "saveconfig", Arity: 2, Flags: admin, Run: n.administer(n.saveConfig), Summary: "Writes the node's id and map to its directory."},

			{Name: "join", Arity: 3, Flags: admin, Run: n.administer(n.joinOnRequest), Syntax: "node-id", Summary: "Between nodes: the other end of MEET."},
			{Name: "peer", Arity: 3, Flags: admin, Run: n.peer, Syntax: "node-id", Summary: "Between nodes: fails unless this is that node."},
			{Name: "feed", Arity: 4, Flags: admin, Run: n.administer(n.feed),
				Syntax: "primary-id replica-id", Summary: "Between nodes: fails unless this is that replica's primary, and may serve."},
			{Name: "count", Arity: -5, Flags: admin | command.NoMulti, Run: func(c *command.Call) error { return n.CountParts(c) },
				Syntax: "parts command [arg ...]", Summary: "Between nodes: runs BM.ACROSS on those of some parts that are here."},
			{Name: "import", Arity: 6, Flags: admin, Run: n.administer(n.importSlots),
				Syntax: "node-id term version slots", Summary: "Between nodes: lets this connection fill slots that are moving in."},
			{Name: "seal", Arity: 3, Flags: admin, Run: n.administer(n.seal),
				Syntax: "timeout", Summary: "Between nodes: waits until the log and the replicas have those slots."},
			{Name: "catchup", Arity: 3, Flags: admin, Run: n.administer(n.catchUp), Syntax: "version", Summary: "Between nodes: waits for a version of the map."},
			{Name: "deliver", Arity: 4, Flags: admin, Run: n.deliver, Syntax: "channel message", Summary: "Between nodes: publishes on this one only."},
		})},
	}}
}

// Connection returns the commands that change how a connection is routed. Here too, n may be nil.
func (n *Node) Connection() command.Family {
	return command.Family{Group: "cluster", ACL: "connection", Flags: command.Fast, Commands: append([]command.Command{
		{Name: "readonly", Arity: 1, Flags: command.Alone, Run: readReplicas(true),
			Summary: "Lets a replica serve this connection's reads, in a cluster or after CLIENT CAPA redirect."},
		{Name: "readwrite", Arity: 1, Flags: command.Alone, Run: readReplicas(false), Summary: "Undoes READONLY."},
	}, n.ifEnabled([]command.Command{
		{Name: "asking", Arity: 1, Run: asking, Summary: "Does nothing, since no reply is ever ASK."},
	})...)}
}

type handler = func(*command.Call) error

func (n *Node) ifEnabled(commands []command.Command) []command.Command {
	if n == nil {
		for i := range commands {
			commands[i].Run = func(*command.Call) error { return errDisabled }
		}
	}
	return commands
}

// An operation is the handler of a command that may wait for etcd or for another node.
type operation = func(context.Context, *command.Call) error

// administer runs an operation with a deadline and with no shard held.
func (n *Node) administer(run operation) handler {
	return func(c *command.Call) error {
		if c.Session.InTransaction() {
			return command.Errorf("ERR CLUSTER %s is not allowed inside a transaction", strings.ToUpper(c.Command.Name))
		}
		if !n.loaded.Load() {
			return command.ErrLoading
		}
		ctx, cancel := context.WithTimeout(context.Background(), n.patience())
		defer cancel()
		return run(ctx, c)
	}
}

// updateAndReply is the end of most operations.
func (n *Node) updateAndReply(ctx context.Context, c *command.Call, change func(*Map) error) error {
	err := n.Update(ctx, change)
	if err == nil {
		c.Reply.OK()
	}
	return err
}

func readReplicas(on bool) handler {
	return func(c *command.Call) error {
		switch {
		case c.Settings().ClusterEnabled:
			c.Session.ReadsReplicas = on
		case c.Session.Redirected == 0: // as in Redis, unless the client takes redirections
			return errDisabled
		case on:
			c.Session.Redirected = command.Write
		default:
			c.Session.Redirected = command.Write | command.ReadOnly
		}
		c.Reply.OK()
		return nil
	}
}

func asking(c *command.Call) error {
	c.Reply.OK()
	return nil
}
