package cluster

import (
	"context"
	"fmt"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
)

// A slotReader parses the slots that a command names.
type slotReader = func(*command.Call) (Slots, error)

func readSlot(a *command.Args) int {
	return int(a.IntIn(0, hashslot.Count-1, command.Error("ERR Invalid or out of range slot")))
}

func addOnce(a *command.Args, slots *Slots, slot int) {
	if slots.Has(slot) {
		a.Fail(command.Errorf("ERR Slot %d specified multiple times", slot))
	}
	slots.Add(slot)
}

func readSlots(c *command.Call) (slots Slots, err error) {
	for c.Args.More() {
		addOnce(&c.Args, &slots, readSlot(&c.Args))
	}
	return slots, c.Args.Done()
}

func readRanges(c *command.Call) (slots Slots, err error) {
	if c.Args.Len()%2 != 0 {
		return slots, c.ArityError()
	}
	for c.Args.More() {
		first, last := readSlot(&c.Args), readSlot(&c.Args)
		if first > last {
			c.Args.Fail(command.Errorf("ERR start slot number %d is greater than end slot number %d", first, last))
		}
		for slot := first; slot <= last && c.Args.Err() == nil; slot++ {
			addOnce(&c.Args, &slots, slot)
		}
	}
	return slots, c.Args.Done()
}

// ownShard returns the shard that this node is the primary of.
func (n *Node) ownShard(m *Map) (*Shard, error) {
	if _, shard := m.ShardOf(n.ID); shard != nil && shard.Primary == n.ID {
		return shard, nil
	}
	return nil, command.Error("ERR This node is a replica: send the command to a primary")
}

func (n *Node) addSlots(read slotReader) operation {
	return func(ctx context.Context, c *command.Call) error {
		slots, err := read(c)
		if err != nil {
			return err
		}
		return n.updateAndReply(ctx, c, func(m *Map) error {
			shard, err := n.ownShard(m)
			if err != nil {
				return err
			}
			// Without etcd a node starts with every slot, and scripts written for Redis still assign them.
			if assigned := m.Assigned(); n.etcd != nil {
				busy := slots.Common(&assigned)
				for slot := range busy.All {
					return command.Errorf("ERR Slot %d is already busy", slot)
				}
			}
			shard.Slots = shard.Slots.Union(&slots)
			return nil
		})
	}
}

func (n *Node) deleteSlots(read slotReader) operation {
	return func(ctx context.Context, c *command.Call) error {
		slots, err := read(c)
		if err != nil {
			return err
		}
		return n.updateAndReply(ctx, c, func(m *Map) error {
			assigned := m.Assigned()
			free := slots.Minus(&assigned)
			for slot := range free.All {
				return command.Errorf("ERR Slot %d is already unassigned", slot)
			}
			// Every node shares the map, so a slot that is taken from a live primary would lose its data.
			for _, shard := range m.Shards {
				if taken := slots.Common(&shard.Slots); shard.Primary != n.ID && n.Alive(shard.Primary) && taken.Len() > 0 {
					return command.Errorf("ERR Slots %.100s belong to node %s: send the command there", &taken, shard.Primary)
				}
				shard.Slots = shard.Slots.Minus(&slots)
			}
			return nil
		})
	}
}

func (n *Node) hasKeys() (has bool) {
	n.Store.WithAllShards(func(tx *keyspace.Tx) { has = tx.Databases().CountAll() > 0 })
	return has
}

func (n *Node) flushSlots(ctx context.Context, c *command.Call) error {
	if n.hasKeys() {
		return command.Error("ERR DB must be empty to perform CLUSTER FLUSHSLOTS.")
	}
	return n.updateAndReply(ctx, c, func(m *Map) error {
		if _, shard := m.ShardOf(n.ID); shard.Primary == n.ID {
			shard.Slots = Slots{}
		}
		return nil
	})
}

func (n *Node) setEpoch(ctx context.Context, c *command.Call) error {
	const maxEpoch = 1 << 53 // leaves room to grow
	epoch := c.Args.Int()
	if epoch < 0 || epoch > maxEpoch {
		c.Args.Fail(command.Errorf("ERR Invalid config epoch specified: %d", epoch))
	}
	if err := c.Args.Done(); err != nil {
		return err
	}
	return n.updateAndReply(ctx, c, func(m *Map) error {
		switch _, shard := m.ShardOf(n.ID); {
		case len(m.Members) > 1:
			return command.Error("ERR The user can assign a config epoch only when the node does not know any other node.")
		case shard.Epoch != 0:
			return command.Error("ERR Node config epoch is already non-zero")
		default:
			shard.Epoch, m.Epoch = epoch, max(m.Epoch, epoch)
			return nil
		}
	})
}

func (n *Node) bumpEpoch(ctx context.Context, c *command.Call) error {
	var outcome string
	err := n.Update(ctx, func(m *Map) error {
		if _, shard := m.ShardOf(n.ID); shard.Primary != n.ID || shard.Epoch != 0 && shard.Epoch == m.Epoch {
			outcome = fmt.Sprint("STILL ", shard.Epoch)
		} else {
			shard.Epoch = m.NextEpoch()
			outcome = fmt.Sprint("BUMPED ", shard.Epoch)
		}
		return nil
	})
	if err == nil {
		c.Reply.Status(outcome)
	}
	return err
}

func (n *Node) saveConfig(_ context.Context, c *command.Call) error {
	n.adopting.Lock()
	defer n.adopting.Unlock()
	err := n.save(n.View().Map)
	if err == nil {
		c.Reply.OK()
	}
	return err
}
