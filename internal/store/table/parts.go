package table

// What follows serves objects that move as they grow, and tables that are objects.

// Swap gives e, an edited entry, another Object. The old one is not released.
func (t *Table) Swap(e Entry, object Object) {
	t.dropped++
	b := e.segment.box(e.record().index())
	t.size += object.Size() - b.object.Size()
	b.object = object
	t.version++
}

// NextExpiry returns a time before which no key expires, or zero if none will.
func (t *Table) NextExpiry() int64 {
	if t.expiring == 0 {
		return 0
	}
	return t.due
}

// CountExpired returns the number of keys whose expiry is before now.
func (t *Table) CountExpired(now int64) (count int) {
	if t.expiring == 0 || t.due >= now {
		return 0
	}
	for s := range t.segments {
		if s.due >= now {
			continue
		}
		for e := range s.entries {
			if expiry := e.Expiry(); expiry != 0 && expiry < now {
				count++
			}
		}
	}
	return count
}
