package table

import "math/rand/v2"

// SetUsage changes the usage of e, the entry of hash, and returns the entry. It
// does nothing if a clone can see the segment: a hint is not worth a copy.
func (t *Table) SetUsage(e Entry, hash uint64, usage uint32) Entry {
	switch r := e.record(); {
	case !t.owner.Owns(e.segment.stamp):
	case r.hasUsage():
		r.setUsage(usage)
	default:
		item := e.Item()
		item.Usage = usage
		return t.Put(e.Key(), hash, item)
	}
	return e
}

// RandomExpiring returns an entry with an expiry, from a table that has one. It is
// the first after a random place, so the choice is only roughly fair.
func (t *Table) RandomExpiring() Entry {
	for hash := rand.Uint64(); ; {
		s := t.segmentOf(hash)
		if s.due != never {
			if e := s.expiringFrom(s.home(hash)); e.Exists() {
				return e
			}
		}
		hash = s.nextHash(hash)
	}
}

func (s *segment) expiringFrom(first int) Entry {
	for i := first; i < len(s.groups); i++ {
		g, turn := &s.groups[i], rand.IntN(groupSlots)
		for step := range groupSlots {
			if slot := (turn + step) % groupSlots; g.tag(slot)&usedBit != 0 && s.entry(g, slot).Expiry() != 0 {
				return s.entry(g, slot)
			}
		}
	}
	return Entry{}
}

// Neighbours yields the entries that share an arena with e, e included.
func (e Entry) Neighbours(yield func(Entry) bool) { e.segment.entries(yield) }

// Trim shrinks the arena around hash as soon as the allocator has a smaller size
// for it. Delete alone waits until half of it is garbage.
func (t *Table) Trim(hash uint64) {
	if t.count == 0 {
		return
	}
	s := t.segmentOf(hash)
	switch live := s.recordBytes(); {
	case s.garbage == 0 || live+live/16 > cap(s.arena)-cap(s.arena)/8:
	case int(s.count) < len(s.groups)*freshLoad:
		t.rebuild(hash, s.depth, 0, s)
	default:
		t.compact(t.own(hash), 0)
	}
}

// TrimAll is Trim for every arena.
func (t *Table) TrimAll() {
	for hash, more := uint64(0), t.count > 0; more; more = hash != 0 {
		t.Trim(hash)
		hash = t.segmentOf(hash).nextHash(hash)
	}
}
