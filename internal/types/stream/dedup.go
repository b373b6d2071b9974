package stream

import (
	"cmp"
	"math"
)

// A Window says how long a stream remembers an idempotent ID, and how many it remembers of each producer.
type Window struct{ Seconds, Size int }

var (
	// DefaultWindow is Redis's, and that of a stream whose stored form has none.
	DefaultWindow = Window{Seconds: 100, Size: 100}
	// MaxWindow is the largest.
	MaxWindow = Window{Seconds: 86400, Size: 10000}
)

// sweepInterval is the fewest milliseconds between two looks through the producers of a stream.
const sweepInterval = 1000

// dedup is what a stream remembers so that a producer can safely send an entry again.
type dedup struct {
	window            Window
	producers         index[name, producer]
	tracked           int
	added, duplicates int64
	due               int64 // when to look for records that have expired, or zero
}

type producer struct {
	records index[name, record]
	queue   index[serial, name] // from the oldest record
}

// A record is the entry that an idempotent ID stands for.
type record struct {
	id     ID
	serial serial
}

type serial uint64

func (n serial) Compare(other serial) int { return cmp.Compare(n, other) }

// DedupStats describe the idempotent IDs of a stream.
type DedupStats struct {
	Producers, Tracked int
	Added, Duplicates  int64
}

// DedupStats returns the current figures.
func (s *Stream) DedupStats() DedupStats {
	return DedupStats{s.dedup.producers.count, s.dedup.tracked, s.dedup.added, s.dedup.duplicates}
}

// Window returns the stream's limits on idempotent IDs.
func (s *Stream) Window() Window { return s.dedup.window }

// SetWindow changes them, and forgets every idempotent ID.
func (s *Stream) SetWindow(w Window) {
	s.bytes -= s.dedup.size()
	s.dedup = dedup{window: w, added: s.dedup.added, duplicates: s.dedup.duplicates, due: s.dedup.due}
}

// Recall returns the entry that a producer has sent under an idempotent ID.
func (s *Stream) Recall(sender, iid []byte) (id ID, found bool) {
	if p := s.dedup.producers.get(nameView(sender)); p != nil {
		if r := p.records.get(nameView(iid)); r != nil {
			return r.id, true
		}
	}
	return id, false
}

// CountDuplicate notes that an entry was sent again.
func (s *Stream) CountDuplicate() { s.dedup.duplicates++ }

// Remember records an idempotent ID as the producer's newest, in place of any earlier record of it.
func (s *Stream) Remember(sender, iid []byte, id ID) {
	d, l := &s.dedup, &s.ledger
	p := d.producers.edit(l, nameView(sender))
	if p == nil {
		l.bytes += len(sender)
		p = d.producers.insert(l, name(sender), producer{})
	}
	s.forget(p, nameView(iid))
	own, next := name(iid), serial(0)
	if newest := p.queue.at(p.queue.last()); newest != nil {
		next = newest.key + 1
	}
	p.records.insert(l, own, record{id, next})
	p.queue.insert(l, next, own)
	l.bytes += len(own)
	d.tracked++
	d.added++
	if p.records.count > d.window.Size {
		s.forget(p, p.oldest())
	}
	d.due = min(cmp.Or(d.due, math.MaxInt64), d.expiryOf(id))
}

func (p *producer) oldest() name { return p.queue.at(position{}).value }

// expiryOf returns when the record of an entry expires. As in Redis, its ID stands for its age.
func (d *dedup) expiryOf(id ID) int64 {
	return int64(min(id.Millis, math.MaxInt64/2)) + 1000*int64(d.window.Seconds)
}

func (d *dedup) firstExpiry(p *producer) int64 { return d.expiryOf(p.records.get(p.oldest()).id) }

func (s *Stream) forget(p *producer, iid name) {
	if at, found := p.records.search(iid); found {
		p.queue.remove(&s.ledger, p.records.at(at).value.serial)
		p.records.removeAt(&s.ledger, at)
		s.bytes -= len(iid)
		s.dedup.tracked--
	}
}

// forgetExpired drops the records that have expired by now, and producers that are left with none.
func (s *Stream) forgetExpired(now int64) {
	d, due := &s.dedup, int64(0)
	for at := (position{}); d.producers.at(at) != nil; {
		p := &d.producers.at(at).value
		for p.records.count > 0 && d.firstExpiry(p) <= now {
			p = d.producers.editAt(&s.ledger, at)
			s.forget(p, p.oldest())
		}
		if p.records.count == 0 {
			s.bytes -= len(d.producers.at(at).key) + p.size()
			at = d.producers.removeAt(&s.ledger, at)
			continue
		}
		due = min(cmp.Or(due, math.MaxInt64), max(d.firstExpiry(p), now+sweepInterval))
		at = d.producers.next(at)
	}
	d.due = due
}

func (p *producer) size() int {
	size := p.records.size() + p.queue.size()
	for iid := range p.records.all {
		size += len(iid)
	}
	return size
}

func (d *dedup) size() int {
	size := d.producers.size()
	for sender, p := range d.producers.all {
		size += len(sender) + p.size()
	}
	return size
}
