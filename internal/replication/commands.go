package replication

import (
	"strconv"

	"github.com/bitloom/bitloom/internal/command"
)

// Family returns the commands of replication.
func (n *Node) Family() command.Family {
	const (
		admin = command.Admin | command.Alone
		syncs = admin | command.NoMulti
	)
	return command.Family{Group: "server", Commands: []command.Command{
		{Name: "replicaof", Arity: 3, Flags: admin, Run: n.replicaOf,
			Syntax: "host port", Summary: "Follows a primary or, given NO ONE, becomes one."},
		{Name: "slaveof", Arity: 3, Flags: admin, Run: n.replicaOf,
			Syntax: "host port", Summary: "Another name for REPLICAOF."},
		{Name: "failover", Arity: -1, Flags: admin | command.AllShards, Run: n.startFailover,
			Syntax: "[TO host port [FORCE]] [ABORT] [TIMEOUT milliseconds]", Summary: "Changes places with a replica, once that has every write."},
		{Name: "role", Arity: 1, Flags: command.Fast | command.Dangerous | command.NoScript, ACL: "admin", Run: n.role,
			Summary: "Says whether the server is a primary or a replica, and of whom."},
		{Name: "replconf", Arity: -1, Flags: command.Admin, Run: replConf,
			Syntax: "[option value [option value ...]]", Summary: "Tells a primary about the replica that is connecting."},
		{Name: "psync", Arity: -3, Flags: syncs, Run: n.psync,
			Syntax: "replicationid offset [FAILOVER]", Summary: "Makes the connection a replica's, resuming if it can."},
		{Name: "sync", Arity: 1, Flags: syncs, Run: n.sync,
			Summary: "Sends a snapshot, and then every write unless it is for `redis-cli --rdb`."},
	}}
}

// Waiting returns the commands that wait for writes to spread.
func (n *Node) Waiting() command.Family {
	const waits = command.Alone | command.Blocking
	return command.Family{Group: "generic", ACL: "connection", Commands: []command.Command{
		{Name: "wait", Arity: 3, Flags: waits, Run: n.wait,
			Syntax: "numreplicas timeout", Summary: "Waits until replicas have every write so far."},
		{Name: "waitaof", Arity: 4, Flags: waits, Run: n.waitAOF,
			Syntax: "numlocal numreplicas timeout", Summary: "Waits until every write so far is on this server's disk, or on replicas'."},
	}}
}

var roleStates = map[LinkState]string{Waiting: "connect", Connecting: "connecting", Copying: "sync", Up: "connected", Halted: "connect"}

func (n *Node) role(c *command.Call) error {
	s := n.Status()
	if link := s.Link; link != nil {
		if link.State != Up {
			s.Offset = -1
		}
		c.Reply.Array(5)
		c.Reply.BulkString("slave")
		c.Reply.BulkString(link.Primary.Host)
		c.Reply.Int(link.Primary.Port)
		c.Reply.BulkString(roleStates[link.State])
		c.Reply.Int64(s.Offset)
		return nil
	}
	online := s.online()
	c.Reply.Array(3)
	c.Reply.BulkString("master")
	c.Reply.Int64(s.Offset)
	c.Reply.Array(len(online))
	for _, r := range online {
		c.Reply.Array(3)
		c.Reply.BulkString(r.Address.Host)
		c.Reply.BulkString(strconv.Itoa(r.Address.Port))
		c.Reply.BulkString(strconv.FormatInt(r.Offset, 10))
	}
	return nil
}
