package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/replication"
)

func readMeeting(c *command.Call) (config.Address, error) {
	if c.Args.Len() > 3 {
		return config.Address{}, c.SubcommandError()
	}
	host, portText := string(c.Args.Bytes()), c.Args.Bytes()
	port, isNumber := resp.ParseInt(portText)
	if !isNumber {
		return config.Address{}, command.Errorf("ERR Invalid base port specified: %s", command.Excerpt(portText))
	}
	for _, bus := range c.Args.Rest() {
		if _, isNumber := resp.ParseInt(bus); !isNumber {
			return config.Address{}, command.Errorf("ERR Invalid bus port specified: %s", command.Excerpt(bus))
		}
	}
	if !config.IsHost(host) || port <= 0 || port > math.MaxUint16 {
		return config.Address{}, command.Errorf("ERR Invalid node address specified: %s:%d", command.Excerpt([]byte(host)), port)
	}
	return config.Address{Host: host, Port: int(port)}, nil
}

// meet has the other node join, and then joins itself. Unlike Redis, it replies when both have.
func (n *Node) meet(ctx context.Context, c *command.Call) error {
	address, err := readMeeting(c)
	if err != nil {
		return err
	}
	if err := n.Refresh(ctx); err != nil {
		return err
	}
	conn, err := n.dial(ctx, address)
	if err != nil {
		return fmt.Errorf("cannot meet %s: %w", address, err)
	}
	defer conn.Close()
	if err := n.join(ctx, conn.LocalAddr(), func() error { return n.ask(ctx, conn, "CLUSTER", "JOIN", n.ID) }); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

// joinOnRequest is the other end of meet.
func (n *Node) joinOnRequest(ctx context.Context, c *command.Call) error {
	nodes, err := n.present(ctx)
	if err != nil {
		return err
	} else if nodes[string(c.Args.Bytes())] == nil {
		return command.Error("ERR The two nodes do not have the same cluster-etcd and cluster-name")
	}
	if err := n.join(ctx, c.Session.Host.(Host).LocalAddr(), func() error { return nil }); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

// join merges the node's own map into the shared one, unless it is a member already. It calls
// invite once it knows of no obstacle. The node is reached at local, unless the settings say otherwise.
func (n *Node) join(ctx context.Context, local net.Addr, invite func() error) error {
	shared, _, err := n.refresh(ctx)
	if err != nil {
		return err
	}
	if own := n.View(); !own.Shared() {
		n.attendance.host.Store(new(hostOf(local)))
		if err := cmp.Or(n.checkOnlyHolder(ctx), n.checkJoin(own, shared)); err != nil {
			return err
		}
	}
	if err := n.checkIn(ctx); err != nil {
		return err
	}
	if err := invite(); err != nil {
		return err
	}
	n.joining.Lock()
	defer n.joining.Unlock()
	own := n.View()
	return n.updateShared(ctx, nil, func(m *Map) error {
		if _, member := m.Members[n.ID]; member || own.Shared() {
			return nil
		}
		if err := checkFree(&own.Shard.Slots, m); err != nil {
			return err
		}
		shard := &Shard{Primary: n.ID, Slots: own.Shard.Slots, Epoch: max(own.Shard.Epoch, m.Epoch+1)}
		m.Members[n.ID], m.Shards[own.ShardID] = n.address(), shard
		m.Epoch, m.Version = shard.Epoch, max(m.Version, own.Version)
		return nil
	})
}

// checkJoin refuses a node with keys that no client could reach afterwards.
func (n *Node) checkJoin(own *View, shared *Map) error {
	if !own.covered {
		for slot, keys := range countBySlot(&n.Store.NewLocker().Tx) {
			if keys > 0 && !own.Shard.Slots.Has(slot) {
				return command.Errorf("ERR Node %s has keys in slot %d, which is not its own: empty it first", n.ID, slot)
			}
		}
	}
	if shared == nil {
		return nil
	}
	return checkFree(&own.Shard.Slots, shared)
}

func checkFree(slots *Slots, m *Map) error {
	for _, shard := range m.Shards {
		if taken := slots.Common(&shard.Slots); taken.Len() > 0 {
			return command.Errorf("ERR Slots %.100s already belong to %s in the cluster of this cluster-name",
				&taken, m.Members[shard.Primary].Address(false))
		}
	}
	return nil
}

// leaveShard takes a node out of its shard. The first replica succeeds a primary.
func (m *Map) leaveShard(node string) {
	id, shard := m.ShardOf(node)
	if shard.Primary == node && len(shard.Replicas) == 0 {
		delete(m.Shards, id)
		return
	} else if shard.Primary == node {
		m.Promote(shard.Replicas[0])
	}
	shard.Replicas = slices.DeleteFunc(shard.Replicas, func(replica string) bool { return replica == node })
}

func (m *Map) remove(node string) {
	m.leaveShard(node)
	delete(m.Members, node)
}

func (n *Node) replicate(ctx context.Context, c *command.Call) error {
	primary := string(c.Args.Bytes())
	err := n.Update(ctx, func(m *Map) error {
		_, own := m.ShardOf(n.ID)
		switch _, target := m.ShardOf(primary); {
		case target == nil:
			return unknownNode(primary)
		case primary == n.ID:
			return command.Error("ERR Can't replicate myself")
		case target.Primary != primary:
			return command.Error("ERR I can only replicate a master, not a replica.")
		case own.Primary == n.ID && (own.Slots.Len() > 0 || n.hasKeys()):
			return command.Error("ERR To set a master the node must be empty and without assigned slots.")
		case own != target:
			m.leaveShard(n.ID)
			target.Replicas = append(target.Replicas, n.ID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	n.resumeIfHalted()
	c.Reply.OK()
	return nil
}

// resumeIfHalted stands in for REPLICAOF, which is how a halted link is told to try again.
func (n *Node) resumeIfHalted() {
	n.adopting.Lock()
	defer n.adopting.Unlock()
	if link := n.Replication.Status().Link; link != nil && link.State == replication.Halted {
		n.relink()
	}
}

// forget succeeds for a node that is gone already, because tools send it to every node.
func (n *Node) forget(ctx context.Context, c *command.Call) error {
	id := string(c.Args.Bytes())
	if !isID(id) {
		return unknownNode(id)
	}
	return n.updateAndReply(ctx, c, func(m *Map) error {
		_, shard := m.ShardOf(id)
		switch {
		case shard == nil:
			return nil
		case id == n.ID:
			return command.Error("ERR I tried hard but I can't forget myself...")
		case shard.Primary == id && slices.Contains(shard.Replicas, n.ID):
			return command.Error("ERR Can't forget my master!")
		case shard.Primary == id && shard.Slots.Len() > 0 && (n.Alive(id) || len(shard.Replicas) > 0):
			return command.Errorf("ERR Node %s still has slots: move them, or fail over to a replica", id)
		}
		m.remove(id)
		return nil
	})
}

// reset treats HARD as SOFT: no other node remembers the id, so there is no need for a new one.
func (n *Node) reset(ctx context.Context, c *command.Call) error {
	if c.Args.Len() > 1 {
		return c.SubcommandError()
	}
	_ = c.Args.Word("HARD") || c.Args.Word("SOFT")
	if err := c.Args.Done(); err != nil {
		return err
	}
	err := n.Update(ctx, func(m *Map) error {
		switch _, shard := m.ShardOf(n.ID); {
		case shard.Primary == n.ID && !n.holdsCopy.Load() && n.hasKeys():
			return command.Error("ERR CLUSTER RESET can't be called with master nodes containing keys")
		case m.ID != "":
			m.remove(n.ID)
		case n.etcd != nil:
			shard.Slots, shard.Epoch, m.Epoch = Slots{}, 0, 0
		}
		return nil
	})
	if err != nil && !errors.Is(err, errLeft) {
		return err
	}
	if n.holdsCopy.Swap(false) {
		n.flush()
	}
	c.Reply.OK()
	return nil
}

func (n *Node) flush() {
	locker := n.Store.NewLocker()
	locker.Lock(n.Store.AllShards())
	defer locker.Unlock()
	locker.Begin(false, nil, nil)
	locker.Databases().Flush(0, 1)
	locker.End([][]byte{[]byte("FLUSHALL")})
}
