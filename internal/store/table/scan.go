package table

import "math"

// All yields every entry. The table must not change meanwhile.
func (t *Table) All(yield func(Entry) bool) {
	for s := range t.segments {
		for e := range s.entries {
			if !yield(e) {
				return
			}
		}
	}
}

// Objects yields every Object, without visiting the packed values.
func (t *Table) Objects(yield func(Object) bool) {
	for s := range t.segments {
		for i := range s.boxes {
			if _, isKey := s.boxes[i].object.(longKey); !isKey && s.boxes[i].object != nil && !yield(s.boxes[i].object) {
				return
			}
		}
	}
}

// Drain yields every entry of a clone and lets go of each segment after its last
// entry, so that copies made by writers do not pile up. It leaves t empty.
func (t *Table) Drain(yield func(Entry) bool) {
	defer t.Clear()
	for i := 0; i < len(t.directory); {
		s := t.directory[i]
		next := i + 1<<(t.depth-s.depth)
		clear(t.directory[i:next])
		for e := range s.entries {
			if !yield(e) {
				return
			}
		}
		i = next
	}
}

// Scan visits about count entries from cursor, which starts at zero, and returns
// the next cursor, or zero at the end. A key that stays in the table throughout a
// scan is visited exactly once. visit must not change the table.
func (t *Table) Scan(cursor uint32, count int, visit func(Entry)) uint32 {
	for t.count > 0 {
		s := t.segmentOf(uint64(cursor) << 32)
		width := uint64(1) << (32 - s.depth)
		last := uint64(cursor) | (width - 1)
		if count < int(s.count) {
			last = min(last, uint64(cursor)+width*uint64(count)/uint64(s.count))
		}
		count -= s.visitRange(uint64(cursor)<<32, last<<32|math.MaxUint32, visit)
		if cursor = uint32(last + 1); cursor == 0 || count <= 0 {
			return cursor
		}
	}
	return 0
}

// visitRange visits the entries with hashes from first to last, and counts them.
func (s *segment) visitRange(first, last uint64, visit func(Entry)) (visited int) {
	i := s.home(first)
	homes := s.home(last) - i
	for step := range s.groups {
		g := &s.groups[i]
		for slots := g.used(); slots != 0; slots = slots.rest() {
			e := s.entry(g, slots.first())
			if hash := Hash(e.Key()); first <= hash && hash <= last {
				visit(e)
				visited++
			}
		}
		if step >= homes && g.endsProbe() {
			break
		}
		i = s.after(i)
	}
	return visited
}

// ScanSegment is Scan for one whole segment, which spares it the hashing. A key may be visited twice.
func (t *Table) ScanSegment(cursor uint64, visit func(Entry)) (next uint64) {
	if t.count == 0 {
		return 0
	}
	s := t.segmentOf(cursor)
	for e := range s.entries {
		visit(e)
	}
	return s.nextHash(cursor)
}
