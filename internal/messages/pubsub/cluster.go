package pubsub

import "github.com/bitloom/bitloom/internal/net/resp"

// A Cluster is the other nodes, as a Hub sees them.
type Cluster interface {
	// Spread sends a message on to the other nodes. It copies what it keeps.
	Spread(channel, payload []byte)
	// Serves reports whether a shard channel's slot is on this node.
	Serves(shardChannel []byte) bool
}

// Deliver sends this server's subscribers a message that another node has spread, and counts them.
func (h *Hub) Deliver(channel, payload []byte) int { return h.publish(Channel, channel, payload) }

// DropShardChannels unsubscribes everyone from all shard channels but those to keep, and tells
// them, so that they subscribe on the new owner. Each Subscriber learns of it in Settle.
func (h *Hub) DropShardChannels(keep func(channel []byte) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for name, subscribers := range h.subscribers[ShardChannel] {
		if keep([]byte(name)) {
			continue
		}
		delete(h.subscribers[ShardChannel], name)
		for s := range subscribers {
			insert(&s.dropped, name, struct{}{})
			s.unsettled.Store(true)
			w := resp.Writer{RESP3: s.conn.RESP3()}
			w.Push(3)
			w.BulkString("sunsubscribe")
			w.BulkString(name)
			w.Int(s.Count(ShardChannel) - len(s.dropped))
			s.conn.Push(w.Take())
		}
	}
}

// Settle is for a subscriber's own goroutine. It reports whether any subscriptions had been dropped.
func (h *Hub) Settle(s *Subscriber) bool {
	if !s.unsettled.Load() {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for name := range s.dropped {
		s.memory.Release(s.names[ShardChannel][name])
		delete(s.names[ShardChannel], name)
	}
	s.dropped = nil
	s.unsettled.Store(false)
	return true
}
