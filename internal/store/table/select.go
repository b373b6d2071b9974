package table

import "slices"

// Select visits the entries whose objects are wanted, in the segment at a cursor, which starts at zero.
// It returns the next cursor or zero. A segment that has none costs only a look at its objects.
func (t *Table) Select(cursor uint64, wanted func(Object) bool, visit func(Entry)) (next uint64) {
	if t.count == 0 {
		return 0
	}
	s := t.segmentOf(cursor)
	isWanted := func(o Object) bool {
		_, isKey := o.(longKey)
		return o != nil && !isKey && wanted(o)
	}
	if slices.ContainsFunc(s.boxes, func(b box) bool { return isWanted(b.object) }) {
		for e := range s.entries {
			if isWanted(e.Object()) {
				visit(e)
			}
		}
	}
	return s.nextHash(cursor)
}
