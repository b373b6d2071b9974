package cluster

import (
	"context"

	"github.com/bitloom/bitloom/internal/command"
)

// setSlot serves tools that were written for Redis. MIGRATING moves the whole slot, so they then find
// no keys to move, and NODE finds its work done.
func (n *Node) setSlot(_ context.Context, c *command.Call) error {
	var slots Slots
	a, slot := &c.Args, readSlot(&c.Args)
	slots.Add(slot)
	err := a.Err()
	switch {
	case err != nil:
	case !n.View().Leads:
		err = command.Error("ERR Please use SETSLOT only with masters.")
	case a.Len() == 1 && a.Word("STABLE"):
	case a.Len() == 2 && a.Word("IMPORTING"):
		err = n.checkImporting(slot, string(a.Bytes()))
	case a.Len() == 2 && a.Word("MIGRATING"):
		err = n.move(&slots, string(a.Bytes()))
	case a.Len() == 2 && a.Word("NODE"):
		err = n.assignSlot(slot, string(a.Bytes()))
	default:
		err = command.Error("ERR Invalid CLUSTER SETSLOT action or number of arguments. Try CLUSTER HELP")
	}
	if err == nil {
		c.Reply.OK()
	}
	return err
}

func (n *Node) checkImporting(slot int, source string) error {
	return n.verify(func(m *Map) error {
		if _, owner := m.Owner(slot); owner != nil && owner.Primary == n.ID {
			return command.Errorf("ERR I'm already the owner of hash slot %d", slot)
		}
		return checkPrimary(m, source)
	})
}

// assignSlot never parts a slot from its keys.
func (n *Node) assignSlot(slot int, node string) error {
	if _, owner := n.View().Owner(slot); owner != nil && owner.Primary == node {
		return nil
	}
	ctx, cancel := context.WithTimeout(n.moves.stopped, n.patience())
	defer cancel()
	return n.Update(ctx, func(m *Map) error {
		_, owner := m.Owner(slot)
		switch _, shard := m.ShardOf(node); {
		case shard == nil:
			return unknownNode(node)
		case shard.Primary != node:
			return checkPrimary(m, node)
		case owner == nil:
			shard.Slots.Add(slot)
		case owner != shard:
			return command.Errorf("ERR Hash slot %d belongs to node %s: send CLUSTER SETSLOT %[1]d MIGRATING there", slot, owner.Primary)
		}
		return nil
	})
}

// moveSlots is the quick way to move many, because it changes the map once.
func (n *Node) moveSlots(_ context.Context, c *command.Call) error {
	target := string(c.Args.Bytes())
	slots, err := readRanges(c)
	if err == nil {
		err = n.move(&slots, target)
	}
	if err == nil {
		c.Reply.OK()
	}
	return err
}
