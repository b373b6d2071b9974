// Package pubsub implements channels, patterns, shard channels and keyspace notifications.
package pubsub

import (
	"sync"
	"sync/atomic"

	"github.com/bitloom/bitloom/internal/base/glob"
	"github.com/bitloom/bitloom/internal/net/resp"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// A Kind is one of the three separate spaces of subscriptions.
type Kind int

// The kinds.
const (
	Channel Kind = iota
	Pattern
	ShardChannel
	kinds
)

// subscriptionCost is about what a subscription holds, besides its name.
const subscriptionCost = 256

// A Conn can be sent messages from any goroutine.
type Conn interface {
	// Push queues an encoded message between two replies, and does not wait for it
	// to leave. Neither side changes the message afterwards.
	Push(message []byte)
	// RESP3 reports whether the connection speaks RESP3.
	RESP3() bool
}

// A Subscriber is one connection's subscriptions. Only its own goroutine changes it,
// and does so under the hub's mutex.
type Subscriber struct {
	conn   Conn
	names  [kinds]map[string]int // with the memory that each holds
	memory memory.Buffer
	// dropped are the shard channels that the hub has ended, and that are still in names.
	dropped   map[string]struct{}
	unsettled atomic.Bool
}

// NewSubscriber returns a Subscriber to nothing, which will count against share.
func NewSubscriber(conn Conn, share memory.Buffer) *Subscriber {
	return &Subscriber{conn: conn, memory: share}
}

// Count returns the number of subscriptions of a kind.
func (s *Subscriber) Count(kind Kind) int { return len(s.names[kind]) }

// Active reports whether there is any subscription.
func (s *Subscriber) Active() bool {
	return s.Count(Channel)+s.Count(Pattern)+s.Count(ShardChannel) > 0
}

// A Hub knows who has subscribed to what. One mutex covers publishing too, so all
// subscribers see messages in the same order. The zero value is empty.
type Hub struct {
	// Cluster is nil outside cluster mode.
	Cluster Cluster

	mu          sync.Mutex
	subscribers [kinds]map[string]map[*Subscriber]struct{}
	patterns    map[string]*glob.Pattern // of subscribers[Pattern]
}

// Count returns how many names of a kind have a subscriber.
func (h *Hub) Count(kind Kind) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.subscribers[kind])
}

// All reports whether something holds of all of a subscriber's subscriptions. Any goroutine may ask.
func (h *Hub) All(s *Subscriber, holds func(kind Kind, name string) bool) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for kind := range kinds {
		for name := range s.names[kind] {
			if !holds(kind, name) {
				return false
			}
		}
	}
	return true
}

// A subscription is what a client asks for.
type subscription struct {
	name    string
	pattern *glob.Pattern // nil for a channel
	size    int
}

func (h *Hub) subscribe(s *Subscriber, kind Kind, wanted subscription) (added bool) {
	h.Settle(s)
	name := wanted.name
	if _, has := s.names[kind][name]; has {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	insert(&s.names[kind], name, wanted.size)
	if kind == Pattern {
		insert(&h.patterns, name, wanted.pattern)
	}
	others := h.subscribers[kind][name]
	insert(&others, s, struct{}{})
	insert(&h.subscribers[kind], name, others)
	return true
}

func insert[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (h *Hub) unsubscribe(s *Subscriber, kind Kind, name string) {
	if _, has := s.names[kind][name]; !has {
		return
	}
	s.memory.Release(s.names[kind][name])
	h.mu.Lock()
	defer h.mu.Unlock()
	if delete(s.names[kind], name); kind == ShardChannel {
		delete(s.dropped, name)
	}
	if delete(h.subscribers[kind][name], s); len(h.subscribers[kind][name]) == 0 {
		delete(h.subscribers[kind], name)
		if kind == Pattern {
			delete(h.patterns, name)
		}
	}
}

// Drop ends all of a subscriber's subscriptions, without telling it.
func (h *Hub) Drop(s *Subscriber) {
	for kind := range kinds {
		for name := range s.names[kind] {
			h.unsubscribe(s, kind, name)
		}
	}
}

// publish sends payload to a Channel or ShardChannel, and counts the receivers.
func (h *Hub) publish(kind Kind, channel, payload []byte) (receivers int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	receivers = deliver(h.subscribers[kind][string(channel)], []byte(prefixes[kind]+"message"), channel, payload)
	if kind == Channel {
		for name, pattern := range h.patterns {
			if pattern.Match(channel) {
				receivers += deliver(h.subscribers[Pattern][name], []byte("pmessage"), []byte(name), channel, payload)
			}
		}
	}
	return receivers
}

// deliver encodes a message at most once for each protocol.
func deliver(subscribers map[*Subscriber]struct{}, parts ...[]byte) int {
	var resp2, resp3 []byte
	for s := range subscribers {
		encoded, w := &resp2, resp.Writer{RESP3: s.conn.RESP3()}
		if w.RESP3 {
			encoded = &resp3
		}
		if *encoded == nil {
			w.Push(len(parts))
			for _, part := range parts {
				w.Bulk(part)
			}
			*encoded = w.Take()
		}
		s.conn.Push(*encoded)
	}
	return len(subscribers)
}
