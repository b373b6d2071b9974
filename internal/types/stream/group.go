package stream

import (
	"cmp"
	"iter"
	"math"
	"unsafe"
)

// A Group is a consumer group. It is valid until the groups of its stream next change.
type Group struct {
	// LastID is that of the latest entry that was delivered.
	LastID ID
	// Read counts the entries that the stream had ever had up to LastID, or is Unknown.
	Read int64

	pending   index[ID, pending]
	queue     index[turn, ID] // of the pending entries, from the one that has been idle longest
	consumers index[name, Consumer]
	turns     uint64
	released  int
}

// Unknown is a count that deletions have made impossible to tell.
const Unknown = -1

// A Consumer is a member of a group.
type Consumer struct {
	Name string
	// Seen is when it last tried to read or claim, and Active when it last got something, or Never.
	Seen, Active int64

	pending index[ID, struct{}]
}

// Never is the Active time of a new consumer.
const Never = -1

// A Delivery is what a group knows of an entry that has not been acknowledged.
type Delivery struct {
	Consumer string
	// Time is in Unix milliseconds.
	Time  int64
	Count int64
	// Released means that the entry has been given back. It has no Consumer and no Time, and is the first to be claimed.
	Released bool
}

// Idle returns the milliseconds since the delivery.
func (d Delivery) Idle(now int64) int64 { return max(now-d.Time, 0) }

// IdleFor reports whether the entry may be claimed by one who asks for that much idle time.
func (d Delivery) IdleFor(least, now int64) bool { return d.Released || d.Idle(now) >= least }

type pending struct {
	Delivery
	number uint64 // of its turn
}

// A turn orders deliveries by their times, and those of one millisecond as they were made.
type turn struct {
	time   int64
	number uint64
}

func (t turn) Compare(other turn) int {
	if t.time != other.time {
		return cmp.Compare(t.time, other.time)
	}
	return cmp.Compare(t.number, other.number)
}

func (p *pending) turn() turn {
	if p.Released {
		return turn{math.MinInt64, p.number}
	}
	return turn{max(p.Time, math.MinInt64+1), p.number}
}

// These bound what one more pending entry takes, and one more group, consumer or idempotent ID besides its name.
const (
	PendingCost = 2 * int(unsafe.Sizeof(item[ID, pending]{})+unsafe.Sizeof(item[turn, ID]{})+unsafe.Sizeof(ID{}))
	NameCost    = 512
)

// Pending returns the delivery of an entry that has not been acknowledged.
func (g *Group) Pending(id ID) (d Delivery, found bool) {
	if p := g.pending.get(id); p != nil {
		return p.Delivery, true
	}
	return d, false
}

// PendingCount returns the number of pending entries.
func (g *Group) PendingCount() int { return g.pending.count }

// ReleasedCount returns how many of them have been given back.
func (g *Group) ReleasedCount() int { return g.released }

// PendingRange returns the least and the greatest pending ID. There must be one.
func (g *Group) PendingRange() Range {
	return Range{g.pending.at(position{}).key, g.pending.at(g.pending.last()).key}
}

// PendingIn yields the pending entries of a range: those of one consumer or, if that is nil, all.
func (g *Group) PendingIn(r Range, owner *Consumer) iter.Seq2[ID, Delivery] {
	return func(yield func(ID, Delivery) bool) {
		if owner == nil {
			start, _ := g.pending.search(r.First)
			g.pending.from(start, func(id ID, p *pending) bool { return !r.Last.Before(id) && yield(id, p.Delivery) })
			return
		}
		start, _ := owner.pending.search(r.First)
		owner.pending.from(start, func(id ID, _ *struct{}) bool { return !r.Last.Before(id) && yield(id, g.pending.get(id).Delivery) })
	}
}

// FirstPending returns the least pending ID in a range, or the zero ID and false.
func (g *Group) FirstPending(r Range) (ID, bool) {
	for id := range g.PendingIn(r, nil) {
		return id, true
	}
	return ID{}, false
}

// Queue yields the pending entries in the order in which they may be claimed.
func (g *Group) Queue(yield func(ID, Delivery) bool) {
	g.queue.all(func(_ turn, id *ID) bool { return yield(*id, g.pending.get(*id).Delivery) })
}

// Consumer returns a consumer for reading, or nil.
func (g *Group) Consumer(called []byte) *Consumer { return g.consumers.get(nameView(called)) }

// ConsumerCount returns the number of consumers.
func (g *Group) ConsumerCount() int { return g.consumers.count }

// Consumers yields them in the order of their names, for reading.
func (g *Group) Consumers(yield func(*Consumer) bool) {
	g.consumers.all(func(_ name, c *Consumer) bool { return yield(c) })
}

// PendingCount returns the number of entries that the consumer has yet to acknowledge.
func (c *Consumer) PendingCount() int { return c.pending.count }

func (c *Consumer) size() int { return len(c.Name) + c.pending.size() }

func (g *Group) size() int {
	size := g.pending.size() + g.queue.size() + g.consumers.size()
	for c := range g.Consumers {
		size += c.size()
	}
	return size
}

// Group returns a group for reading, or nil.
func (s *Stream) Group(called []byte) *Group { return s.groups.get(nameView(called)) }

// GroupCount returns the number of groups.
func (s *Stream) GroupCount() int { return s.groups.count }

// Groups yields them in the order of their names, for reading.
func (s *Stream) Groups(yield func(string, *Group) bool) {
	s.groups.all(func(called name, g *Group) bool { return yield(string(called), g) })
}
