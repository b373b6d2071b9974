package cuckoo

import "slices"

// Compact moves every fingerprint that it can into an older table, and drops
// the newest tables if that empties them.
func (f *Filter) Compact() {
	f.dropTables()
	// The newest table has had its turn, and holds the others in place.
	for i := len(f.tables) - 2; i > 0; i-- {
		f.drain(i)
	}
}

func (f *Filter) noteDelete() {
	f.items = max(f.items-1, 0) // a loaded header may have understated them
	f.deletes++
	if len(f.tables) > 1 && float64(f.deletes) > float64(f.items)*0.1 {
		f.dropTables()
	}
}

// dropTables drains and drops the newest table until one does not empty.
func (f *Filter) dropTables() {
	for i := len(f.tables) - 1; i > 0 && f.drain(i); i-- {
		f.size -= f.tables[i].footprint()
		f.tables = slices.Delete(f.tables, i, i+1)
	}
	f.deletes = 0
}

// drain moves each fingerprint of table i to the oldest table with room for it,
// and reports whether all found room. Older tables are no larger, so the number
// of a bucket has all the bits of the hash that they need.
func (f *Filter) drain(i int) (emptied bool) {
	t, older := &f.tables[i], f.tables[:i]
	emptied = true
	for slot, fingerprint := range t.slots.NonZero {
		if f.placeInOldest(older, Hash{bucket: uint64(slot / t.bucketSize), fingerprint: fingerprint}) {
			*t.slots.Writable(&f.owner, slot) = empty
		} else {
			emptied = false
		}
	}
	return emptied
}

func (f *Filter) placeInOldest(tables []table, h Hash) bool {
	for i := range tables {
		if tables[i].replace(&f.owner, h, empty, h.fingerprint) {
			return true
		}
	}
	return false
}
