package cluster

import (
	"bytes"
	"context"
	"errors"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/bitloom/bitloom/internal/base/hashslot"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/memory"
)

// messageCost is about what a queued message holds, besides its bytes.
const messageCost = 256

var errBehind = errors.New("it is further behind than client-output-buffer-limit allows a subscriber to be")

type message struct{ channel, payload []byte }

func (m message) size() int { return messageCost + len(m.channel) + len(m.payload) }

// An outbox is the messages on their way to one node. It exists while a goroutine is sending them.
type outbox struct {
	queue  []message
	memory memory.Buffer // with those that are being sent
}

type outboxes struct {
	mu      sync.Mutex
	byNode  map[string]*outbox
	failing map[string]bool // so that the log has one line for each outage
	dropped int64
}

// Spread implements pubsub.Cluster. It never waits: a node that is away or far behind misses messages.
func (n *Node) Spread(channel, payload []byte) {
	v := n.View()
	if len(v.Members) == 1 {
		return
	}
	o, limit := &n.outboxes, n.Settings.Get().PubSubOutput.Hard
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byNode == nil {
		o.byNode, o.failing = map[string]*outbox{}, map[string]bool{}
	}
	m, copied := message{channel, payload}, false
	for id := range v.Members {
		if id == n.ID {
			continue
		}
		box := o.byNode[id]
		if box == nil {
			box = &outbox{memory: n.Store.Budget.NewBuffer(memory.Output)}
			o.byNode[id] = box
			go n.send(id, box)
		}
		err := errBehind
		if queued := box.memory.Size(); limit == 0 || queued < limit {
			err = box.memory.Resize(queued + m.size())
		}
		if err != nil {
			n.noteDelivery(id, 1, err)
			continue
		}
		if !copied {
			m, copied = message{bytes.Clone(channel), bytes.Clone(payload)}, true
		}
		box.queue = append(box.queue, m)
	}
}

// send empties an outbox in order, and sends no message twice.
func (n *Node) send(id string, box *outbox) {
	const batchLength = 1024
	o := &n.outboxes
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(box.queue) > 0 {
		batch := box.queue[:min(len(box.queue), batchLength)]
		o.mu.Unlock()
		size, err := n.sendBatch(id, batch)
		o.mu.Lock()
		clear(box.queue[:len(batch)])
		box.queue = box.queue[len(batch):]
		box.memory.Release(size)
		if n.noteDelivery(id, len(batch), err); err != nil { // the rest would be stale before each had timed out
			n.noteDelivery(id, len(box.queue), err)
			break
		}
	}
	box.memory.Clear()
	delete(o.byNode, id)
}

func (n *Node) sendBatch(id string, batch []message) (size int, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), max(n.Timeout(), n.patience()))
	defer cancel()
	_, err = n.Peer(id).Pipelined(ctx, func(pipe redis.Pipeliner) error {
		for _, m := range batch {
			pipe.Do(ctx, "CLUSTER", "DELIVER", m.channel, m.payload)
			size += m.size()
		}
		return nil
	})
	return size, err
}

// noteDelivery needs the outboxes' mutex.
func (n *Node) noteDelivery(id string, messages int, err error) {
	o := &n.outboxes
	if err == nil {
		delete(o.failing, id)
		return
	}
	if o.dropped += int64(messages); !o.failing[id] {
		o.failing[id] = true
		n.Log.Warn("Published messages are not reaching a node", "node", id, "cause", err)
	}
}

func (o *outboxes) droppedMessages() int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.dropped
}

func (n *Node) deliver(c *command.Call) error {
	c.Reply.Int(n.Hub.Deliver(c.Args.Bytes(), c.Args.Bytes()))
	return nil
}

// Serves implements pubsub.Cluster.
func (n *Node) Serves(shardChannel []byte) bool {
	return n.View().Shard.Slots.Has(hashslot.Of(shardChannel))
}
