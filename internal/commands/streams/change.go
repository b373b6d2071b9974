package streams

import (
	"github.com/bitloom/bitloom/internal/base/scratch"
	"github.com/bitloom/bitloom/internal/command"
	"github.com/bitloom/bitloom/internal/store/keyspace"
	"github.com/bitloom/bitloom/internal/types/stream"
)

// A change is what one command does for one consumer in one group. The reply and the journal are made from it.
type change struct {
	group
	consumer     *stream.Consumer
	consumerName []byte
	time         int64 // of its deliveries
	deliveries   []delivery
	lent         *[]delivery

	created bool // the consumer is new
	moved   bool // the group has this last ID and count now
	lastID  stream.ID
	read    int64
}

// A delivery is an entry in the reply.
type delivery struct {
	entry    stream.Entry
	gone     bool  // from the stream, so only its ID is known
	recorded bool  // the group's pending entries have changed
	count    int64 // of its deliveries, with this one
	// These are as they were before, for CLAIM's reply.
	idle, earlier int64
}

var deliveries scratch.Slices[delivery]

// beginChange notes that a consumer has been seen, and creates it if need be. Call release after the reply.
func beginChange(c *command.Call, g group, consumer []byte) change {
	ch := change{group: g, consumerName: consumer, time: c.Tx.Now(), lent: deliveries.Get()}
	ch.deliveries = *ch.lent
	if ch.consumer, ch.created = g.Join(consumer, ch.time); ch.created {
		c.Tx.ChangedQuietly(g.key, stream.Type.Event("xgroup-createconsumer"))
	}
	return ch
}

// hand lists a delivery, and makes its entry pending for the consumer.
func (ch *change) hand(d delivery) {
	ch.assign(&d)
	ch.deliveries = append(ch.deliveries, d)
}

func (ch *change) assign(d *delivery) {
	ch.SetPending(d.entry.ID, stream.Delivery{Consumer: ch.consumer.Name, Time: ch.time, Count: d.count})
	d.recorded = true
}

// drop ends the delivery of an entry that has gone from the stream.
func (ch *change) drop(id stream.ID) {
	if ch.Ack(id) {
		ch.deliveries = append(ch.deliveries, delivery{entry: stream.Entry{ID: id}, gone: true, recorded: true})
	}
}

// noteMove follows a change of the group's last ID.
func (ch *change) noteMove() { ch.moved, ch.lastID, ch.read = true, ch.LastID, ch.Read }

// announce reports whether there is anything to journal.
func (ch *change) announce(c *command.Call) bool {
	changed := ch.moved
	for i := range ch.deliveries {
		changed = changed || ch.deliveries[i].recorded
	}
	if changed {
		c.Tx.ChangedQuietly(ch.key, keyspace.NoEvent)
	}
	return changed || ch.created
}

func (ch *change) release() {
	*ch.lent = ch.deliveries
	deliveries.Put(ch.lent)
}
