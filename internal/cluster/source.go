package cluster

import (
	"context"

	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/config"
)

// followSource is CLUSTER FOLLOW, with which a shard copies one of a Redis Cluster's.
func (n *Node) followSource(ctx context.Context, c *command.Call) error {
	if c.Args.Len() == 2 && c.Args.Word("NO") {
		if !c.Args.Word("ONE") {
			return command.ErrSyntax
		}
		return n.updateAndReply(ctx, c, dropSources)
	}
	source := config.Address{Host: string(c.Args.Bytes()), Port: int(c.Args.IntIn(1, 65535, command.Error("ERR Invalid port")))}
	slots, err := readRanges(c)
	if err != nil {
		return err
	}
	if !config.IsHost(source.Host) || slots.Len() == 0 {
		return command.ErrSyntax
	}
	return n.updateAndReply(ctx, c, func(m *Map) error {
		shard, err := n.ownShard(m)
		switch {
		case err != nil:
			return err
		case shard.Source != nil && shard.Slots == slots: // the source has failed over
		case shard.Slots.Len() > 0 || n.hasKeys():
			return command.Error("ERR To follow another cluster the node must be empty and without assigned slots.")
		default:
			if err := checkFree(&slots, m); err != nil {
				return err
			}
		}
		shard.Source, shard.Slots = &source, slots
		return nil
	})
}

// dropSources makes every shard take writes, all in one change.
func dropSources(m *Map) error {
	for _, shard := range m.Shards {
		shard.Source = nil
	}
	return nil
}
