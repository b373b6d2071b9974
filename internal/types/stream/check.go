package stream

import (
	"cmp"
	"errors"

	"github.com/bitloom/bitloom/internal/base/invariants"
)

// Check implements invariants.Checker.
func (s *Stream) Check() error {
	err := cmp.Or(s.nodes.check(), s.groups.check(), s.dedup.check())
	size, length, previous := s.nodes.size()+s.groups.size()+s.dedup.size(), 0, ID{}
	for base, n := range s.nodes.all {
		if base != n.base || n.id(0).Before(base) || previous != (ID{}) && !previous.Before(base) {
			return errors.New("the nodes are out of order")
		}
		err, size, length, previous = cmp.Or(err, n.check()), size+n.size(), length+int(n.live), n.lastID()
	}
	for called, g := range s.Groups {
		err, size = cmp.Or(err, g.check()), size+len(called)+g.size()
	}
	if s.firstID != s.firstIn(Everything) || s.LastID.Before(s.TopID()) {
		return errors.New("the first or the last ID is wrong")
	}
	return cmp.Or(err, invariants.Total("the length", s.length, length), invariants.Total("the size", s.bytes, size))
}

func (x *index[K, V]) check() error {
	count := 0
	var previous K
	for key := range x.all {
		if count > 0 && previous.Compare(key) >= 0 {
			return errors.New("an index is out of order")
		}
		count, previous = count+1, key
	}
	return invariants.Total("the count of an index", x.count, count)
}

func (n *node) check() error {
	live := 0
	for i := range n.len() {
		if i > 0 && !n.id(i-1).Before(n.id(i)) {
			return errors.New("the entries are out of order")
		}
		if !n.isDeleted(i) {
			live++
		}
	}
	return cmp.Or(invariants.Total("a node's count", int(n.live), live),
		invariants.Total("the size of a node's listpack", n.listpackSize(), len(n.appendListpack(nil))))
}

func (g *Group) check() error {
	err, owned := cmp.Or(g.pending.check(), g.queue.check(), g.consumers.check()), 0
	for c := range g.Consumers {
		err, owned = cmp.Or(err, c.pending.check()), owned+c.pending.count
	}
	for id, p := range g.pending.all {
		if queued := g.queue.get(p.turn()); queued == nil || *queued != id {
			return errors.New("a pending entry is not in the queue")
		}
		if c := g.consumers.get(name(p.Consumer)); !p.Released && (c == nil || c.pending.get(id) == nil) {
			return errors.New("a pending entry is unknown to its consumer")
		}
	}
	return cmp.Or(err, invariants.Total("the queue's length", g.queue.count, g.pending.count),
		invariants.Total("the count of released entries", g.released, g.pending.count-owned))
}

func (d *dedup) check() error {
	err, tracked := d.producers.check(), 0
	for _, p := range d.producers.all {
		err = cmp.Or(err, p.records.check(), p.queue.check(), invariants.Total("a producer's queue", p.queue.count, p.records.count))
		tracked += p.records.count
	}
	return cmp.Or(err, invariants.Total("the count of idempotent IDs", d.tracked, tracked))
}
